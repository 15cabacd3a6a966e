//! What is read at a hit only in a world that has effects.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{BakedSource, Coverage, Gloss, Material, SurfaceInteraction, SurfaceShader};
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, bits, first_lane, mask, splat};
use geodesic_trace::RayResults;

use super::Surfaces;
use super::baked_light::baked_light;
use crate::context::ShadingContext;

/// A flat mesh whose normal rises more steeply than this is the surface of water. Any other is a pane.
const STEEPEST_PANE: f32 = 0.95;

#[derive(Clone, Copy, Default)]
pub struct HitGeometry {
    /// The unit normal without any normal map, and the triangle's. Both are on the side that the ray came from.
    pub normal: Lanes3,
    pub face_normal: Lanes3,
    /// In radians a metre. Only for subsurface scattering.
    pub curvature: Lanes,
    /// For a material that fades by proximity: its distance. Otherwise 0.
    pub proximity: Lanes,
}

/// The rays whose surfaces have each effect.
#[derive(Clone, Copy, Default)]
pub struct EffectMasks {
    pub clearcoat: Bits,
    pub anisotropic: Bits,
    pub subsurface: Bits,
    pub skin: Bits,
    pub transmitting: Bits,
    /// Their ambient light is baked. A lightmap holds that of static lights too.
    pub baked: Bits,
    pub lightmapped: Bits,
    pub refractive: Bits,
    /// Those of them that are a thin sheet, and those that Godot would cull, as it does where rays leave glass.
    pub panes: Bits,
    pub culled: Bits,
    /// Their shaders give their fog, and some of their indirect light.
    pub own_fog: Bits,
    pub own_indirect_light: Bits,
    /// Secondary rays give some of their reflections.
    pub mirrors: Bits,
}

impl HitGeometry {
    /// From each hit to those of the next pixels, in its triangle's plane.
    #[inline(always)]
    pub fn slopes<S: Simd>(&self, simd: S, results: &RayResults) -> [V3<S>; 2] {
        let (footprint, normal) = (results.footprint.get(simd), self.face_normal.get(simd));
        let along = footprint.heading * (-footprint.heading.dot(normal)).max(1e-4).recip();
        let [across, down] = footprint.spread;
        [across.add_scaled(along, across.dot(normal)), down.add_scaled(along, down.dot(normal))]
    }
}

impl Surfaces {
    #[inline(never)]
    #[simd]
    pub(super) fn read_for_effects<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        material: &Material,
        interaction: &SurfaceInteraction<'_, S>,
        results: &RayResults,
    ) {
        let (scene, lanes, features) = (context.world.scene, interaction.lanes, material.shader().features());
        let (instance, chosen) = (results.hits.instance[first_lane(lanes)] as usize, mask(simd, lanes));
        let normals = interaction.world_normals(results.hits.facing.get(simd));
        self.set_layers(simd, lanes, scene.instances.layers[instance]);
        if !material.unshaded || material.coverage == Coverage::Refractive {
            self.shadow_origins.set(context, instance, interaction, results, &normals);
        }
        self.geometry.normal.set_where(chosen, normals.shading());
        self.geometry.face_normal.set_where(chosen, normals.geometric * normals.side);

        let fade = material.fade.filter(|_| matches!(material.coverage, Coverage::Blended { .. })).unwrap_or_default();
        let left = fade.by_distance(results.length.get(simd), context.world.query().distance_to(instance));
        self.values.alpha.set_where(chosen, self.values.alpha.get(simd) * left);
        self.geometry.proximity.set_where(chosen, splat(simd, fade.proximity.unwrap_or(0.0)));

        let (masks, lanes_if) = (&mut self.masks.effects, |is_so: bool| if is_so { lanes } else { 0 });
        if material.coverage == Coverage::Refractive {
            let (extents, front) = (interaction.instance.shape.bounds().extents(), bits(normals.side.simd_gt(0.0)));
            let is_flat = extents.min_element() <= 1e-4 * extents.max_element();
            masks.refractive |= lanes;
            masks.panes |= lanes_if(is_flat) & bits(normals.geometric.y.simd_lt(STEEPEST_PANE));
            masks.culled |= lanes_if(material.cull.hides(true)) & front | lanes_if(material.cull.hides(false)) & !front;
            self.masks.shaded &= !masks.culled;
        }
        masks.own_fog |= lanes_if(features.has_own_fog);
        self.masks.fogged &= !masks.own_fog;
        if material.unshaded {
            return;
        }
        masks.own_indirect_light |= lanes_if(features.has_own_indirect_light);
        masks.clearcoat |= lanes_if(features.has_clearcoat);
        masks.anisotropic |= lanes_if(features.has_anisotropy && material.gloss == Gloss::Ggx);
        self.masks.ggx &= !masks.anisotropic;
        if features.has_subsurface {
            masks.subsurface |= lanes;
            masks.skin |= lanes_if(features.is_skin);
            masks.transmitting |= lanes_if(features.has_transmittance);
            self.masks.lit_from_behind |= lanes;
            self.geometry.curvature.set_where(chosen, curvature(interaction, normals.interpolated));
        }
        if let Some(light) = scene.effects.baked_light_of(instance) {
            masks.baked |= lanes;
            masks.lightmapped |= lanes_if(matches!(light.source, BakedSource::Lightmap(_)));
            let color = baked_light(light, interaction, self.values.normal.get(simd));
            self.baked_light.set_where(chosen, color * splat(simd, context.lighting.exposure));
        }
    }
}

/// The mean along two edges of each triangle. `given` is the mesh's own normal, unscaled.
#[inline(always)]
fn curvature<S: Simd>(interaction: &SurfaceInteraction<'_, S>, given: V3<S>) -> F<S> {
    let mut sum = splat(given.x.simd, 0.0);
    for (edge, normal) in interaction.edges.into_iter().zip(&interaction.normals[1..]) {
        let turn = (*normal - interaction.normals[0]).transformed(&interaction.normal_to_world);
        sum += (turn.dot(turn) / (edge.dot(edge) * given.dot(given)).max(1e-30)).sqrt();
    }
    sum * 0.5
}
