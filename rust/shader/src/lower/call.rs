//! Calls, and the functions of the stages whose bodies are not in GLSL.

use naga::{Arena, Expression, Function, Module};

use super::data::{Data, Numbers, Shape};
use super::state::Jumps;
use super::{Lowering, Result, failure, mismatch};
use crate::ir::{HostFunction, Op, Term};
use crate::limits;

/// One call of a function.
pub struct Frame<'a> {
    pub expressions: &'a Arena<Expression>,
    pub function: Option<&'a Function>,
    pub arguments: Vec<Data<'a>>,
    /// By expression, as each was last emitted.
    pub results: Vec<Option<Data<'a>>>,
    /// The variable that holds what it returns. Its local ones follow that.
    pub returned: usize,
    pub jumps: Jumps<'a>,
    /// The loops that have not ended.
    pub loops: usize,
}

impl<'a> Frame<'a> {
    pub fn of_globals(module: &'a Module) -> Self {
        let (arguments, results, jumps) = Default::default();
        Self {
            expressions: &module.global_expressions,
            function: None,
            arguments,
            results,
            returned: 0,
            jumps,
            loops: 0,
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, function: &'a Function, arguments: Vec<Data<'a>>) -> Result<Option<Numbers<'a>>> {
        let result = function.result.as_ref().map(|result| self.zero(result.ty)).transpose()?;
        if let Some(Numbers { shape, words }) = &result
            && let Some(words) = self.intrinsic(function.name.as_deref().unwrap_or_default(), &arguments, words.len())
        {
            return Ok(Some(Numbers { shape: *shape, words }));
        }
        if self.call_depth >= limits::NESTING {
            return Err(failure(format!("calls are nested more than {} deep", limits::NESTING)));
        }
        self.spend(function.expressions.len())?;
        let mut frame = Frame {
            expressions: &function.expressions,
            function: Some(function),
            arguments,
            results: vec![None; function.expressions.len()],
            returned: self.state.variables.len(),
            ..Frame::of_globals(self.module)
        };
        self.state.variables.push(result.as_ref().map(|it| it.words.clone()).unwrap_or_default().into());
        for (handle, local) in function.local_variables.iter() {
            let first = self.zero(local.ty).and_then(|zero| match local.init {
                Some(init) => {
                    Some(self.numbers(&frame, init)?).filter(|it| it.shape == zero.shape).ok_or_else(mismatch)
                }
                None => Ok(zero),
            });
            let spans = vec![function.local_variables.get_span(handle)];
            self.state.variables.push(first.map_err(|error| super::Failure { spans, ..error })?.words.into());
        }
        let (path, outer_path) = (std::mem::replace(&mut self.state.path, self.builder.truth(true)), self.outer_path);
        (self.outer_path, self.call_depth) = (outer_path.and(path), self.call_depth + 1);
        self.block(&mut frame, &function.body)?;
        self.state.join_all(frame.jumps.returns);
        (self.state.path, self.outer_path, self.call_depth) = (path, outer_path, self.call_depth - 1);
        let words = self.state.variables[frame.returned].to_vec();
        self.state.variables.truncate(frame.returned);
        Ok(result.map(|Numbers { shape, .. }| Numbers { shape, words }))
    }

    fn intrinsic(&self, name: &str, arguments: &[Data<'a>], results: usize) -> Option<Vec<Term<'a>>> {
        let words =
            arguments.iter().flat_map(|it| if let Data::Numbers(it) = it { &it.words[..] } else { &[] }).copied();
        let function = match name {
            "literal_float" | "literal_int" | "literal_uint" => return Some(words.collect()),
            "detach" => return Some(words.map(|it| it.then(Op::Detach)).collect()),
            "slope" => {
                let (axis, words) = (words.clone().last()?, words.clone().take(words.count() - 1));
                return Some(words.map(|it| it.with(Op::Slope, axis)).collect());
            }
            "host_sample" => HostFunction::Sample,
            "host_sample_level" => HostFunction::SampleLevel,
            "host_fetch" => HostFunction::Fetch,
            "host_follow_ray" => HostFunction::FollowRay,
            "host_sky_radiance" => HostFunction::SkyRadiance,
            _ => return None,
        };
        let call = self.builder.call(function, &words.collect::<Vec<_>>());
        Some((0..results as u8).map(|part| call.part(part)).collect())
    }

    pub(super) fn zero(&mut self, ty: naga::Handle<naga::Type>) -> Result<Numbers<'a>> {
        let shape = Shape::of(self.module, ty);
        let count = shape.words(self.module);
        if count > limits::VARIABLE_WORDS {
            return Err(failure(format!("a variable holds at most {} numbers", limits::VARIABLE_WORDS)));
        }
        self.spend(count)?;
        Ok(Numbers { shape, words: vec![self.builder.bits(0); count] })
    }
}
