//! The ray law, by classical Runge–Kutta with step doubling, and sums along a step.

use glam::DVec3;

/// The most that one step may add to the direction's error, in radians.
const STEP_ERROR: f64 = 1e-9;

/// The most that a path may stray from its chords, as a share of its length.
const SAG: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct State {
    pub position: DVec3,
    pub direction: DVec3,
}

pub struct Step {
    pub end: State,
    pub length: f64,
    /// A good length to try next.
    pub next: f64,
}

/// The longest accurate step of at most `length`, for a ray that has come `travelled` so far.
/// `bend` takes a position and a direction.
pub fn adaptive_step(
    bend: &impl Fn(DVec3, DVec3) -> DVec3,
    start: State,
    mut length: f64,
    travelled: f64,
    shortest: f64,
) -> Step {
    loop {
        let whole = runge_kutta(bend, start, length);
        let middle = runge_kutta(bend, start, length / 2.0);
        let end = runge_kutta(bend, middle, length / 2.0);
        let error = whole.direction.distance(end.direction) / STEP_ERROR;
        let sag = middle.position.distance(start.position.midpoint(end.position)) / (SAG * (travelled + length));
        let factor = (0.9 * error.powf(-0.2).min(sag.powf(-0.5))).clamp(0.2, 4.0);
        if (error <= 1.0 && sag <= 1.0) || length <= shortest {
            return Step { end, length, next: (length * factor).max(shortest) };
        }
        length *= if factor < 1.0 { factor } else { 0.5 };
    }
}

pub fn runge_kutta(bend: &impl Fn(DVec3, DVec3) -> DVec3, start: State, h: f64) -> State {
    let State { position: p, direction: d1 } = start;
    let turn = |position: DVec3, direction: DVec3| bend(position, direction).reject_from(direction);
    let k1 = turn(p, d1);
    let d2 = d1 + k1 * (h / 2.0);
    let k2 = turn(p + d1 * (h / 2.0), d2);
    let d3 = d1 + k2 * (h / 2.0);
    let k3 = turn(p + d2 * (h / 2.0), d3);
    let d4 = d1 + k3 * h;
    let k4 = turn(p + d3 * h, d4);
    State {
        position: p + (d1 + 2.0 * (d2 + d3) + d4) * (h / 6.0),
        direction: (d1 + (k1 + 2.0 * (k2 + k3) + k4) * (h / 6.0)).normalize_or(d1),
    }
}

/// The integral of a positive function over part of 0 to 1, by Gauss–Legendre quadrature on parts in which it is nearly
/// straight.
pub fn quadrature(function: &impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
    let [before, at, after] = [-1.0, 0.0, 1.0].map(|side| function(middle + side * half * 0.6f64.sqrt()));
    if (before + after - 2.0 * at).abs() > 2e-4 * at && half > 0.01 {
        return quadrature(function, from, middle) + quadrature(function, middle, to);
    }
    half * (5.0 * (before + after) + 8.0 * at) / 9.0
}
