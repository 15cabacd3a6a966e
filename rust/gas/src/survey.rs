//! Finds the steps that a gas needs by trial: it is summed along many straight lines with ever longer steps, until a sum
//! changes.

use std::f32::consts::TAU;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_optics::KerrLanes;
use geodesic_simd::{ALL, LANES, Lanes, Lanes3, SimdLevel, exp, splat};
use glam::{EulerRot, Quat, Vec3A};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::crossing::Crossing;
use crate::model::GasModel;
use crate::step_sizes::{LONGEST, StepSizes};

/// The steps that are tried are the longest, and so many halvings of it.
const HALVINGS: usize = 4;
/// The lines are sampled twice as finely as the shortest of those.
const FINEST: f32 = LONGEST / (2 << HALVINGS) as f32;
const PACKETS: usize = 32;
/// The share by which a sum may change. A faint line is judged as if it had `FAINT` of the brightest one's light.
const ERROR: f32 = 0.005;
const FAINT: f32 = 0.1;

/// Sixteen lines that pass the centre at one distance.
struct Lines {
    distances: Vec<f32>,
    /// The light, and the optical depth, of each sample.
    values: [Vec<Lanes>; 2],
}

pub fn survey(model: &GasModel) -> StepSizes {
    let radius = model.coordinate_radius();
    let (core, nearest) = match model.settings.hole {
        Some((kerr, mass)) => (0.0, (1.5 * kerr.horizon() as f32).max(0.6) * mass),
        None => (radius / 8.0, radius / 32.0),
    };
    let mut random = SplitMix64::seed_from_u64(0);
    let lines = |packet: usize| {
        let share = (packet as f32 + 0.5) / PACKETS as f32;
        let miss = if packet % 3 == 2 { radius * share } else { nearest * (radius / nearest).powf(share) };
        dispatch!(SimdLevel::chosen().level, simd => Lines::sample(simd, model, miss.max(nearest), core, &mut random))
    };
    let all = Vec::from_iter((0..PACKETS).filter(|_| radius > 0.0).map(lines));
    let line = |values: &[Lanes], lane: usize| Vec::from_iter(values.iter().map(|it| it.0[lane]));
    let sums = all.iter().flat_map(|it| (0..LANES).map(|lane| line(&it.values[0], lane).iter().sum()));
    let brightest = sums.fold(0.0, f32::max);

    let mut ranges = [[f32::INFINITY, 0.0f32]; HALVINGS];
    for (lines, lane) in all.iter().flat_map(|lines| (0..LANES).map(move |lane| (lines, lane))) {
        for (values, floor) in lines.values.iter().zip([FAINT * brightest, 1.0]) {
            let values = line(values, lane);
            for (halvings, [least, most]) in ranges.iter_mut().enumerate() {
                for sample in too_coarse_at(&values, 2 << (HALVINGS - halvings), floor) {
                    (*least, *most) = (least.min(lines.distances[sample]), most.max(lines.distances[sample]));
                }
            }
        }
    }
    let details = (1..).zip(ranges).map(|(halvings, range)| (LONGEST / (1 << halvings) as f32, range));
    StepSizes { core, details: details.filter(|(_, [least, most])| least <= most).collect(), brightest }
}

/// The samples at which a line has detail that every `stride`th sample would miss.
fn too_coarse_at(values: &[f32], stride: usize, floor: f32) -> Vec<usize> {
    let whole: f32 = values.iter().sum();
    let coarse = |first: usize| values.iter().skip(first).step_by(stride).sum::<f32>() * stride as f32;
    if (0..stride).all(|first| (coarse(first) - whole).abs() <= ERROR * whole.max(floor)) {
        return Vec::new();
    }
    let (half, inner) = (stride / 2, stride / 2..values.len().saturating_sub(stride / 2));
    let bend = |at: usize| (values[at - half] + values[at + half] - 2.0 * values[at]).abs();
    let sharpest = inner.clone().map(bend).fold(0.0, f32::max);
    inner.filter(|&at| bend(at) >= 0.3 * sharpest).collect()
}

impl Lines {
    #[inline(always)]
    fn sample<S: Simd>(simd: S, model: &GasModel, miss: f32, core: f32, random: &mut SplitMix64) -> Self {
        let mut random = || random.next_u32() as f32 / u32::MAX as f32;
        let (mut middles, mut directions, mut times) = (Lanes3::default(), Lanes3::default(), Lanes::default());
        let (radius, hole) = (model.coordinate_radius(), model.settings.hole);
        for lane in 0..LANES {
            // Small things mostly lie in the equator, and so half of the lines come nearest to the centre there.
            let latitude = if lane % 2 == 0 { 0.0 } else { (2.0 * random() - 1.0).asin() };
            let turn = Quat::from_euler(EulerRot::YXZ, TAU * random(), latitude, TAU * random());
            middles.set_lane(lane, turn * Vec3A::Z * miss);
            directions.set_lane(lane, turn * Vec3A::X);
            times.0[lane] = 10.0 * radius * random() * (lane / 2 % 2) as f32;
        }
        let kerr = hole.map(|(kerr, mass)| (KerrLanes::new(mass, kerr.spin as f32, &Placement::IDENTITY), mass));
        let (nearest, direction) = (miss.hypot(core), directions.get(simd));
        let count = ((1.6 * radius / nearest).asinh() / FINEST) as i32;
        let mut lines = Self { distances: Vec::new(), values: Default::default() };
        for along in (-count..=count).map(|sample| nearest * (sample as f32 * FINEST).sinh()) {
            let position = middles.get(simd).add_scaled(direction, splat(simd, along));
            let at = match &kerr {
                Some((kerr, mass)) => {
                    Crossing::near_hole(&kerr.light(position, direction), kerr.reversed_spin(), *mass)
                }
                None => Crossing::in_flat_space(position, direction),
            };
            let found = model.coefficients(&at, splat(simd, 1.0), times.get(simd), ALL);
            // Rays find the ball's surface exactly, so here the gas fades out and has none.
            let outness = position.dot(position) * (radius * radius).recip();
            let weight = exp((outness * outness * -1.5).max(-30.0)) * (FINEST * along.hypot(nearest));
            lines.distances.push(along.hypot(nearest));
            lines.values[0].push(Lanes::of(found.emitted * weight));
            lines.values[1].push(Lanes::of(found.optical_depth * weight));
        }
        lines
    }
}
