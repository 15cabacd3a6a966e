//! Textures, materials, lights and skies.
//!
//! Whoever needs a material's surface fills in a [`SurfaceInteraction`] and asks its [`SurfaceShader`].

mod color;
mod footprint;
mod interaction;
mod light;
mod lighting;
mod material;
mod shader_text;
mod standard_surface;
mod surface_shader;
mod texture;

pub use color::{linear_to_srgb, srgb_to_linear};
pub use footprint::{Footprint, Footprints, PixelCone};
pub use interaction::{Normals, ShapeInstance, SurfaceInteraction};
pub use light::{DistanceFade, Lamp, LightParams, SpotCone, Sun};
pub use lighting::{Ambient, Fog, FogRamp, GradientSky, Lighting, PhysicalSky, Sky};
pub use material::{Blend, Coverage, Cull, Diffuse, Gloss, Material};
pub use shader_text::ShaderText;
pub use standard_surface::{Mapping, StandardSurface, VertexColor};
pub use surface_shader::{Outputs, SurfaceShader, SurfaceValues};
pub use texture::{Map, PanoramaLevel, Sampler, TexelQuad, Texels, Texture, Wrap, sample, sample_level};
