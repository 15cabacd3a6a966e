//! Follows a tile's rays on from mirrors and glass. They bend as the camera's do.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_shade::{FogSampler, FogView, Pass, ScatteredRays, TileShader, filter_windows};
use geodesic_simd::{LANES, Lanes, Lanes3, V3, bits, each_bit, map3, mask};
use geodesic_trace::{PathIntegrator, RayBatch, Tracer};
use glam::{Vec2, Vec3A};

use super::layers::Layers;
use crate::fog_pass::secondary_fog;
use crate::frame_context::FrameContext;

/// The most mirrors and faces of glass that a path goes on from.
const MOST_BOUNCES: u32 = 8;
/// A path ends where less than this share of its light would reach the camera.
const LEAST_WEIGHT: f32 = 1.0 / 256.0;

#[derive(Default)]
pub struct SecondaryRays {
    /// Those that leave the camera's hits. Whoever shades those fills this in.
    pub first: [ScatteredRays; LANES],
    /// What each of them sees.
    pub radiance: [Lanes3; LANES],
    /// The rays that are being followed, the factors from them to the first ones, and the rays that go on from them.
    current: [ScatteredRays; LANES],
    throughput: [Lanes3; LANES],
    next: [ScatteredRays; LANES],
    tracer: Tracer,
    integrator: PathIntegrator,
    shader: TileShader,
    layers: Layers,
    fog_sampler: FogSampler,
}

/// Leaves no rays.
pub fn clear(rays: &mut [ScatteredRays; LANES]) {
    rays.iter_mut().for_each(|rays| (rays.lanes, rays.blurred, rays.path.mirrored) = (0, 0, 0));
}

impl SecondaryRays {
    /// Finds the radiance of the first rays. `pass` is that of the camera's.
    #[inline(never)]
    #[simd]
    pub fn follow<S: Simd>(&mut self, simd: S, frame: &FrameContext<'_>, pass: &Pass<'_>) {
        (self.current, self.radiance) = (self.first, Default::default());
        self.throughput = [Lanes3([Lanes([1.0; LANES]); 3]); LANES];
        for bounce in 1..=MOST_BOUNCES {
            let mut rays = [0; LANES];
            for (packet, rays) in rays.iter_mut().enumerate() {
                let weight = self.first[packet].weight.get(simd) * self.throughput[packet].get(simd);
                *rays = self.current[packet].lanes & bits(weight.max_abs().simd_ge(LEAST_WEIGHT));
            }
            if packets_of(&rays) == 0 {
                break;
            }
            self.bounce(simd, frame, &Pass { follows_mirrors: bounce < MOST_BOUNCES, ..*pass }, &rays);
        }
        let blurred = from_fn(|packet| self.first[packet].blurred);
        if packets_of(&blurred) != 0 {
            filter_windows(simd.level(), &from_fn(|packet| self.first[packet].guide), &blurred, &mut self.radiance);
        }
    }

    /// Adds what some of the current rays see, and replaces them with those that go on.
    #[simd]
    fn bounce<S: Simd>(&mut self, simd: S, frame: &FrameContext<'_>, pass: &Pass<'_>, rays: &RaySet) {
        let (paths, fog) = (
            from_fn(|packet| self.current[packet].path),
            secondary_fog(frame, &mut self.fog_sampler, &self.current, rays),
        );
        let fog = fog.as_ref().map(|(grid, depth_rates)| FogView { grid, origin: Vec2::splat(0.5), depth_rates });
        let starts = from_fn(|packet| self.current[packet].starts);
        self.tracer.trace_secondary(&frame.worlds, &starts, rays);
        let batch = RayBatch::Packets(&starts);
        let integrals = frame.integrate(&mut self.integrator, batch, &self.tracer.tile.results, rays);
        let pass = &Pass { paths: Some(&paths), fog, integrals, ..*pass };
        let (tracer, mut showing) = (&mut self.tracer.tile, *rays);
        if !tracer.transparent_hits.is_empty() {
            tracer.transparent_hits.sort(&frame.worlds, frame.camera, &tracer.results, None);
        }
        for (results, path) in tracer.results.iter_mut().zip(&paths) {
            results.length.set(results.length.get(simd) + path.length.get(simd));
        }
        if !tracer.transparent_hits.is_empty() {
            let blended = self.layers.shade(simd, frame, (pass, batch), (tracer, &mut self.shader), &mut showing, None);
            for packet in each_bit(packets_of(&blended)) {
                let [added, factor] = &self.layers.sums[packet];
                let (radiance, throughput, chosen) =
                    (&mut self.radiance[packet], &mut self.throughput[packet], mask(simd, blended[packet]));
                radiance.set_where(chosen, radiance.get(simd) + added.get(simd) * throughput.get(simd));
                throughput.set_where(chosen, throughput.get(simd) * factor.get(simd));
            }
        }
        clear(&mut self.next);
        for (context, here) in frame.by_world(&tracer.results, &showing) {
            self.shader.prepare(&context, pass, &tracer.results, &here, &mut tracer.caster);
            for packet in each_bit(packets_of(&here)) {
                let [x, y, z, _] = self.shader.values(simd, &context, pass, &tracer.results[packet], packet);
                self.shader.scatter(&context, pass, &tracer.results[packet], packet, &mut self.next[packet]);
                let (radiance, throughput, chosen) =
                    (&mut self.radiance[packet], &mut self.throughput[packet], mask(simd, here[packet]));
                let sum = radiance.get(simd) + V3 { x, y, z } * throughput.get(simd);
                let black = V3::splat(simd, Vec3A::ZERO);
                radiance.set_where(
                    chosen,
                    V3::select((sum.x + sum.y + sum.z).is_finite(), map3!(sum, |it| it.max(0.0)), black),
                );
                let mut weight = self.next[packet].weight.get(simd);
                if let Some(integrals) = integrals {
                    weight = weight * integrals[packet].transmittance.get(simd);
                }
                throughput.set_where(chosen, throughput.get(simd) * weight);
            }
        }
        std::mem::swap(&mut self.current, &mut self.next);
    }
}
