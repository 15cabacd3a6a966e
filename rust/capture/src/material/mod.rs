//! Godot's rules for materials, from plain values to a [`Material`](geodesic_material::Material).

mod alpha_mode;
mod description;
mod shader_guess;
mod sprite_material;

pub use alpha_mode::AlphaMode;
pub use description::{Flipbook, MaterialDesc, PASS_LIMIT, PassSettings, TexelMeaning, TextureLoader};
pub use shader_guess::{ShaderParameters, guess_material};
pub use sprite_material::SpriteMaterial;
