//! The normal and material at each hit.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use geodesic_scene::{Blend, Coverage, Diffuse, Gloss, Map, Material, Texture};
use glam::{Vec3, Vec3A, Vec4};

use super::shadow::Starts;
use crate::View;
use crate::intersect::Hits;
use crate::lanes::{
    Bits, F, LANES, Lanes, Lanes3, V3, bits, each, equal_to, first, mask, paired, paired_with, splat, to_blend,
};
use crate::stage::Stage;
use crate::surface::{Patch, Texel};
use crate::tile::Endings;

/// The most that the spread of normals within a pixel adds to the square of the roughness, and the factor on that
/// spread. They are those of Godot's screen-space roughness limiter.
const MOST_ROUGHENING: f32 = 0.18;
const ROUGHENING: f32 = 0.5;

/// Valid for the rays of a packet that hit. See [`Material`].
#[derive(Clone, Copy, Default)]
pub struct Surfaces {
    /// The unit shading normal, on the side that the ray came from.
    pub normal: Lanes3,
    pub albedo: Lanes3,
    pub alpha: Lanes,
    pub emission: Lanes3,
    pub roughness: Lanes,
    pub metallic: Lanes,
    pub specular: Lanes,
    pub occlusion: Lanes,
    pub light_occlusion: Lanes,
    /// These two only for `traits.extras`. The rim's strength is in its colour.
    pub rim: Lanes3,
    pub backlight: Lanes3,
    pub starts: Starts,
    pub layers: [u32; LANES],
    pub traits: Traits,
}

/// The rays whose materials have each trait.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub shaded: Bits,
    pub burley: Bits,
    pub wrapped: Bits,
    pub toon: Bits,
    pub ggx: Bits,
    pub toon_gloss: Bits,
    /// Light reaches them from behind too.
    pub all_round: Bits,
    pub extras: Bits,
    pub shadowed: Bits,
    pub ambient: Bits,
    pub fogged: Bits,
    pub blends: [Bits; 5],
}

impl Traits {
    #[inline(always)]
    fn add(&mut self, material: &Material, lanes: Bits) {
        let lanes_if = |is_so: bool| if is_so { lanes } else { 0 };
        let has_extras = material.rim != 0.0 || material.backlight != Vec3::ZERO;
        self.shaded |= lanes_if(!material.unshaded);
        self.burley |= lanes_if(material.diffuse == Diffuse::Burley);
        self.wrapped |= lanes_if(material.diffuse == Diffuse::Wrap);
        self.toon |= lanes_if(material.diffuse == Diffuse::Toon);
        self.ggx |= lanes_if(material.gloss == Gloss::Ggx);
        self.toon_gloss |= lanes_if(material.gloss == Gloss::Toon);
        self.all_round |= lanes_if(has_extras || matches!(material.diffuse, Diffuse::Wrap | Diffuse::Toon));
        self.extras |= lanes_if(has_extras);
        self.shadowed |= lanes_if(material.takes_shadows);
        self.ambient |= lanes_if(material.takes_ambient);
        self.fogged |= lanes_if(material.takes_fog);
        if let Coverage::Blended { blend, .. } = material.coverage {
            self.blends[blend as usize] |= lanes;
        }
    }

    #[inline(always)]
    pub fn blended_by(&self, blend: Blend) -> Bits {
        self.blends[blend as usize]
    }
}

impl Surfaces {
    #[simd]
    pub fn look_up<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, endings: &Endings, mut rest: Bits) {
        self.traits = Traits::default();
        let (scene, hits, footprint) = (stage.scene, &endings.hits, endings.footprint.get(simd));
        while rest != 0 {
            let (instance, triangle) = (hits.instance[first(rest)], hits.triangle[first(rest)]);
            let mut lanes = equal_to(simd, &hits.instance, instance) & rest;
            let instance = instance as usize;
            let (shape, material) = (scene.mesh_of(instance), scene.material_of(instance, triangle));
            if shape.surface_count() > 1 {
                let surface = shape.surface_of(triangle);
                each(lanes)
                    .for_each(|lane| lanes ^= Bits::from(shape.surface_of(hits.triangle[lane]) != surface) << lane);
            }
            self.read(stage, material, &Patch::new(simd, scene, material, hits, lanes, &footprint), endings, lanes);
            rest &= !lanes;
        }
    }

    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        stage: &Stage<'_>,
        material: &Material,
        patch: &Patch<'_, S>,
        endings: &Endings,
        lanes: Bits,
    ) {
        let (simd, hits) = (patch.weights[0].simd, &endings.hits);
        let (chosen, one) = (mask(simd, lanes), splat(simd, 1.0));
        self.traits.add(material, lanes);
        let (albedo, alpha) = patch.base_color();
        self.albedo.set_where(chosen, albedo);
        self.alpha.set_where(chosen, alpha);
        let is_beauty = stage.settings.view == View::Beauty;
        if is_beauty && material.unshaded {
            return;
        }

        let side = one.copysign(hits.facing.get(simd));
        let winding = splat(simd, patch.to_world.determinant().signum());
        let flat = (patch.edges[1].cross(patch.edges[0]) * winding).normalize_or(V3::splat(simd, Vec3A::Y));
        let given = patch.mix(patch.normals).transformed(&patch.normal_to_world);
        let front = given.normalize_or(flat);
        let mut normal = front * side;
        if let Some(Map { texture, weights: scale }) = &material.normal_map {
            let ([red, green], texel) = (patch.tangent_frame(front), patch.texel(texture).0);
            let (x, y) = (texel.x.mul_add(2.0, -1.0), texel.y.mul_add(2.0, -1.0));
            let z = (one - x.mul_add(x, y * y)).max(0.0).sqrt();
            normal =
                normal.lerp((normal * z).toward(red, x).toward(green, y), splat(simd, *scale)).normalize_or(normal);
        }
        self.normal.set_where(chosen, normal);
        if !is_beauty {
            return;
        }

        let mut last = None;
        let mut roughness = channel(patch, &material.roughness_map, &mut last) * material.roughness;
        if material.roughness < 1.0 || material.roughness_map.is_some() {
            let spread = normal_spread(patch, hits, lanes, given, material.normal_map.as_ref().and(Some(normal)));
            roughness = roughness.mul_add(roughness, (spread * ROUGHENING).min(MOST_ROUGHENING)).min(1.0).sqrt();
        }
        self.roughness.set_where(chosen, roughness);
        self.metallic.set_where(chosen, channel(patch, &material.metallic_map, &mut last) * material.metallic);
        self.specular.set_where(chosen, splat(simd, material.specular));
        let occlusion = channel(patch, &material.occlusion_map, &mut last);
        self.occlusion.set_where(chosen, occlusion);
        self.light_occlusion.set_where(chosen, (occlusion - 1.0).mul_add(material.occlusion_of_light, 1.0));
        let mut emission = V3::splat(simd, material.emission);
        if let Some(Map { texture, weights }) = &material.emission_map {
            emission = emission + patch.texel(texture).0 * V3::splat(simd, *weights);
        }
        self.emission.set_where(chosen, emission);
        if self.traits.extras & lanes != 0 {
            self.rim.set_where(chosen, V3::grey(one).lerp(albedo, one * material.rim_tint) * (one * material.rim));
            self.backlight.set_where(chosen, V3::splat(simd, material.backlight));
        }
        let layers = u32x16::splat(simd, stage.scene.instances.layers[patch.instance]);
        chosen.select(layers, u32x16::load_array_ref(simd, to_blend(simd, &self.layers))).store_array(&mut self.layers);
        if stage.has_shadows {
            self.starts.set(stage, patch, endings, lanes, [flat, given]);
        }
    }
}

/// One where there is no map. Maps are often channels of one texture, which is then filtered once.
#[inline(always)]
fn channel<'a, S: Simd>(
    patch: &Patch<'_, S>,
    map: &'a Option<Map<Vec4>>,
    last: &mut Option<(&'a Texture, Texel<S>)>,
) -> F<S> {
    let simd = patch.weights[0].simd;
    let Some(Map { texture, weights }) = map else { return splat(simd, 1.0) };
    let (color, alpha) = match *last {
        Some((known, texel)) if std::ptr::eq(known, &**texture) => texel,
        _ => last.insert((texture, patch.texel(texture))).1,
    };
    alpha.mul_add(weights.w, color.dot(V3::splat(simd, weights.truncate())))
}

/// The summed squares of how the normal changes over the footprint's axes. `given` is the mesh's own, unscaled.
#[inline(always)]
fn normal_spread<S: Simd>(patch: &Patch<'_, S>, hits: &Hits, lanes: Bits, given: V3<S>, mapped: Option<V3<S>>) -> F<S> {
    let (simd, per_length) = (given.x.simd, given.dot(given).max(1e-30).recip());
    let mut sum = splat(simd, 0.0);
    for axis in 0..2 {
        let change = patch.slope(patch.normals, axis).transformed(&patch.normal_to_world);
        let mut square = change.dot(change) * per_length;
        if let Some(normal) = mapped {
            let (change, triangles) = (normal.to_pair(axis), u32x16::load_array_ref(simd, &hits.triangle));
            let is_alike = paired(triangles.bitcast(), axis).bitcast::<u32x16<S>>().simd_eq(triangles);
            let on_one_triangle = bits(is_alike) & paired_with(lanes, axis);
            square = mask(simd, on_one_triangle).select(change.dot(change), square);
        }
        sum += square;
    }
    sum
}
