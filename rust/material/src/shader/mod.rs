//! Materials, skies and fog that a shader gives. This module fills a kernel's inputs, and answers its calls.

mod attributes;
mod binding;
mod bound;
mod environment;
mod hit_inputs;
mod samplers;
mod surface;
mod vertices;
mod view;

pub use attributes::{Copies, InstanceData};
pub use binding::{ShaderBinding, UniformValue};
pub use bound::BoundShader;
pub use environment::FogCell;
pub use samplers::Layers;
pub use surface::{ShaderLight, ShaderSurface};
pub use vertices::{VertexResults, VertexShader};
pub use view::ShaderView;
