//! One frame of a scene as immutable tables, and the bus that carries it to whoever reads it.

mod aabb;
mod blackbody;
mod builder;
mod bus;
pub mod bvh;
mod camera;
mod color;
mod column;
mod curvature_grid;
mod departure;
mod disc;
mod facing;
pub mod field;
mod light;
mod lighting;
mod material;
mod mesh;
mod opacity;
mod placement;
mod pose;
mod redshift;
mod sameness;
mod shape;
mod snapshot;
mod status;
mod texture;
mod travel;
mod wormhole;

pub use aabb::Aabb3;
pub use blackbody::BlackBody;
pub use builder::{Entity, InstanceDesc, Mark, SnapshotBuilder};
pub use bus::{Bus, Published, WorldId};
pub use camera::{Camera, Projection};
pub use color::{linear_to_srgb, srgb_to_linear};
pub use column::Column;
pub use curvature_grid::CurvatureGrid;
pub use departure::Departure;
pub use disc::{Disc, DiscSettings};
pub use facing::{Billboard, Facing};
pub use light::{Cone, DistanceFade, Lamp, Shine, Sun};
pub use lighting::{Ambient, Fog, FogRamp, GradientSky, Lighting, PhysicalSky, Sky};
pub use material::{Blend, Coverage, Cull, Diffuse, Gloss, Map, Mapping, Material, VertexColor};
pub use mesh::{Lifespan, Mesh, MeshBuilder, MeshError, Surface, Topology};
pub use placement::{Placement, PlacementError};
pub use pose::{Morph, Pose, Posed};
pub use shape::{Form, Shape, Vertex};
pub use snapshot::{
    Fields, Geometry, Instances, MaterialId, MeshId, NodeId, SceneId, SceneSnapshot, Shadows, Untraced,
};
pub use status::Status;
pub use texture::{MipLevel, Sampler, Texels, Texture, TextureError};
pub use travel::{Arrival, PortalAxis};
pub use wormhole::{Chart, MAX_CROSSINGS, Mouth, Passage, Wormhole};
