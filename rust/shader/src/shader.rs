//! A shader that is compiled by the first thread to need it.

use std::sync::OnceLock;

use crate::compiled::CompiledShader;
use crate::error::{Location, ShaderError};
use crate::limits;
use crate::source::ShaderSource;

pub struct Shader {
    pub source: ShaderSource,
    compiled: OnceLock<Result<CompiledShader, ShaderError>>,
    runaway: OnceLock<ShaderError>,
}

impl Shader {
    pub fn new(source: ShaderSource) -> Self {
        Self { source, compiled: OnceLock::new(), runaway: OnceLock::new() }
    }

    /// Waits until it is compiled. `None` if it has an [error](Self::error).
    pub fn compiled(&self) -> Option<&CompiledShader> {
        let compile = || CompiledShader::new(&self.source).map_err(|error| error.in_files(&self.source.includes));
        self.compiled.get_or_init(compile).as_ref().ok().filter(|_| self.runaway.get().is_none())
    }

    /// Why it cannot be run, as far as is known yet.
    pub fn error(&self) -> Option<&ShaderError> {
        self.compiled.get()?.as_ref().err().or(self.runaway.get())
    }

    /// Says that a run has met [`limits::LOOP_WORK`]. That is an error from then on, at the place of its first loop.
    pub fn stop(&self) {
        self.runaway.get_or_init(|| {
            let code = &self.source.declarations.code;
            let first = ["while", "for"].iter().find_map(|keyword| code.iter().find(|token| token.is(keyword)));
            let cause = format!("this loop or another ran more than {} instructions for one point", limits::LOOP_WORK);
            first.map_or(Location::START, |token| token.location).error(cause).in_files(&self.source.includes)
        });
    }
}
