//! Central differences, and Simpson's rule.

use glam::DVec3;

const STEP: f64 = 1e-5;

pub fn derivative(function: impl Fn(f64) -> f64, at: f64) -> f64 {
    (function(at + STEP) - function(at - STEP)) / (2.0 * STEP)
}

pub fn gradient(function: impl Fn(DVec3) -> f64, at: DVec3) -> DVec3 {
    DVec3::AXES.map(|axis| derivative(|t| function(at + axis * t), 0.0)).into()
}

pub fn integral(function: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    const PIECES: u32 = 400;
    let width = (to - from) / f64::from(PIECES);
    let piece = |start: f64| function(start) + 4.0 * function(start + width / 2.0) + function(start + width);
    (0..PIECES).map(|index| piece(from + f64::from(index) * width)).sum::<f64>() * width / 6.0
}

/// How much a function with this gradient grows from one point to another.
pub fn rise(gradient: impl Fn(DVec3) -> DVec3, from: DVec3, to: DVec3) -> f64 {
    integral(|t| gradient(from.lerp(to, t)).dot(to - from), 0.0, 1.0)
}
