//! What a shader says of its uniforms.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Material,
    Instance,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Bool,
    Int,
    Uint,
    Float,
}

impl NumberKind {
    /// A number of this kind, as a program holds it.
    pub fn word(self, number: f64) -> u32 {
        match self {
            Self::Bool => u32::from(number != 0.0).wrapping_neg(),
            Self::Int | Self::Uint => number as i64 as u32,
            Self::Float => (number as f32).to_bits(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SamplerKind {
    Flat,
    Array,
    Volume,
    Cube,
    CubeArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    /// A scalar, a vector or a matrix.
    Numbers {
        kind: NumberKind,
        rows: usize,
        columns: usize,
    },
    Sampler(SamplerKind),
}

impl DataType {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let numbers = |kind, rows, columns| Some(Self::Numbers { kind, rows, columns });
        let size = name.chars().last()?.to_digit(10).filter(|size| (2..=4).contains(size)).map(|size| size as usize);
        match (&name[..name.len() - usize::from(size.is_some())], size) {
            ("bool", None) | ("bvec", Some(_)) => numbers(NumberKind::Bool, size.unwrap_or(1), 1),
            ("int", None) | ("ivec", Some(_)) => numbers(NumberKind::Int, size.unwrap_or(1), 1),
            ("uint", None) | ("uvec", Some(_)) => numbers(NumberKind::Uint, size.unwrap_or(1), 1),
            ("float", None) | ("vec", Some(_)) => numbers(NumberKind::Float, size.unwrap_or(1), 1),
            ("mat", Some(size)) => numbers(NumberKind::Float, size, size),
            _ => Some(Self::Sampler(match name {
                "sampler2D" | "isampler2D" | "usampler2D" | "samplerExternalOES" => SamplerKind::Flat,
                "sampler2DArray" | "isampler2DArray" | "usampler2DArray" => SamplerKind::Array,
                "sampler3D" | "isampler3D" | "usampler3D" => SamplerKind::Volume,
                "samplerCube" => SamplerKind::Cube,
                "samplerCubeArray" => SamplerKind::CubeArray,
                _ => return None,
            })),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: Arc<str>,
    pub scope: Scope,
    pub data_type: DataType,
    pub is_array: bool,
    pub has_default: bool,
    pub(crate) hints: Vec<Arc<str>>,
}

impl Uniform {
    /// The words of one sampler: the fields of `Slot` in `stages/samplers.glsl`.
    pub const SAMPLER_WORDS: usize = 9;

    pub fn has_hint(&self, hint: &str) -> bool {
        self.hints.iter().any(|it| &**it == hint)
    }

    /// 1 for the screen's colours, 2 for its depths, 3 for its normals, and 0 for a texture of its own.
    pub fn screen_source(&self) -> u32 {
        let hints = ["hint_screen_texture", "hint_depth_texture", "hint_normal_roughness_texture"];
        hints.iter().position(|hint| self.has_hint(hint)).map_or(0, |index| index as u32 + 1)
    }
}
