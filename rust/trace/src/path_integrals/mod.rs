//! Sums along rays that have been traced: the light of gas, and the time of flight.
//!
//! The rays are followed a second time, as far as they went. That keeps this work, and its state, out of the tracer.
//! Where the sums change smoothly over a square of pixels, sixteen rays are followed and the rest are interpolated.

mod blocks;
mod gas_march;
mod interpolation;
mod job;
mod sums;
mod walk;

use blocks::Blocks;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_simd::{ALL, LANES, Lanes, each_bit, mask, max_where, splat};
use glam::{UVec2, Vec2};
use interpolation::Bicubic;
use job::{Job, TIME_ERROR};
pub use sums::{GasOutput, Integrands, PathIntegrals, TimeOutput};
use walk::{Start, Walked};

use crate::layout::{Layout, PACKET, Square, TILE, cell};
use crate::ray_batch::{RayBatch, RayGrid};
use crate::ray_packet::RayPacket;
use crate::results::RayResults;
use crate::step::ActiveFields;
use crate::world::World;

/// One thread's working memory, and the sums of the last batch.
#[derive(Default)]
pub struct PathIntegrator {
    pub sums: [PathIntegrals; LANES],
    /// The length to which each ray is followed.
    limits: [Lanes; LANES],
    active: ActiveFields,
    blocks: Blocks,
}

impl PathIntegrator {
    /// Call this whenever the worlds or the grid change. Until then, neighbouring tiles share their samples.
    pub fn clear(&mut self) {
        self.blocks = Blocks::default();
    }

    /// `results` are how those `rays` of the batch ended. The clocks of gases are `lead` ahead for them.
    pub fn integrate(
        &mut self,
        worlds: &[World<'_>],
        (integrands, lead): (Integrands, f32),
        batch: RayBatch<'_>,
        results: &[RayResults; LANES],
        rays: &RaySet,
    ) {
        let is_for_discs = integrands == Integrands { gas: None, time: Some(TimeOutput::OnDiscs) };
        let rays = &std::array::from_fn(|it| rays[it] & if is_for_discs { results[it].statuses.on_disc } else { ALL });
        let job = Job { worlds, integrands, lead, results, rays };
        dispatch!(worlds[0].options.simd.level, simd => self.integrate_batch(simd, job, batch));
    }

    #[simd]
    fn integrate_batch<S: Simd>(&mut self, simd: S, job: Job<'_>, batch: RayBatch<'_>) {
        let mut left = packets_of(job.rays);
        for (limit, results) in self.limits.iter_mut().zip(job.results) {
            let ends = if job.integrands.time == Some(TimeOutput::All) { ALL } else { results.statuses.hit };
            limit.set(mask(simd, ends).select(results.length.get(simd), splat(simd, f32::INFINITY)));
        }
        if let RayBatch::Grid { grid, corner } = batch {
            let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|it| (it * (TILE / 2), TILE / 2));
            for square in
                [(UVec2::ZERO, TILE)].into_iter().chain(quarters).map(|(corner, side)| Square { corner, side })
            {
                if square.packets() & !left == 0 && self.interpolate(simd, job, (grid, corner), square) {
                    left &= !square.packets();
                }
            }
        }
        each_bit(!packets_of(job.rays)).for_each(|packet| self.sums[packet] = PathIntegrals::default());
        for packet in each_bit(left) {
            let (lanes, limit) = (job.rays[packet], self.limits[packet]);
            let start = match batch {
                RayBatch::Grid { grid, corner } => {
                    let middle = corner + Square { corner: cell(packet) * PACKET, side: PACKET }.middle();
                    Start::of_grid(simd, job.worlds, grid, middle, &Layout::packet().places)
                }
                RayBatch::Packets(starts) => {
                    let (packet, blocked) = RayPacket::from_starts(simd, job.worlds, &starts[packet], lanes);
                    Start { packet, open: !blocked, delay: splat(simd, 0.0) }
                }
            };
            self.sums[packet] =
                job.walk(&mut self.active, Start { open: start.open & lanes, ..start }, &limit, 1 << packet).sums;
        }
    }

    /// Fills a square from sixteen of its rays, and returns whether that is accurate.
    #[inline(never)]
    #[simd]
    fn interpolate<S: Simd>(
        &mut self,
        simd: S,
        job: Job<'_>,
        (grid, corner): (&dyn RayGrid, Vec2),
        square: Square,
    ) -> bool {
        let Some(Walked { sums, has_met_gas, .. }) = self.samples_of(simd, job, (grid, corner), square) else {
            return false;
        };
        let (bicubic, packets) = (Bicubic::of_side(square.side), square.packets());
        for packet in each_bit(packets) {
            let found = &mut self.sums[packet];
            *found = PathIntegrals::default();
            if has_met_gas {
                for (light, samples) in found.light.0.iter_mut().zip(&sums.light.0) {
                    light.set(bicubic.at(simd, packet, samples).max(0.0));
                }
                found.transmittance.set(bicubic.at(simd, packet, &sums.transmittance).max(0.0).min(1.0));
            }
            if job.integrands.time.is_some() {
                found.time.set(bicubic.at(simd, packet, &sums.time));
            }
        }
        true
    }

    /// `None` if the rays between them cannot be interpolated.
    #[inline(always)]
    fn samples_of<S: Simd>(
        &mut self,
        simd: S,
        job: Job<'_>,
        (grid, corner): (&dyn RayGrid, Vec2),
        square: Square,
    ) -> Option<Walked> {
        let (bicubic, packets) = (Bicubic::of_side(square.side), square.packets());
        let mut limit = bicubic.samples_of(&self.limits, square);
        let ends_smoothly = self.ends_smoothly(simd, job, square, &limit);
        if ends_smoothly
            && packets == ALL
            && limit.0[0] == f32::INFINITY
            && let Some(samples) = self.blocks.samples_of(simd, (job, &mut self.active), (grid, corner))
        {
            return Some(samples);
        }
        if !ends_smoothly {
            // Then only a square that has no gas in front of it can be done at once.
            if job.wants_time(packets) || job.shows_gas_round_hole(packets) {
                return None;
            }
            let mut furthest = 0.0f32;
            for packet in each_bit(packets) {
                furthest = furthest.max(max_where(mask(simd, job.rays[packet]), self.limits[packet].get(simd)));
            }
            limit = Lanes([furthest; LANES]);
        }
        let start = Start::of_grid(simd, job.worlds, grid, corner + square.corner.as_vec2(), &bicubic.places);
        if start.open != ALL {
            return None;
        }
        let samples = job.walk(&mut self.active, start, &limit, packets);
        ((ends_smoothly || !samples.has_met_gas) && job.is_smooth(simd, bicubic, bicubic.spacing, &samples))
            .then_some(samples)
    }

    /// Whether all of a square's rays ended in one way, at lengths that its samples' `limit` gives.
    #[inline(always)]
    fn ends_smoothly<S: Simd>(&self, simd: S, job: Job<'_>, square: Square, limit: &Lanes) -> bool {
        let (bicubic, allowed) = (Bicubic::of_side(square.side), TIME_ERROR * job.worlds[0].options.tolerance);
        let first = &job.results[square.packets().trailing_zeros() as usize];
        let (kind, is_endless) = (first.statuses, limit.0[0] == f32::INFINITY);
        if ![kind.hit, kind.escaped, kind.absorbed].contains(&ALL) {
            return false;
        }
        for packet in each_bit(square.packets()) {
            let (results, own) = (&job.results[packet], self.limits[packet].get(simd));
            if job.rays[packet] != ALL
                || (results.statuses, results.scene_id) != (kind, [first.scene_id[0]; LANES])
                || !(is_endless || (bicubic.at(simd, packet, limit) - own).abs().simd_le(own * allowed).all_true())
            {
                return false;
            }
        }
        true
    }
}
