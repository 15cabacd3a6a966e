//! The straight pieces in which curved paths are cast.

use fearless_simd::prelude::*;
use geodesic_material::{Footprint, PixelCone};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, mask, max_where};

/// One straight piece of each of sixteen paths.
#[derive(Clone, Copy, Default)]
pub struct Chords {
    pub from: Lanes3,
    pub to: Lanes3,
    /// The path lengths at the two ends.
    pub start: Lanes,
    pub end: Lanes,
}

impl Chords {
    /// For whole paths that are straight.
    #[inline(always)]
    pub fn set_straight<S: Simd>(&mut self, from: V3<S>, to: V3<S>) {
        self.from.set(from);
        self.to.set(to);
        self.start = Lanes::default();
        self.end.set((to - from).length());
    }

    /// The path length at a share `t` of the way along.
    #[inline(always)]
    pub fn length_at<S: Simd>(&self, t: F<S>) -> F<S> {
        let start = self.start.get(t.simd);
        (self.end.get(t.simd) - start).mul_add(t, start)
    }

    /// The share of the way along at which the path has this length.
    #[inline(always)]
    pub fn share_at<S: Simd>(&self, simd: S, length: f32) -> F<S> {
        let start = self.start.get(simd);
        (-start + length) / (self.end.get(simd) - start)
    }

    /// The rays' footprints at `t`, from where their neighbours among `valid_lanes` are at the same path length.
    #[inline(always)]
    pub fn footprint<S: Simd>(&self, t: F<S>, valid_lanes: Bits, cone: &PixelCone) -> Footprint<S> {
        let (simd, length) = (t.simd, self.length_at(t));
        let (from, start) = (self.from.get(simd), self.start.get(simd));
        let along = (self.to.get(simd) - from) * (self.end.get(simd) - start).recip();
        let base = from.add_scaled(along, -start);
        let spread = [
            base.difference_to_pair(0).add_scaled(along.difference_to_pair(0), length),
            base.difference_to_pair(1).add_scaled(along.difference_to_pair(1), length),
        ];
        cone.footprint(along.normalize(), spread, valid_lanes, length.mul_add(cone.growth, cone.width))
    }

    /// Rays that diverge by more than this many radians fill too little of any box round them.
    const WIDEST_FAN: f32 = 0.015;

    #[inline(always)]
    pub(crate) fn diverge<S: Simd>(&self, simd: S, lanes: Bits) -> bool {
        let (from, to, first) = (self.from.get(simd), self.to.get(simd), lanes.trailing_zeros() as usize);
        let chosen = mask(simd, lanes);
        let [start, end] =
            [max_where(chosen, from.relative_to(first).max_abs()), max_where(chosen, to.relative_to(first).max_abs())];
        end > 2.0 * start + Self::WIDEST_FAN * (self.end.0[first] - self.start.0[first])
    }
}

/// The chords of a bundle's samples, from which a packet's are worked out when it first needs them.
pub struct Interpolation<'a> {
    pub samples: &'a Chords,
    /// For each packet of the tile, the weights of the first nine samples.
    pub weights: &'a [[Lanes; 9]; LANES],
}

impl Interpolation<'_> {
    /// One chord's end and the next one's start come out the same to the bit, so no gap opens between them.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&self, simd: S, packet: usize, chords: &mut Chords) {
        let weights = &self.weights[packet];
        for axis in 0..3 {
            chords.from.0[axis].set(interpolate(simd, weights, &self.samples.from.0[axis].0));
            chords.to.0[axis].set(interpolate(simd, weights, &self.samples.to.0[axis].0));
        }
        chords.start.set(interpolate(simd, weights, &self.samples.start.0));
        chords.end.set(interpolate(simd, weights, &self.samples.end.0));
    }
}

#[inline(always)]
pub fn interpolate<S: Simd>(simd: S, weights: &[Lanes; 9], samples: &[f32; LANES]) -> F<S> {
    let mut sum = weights[0].get(simd) * samples[0];
    for (weight, &sample) in weights[1..].iter().zip(&samples[1..]) {
        sum = weight.get(simd).mul_add(sample, sum);
    }
    sum
}
