//! Heat haze: `ln n` is `amp` times a sum of plane waves, faded to zero at the surface.

mod born;

use std::f32::consts::TAU;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3, sin_cos_turns, splat};
use glam::{DVec3, Vec3A};

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit};
use super::settings::FieldSettings;
use crate::shape_type::ShapeType;
use crate::waves::{PlaneWaves, Wave};

#[derive(Clone, Debug)]
pub struct Turbulence {
    pub waves: Option<Arc<PlaneWaves>>,
    amp: f32,
    shape: ShapeType,
    r_outer: f32,
}

impl FieldModel for Turbulence {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { waves: settings.turbulence.clone(), amp: settings.amp, shape: settings.shape, r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        ["amp", "turbulence_size", "turbulence_velocity", "turbulence_seed", "turbulence_time", "turbulence_playing"]
            .map(Property::named)
            .into()
    }

    fn warnings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn domain(&self) -> Domain {
        Domain { bends: self.waves.is_some(), ..Domain::WHOLE_SHAPE }
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, local: DVec3) -> f64 {
        let log = self.waves.as_ref().map_or(0.0, |it| noise(it, local, self.shape, self.r_outer.into()).0);
        (log * f64::from(self.amp)).exp()
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        let Some(waves) = &self.waves else { return DVec3::ZERO };
        point.gradient_to_world(noise(waves, point.local, self.shape, self.r_outer.into()).1 * f64::from(self.amp))
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.lanes(offset.x.simd, frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        let steepest = self.waves.as_ref().map_or(0.0, |waves| steepest(waves, self.r_outer.into()));
        region.gradient_to_world(f64::from(self.amp).abs() * steepest)
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: self.waves.as_ref().map_or(f32::INFINITY, |waves| 0.7 * waves.shortest_wavelength),
            step_limit: StepLimit::ResolutionAlongRay,
            error_factor: 3.0,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: false,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl Turbulence {
    #[inline(never)]
    #[simd]
    fn lanes<S: Simd>(&self, simd: S, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        let Some(waves) = &self.waves else { return V3::splat(simd, Vec3A::ZERO) };
        let gradient = gradient_lanes(simd, waves, frame.to_local(offset), self.shape, self.r_outer);
        frame.gradient_to_world(gradient * splat(simd, self.amp))
    }
}

/// The waves' sum, faded to zero at the surface of a shape of this radius, and its gradient.
fn noise(haze: &PlaneWaves, local: DVec3, shape: ShapeType, radius: f64) -> (f64, DVec3) {
    let (mut sum, mut slope) = (0.0, DVec3::ZERO);
    for wave in &haze.waves {
        let (sin, cos) = (wave.number.as_dvec3().dot(local) + f64::from(wave.phase)).sin_cos();
        sum += sin * f64::from(wave.height);
        slope += wave.number.as_dvec3() * (cos * f64::from(wave.height));
    }
    // (1 − u⁴)², and its slope over u, from u².
    let fade = |square: f64| {
        let rest = (1.0 - square * square).max(0.0);
        (rest * rest, -8.0 * rest * square)
    };
    let u = local / radius;
    let (weight, weight_slope) = match shape {
        ShapeType::Sphere => {
            let (weight, slope) = fade(u.length_squared());
            (weight, u * slope)
        }
        ShapeType::Box => {
            let [(x, dx), (y, dy), (z, dz)] = (u * u).to_array().map(fade);
            (x * y * z, u * DVec3::new(dx * y * z, x * dy * z, x * y * dz))
        }
    };
    (sum * weight, slope * weight + weight_slope * (sum / radius))
}

/// A bound on the size of that gradient.
fn steepest(haze: &PlaneWaves, radius: f64) -> f64 {
    // The fade's slope is under 2.5 along each of three axes.
    let each = |wave: &Wave| f64::from(wave.height) * (f64::from(wave.number.length()) + 4.4 / radius);
    haze.waves.iter().map(each).sum()
}

/// As [`gradient`].
#[inline(always)]
fn gradient_lanes<S: Simd>(simd: S, haze: &PlaneWaves, local: V3<S>, shape: ShapeType, radius: f32) -> V3<S> {
    let (mut sum, mut slope) = (splat(simd, 0.0), V3::splat(simd, Vec3A::ZERO));
    let turns = local * splat(simd, TAU.recip());
    for wave in &haze.waves {
        let (sin, cos) = sin_cos_turns(turns.dot(V3::splat(simd, wave.number)) + wave.phase * TAU.recip());
        sum = sin.mul_add(wave.height, sum);
        slope = slope.add_scaled(V3::splat(simd, wave.number), cos * wave.height);
    }
    let (weight, weight_slope) = fade_lanes(local, shape, radius);
    (slope * weight).add_scaled(weight_slope, sum)
}

/// The fade, and its gradient.
#[inline(always)]
fn fade_lanes<S: Simd>(local: V3<S>, shape: ShapeType, radius: f32) -> (F<S>, V3<S>) {
    let shrink = splat(local.x.simd, radius.recip());
    let u = local * shrink;
    let (weight, slope) = match shape {
        ShapeType::Sphere => {
            let (weight, slope) = fade(u.dot(u));
            (weight, u * slope)
        }
        ShapeType::Box => {
            let ((x, dx), (y, dy), (z, dz)) = (fade(u.x * u.x), fade(u.y * u.y), fade(u.z * u.z));
            (x * y * z, u * V3 { x: dx * y * z, y: x * dy * z, z: x * y * dz })
        }
    };
    (weight, slope * shrink)
}

/// `(1 − u⁴)²`, and its slope over `u`, from `u²`.
#[inline(always)]
fn fade<S: Simd>(square: F<S>) -> (F<S>, F<S>) {
    let rest = square.mul_add(-square, 1.0).max(0.0);
    (rest * rest, rest * square * -8.0)
}
