//! Triangles whose corners are so far away that `f32` cannot place the nearer part of them, as on a floor that reaches
//! the horizon. Their planes are worked out in `f64`.
//!
//! A point's magnitude is the greatest number that goes into its coordinates from the eye.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::PixelCone;
use geodesic_simd::{Bits, F, V3, bits, equal_to, first_lane, mask};
use glam::{DVec3, Vec3A};

use super::CastQuery;
use crate::chord::Chords;
use crate::hits::Hits;

/// The most that rounding puts a hit behind its triangle, as a share of the magnitudes that went into it.
pub const HIT_ERROR: f32 = 4e-6;

/// The greatest magnitude that `f32` serves for, on a triangle that is met after a path of this length. Its error is
/// then within half a pixel, or else hardly more than that of the hit's own coordinates.
#[inline(always)]
pub fn most_magnitude<S: Simd>(cone: &PixelCone, length: F<S>) -> F<S> {
    (length.mul_add(cone.growth, cone.width) * (0.5 / HIT_ERROR)).max(length * 4.0)
}

/// The points, from the eye, whose product with `normal` is `distance`.
struct Plane {
    normal: Vec3A,
    distance: f32,
}

impl Plane {
    /// The share of each chord that comes before it.
    #[inline(always)]
    fn share_of<S: Simd>(&self, simd: S, chords: &Chords) -> F<S> {
        let (from, normal) = (chords.from.get(simd), V3::splat(simd, self.normal));
        (-from.dot(normal) + self.distance) / (chords.to.get(simd) - from).dot(normal)
    }
}

impl CastQuery<'_> {
    /// How the magnitude of an instance's point grows with that in its own space, and that of its origin.
    #[inline(always)]
    pub fn magnitude_rule(&self, instance: usize) -> (f32, f32) {
        let transform = &self.scene.instances.world_from_object[instance];
        ((transform.matrix3.abs() * Vec3A::ONE).max_element(), (transform.translation - self.eye).abs().max_element())
    }

    /// A little more than that of any of its corners.
    #[inline(always)]
    fn magnitude_of(&self, instance: usize) -> f32 {
        let ((scale, origin), bounds) = (self.magnitude_rule(instance), self.scene.mesh_of(instance).bounds());
        (bounds.max_abs().max_element() * scale + origin) * 1.01
    }

    /// Whether shadow rays need the planes of an instance, to tell those that start in front from those behind.
    #[inline(always)]
    pub(crate) fn needs_planes(&self, instance: usize) -> bool {
        self.most_magnitude.is_some_and(|most| self.magnitude_of(instance) > most)
    }

    /// The chords that truly cross a triangle's plane.
    #[inline(never)]
    #[simd]
    pub(crate) fn crossing_plane<S: Simd>(&self, simd: S, instance: usize, triangle: u32, chords: &Chords) -> Bits {
        let t = self.plane(instance, triangle).share_of(simd, chords);
        bits(t.simd_ge(0.0) & t.simd_le(1.0))
    }

    #[inline(always)]
    fn plane(&self, instance: usize, triangle: u32) -> Plane {
        let transform = self.scene.instances.world_from_object[instance].as_daffine3();
        let [a, b, c] = self.scene.mesh_of(instance).corners(triangle).map(DVec3::from);
        let normal = (transform.matrix3 * (b - a)).cross(transform.matrix3 * (c - a)).normalize_or_zero();
        Plane {
            normal: normal.as_vec3a(),
            distance: normal.dot(transform.transform_point3(a) - self.eye.as_dvec3()) as f32,
        }
    }

    /// Moves those of some hits that need it along their chords, onto their triangles' planes.
    #[inline(always)]
    pub(crate) fn refine<S: Simd>(&self, simd: S, chords: &Chords, lanes: Bits, hits: &mut Hits) {
        let (most, mut rest) = (most_magnitude(self.cone, chords.length_at(hits.t.get(simd))), lanes);
        rest &= bits(most.simd_lt(self.magnitude));
        while rest != 0 {
            let instance = hits.instance[first_lane(rest)];
            let same = equal_to(simd, &hits.instance, instance) & rest;
            let lanes = same & bits(most.simd_lt(self.magnitude_of(instance as usize)));
            if lanes != 0 {
                self.move_to_planes(simd, chords, lanes, hits);
            }
            rest &= !same;
        }
    }

    #[inline(never)]
    #[simd]
    fn move_to_planes<S: Simd>(&self, simd: S, chords: &Chords, mut rest: Bits, hits: &mut Hits) {
        while rest != 0 {
            let (instance, triangle) = (hits.instance[first_lane(rest)], hits.triangle[first_lane(rest)]);
            let same = equal_to(simd, &hits.triangle, triangle) & rest;
            let t = self.plane(instance as usize, triangle).share_of(simd, chords);
            // A chord that runs along the plane may meet it anywhere.
            hits.t.set_where(mask(simd, same) & t.simd_gt(-1.0) & t.simd_lt(2.0), t);
            rest &= !same;
        }
    }
}
