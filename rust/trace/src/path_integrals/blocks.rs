//! Squares of several tiles that share sixteen rays, where those see only gas and the sky, or gas and a hole.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, LANES, Lanes};
use glam::Vec2;

use super::interpolation::{Bicubic, mix};
use super::job::Job;
use super::walk::{Start, Walked};
use crate::layout::{BLOCK, TILE};
use crate::ray_batch::RayGrid;
use crate::step::ActiveFields;

/// The block that was last asked for, and a quarter of one: each with its corner, and its samples if they serve.
#[derive(Default)]
pub struct Blocks([Option<(Vec2, Option<Walked>)>; 2]);

impl Blocks {
    /// The samples of a tile whose rays all escaped, or were all absorbed. `origin` is the place of its top left ray.
    #[inline(always)]
    pub fn samples_of<S: Simd>(
        &mut self,
        simd: S,
        (job, active): (Job<'_>, &mut ActiveFields),
        (grid, origin): (&dyn RayGrid, Vec2),
    ) -> Option<Walked> {
        let (bicubic, absorbed) = (Bicubic::of_side(TILE), job.results[0].statuses.absorbed);
        // One could lie between the samples.
        if job.worlds.iter().any(|world| world.medium.has_small_fields()) {
            return None;
        }
        for (known, side) in self.0.iter_mut().zip([BLOCK, BLOCK / 2]) {
            // The samples go out to the edges of the pixels, so they serve every pass.
            let (corner, scale) = ((origin.as_uvec2() / side * side).as_vec2(), side as f32 / (TILE - 1) as f32);
            let [x, y] = [bicubic.places[0].get(simd), bicubic.places[1].get(simd)];
            if known.as_ref().is_none_or(|(at, _)| *at != corner) {
                let start =
                    Start::of_grid(simd, job.worlds, grid, corner, &[Lanes::of(x * scale), Lanes::of(y * scale)]);
                let is_open = start.open == ALL;
                let samples = job.walk(active, start, &Lanes([f32::INFINITY; LANES]), ALL);
                let serves = is_open && job.is_smooth(simd, bicubic, bicubic.spacing * scale, &samples);
                *known = Some((corner, serves.then_some(samples)));
            }
            if let Some((_, Some(samples))) =
                known.as_ref().filter(|(_, it)| it.is_some_and(|it| it.absorbed == absorbed))
            {
                let (offset, mut own) = (origin - corner, *samples);
                let weights = bicubic.weights_at([(x + offset.x) * scale.recip(), (y + offset.y) * scale.recip()]);
                for values in own.sums.light.0.iter_mut().chain([&mut own.sums.transmittance]) {
                    values.set(mix(simd, &weights, values));
                }
                return Some(own);
            }
        }
        None
    }
}
