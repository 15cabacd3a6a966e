//! Follows the rays of an eye that is near a horizon, or inside it, back to where the ordinary tracer can go on.
//!
//! With `q = E + p_ρ` in [ingoing](crate::ingoing) coordinates, and in Mino time, light obeys `ρ' = Δq − P` and
//! `q' = 2ρEq − (ρ − 1) q²`, where `P = E (ρ² + a²) − aL`. The hole turns it about +Y at `a (q − E)`. Nothing in that is
//! singular where light falls through the horizon.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::polar_acceleration;
use geodesic_simd::{F, Mask, V3, sin_cos_turns, splat};
use glam::{DMat4, DVec3, Mat3A, Mat4, Vec3A};

use crate::eye_rays::{EyeRays, arriving};
use crate::hole_frame::HoleFrame;
use crate::ingoing::{angle_shift, near_radius};

const MOST_STEPS: u32 = 400;
/// A ray has arrived when its `ρ` is this close to the near radius.
const LANDING: f32 = 4e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearEye {
    pub(crate) hole: HoleFrame,
    /// In ingoing coordinates.
    pub(crate) place: DVec3,
    /// Its frame there, with lower indices. Its axes stand for the world's.
    pub(crate) frame: DMat4,
}

/// What changes along sixteen rays.
#[derive(Clone, Copy)]
struct State<S: Simd> {
    rho: F<S>,
    q: F<S>,
    place: V3<S>,
    velocity: V3<S>,
    turn: F<S>,
    time: F<S>,
}

/// What does not.
struct Constants<S: Simd> {
    spin: f32,
    energy: F<S>,
    /// `a²E − aL`
    rest_of_p: F<S>,
}

impl<S: Simd> State<S> {
    #[inline(always)]
    fn add_scaled(&self, rates: &Self, step: F<S>) -> Self {
        Self {
            rho: rates.rho.mul_add(step, self.rho),
            q: rates.q.mul_add(step, self.q),
            place: self.place.add_scaled(rates.place, step),
            velocity: self.velocity.add_scaled(rates.velocity, step),
            turn: rates.turn.mul_add(step, self.turn),
            time: rates.time.mul_add(step, self.time),
        }
    }
}

impl<S: Simd> Constants<S> {
    #[inline(always)]
    fn p(&self, rho: F<S>) -> F<S> {
        (rho * rho).mul_add(self.energy, self.rest_of_p)
    }

    #[inline(always)]
    fn rates(&self, &State { rho, q, place, velocity, .. }: &State<S>) -> State<S> {
        let (a, energy) = (self.spin, self.energy);
        State {
            rho: rho.mul_add(rho - 2.0, a * a) * q - self.p(rho),
            q: q * (rho * energy * 2.0 - (rho - 1.0) * q),
            place: velocity,
            velocity: polar_acceleration(place, velocity, energy * energy * (a * a)),
            turn: (q - energy) * a,
            time: rho.mul_add(rho, place.y * place.y * (a * a)) * energy + rho * q * 2.0,
        }
    }

    /// By classical Runge–Kutta. `first` are the rates at the start.
    #[inline(always)]
    fn step(&self, state: &State<S>, first: &State<S>, step: F<S>) -> State<S> {
        let (half, third, sixth) = (step * 0.5, step / 3.0, step / 6.0);
        let second = self.rates(&state.add_scaled(first, half));
        let middle = self.rates(&state.add_scaled(&second, half));
        let last = self.rates(&state.add_scaled(&middle, step));
        state.add_scaled(first, sixth).add_scaled(&second, third).add_scaled(&middle, third).add_scaled(&last, sixth)
    }
}

/// A [`NearEye`], made ready for a frame's rays.
#[derive(Clone, Copy)]
pub struct NearRays {
    spin: f32,
    momentum: Mat4,
    place: Vec3A,
    rho: f32,
    /// The `ρ` of the horizon, of the innermost orbit of light, and of the hand-over.
    radii: [f32; 3],
    /// The quasi-isotropic radius of the hand-over, and the angle that turns a place there into those coordinates.
    end: (f32, f32),
    to_world: Mat3A,
    /// From the eye.
    center: Vec3A,
    mass: f32,
    step: f32,
}

impl NearRays {
    pub fn new(NearEye { hole, place, frame }: &NearEye, eye: DVec3, tolerance: f32) -> Self {
        let (kerr, near) = (hole.kerr, near_radius(hole.kerr));
        let photon_orbit = 2.0 + 2.0 * (2.0 / 3.0 * (-kerr.spin.abs()).acos()).cos();
        Self {
            spin: kerr.spin as f32,
            momentum: frame.as_mat4(),
            place: place.normalize().as_vec3a(),
            rho: place.length() as f32,
            radii: [kerr.horizons().1, photon_orbit, near].map(|it| it as f32),
            end: (kerr.radius(near) as f32, -angle_shift(kerr, near) as f32),
            to_world: hole.world_from_unit.matrix3.as_mat3().into(),
            center: (hole.world_from_unit.translation - eye).as_vec3a(),
            mass: hole.mass as f32,
            step: 1.2 * tolerance.min(0.004).sqrt().sqrt(),
        }
    }

    /// No ray starts further than this from the eye.
    pub fn reach(&self) -> f32 {
        self.center.length() + 2.0 * self.end.0 * self.mass
    }

    /// Light that did not come from outside starts at the hole's centre, where the tracer absorbs it.
    #[inline(never)]
    #[simd]
    pub fn follow<S: Simd>(&self, simd: S, directions: V3<S>) -> EyeRays<S> {
        let (a, zero, place) = (self.spin, splat(simd, 0.0), V3::splat(simd, self.place));
        let (momentum, lower_time) = arriving(&self.momentum, directions);
        let (energy, radial) = (-lower_time, momentum.dot(place));
        let velocity = momentum.add_scaled(place, -radial) * splat(simd, self.rho);
        let angular_momentum = velocity.dot(place.around_y());
        let constants = Constants { spin: a, energy, rest_of_p: (energy * a - angular_momentum) * a };
        let mut state = State { rho: zero + self.rho, q: radial + energy, place, velocity, turn: zero, time: zero };

        let [horizon, _, near] = self.radii;
        let sin2 = 1.0 - self.place.y * self.place.y;
        let carter = velocity.dot(velocity) + energy * (energy * (a * a * sin2) - angular_momentum * (2.0 * a));
        let (p, delta) = (constants.p(zero + near), near * (near - 2.0) + a * a);
        let mut can_arrive = energy.simd_gt(1e-6) & p.simd_gt(0.0) & (p * p).simd_gt(carter * delta);
        if self.rho < horizon {
            can_arrive &= constants.p(zero + horizon).simd_gt(0.0);
        }
        let arrived = self.go_back(&constants, &mut state, can_arrive);

        let (place, (radius, turn)) = (state.place.normalize(), self.end);
        let rise = -(p * p - carter * delta).max(1e-12).sqrt() * delta.sqrt().recip();
        let heading = state.velocity.add_scaled(place, rise).add_scaled(place.around_y(), (p / delta - energy) * a);
        let (sin, cos) = sin_cos_turns((state.turn + turn) * TAU.recip());
        let offset = (place.turned_about_y(sin, cos) * splat(simd, radius)).transformed(&self.to_world);
        let back = (heading.turned_about_y(sin, cos) * splat(simd, -1.0)).transformed(&self.to_world);
        let center = V3::splat(simd, self.center);
        EyeRays {
            origins: V3::select(arrived, center + offset, center),
            directions: V3::select(arrived, back.normalize_or(directions), directions),
            shift: arrived.select(energy.recip(), zero + 1.0),
            delay: arrived.select(state.time * -self.mass, zero),
        }
    }

    /// Returns the rays that reach the near radius.
    #[inline(always)]
    fn go_back<S: Simd>(&self, constants: &Constants<S>, state: &mut State<S>, mut open: Mask<S>) -> Mask<S> {
        let ([_, photon_orbit, near], a, zero) = (self.radii, self.spin.abs(), splat(state.rho.simd, 0.0));
        for _ in 0..MOST_STEPS {
            let (rates, left) = (constants.rates(state), -state.rho + near);
            let is_falling = rates.rho.simd_lt(0.0);
            // Light that rises in there has come from the horizon.
            open &= is_falling | state.rho.simd_gt(photon_orbit);
            let moving = open & !(is_falling & left.abs().simd_lt(LANDING));
            if moving.all_false() {
                break;
            }
            let by_energy = state.rho.mul_add(2.0, a) * constants.energy;
            let pace = state.velocity.length() + by_energy + state.q.abs() * ((state.rho - 1.0).abs() + a);
            let step = pace.recip() * self.step;
            let step = is_falling.select(step.min(left / -rates.rho), step);
            *state = constants.step(state, &rates, moving.select(-step, zero));
        }
        open & (state.rho - near).abs().simd_lt(LANDING)
    }
}
