//! One frame of a scene as immutable tables, and the bus that carries it to whoever reads it.

mod aabb;
mod builder;
mod bus;
pub mod bvh;
mod camera;
mod curvature_grid;
pub mod field;
mod lighting;
mod material;
mod mesh;
mod placement;
mod shape;
mod snapshot;
mod status;
mod texture;

pub use aabb::Aabb3;
pub use builder::{Entity, InstanceDesc, SnapshotBuilder};
pub use bus::{Bus, Published, WorldId};
pub use camera::{Camera, Projection};
pub use curvature_grid::CurvatureGrid;
pub use lighting::{Ambient, GradientSky, Lighting, Sky, Sun};
pub use material::{Cull, Mapping, Material};
pub use mesh::{Lifespan, Mesh, MeshBuilder, MeshError, Surface, Topology};
pub use placement::{Placement, PlacementError};
pub use shape::{Shape, Vertex};
pub use snapshot::{Fields, Geometry, Instances, MaterialId, MeshId, NodeId, SceneId, SceneSnapshot, Shadows};
pub use status::Status;
pub use texture::{Sampler, Texels, Texture, TextureError, linear_to_srgb, srgb_to_linear};
