//! Compiles Godot's shading language into [`Program`]s, which do not depend on any processor.
//!
//! The code is preprocessed, and its declarations are read. It is then written as GLSL, together with the stages that
//! call it (`stages/*.glsl`), for `naga` to parse and give types to. Naga's module is lowered to scalar instructions.

mod compiled;
mod compiler;
mod error;
mod formula;
mod glsl;
mod ir;
pub mod limits;
mod link;
mod lower;
mod shader;
mod source;

pub use compiled::CompiledShader;
pub use error::ShaderError;
pub use formula::{compile_formula, compile_gas_formula};
pub use ir::{Builtin, HostFunction, Input, Instruction, Op, Program, Scalar, Value, Variable};
pub use link::{Stage, surface_words, vertex_words};
pub use shader::Shader;
pub use source::{DataType, NumberKind, Renderer, SamplerKind, Scope, ShaderSource, ShaderType, Uniform};
