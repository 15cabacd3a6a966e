//! Sixteen chords against one triangle.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_scene::Cull;
use glam::Vec3;

use super::beam::{Beam, Lines};
use super::cull::LocalBeam;
use super::obstacle::Obstacle;
use super::{Chords, Target};
use crate::lanes::{Bits, F, LANES, Lanes, Lanes3, Mask, bits, each, mask, splat};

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
    #[inline(always)]
    pub fn set_lane(
        &mut self,
        lane: usize,
        instance: usize,
        triangle: u32,
        is_front: bool,
        [t, second, third]: [f32; 3],
    ) {
        (self.t.0[lane], self.weights[0].0[lane], self.weights[1].0[lane]) = (t, second, third);
        (self.instance[lane], self.triangle[lane]) = (instance as u32, triangle);
        self.front_face = self.front_face & !(1 << lane) | Bits::from(is_front) << lane;
    }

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
    corners: [Vec3; 3],
    instance: u32,
    index: u32,
    /// The rays that may meet it where its edge functions are negative, and where they are positive: all or none.
    sides: [Bits; 2],
    is_mirrored: bool,
    /// How far back in Z to extend each chord.
    overlap: f32,
}

/// The triangles of a leaf that a beam may meet, a bit for each.
pub struct Faces<'a> {
    instance: u32,
    triangles: &'a [u32; LANES],
    pub used: Bits,
    pub porous: Bits,
    /// Those whose front can be met, and those whose back can.
    sides: [Bits; 2],
    is_mirrored: bool,
    pub overlap: f32,
}

impl<'a> Faces<'a> {
    #[inline(always)]
    pub fn new(instance: usize, triangles: &'a [u32; LANES], beam: &LocalBeam) -> Self {
        let (is_mirrored, overlap) = (beam.is_mirrored, beam.depth_error);
        Self { instance: instance as u32, triangles, used: 0, porous: 0, sides: [0; 2], is_mirrored, overlap }
    }

    #[inline(always)]
    pub fn add(&mut self, obstacle: Option<Obstacle>, lanes: Bits) {
        let Some(Obstacle { cull, is_porous }) = obstacle else { return };
        self.used |= lanes;
        self.porous |= if is_porous { lanes } else { 0 };
        self.sides[0] |= if cull == Cull::Front { 0 } else { lanes };
        self.sides[1] |= if cull == Cull::Back { 0 } else { lanes };
    }

    #[inline(always)]
    pub fn triangle(&self, [a, b, c]: &[Lanes3; 3], lane: usize) -> Triangle {
        let Self { instance, is_mirrored, overlap, .. } = *self;
        let side = |index: usize| (self.sides[index ^ usize::from(is_mirrored)] >> lane & 1).wrapping_neg();
        let corner = |[x, y, z]: &[Lanes; 3]| Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
        let corners = [corner(&a.0), corner(&b.0), corner(&c.0)];
        Triangle { corners, instance, index: self.triangles[lane], sides: [side(0), side(1)], is_mirrored, overlap }
    }
}

/// Where some rays of a packet cross a triangle.
#[derive(Clone, Copy)]
pub struct Meeting<S: Simd> {
    pub rays: Mask<S>,
    front: Mask<S>,
    pub z: F<S>,
    weights: [F<S>; 2],
}

/// A packet's chords in a beam's frame.
#[derive(Clone, Copy, Default)]
pub struct Packet {
    base: [Lanes; 2],
    slope: [Lanes; 2],
    start: Lanes,
    end: Lanes,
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
        self.end.set(far);
        self.inverse_span.set(span.recip());
        self.near.set((-travelled + target.near).mul_add(per_metre, lines.start));
        self.far.set(mask(simd, live).select(far, splat(simd, f32::NEG_INFINITY)));
    }

    /// Where the rays meet a triangle, if that is no more than `slack` beyond their nearest hit so far.
    ///
    /// Two triangles that share an edge work out its function from the same two products, so they get opposite signs
    /// or zero, and no ray passes between them. A fused multiply-add would round the two products differently.
    #[inline(always)]
    pub fn meet<S: Simd>(&self, simd: S, triangle: &Triangle, slack: f32) -> Option<Meeting<S>> {
        let [a, b, c] = triangle.corners;
        let ([ax, ay], [bx, by], [cx, cy]) = (self.offset(simd, a), self.offset(simd, b), self.offset(simd, c));
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        let (positive, negative) = (u.min(v).min(w).simd_ge(0.0), u.max(v).max(w).simd_le(0.0));
        let inside = bits(negative) & triangle.sides[0] | bits(positive) & triangle.sides[1];
        if inside == 0 {
            return None;
        }
        let (inside, front) = (mask(simd, inside), if triangle.is_mirrored { positive } else { negative });

        // An edge-on triangle makes Z a NaN, which fails both comparisons.
        let inverse = (u + v + w).recip();
        let weights = [v * inverse, w * inverse];
        let z = weights[0].mul_add(b.z - a.z, weights[1].mul_add(c.z - a.z, a.z));
        let near = self.near.get(simd).max(self.start.get(simd) - triangle.overlap);
        let far = if slack == 0.0 { self.far.get(simd) } else { (self.far.get(simd) + slack).min(self.end.get(simd)) };
        let rays = inside & z.simd_ge(near) & z.simd_lt(far);
        Some(Meeting { rays, front, z, weights })
    }

    /// Returns the rays for which one of these solid triangles is the nearest hit so far.
    #[inline(always)]
    pub fn test<S: Simd>(
        &mut self,
        simd: S,
        faces: &Faces<'_>,
        corners: &[Lanes3; 3],
        lanes: Bits,
        mut hits: Option<&mut Hits>,
    ) -> Bits {
        let mut found = 0;
        for lane in each(lanes) {
            let triangle = faces.triangle(corners, lane);
            if let Some(meeting) = self.meet(simd, &triangle, 0.0) {
                self.stop(&triangle, &meeting, hits.as_deref_mut());
                found |= bits(meeting.rays);
            }
        }
        found
    }

    /// Makes a meeting its rays' nearest hit. With no `hits` to record, those rays are done.
    #[inline(always)]
    pub fn stop<S: Simd>(&mut self, triangle: &Triangle, meeting: &Meeting<S>, hits: Option<&mut Hits>) {
        match hits {
            None => self.far.set_where(meeting.rays, splat(meeting.z.simd, f32::NEG_INFINITY)),
            Some(hits) => {
                self.far.set_where(meeting.rays, meeting.z);
                self.record(triangle, meeting, hits);
            }
        }
    }

    #[inline(always)]
    pub fn record<S: Simd>(&self, triangle: &Triangle, meeting: &Meeting<S>, hits: &mut Hits) {
        let (Meeting { rays, front, z, weights }, simd) = (*meeting, meeting.z.simd);
        hits.t.set_where(rays, (z - self.start.get(simd)) * self.inverse_span.get(simd));
        hits.weights[0].set_where(rays, weights[0]);
        hits.weights[1].set_where(rays, weights[1]);
        set_where(&mut hits.instance, rays, u32x16::splat(simd, triangle.instance));
        set_where(&mut hits.triangle, rays, u32x16::splat(simd, triangle.index));
        hits.front_face = hits.front_face & !bits(rays) | bits(front & rays);
    }

    /// Where a point is from each ray, in the plane of its own Z.
    #[inline(always)]
    fn offset<S: Simd>(&self, simd: S, point: Vec3) -> [F<S>; 2] {
        [
            self.slope[0].get(simd).mul_add(-point.z, splat(simd, point.x) - self.base[0].get(simd)),
            self.slope[1].get(simd).mul_add(-point.z, splat(simd, point.y) - self.base[1].get(simd)),
        ]
    }
}
