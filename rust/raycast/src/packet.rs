//! Sixteen chords against one triangle.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_simd::{Bits, F, Lanes, Mask, bits, mask, splat};
use glam::{Vec2, Vec3};

use crate::beam::{Beam, Lines};
use crate::chord::Chords;
use crate::hits::{Hits, set_ids_where};
use crate::query::CastQuery;

/// An instance, as a beam sees it.
pub struct BeamInstance {
    pub instance: u32,
    pub is_mirrored: bool,
    /// How far back in Z to extend each chord.
    pub overlap: f32,
    /// How far X and Y may be out by rounding.
    pub rounding: Vec2,
    pub needs_planes: bool,
}

pub struct BeamTriangle {
    /// In the beam's frame.
    pub corners: [Vec3; 3],
    pub index: u32,
    /// The sign that its edge functions must have for a ray to meet it, or zero for either.
    pub side: f32,
    pub has_alpha_test: bool,
}

/// The rays whose lines pass through a triangle.
pub struct EdgeTest<S: Simd> {
    pub rays: Bits,
    /// The functions of the edges opposite its second and third corners, and the sum of all three.
    pub edges: [F<S>; 3],
}

/// Those of them that meet it, and where.
#[derive(Clone, Copy)]
pub struct TriangleHits<S: Simd> {
    pub rays: Mask<S>,
    facing: F<S>,
    pub z: F<S>,
    weights: [F<S>; 2],
    triangle: u32,
}

/// A packet's chords in a beam's frame.
#[derive(Clone, Copy, Default)]
pub struct BeamPacket {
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

impl BeamPacket {
    #[inline(always)]
    pub fn frame<S: Simd>(&mut self, simd: S, beam: &Beam, query: &CastQuery<'_>, chords: &Chords, live: Bits) {
        let lines = Lines::new(simd, chords, beam.origin, &beam.basis);
        for axis in 0..2 {
            self.base[axis].set(lines.base[axis]);
            self.slope[axis].set(lines.slope[axis]);
        }
        let travelled = chords.start.get(simd);
        let per_metre = (lines.end - lines.start) / (chords.end.get(simd) - travelled);
        let far = (-travelled + query.far).mul_add(per_metre, lines.start).min(lines.end);
        self.start.set(lines.start);
        self.end.set(far);
        self.inverse_span.set(lines.inverse_span);
        self.near.set((-travelled + query.near).mul_add(per_metre, lines.start));
        self.far.set(mask(simd, live).select(far, splat(simd, f32::NEG_INFINITY)));
    }

    /// It leaves out the rays that end before `depth`.
    ///
    /// Two triangles that share an edge work out its function from the same two products, so they get opposite signs
    /// or zero, and no ray passes between them. A fused multiply-add would round the two products differently.
    #[inline(always)]
    pub fn cross<S: Simd>(&self, simd: S, [a, b, c]: [Vec3; 3], depth: f32) -> EdgeTest<S> {
        let ([ax, ay], [bx, by], [cx, cy]) = (self.offset(simd, a), self.offset(simd, b), self.offset(simd, c));
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        let is_inside = u.min(v).min(w).simd_ge(0.0) | u.max(v).max(w).simd_le(0.0);
        EdgeTest { rays: bits(is_inside & self.far.get(simd).simd_ge(depth)), edges: [v, w, u + v + w] }
    }

    /// Where the rays meet a triangle, if that is no more than `slack` beyond their nearest hit so far.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        edge_test: &EdgeTest<S>,
        triangle: &BeamTriangle,
        beam_instance: &BeamInstance,
        slack: f32,
    ) -> TriangleHits<S> {
        let ([v, w, sum], [a, b, c]) = (edge_test.edges, triangle.corners);
        // An edge-on triangle makes Z a NaN, which fails both comparisons.
        let (simd, inverse) = (sum.simd, sum.recip());
        let weights = [v * inverse, w * inverse];
        let z = weights[0].mul_add(b.z - a.z, weights[1].mul_add(c.z - a.z, a.z));
        let (clip, mut start) = (self.near.get(simd), self.start.get(simd) - beam_instance.overlap);
        if bits(z.simd_lt(start) & z.simd_ge(clip)) & edge_test.rays != 0 {
            // Where a ray grazes a triangle, a small error across it is a large one along it.
            start = inverse.abs().mul_add(-(b - a).cross(c - a).truncate().abs().dot(beam_instance.rounding), start);
        }
        let near = clip.max(start);
        let far = if slack == 0.0 { self.far.get(simd) } else { (self.far.get(simd) + slack).min(self.end.get(simd)) };
        let rays = mask(simd, edge_test.rays) & (sum * triangle.side).simd_ge(0.0) & z.simd_ge(near) & z.simd_lt(far);
        let facing = sum * if beam_instance.is_mirrored { 1.0 } else { -1.0 };
        TriangleHits { rays, facing, z, weights, triangle: triangle.index }
    }

    /// Makes these hits their rays' nearest. With no `hits` to record, those rays are done.
    #[inline(always)]
    pub fn stop<S: Simd>(
        &mut self,
        triangle_hits: &TriangleHits<S>,
        beam_instance: &BeamInstance,
        hits: Option<&mut Hits>,
    ) {
        match hits {
            None => self.far.set_where(triangle_hits.rays, splat(triangle_hits.z.simd, f32::NEG_INFINITY)),
            Some(hits) => {
                self.far.set_where(triangle_hits.rays, triangle_hits.z);
                hits.record(triangle_hits, beam_instance);
            }
        }
    }

    /// The share of each chord that comes before a Z.
    #[inline(always)]
    pub fn share_at<S: Simd>(&self, z: F<S>) -> F<S> {
        (z - self.start.get(z.simd)) * self.inverse_span.get(z.simd)
    }

    #[inline(always)]
    pub fn depth_at<S: Simd>(&self, share: F<S>) -> F<S> {
        share / self.inverse_span.get(share.simd) + self.start.get(share.simd)
    }

    /// Where a point is from each ray, in the plane of its own Z.
    #[inline(always)]
    fn offset<S: Simd>(&self, simd: S, point: Vec3) -> [F<S>; 2] {
        let z = splat(simd, point.z);
        [
            (-self.slope[0].get(simd)).mul_add(z, splat(simd, point.x) - self.base[0].get(simd)),
            (-self.slope[1].get(simd)).mul_add(z, splat(simd, point.y) - self.base[1].get(simd)),
        ]
    }
}

impl Hits {
    /// Takes all of one triangle's hits but their `t`.
    #[inline(always)]
    pub(crate) fn record<S: Simd>(&mut self, triangle_hits: &TriangleHits<S>, beam_instance: &BeamInstance) {
        let (TriangleHits { rays, facing, weights, triangle, .. }, simd) = (*triangle_hits, triangle_hits.z.simd);
        self.weights[0].set_where(rays, weights[0]);
        self.weights[1].set_where(rays, weights[1]);
        set_ids_where(&mut self.instance, rays, u32x16::splat(simd, beam_instance.instance));
        set_ids_where(&mut self.triangle, rays, u32x16::splat(simd, triangle));
        self.facing.set_where(rays, facing);
    }
}
