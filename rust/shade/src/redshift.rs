//! Redshift, and the colours that follow from it.

use geodesic_optics::BlackBody;
use geodesic_simd::{Bits, LANES, Lanes, Lanes3, each_bit};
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
pub fn redshift_tints(context: &ShadingContext<'_>, results: &RayResults, statuses: StatusMasks) -> Lanes3 {
    let mut tints = Lanes3([Lanes([1.0; LANES]); 3]);
    for lane in each_bit((statuses.hit | statuses.escaped) & !statuses.on_disc) {
        tints.set_lane(lane, BlackBody::tint(redshift(context, results, lane)));
    }
    tints
}

#[inline]
pub fn color_discs(context: &ShadingContext<'_>, results: &RayResults, on_disc: Bits, colors: &mut Lanes3) {
    for lane in each_bit(on_disc) {
        let instance = results.hits.instance[lane] as usize;
        let local = context.world.scene.point_in(instance, hit_position(context, results, lane));
        let color =
            context.world.scene.disc_of(instance).map(|disc| disc.color(local, redshift(context, results, lane)));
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
