//! The steps that shaders and formulas share, from tokens to a program.

use naga::Module;

use crate::error::{Location, Result};
use crate::glsl::Glsl;
use crate::ir::{Builder, Program, Term};
use crate::lower::{self, Lowering};

/// Parsing and lowering are recursive. The limits keep them well within this, and only what they use is ever mapped.
const STACK_BYTES: usize = 128 << 20;

pub struct Compiler {
    glsl: Glsl,
    module: Module,
}

impl Compiler {
    /// Gives a compiler for `glsl` to `work`, on a thread of its own.
    pub fn run<T: Send>(
        glsl: impl FnOnce() -> Result<Glsl> + Send,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let whole = || {
            let glsl = glsl()?;
            work(&Self { module: glsl.parse()?, glsl })
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name("geodesic-shader".into()).stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, whole);
            let thread = thread.map_err(|error| Location::START.error(format!("no thread can compile it: {error}")))?;
            thread.join().unwrap_or_else(|_| Err(Location::START.error("the compiler failed on it")))
        })
    }

    /// `stage` runs functions of the stages, and returns the outputs.
    pub fn lower(
        &self,
        stage: impl for<'a> FnOnce(&mut Lowering<'a>, &'a Builder) -> lower::Result<Vec<Term<'a>>>,
    ) -> Result<Program> {
        let builder = Builder::default();
        let outputs = Lowering::new(&self.module, &builder).and_then(|mut lowering| stage(&mut lowering, &builder));
        let outputs = outputs.map_err(|failure| {
            let location = failure.spans.iter().find_map(|&span| self.glsl.location(span));
            location.unwrap_or(Location::START).error(failure.cause)
        })?;
        Ok(builder.finish(&outputs))
    }
}
