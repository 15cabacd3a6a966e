//! Reads Godot's materials. The rules that need no engine are in `geodesic_capture::material`.

mod cache;
mod loader;
mod polled;
mod sprite_material;
mod standard;
mod table;

pub use cache::{MaterialCache, MaterialKey};
pub use loader::MaterialDesc;

pub(crate) use sprite_material::sprite_material_of;
pub use standard::billboard;
pub use table::{MaterialHandle, MaterialTable};
