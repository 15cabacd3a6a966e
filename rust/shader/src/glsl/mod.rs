//! Writes a shader as GLSL inside the stages that call it, and has `naga` parse that.

mod declaration;
mod dialect;
mod nesting;
mod short_circuit;

use std::sync::Arc;

use naga::front::glsl::{ErrorKind, Frontend, Options};
use naga::{Module, ShaderStage, Span};
use rustc_hash::FxHashSet;

pub use dialect::INITIALIZER;

use self::dialect::{Dialect, Place};
use crate::error::{Location, Result};
use crate::source::preprocessor::Preprocessor;
use crate::source::token::{Kind, Token};

/// What goes before each name that a shader sees, so that none is a keyword of GLSL or a name of the stages.
pub const PREFIX: &str = "m_";
/// Where the shader's own code goes among the stages.
const PLACEHOLDER: &str = "shader_code";

const LIBRARY: [(&str, &str); 3] = [
    ("res://functions.glsl", include_str!("../stages/functions.glsl")),
    ("res://samplers.glsl", include_str!("../stages/samplers.glsl")),
    ("res://frame.glsl", include_str!("../stages/frame.glsl")),
];

/// GLSL text that knows where each part of it came from.
#[derive(Default)]
pub struct Glsl {
    text: String,
    /// The offset and end of each of the shader's own tokens, in order.
    places: Vec<(std::ops::Range<usize>, Token)>,
}

impl Glsl {
    /// `stages` may test each of `defines` with `#ifdef`. `functions` are those that `code` declares.
    pub fn new(
        stages: &str,
        defines: impl Iterator<Item = String>,
        code: &[Token],
        functions: &FxHashSet<Arc<str>>,
    ) -> Result<Self> {
        nesting::check(code)?;
        let code = &short_circuit::with_short_circuits(code, functions);
        let mut read = |path: &str| LIBRARY.iter().find(|(known, _)| *known == path).map(|(_, code)| (*code).into());
        let mut preprocessor = Preprocessor::new(&mut read);
        defines.for_each(|name| preprocessor.macros.define_number(&name, 1));
        preprocessor.run(stages, "")?;
        let library = preprocessor.tokens.iter().filter_map(|token| token.text.strip_prefix("lib_")).collect();
        let mut this = Self { text: "#version 450\n".into(), places: Vec::new() };
        for token in &preprocessor.tokens {
            if token.is(PLACEHOLDER) {
                Dialect::new(functions, &library)
                    .translate(code, Place::Global, &mut |token, text| this.push(token, text))?;
                continue;
            }
            let is_builtin = token.kind == Kind::Word && !token.text.contains(|it: char| it.is_ascii_lowercase());
            this.text.extend([if is_builtin { PREFIX } else { "" }, &token.text, " "]);
        }
        this.text.push_str("void main() {}");
        Ok(this)
    }

    fn push(&mut self, token: &Token, text: &str) {
        self.places.push((self.text.len()..self.text.len() + text.len(), token.clone()));
        self.text.extend([text, " "]);
    }

    /// The shader's token at which a span starts, or the last one before it.
    fn token_at(&self, span: Span) -> Option<&Token> {
        let start = span.to_range()?.start;
        self.places[..self.places.partition_point(|(range, _)| range.start <= start)].last().map(|(_, token)| token)
    }

    /// `None` for a span in the stages.
    pub fn location(&self, span: Span) -> Option<Location> {
        let is_before_end = span.to_range()?.start < self.places.last()?.0.end;
        self.token_at(span).filter(|_| is_before_end).map(|token| token.location)
    }

    pub fn parse(&self) -> Result<Module> {
        Frontend::default().parse(&Options::from(ShaderStage::Fragment), &self.text).map_err(|errors| {
            let Some(error) = errors.errors.first() else { return Location::START.error("it cannot be parsed") };
            let token = self.token_at(error.meta).or(self.places.first().map(|(_, token)| token));
            let cause = match (&error.kind, token) {
                (ErrorKind::InvalidToken(..), Some(token)) if self.location(error.meta).is_some() => {
                    format!("`{}` is not expected here", token.text)
                }
                (ErrorKind::InvalidToken(..) | ErrorKind::EndOfFile, _) => "something is missing after this".into(),
                (ErrorKind::UnknownVariable(name), _) => format!("`{name}` is not declared"),
                (kind, _) => kind.to_string(),
            };
            token.map_or(Location::START, |token| token.location).error(without_prefixes(&cause))
        })
    }
}

/// A message with the names as the shader has them.
fn without_prefixes(message: &str) -> String {
    let words = message.split_inclusive(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    words.map(|word| word.strip_prefix(PREFIX).or(word.strip_prefix("lib_")).unwrap_or(word)).collect()
}
