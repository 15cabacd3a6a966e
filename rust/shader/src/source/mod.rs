//! A shader's code after preprocessing, and what it declares. This much is quick to read.

mod declarations;
pub mod integer_expression;
mod macros;
pub mod preprocessor;
pub mod token;
mod uniform;

use std::sync::Arc;

use geodesic_blob::{Digest, Digester};
use rustc_hash::FxHashSet;

pub use declarations::ShaderType;
pub use uniform::{DataType, NumberKind, SamplerKind, Scope, Uniform};

use self::declarations::Declarations;
use self::preprocessor::Preprocessor;
use self::token::{Kind, Token};
use crate::error::ShaderError;

/// The renderer that a shader was written for. The numbers are those of `CURRENT_RENDERER`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Renderer {
    /// Its shaders work in sRGB, and their depths run from −1 to 1.
    Compatibility = 0,
    Mobile = 1,
    #[default]
    ForwardPlus = 2,
}

pub struct ShaderSource {
    pub renderer: Renderer,
    pub(crate) declarations: Declarations,
    pub(crate) includes: Vec<Arc<str>>,
    pub(crate) words: FxHashSet<Arc<str>>,
    digest: Digest,
}

impl ShaderSource {
    /// Relative includes start from the folder of `path`. `read_include` gives the code at a whole path.
    pub fn parse(
        code: &str,
        path: &str,
        renderer: Renderer,
        mut read_include: impl FnMut(&str) -> Option<String>,
    ) -> Result<Self, ShaderError> {
        let mut preprocessor = Preprocessor::new(&mut read_include);
        for (name, value) in [
            ("CURRENT_RENDERER", renderer),
            ("RENDERER_COMPATIBILITY", Renderer::Compatibility),
            ("RENDERER_MOBILE", Renderer::Mobile),
            ("RENDERER_FORWARD_PLUS", Renderer::ForwardPlus),
        ] {
            preprocessor.macros.define_number(name, value as u32);
        }
        let result = preprocessor.run(code, path);
        let Preprocessor { tokens, includes, .. } = preprocessor;
        let declarations = result.and_then(|()| Declarations::read(&tokens)).map_err(|it| it.in_files(&includes))?;
        let mut digester = Digester::new("shader");
        let text: String = tokens.iter().flat_map(|token| [&token.text, " "]).collect();
        let lines: Vec<u32> = tokens.iter().map(|token| token.location.line).collect();
        digester.slice(text.as_bytes()).slice(&lines).slice(&[renderer as u8]);
        Ok(Self { renderer, words: words_in(&declarations.code), declarations, includes, digest: digester.finish() })
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn shader_type(&self) -> ShaderType {
        self.declarations.shader_type
    }

    pub fn uniforms(&self) -> &[Uniform] {
        &self.declarations.uniforms
    }

    /// Whether it has a render mode, or a stencil mode with `stencil_` before its name.
    pub fn has_mode(&self, mode: &str) -> bool {
        self.declarations.modes.iter().any(|it| it == mode)
    }

    /// Whether its code names a built-in, a keyword or a function. Godot goes by this too, and not by what is run.
    pub fn uses(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.declarations.functions.contains(name)
    }

    /// Whether its own `light()` is run.
    pub fn has_light(&self) -> bool {
        self.has_function("light") && !self.has_mode("vertex_lighting") && !self.has_mode("unshaded")
    }

    /// Whether it reads the screen's colours, depths or normals.
    pub fn reads_screen(&self) -> bool {
        let mentions = |name: &str| self.declarations.code.iter().filter(|token| token.is(name)).count();
        self.uniforms().iter().any(|uniform| uniform.screen_source() != 0 && mentions(&uniform.name) > 1)
    }
}

pub fn words_in(tokens: &[Token]) -> FxHashSet<Arc<str>> {
    tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text.clone()).collect()
}
