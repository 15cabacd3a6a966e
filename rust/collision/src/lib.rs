//! Exact casts and overlaps of an upright capsule against shapes and terrain. A capsule that leans is
//! upright in a [`Frame`] of its own.
//!
//! A [`World`] holds bodies and terrains. [`BuiltInQueries`] answers [`SpatialQueries`] about it, and [`Terrains`] says
//! where its terrain is walkable.
//!
//! Only arithmetic that IEEE 754 fixes is used, with no fused multiply-add, and no answer depends on the order in which
//! bodies were added. So the bits are the same on every machine.

mod aabb_tree;
mod blocked_cells;
mod body_keys;
mod bounds;
mod built_in_queries;
mod capsule;
mod convex;
mod doorway;
mod frame;
mod heightfield;
mod mesh;
mod mover_polling;
mod platform_attachments;
mod queries;
mod query_cache;
mod resting_sphere;
mod separating_plane;
mod shape;
mod terrain_collider;
mod terrains;
mod world;

pub use body_keys::BodyKeys;
pub use bounds::Bounds;
pub use built_in_queries::{BuiltInQueries, QueryFilter};
pub use capsule::Capsule;
pub use doorway::{Doorway, NearPortal, Portal};
pub use frame::{Frame, rotation_between};
pub use mover_polling::{CallKind, MoverPolling};
pub use platform_attachments::PlatformAttachment;
pub use queries::{BodyKey, Contact, Exclude, Hit, MotionType, Platform, SpatialQueries, SurfaceVelocity};
pub use query_cache::QueryCache;
pub use resting_sphere::Rest;
pub use shape::{Shape, ShapeError};
pub use terrain_collider::{ScriptOverrides, TerrainCollider, TerrainScript};
pub use terrains::Terrains;
pub use world::{BodyRole, World};

/// The point with this (x, z) and this height.
#[inline(always)]
pub fn at_height(xz: glam::DVec2, height: f64) -> glam::DVec3 {
    glam::DVec3::new(xz.x, height, xz.y)
}
