//! Takes a beam's rays one by one through an instance that has many triangles for each of them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::bvh::Triangles;

use super::walk::Walk;
use super::{Caster, Purpose};
use crate::lanes::{bits, each, mask, splat};

impl Caster {
    /// `depth` is the least Z of the instance.
    #[inline(never)]
    #[simd]
    pub(super) fn pierce_dense<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        walk: &mut Walk<'_>,
        (instance, depth): (usize, f32),
        shape: &T,
    ) {
        let (packets, mut changed) = (bits(walk.reach.get(simd).simd_ge(depth)), 0);
        self.frame(simd, walk, packets);
        for packet in each(packets) {
            let far = self.packets[packet].far.get(simd);
            let (lanes, share) = (bits(far.simd_ge(depth - walk.slack)), self.packets[packet].share_at(far));
            let found = self.pierce(simd, walk.target, (packet, lanes), share, instance, shape);
            if found != 0 {
                let z = match walk.target.purpose {
                    Purpose::Shadow => splat(simd, f32::NEG_INFINITY),
                    _ => self.packets[packet].depth_at(self.hits[packet].t.get(simd)),
                };
                self.packets[packet].far.set_where(mask(simd, found), z);
                changed |= 1 << packet;
            }
        }
        self.shorten(simd, walk, changed);
    }
}
