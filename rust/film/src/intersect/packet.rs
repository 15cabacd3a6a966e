//! Sixteen chords against one triangle.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_scene::Cull;
use glam::Vec3A;

use super::beam::{Beam, Lines};
use super::{Chords, Target};
use crate::lanes::{Bits, F, LANES, Lanes, Mask, bits, mask, splat};

/// The nearest hit of each ray in a packet.
#[derive(Clone, Copy, Default)]
pub struct Hits {
    /// The share of the chord that comes before the hit.
    pub t: Lanes,
    /// The weights of the triangle's second and third corners.
    pub weights: [Lanes; 2],
    pub instance: [u32; LANES],
    pub triangle: [u32; LANES],
    pub front_face: Bits,
}

impl Hits {
    /// Takes the chosen lanes from `other`.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, chosen: Mask<S>, other: &Self) {
        let simd = chosen.token();
        for (weights, other) in self.weights.iter_mut().zip(&other.weights) {
            weights.set_where(chosen, other.get(simd));
        }
        set_where(&mut self.instance, chosen, u32x16::load_array_ref(simd, &other.instance));
        set_where(&mut self.triangle, chosen, u32x16::load_array_ref(simd, &other.triangle));
        self.front_face = self.front_face & !bits(chosen) | other.front_face & bits(chosen);
    }
}

#[inline(always)]
fn set_where<S: Simd>(ids: &mut [u32; LANES], chosen: Mask<S>, values: u32x16<S>) {
    chosen.select(values, u32x16::load_array_ref(chosen.token(), ids)).store_array(ids);
}

/// A triangle in a beam's frame.
pub struct Triangle {
    pub corners: [Vec3A; 3],
    pub instance: u32,
    pub index: u32,
    pub cull: Cull,
    pub is_mirrored: bool,
    /// How far back in Z to extend each chord.
    pub overlap: f32,
}

/// A packet's chords in a beam's frame.
#[derive(Clone, Copy, Default)]
pub struct Packet {
    base: [Lanes; 2],
    slope: [Lanes; 2],
    start: Lanes,
    inverse_span: Lanes,
    /// The Z before which the camera sees nothing.
    near: Lanes,
    /// The Z of the nearest hit so far, or of the chord's end. Minus infinity for a ray that is done.
    pub far: Lanes,
}

impl Packet {
    #[inline(always)]
    pub fn frame<S: Simd>(&mut self, simd: S, beam: &Beam, target: &Target<'_>, chords: &Chords, live: Bits) {
        let lines = Lines::new(simd, chords, beam.origin, &beam.basis);
        for axis in 0..2 {
            self.base[axis].set(lines.base[axis]);
            self.slope[axis].set(lines.slope[axis]);
        }
        let span = lines.end - lines.start;
        let travelled = chords.start.get(simd);
        let per_metre = span / (chords.end.get(simd) - travelled);
        let far = (-travelled + target.far).mul_add(per_metre, lines.start).min(lines.end);
        self.start.set(lines.start);
        self.inverse_span.set(span.recip());
        self.near.set((-travelled + target.near).mul_add(per_metre, lines.start));
        self.far.set(mask(simd, live).select(far, splat(simd, f32::NEG_INFINITY)));
    }

    /// Returns the rays for which this is the nearest hit so far. With no `hits` to record, those rays are done.
    ///
    /// Two triangles that share an edge work out its function from the same two products, so they get opposite signs
    /// or zero, and no ray passes between them. A fused multiply-add would round the two products differently.
    #[inline(always)]
    pub fn test<S: Simd>(&mut self, simd: S, triangle: &Triangle, hits: Option<&mut Hits>) -> Bits {
        let [a, b, c] = triangle.corners;
        let ([ax, ay], [bx, by], [cx, cy]) = (self.offset(simd, a), self.offset(simd, b), self.offset(simd, c));
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        let (positive, negative) = (u.min(v).min(w).simd_ge(0.0), u.max(v).max(w).simd_le(0.0));
        let (front, back) = if triangle.is_mirrored { (positive, negative) } else { (negative, positive) };
        let inside = match triangle.cull {
            Cull::Back => front,
            Cull::Front => back,
            Cull::Disabled => front | back,
        };
        if inside.all_false() {
            return 0;
        }

        // An edge-on triangle makes Z a NaN, which fails both comparisons.
        let inverse = (u + v + w).recip();
        let (second, third) = (v * inverse, w * inverse);
        let z = second.mul_add(b.z - a.z, third.mul_add(c.z - a.z, a.z));
        let near = self.near.get(simd).max(self.start.get(simd) - triangle.overlap);
        let hit = inside & z.simd_ge(near) & z.simd_lt(self.far.get(simd));
        let found = bits(hit);
        match hits {
            _ if found == 0 => {}
            None => self.far.set_where(hit, splat(simd, f32::NEG_INFINITY)),
            Some(hits) => {
                self.far.set_where(hit, z);
                hits.t.set_where(hit, (z - self.start.get(simd)) * self.inverse_span.get(simd));
                hits.weights[0].set_where(hit, second);
                hits.weights[1].set_where(hit, third);
                set_where(&mut hits.instance, hit, u32x16::splat(simd, triangle.instance));
                set_where(&mut hits.triangle, hit, u32x16::splat(simd, triangle.index));
                hits.front_face = hits.front_face & !found | bits(front) & found;
            }
        }
        found
    }

    /// Where a point is from each ray, in the plane of its own Z.
    #[inline(always)]
    fn offset<S: Simd>(&self, simd: S, point: Vec3A) -> [F<S>; 2] {
        [
            self.slope[0].get(simd).mul_add(-point.z, splat(simd, point.x) - self.base[0].get(simd)),
            self.slope[1].get(simd).mul_add(-point.z, splat(simd, point.y) - self.base[1].get(simd)),
        ]
    }
}
