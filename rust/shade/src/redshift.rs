//! Redshift, and the colours that follow from it.

use geodesic_scene::BlackBody;
use glam::{DVec3, Vec3A};

use crate::lanes::{Bits, LANES, Lanes, Lanes3, each};
use crate::stage::Stage;
use crate::tile::{Endings, Outcomes};

/// Received over emitted frequency, or zero for a ray that came from nowhere.
pub fn of_packet(stage: &Stage<'_>, endings: &Endings, outcomes: Outcomes) -> Lanes {
    let mut shifts = Lanes::default();
    each(outcomes.hit | outcomes.escaped).for_each(|lane| shifts.0[lane] = of_ray(stage, endings, lane));
    shifts
}

/// The factor on each ray's colour. A disc's own colour is already shifted.
pub fn tints(stage: &Stage<'_>, endings: &Endings, outcomes: Outcomes) -> Lanes3 {
    let mut tints = Lanes3([Lanes([1.0; LANES]); 3]);
    for lane in each((outcomes.hit | outcomes.escaped) & !outcomes.on_disc) {
        tints.set_lane(lane, BlackBody::tint(of_ray(stage, endings, lane)));
    }
    tints
}

#[inline]
pub fn color_discs(stage: &Stage<'_>, endings: &Endings, on_disc: Bits, colors: &mut Lanes3) {
    for lane in each(on_disc) {
        let instance = endings.hits.instance[lane] as usize;
        let local = stage.scene.point_in(instance, hit_position(stage, endings, lane));
        let color = stage.scene.mesh_of(instance).as_disc().map(|disc| disc.color(local, of_ray(stage, endings, lane)));
        colors.set_lane(lane, color.unwrap_or(Vec3A::ZERO));
    }
}

#[inline]
fn of_ray(stage: &Stage<'_>, endings: &Endings, lane: usize) -> f32 {
    let mut shift = endings.shift.0[lane];
    if endings.outcomes.hit & 1 << lane != 0 {
        let (instance, heading) =
            (endings.hits.instance[lane] as usize, endings.footprint.heading.lane(lane).as_dvec3());
        shift *= stage.scene.lapse_on(instance, hit_position(stage, endings, lane), heading, true) as f32;
    }
    if shift.is_finite() { shift.max(0.0) } else { 0.0 }
}

#[inline]
fn hit_position(stage: &Stage<'_>, endings: &Endings, lane: usize) -> DVec3 {
    stage.to_world(endings.vector.lane(lane))
}
