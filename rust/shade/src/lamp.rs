//! The light of an omni or spot light at sixteen points. Positions are taken from the eye.

use std::f32::consts::{PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{Lamp, Lookup, Projector, sample};
use geodesic_simd::{Bits, F, V3, atan2, bits, pow, saturate, splat};
use glam::Mat3A;

pub struct LampLight<S: Simd> {
    pub toward: V3<S>,
    pub inverse_distance: F<S>,
    /// The share of its colour that arrives.
    pub strength: F<S>,
}

impl<S: Simd> LampLight<S> {
    /// `None` if none of `lanes` is within its range.
    #[inline(always)]
    pub fn at(lamp: &Lamp, points: V3<S>, lanes: Bits) -> Option<Self> {
        let simd = points.x.simd;
        let offset = V3::splat(simd, lamp.position) - points;
        let square = offset.dot(offset).max(1e-8);
        let reach = square * (lamp.range * lamp.range).recip();
        if bits(reach.simd_lt(1.0)) & lanes == 0 {
            return None;
        }
        let (inverse, window) = (square.sqrt().recip(), reach.mul_add(-reach, 1.0).max(0.0));
        let toward = offset * inverse;
        let mut strength = window * window * if lamp.decay == 1.0 { inverse } else { pow(inverse, lamp.decay) };
        if let Some(cone) = lamp.cone {
            let outward = (toward.dot(V3::splat(simd, cone.axis)) + 1.0) * (1.0 - cone.edge).max(1e-9).recip();
            strength *=
                outward.simd_lt(1.0).select(saturate(-pow(outward.max(1e-4), cone.exponent) + 1.0), splat(simd, 0.0));
        }
        Some(Self { toward, inverse_distance: inverse, strength })
    }
}

/// Where shadow rays to a lamp end. Godot's shadow maps see nothing nearer to it, such as its bulb or the wall that it
/// is on.
#[inline(always)]
pub fn shadow_end<S: Simd>(lamp: &Lamp, toward: V3<S>) -> V3<S> {
    let simd = toward.x.simd;
    V3::splat(simd, lamp.position) - toward * splat(simd, lamp.range.min(0.025))
}

/// The factor that a projector puts on its lamp's colour. `slopes` lead from each point to the next pixels' ones.
#[inline(never)]
#[simd]
pub fn projected<S: Simd>(
    simd: S,
    lamp: &Lamp,
    projector: &Projector,
    points: V3<S>,
    slopes: [V3<S>; 2],
    lanes: Bits,
) -> V3<S> {
    let (rotation, outward) = (Mat3A::from(projector.rotation), points - V3::splat(simd, lamp.position));
    let uv = place_in_picture(lamp, outward.transformed(&rotation));
    let mut lookup = Lookup { uv, slopes: [uv; 2], minification: splat(simd, f32::from(projector.sampler.mipmaps)) };
    for (slope, step) in lookup.slopes.iter_mut().zip(slopes) {
        let [u, v] = place_in_picture(lamp, (outward + step).transformed(&rotation));
        *slope = [(u - uv[0]) - (u - uv[0]).round_ties_even(), v - uv[1]];
    }
    let (color, alpha) =
        sample(simd, &projector.texture, projector.sampler, [lamp.cone.is_none(), false], &lookup, lanes);
    color * alpha
}

#[inline(always)]
fn place_in_picture<S: Simd>(lamp: &Lamp, V3 { x, y, z }: V3<S>) -> [F<S>; 2] {
    let Some(cone) = lamp.cone else {
        return [atan2(-x, -z) * TAU.recip(), atan2(x.mul_add(x, z * z).sqrt(), -y) * PI.recip()];
    };
    let tangent = (1.0 - cone.edge * cone.edge).sqrt() / cone.edge.max(1e-3);
    let zoom = (z * (-2.0 * tangent)).max(1e-12).recip();
    [x.mul_add(zoom, 0.5), y.mul_add(-zoom, 0.5)]
}
