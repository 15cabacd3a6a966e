//! What a terrain puts into its world while it is in the scene tree.

mod appearance;
pub mod bodies;
pub mod body_search;
pub mod chunk_instances;
pub mod collider;
pub mod layer_material;
mod material;
pub mod mesh_worker;
mod meshes;
pub mod near_bodies;
pub mod neighbours;
pub mod static_bodies;
mod surface_data;
pub mod viewers;

pub use appearance::Appearance;
