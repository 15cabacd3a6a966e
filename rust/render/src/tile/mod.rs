//! One 16×16 tile of the picture, from its rays to its pixels.

mod resolve;

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_shade::{Pass, ShadingContext, TileShader};
use geodesic_simd::{ALL, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, min_where, saturate, splat};
use geodesic_trace::{RayBatch, RayResults, TileTracer, Tracer, lanes_in, packet_places};
use glam::{DVec2, UVec2, Vec2, Vec3A};
use resolve::Channels;
pub use resolve::Rows;
use tracing::trace_span;

use crate::frame_context::FrameContext;
use crate::hybrid::{FieldRegions, classify_pixels, with_coverage};
use crate::settings::Background;

/// A ray stops at a blended surface when less than this would show of what is behind.
const LEAST_SHOWING: f32 = 1.0 / 1024.0;

/// One thread's working memory.
#[derive(Default)]
pub struct Tile {
    tracer: Tracer,

    shader: TileShader,
    /// One blended surface on each ray. What those so far have added, and their factor on the rest.
    layer: [RayResults; LANES],
    blend_sums: [[Lanes3; 2]; LANES],
    /// For a picture with alpha: the share of each ray that its blended surfaces leave clear.
    uncovered: [Lanes; LANES],
    /// See [`Pass::depth_rates`].
    depth_rates: [Lanes; LANES],
    /// The rays that a dome does not have.
    outside: RaySet,
    /// The mean of the samples that it last took.
    pub pixels: Channels,
    /// For a hybrid frame: how far each ray goes before it enters a field, its pixel's source, and the guide.
    entries: [Lanes; LANES],
    sources: [Lanes; LANES],
    pub guide: Channels,
}

impl Tile {
    /// Call this before the first tile of each frame.
    pub fn clear_paths(&mut self) {
        self.tracer.clear_paths();
    }

    /// Takes some samples of `rays` in the tile whose top left pixel is `corner`. With `field_regions` it narrows them
    /// to those that meet one. Returns the number of steps that they took.
    #[simd]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        field_regions: Option<&FieldRegions>,
        corner: UVec2,
        rays: &mut RaySet,
        samples: Range<u32>,
    ) -> u64 {
        let near = match field_regions {
            Some(field_regions) => self.keep_rays_in_fields(simd, frame, field_regions, corner, rays),
            None => 0.0,
        };
        let mut steps = splat(simd, 0.0);
        for sample in samples.clone().take_while(|_| !frame.is_cancelled()) {
            let origin = corner.as_vec2() + sample_place(sample, frame.settings.passes());
            self.trace(simd, frame, origin, rays, near);
            for packet in each_bit(if frame.has_fading_shadows { packets_of(rays) } else { 0 }) {
                let TileTracer { results, transparent_hits, .. } = &self.tracer.tile;
                if results[packet].statuses.hit != 0 || !transparent_hits.is_empty() {
                    self.depth_rates[packet].set(frame.camera_rays.depth_rate(origin, packet_places(simd, packet)));
                }
            }
            let _span = trace_span!("shade").entered();
            for packet in each_bit(packets_of(rays)) {
                let taken = self.tracer.tile.results[packet].steps.get(simd);
                steps += mask(simd, rays[packet]).select(taken, splat(simd, 0.0));
            }
            let (mut blended, mut showing) = ([0; LANES], *rays);
            if !self.tracer.tile.transparent_hits.is_empty() {
                self.tracer.tile.transparent_hits.sort(
                    &frame.worlds,
                    frame.camera,
                    &self.tracer.tile.results,
                    field_regions.map(|_| &self.entries),
                );
                blended = self.shade_transparent_hits(simd, frame, sample, &mut showing);
            }
            let weight = ((sample - samples.start + 1) as f32).recip();
            self.shade(simd, frame, sample, [rays, &blended, &showing], weight);
            for packet in each_bit(if field_regions.is_some() && sample == 0 { packets_of(rays) } else { 0 }) {
                let (results, entry) = (&self.tracer.tile.results[packet], self.entries[packet].get(simd));
                let (sources, guide) = classify_pixels(frame, (origin, packet), results, entry, blended[packet]);
                self.sources[packet].set(sources);
                for (channel, values) in self.guide.0[packet].iter_mut().zip(guide) {
                    channel.set(values);
                }
            }
        }
        for packet in each_bit(if field_regions.is_some() && samples.start == 0 { packets_of(rays) } else { 0 }) {
            for (alpha, source) in self.pixels.0[packet][3].0.iter_mut().zip(self.sources[packet].0) {
                *alpha = with_coverage(source, *alpha);
            }
        }
        steps.reduce_sum() as u64
    }

    /// Godot draws what is in front of the fields, as it is when the frame is shown. So the film looks past that.
    /// Returns how far.
    #[inline(always)]
    fn keep_rays_in_fields<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        field_regions: &FieldRegions,
        corner: UVec2,
        rays: &mut RaySet,
    ) -> f32 {
        let (entering, mut nearest) =
            (field_regions.entry_distances(simd, frame, corner, &mut self.entries), f32::INFINITY);
        for packet in 0..LANES {
            rays[packet] &= entering[packet];
            nearest = nearest.min(min_where(mask(simd, rays[packet]), self.entries[packet].get(simd)));
            self.pixels.0[packet] = Default::default();
            self.guide.0[packet] = [0.0, 0.0, 0.0, -1.0].map(|value| Lanes([value; LANES]));
        }
        nearest * 0.999
    }

    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, frame: &FrameContext<'_>, origin: Vec2, rays: &RaySet, near: f32) {
        let _span = trace_span!("transport").entered();
        let mut inside = *rays;
        for packet in each_bit(if frame.camera_rays.has_rim() { packets_of(rays) } else { 0 }) {
            inside[packet] &= frame.camera_rays.covers(origin, packet_places(simd, packet));
        }
        self.tracer.trace(&frame.worlds, RayBatch::Grid { grid: &frame.camera_rays, corner: origin }, &inside, near);
        let zero = V3::splat(simd, Vec3A::ZERO);
        self.outside = from_fn(|packet| rays[packet] & !inside[packet]);
        for packet in each_bit(packets_of(&self.outside)) {
            self.tracer.tile.results[packet].record(!inside[packet], RayStatus::Exhausted, zero, zero.x, zero.x);
        }
    }

    /// Sums the blended surfaces from front to back. Returns the rays that have any, and leaves in `showing` those
    /// that still show what they ended on.
    #[simd]
    fn shade_transparent_hits<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        sample: u32,
        showing: &mut RaySet,
    ) -> RaySet {
        self.blend_sums = [[0.0, 1.0].map(|value| Lanes3([Lanes([value; LANES]); 3])); LANES];
        self.uncovered = [Lanes([1.0; LANES]); LANES];
        let mut blended = [0; LANES];
        loop {
            let rays = self.tracer.tile.transparent_hits.peel(simd.level(), showing, &mut self.layer);
            if packets_of(&rays) == 0 {
                break;
            }
            for (context, here) in by_world(frame, &self.layer, &rays) {
                self.shader.prepare(
                    &context,
                    &Pass { sample, depth_rates: &self.depth_rates },
                    &self.layer,
                    &here,
                    &mut self.tracer.tile.caster,
                );
                for packet in each_bit(packets_of(&here)) {
                    let [added, factor] = self.shader.blend_terms(&context, &self.layer[packet], packet);
                    let (added, factor) = (added.get(simd), factor.get(simd));
                    let ([sum, through], chosen) = (&mut self.blend_sums[packet], mask(simd, here[packet]));
                    sum.set_where(chosen, sum.get(simd) + added * through.get(simd));
                    through.set_where(chosen, through.get(simd) * factor);
                    showing[packet] &= bits(through.get(simd).max_abs().simd_ge(LEAST_SHOWING));
                    blended[packet] |= here[packet];
                    if frame.settings.has_alpha() {
                        let (left, uncovered) = (left_clear(frame, added, factor), &mut self.uncovered[packet]);
                        uncovered.set_where(chosen, uncovered.get(simd) * left);
                    }
                }
            }
        }
        blended
    }

    /// Moves the pixels' means towards this pass by `weight`.
    #[simd]
    fn shade<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        sample: u32,
        [rays, blended, showing]: [&RaySet; 3],
        weight: f32,
    ) {
        let TileTracer { results, caster, .. } = &mut self.tracer.tile;
        for (context, here) in by_world(frame, results, rays) {
            self.shader.prepare(
                &context,
                &Pass { sample, depth_rates: &self.depth_rates },
                results,
                &from_fn(|packet| here[packet] & showing[packet]),
                caster,
            );
            for packet in each_bit(packets_of(&here)) {
                let mut values = self.shader.values(simd, &context, &results[packet], packet);
                if blended[packet] != 0 {
                    let [sum, through] = &self.blend_sums[packet];
                    for (axis, value) in values[..3].iter_mut().enumerate() {
                        let mixed = value.mul_add(through.0[axis].get(simd), sum.0[axis].get(simd)).max(0.0);
                        *value = (mask(simd, blended[packet]) & mixed.is_finite()).select(mixed, *value);
                    }
                }
                let has_alpha = frame.settings.has_alpha();
                if has_alpha && context.world.scene.scene_id.0 == 0 {
                    let clear = (results[packet].statuses.escaped & showing[packet]) | self.outside[packet];
                    let covered =
                        mask(simd, blended[packet]).select(-self.uncovered[packet].get(simd) + 1.0, splat(simd, 0.0));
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
fn left_clear<S: Simd>(frame: &FrameContext<'_>, added: V3<S>, factor: V3<S>) -> F<S> {
    let mut left = (factor.x + factor.y + factor.z) / 3.0;
    if frame.settings.background == Background::Transparent {
        left = left.simd_eq(1.0).select(-added.x.max(added.y).max(added.z) + 1.0, left);
    }
    left.is_finite().select(saturate(left), splat(left.simd, 1.0))
}

/// Each world that some of `rays` ended in, with those rays.
#[inline(always)]
fn by_world<'a>(
    frame: &'a FrameContext<'_>,
    results: &'a [RayResults; LANES],
    rays: &'a RaySet,
) -> impl Iterator<Item = (ShadingContext<'a>, RaySet)> {
    let count = frame.worlds.len() as u8;
    let here = move |world| from_fn(|packet| rays[packet] & lanes_in(&results[packet].scene_id, world));
    let parts = (0..count).map(move |world| (frame.shading(world), if count == 1 { *rays } else { here(world) }));
    parts.filter(|(_, here)| packets_of(here) != 0)
}

/// Where in its pixel a sample goes. The first `planned` make a lattice with even columns and golden-ratio rows,
/// centred on the pixel. Those after them go out to each side in turn, by steps that keep them even however many are
/// taken.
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
