//! The blended surfaces along a tile's rays.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_shade::{Pass, TileShader};
use geodesic_simd::{F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, saturate, splat};
use geodesic_trace::{PathIntegrator, RayBatch, RayResults, TileTracer};
use glam::Vec3A;

use super::boxed;
use super::screen::ScreenRays;
use crate::cell::Dependence;
use crate::frame_context::FrameContext;
use crate::settings::Background;

/// A ray stops at a blended surface when less than this would show of what is behind.
const LEAST_SHOWING: f32 = 1.0 / 1024.0;

#[derive(Default)]
pub struct Layers {
    /// One blended surface on each ray.
    layer: [RayResults; LANES],
    /// For the gas in front of it.
    integrator: PathIntegrator,
    /// Made when it is first needed.
    screen: Option<Box<ScreenRays>>,
    /// What they add, and their factor on what the rays ended on.
    pub sums: [[Lanes3; 2]; LANES],
    /// For a picture with alpha: the share of each ray that they leave clear.
    pub uncovered: [Lanes; LANES],
}

impl Layers {
    /// Sums the tracer's sorted hits from front to back. Returns the rays that have any, and leaves in `showing` those
    /// that still show what they ended on.
    #[simd]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        (pass, batch): (&Pass<'_>, RayBatch<'_>),
        (tracer, shader): (&mut TileTracer, &mut TileShader),
        showing: &mut RaySet,
        mut dependences: Option<&mut [Dependence; LANES]>,
    ) -> RaySet {
        self.sums = [[0.0, 1.0].map(|value| Lanes3([Lanes([value; LANES]); 3])); LANES];
        self.uncovered = [Lanes([1.0; LANES]); LANES];
        let (pass, mut blended) = (&Pass { ends: Some(&tracer.results), integrals: None, ..*pass }, [0; LANES]);
        self.screen.iter_mut().for_each(|screen| screen.begin_tile());
        loop {
            let rays = tracer.transparent_hits.peel(simd.level(), showing, &mut self.layer);
            if packets_of(&rays) == 0 {
                return blended;
            }
            let gas = frame.integrate(&mut self.integrator, batch, &self.layer, &rays);
            for (results, path) in self.layer.iter_mut().zip(pass.paths.into_iter().flatten()) {
                results.length.set(results.length.get(simd) + path.length.get(simd));
            }
            for (context, here) in frame.by_world(&self.layer, &rays) {
                let mut prepare =
                    |pass: &Pass<'_>| shader.prepare(&context, pass, &self.layer, &here, &mut tracer.caster);
                match frame.reads_screen {
                    true => self.screen.get_or_insert_with(boxed).answer(simd, frame, pass, &self.layer, &mut prepare),
                    false => prepare(pass),
                }
                for packet in each_bit(packets_of(&here)) {
                    let [added, factor] = shader.blend_terms(&context, pass, &self.layer[packet], packet);
                    let (added, factor) = (added.get(simd), factor.get(simd));
                    let ([sum, through], chosen) = (&mut self.sums[packet], mask(simd, here[packet]));
                    // It hides none of the gas in front of it, which the ray's end counts as lying behind.
                    let seen = match gas.map(|all| &all[packet]) {
                        Some(gas) => (gas.light.get(simd) * (V3::splat(simd, Vec3A::ONE) - factor))
                            .add_scaled(added, gas.transmittance.get(simd)),
                        None => added,
                    };
                    sum.set_where(chosen, sum.get(simd) + seen * through.get(simd));
                    through.set_where(chosen, through.get(simd) * factor);
                    showing[packet] &= bits(through.get(simd).max_abs().simd_ge(LEAST_SHOWING));
                    blended[packet] |= here[packet];
                    if let Some(dependence) = dependences.as_mut().map(|it| &mut it[packet]) {
                        let nearness = self.layer[packet].length.get(simd).max(1e-6).recip();
                        dependence.blended.set_where(chosen, dependence.blended.get(simd).max(nearness));
                        let (gloss, on_screen) = shader.view_dependence(&context, packet);
                        let opacity = (factor - V3::splat(simd, Vec3A::ONE)).max_abs().max(added.max_abs()).min(1.0);
                        dependence.add(
                            simd,
                            (Lanes::of(chosen.select(gloss.get(simd) * opacity, splat(simd, 0.0))), on_screen),
                        );
                    }
                    if frame.settings.has_alpha() {
                        let (left, uncovered) = (left_clear(frame, added, factor), &mut self.uncovered[packet]);
                        uncovered.set_where(chosen, uncovered.get(simd) * left);
                    }
                }
            }
        }
    }
}

/// The share of the background that a blended surface leaves, from what it adds and its factor on what lies behind.
#[inline(always)]
fn left_clear<S: Simd>(frame: &FrameContext<'_>, added: V3<S>, factor: V3<S>) -> F<S> {
    let mut left = (factor.x + factor.y + factor.z) / 3.0;
    if frame.settings.background == Background::Transparent {
        left = left.simd_eq(1.0).select(-added.x.max(added.y).max(added.z) + 1.0, left);
    }
    left.is_finite().select(saturate(left), splat(left.simd, 1.0))
}

/// The same for gas.
#[inline(always)]
pub fn left_by_gas<S: Simd>(frame: &FrameContext<'_>, light: V3<S>, transmittance: F<S>) -> F<S> {
    match frame.settings.background {
        Background::Transparent => transmittance.min(saturate(-light.max_abs() + 1.0)),
        Background::Opaque | Background::Canvas => transmittance,
    }
}
