//! Evenly spread points, at which soft shadows, occlusion and rough mirrors aim their rays.

use std::f32::consts::{GOLDEN_RATIO, TAU};
use std::sync::LazyLock;

use geodesic_simd::{LANES, Lanes3};
use glam::{EulerRot, Mat3A, Vec2, Vec3A};

/// One of a Fibonacci lattice of `count` points on the unit sphere.
pub fn on_sphere(index: u32, count: u32) -> Vec3A {
    let height = 1.0 - (2 * index + 1) as f32 / count as f32;
    let ring = Vec2::from_angle(TAU * (GOLDEN_RATIO * index as f32).fract()) * (1.0 - height * height).sqrt();
    Vec3A::new(ring.x, height, ring.y)
}

/// Turns a pattern, so that each of a pixel's samples has another. None lines up with the world's axes.
pub fn rotation(sample: u32) -> Mat3A {
    let [a, b, c] = [0.819_172_5, 0.671_043_6, 0.549_700_5].map(|step: f32| (step * (sample + 1) as f32).fract());
    Mat3A::from_euler(EulerRot::YXY, TAU * a, (2.0 * b - 1.0).acos(), TAU * c)
}

/// A point on the unit sphere for each lane. Every 4×4 pixels of a tile have them all.
#[inline]
pub fn interleaved() -> &'static Lanes3 {
    // Bayer's order, so that neighbours are far apart.
    const ORDER: [u32; LANES] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
    static POINTS: LazyLock<Lanes3> = LazyLock::new(|| {
        let mut points = Lanes3::default();
        (0..LANES).for_each(|lane| points.set_lane(lane, on_sphere(ORDER[lane], LANES as u32)));
        points
    });
    &POINTS
}
