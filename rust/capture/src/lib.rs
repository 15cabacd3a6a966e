//! The parts of a scene capture that need no engine.
//!
//! The binding reads plain values from Godot's nodes and resources. This crate turns them into materials, meshes and
//! textures as Godot would draw them, and tracks which nodes must be read again for the next snapshot.

pub mod bakes;
pub mod label;
pub mod material;
mod memo;
mod multimesh;
mod node_list;
pub mod particles;
mod resource_sets;
mod row_cache;
mod simple_meshes;
mod sprite;
mod tree_update;

pub use memo::Memo;
pub use multimesh::{InstanceLayout, InstancePlacements};
pub use node_list::{ListedNode, NodeList, next_serial};
pub use resource_sets::{ResourceSet, ResourceSets};
pub use row_cache::{Comparison, Reuse, RowCache, RowSource};
pub use simple_meshes::{LinePrimitive, Quad, box_triangles, line_vertices};
pub use sprite::{AtlasRegion, PixelRect, Sprite, SpriteRegion};
pub use tree_update::TreeUpdate;
