//! The normal and material at each hit.

mod baked_light;
mod effects;

pub use effects::{EffectMasks, HitGeometry};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use geodesic_material::{
    Blend, Coverage, Diffuse, Gloss, Material, Outputs, Sight, SurfaceFeatures, SurfaceInteraction, SurfaceShader,
    SurfaceValues,
};
use geodesic_raycast::Hits;
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{
    Bits, F, LANES, Lanes3, V3, bits, each_bit, equal_to, first_lane, for_blending, mask, paired, paired_with, splat,
};
use geodesic_trace::RayResults;

use crate::context::ShadingContext;
use crate::shadow_rays::ShadowOrigins;
use crate::view::View;

/// The most that the spread of normals within a pixel adds to the square of the roughness, and the factor on that
/// spread. They are those of Godot's screen-space roughness limiter.
const MOST_ROUGHENING: f32 = 0.18;
const ROUGHENING: f32 = 0.5;

/// Valid for the rays of a packet that hit.
#[derive(Clone, Copy, Default)]
pub struct Surfaces {
    pub values: SurfaceValues,
    pub shadow_origins: ShadowOrigins,
    pub layers: [u32; LANES],
    pub masks: MaterialMasks,
    /// These only where the world has effects.
    pub geometry: HitGeometry,
    pub baked_light: Lanes3,
}

/// The rays whose materials have each mode or feature.
#[derive(Clone, Copy, Default)]
pub struct MaterialMasks {
    pub shaded: Bits,
    pub burley: Bits,
    pub wrapped: Bits,
    pub toon: Bits,
    pub ggx: Bits,
    pub toon_gloss: Bits,
    /// Light reaches them from behind too.
    pub lit_from_behind: Bits,
    pub rim_or_backlight: Bits,
    /// Their shaders have a `light()`.
    pub own_light: Bits,
    pub shadowed: Bits,
    pub ambient: Bits,
    pub fogged: Bits,
    /// See [`SurfaceFeatures`].
    pub depend_on_view: Bits,
    pub depend_on_screen: Bits,
    pub blends: [Bits; 5],
    pub effects: EffectMasks,
}

impl MaterialMasks {
    #[inline(always)]
    fn add(&mut self, material: &Material, lanes: Bits) {
        let lanes_if = |is_so: bool| if is_so { lanes } else { 0 };
        let SurfaceFeatures { has_rim_or_backlight, depends_on_view, depends_on_screen, .. } =
            material.shader().features();
        self.depend_on_view |= lanes_if(depends_on_view || material.fade.is_some());
        self.depend_on_screen |= lanes_if(depends_on_screen);
        let has_light = material.shader_surface.as_ref().is_some_and(|it| it.has_light);
        self.own_light |= lanes_if(has_light);
        self.shaded |= lanes_if(!material.unshaded);
        self.burley |= lanes_if(material.diffuse == Diffuse::Burley);
        self.wrapped |= lanes_if(material.diffuse == Diffuse::Wrap);
        self.toon |= lanes_if(material.diffuse == Diffuse::Toon);
        self.ggx |= lanes_if(material.gloss == Gloss::Ggx);
        self.toon_gloss |= lanes_if(material.gloss == Gloss::Toon);
        self.lit_from_behind |=
            lanes_if(has_rim_or_backlight || has_light || matches!(material.diffuse, Diffuse::Wrap | Diffuse::Toon));
        self.rim_or_backlight |= lanes_if(has_rim_or_backlight);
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
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        results: &RayResults,
        sight: &Sight<'_>,
        mut rest: Bits,
    ) {
        self.masks = MaterialMasks::default();
        let (scene, hits, footprint) = (context.world.scene, &results.hits, results.footprint.get(simd));
        while rest != 0 {
            let (material, lanes) = first_surface(simd, scene, hits, rest);
            self.read(context, material, &hits.interaction(scene, lanes, &footprint), sight, results);
            rest &= !lanes;
        }
    }

    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        context: &ShadingContext<'_>,
        material: &Material,
        interaction: &SurfaceInteraction<'_, S>,
        sight: &Sight<'_>,
        results: &RayResults,
    ) {
        let (simd, hits, lanes, shader) =
            (interaction.weights[0].simd, &results.hits, interaction.lanes, material.shader());
        self.masks.add(material, lanes);
        let (is_beauty, normals) = (context.view == View::Beauty, interaction.world_normals(hits.facing.get(simd)));
        let outputs = match (is_beauty, material.unshaded) {
            (true, true) if material.coverage != Coverage::Refractive => Outputs::Color,
            (true, false) => Outputs::All(&normals),
            _ => Outputs::Normal(&normals),
        };
        shader.evaluate(interaction, sight, outputs, &mut self.values);
        if context.lights.has_effects && is_beauty {
            self.read_for_effects(simd, context, material, interaction, results);
        }
        let Outputs::All(_) = outputs else { return };
        let (chosen, features) = (mask(simd, lanes), shader.features());
        if features.least_roughness < 1.0 {
            let (roughness, mapped) =
                (self.values.roughness.get(simd), features.changes_normal.then_some(&self.values.normal));
            let spread = normal_spread(interaction, hits, normals.interpolated, mapped);
            let limited = roughness.mul_add(roughness, (spread * ROUGHENING).min(MOST_ROUGHENING)).min(1.0).sqrt();
            self.values.roughness.set_where(chosen, limited);
        }
        if !context.lights.has_effects {
            let instance = hits.instance[first_lane(lanes)] as usize;
            self.set_layers(simd, lanes, context.world.scene.instances.layers[instance]);
            if context.lights.has_shadows {
                self.shadow_origins.set(context, instance, interaction, results, &normals);
            }
        }
    }

    #[inline(always)]
    fn set_layers<S: Simd>(&mut self, simd: S, lanes: Bits, layers: u32) {
        mask(simd, lanes)
            .select(u32x16::splat(simd, layers), u32x16::load_array_ref(simd, for_blending(simd, &self.layers)))
            .store_array(&mut self.layers);
    }

    /// The hits that are on one of some render layers.
    #[inline(always)]
    pub fn in_layers<S: Simd>(&self, simd: S, layers: u32) -> Bits {
        bits((u32x16::load_array_ref(simd, &self.layers) & layers).simd_ne(0))
    }
}

/// The material of the first of some hits, and those of them that are on the same surface of the same instance.
#[inline(always)]
pub fn first_surface<'a, S: Simd>(simd: S, scene: &'a SceneSnapshot, hits: &Hits, among: Bits) -> (&'a Material, Bits) {
    let (instance, triangle) = (hits.instance[first_lane(among)], hits.triangle[first_lane(among)]);
    let (mut lanes, shape) = (equal_to(simd, &hits.instance, instance) & among, scene.mesh_of(instance as usize));
    if shape.surface_count() > 1 {
        let surface = shape.surface_of(triangle);
        each_bit(lanes).for_each(|lane| lanes ^= Bits::from(shape.surface_of(hits.triangle[lane]) != surface) << lane);
    }
    (scene.material_of(instance as usize, triangle), lanes)
}

/// The summed squares of how the normal changes over the footprint's axes. `given` is the mesh's own, unscaled.
#[inline(always)]
fn normal_spread<S: Simd>(
    interaction: &SurfaceInteraction<'_, S>,
    hits: &Hits,
    given: V3<S>,
    mapped: Option<&Lanes3>,
) -> F<S> {
    let (simd, per_length) = (given.x.simd, given.dot(given).max(1e-30).recip());
    let mut sum = splat(simd, 0.0);
    for axis in 0..2 {
        let change = interaction.slope(interaction.normals, axis).transformed(&interaction.normal_to_world);
        let mut square = change.dot(change) * per_length;
        if let Some(normal) = mapped {
            let (change, triangles) =
                (normal.get(simd).difference_to_pair(axis), u32x16::load_array_ref(simd, &hits.triangle));
            let is_alike = paired(triangles.bitcast(), axis).bitcast::<u32x16<S>>().simd_eq(triangles);
            let on_one_triangle = bits(is_alike) & paired_with(interaction.lanes, axis);
            square = mask(simd, on_one_triangle).select(change.dot(change), square);
        }
        sum += square;
    }
    sum
}
