//! Reads Godot's materials. The rules that need no engine are in `geodesic_capture::material`.

mod cache;
mod loader;
mod polled;
mod shader;
mod sprite_material;
mod standard;
mod table;

pub use cache::{CoatKey, MaterialCache};
pub use loader::Coat;
pub(crate) use sprite_material::card_of;
pub use sprite_material::describe_sprite;
pub use standard::billboard;
pub use table::{CoatId, Palette};
