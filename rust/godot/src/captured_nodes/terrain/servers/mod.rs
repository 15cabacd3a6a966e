//! What a terrain puts into its world while it is in the scene tree.

mod appearance;
pub mod bodies;
pub mod body_search;
pub mod chunk_instances;
pub mod collider;
pub mod layer_material;
mod material;
mod meshes;
pub mod near_bodies;
pub mod neighbours;
pub mod viewers;

pub use appearance::Appearance;
