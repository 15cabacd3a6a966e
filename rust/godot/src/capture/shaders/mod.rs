//! Reads Shader resources, and the values that materials, nodes and the project give their uniforms.

mod global_readback;
mod globals;
mod sources;
mod values;

pub use globals::Globals;
pub use sources::Sources;
pub use values::{objects_in, words_of};
