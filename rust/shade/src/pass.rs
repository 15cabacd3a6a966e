//! What shading knows of a tile's rays, besides how they ended.

use geodesic_material::{PixelCone, Screen, Sight};
use geodesic_simd::{Bits, LANES, Lanes};
use geodesic_trace::{PathIntegrals, RayResults};

use crate::volumetric_fog::FogView;

/// One sample of each of a tile's pixels.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub sample: u32,
    /// The depth that each metre of each ray gains, if shadows fade with it.
    pub depth_rates: Option<&'a [Lanes; LANES]>,
    pub fog: Option<FogView<'a>>,
    /// For blended surfaces: where their rays end.
    pub ends: Option<&'a [RayResults; LANES]>,
    /// For those of them whose shaders read the screen.
    pub screen: Option<&'a dyn Screen>,
    /// For rays that have left a mirror or glass.
    pub paths: Option<&'a [PathSoFar; LANES]>,
    /// Rays go on from the mirrors that these hit.
    pub follows_mirrors: bool,
    /// The gas and the time on the way to where the rays end, if either matters.
    pub integrals: Option<&'a [PathIntegrals; LANES]>,
}

impl<'a> Pass<'a> {
    /// How a packet's rays came to their hits.
    #[inline(always)]
    pub(crate) fn sight(&self, cone: &'a PixelCone, results: &'a RayResults, packet: usize) -> Sight<'a> {
        let screen = self.screen.map(|screen| (screen, packet));
        Sight { length: &results.length, facing: &results.hits.facing, cone, is_shadow: false, screen }
    }
}

/// What came before a packet of secondary rays.
#[derive(Clone, Copy, Default)]
pub struct PathSoFar {
    /// The lengths in their results include this.
    pub length: Lanes,
    /// Those that have just left a mirror, and its roughness.
    pub mirrored: Bits,
    pub roughness: Lanes,
}
