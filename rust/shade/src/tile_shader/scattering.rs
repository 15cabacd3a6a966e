//! The rays that go on from mirrors and glass. Each hit has one at most.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{Bits, F, Lanes3, V3, bits, each_bit, exp2, mask, splat};
use geodesic_trace::{RayResults, RayStarts};
use glam::Vec3A;

use super::TileShader;
use crate::context::ShadingContext;
use crate::indirect::reflect;
use crate::pass::{Pass, PathSoFar};
use crate::sample_points::{interleaved, rotation};
use crate::surfaces::Surfaces;
use crate::window_filter::FilterGuide;

/// The radians by which a mirror scatters rays, over the square of its roughness.
const MIRROR_SPREAD: f32 = 1.5;
/// The most radians by which frosted glass does. Godot blurs it by 2 pixels to the power of 8 times its roughness.
const MOST_FROSTING: f32 = 0.3;
/// Rays are not scattered by less than this.
const LEAST_SPREAD: f32 = 0.005;

/// A packet's next rays.
#[derive(Clone, Copy, Default)]
pub struct ScatteredRays {
    pub lanes: Bits,
    pub starts: RayStarts,
    /// The factor on what they see.
    pub weight: Lanes3,
    pub path: PathSoFar,
    /// Those that rough surfaces have scattered, which are to be [filtered](crate::filter_windows).
    pub blurred: Bits,
    pub guide: FilterGuide,
}

impl TileShader {
    /// Adds to `rays` those of one packet that it was prepared for.
    pub fn scatter(
        &self,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
        rays: &mut ScatteredRays,
    ) {
        let effects = &self.surfaces[packet].masks.effects;
        if self.statuses[packet].hit & (effects.refractive | effects.mirrors) != 0 {
            dispatch!(context.world.options.simd.level, simd => self.next_rays(simd, context, pass, results, packet, rays));
        }
    }

    #[simd]
    fn next_rays<S: Simd>(
        &self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
        rays: &mut ScatteredRays,
    ) {
        let (surfaces, heading) = (&self.surfaces[packet], results.footprint.heading.get(simd));
        let (values, effects, face) =
            (&surfaces.values, &surfaces.masks.effects, surfaces.geometry.face_normal.get(simd));
        let (is_glass, roughness) = (mask(simd, effects.refractive), values.roughness.get(simd));
        let (refracted, passes) = through_glass(surfaces, heading, results.hits.facing.get(simd));
        let mut direction = V3::select(is_glass, refracted, reflect(heading, values.normal.get(simd)));
        let side = mask(simd, passes & effects.refractive).select(splat(simd, -1.0), splat(simd, 1.0));

        let frosting = (exp2(roughness * 8.0) * context.world.options.cone.growth.max(1e-3)).min(MOST_FROSTING);
        let spread = is_glass.select(frosting * roughness, roughness * roughness * MIRROR_SPREAD);
        let blurred = if pass.paths.is_none() { surfaces.masks.shaded & bits(spread.simd_gt(LEAST_SPREAD)) } else { 0 };
        let jitter = interleaved().get(simd).transformed(&rotation(pass.sample));
        direction = V3::select(mask(simd, blurred), direction.add_scaled(jitter, spread), direction);
        // Smooth normals and jitter must not send a ray to the wrong side of its triangle.
        direction = direction.add_scaled(face * side, (direction.dot(face) * -side + 0.01).max(0.0)).normalize();

        let clear = V3::broadcast(-values.alpha.get(simd) + 1.0);
        let weight = V3::select(is_glass, clear, self.mirror_weights[packet].get(simd));
        let haze = self.at_ray_start(context, pass, results, packet, V3::splat(simd, Vec3A::ZERO));
        let weight = self.at_ray_start(context, pass, results, packet, weight) - haze;
        let is_sound = bits((weight.dot(weight) + direction.dot(direction)).is_finite());
        let lanes = self.statuses[packet].hit & (effects.refractive | effects.mirrors) & is_sound;

        let (chosen, position) = (mask(simd, lanes), results.vector.get(simd));
        rays.lanes |= lanes;
        rays.blurred |= lanes & blurred;
        rays.weight.set_where(chosen, weight);
        rays.starts.origins.set_where(chosen, position.add_scaled(surfaces.shadow_origins.offset.get(simd), side));
        rays.starts.directions.set_where(chosen, direction);
        each_bit(lanes).for_each(|lane| rays.starts.worlds[lane] = results.scene_id[lane]);
        rays.path.length.set_where(chosen, results.length.get(simd));
        rays.path.mirrored |= lanes & effects.mirrors;
        rays.path.roughness.set_where(chosen, roughness);
        rays.guide.position.set_where(chosen, position);
        rays.guide.normal.set_where(chosen, surfaces.geometry.normal.get(simd));
    }
}

/// The rays' next direction, and those that pass. The rest are totally reflected. `facing` is positive on the way in.
#[inline(always)]
fn through_glass<S: Simd>(surfaces: &Surfaces, heading: V3<S>, facing: F<S>) -> (V3<S>, Bits) {
    let (simd, panes) = (facing.simd, surfaces.masks.effects.panes);
    let (index, is_pane) = (surfaces.values.lobes.refractive_index.get(simd), mask(simd, panes));
    let (inside, passes) = refract(
        heading,
        surfaces.values.normal.get(simd),
        (facing.simd_gt(0.0) | is_pane).select(index.recip(), index),
    );
    let (beyond, leaves) = refract(inside, surfaces.geometry.face_normal.get(simd), index);
    (V3::select(is_pane, V3::select(mask(simd, leaves), beyond, heading), inside), passes | panes)
}

/// By Snell's law. `ratio` is the index before the surface over that after it.
#[inline(always)]
fn refract<S: Simd>(heading: V3<S>, normal: V3<S>, ratio: F<S>) -> (V3<S>, Bits) {
    let cosine = (-heading.dot(normal)).max(0.0);
    let square = (ratio * ratio).mul_add(cosine.mul_add(cosine, -1.0), 1.0);
    let refracted = (heading * ratio).add_scaled(normal, ratio.mul_sub(cosine, square.max(0.0).sqrt()));
    (V3::select(square.simd_ge(0.0), refracted, reflect(heading, normal)), bits(square.simd_ge(0.0)))
}
