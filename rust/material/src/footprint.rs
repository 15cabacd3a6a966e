//! How much of the scene one ray stands for.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, Bits, F, Lanes, Lanes3, Mask, V3, first_lane, mask, min_where, paired_with, saturate, splat};
use glam::Vec3A;

/// However many samples a pixel has, each filters the sky over this share of its width. They lie too unevenly for a
/// narrower filter to give a star the same light everywhere.
const LEAST_SKY_SHARE: f32 = 0.8;

/// A film whose pixels are wider than this many radians is no picture. Each pixel asks for the sky in one direction.
const WIDEST_SKY_PIXEL: f32 = 0.25;

/// The footprint of a pixel's ray where nothing bends it.
#[derive(Clone, Copy)]
pub struct PixelCone {
    /// At the eye, and how much it grows in a metre.
    pub width: f32,
    pub growth: f32,
    /// The camera's right and up.
    pub axes: [Vec3A; 2],
    /// The share of its pixel's width that a sample covers.
    pub share: f32,
    /// The factor on footprints on surfaces: 2 to the power of the viewport's mip bias.
    pub texture_scale: f32,
}

#[derive(Clone, Copy)]
pub struct Footprint<S: Simd> {
    /// The ray's unit direction.
    pub heading: V3<S>,
    /// From it to the next ray across the picture and to the next one down, either of them perhaps reversed.
    pub spread: [V3<S>; 2],
    /// From 0, where the spread is no more than a straight ray's, to 1 where bending has doubled it.
    pub minification: F<S>,
}

/// A [`Footprint`] in memory.
#[derive(Clone, Copy, Default)]
pub struct Footprints {
    pub heading: Lanes3,
    spread: [Lanes3; 2],
    minification: Lanes,
}

impl PixelCone {
    /// `spread` counts where a ray is paired with one of `valid_lanes`. Elsewhere it is `straight`, as with no bending.
    #[inline(always)]
    pub fn footprint<S: Simd>(
        &self,
        heading: V3<S>,
        mut spread: [V3<S>; 2],
        valid_lanes: Bits,
        straight: F<S>,
    ) -> Footprint<S> {
        let simd = straight.simd;
        if valid_lanes != ALL {
            let is_paired = [mask(simd, paired_with(valid_lanes, 0)), mask(simd, paired_with(valid_lanes, 1))];
            for axis in 0..2 {
                spread[axis] = V3::select(is_paired[axis], spread[axis], V3::splat(simd, self.axes[axis]) * straight);
            }
        }
        let widest = spread[0].dot(spread[0]).max(spread[1].dot(spread[1]));
        // The margin keeps rounding, and the slant of a picture's corner, from counting as minification.
        let minification = saturate((widest / (straight * straight).max(1e-30)).mul_add(0.4, -0.6));
        let share = splat(simd, self.share * self.texture_scale);
        Footprint { heading, spread: [spread[0] * share, spread[1] * share], minification }
    }

    /// The footprint in radians of rays that head for the sky, as `lanes` do. Parallel rays all see one point of it,
    /// unless they are bent.
    #[inline(always)]
    pub fn on_sky<S: Simd>(&self, heading: V3<S>, lanes: Bits) -> Footprint<S> {
        let (simd, mut spread) = (heading.x.simd, [heading.difference_to_pair(0), heading.difference_to_pair(1)]);
        let straight = splat(simd, self.growth);
        for (axis, spread) in spread.iter_mut().enumerate().filter(|_| lanes != ALL) {
            // A ray without its neighbour is bent much as the others of its packet are.
            let paired = lanes & paired_with(lanes, axis);
            let other = if paired != 0 { spread.lane(first_lane(paired)) } else { self.axes[axis] * self.growth };
            *spread = V3::select(mask(simd, paired), *spread, V3::splat(simd, other));
        }
        let share = if self.growth > WIDEST_SKY_PIXEL { 0.0 } else { self.share.max(LEAST_SKY_SHARE) };
        Self { share, texture_scale: 1.0, ..*self }.footprint(heading, spread, ALL, straight)
    }

    /// The same for rays that surfaces have mirrored.
    #[inline(always)]
    pub fn in_mirror<S: Simd>(&self, heading: V3<S>, lanes: Bits) -> Footprint<S> {
        let mut footprint = self.on_sky(heading, lanes);
        for spread in &mut footprint.spread {
            // Neighbours that diverge much more than the others do are on two sides of an edge.
            let length = spread.length().max(1e-12);
            *spread = *spread * (length.recip() * (2.0 * min_where(mask(length.simd, lanes), length))).min(1.0);
        }
        footprint
    }
}

impl<S: Simd> Footprint<S> {
    /// One that has no width, and so no use for a heading.
    #[inline(always)]
    pub fn point(simd: S) -> Self {
        let zero = V3::splat(simd, Vec3A::ZERO);
        Self { heading: zero, spread: [zero; 2], minification: zero.x }
    }
}

impl Footprints {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Footprint<S> {
        let spread = [self.spread[0].get(simd), self.spread[1].get(simd)];
        Footprint { heading: self.heading.get(simd), spread, minification: self.minification.get(simd) }
    }

    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, chosen: Mask<S>, footprint: &Footprint<S>) {
        self.heading.set_where(chosen, footprint.heading);
        self.spread[0].set_where(chosen, footprint.spread[0]);
        self.spread[1].set_where(chosen, footprint.spread[1]);
        self.minification.set_where(chosen, footprint.minification);
    }
}
