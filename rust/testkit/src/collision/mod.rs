//! Collision worlds for the tests of collision and of characters, and brute-force distances to check them against.

pub mod brute_force;
mod collision_scene;
mod shape_desc;
mod test_terrain;

pub use collision_scene::{CollisionScene, TERRAIN, TestBody, body_key};
pub use shape_desc::{MeshKind, ShapeDesc, grid_faces};
pub use test_terrain::{TerrainDesc, TestTerrain, grid, wave};
