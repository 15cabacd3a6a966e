//! From a tile's packets to the rows of a picture.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_simd::{Bits, LANES, Lanes, each_bit};
use geodesic_trace::{PACKET, TILE, cell};
use glam::{FloatExt, Vec4};
use tracing::trace_span;

use crate::hybrid::{coverage_in, with_coverage};
use crate::picture::Pixel;

/// Four channels for each packet.
#[derive(Default)]
pub struct Channels(pub [[Lanes; 4]; LANES]);

/// A tile's place in its band of a picture.
pub struct Rows<'a> {
    pub band: &'a mut [Pixel],
    pub width: usize,
    pub left: usize,
}

impl Rows<'_> {
    /// Has the tile's pixels brought into the cache while it is rendered.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn prefetch<S: Simd>(&self, simd: S) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = simd.level().as_sse4_2() {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            fearless_simd::kernel!(
                #[inline(always)]
                fn fetch(sse: Sse4_2, pixel: &Pixel) {
                    _mm_prefetch::<_MM_HINT_T1>(pixel.as_ptr().cast());
                }
            );
            for row in self.band.chunks_exact(self.width) {
                // A line holds four pixels, and a tile need not start one.
                for x in [0, 4, 8, 12, 15] {
                    fetch(sse, &row[(self.left + x).min(self.width - 1)]);
                }
            }
        }
    }
}

impl Channels {
    #[simd]
    pub fn copy_to<S: Simd>(&self, simd: S, packets: Bits, rows: Rows<'_>) {
        let _span = trace_span!("resolve").entered();
        let Rows { band, width, left } = rows;
        let count = (width - left).min(TILE as usize);
        for (y, row) in band.chunks_exact_mut(width).enumerate() {
            let lanes = y % 4 * 4..y % 4 * 4 + 4;
            let runs = row[left..left + count].chunks_mut(4).zip(y / 4 * 4..);
            for (run, packet) in runs.filter(|(_, packet)| packets & 1 << packet != 0) {
                let channels = &self.0[packet];
                let quad = |channel: usize| fearless_simd::f32x4::from_slice(simd, &channels[channel].0[lanes.clone()]);
                let quads = [quad(0), quad(1), quad(2), quad(3)];
                if run.len() == 4 {
                    SimdInterleaved::store_four_interleaved(quads, run.as_flattened_mut());
                    continue;
                }
                for (lane, pixel) in run.iter_mut().enumerate() {
                    *pixel = quads.map(|quad| quad[lane]);
                }
            }
        }
    }

    /// Moves some pixels towards these by `weight`. Hybrid ones keep their [`PixelSource`](crate::PixelSource)s.
    pub fn blend_into(&self, Rows { band, width, left }: Rows<'_>, rays: &RaySet, weight: f32, is_hybrid: bool) {
        for packet in each_bit(packets_of(rays)) {
            for lane in each_bit(rays[packet]) {
                let place = cell(packet) * PACKET + cell(lane);
                let pixel = &mut band[place.y as usize * width + left + place.x as usize];
                let (old, new) = (Vec4::from(*pixel), Vec4::from(self.0[packet].each_ref().map(|it| it.0[lane])));
                let alpha = if is_hybrid {
                    with_coverage(old.w.floor(), coverage_in(old.w).lerp(new.w, weight))
                } else {
                    old.w.lerp(new.w, weight)
                };
                *pixel = old.truncate().lerp(new.truncate(), weight).extend(alpha).into();
            }
        }
    }
}
