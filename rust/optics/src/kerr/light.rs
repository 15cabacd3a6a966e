//! Sixteen rays near a hole, as gas and clocks need them.

use fearless_simd::Simd;
use geodesic_simd::{F, V3};

/// Light that is followed backward, in units of the mass. Its rates are all by one parameter of its path.
#[derive(Clone, Copy)]
pub struct LightLanes<S: Simd> {
    /// The local unit vector from the centre.
    pub place: V3<S>,
    pub r: F<S>,
    pub rho: F<S>,
    pub root_delta: F<S>,
    /// Both are constant along the path where the parameter is Mino time.
    pub energy: F<S>,
    pub angular_momentum: F<S>,
    pub time_rate: F<S>,
    /// That of `ln r`.
    pub radial_rate: F<S>,
}
