//! Bounds, transforms, meshes and their bounding volume hierarchies.

mod aabb;
mod bvh;
mod column;
mod finite;
mod mesh;
mod placement;
mod shape;

pub use aabb::Aabb3;
pub use bvh::{Child, HeightfieldBvh, Leaf, Node, Nodes, Tlas, Triangles};
pub use column::Column;
pub use finite::{finite, finite_vec3};
pub use mesh::{Deformed, Mesh, MeshBuilder, MeshError, Morph, Persistence, Pose, Posed, SurfaceArrays, Topology};
pub use placement::{Placement, PlacementError};
pub use shape::{Annulus, Shape, ShapeView};
