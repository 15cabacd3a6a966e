//! A massive body's geodesic round a black hole, and the axes that it carries as gyroscopes do.
//!
//! It is integrated in [ingoing](crate::ingoing) coordinates by classical Runge–Kutta. The steps depend only on the
//! start, so the state at a time does not depend on which times were asked for before.

use geodesic_optics::Kerr;
use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

use crate::hole_frame::HoleFrame;
use crate::ingoing::{angle_shift, from_isotropic, inverse_metric, near_radius, time_shift, to_isotropic};
use crate::lorentz::{SpeedError, boost, velocity_of};
use crate::near_eye::NearEye;
use crate::observer::Observer;
use crate::zamo::Zamo;

/// A step moves the body by about this share of its radius.
const STEP: f64 = 0.015;
const STEPS_BETWEEN_CHECKPOINTS: u32 = 256;
/// The most new steps that one question may take.
const MOST_STEPS: u32 = 400_000;
/// The path ends this share of the way from the inner horizon, or the singularity, to the outer horizon.
const LAST_SHARE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FallError {
    #[error(transparent)]
    Speed(#[from] SpeedError),
    #[error("it starts {distance:.4} m from the black hole's centre, and the horizon is at {horizon:.4} m")]
    InsideHorizon { distance: f64, horizon: f64 },
    #[error("that is more than about 900 orbits past the latest time so far. Go there in smaller jumps")]
    TooFar,
}

/// The body after a whole number of steps, or between two.
#[derive(Clone, Copy)]
struct Point {
    proper_time: f64,
    event: DVec4,
    /// Its frame, with lower indices.
    frame: DMat4,
    /// Inside the near radius, where no ZAMO can tell: its turn when it came in.
    last_turn: DMat3,
    has_ended: bool,
}

pub struct FreeFall {
    hole: HoleFrame,
    /// Some of the points so far, from the first, and the one that was last reached with its number.
    checkpoints: Vec<Point>,
    latest: (u32, Point),
}

/// In the world's metres and axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FallState {
    /// It is less than what was asked for once the path has ended.
    pub proper_time: f64,
    /// The time of a far clock. It is infinite inside the horizon.
    pub coordinate_time: f64,
    /// Boyer–Lindquist.
    pub radius: f64,
    pub position: DVec3,
    /// As a ZAMO measures it. Inside the horizon there is none.
    pub velocity: Option<DVec3>,
    /// How its axes have turned since the start.
    pub turn: DMat3,
    pub has_ended: bool,
    /// What an eye that it carries is.
    pub observer: Observer,
}

impl FreeFall {
    /// `velocity` is what a ZAMO at the world point `start` measures.
    pub fn new(hole: HoleFrame, start: DVec3, velocity: DVec3) -> Result<Self, FallError> {
        let (kerr, x) = (hole.kerr, hole.to_unit(start));
        SpeedError::check(velocity)?;
        if x.length() <= kerr.horizon() * (1.0 + 1e-4) {
            let (distance, horizon) = (x.length() * hole.mass, kerr.horizon() * hole.mass);
            return Err(FallError::InsideHorizon { distance, horizon });
        }
        let (place, jacobian) = from_isotropic(kerr, x);
        let frame = jacobian * Zamo::at(kerr, x).frame * boost(hole.axes.transpose() * velocity);
        let first = Point {
            proper_time: 0.0,
            event: place.extend(time_shift(kerr, place.length())),
            frame: inverse_metric(kerr, place).inverse() * frame,
            last_turn: DMat3::IDENTITY,
            has_ended: false,
        };
        Ok(Self { hole, checkpoints: vec![first], latest: (0, first) })
    }

    /// `proper_time` is in metres of light, and is not negative.
    pub fn state_at(&mut self, proper_time: f64) -> Result<FallState, FallError> {
        let (kerr, wanted) = (self.hole.kerr, proper_time / self.hole.mass);
        let index = self.checkpoints.partition_point(|it| it.proper_time <= wanted).max(1) - 1;
        let checkpoint = (index as u32 * STEPS_BETWEEN_CHECKPOINTS, self.checkpoints[index]);
        if self.latest.1.proper_time > wanted || self.latest.0 < checkpoint.0 {
            self.latest = checkpoint;
        }
        for _ in 0..MOST_STEPS {
            let (count, point) = self.latest;
            let step = point.step_length(kerr);
            if point.has_ended {
                return Ok(self.state(&point, point.proper_time * self.hole.mass));
            } else if point.proper_time + step > wanted {
                return Ok(self.state(&point.after(kerr, wanted - point.proper_time), proper_time));
            }
            self.latest = (count + 1, point.after(kerr, step));
            if count + 1 == self.checkpoints.len() as u32 * STEPS_BETWEEN_CHECKPOINTS {
                self.checkpoints.push(self.latest.1);
            }
        }
        Err(FallError::TooFar)
    }

    /// World points along the path from its start, until it ends, has gone `turns` times round the hole, or is far
    /// further out than it started.
    pub fn path(&self, turns: f64) -> Vec<DVec3> {
        let (kerr, first) = (self.hole.kerr, self.checkpoints[0]);
        let furthest = (10.0 * first.place().length()).max(100.0);
        let goes_on = |point: &&Point| !point.has_ended && point.place().length() < furthest;
        let next = |point: &Point| Some(point).filter(goes_on).map(|it| it.after(kerr, it.step_length(kerr)));
        let (mut swept, mut before) = (0.0, first.place());
        let is_early = |point: &Point| {
            swept += std::mem::replace(&mut before, point.place()).angle_between(point.place());
            swept <= turns * std::f64::consts::TAU
        };
        let points = std::iter::successors(Some(first), next).take_while(is_early).take(MOST_STEPS as usize / 8);
        points.map(|it| self.position(it.place())).collect()
    }

    /// See [`to_isotropic`].
    fn winding_radius(&self) -> f64 {
        near_radius(self.hole.kerr).min(self.checkpoints[0].place().length())
    }

    fn position(&self, place: DVec3) -> DVec3 {
        self.hole.world_from_unit.transform_point3(to_isotropic(self.hole.kerr, place, self.winding_radius()))
    }

    fn state(&self, point: &Point, proper_time: f64) -> FallState {
        let (hole, place) = (self.hole, point.place());
        let (kerr, rho) = (hole.kerr, place.length());
        let (is_outside, is_near) = (rho > kerr.horizons().1, rho < near_radius(kerr));
        let far_time = |rho: f64| (point.event.w - time_shift(kerr, rho)) * hole.mass;
        // It is turned about the axis as the position is.
        let unwound =
            || DMat3::from_rotation_y(angle_shift(kerr, rho) - angle_shift(kerr, rho.max(self.winding_radius())));
        let velocity = is_outside.then(|| hole.axes * unwound() * velocity_of(&point.seen_by_zamo(kerr)));
        let turn = point.turn(kerr);
        let lead = far_time(rho.max(near_radius(kerr))) - proper_time;
        let observer = match velocity.filter(|_| !is_near) {
            Some(velocity) => Observer::Moving { boost: boost(velocity), lead },
            None => {
                let frame = point.frame * DMat4::from_mat3(turn.transpose()) * hole.to_world_axes().transpose();
                Observer::NearHorizon { eye: NearEye { hole, place, frame }, lead }
            }
        };
        FallState {
            proper_time,
            coordinate_time: if is_outside { far_time(rho) } else { f64::INFINITY },
            radius: rho * hole.mass,
            position: self.position(place),
            velocity,
            turn: hole.axes * turn * hole.axes.transpose(),
            has_ended: point.has_ended,
            observer,
        }
    }
}

fn last_radius(kerr: Kerr) -> f64 {
    let (inner, outer) = kerr.horizons();
    inner + LAST_SHARE * (outer - inner)
}

impl Point {
    fn place(&self) -> DVec3 {
        self.event.truncate()
    }

    /// Its frame in that of the ZAMO there. It must be outside the horizon.
    fn seen_by_zamo(&self, kerr: Kerr) -> DMat4 {
        let x = to_isotropic(kerr, self.place(), 0.0);
        let zamo = from_isotropic(kerr, x).1 * Zamo::at(kerr, x).frame;
        DMat4::from_diagonal(DVec4::new(1.0, 1.0, 1.0, -1.0)) * zamo.transpose() * self.frame
    }

    /// What is left of its frame without its velocity.
    fn turn(&self, kerr: Kerr) -> DMat3 {
        if self.place().length() < near_radius(kerr) {
            return self.last_turn;
        }
        let frame = self.seen_by_zamo(kerr);
        let turn = DMat3::from_mat4(boost(-velocity_of(&frame)) * frame);
        DMat3::from_quat(DQuat::from_mat3(&turn).normalize())
    }

    fn step_length(&self, kerr: Kerr) -> f64 {
        let (rho, rate) = (self.place().length(), inverse_metric(kerr, self.place()) * self.frame.w_axis);
        // The rate of the time grows without end on a path that meets the inner horizon's other side.
        let speed = rate.truncate().length().max(rate.w.abs() / rho.max(1.0).sqrt());
        let (step, fall) = (STEP * rho / speed, -rate.truncate().dot(self.place()) / rho);
        if fall > 0.0 { step.min((rho - last_radius(kerr)) / fall) } else { step }
    }

    fn after(&self, kerr: Kerr, step: f64) -> Self {
        let rates = |share: f64, (event, frame): (DVec4, DMat4)| {
            transport(kerr, (self.event + event * (share * step)).truncate(), &(self.frame + frame * (share * step)))
        };
        let first = transport(kerr, self.place(), &self.frame);
        let second = rates(0.5, first);
        let third = rates(0.5, second);
        let fourth = rates(1.0, third);
        let event = self.event + (first.0 + 2.0 * (second.0 + third.0) + fourth.0) * (step / 6.0);
        let frame = self.frame + (first.1 + (second.1 + third.1) * 2.0 + fourth.1) * (step / 6.0);
        // A body that leaves for good ends where the world's coordinates do.
        if !(frame.is_finite() && event.truncate().length() < 1e15) {
            return Self { has_ended: true, ..*self };
        }
        let rho = event.truncate().length();
        Self {
            proper_time: self.proper_time + step,
            event,
            frame,
            last_turn: if rho < near_radius(kerr) { self.turn(kerr) } else { self.last_turn },
            has_ended: rho < last_radius(kerr) * (1.0 + 1e-6),
        }
    }
}

/// The rates of the event and of the frame, which is carried parallel to itself along its own four-velocity.
fn transport(kerr: Kerr, place: DVec3, frame: &DMat4) -> (DVec4, DMat4) {
    let (inverse, reach) = (inverse_metric(kerr, place), 2e-5 * place.length());
    let slopes = DVec3::AXES.map(|axis| {
        (inverse_metric(kerr, place + axis * reach) - inverse_metric(kerr, place - axis * reach)) * (0.5 / reach)
    });
    let (metric, velocity) = (inverse.inverse(), inverse * frame.w_axis);
    let along_path = slopes[0] * velocity.x + slopes[1] * velocity.y + slopes[2] * velocity.z;
    let [x, y, z] = slopes.map(|slope| slope * frame.w_axis);
    let rate = |lower: DVec4| {
        let upper = inverse * lower;
        let gradient = DVec4::new(x.dot(lower), y.dot(lower), z.dot(lower), 0.0);
        (gradient + metric * (along_path * lower - x * upper.x - y * upper.y - z * upper.z)) * -0.5
    };
    (velocity, DMat4::from_cols(rate(frame.x_axis), rate(frame.y_axis), rate(frame.z_axis), rate(frame.w_axis)))
}
