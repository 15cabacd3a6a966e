//! The fog between the eye and each depth, over a picture.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{VolumeTexture, VolumetricFog};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, each_bit, mask, pow, saturate};
use geodesic_trace::{PACKET, cell};
use glam::{UVec2, UVec3, Vec2, Vec3A, Vec4};
use rayon::prelude::*;

/// A Gaussian whose deviation is two cells, from its middle outwards.
const BLUR: [f32; 4] = [0.216_106, 0.190_713, 0.131_075, 0.070_159];

pub struct FogGrid {
    fog: VolumetricFog,
    /// Of each slice's middle.
    depths: Vec<f32>,
    /// The pixels that a column covers.
    pitch: Vec2,
    /// At first what [`FogSampler`](super::FogSampler) gives. Then the light that is added on the way to each cell, and
    /// the share of that cell's own light that arrives.
    cells: VolumeTexture<Vec4>,
}

/// A tile's place in a grid.
#[derive(Clone, Copy)]
pub struct FogView<'a> {
    pub grid: &'a FogGrid,
    /// Of the tile's top left ray, in pixels.
    pub origin: Vec2,
    /// The depth that each metre of each ray gains.
    pub depth_rates: &'a [Lanes; LANES],
}

impl FogGrid {
    /// An empty one, over a picture of `pixels`.
    pub fn new(fog: &VolumetricFog, columns: UVec2, pixels: UVec2) -> Self {
        let cells = VolumeTexture::filled(columns.extend(fog.slices), Vec4::ZERO);
        let size = cells.size();
        let depth = |slice: u32| fog.length * ((slice as f32 + 0.5) / size.z as f32).powf(fog.detail_spread);
        Self {
            fog: *fog,
            depths: (0..size.z).map(depth).collect(),
            pitch: pixels.as_vec2() / size.truncate().as_vec2(),
            cells,
        }
    }

    pub(super) fn depths(&self) -> &[f32] {
        &self.depths
    }

    pub fn pitch(&self) -> Vec2 {
        self.pitch
    }

    /// Stores the samples of 4×4 columns, as far as the grid has them.
    pub fn set_columns(&mut self, corner: UVec2, samples: &[[Vec4; LANES]]) {
        let size = self.cells.size().truncate();
        for (lane, column) in (0..LANES).map(|lane| (lane, corner + cell(lane))).filter(|(_, it)| it.cmplt(size).all())
        {
            for (slice, cells) in (0..).zip(samples) {
                self.cells.set(column.extend(slice), if cells[lane].is_finite() { cells[lane] } else { Vec4::ZERO });
            }
        }
    }

    /// Blurs each slice. It must be called in a thread pool.
    pub fn blur(&mut self) {
        let size = self.cells.size();
        let (width, height) = (size.x as usize, size.y as usize);
        self.cells.texels_mut().par_chunks_mut(width * height).for_each(|slice| {
            for (stride, count) in [(1, width), (width, height)] {
                let sharp = slice.to_vec();
                for (index, texel) in slice.iter_mut().enumerate() {
                    let place = index / stride % count;
                    let pair = |step: usize| {
                        sharp[index - step.min(place) * stride] + sharp[index + step.min(count - 1 - place) * stride]
                    };
                    *texel = (1..BLUR.len()).fold(*texel * BLUR[0], |sum, step| sum + pair(step) * BLUR[step]);
                }
            }
        });
    }

    /// Sums each column from front to back, once all are stored.
    pub fn integrate(&mut self) {
        let UVec3 { x, y, .. } = self.cells.size();
        let (mut sums, mut before) = (vec![Vec4::W; (x * y) as usize], 0.0);
        for (slice, &depth) in self.cells.texels_mut().chunks_mut(sums.len()).zip(&self.depths) {
            for (texel, sum) in slice.iter_mut().zip(&mut sums) {
                let lost = -(texel.w * (before - depth)).exp_m1();
                *sum += (texel.truncate() / texel.w.max(1e-5)).extend(-1.0) * (lost * sum.w);
                *texel = *sum;
            }
            before = depth;
        }
    }
}

impl FogView<'_> {
    /// A packet's `color` after `length` of fog. Rays that have `escaped` pass all of it, and take `sky_affect` of that.
    #[inline(never)]
    #[simd]
    pub(crate) fn over<S: Simd>(
        &self,
        simd: S,
        (packet, length): (usize, F<S>),
        [ended, escaped]: [Bits; 2],
        sky_affect: f32,
        color: V3<S>,
    ) -> V3<S> {
        let (FogGrid { fog, depths, pitch, cells }, escapes) = (self.grid, mask(simd, escaped));
        let share = saturate(length * self.depth_rates[packet].get(simd) * fog.length.recip());
        let slices = escapes.select(F::splat(simd, 1.0), pow(share, fog.detail_spread.recip())) * depths.len() as f32;
        let (mut added, mut through) = (Lanes3::default(), Lanes([1.0; LANES]));
        for lane in each_bit(ended | escaped) {
            let place = (self.origin + (cell(packet) * PACKET + cell(lane)).as_vec2()) / pitch;
            let texel = cells.sample(place.extend(slices[lane]).into());
            added.set_lane(lane, Vec3A::from_vec4(texel));
            through.0[lane] = texel.w;
        }
        let fogged = added.get(simd).add_scaled(color, through.get(simd));
        V3::select(escapes, color.lerp(fogged, F::splat(simd, sky_affect)), fogged)
    }
}
