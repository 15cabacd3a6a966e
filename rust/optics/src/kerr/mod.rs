//! Light and circular orbits round a spinning hole, in quasi-isotropic coordinates and in units of its mass.
//!
//! With `k = Y × x`, `L = k·p` and `U = (E (ρ² + a²) − aL) / √Δ`, rays keep the Hamiltonian
//! `½ (r²|p|² − 2aEL + a²E² sin²θ − U²)` at zero, and so move at `ẋ = r² p + c k`, where `c = a (U/√Δ − E)`.
//! Light from outside the ergosphere has `E > 0`, and for that the velocity decides the momentum. So a ray needs no
//! more state than in any other field.

mod lanes;
mod light;
mod plunge;

use std::f64::consts::TAU;

use glam::DVec3;
pub use lanes::KerrLanes;
pub use light::LightLanes;
pub use plunge::{Plunge, polar_acceleration};

/// Beyond this the horizon shrinks towards a point, which no ray reaches.
pub const MAX_SPIN: f32 = 0.998;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kerr {
    /// `a/M`, right-handed about +Y.
    pub spin: f64,
}

/// The constants of a ray that has a given velocity.
pub struct Motion {
    pub energy: f64,
    /// About +Y.
    pub angular_momentum: f64,
    /// `c/a`
    drag: f64,
}

/// A circular orbit in the equator, right-handed about +Y.
pub struct CircularOrbit {
    pub angular_velocity: f64,
    /// `dt/dτ`
    pub time_rate: f64,
}

impl Kerr {
    /// The same hole, with time run backward.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { spin: -self.spin }
    }

    pub fn horizon(self) -> f64 {
        0.5 * (1.0 - self.spin * self.spin).sqrt()
    }

    /// The `ρ` of the inner horizon, and of the outer one.
    pub fn horizons(self) -> (f64, f64) {
        (1.0 - 2.0 * self.horizon(), 1.0 + 2.0 * self.horizon())
    }

    /// The Boyer–Lindquist radius.
    pub fn rho(self, r: f64) -> f64 {
        r + 1.0 + 0.25 * (1.0 - self.spin * self.spin) / r
    }

    /// The inverse of [`rho`](Self::rho), outside the horizon.
    pub fn radius(self, rho: f64) -> f64 {
        0.5 * (rho - 1.0 + (rho * (rho - 2.0) + self.spin * self.spin).max(0.0).sqrt())
    }

    /// `√Δ`, in a form that keeps its digits at the horizon.
    pub fn root_delta(self, r: f64) -> f64 {
        r - self.horizon().powi(2) / r
    }

    /// The rate of a clock at rest. Zero in the ergosphere, where there is none.
    pub fn lapse(self, x: DVec3) -> f64 {
        let r = x.length();
        if r <= self.horizon() {
            return 0.0;
        }
        let rho = self.rho(r);
        (1.0 - 2.0 * rho / (rho * rho + (self.spin * x.y / r).powi(2))).max(0.0).sqrt()
    }

    pub fn motion(self, x: DVec3, velocity: DVec3) -> Motion {
        let (a, r2) = (self.spin, x.length_squared());
        let (rho, cos2) = (self.rho(r2.sqrt()), x.y * x.y / r2);
        let sigma = rho * rho + a * a * cos2;
        let (z, speed2) = (2.0 * rho / sigma, velocity.length_squared() / r2);
        let swirl = DVec3::Y.cross(x).dot(velocity) / r2;
        let along = a * swirl;
        // Only another field can turn a ray to where no light can go. It is then the nearest that light can be.
        let e = (along * along + (sigma - 2.0 * rho) * speed2).max(0.0).sqrt();
        // The second form is 0/0 on the ergosphere's surface, which only rays that go with the spin cross.
        let drag = if along > 0.0 {
            (z * z * speed2 - along * along * (1.0 + z) / sigma) / (z * e + along)
        } else {
            (z * e - along) / (sigma - 2.0 * rho).max(1e-9)
        };
        Motion { energy: e / sigma, angular_momentum: swirl - a * drag * (1.0 - cos2), drag }
    }

    /// The coordinate time that light takes for a unit of coordinate length. Without spin it is `n`.
    pub fn slowness(self, x: DVec3, direction: DVec3) -> f64 {
        let Motion { energy, angular_momentum, drag } = self.motion(x, direction.normalize());
        let (a, rho, sin2) = (self.spin, self.rho(x.length()), 1.0 - x.y * x.y / x.length_squared());
        (rho * rho + a * a) * (drag + energy) + a * (angular_momentum - a * energy * sin2)
    }

    /// `ẍ`, less a part along the velocity. Without spin, and at unit speed, it is `∇ ln n`.
    pub fn bend(self, x: DVec3, velocity: DVec3) -> DVec3 {
        let (a, r2) = (self.spin, x.length_squared());
        let r = r2.sqrt();
        let Motion { energy, drag, .. } = self.motion(x, velocity);
        let (rho, root_delta) = (self.rho(r), self.root_delta(r));
        let (k, c, v) = (DVec3::Y.cross(x), a * drag, drag + energy);
        let w = velocity - k * c;
        let radial = root_delta * v * (2.0 * energy * rho - v * (rho - 1.0));
        let polar = (a * energy).powi(2) * x.y;
        let shear = 2.0 * a * (energy * rho - v * (rho - 1.0)) / root_delta;
        x * (radial - (w.length_squared() + polar * x.y) / r2)
            + DVec3::Y * polar
            + DVec3::Y.cross(w + velocity) * c
            + k * ((shear - 2.0 * c) * x.dot(velocity) / r2)
    }

    /// The `ρ` of the innermost stable right-handed orbit, after Bardeen, Press and Teukolsky.
    pub fn innermost_stable_orbit(self) -> f64 {
        let a = self.spin;
        let z1 = 1.0 + (1.0 - a * a).cbrt() * ((1.0 + a).cbrt() + (1.0 - a).cbrt());
        let z2 = (3.0 * a * a + z1 * z1).sqrt();
        3.0 + z2 - ((3.0 - z1).max(0.0) * (3.0 + z1 + 2.0 * z2)).sqrt().copysign(a)
    }

    pub fn orbit(self, rho: f64) -> CircularOrbit {
        let cube = rho * rho.sqrt();
        let time_rate = (cube + self.spin) / (cube * (cube - 3.0 * rho.sqrt() + 2.0 * self.spin)).sqrt();
        CircularOrbit { angular_velocity: 1.0 / (cube + self.spin), time_rate }
    }

    /// Page and Thorne's flux from a thin disc of such orbits, up to a constant factor.
    pub fn disc_flux(self) -> impl Fn(f64) -> f64 {
        let (a, edge) = (self.spin, self.innermost_stable_orbit().sqrt());
        let roots = [0.0, 1.0, 2.0].map(|turns| 2.0 * (((-a).acos() + TAU * turns) / 3.0).cos());
        // Without spin one root is zero, and so is its term.
        let weights =
            roots.map(|root| if root.abs() < 1e-9 { 0.0 } else { (root - a).powi(2) / (root * (root * root - 1.0)) });
        move |rho| {
            let x = rho.sqrt().max(edge);
            let logs: f64 =
                roots.iter().zip(weights).map(|(root, weight)| weight * ((x - root) / (edge - root)).ln()).sum();
            ((x - edge - 1.5 * a * (x / edge).ln() - logs) / (x.powi(4) * (x * (x * x - 3.0) + 2.0 * a))).max(0.0)
        }
    }
}
