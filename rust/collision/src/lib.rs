//! Exact casts and overlaps of an upright capsule against shapes and terrain.
//!
//! A [`World`] holds bodies and terrains. [`BuiltIn`] answers [`SpatialQueries`] about it, and [`Land`] says where its
//! terrain may be walked on.
//!
//! Only arithmetic that IEEE 754 fixes is used, with no fused multiply-add, and no answer depends on the order in which
//! bodies were added. So the bits are the same on every machine.

mod blocked;
mod bounds;
mod built_in;
mod capsule;
mod fence;
mod field;
mod land;
mod mesh;
mod nearby;
mod piece;
mod queries;
mod riders;
mod shape;
mod tree;
mod world;

pub use bounds::Bounds;
pub use built_in::{BuiltIn, Filter};
pub use capsule::Capsule;
pub use land::{Land, Overrides, Script, Terrain};
pub use nearby::Nearby;
pub use queries::{Belt, Contact, Hit, Key, LeaveOut, Mobility, Platform, SpatialQueries};
pub use riders::Rider;
pub use shape::{Shape, ShapeError};
pub use world::{Role, World};

/// A place on the map, (x, z), at a height.
#[inline(always)]
pub fn at_height(place: glam::DVec2, height: f64) -> glam::DVec3 {
    glam::DVec3::new(place.x, height, place.y)
}
