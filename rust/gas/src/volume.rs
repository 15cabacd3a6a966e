//! A gas in the world.

use std::sync::Arc;

use fearless_simd::prelude::*;
use geodesic_blob::{Digest, Digester};
use geodesic_geometry::Placement;
use geodesic_optics::KerrLanes;
use geodesic_simd::{F, V3};
use glam::{Mat3A, Vec3, Vec3A};

use crate::crossing::Crossing;
use crate::model::GasModel;
use crate::step_sizes::StepSizes;
use crate::survey::survey;

#[derive(Clone)]
pub struct GasVolume {
    pub model: Arc<GasModel>,
    /// That of its hole, if it has one.
    pub placement: Placement,
    /// The time at the camera, in metres of light.
    pub time: f64,
    /// The factor from its intensity to a picture's colour.
    pub color: Vec3,
    pub seen_by: u32,
}

impl GasVolume {
    pub fn digest(&self) -> Digest {
        let Self { model, placement, time, color, seen_by } = self;
        Digester::new("gas volume")
            .digest(Some(model.digest()))
            .floats(&placement.world_from_local().to_cols_array())
            .floats(&color.to_array())
            .slice(&[if model.reads_time() { *time } else { 0.0 }])
            .slice(&[*seen_by])
            .finish()
    }
}

impl PartialEq for GasVolume {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

/// One that is made ready for a frame. Points are relative to the eye.
pub struct PlacedGas {
    pub volume: GasVolume,
    pub center: Vec3A,
    /// With its mass in local metres.
    pub hole: Option<(KerrLanes, f32)>,
    to_local: Mat3A,
    /// The least world length of a local metre.
    pub scale: f32,
    /// The local radius of its ball, and the world radius of a sphere that holds that.
    pub radius: f32,
    pub reach: f32,
    step_sizes: StepSizes,
    /// The factor on those.
    coarseness: f32,
}

impl PlacedGas {
    pub fn new(volume: &GasVolume, eye: Vec3, tolerance: f32) -> Self {
        let (placement, radius) = (&volume.placement, volume.model.coordinate_radius());
        let (least, greatest) = placement.stretch();
        Self {
            volume: volume.clone(),
            center: placement.world_from_local().translation - Vec3A::from(eye),
            hole: volume
                .model
                .settings
                .hole
                .map(|(kerr, mass)| (KerrLanes::new(mass, kerr.spin as f32, placement), mass)),
            to_local: placement.local_from_world().matrix3,
            scale: least,
            radius,
            reach: radius * greatest,
            step_sizes: volume.model.step_sizes.get_or_init(|| survey(&volume.model)).clone(),
            coarseness: (tolerance / 0.002).sqrt().clamp(0.1, 2.0),
        }
    }

    /// About the greatest intensity that a ray can gain from it.
    pub fn brightest(&self) -> f32 {
        self.step_sizes.brightest
    }

    /// A point and a direction in its own space.
    #[inline(always)]
    pub fn to_local<S: Simd>(&self, position: V3<S>, direction: V3<S>) -> [V3<S>; 2] {
        let offset = position - V3::splat(position.x.simd, self.center);
        [offset.transformed(&self.to_local), direction.transformed(&self.to_local)]
    }

    /// The local length of a step, at these squares of the local radius.
    #[inline(always)]
    pub fn step<S: Simd>(&self, square: F<S>) -> F<S> {
        let (found, step_size) = (self.step_sizes.at(square) * self.coarseness, self.volume.model.settings.step_size);
        if step_size > 0.0 { found.min(step_size.max(self.radius / 4096.0)) } else { found }
    }

    /// For a world metre of each ray.
    #[inline(always)]
    pub fn crossing<S: Simd>(&self, position: V3<S>, direction: V3<S>) -> Crossing<S> {
        match &self.hole {
            Some((kerr, mass)) => {
                let light = kerr.light(position - V3::splat(position.x.simd, self.center), direction);
                Crossing::near_hole(&light, kerr.reversed_spin(), *mass)
            }
            None => {
                let [position, direction] = self.to_local(position, direction);
                Crossing::in_flat_space(position, direction)
            }
        }
    }

    /// The `TIME` of light that takes `delay` to the eye.
    #[inline(always)]
    pub fn time<S: Simd>(&self, delay: F<S>) -> F<S> {
        (-delay + self.volume.time as f32) * self.scale.recip()
    }
}
