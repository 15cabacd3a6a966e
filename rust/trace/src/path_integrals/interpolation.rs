//! A bicubic through 4×4 of a square's own pixels.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use geodesic_simd::{F, LANES, Lanes, splat};
use glam::UVec2;

use crate::layout::{PACKET, Square, TILE, cell};

/// For sixteen places, the weight of each sample.
pub type Weights = [Lanes; LANES];

pub struct Bicubic {
    /// The samples' pixels along a side.
    nodes: [u32; 4],
    /// From the square's top left pixel.
    pub places: [Lanes; 2],
    /// The most pixels from one sample to the next.
    pub spacing: f32,
    /// For each packet of the tile, in whichever square of this size holds it.
    weights: [Weights; LANES],
    /// For each row and column of samples: how far a parabola would be from them, which a cubic's error is under.
    checks: Weights,
}

impl Bicubic {
    /// For a whole tile, or a quarter of one.
    #[inline]
    pub fn of_side(side: u32) -> &'static Self {
        static BOTH: LazyLock<[Bicubic; 2]> = LazyLock::new(|| [[0, 5, 10, 15], [0, 2, 5, 7]].map(Bicubic::new));
        &BOTH[usize::from(side < TILE)]
    }

    fn new(nodes: [u32; 4]) -> Self {
        let others = |node: u32| (0..4).filter(move |&other| other != node).map(|other| nodes[other as usize] as f32);
        let product = |node: u32, at: u32| others(node).map(|other| at as f32 - other).product::<f32>();
        let lagrange = |node: u32, at: u32| product(node, at) / product(node, nodes[node as usize]);
        let weight = |sample: UVec2, pixel: UVec2| lagrange(sample.x, pixel.x) * lagrange(sample.y, pixel.y);
        let pixel = |packet, lane| (cell(packet) * PACKET + cell(lane)) % (nodes[3] + 1);
        let check = |sample: UVec2, line: UVec2| {
            let (across, along) = if line.y.is_multiple_of(2) { (sample.x, sample.y) } else { (sample.y, sample.x) };
            f32::from(across == line.x) * (nodes[3] as f32).powi(3) / (32.0 * product(along, nodes[along as usize]))
        };
        Self {
            nodes,
            places: from_fn(|axis| Lanes(from_fn(|sample| nodes[cell(sample)[axis] as usize] as f32))),
            spacing: (nodes[2] - nodes[1]) as f32,
            weights: from_fn(|packet| {
                from_fn(|sample| Lanes(from_fn(|lane| weight(cell(sample), pixel(packet, lane)))))
            }),
            checks: from_fn(|sample| Lanes(from_fn(|lane| check(cell(sample), cell(lane))))),
        }
    }

    /// From a value for each ray of the tile.
    #[inline(always)]
    pub fn samples_of(&self, values: &[Lanes; LANES], square: Square) -> Lanes {
        Lanes(from_fn(|sample| {
            let pixel = square.corner + cell(sample).map(|node| self.nodes[node as usize]);
            let [packet, lane] = [pixel / PACKET, pixel % PACKET].map(|it| (it.x + 4 * it.y) as usize);
            values[packet].0[lane]
        }))
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, packet: usize, samples: &Lanes) -> F<S> {
        mix(simd, &self.weights[packet], samples)
    }

    /// The weights of its samples at other places.
    #[inline(always)]
    pub fn weights_at<S: Simd>(&self, [x, y]: [F<S>; 2]) -> Weights {
        let (mut across, mut down, mut weights) = ([x * 0.0 + 1.0; 4], [y * 0.0 + 1.0; 4], Weights::default());
        for (node, other) in (0..LANES).map(|pair| (pair / 4, pair % 4)).filter(|(node, other)| node != other) {
            let (own, other) = (self.nodes[node] as f32, self.nodes[other] as f32);
            across[node] *= (x - other) * (own - other).recip();
            down[node] *= (y - other) * (own - other).recip();
        }
        for (sample, weights) in weights.iter_mut().enumerate() {
            weights.set(across[sample % 4] * down[sample / 4]);
        }
        weights
    }

    #[inline(always)]
    pub fn error<S: Simd>(&self, simd: S, samples: &Lanes) -> f32 {
        mix(simd, &self.checks, samples).abs().reduce_max()
    }
}

#[inline(always)]
pub fn mix<S: Simd>(simd: S, weights: &Weights, samples: &Lanes) -> F<S> {
    let mut sums = [splat(simd, 0.0); 4];
    for (sample, weights) in weights.iter().enumerate() {
        sums[sample % 4] = weights.get(simd).mul_add(samples.0[sample], sums[sample % 4]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
