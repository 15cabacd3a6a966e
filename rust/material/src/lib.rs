//! Textures, materials, lights, skies, decals and fog.
//!
//! Whoever needs a material's surface fills in a [`SurfaceInteraction`] and asks its [`SurfaceShader`].

mod baked_light;
mod blend;
mod color;
mod decal;
mod digestible;
mod fade;
mod footprint;
mod interaction;
mod light;
mod lighting;
mod material;
mod reflection_probe;
mod shader;
mod standard_surface;
mod surface_shader;
mod texture;
mod volumetric_fog;

pub use baked_light::{BakedLight, BakedSource, LightmapPatch, Voxel, VoxelGi, Voxels};
pub use blend::Blend;
pub use color::{linear_to_srgb, srgb_to_linear};
pub use decal::Decal;
pub use digestible::{Digestible, Hashed};
pub use fade::Fade;
pub use footprint::{Footprint, Footprints, PixelCone};
pub use interaction::{Normals, ShapeInstance, SurfaceInteraction};
pub use light::{BakeMode, DistanceFade, Lamp, LightParams, Projector, SpotCone, Sun};
pub use lighting::{Ambient, AmbientOcclusion, Fog, FogRamp, GradientSky, Lighting, PhysicalSky, Sky};
pub use material::{Coverage, Cull, Diffuse, Gloss, Material};
pub use reflection_probe::{ProbeAmbient, ProbeView, ReflectionProbe};
pub use shader::{
    BoundShader, Copies, FogCell, InstanceData, Layers, ShaderBinding, ShaderLight, ShaderSurface, ShaderView,
    UniformValue, VertexResults, VertexShader,
};
pub use standard_surface::{
    Anisotropy, Clearcoat, Detail, DistanceField, HeightMap, Mapping, Refraction, StandardSurface, Subsurface,
    SurfaceExtras, Transmittance, UvSet, VertexColor,
};
pub use surface_shader::{Lobes, Outputs, Screen, Sight, SurfaceFeatures, SurfaceShader, SurfaceValues};
pub use texture::{
    Lookup, Map, PanoramaLevel, Sampler, Texel, TexelQuad, Texels, Texture, VolumeTexture, Wrap, sample, sample_level,
};
pub use volumetric_fog::{FogShape, FogVolume, VolumetricFog};
