//! Sets of the rays of a tile.

use geodesic_simd::{Bits, LANES};

/// For each packet of a tile, some of its rays.
pub type RaySet = [Bits; LANES];

/// The packets that have a ray in the set.
#[inline(always)]
pub fn packets_of(rays: &RaySet) -> Bits {
    rays.iter().enumerate().fold(0, |packets, (packet, &lanes)| packets | Bits::from(lanes != 0) << packet)
}

/// Those of `rays` that are in some packets.
#[inline(always)]
pub fn rays_in(rays: &RaySet, packets: Bits) -> RaySet {
    std::array::from_fn(|packet| if packets & 1 << packet != 0 { rays[packet] } else { 0 })
}
