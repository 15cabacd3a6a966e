//! Godot's rules for materials, from plain values to a [`Material`](geodesic_material::Material).

mod alpha_mode;
mod description;
mod shader_material;
mod sprite_material;

pub use alpha_mode::AlphaMode;
pub use description::{Flipbook, MaterialDesc, PASS_LIMIT, PassSettings, TexelMeaning, TextureLoader};
pub use shader_material::shader_material;
pub use sprite_material::SpriteMaterial;
