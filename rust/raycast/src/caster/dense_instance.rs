//! Takes a beam's rays one by one through an instance that has many triangles for each of them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Triangles;
use geodesic_simd::{bits, each_bit, mask, splat};

use super::RayCaster;
use super::traversal::Traversal;
use crate::query::CastMode;

impl RayCaster {
    /// `depth` is the least Z of the instance.
    #[inline(never)]
    #[simd]
    pub(super) fn intersect_dense_instance<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        traversal: &mut Traversal<'_>,
        (instance, depth): (usize, f32),
        shape: &T,
    ) {
        let (packets, mut changed) = (bits(traversal.reach.get(simd).simd_ge(depth)), 0);
        self.frame(simd, traversal, packets);
        for packet in each_bit(packets) {
            let far = self.packets[packet].far.get(simd);
            let (lanes, share) = (bits(far.simd_ge(depth - traversal.slack)), self.packets[packet].share_at(far));
            let found = self.intersect_instance(simd, traversal.query, (packet, lanes), share, instance, shape);
            if found != 0 {
                let z = match traversal.query.mode {
                    CastMode::Shadow => splat(simd, f32::NEG_INFINITY),
                    _ => self.packets[packet].depth_at(self.hits[packet].t.get(simd)),
                };
                self.packets[packet].far.set_where(mask(simd, found), z);
                changed |= 1 << packet;
            }
        }
        self.shorten(simd, traversal, changed);
    }
}
