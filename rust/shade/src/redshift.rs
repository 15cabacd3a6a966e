//! Redshift, and the colours that follow from it.

use fearless_simd::prelude::*;
use geodesic_material::PixelCone;
use geodesic_optics::BlackBody;
use geodesic_simd::{Bits, Lanes, Lanes3, V3, each_bit, mask, splat};
use geodesic_trace::{RayResults, StatusMasks};
use glam::{DVec3, Vec3A};

use crate::context::ShadingContext;

/// Received over emitted frequency, or zero for a ray that came from nowhere.
pub fn redshifts(context: &ShadingContext<'_>, results: &RayResults, statuses: StatusMasks) -> Lanes {
    let mut shifts = Lanes::default();
    each_bit(statuses.hit | statuses.escaped).for_each(|lane| shifts.0[lane] = redshift(context, results, lane));
    shifts
}

/// The factor on each ray's colour. A disc's own colour is already shifted.
#[inline(always)]
pub fn redshift_tints<S: Simd>(
    simd: S,
    context: &ShadingContext<'_>,
    results: &RayResults,
    statuses: StatusMasks,
) -> V3<S> {
    let (lanes, white) = ((statuses.hit | statuses.escaped) & !statuses.on_disc, V3::splat(simd, Vec3A::ONE));
    if lanes == 0 {
        return white;
    }
    let mut shifts = results.shift.get(simd);
    if statuses.hit & lanes != 0 {
        shifts = mask(simd, statuses.hit).select(shifts * context.world.lapse_at(results.vector.get(simd)), shifts);
    }
    V3::select(mask(simd, lanes), BlackBody::tints(shifts, lanes), white)
}

/// What stars add to the rays that `escaped`. Their colours are always shifted.
#[inline(always)]
pub fn starlight<S: Simd>(simd: S, context: &ShadingContext<'_>, results: &RayResults, escaped: Bits) -> V3<S> {
    let (options, mut light) = (&context.world.options, V3::splat(simd, Vec3A::ZERO));
    let rays = PixelCone { share: 1.0, ..options.cone }.on_sky(results.vector.get(simd), escaped);
    for stars in context.world.scene.effects.seen_star_fields(options.cull_mask) {
        light = light + stars.radiance(simd, &rays, results.shift.get(simd), escaped);
    }
    light * splat(simd, context.lighting.fog.map_or(1.0, |fog| 1.0 - fog.sky_affect))
}

/// `times` are those that the light took.
#[inline]
pub fn color_discs(
    context: &ShadingContext<'_>,
    results: &RayResults,
    on_disc: Bits,
    times: Option<&Lanes>,
    colors: &mut Lanes3,
) {
    let scene = context.world.scene;
    for lane in each_bit(on_disc) {
        let instance = results.hits.instance[lane] as usize;
        let local = scene.point_in(instance, hit_position(context, results, lane));
        let delay = times.map_or(0.0, |times| f64::from(times.0[lane])) - context.lead;
        let color = scene.disc_of(instance).map(|disc| disc.color(local, redshift(context, results, lane), delay));
        colors.set_lane(lane, color.unwrap_or(Vec3A::ZERO));
    }
}

#[inline]
fn redshift(context: &ShadingContext<'_>, results: &RayResults, lane: usize) -> f32 {
    let mut shift = results.shift.0[lane];
    if results.statuses.hit & 1 << lane != 0 {
        let (instance, heading) =
            (results.hits.instance[lane] as usize, results.footprint.heading.lane(lane).as_dvec3());
        shift *= context.world.scene.lapse_on(instance, hit_position(context, results, lane), heading, true) as f32;
    }
    if shift.is_finite() { shift.max(0.0) } else { 0.0 }
}

#[inline]
fn hit_position(context: &ShadingContext<'_>, results: &RayResults, lane: usize) -> DVec3 {
    context.world.to_absolute(results.vector.lane(lane))
}
