//! One 16×16 tile of the picture, from its rays to its pixels.

mod layers;
mod resolve;
mod screen;
mod secondary;

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_shade::{FogView, Pass, TileShader};
use geodesic_simd::{ALL, LANES, Lanes, Lanes3, V3, each_bit, mask, max_where, min_where, splat};
use geodesic_trace::{PathIntegrator, RayBatch, TileTracer, Tracer, packet_places};
use glam::{DVec2, UVec2, Vec2, Vec3A};
use layers::{Layers, left_by_gas};
use resolve::Channels;
pub use resolve::Rows;
use secondary::SecondaryRays;
use tracing::trace_span;

use crate::cell::{Cell, Dependence, TileCells, tones};
use crate::frame_context::FrameContext;
use crate::hybrid::{FieldRegions, PixelSource, classify_pixels, with_coverage};

/// One thread's working memory.
#[derive(Default)]
pub struct Tile {
    tracer: Tracer,

    integrator: PathIntegrator,
    shader: TileShader,
    layers: Layers,
    /// Made when it is first needed.
    secondary: Option<Box<SecondaryRays>>,
    /// The depth that each metre of each ray gains.
    depth_rates: [Lanes; LANES],
    /// The rays that a dome does not have.
    outside: RaySet,
    /// The mean of the samples that it last took.
    pub pixels: Channels,
    /// For a hybrid frame: how far each ray goes before it enters a field, its pixel's source, and the guide.
    entries: [Lanes; LANES],
    sources: [Lanes; LANES],
    pub guide: Channels,
    /// For a picture that later frames reuse.
    pub measures_cells: bool,
    pub cells: TileCells,
    dependences: [Dependence; LANES],
}

impl Tile {
    /// Call this before the first tile of each frame.
    pub fn clear_paths(&mut self) {
        self.tracer.clear_paths();
        self.integrator.clear();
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
        if self.measures_cells {
            each_bit(packets_of(rays)).for_each(|packet| self.dependences[packet] = Dependence::default());
        }
        let has_rays = packets_of(rays) != 0;
        for sample in samples.clone().take_while(|_| has_rays && !frame.is_cancelled()) {
            let origin = corner.as_vec2() + sample_place(sample, frame.settings.passes());
            self.trace(simd, frame, origin, rays, field_regions.map(|_| near));
            let needs_depths = field_regions.is_none() && sample == 0 && frame.settings.blur().is_some();
            let needs_all_rates = needs_depths || frame.fog.is_some();
            for packet in each_bit(if frame.has_fading_shadows || needs_all_rates { packets_of(rays) } else { 0 }) {
                let TileTracer { results, transparent_hits, .. } = &self.tracer.tile;
                if needs_all_rates || results[packet].statuses.hit != 0 || !transparent_hits.is_empty() {
                    self.depth_rates[packet].set(frame.camera_rays.depth_rate(origin, packet_places(simd, packet)));
                }
                if needs_depths {
                    let depth = results[packet].length.get(simd) * self.depth_rates[packet].get(simd);
                    let is_sky = mask(simd, results[packet].statuses.escaped);
                    self.guide.0[packet][2].set(is_sky.select(splat(simd, frame.camera.far), depth));
                }
            }
            let _span = trace_span!("shade").entered();
            for packet in each_bit(packets_of(rays)) {
                let taken = self.tracer.tile.results[packet].steps.get(simd);
                steps += mask(simd, rays[packet]).select(taken, splat(simd, 0.0));
            }
            let TileTracer { transparent_hits, results, .. } = &mut self.tracer.tile;
            if !transparent_hits.is_empty() {
                transparent_hits.sort(&frame.worlds, frame.camera, results, field_regions.map(|_| &self.entries));
            }
            let weight = ((sample - samples.start + 1) as f32).recip();
            let filmed = self.shade(simd, frame, (sample, origin), rays, weight);
            for packet in each_bit(if field_regions.is_some() && sample == 0 { packets_of(rays) } else { 0 }) {
                let (results, entry) = (&self.tracer.tile.results[packet], self.entries[packet].get(simd));
                let (sources, guide) = classify_pixels(frame, (origin, packet), results, entry, filmed[packet]);
                self.sources[packet].set(sources);
                for (channel, values) in self.guide.0[packet].iter_mut().zip(guide) {
                    channel.set(values);
                }
            }
        }
        for (packet, &lanes) in rays.iter().enumerate().filter(|_| self.measures_cells) {
            self.cells[packet] = Cell::default();
            if lanes != 0 {
                let [x, y, z, _] = self.pixels.0[packet];
                let (results, colors) = (&self.tracer.tile.results[packet], Lanes3([x, y, z]).get(simd));
                self.cells[packet] =
                    Cell::measure(results, lanes, colors, &self.dependences[packet], frame.camera_rays.pixel().1);
            }
        }
        for packet in each_bit(if field_regions.is_some() && samples.start == 0 { packets_of(rays) } else { 0 }) {
            // Whether such a pixel is bent in another frame, only tracing tells.
            self.cells[packet].can_move &= !self.sources[packet].0.contains(&(PixelSource::Unbent as u8 as f32));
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

    /// `near` is for a hybrid frame, in which Godot draws the surfaces that are on top.
    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, frame: &FrameContext<'_>, origin: Vec2, rays: &RaySet, near: Option<f32>) {
        let _span = trace_span!("transport").entered();
        let mut inside = *rays;
        for packet in each_bit(if frame.camera_rays.has_rim() { packets_of(rays) } else { 0 }) {
            inside[packet] &= frame.camera_rays.covers(origin, packet_places(simd, packet));
        }
        let batch = RayBatch::Grid { grid: &frame.camera_rays, corner: origin };
        if !frame.worlds_on_top.is_empty() && near.is_none() {
            self.tracer.trace_with_surfaces_on_top([&frame.worlds, &frame.worlds_on_top], batch, &inside);
        } else {
            self.tracer.trace(&frame.worlds, batch, &inside, near.unwrap_or(0.0));
        }
        let zero = V3::splat(simd, Vec3A::ZERO);
        self.outside = from_fn(|packet| rays[packet] & !inside[packet]);
        for packet in each_bit(packets_of(&self.outside)) {
            self.tracer.tile.results[packet].record(!inside[packet], RayStatus::Exhausted, zero, zero.x, zero.x);
        }
    }

    /// Moves the pixels' means towards this pass by `weight`. Returns the rays that see more than what they hit.
    #[simd]
    fn shade<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        (sample, origin): (u32, Vec2),
        rays: &RaySet,
        weight: f32,
    ) -> RaySet {
        let (depth_rates, mut blended, mut showing) = (&self.depth_rates, [0; LANES], *rays);
        let batch = RayBatch::Grid { grid: &frame.camera_rays, corner: origin };
        let pass = &Pass {
            sample,
            depth_rates: frame.has_fading_shadows.then_some(depth_rates),
            fog: frame.fog.map(|grid| FogView { grid, origin, depth_rates }),
            ends: None,
            screen: None,
            paths: None,
            follows_mirrors: true,
            integrals: None,
        };
        if !self.tracer.tile.transparent_hits.is_empty() {
            let (tracer, dependences) = (&mut self.tracer.tile, self.measures_cells.then_some(&mut self.dependences));
            blended =
                self.layers.shade(simd, frame, (pass, batch), (tracer, &mut self.shader), &mut showing, dependences);
        }
        let mut secondary = frame.has_secondary_rays.then(|| self.secondary.get_or_insert_with(boxed));
        secondary.iter_mut().for_each(|secondary| secondary::clear(&mut secondary.first));
        let TileTracer { results, caster, .. } = &mut self.tracer.tile;
        let inside = from_fn(|packet| rays[packet] & !self.outside[packet]);
        let pass = &Pass { integrals: frame.integrate(&mut self.integrator, batch, results, &inside), ..*pass };
        for (context, here) in frame.by_world(results, rays) {
            self.shader.prepare(&context, pass, results, &from_fn(|packet| here[packet] & showing[packet]), caster);
            for packet in each_bit(packets_of(&here)) {
                let mut values = self.shader.values(simd, &context, pass, &results[packet], packet);
                if self.measures_cells && results[packet].statuses.hit != 0 {
                    self.dependences[packet].add(simd, self.shader.view_dependence(&context, packet));
                }
                if let Some(secondary) = &mut secondary {
                    self.shader.scatter(&context, pass, &results[packet], packet, &mut secondary.first[packet]);
                    let first = &mut secondary.first[packet];
                    if first.lanes & here[packet] != 0 && (context.shifts_colors || pass.integrals.is_some()) {
                        let mut weight = first.weight.get(simd);
                        if context.shifts_colors {
                            weight = weight * self.shader.tints(simd, &context, &results[packet], packet);
                        }
                        if let Some(integrals) = pass.integrals {
                            weight = weight * integrals[packet].transmittance.get(simd);
                        }
                        first.weight.set_where(mask(simd, here[packet]), weight);
                    }
                }
                if blended[packet] != 0 {
                    let ([sum, through], [x, y, z, _]) = (&self.layers.sums[packet], values);
                    self.dependences[packet].bare.set_where(mask(simd, here[packet]), tones(V3 { x, y, z }));
                    for (axis, value) in values[..3].iter_mut().enumerate() {
                        let mixed = value.mul_add(through.0[axis].get(simd), sum.0[axis].get(simd)).max(0.0);
                        *value = (mask(simd, blended[packet]) & mixed.is_finite()).select(mixed, *value);
                    }
                }
                let has_alpha = frame.settings.has_alpha();
                if has_alpha && context.world.scene.scene_id.0 == 0 {
                    let clear = (results[packet].statuses.escaped & showing[packet]) | self.outside[packet];
                    let mut left =
                        mask(simd, blended[packet]).select(self.layers.uncovered[packet].get(simd), splat(simd, 1.0));
                    if let Some(gas) = pass.integrals.map(|all| &all[packet]) {
                        left *= left_by_gas(frame, gas.light.get(simd), gas.transmittance.get(simd));
                    }
                    let covered = -left + 1.0;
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
        let Some(secondary) = secondary.filter(|it| it.first.iter().any(|rays| rays.lanes != 0)) else {
            return blended;
        };
        secondary.follow(simd, frame, pass);
        for (packet, first) in secondary.first.iter().enumerate().filter(|(_, first)| first.lanes != 0) {
            let mut seen = secondary.radiance[packet].get(simd) * first.weight.get(simd);
            seen = V3::select(mask(simd, blended[packet]), seen * self.layers.sums[packet][1].get(simd), seen);
            for (mean, value) in self.pixels.0[packet].iter_mut().zip([seen.x, seen.y, seen.z]) {
                mean.set_where(mask(simd, first.lanes) & value.is_finite(), value.mul_add(weight, mean.get(simd)));
            }
            blended[packet] |= first.lanes;
            let (share, indirect) = (first.weight.get(simd).max_abs(), &mut self.dependences[packet].indirect);
            *indirect = indirect.max(max_where(mask(simd, first.lanes), share));
        }
        blended
    }
}

/// A large value is built on the stack first. If this were inlined, its caller would probe all those pages in each call.
#[cold]
#[inline(never)]
fn boxed<T: Default>() -> Box<T> {
    Box::default()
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
