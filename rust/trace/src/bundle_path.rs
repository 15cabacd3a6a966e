//! The way that a square of rays takes, as found by sixteen samples.

use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Status;
use glam::Vec2;

use super::discs::plates;
use super::flight::Flight;
use super::layout::{Layout, MIDDLE, Weights, check_weights, interpolate_vector};
use super::tracer::{is_clear, leave_scene, may_hit};
use crate::intersect::interpolate;
use crate::lanes::{ALL, F, LANES, Lanes, Lanes3, V3, close_recip, splat};
use crate::stage::Stage;
use crate::transport::{Pieces, Rays, Scope, Surroundings, advance, coast};

/// A square that is larger than a tile gets this share of the error that interpolation may have.
const WIDE_SHARE: f32 = 0.25;

/// The same for a fork, whose errors a lens that comes after it may magnify.
const FORK_SHARE: f32 = 0.02;

/// The samples at one point of their way.
#[derive(Clone, Copy, Default)]
pub struct Station {
    pub position: Lanes3,
    direction: Lanes3,
    pub length: Lanes,
}

/// What rays carry besides their place. See [`Flight`].
#[derive(Clone, Copy, Default)]
pub struct Papers {
    shift: Lanes,
    steps: f32,
    pub world: u8,
    crossings: u8,
}

/// A chord on which rays may meet something.
pub struct Leg {
    pub ends: [Station; 2],
    pub papers: Papers,
    pub has_triangles: bool,
    pub has_discs: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Open,
    /// The rays between the samples can no longer be interpolated.
    Parted,
    Ended(Status),
}

#[derive(Default)]
pub struct Course {
    pub legs: Vec<Leg>,
    /// The small fields near its last step. A wide course parts where there are any.
    pub small: Vec<usize>,
    pub fate: Fate,
    /// Where it ended, if it has.
    pub end: (Station, Papers),
    /// The last place from which smaller squares could go on as well as from the camera.
    pub fork: Option<(Station, Papers)>,
    /// Whether that may yet be further on.
    is_tight: bool,
    is_wide: bool,
    around: Surroundings,
}

impl Course {
    /// `middle` is a place on the film.
    #[inline(always)]
    pub fn launch<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], middle: Vec2, layout: &Layout) -> Flight<S> {
        let (flight, stuck) = Flight::launch(simd, stages, middle, layout);
        let is_alike = flight.crossings == [flight.crossings[0]; LANES] && flight.world == [flight.world[0]; LANES];
        self.fate = if stuck == 0 && is_alike { Fate::Open } else { Fate::Parted };
        (self.fork, self.is_wide, self.is_tight) = (None, layout.is_wide(), !layout.is_wide());
        self.around.forget();
        self.legs.clear();
        flight
    }

    /// Starts from the fork of a wider course, whose samples give its own by `weights`.
    #[inline(always)]
    pub fn branch<S: Simd>(&mut self, simd: S, fork: &(Station, Papers), weights: &Weights) -> Flight<S> {
        let flight = resume(simd, fork, Some(weights));
        self.fork = Some((Station::of(&flight.rays), Papers::of(&flight)));
        (self.fate, self.is_wide, self.is_tight) = (Fate::Open, false, true);
        self.around.forget();
        flight
    }

    /// Flies on until it has another leg, or its fate.
    #[inline(never)]
    #[simd]
    pub fn extend<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], flight: &mut Flight<S>) {
        let known = self.legs.len();
        while self.fate == Fate::Open && self.legs.len() == known {
            self.fate = self.step(simd, stages, flight).unwrap_or(Fate::Parted);
        }
        if let Fate::Ended(_) = self.fate {
            self.end = (Station::of(&flight.rays), Papers::of(flight));
        }
    }

    /// `None` if the samples part.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], flight: &mut Flight<S>) -> Option<Fate> {
        let stage = &stages[usize::from(flight.world[0])];
        let (medium, target) = (stage.medium, stage.target());
        let budget = medium.accuracy.budget * f32::from(flight.crossings[0] + 1);
        if flight.steps[0] >= budget || stage.cancelled.load(Ordering::Relaxed) {
            return Some(Fate::Ended(Status::Exhausted));
        }
        let scope = Scope::Bundle(MIDDLE);
        if let Some(steps) = coast(medium, &mut self.around, &mut flight.rays, ALL, scope, &stage.geometry) {
            flight.steps += steps;
            let error = self.positions_fit(stage, &flight.rays)?;
            self.move_fork(stage, flight, error, Fate::Open);
            return Some(Fate::Open);
        }
        let before = flight.rays;
        let ended = advance(simd, stage.scene, medium, &mut self.around, &mut flight.rays, ALL, scope)?;
        if ended.absorbed != 0 {
            return Some(Fate::Ended(Status::Absorbed));
        }
        if ended.crossing != 0 {
            self.around.forget();
            if flight.cross(stages, ALL, ended.wormhole) != 0 {
                return Some(Fate::Ended(Status::Exhausted));
            }
            self.positions_fit(&stages[usize::from(flight.world[0])], &flight.rays)?;
            return Some(Fate::Open);
        }
        if self.is_wide && self.around.has_detail_within(medium, flight.rays.position.relative_to(MIDDLE)) {
            return None;
        }
        if self.around.may_straddle_hole(medium, flight.rays.position, MIDDLE) {
            return None;
        }
        flight.steps += 1.0;
        let (mut after, mut fate) = (flight.rays, Fate::Open);
        if ended.escaped != 0 {
            fate = Fate::Ended(Status::Escaped);
            fits(after.direction, splat(simd, self.share() * medium.accuracy.direction_error))?;
            let small_fields = medium.has_small_fields().then_some(medium.extent);
            let Some(end) = leave_scene(&target, &after, ALL, small_fields) else { return Some(fate) };
            after = end;
        }
        self.around.gather_small(stage.scene, medium, [&before, &after], &mut self.small);
        // A small field magnifies the errors of the rays that it takes.
        if self.is_wide && !self.small.is_empty() {
            return None;
        }
        let is_alone = self.small.is_empty() && (ended.extra_chords > 0 || stage.scene.instances.discs.is_empty());
        if is_alone && is_clear(&target, [&before, &after], ended.extra_chords > 0, ALL) {
            let error = self.positions_fit(stage, &after)?;
            self.move_fork(stage, flight, error, fate);
            return Some(fate);
        }
        let mut error = splat(simd, 0.0);
        let (pieces, mut start) = (Pieces::new(&before, &after, ended.extra_chords, MIDDLE), before);
        for piece in 1..=pieces.count {
            let end = pieces.end(piece);
            error = self.positions_fit(stage, &end)?;
            let (has_triangles, mut has_discs) = (may_hit(&target, &start, &end, ALL), false);
            for plate in plates(stage) {
                has_discs |= plate.may_part(&start, &end);
            }
            if has_triangles || has_discs || !self.small.is_empty() {
                let (ends, papers) = ([Station::of(&start), Station::of(&end)], Papers::of(flight));
                self.legs.push(Leg { ends, papers, has_triangles, has_discs });
            }
            start = end;
        }
        self.move_fork(stage, flight, error, fate);
        Some(fate)
    }

    /// `error` is what [`positions_fit`](Self::positions_fit) gave.
    #[inline(always)]
    fn move_fork<S: Simd>(&mut self, stage: &Stage<'_>, flight: &Flight<S>, error: F<S>, fate: Fate) {
        if self.is_tight && fate == Fate::Open {
            let (rays, allowed) = (&flight.rays, FORK_SHARE * stage.medium.accuracy.position_error);
            let errors = misfit(rays.direction).mul_add(0.25, error * close_recip(rays.length * rays.length));
            self.is_tight = errors.simd_le(allowed * allowed).all_true();
            if self.is_tight {
                self.fork = Some((Station::of(rays), Papers::of(flight)));
            }
        }
    }

    #[inline(always)]
    fn positions_fit<S: Simd>(&self, stage: &Stage<'_>, rays: &Rays<S>) -> Option<F<S>> {
        let (error, rounding) = (self.share() * stage.medium.accuracy.position_error, rays.position.magnitude() * 1e-6);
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

/// The samples at a fork or an end, or the rays there that have these weights.
#[inline(always)]
pub fn resume<S: Simd>(simd: S, (station, papers): &(Station, Papers), weights: Option<&Weights>) -> Flight<S> {
    let mut rays = station.rays(simd, weights);
    rays.direction = rays.direction.renormalize();
    papers.flight(rays, weights)
}

impl Station {
    #[inline(always)]
    fn of<S: Simd>(rays: &Rays<S>) -> Self {
        let mut station = Self::default();
        station.position.set(rays.position);
        station.direction.set(rays.direction);
        station.length.set(rays.length);
        station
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

impl Papers {
    #[inline(always)]
    fn of<S: Simd>(flight: &Flight<S>) -> Self {
        let (world, crossings) = (flight.world[0], flight.crossings[0]);
        Self { shift: Lanes(flight.shift.to_array()), steps: flight.steps[0], world, crossings }
    }

    #[inline(always)]
    pub fn flight<S: Simd>(&self, rays: Rays<S>, weights: Option<&Weights>) -> Flight<S> {
        let simd = rays.length.simd;
        let (shift, steps) = (mix(simd, weights, &self.shift), splat(simd, self.steps));
        Flight { rays, shift, steps, world: [self.world; LANES], crossings: [self.crossings; LANES] }
    }
}

#[inline(always)]
fn mix<S: Simd>(simd: S, weights: Option<&Weights>, samples: &Lanes) -> F<S> {
    match weights {
        Some(weights) => interpolate(simd, weights, &samples.0),
        None => samples.get(simd),
    }
}
