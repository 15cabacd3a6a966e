//! The path that a square of rays takes, as found by sixteen samples.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::interpolate;
use geodesic_simd::{ALL, F, LANES, Lanes, Lanes3, V3, approximate_recip, splat};
use glam::Vec2;

use crate::discs::visible_discs;
use crate::layout::{Layout, Weights, check_weights, interpolate_vector};
use crate::ray_batch::RayGrid;
use crate::ray_packet::RayPacket;
use crate::rays::Rays;
use crate::scene_bounds::{is_clear, leave_scene, may_hit};
use crate::step::{ActiveFields, MIDDLE, Scope, advance, orbit_steps};
use crate::step_curve::StepChords;
use crate::world::World;

/// A square that is larger than a tile gets this share of the error that interpolation may have.
const WIDE_SHARE: f32 = 0.25;

/// The same for a branch point, whose errors a lens that comes after it may magnify.
const BRANCH_SHARE: f32 = 0.02;

/// The samples at one point of their path.
#[derive(Clone, Copy, Default)]
pub struct PathPoint {
    pub position: Lanes3,
    direction: Lanes3,
    pub length: Lanes,
}

/// What rays carry besides their place. See [`RayPacket`].
#[derive(Clone, Copy, Default)]
pub struct RayPayload {
    shift: Lanes,
    steps: f32,
    pub scene_id: u8,
    crossings: u8,
}

/// A chord on which rays may meet something.
pub struct PathSegment {
    pub ends: [PathPoint; 2],
    pub payload: RayPayload,
    pub has_triangles: bool,
    pub has_discs: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum PathState {
    #[default]
    Open,
    /// The rays between the samples can no longer be interpolated.
    Diverged,
    StepOutcome(RayStatus),
}

#[derive(Default)]
pub struct BundlePath {
    pub segments: Vec<PathSegment>,
    /// The small fields near its last step. A wide path counts as diverged where there are any.
    pub small: Vec<usize>,
    pub state: PathState,
    /// Where it ended, if it has.
    pub end: (PathPoint, RayPayload),
    /// The last place from which smaller squares could go on as well as from their origins.
    pub branch_point: Option<(PathPoint, RayPayload)>,
    /// Whether that may yet be further on.
    can_branch_later: bool,
    is_wide: bool,
    active: ActiveFields,
}

impl BundlePath {
    /// `middle` is a place on the grid.
    #[inline(always)]
    pub fn start<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        grid: &dyn RayGrid,
        middle: Vec2,
        layout: &Layout,
    ) -> RayPacket<S> {
        let (ray_packet, blocked) = RayPacket::from_grid(simd, worlds, grid, middle, &layout.places);
        let is_alike = ray_packet.crossings == [ray_packet.crossings[0]; LANES]
            && ray_packet.scene_id == [ray_packet.scene_id[0]; LANES];
        self.state = if blocked == 0 && is_alike { PathState::Open } else { PathState::Diverged };
        (self.branch_point, self.is_wide, self.can_branch_later) = (None, layout.is_wide(), !layout.is_wide());
        self.active.clear();
        self.segments.clear();
        ray_packet
    }

    /// Starts from the branch point of a wider path, whose samples give its own by `weights`.
    #[inline(always)]
    pub fn branch<S: Simd>(
        &mut self,
        simd: S,
        branch_point: &(PathPoint, RayPayload),
        weights: &Weights,
    ) -> RayPacket<S> {
        let ray_packet = resume(simd, branch_point, Some(weights));
        self.branch_point = Some((PathPoint::of(&ray_packet.rays), RayPayload::of(&ray_packet)));
        (self.state, self.is_wide, self.can_branch_later) = (PathState::Open, false, true);
        self.active.clear();
        ray_packet
    }

    /// Steps on until it has another segment, or ends, or diverges.
    #[inline(never)]
    #[simd]
    pub fn extend<S: Simd>(&mut self, simd: S, worlds: &[World<'_>], ray_packet: &mut RayPacket<S>) {
        let known = self.segments.len();
        while self.state == PathState::Open && self.segments.len() == known {
            self.state = self.step(simd, worlds, ray_packet).unwrap_or(PathState::Diverged);
        }
        if let PathState::StepOutcome(_) = self.state {
            self.end = (PathPoint::of(&ray_packet.rays), RayPayload::of(ray_packet));
        }
    }

    /// `None` if the samples diverge.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, worlds: &[World<'_>], ray_packet: &mut RayPacket<S>) -> Option<PathState> {
        let world = &worlds[usize::from(ray_packet.scene_id[0])];
        let (medium, query) = (world.medium, world.query());
        let budget = medium.accuracy.budget * f32::from(ray_packet.crossings[0] + 1);
        if ray_packet.steps[0] >= budget || world.is_cancelled() {
            return Some(PathState::StepOutcome(RayStatus::Exhausted));
        }
        let scope = Scope::Bundle(MIDDLE);
        if let Some(steps) = orbit_steps(medium, &mut self.active, &mut ray_packet.rays, ALL, scope, &world.geometry) {
            ray_packet.steps += steps;
            let error = self.positions_fit(world, &ray_packet.rays)?;
            self.move_branch_point(world, ray_packet, error, PathState::Open);
            return Some(PathState::Open);
        }
        let before = ray_packet.rays;
        let ended = advance(simd, world.scene, medium, &mut self.active, &mut ray_packet.rays, ALL, scope)?;
        if ended.absorbed != 0 {
            return Some(PathState::StepOutcome(RayStatus::Absorbed));
        }
        if ended.crossing != 0 {
            self.active.clear();
            if ray_packet.cross(worlds, ALL, ended.wormhole) != 0 {
                return Some(PathState::StepOutcome(RayStatus::Exhausted));
            }
            self.positions_fit(&worlds[usize::from(ray_packet.scene_id[0])], &ray_packet.rays)?;
            return Some(PathState::Open);
        }
        if self.is_wide && self.active.has_detail_within(medium, ray_packet.rays.position.relative_to(MIDDLE)) {
            return None;
        }
        if self.active.may_straddle_hole(medium, ray_packet.rays.position, MIDDLE) {
            return None;
        }
        ray_packet.steps += 1.0;
        let (mut after, mut state) = (ray_packet.rays, PathState::Open);
        if ended.escaped != 0 {
            state = PathState::StepOutcome(RayStatus::Escaped);
            fits(after.direction, splat(simd, self.share() * medium.accuracy.direction_error))?;
            let small_fields = medium.has_small_fields().then_some(medium.extent);
            let Some(end) = leave_scene(&query, &after, ALL, small_fields) else { return Some(state) };
            after = end;
        }
        if medium.has_refraction && ended.escaped == 0 {
            let (turned, is_mixed) = self.active.refract(medium, &before, &mut ray_packet.rays, ALL);
            // Rays that were interpolated on the surface could be on either side of it.
            self.can_branch_later &= turned == 0;
            if is_mixed {
                return None;
            }
        }
        self.active.gather_small(world.scene, medium, [&before, &after], &mut self.small);
        // A small field magnifies the errors of the rays that it takes.
        if self.is_wide && !self.small.is_empty() {
            return None;
        }
        let is_alone = self.small.is_empty() && (ended.extra_chords > 0 || world.scene.instances.discs.is_empty());
        if is_alone && is_clear(&query, [&before, &after], ended.extra_chords > 0, ALL) {
            let error = self.positions_fit(world, &after)?;
            self.move_branch_point(world, ray_packet, error, state);
            return Some(state);
        }
        let mut error = splat(simd, 0.0);
        let (pieces, mut start) = (StepChords::new(&before, &after, ended.extra_chords, MIDDLE), before);
        for piece in 1..=pieces.count {
            let end = pieces.end(piece);
            error = self.positions_fit(world, &end)?;
            let (has_triangles, mut has_discs) = (may_hit(&query, &start, &end, ALL), false);
            for disc in visible_discs(world) {
                has_discs |= disc.may_be_crossed(&start, &end);
            }
            if has_triangles || has_discs || !self.small.is_empty() {
                let (ends, payload) = ([PathPoint::of(&start), PathPoint::of(&end)], RayPayload::of(ray_packet));
                self.segments.push(PathSegment { ends, payload, has_triangles, has_discs });
            }
            start = end;
        }
        self.move_branch_point(world, ray_packet, error, state);
        Some(state)
    }

    /// `error` is what [`positions_fit`](Self::positions_fit) gave.
    #[inline(always)]
    fn move_branch_point<S: Simd>(
        &mut self,
        world: &World<'_>,
        ray_packet: &RayPacket<S>,
        error: F<S>,
        state: PathState,
    ) {
        if self.can_branch_later && state == PathState::Open {
            let (rays, allowed) = (&ray_packet.rays, BRANCH_SHARE * world.medium.accuracy.position_error);
            let errors = misfit(rays.direction).mul_add(0.25, error * approximate_recip(rays.length * rays.length));
            self.can_branch_later = errors.simd_le(allowed * allowed).all_true();
            if self.can_branch_later {
                self.branch_point = Some((PathPoint::of(rays), RayPayload::of(ray_packet)));
            }
        }
    }

    #[inline(always)]
    fn positions_fit<S: Simd>(&self, world: &World<'_>, rays: &Rays<S>) -> Option<F<S>> {
        let (error, rounding) = (self.share() * world.medium.accuracy.position_error, rays.position.max_abs() * 1e-6);
        fits(rays.position, rays.length.mul_add(error, rounding))
    }

    #[inline(always)]
    fn share(&self) -> f32 {
        if self.is_wide { WIDE_SHARE } else { 1.0 }
    }
}

/// The [`misfit`], if it is within `allowed`.
#[inline(always)]
fn fits<S: Simd>(values: V3<S>, allowed: F<S>) -> Option<F<S>> {
    let error = misfit(values);
    error.simd_le(allowed * allowed).all_true().then_some(error)
}

/// The squared distances of the check rays' values from where the grid puts them.
#[inline(always)]
fn misfit<S: Simd>(values: V3<S>) -> F<S> {
    let error = interpolate_vector(check_weights(), values) - values;
    error.dot(error)
}

/// The samples at a branch point or an end, or the rays there that have these weights.
#[inline(always)]
pub fn resume<S: Simd>(simd: S, (point, payload): &(PathPoint, RayPayload), weights: Option<&Weights>) -> RayPacket<S> {
    let mut rays = point.rays(simd, weights);
    rays.direction = rays.direction.renormalize();
    payload.ray_packet(rays, weights)
}

impl PathPoint {
    #[inline(always)]
    pub fn of<S: Simd>(rays: &Rays<S>) -> Self {
        let mut point = Self::default();
        point.position.set(rays.position);
        point.direction.set(rays.direction);
        point.length.set(rays.length);
        point
    }

    /// The samples themselves, or the rays that have these weights.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S, weights: Option<&Weights>) -> Rays<S> {
        let ([x, y, z], [dx, dy, dz]) = (&self.position.0, &self.direction.0);
        let mut rays = Rays::new(
            V3 { x: mix(simd, weights, x), y: mix(simd, weights, y), z: mix(simd, weights, z) },
            V3 { x: mix(simd, weights, dx), y: mix(simd, weights, dy), z: mix(simd, weights, dz) },
        );
        rays.length = mix(simd, weights, &self.length);
        rays
    }
}

impl RayPayload {
    #[inline(always)]
    fn of<S: Simd>(ray_packet: &RayPacket<S>) -> Self {
        let (scene_id, crossings) = (ray_packet.scene_id[0], ray_packet.crossings[0]);
        Self { shift: Lanes(ray_packet.shift.to_array()), steps: ray_packet.steps[0], scene_id, crossings }
    }

    #[inline(always)]
    pub fn ray_packet<S: Simd>(&self, rays: Rays<S>, weights: Option<&Weights>) -> RayPacket<S> {
        let simd = rays.length.simd;
        let (shift, steps) = (mix(simd, weights, &self.shift), splat(simd, self.steps));
        RayPacket { rays, shift, steps, scene_id: [self.scene_id; LANES], crossings: [self.crossings; LANES] }
    }
}

#[inline(always)]
fn mix<S: Simd>(simd: S, weights: Option<&Weights>, samples: &Lanes) -> F<S> {
    match weights {
        Some(weights) => interpolate(simd, weights, &samples.0),
        None => samples.get(simd),
    }
}
