//! Sets of the rays of a tile.

use geodesic_simd::{Bits, LANES};

/// For each packet of a tile, some of its rays.
pub type RaySet = [Bits; LANES];

/// The packets that have a ray in the set.
#[inline(always)]
pub fn packets_of(rays: &RaySet) -> Bits {
    rays.iter().enumerate().fold(0, |packets, (packet, &lanes)| packets | Bits::from(lanes != 0) << packet)
}
