//! What fields and wormholes share of `r_outer`, which gives them a boundary when it is set.

use std::ops::RangeInclusive;

use geodesic_geometry::Placement;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

pub const RADII: RangeInclusive<f64> = 1e-6..=Placement::LIMIT as f64;

/// An `r_outer` that is not in use is neither saved nor copied, because loading it would set it.
pub fn omit_unset_radius(property: &mut PropertyInfo, has_boundary: bool) {
    if !has_boundary && property.property_name == "r_outer" {
        property.usage = PropertyUsageFlags::NONE;
    }
}
