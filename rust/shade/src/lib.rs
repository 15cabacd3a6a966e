//! Turns traced rays into colours: surfaces, lights, shadows, the sky and fog, as Godot's Forward+ renderer has them.

mod brdf;
mod context;
mod fog;
mod redshift;
mod shadow_rays;
mod sky;
mod surfaces;
mod tile_shader;
mod view;

pub use context::{Lights, ShadingContext};
pub use tile_shader::{Pass, TileShader};
pub use view::View;
