//! What is to be summed for one batch, and how accurately.

use fearless_simd::prelude::*;
use geodesic_raycast::RaySet;
use geodesic_simd::{Bits, LANES, Lanes, each_bit};

use super::interpolation::Bicubic;
use super::sums::{GasOutput, Integrands, TimeOutput};
use super::walk::{Start, Walked, walk};
use crate::results::RayResults;
use crate::step::ActiveFields;
use crate::world::World;

/// In tolerances: the shares by which interpolated light, and interpolated times and lengths, may be wrong.
const LIGHT_ERROR: f32 = 5.0;
pub const TIME_ERROR: f32 = 0.15;
/// Light is judged as if it were at least this share of the brightest that the gas gives.
const FAINT: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub worlds: &'a [World<'a>],
    pub integrands: Integrands,
    /// How far the clocks of gases are ahead.
    pub lead: f32,
    pub results: &'a [RayResults; LANES],
    pub rays: &'a RaySet,
}

impl Job<'_> {
    #[inline(always)]
    pub fn wants_time(&self, packets: Bits) -> bool {
        let is_on_disc = || each_bit(packets).any(|packet| self.results[packet].statuses.on_disc != 0);
        self.integrands.time.is_some_and(|it| it == TimeOutput::All || is_on_disc())
    }

    /// Whether some ray ends in a hole, where there is one that has gas.
    pub fn shows_gas_round_hole(&self, packets: Bits) -> bool {
        each_bit(packets).any(|packet| self.results[packet].statuses.absorbed != 0)
            && self.worlds[0].medium.gases.iter().any(|gas| gas.hole.is_some())
    }

    /// The rays stand for those of some packets.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, active: &mut ActiveFields, start: Start<S>, limit: &Lanes, packets: Bits) -> Walked {
        let integrands =
            Integrands { time: self.integrands.time.filter(|_| self.wants_time(packets)), ..self.integrands };
        walk(start.delay.simd, self.worlds, active, (integrands, self.lead), start, limit)
    }

    /// Whether the rays between some samples, which are `spacing` pixels apart, can be interpolated.
    #[inline(always)]
    pub fn is_smooth<S: Simd>(&self, simd: S, bicubic: &Bicubic, spacing: f32, samples: &Walked) -> bool {
        let (sums, tolerance) = (&samples.sums, self.worlds[0].options.tolerance);
        let light = sums.light.get(simd).max_abs().reduce_max().max(FAINT * self.brightest()) * LIGHT_ERROR;
        let ([x, y, z], time) = (&sums.light.0, sums.time.get(simd).reduce_max() * TIME_ERROR);
        for (values, error) in
            [(x, light), (y, light), (z, light), (&sums.transmittance, LIGHT_ERROR), (&sums.time, time)]
        {
            if bicubic.error(simd, values) > error * tolerance {
                return false;
            }
        }
        samples.finest_detail >= spacing
    }

    /// About the most light that a ray can gain from the faintest gas, which a bright one elsewhere must not blur.
    fn brightest(&self) -> f32 {
        let is_white = self.integrands.gas == Some(GasOutput::Intensity);
        let gases = self.worlds.iter().flat_map(|world| &world.medium.gases);
        let each = gases.map(|gas| gas.brightest() * if is_white { 1.0 } else { gas.volume.color.max_element() });
        each.filter(|&it| it > 0.0).reduce(f32::min).unwrap_or(0.0)
    }
}
