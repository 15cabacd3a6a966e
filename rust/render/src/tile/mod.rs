//! One 16×16 tile of the picture, from its rays to its pixels.

mod block;
mod bundle;
mod course;
mod discs;
mod encounters;
mod endings;
mod flight;
mod layout;
mod packet;
mod resolve;
mod tracer;
mod veils;

use std::array::from_fn;
use std::ops::Range;
use std::sync::atomic::Ordering;

pub use block::BLOCK;
pub use endings::{Endings, Outcomes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flight::lanes_in;
use geodesic_scene::Status;
use glam::{DVec2, UVec2, Vec2, Vec3A};
pub use layout::{MIDDLE, TILE, packet_places, rays_where, rays_within};
pub use resolve::{Channels, Rows};
use tracer::{Courses, Tracer};
use tracing::trace_span;

use crate::Background;
use crate::hybrid::{Coverings, judge, with_coverage};
use crate::intersect::{RaySet, packets_of};
use crate::lanes::{ALL, F, LANES, Lanes, Lanes3, V3, bits, each, least, mask, saturate, splat};
use crate::shade::{Pass, Shader};
use crate::stage::Stage;

/// A ray stops at a blended surface when less than this would show of what is behind.
const LEAST_SHOWING: f32 = 1.0 / 1024.0;

/// One thread's working memory.
#[derive(Default)]
pub struct Tile {
    tracer: Tracer,
    courses: Courses,
    shader: Shader,
    /// One blended surface on each ray. What those so far have added, and their factor on the rest.
    layer: [Endings; LANES],
    veiling: [[Lanes3; 2]; LANES],
    /// For a picture with alpha: the share of each ray that its blended surfaces leave clear.
    uncovered: [Lanes; LANES],
    /// The rays that a dome does not have.
    outside: RaySet,
    /// The mean of the samples that it last took.
    pub pixels: Channels,
    /// For a hybrid frame: how far each ray goes before it enters a field, its verdict, and the guide.
    entries: [Lanes; LANES],
    verdicts: [Lanes; LANES],
    pub guide: Channels,
}

impl Tile {
    /// Call this before the first tile of each frame.
    pub fn forget(&mut self) {
        self.courses.blocks.forget();
    }

    /// Takes some samples of `rays` in the tile whose top left pixel is `corner`. With `coverings` it narrows them to
    /// those that meet one. Returns the number of steps that they took.
    #[simd]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        coverings: Option<&Coverings>,
        corner: UVec2,
        rays: &mut RaySet,
        samples: Range<u32>,
    ) -> u64 {
        let stage = &stages[0];
        self.tracer.near = stage.camera.near;
        if let Some(coverings) = coverings {
            self.narrow(simd, stage, coverings, corner, rays);
        }
        let mut steps = splat(simd, 0.0);
        for sample in samples.clone().take_while(|_| !stage.cancelled.load(Ordering::Relaxed)) {
            let pass = Pass { origin: corner.as_vec2() + sample_place(sample, stage.settings.passes()), sample };
            self.trace(simd, stages, &pass, rays);
            let _span = trace_span!("shade").entered();
            for packet in each(packets_of(rays)) {
                let taken = self.tracer.endings[packet].steps.get(simd);
                steps += mask(simd, rays[packet]).select(taken, splat(simd, 0.0));
            }
            let (mut veiled, mut showing) = ([0; LANES], *rays);
            if !self.tracer.veils.is_empty() {
                self.tracer.veils.sort(stages, &self.tracer.endings, coverings.map(|_| &self.entries));
                veiled = self.shade_veils(simd, stages, &pass, &mut showing);
            }
            let weight = ((sample - samples.start + 1) as f32).recip();
            self.shade(simd, stages, &pass, [rays, &veiled, &showing], weight);
            for packet in each(if coverings.is_some() && sample == 0 { packets_of(rays) } else { 0 }) {
                let (endings, entry) = (&self.tracer.endings[packet], self.entries[packet].get(simd));
                let (verdicts, guide) = judge(stage, (pass.origin, packet), endings, entry, veiled[packet]);
                self.verdicts[packet].set(verdicts);
                for (channel, values) in self.guide.0[packet].iter_mut().zip(guide) {
                    channel.set(values);
                }
            }
        }
        for packet in each(if coverings.is_some() && samples.start == 0 { packets_of(rays) } else { 0 }) {
            for (alpha, verdict) in self.pixels.0[packet][3].0.iter_mut().zip(self.verdicts[packet].0) {
                *alpha = with_coverage(verdict, *alpha);
            }
        }
        steps.reduce_sum() as u64
    }

    /// Godot draws what is in front of the fields, as it is when the frame is shown. So the film looks past that.
    #[inline(always)]
    fn narrow<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, coverings: &Coverings, corner: UVec2, rays: &mut RaySet) {
        let (entering, mut nearest) = (coverings.enter(simd, stage, corner, &mut self.entries), f32::INFINITY);
        for packet in 0..LANES {
            rays[packet] &= entering[packet];
            nearest = nearest.min(least(mask(simd, rays[packet]), self.entries[packet].get(simd)));
            self.pixels.0[packet] = Default::default();
            self.guide.0[packet] = [0.0, 0.0, 0.0, -1.0].map(|value| Lanes([value; LANES]));
        }
        self.tracer.near = self.tracer.near.max(nearest * 0.999);
    }

    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], pass: &Pass, rays: &RaySet) {
        let _span = trace_span!("transport").entered();
        let mut inside = *rays;
        for packet in each(if stages[0].lens.has_rim() { packets_of(rays) } else { 0 }) {
            inside[packet] &= stages[0].lens.covers(pass.origin, packet_places(simd, packet));
        }
        self.tracer.trace(simd, stages, &mut self.courses, pass.origin, &inside);
        let zero = V3::splat(simd, Vec3A::ZERO);
        self.outside = from_fn(|packet| rays[packet] & !inside[packet]);
        for packet in each(packets_of(&self.outside)) {
            self.tracer.endings[packet].record(!inside[packet], Status::Exhausted, zero, zero.x, zero.x);
        }
    }

    /// Sums the blended surfaces from front to back. Returns the rays that have any, and leaves in `showing` those
    /// that still show what they ended on.
    #[simd]
    fn shade_veils<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], pass: &Pass, showing: &mut RaySet) -> RaySet {
        self.veiling = [[0.0, 1.0].map(|value| Lanes3([Lanes([value; LANES]); 3])); LANES];
        self.uncovered = [Lanes([1.0; LANES]); LANES];
        let mut veiled = [0; LANES];
        loop {
            let rays = self.tracer.veils.peel(simd, showing, &mut self.layer);
            if packets_of(&rays) == 0 {
                break;
            }
            for (stage, here) in by_world(stages, &self.layer, &rays) {
                self.shader.prepare(simd, stage, pass, &self.layer, &here, &mut self.tracer.caster);
                for packet in each(packets_of(&here)) {
                    let [added, factor] = self.shader.veil(simd, stage, &self.layer[packet], packet);
                    let ([sum, through], chosen) = (&mut self.veiling[packet], mask(simd, here[packet]));
                    sum.set_where(chosen, sum.get(simd) + added * through.get(simd));
                    through.set_where(chosen, through.get(simd) * factor);
                    showing[packet] &= bits(through.get(simd).magnitude().simd_ge(LEAST_SHOWING));
                    veiled[packet] |= here[packet];
                    if stage.settings.has_alpha() {
                        let (left, uncovered) = (left_clear(stage, added, factor), &mut self.uncovered[packet]);
                        uncovered.set_where(chosen, uncovered.get(simd) * left);
                    }
                }
            }
        }
        veiled
    }

    /// Moves the pixels' means towards this pass by `weight`.
    #[simd]
    fn shade<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        pass: &Pass,
        [rays, veiled, showing]: [&RaySet; 3],
        weight: f32,
    ) {
        let Tracer { endings, caster, .. } = &mut self.tracer;
        for (stage, here) in by_world(stages, endings, rays) {
            self.shader.prepare(simd, stage, pass, endings, &from_fn(|packet| here[packet] & showing[packet]), caster);
            for packet in each(packets_of(&here)) {
                let mut values = self.shader.values(simd, stage, &endings[packet], packet);
                if veiled[packet] != 0 {
                    let [sum, through] = &self.veiling[packet];
                    for (axis, value) in values[..3].iter_mut().enumerate() {
                        let mixed = value.mul_add(through.0[axis].get(simd), sum.0[axis].get(simd)).max(0.0);
                        *value = (mask(simd, veiled[packet]) & mixed.is_finite()).select(mixed, *value);
                    }
                }
                let has_alpha = stage.settings.has_alpha();
                if has_alpha && stage.scene.scene_id.0 == 0 {
                    let clear = (endings[packet].outcomes.escaped & showing[packet]) | self.outside[packet];
                    let covered =
                        mask(simd, veiled[packet]).select(-self.uncovered[packet].get(simd) + 1.0, splat(simd, 0.0));
                    values[3] = mask(simd, clear).select(covered, values[3]);
                }
                let channels = if weight == 1.0 || has_alpha { 4 } else { 3 };
                for (mean, value) in self.pixels.0[packet].iter_mut().zip(values).take(channels) {
                    let value =
                        if weight == 1.0 { value } else { (value - mean.get(simd)).mul_add(weight, mean.get(simd)) };
                    if here[packet] == ALL { mean.set(value) } else { mean.set_where(mask(simd, here[packet]), value) }
                }
            }
        }
    }
}

/// The share of the background that a blended surface leaves, from what it adds and its factor on what lies behind.
#[inline(always)]
fn left_clear<S: Simd>(stage: &Stage<'_>, added: V3<S>, factor: V3<S>) -> F<S> {
    let mut left = (factor.x + factor.y + factor.z) / 3.0;
    if stage.settings.background == Background::Transparent {
        left = left.simd_eq(1.0).select(-added.x.max(added.y).max(added.z) + 1.0, left);
    }
    left.is_finite().select(saturate(left), splat(left.simd, 1.0))
}

/// Each stage that some of `rays` ended in, with those rays.
#[inline(always)]
fn by_world<'a, 'b>(
    stages: &'a [Stage<'b>],
    endings: &'a [Endings; LANES],
    rays: &'a RaySet,
) -> impl Iterator<Item = (&'a Stage<'b>, RaySet)> {
    let here = move |world| from_fn(|packet| rays[packet] & lanes_in(&endings[packet].world, world));
    let parts =
        (0..).zip(stages).map(move |(world, stage)| (stage, if stages.len() == 1 { *rays } else { here(world) }));
    parts.filter(|(_, here)| packets_of(here) != 0)
}

/// Where in its pixel a sample goes. The first `planned` make a lattice with even columns and golden-ratio rows, centred
/// on the pixel. Those after them go out to each side in turn, by steps that keep them even however many are taken.
fn sample_place(index: u32, planned: u32) -> Vec2 {
    let offset = if index < planned {
        let from_middle = f64::from(index) - f64::from(planned - 1) / 2.0;
        from_middle * DVec2::new(1.0 / f64::from(planned), std::f64::consts::GOLDEN_RATIO)
    } else {
        let steps = f64::from(index.div_ceil(2)) * if index % 2 == 1 { 1.0 } else { -1.0 };
        steps * DVec2::new(std::f64::consts::GOLDEN_RATIO, 3f64.sqrt())
    };
    (0.5 + offset).fract_gl().as_vec2()
}
