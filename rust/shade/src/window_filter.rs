//! Averages each pixel with the 4×4 round it that lie on the same surface. Those hold each ray of an
//! [interleaved](crate::sample_points::interleaved) pattern once, so the pattern leaves no trace.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use geodesic_raycast::RaySet;
use geodesic_simd::{LANES, Lanes, Lanes3, V3, each_bit, splat};

/// A neighbour counts if the sine of its angle from the pixel's tangent plane is less than this.
const STEEPEST: f32 = 0.3;
/// And if the cosine between their normals is more than this.
const LEAST_ALIKE: f32 = 0.75;

/// A packet's hits.
#[derive(Clone, Copy, Default)]
pub struct FilterGuide {
    pub position: Lanes3,
    pub normal: Lanes3,
}

/// Only the values of `rays` are read and changed.
pub fn filter_windows(level: Level, guides: &[FilterGuide; LANES], rays: &RaySet, values: &mut [Lanes3; LANES]) {
    for axis in 0..2 {
        dispatch!(level, simd => filter_along(simd, axis, guides, rays, values));
    }
}

#[simd]
fn filter_along<S: Simd>(
    simd: S,
    axis: usize,
    guides: &[FilterGuide; LANES],
    rays: &RaySet,
    values: &mut [Lanes3; LANES],
) {
    // The tile as lines of sixteen pixels across the axis. A pixel that takes no part has no normal.
    let place = |packet: usize, lane: usize| {
        let pixel = [packet % 4 * 4 + lane % 4, packet / 4 * 4 + lane / 4];
        (pixel[axis], pixel[1 - axis])
    };
    let mut lines = [(FilterGuide::default(), Lanes3::default()); LANES];
    for (packet, guide) in guides.iter().enumerate() {
        for lane in each_bit(rays[packet]) {
            let (line, along) = place(packet, lane);
            lines[line].0.position.set_lane(along, guide.position.lane(lane));
            lines[line].0.normal.set_lane(along, guide.normal.lane(lane));
            lines[line].1.set_lane(along, values[packet].lane(lane));
        }
    }
    let mut means = [Lanes3::default(); LANES];
    for (line, (own, value)) in lines.iter().enumerate() {
        let (normal, first) = (own.normal.get(simd), line.saturating_sub(1).min(LANES - 4));
        let (mut sum, mut count) = (value.get(simd), splat(simd, 1.0));
        for (other, value) in (first..first + 4).filter(|&other| other != line).map(|other| &lines[other]) {
            let offset = other.position.get(simd) - own.position.get(simd);
            let height = offset.dot(normal);
            let counts = (height * height).simd_le(offset.dot(offset) * STEEPEST.powi(2))
                & other.normal.get(simd).dot(normal).simd_gt(LEAST_ALIKE);
            (sum, count) = (V3::select(counts, sum + value.get(simd), sum), counts.select(count + 1.0, count));
        }
        means[line].0 = [sum.x, sum.y, sum.z].map(|it| Lanes::of(it / count));
    }
    for (packet, values) in values.iter_mut().enumerate() {
        for lane in each_bit(rays[packet]) {
            let (line, along) = place(packet, lane);
            values.set_lane(lane, means[line].lane(along));
        }
    }
}

#[cfg(test)]
mod tests {
    use geodesic_simd::ALL;
    use geodesic_trace::{PACKET, cell};
    use glam::Vec3A;

    use super::*;

    #[test]
    fn a_pattern_becomes_its_mean_and_nothing_crosses_a_step() {
        let (mut guides, mut values) = ([FilterGuide::default(); LANES], [Lanes3::default(); LANES]);
        let pixels = || (0..LANES * LANES).map(|ray| (ray / LANES, ray % LANES));
        let height = |packet: usize| if cell(packet).x < 2 { 0.0 } else { 100.0 };
        for (packet, lane) in pixels() {
            let place = (cell(packet) * PACKET + cell(lane)).as_vec2();
            guides[packet].position.set_lane(lane, place.extend(height(packet)).into());
            guides[packet].normal.set_lane(lane, Vec3A::Z);
            values[packet].set_lane(lane, Vec3A::new(cell(lane).y as f32, height(packet), 0.0));
        }
        filter_windows(Level::new(), &guides, &[ALL; LANES], &mut values);
        assert!(pixels().all(|(packet, lane)| values[packet].lane(lane) == Vec3A::new(1.5, height(packet), 0.0)));
    }
}
