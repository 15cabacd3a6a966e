//! Finds the fields whose bounds lie along the next step of sixteen rays.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::bvh::{Child, Tlas};
use glam::Vec3A;

use super::{Medium, Rays};
use crate::lanes::{Bits, F, V3, bits, each, greatest, load, mask, splat};

/// Steps may be stretched to land on a field, so the search goes this many times their length.
const OVERRUN: f32 = 1.4;

/// Rays that end further apart than this share of their step are searched one at a time.
const DIVERGENCE: f32 = 0.04;

pub struct Paths<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub reach: F<S>,
    pub live: Bits,
    /// The space between the rays must be searched too.
    pub is_bundle: bool,
}

#[derive(Default)]
pub struct Sweeper {
    stack: Vec<Child>,
}

impl Sweeper {
    /// Adds the fields to `found`, in ascending order.
    #[simd]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        tlas: &Tlas,
        medium: &Medium,
        paths: Paths<'_, S>,
        found: &mut Vec<usize>,
    ) {
        let Paths { rays, reach, live, is_bundle } = paths;
        let from = rays.position + V3::splat(simd, medium.eye);
        let along = rays.direction * (reach * OVERRUN);
        // Generous for the sag of a step, which the error control keeps far smaller, and for rounding.
        let margin = (rays.length + reach).mul_add(8.0 * medium.accuracy.sag, from.magnitude() * 1e-6);

        let first = live.trailing_zeros() as usize;
        let start_offset = from.relative_to(first);
        let end_offset = start_offset + along.relative_to(first);
        let lanes = mask(simd, live);
        let spread = greatest(lanes, start_offset.magnitude().max(end_offset.magnitude()));
        if is_bundle || spread < DIVERGENCE * reach[first] {
            self.sweep(simd, tlas, from.lane(first), along.lane(first), 1.5 * spread + greatest(lanes, margin), found);
        } else {
            for lane in each(live) {
                self.sweep(simd, tlas, from.lane(lane), along.lane(lane), margin[lane], found);
            }
        }
        found.sort_unstable();
        found.dedup();
    }

    /// One segment against sixteen boxes at a time, each grown by `margin`.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, tlas: &Tlas, from: Vec3A, along: Vec3A, margin: f32, found: &mut Vec<usize>) {
        let inverse = along.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        self.stack.push(Child::ROOT);
        while let Some(parent) = self.stack.pop() {
            let node = &tlas.nodes[parent.index()];
            let (mut enter, mut leave) = (splat(simd, 0.0), splat(simd, 1.0));
            for axis in 0..3 {
                let a = (load(simd, &node.bounds[0][axis]) - (from[axis] + margin)) * inverse[axis];
                let b = (load(simd, &node.bounds[1][axis]) - (from[axis] - margin)) * inverse[axis];
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
            for slot in each(bits(enter.simd_le(leave)) & node.occupied as Bits) {
                let child = node.children[slot];
                if child.is_leaf() { found.push(child.index()) } else { self.stack.push(child) }
            }
        }
    }
}
