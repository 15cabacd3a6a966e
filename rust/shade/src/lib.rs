//! Turns traced rays into colours: surfaces, lights, shadows, the sky and fog, as Godot's Forward+ renderer has them.

mod brdf;
mod context;
mod fog;
mod indirect;
mod lamp;
mod local_frame;
mod pass;
mod placed_decal;
mod probe_light;
mod redshift;
mod sample_points;
mod shadow_rays;
mod sky;
mod surfaces;
mod tile_shader;
mod view;
mod volumetric_fog;
mod voxel_light;
mod window_filter;

pub use context::{Lights, ShadingContext};
pub use pass::{Pass, PathSoFar};
pub use probe_light::{ProbeLight, ProbePicture};
pub use sample_points::{interleaved, rotation};
pub use tile_shader::{ScatteredRays, TileShader};
pub use view::View;
pub use volumetric_fog::{FogGrid, FogSampler, FogView};
pub use voxel_light::VoxelLight;
pub use window_filter::{FilterGuide, filter_windows};
