//! One frame of a scene as immutable tables, the builder that makes it, and the bus that carries it to its readers.

mod builder;
mod bus;
mod camera;
mod curvature_grid;
mod effects;
mod hashed_material;
mod intangible_instances;
mod line_set;
mod snapshot;
mod tables;
mod untraced;
mod view_dependence;

pub use builder::{InstanceDesc, RowOffsets, SnapshotBuilder};
pub use bus::{Bus, Published, WorldId};
pub use camera::{Camera, Projection};
pub use effects::Effects;
pub use hashed_material::HashedMaterial;
pub use line_set::{LineSet, LineVertex, LineVertices};
pub use snapshot::{Intangibles, RayStart, SceneSnapshot};
pub use tables::{Entity, Fields, MaterialId, MeshId, NodeId, SceneId, Shadows, Wormhole};
pub use untraced::Untraced;
pub use view_dependence::{Billboard, RANKS_PER_PRIORITY, Sorting, ViewDependence};
