//! A shader's stages as programs, whatever its uniforms hold.

use crate::compiler::Compiler;
use crate::error::Result;
use crate::glsl::{Glsl, PREFIX};
use crate::ir::{Builder, Program, Term, Variable};
use crate::limits;
use crate::lower::{self, Lowering};
use crate::source::{DataType, Renderer, ShaderSource, ShaderType, Uniform};

/// The varyings of `stages/spatial.glsl`, which come before the shader's own. See `vertex_words`.
const VARYINGS: [&str; 12] = [
    "v_position",
    "v_normal",
    "v_is_moved",
    "v_perspective",
    "v_weights",
    "v_tangent",
    "v_binormal",
    "v_has_own_normal",
    "v_has_own_tangents",
    "v_uv",
    "v_uv2",
    "v_color",
];

#[derive(Default)]
pub struct CompiledShader {
    /// For each uniform, all its words as the code gives them. Colours are not decoded.
    pub defaults: Vec<Vec<u32>>,
    /// Its outputs are the varyings.
    pub(crate) vertex: Program,
    /// For each word of those: it is not interpolated.
    pub(crate) is_flat: Vec<bool>,
    /// The corner that a flat varying is taken from.
    pub(crate) provoking_corner: usize,
    /// `fragment()`, `sky()` or `fog()`.
    pub(crate) main: Program,
    pub(crate) light: Program,
}

impl CompiledShader {
    pub(crate) fn new(source: &ShaderSource) -> Result<Self> {
        Compiler::run(|| glsl_of(source), |compiler| Self::lower(source, compiler))
    }

    fn lower(source: &ShaderSource, compiler: &Compiler) -> Result<Self> {
        let mut this = Self {
            provoking_corner: if source.renderer == Renderer::Compatibility { 2 } else { 0 },
            ..Self::default()
        };
        let own = &source.declarations.varyings;
        let names: Vec<String> =
            VARYINGS.map(String::from).into_iter().chain(own.iter().map(|it| format!("{PREFIX}{}", it.name))).collect();
        let (first, output) = match source.shader_type() {
            ShaderType::Spatial => ("run_vertex", &names[..]),
            ShaderType::Sky => ("run_sky", &["out_sky".to_owned()][..]),
            ShaderType::Fog => ("run_fog", &["out_fog".to_owned()][..]),
        };
        let program = compiler.lower(|lowering, builder| {
            let default =
                |uniform: &Uniform| default_words(uniform, lowering.global(&format!("{PREFIX}{}", uniform.name)));
            this.defaults = source.uniforms().iter().map(default).collect();
            for (index, name) in names.iter().enumerate() {
                let is_flat =
                    index.checked_sub(VARYINGS.len()).is_some_and(|at| own[at].is_flat) || !lowering.is_of_floats(name);
                this.is_flat.extend(lowering.global(name).iter().map(|_| is_flat));
            }
            run(source, lowering, builder, &[first], output)
        })?;
        if source.shader_type() != ShaderType::Spatial {
            return Ok(Self { main: program, ..this });
        }
        if let Some(last) = own.last().filter(|_| this.is_flat.len() > limits::VARYING_WORDS) {
            return Err(last.location.error(format!("its varyings hold more than {} numbers", limits::VARYING_WORDS)));
        }
        let after_vertex = |functions: &[&str], output: &str| {
            compiler.lower(|lowering, builder| {
                let mut words = 0..;
                for name in &names {
                    lowering.set_global(name, |_| builder.input(Variable::Varyings, words.next().unwrap_or(0)));
                }
                run(source, lowering, builder, functions, &[output.to_owned()])
            })
        };
        if source.has_light() {
            this.light = after_vertex(&["run_fragment", "run_light"], "out_light")?;
        }
        Ok(Self { vertex: program, main: after_vertex(&["run_fragment"], "out_surface")?, ..this })
    }
}

fn glsl_of(source: &ShaderSource) -> Result<Glsl> {
    let declarations = &source.declarations;
    let stages = match source.shader_type() {
        ShaderType::Spatial => include_str!("stages/spatial.glsl"),
        ShaderType::Sky => include_str!("stages/sky.glsl"),
        ShaderType::Fog => include_str!("stages/fog.glsl"),
    };
    let flags = [
        ("IS_COMPATIBILITY", source.renderer == Renderer::Compatibility),
        ("READS_SCREEN", source.shader_type() == ShaderType::Spatial && source.reads_screen()),
        ("READS_RADIANCE", source.shader_type() == ShaderType::Sky && source.uses("RADIANCE")),
    ];
    let defines = (flags.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.to_owned()))
        .chain(source.words.iter().map(|word| format!("USES_{word}")))
        .chain(declarations.modes.iter().map(|mode| format!("MODE_{mode}")))
        .chain(declarations.functions.iter().map(|name| format!("HAS_{name}")));
    Glsl::new(stages, defines, &declarations.code, &declarations.functions)
}

/// Runs functions with the uniforms as inputs, and returns the words of some global variables.
fn run<'a>(
    source: &ShaderSource,
    lowering: &mut Lowering<'a>,
    builder: &'a Builder,
    functions: &[&str],
    outputs: &[String],
) -> lower::Result<Vec<Term<'a>>> {
    for (index, uniform) in (0..).zip(source.uniforms()) {
        // Only the screen's samplers then have the code that reads the screen.
        let is_source = |word| matches!(uniform.data_type, DataType::Sampler(_)) && word % Uniform::SAMPLER_WORDS == 1;
        lowering.set_global(&format!("{PREFIX}{}", uniform.name), |word| match is_source(word) {
            true => builder.bits(uniform.screen_source()),
            false => builder.input(Variable::Uniform(index), word),
        });
    }
    functions.iter().try_for_each(|function| lowering.run(function))?;
    Ok(outputs.iter().flat_map(|name| lowering.global(name)).copied().collect())
}

/// With no value of its own, a matrix is the identity and a colour is opaque.
fn default_words(uniform: &Uniform, given: &[Term]) -> Vec<u32> {
    let is_color = uniform.has_hint("source_color") || uniform.has_hint("color_conversion_disabled");
    let is_one = |word: usize| match uniform.data_type {
        DataType::Numbers { rows, columns: 1, .. } => is_color && rows == 4 && word % 4 == 3,
        DataType::Numbers { rows, .. } => (word % (rows * rows)).is_multiple_of(rows + 1),
        DataType::Sampler(_) => false,
    };
    let word = |(word, term): (usize, &Term)| match uniform.has_default {
        true => term.constant().unwrap_or(0),
        false => f32::from(is_one(word)).to_bits(),
    };
    given.iter().enumerate().map(word).collect()
}
