//! A black hole. Without spin it is Schwarzschild's in isotropic coordinates, `n = (1 + M/2r)³ / (1 − M/2r)`. With
//! spin it is [`Kerr`].

use std::sync::Arc;

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3, rsqrt};
use glam::DVec3;

use super::frame::{FieldFrame, is_uniform};
use super::interface::{
    Domain, Falloff, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit, warnings_if,
};
use super::radial::RadialIndex;
use super::settings::FieldSettings;
use crate::kerr::{Kerr, KerrLanes, MAX_SPIN};

/// Which of the lane laws serves.
#[derive(Clone, Debug)]
pub enum HoleForm {
    /// No spin, and a uniform scale.
    Round {
        world_mass: f32,
    },
    Stretched,
    Spinning(Arc<KerrLanes>),
}

#[derive(Clone, Debug)]
pub struct BlackHole {
    pub mass: f32,
    /// `a/M`, as it was set.
    pub spin: f32,
    r_outer: f32,
    pub form: HoleForm,
}

impl FieldModel for BlackHole {
    fn new(settings: &FieldSettings, placement: &Placement, stretch: (f32, f32)) -> Self {
        let FieldSettings { mass, spin, r_outer, .. } = *settings;
        let form = if spin != 0.0 {
            HoleForm::Spinning(Arc::new(KerrLanes::new(mass, spin, placement)))
        } else if is_uniform(stretch) {
            HoleForm::Round { world_mass: mass * stretch.0 }
        } else {
            HoleForm::Stretched
        };
        Self { mass, spin, r_outer, form }
    }

    fn properties(&self) -> Vec<Property> {
        ["bounded", "mass", "spin"].map(Property::named).into()
    }

    fn warnings(&self) -> Vec<&'static str> {
        warnings_if([
            (
                self.horizon() >= self.r_outer.into(),
                "The horizon, at half the mass, reaches r_outer, so nothing bends. Lower mass or raise r_outer.",
            ),
            (
                self.spin.abs() > MAX_SPIN,
                "spin is beyond ±0.998, and acts as that. A faster hole has next to no horizon. Lower it.",
            ),
        ])
    }

    fn domain(&self) -> Domain {
        Domain {
            bends: self.mass > 0.0,
            falloff: Some(Falloff::InverseSquare { mass: self.mass }),
            ..Domain::WHOLE_SHAPE
        }
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, local: DVec3) -> f64 {
        let m = f64::from(self.mass) / (2.0 * local.length());
        (1.0 + m).powi(3) / (1.0 - m)
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        self.radial_bend(point, f64::from(self.mass) / 2.0)
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, direction: V3<S>) -> V3<S> {
        match &self.form {
            &HoleForm::Round { world_mass } => offset * hole_slope(offset.dot(offset), world_mass),
            HoleForm::Stretched => self.radial_bend_lanes(frame, offset),
            HoleForm::Spinning(kerr) => kerr.bend(offset.x.simd, offset, direction),
        }
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        if region.nearest <= f64::from(self.mass) / 2.0 { f32::INFINITY } else { self.bound_at_ends(region) }
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: f32::INFINITY,
            step_limit: StepLimit::Resolution,
            error_factor: 1.0,
            // At the shadow's edge, rays wind round a fast hole dozens of times before they fall or leave.
            extra_steps: 4000.0 * self.spin.powi(4),
            singularity: None,
            has_singular_center: true,
            is_radial: self.spin == 0.0,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: self.spin == 0.0,
        }
    }
}

impl BlackHole {
    /// The local radius of its horizon.
    pub fn horizon(&self) -> f64 {
        Kerr { spin: self.spin.clamp(-MAX_SPIN, MAX_SPIN).into() }.horizon() * f64::from(self.mass)
    }
}

impl RadialIndex for BlackHole {
    fn pull(&self, r: f64) -> f64 {
        let mass = f64::from(self.mass);
        let m = mass / (2.0 * r);
        mass / (r * r) * (2.0 - m) / (1.0 - m * m)
    }

    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        hole_slope(squared, self.mass)
    }
}

/// `(d ln n / dr) / r = −M (2 − M / 2r) / (r (r² − M²/4))`, a form whose root and division do not wait for each other.
#[inline(always)]
fn hole_slope<S: Simd>(squared: F<S>, mass: f32) -> F<S> {
    let horizon_squared = 0.25 * mass * mass;
    let squared = squared.max(1.004 * horizon_squared + 1e-18);
    let inverse = rsqrt(squared);
    inverse.mul_add(2.0 * horizon_squared, -2.0 * mass) * (inverse * (squared - horizon_squared).recip())
}
