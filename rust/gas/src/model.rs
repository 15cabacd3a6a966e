//! A gas in its own space, and what it does to a ray at a point.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use geodesic_blob::{Digest, Digester};
use geodesic_material::{Digestible, Hashed, VolumeTexture};
use geodesic_optics::Kerr;
use geodesic_simd::{Bits, F, Lanes, Lanes3, approximate_recip, each_bit, mask, splat};

use crate::crossing::Crossing;
use crate::formulas::{Formulas, GasFormula};
use crate::step_sizes::StepSizes;

/// Less counts as nothing, since sums of it would be denormal, and slow.
const LEAST: f32 = 1e-30;

/// Lengths are local.
#[derive(Clone, PartialEq)]
pub struct GasSettings {
    /// In the order of [`Quantity::ALL`](crate::Quantity::ALL).
    pub formulas: [GasFormula; 5],
    /// A factor on the emission and the absorption. It fills the cube round the ball.
    pub density: Option<Hashed<VolumeTexture<f32>>>,
    /// The greatest Boyer–Lindquist radius.
    pub radius: f32,
    /// With its mass. Without one, space is flat.
    pub hole: Option<(Kerr, f32)>,
    /// The longest step between samples. With zero, it follows from the gas's detail.
    pub step_size: f32,
}

pub struct GasModel {
    pub settings: GasSettings,
    light: Formulas<3>,
    motion: Formulas<2>,
    digest: Digest,
    /// Found by the first frame that needs them.
    pub(crate) step_sizes: OnceLock<StepSizes>,
}

/// For a unit of the path's parameter.
pub struct Coefficients<S: Simd> {
    /// The intensity that the eye gains, if nothing is in front.
    pub emitted: F<S>,
    pub optical_depth: F<S>,
    /// The temperature that the eye sees.
    pub kelvin: F<S>,
}

impl GasModel {
    pub fn new(settings: GasSettings) -> Self {
        let GasSettings { formulas, density, radius, hole, step_size } = &settings;
        let (spin, mass) = hole.map_or((0.0, 0.0), |(kerr, mass)| (kerr.spin as f32, mass));
        let mut digester = Digester::new("gas");
        digester.floats(&[*radius, *step_size, spin, mass]).slice(&formulas.each_ref().map(|it| it.digest));
        density.add_to(&mut digester);
        let [emission, absorption, temperature, angular_momentum, radial_speed] = formulas;
        Self {
            light: Formulas::new([emission, absorption, temperature], mass),
            motion: Formulas::new([angular_momentum, radial_speed], mass),
            digest: digester.finish(),
            step_sizes: OnceLock::new(),
            settings,
        }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn reads_time(&self) -> bool {
        self.light.reads_time || self.motion.reads_time
    }

    /// The radius of its ball, in the world's coordinates. It is zero if the horizon holds it all.
    pub fn coordinate_radius(&self) -> f32 {
        let radius = self.settings.radius;
        self.settings.hole.map_or(radius, |(kerr, mass)| {
            let rho = f64::from(radius / mass);
            if rho > kerr.horizons().1 { kerr.radius(rho) as f32 * mass } else { 0.0 }
        })
    }

    /// `shift` is the frequency at the eye, over that far from its hole. Other lanes than `lanes` get zeros.
    #[inline(always)]
    pub fn coefficients<S: Simd>(&self, at: &Crossing<S>, shift: F<S>, time: F<S>, lanes: Bits) -> Coefficients<S> {
        let (simd, zero) = (shift.simd, splat(shift.simd, 0.0));
        let (mut length, mut frequency, mut is_there) =
            (at.length, at.frequency * approximate_recip(shift), mask(simd, lanes));
        if self.motion.constants != Some([0.0; 2]) {
            let [angular_momentum, radial_speed] = self.motion.run(at, time, zero, lanes);
            let (doppler, is_slower) = at.doppler(angular_momentum, radial_speed);
            (length, frequency, is_there) = (length * doppler, frequency * doppler, is_there & is_slower);
        }
        if let Some(texture) = &self.settings.density {
            let (half, mut densities) = (texture.size().as_vec3a() / 2.0, Lanes::default());
            let places = Lanes3::of(at.place * (at.r * self.coordinate_radius().recip()));
            each_bit(lanes).for_each(|lane| densities.0[lane] = texture.sample((places.lane(lane) + 1.0) * half));
            length *= densities.get(simd).max(0.0);
        }
        let [emission, absorption, kelvin] = self.light.run(at, time, frequency, lanes);
        let inverse = approximate_recip(frequency);
        let (emitted, optical_depth) = (emission * (length * inverse * (inverse * inverse)), absorption * length);
        Coefficients {
            emitted: (is_there & emitted.simd_gt(LEAST)).select(emitted.min(1e30), zero),
            optical_depth: (is_there & optical_depth.simd_gt(LEAST)).select(optical_depth.min(1e30), zero),
            kelvin: kelvin * inverse,
        }
    }
}
