//! Follows a tile's rays to their endings: as one bundle while its samples agree, then as four, then by packets.

use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{Projection, Status};
use glam::{Mat3A, UVec2, Vec2, Vec3A};

use super::layout::{BundleLayout, Layout, MIDDLE, PACKET, TILE, cell};
use super::{Endings, Stage};
use crate::intersect::{Caster, Chords, Grid, Interpolation, RaySet, Target, interpolate, packets_of};
use crate::lanes::{ALL, Bits, F, LANES, Lanes, V3, bits, each, greatest, mask, splat};
use crate::transport::{Rays, Surroundings, advance};

/// The shares of the tolerance that interpolation may use, for a position and for an exit direction.
const POSITION_ERROR: f32 = 0.1;
const DIRECTION_ERROR: f32 = 0.3;

#[derive(Default)]
pub struct Tracer {
    pub endings: [Endings; LANES],
    pub caster: Caster,
    /// The rays that have not ended.
    open: RaySet,
    /// Where the tile's top left ray crosses the film, in pixels.
    origin: Vec2,
    samples: Chords,
    around: Surroundings,
}

/// Part of a tile: its top left pixel, and its side.
#[derive(Clone, Copy)]
struct Square {
    corner: UVec2,
    side: u32,
}

impl Square {
    fn packets(self) -> Bits {
        let (first, count) = (self.corner / PACKET, self.side / PACKET);
        let row = ((1 << count) - 1) << first.x;
        (first.y..first.y + count).fold(0, |packets, y| packets | row << (4 * y))
    }

    /// In pixels from the tile's top left ray.
    fn middle(self) -> Vec2 {
        self.corner.as_vec2() + (self.side - 1) as f32 / 2.0
    }

    #[inline(always)]
    fn grid<'a, S: Simd>(self, simd: S, layout: &'a Layout, samples: &'a Chords) -> Grid<'a> {
        // Packets sit in a tile as rays do in a packet, at four times the spacing.
        let ([x, y], offset) = (&Layout::packet().places, 6.0 - self.middle());
        let packet_places = [
            Lanes(x.get(simd).mul_add(4.0, offset.x).to_array()),
            Lanes(y.get(simd).mul_add(4.0, offset.y).to_array()),
        ];
        Grid { samples, places: &layout.places, corners: layout.corners, packet_places }
    }
}

impl Tracer {
    #[inline(always)]
    pub fn trace<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, origin: Vec2, rays: &RaySet) {
        (self.origin, self.open) = (origin, *rays);
        self.endings.iter_mut().for_each(Endings::clear);
        if self.trace_bundle(simd, stage, Square { corner: UVec2::ZERO, side: TILE }).is_some() {
            return;
        }
        for corner in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
            let quarter = Square { corner: corner * (TILE / 2), side: TILE / 2 };
            if self.trace_bundle(simd, stage, quarter).is_none() {
                for packet in each(quarter.packets() & packets_of(&self.open)) {
                    self.trace_packet(simd, stage, packet);
                }
            }
        }
    }

    /// `None` if the rays still open must start again in smaller squares. Those that have ended keep their endings.
    #[simd]
    fn trace_bundle<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, square: Square) -> Option<()> {
        let (layout, target) = (BundleLayout::of_side(square.side), stage.target());
        let accuracy = stage.medium.accuracy;
        let packets = square.packets();
        let mut rays = self.camera_rays(simd, stage, square, &layout.samples);
        let mut status = Status::Exhausted;
        let mut steps = 0.0;
        while status == Status::Exhausted && steps < accuracy.budget as f32 && packets & packets_of(&self.open) != 0 {
            let before = rays;
            let ended = advance(simd, stage.scene, stage.medium, &mut self.around, &mut rays, ALL, Some(MIDDLE))?;
            if ended.absorbed != 0 {
                status = Status::Absorbed;
                break;
            }
            steps += 1.0;
            let mut after = rays;
            if ended.escaped != 0 {
                status = Status::Escaped;
                fits(layout, rays.direction, splat(simd, DIRECTION_ERROR * accuracy.tolerance))?;
                let Some(end) = leave_scene(&target, &rays, ALL) else { break };
                after = end;
            }
            let rounding = after.position.magnitude() * 1e-6;
            fits(layout, after.position, after.length.mul_add(POSITION_ERROR * accuracy.tolerance, rounding))?;
            if !set_chords(&mut self.samples, &target, &before, &after, ALL) {
                continue;
            }

            let live = std::array::from_fn(|packet| if packets & 1 << packet != 0 { self.open[packet] } else { 0 });
            let interpolation = Interpolation { samples: &self.samples, weights: &layout.weights };
            let grid = square.grid(simd, &layout.samples, &self.samples);
            self.caster.cast(simd, &target, &live, Some(&grid), Some(&interpolation));
            self.close_hits(splat(simd, steps));
        }

        let (direction, length) = (rays.direction, rays.length.to_array());
        for packet in each(packets & packets_of(&self.open)) {
            let weights = &layout.weights[packet];
            let vector = if status == Status::Escaped {
                interpolate_vector(weights, direction).normalize()
            } else {
                V3::splat(simd, Vec3A::ZERO)
            };
            let length = interpolate(simd, weights, &length);
            self.endings[packet].record(
                std::mem::take(&mut self.open[packet]),
                status,
                vector,
                length,
                splat(simd, steps),
            );
        }
        Some(())
    }

    #[simd]
    fn trace_packet<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, packet: usize) {
        let (square, target) = (Square { corner: cell(packet) * PACKET, side: PACKET }, stage.target());
        let nowhere = V3::splat(simd, Vec3A::ZERO);
        let mut rays = self.camera_rays(simd, stage, square, Layout::packet());
        let (mut escaped, mut absorbed, mut lost) = (0, 0, 0);
        let mut steps = splat(simd, 0.0);
        for _ in 0..stage.medium.accuracy.budget {
            let live = self.open[packet] & !(escaped | absorbed | lost);
            if live == 0 || stage.cancelled.load(Ordering::Relaxed) {
                break;
            }
            let before = rays;
            let ended =
                advance(simd, stage.scene, stage.medium, &mut self.around, &mut rays, live, None).unwrap_or_default();
            (escaped, absorbed) = (escaped | ended.escaped, absorbed | ended.absorbed);
            // Only a field too strong for `f32` overflows. Its rays are exhausted where they last were.
            let is_sound = (rays.position.dot(rays.direction) + rays.length).is_finite();
            lost |= !bits(is_sound);
            rays.length = is_sound.select(rays.length, before.length);
            steps += mask(simd, live & !absorbed).select(splat(simd, 1.0), splat(simd, 0.0));
            self.cast_packet(&target, square, [&before, &rays], live & !(escaped | absorbed | lost), steps);
        }
        // Rays escape at different steps, but their last chords are still neighbours, so they are cast together.
        if let Some(end) = leave_scene(&target, &rays, escaped) {
            self.cast_packet(&target, square, [&rays, &end], escaped, steps);
        }

        let (open, endings) = (std::mem::take(&mut self.open[packet]), &mut self.endings[packet]);
        endings.record(open & escaped, Status::Escaped, rays.direction, rays.length, steps);
        endings.record(open & absorbed, Status::Absorbed, nowhere, rays.length, steps);
        endings.record(open & !(escaped | absorbed), Status::Exhausted, nowhere, rays.length, steps);
    }

    #[inline(always)]
    fn cast_packet<S: Simd>(
        &mut self,
        target: &Target<'_>,
        square: Square,
        ends: [&Rays<S>; 2],
        lanes: Bits,
        steps: F<S>,
    ) {
        let packet = square.packets().trailing_zeros() as usize;
        if !set_chords(&mut self.samples, target, ends[0], ends[1], lanes) {
            return;
        }
        let mut live = [0; LANES];
        live[packet] = lanes;
        self.caster.chords[packet] = self.samples;
        let grid = square.grid(steps.simd, Layout::packet(), &self.samples);
        self.caster.cast(steps.simd, target, &live, (lanes == ALL).then_some(&grid), None);
        self.close_hits(steps);
    }

    #[inline(always)]
    fn close_hits<S: Simd>(&mut self, steps: F<S>) {
        let Caster { found, chords, hits, .. } = &self.caster;
        for packet in each(packets_of(found)) {
            self.endings[packet].record_hits(found[packet], &chords[packet], &hits[packet], steps);
            self.open[packet] &= !found[packet];
        }
    }

    #[inline(always)]
    fn camera_rays<S: Simd>(&self, simd: S, stage: &Stage<'_>, square: Square, layout: &Layout) -> Rays<S> {
        let (camera, size) = (stage.camera, stage.settings.size.as_vec2());
        let middle = self.origin + square.middle() - size / 2.0;
        let scale = camera.window_size / size;
        let x = (layout.places[0].get(simd) + middle.x).mul_add(scale.x, camera.window_center.x);
        let y = (layout.places[1].get(simd) + middle.y).mul_add(-scale.y, camera.window_center.y);
        let axes = Mat3A::from(camera.axes);
        let on_window = V3 { x, y, z: splat(simd, 0.0) }.transformed(&axes);
        let forward = V3::splat(simd, -axes.z_axis);
        match camera.projection {
            Projection::Perspective => Rays::new(V3::splat(simd, Vec3A::ZERO), (on_window + forward).normalize()),
            Projection::Orthogonal => Rays::new(on_window, forward),
        }
    }
}

#[inline(always)]
fn interpolate_vector<S: Simd>(weights: &[Lanes; 9], samples: V3<S>) -> V3<S> {
    let simd = samples.x.simd;
    V3 {
        x: interpolate(simd, weights, &samples.x),
        y: interpolate(simd, weights, &samples.y),
        z: interpolate(simd, weights, &samples.z),
    }
}

/// `Some` if the check rays' values are within `allowed` of where the grid puts them.
#[inline(always)]
fn fits<S: Simd>(layout: &BundleLayout, values: V3<S>, allowed: F<S>) -> Option<()> {
    let error = interpolate_vector(&layout.check_weights, values) - values;
    error.dot(error).simd_le(allowed * allowed).all_true().then_some(())
}

/// Escaped rays, moved on until they are past all that they could hit. `None` if they already are.
#[inline(always)]
fn leave_scene<S: Simd>(target: &Target<'_>, rays: &Rays<S>, lanes: Bits) -> Option<Rays<S>> {
    let simd = rays.length.simd;
    let (center, radius) = target.extent()?;
    let past = (V3::splat(simd, center) - rays.position).dot(rays.direction) + radius;
    let reach = greatest(mask(simd, lanes), past.min(-rays.length + target.far)) * 1.01;
    let mut end = *rays;
    end.position = rays.position.toward(rays.direction, splat(simd, reach));
    end.length += reach;
    (reach > 0.0).then_some(end)
}

/// Returns whether the chords of `lanes` could hit anything.
#[inline(always)]
fn set_chords<S: Simd>(chords: &mut Chords, target: &Target<'_>, from: &Rays<S>, to: &Rays<S>, lanes: Bits) -> bool {
    chords.from.set(from.position);
    chords.to.set(to.position);
    chords.start.set(from.length);
    chords.end.set(to.length);
    // With a margin, since interpolated rays may be a little ahead of the samples or behind them.
    let in_range = from.length.simd_le(target.far * 1.01) & to.length.simd_ge(target.near * 0.99);
    bits(in_range) & lanes != 0 && !target.is_missed_by(from.position, to.position, lanes)
}
