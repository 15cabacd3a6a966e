//! What can be summed along a ray.

use geodesic_simd::{LANES, Lanes, Lanes3};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GasOutput {
    Color,
    /// In all three channels.
    Intensity,
}

/// The rays whose time of flight is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeOutput {
    OnDiscs,
    All,
}

/// What is to be summed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Integrands {
    pub gas: Option<GasOutput>,
    pub time: Option<TimeOutput>,
}

/// From the eye to where each ray of a packet ended.
#[derive(Clone, Copy)]
pub struct PathIntegrals {
    /// What the gas adds, and its factor on what lies behind.
    pub light: Lanes3,
    pub transmittance: Lanes,
    /// In metres of light.
    pub time: Lanes,
}

impl Default for PathIntegrals {
    fn default() -> Self {
        Self { light: Lanes3::default(), transmittance: Lanes([1.0; LANES]), time: Lanes::default() }
    }
}
