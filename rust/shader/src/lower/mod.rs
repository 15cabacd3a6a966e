//! From naga's module to scalar instructions. It runs the module on [`Term`]s in the place of numbers, so every call is
//! written out, and what is constant is worked out on the way.

mod binary;
mod call;
mod data;
mod expression;
mod loops;
mod math;
mod state;
mod statement;

use naga::{Block, Handle, Module, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use self::call::Frame;
use self::data::{Pointer, Shape};
use self::state::State;
use crate::glsl::INITIALIZER;
use crate::ir::{Builder, Builtin, Term, Variable};
use crate::limits;
use crate::source::NumberKind;

/// The global variable that `discard` sets.
const DISCARDED: &str = "is_discarded";

pub struct Failure {
    /// Those of the statements that led to it, from the innermost out.
    pub spans: Vec<Span>,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

fn failure(cause: impl Into<String>) -> Failure {
    Failure { spans: Vec::new(), cause: cause.into() }
}

/// For what naga lets through and no GPU would.
fn mismatch() -> Failure {
    failure("these types do not go together")
}

pub struct Lowering<'a> {
    module: &'a Module,
    builder: &'a Builder,
    state: State<'a>,
    /// The condition on which the current function, or the current turn of its loop, is run at all.
    outer_path: Term<'a>,
    /// By name. The global variables are the first of the state's.
    globals: FxHashMap<&'a str, (usize, Handle<Type>)>,
    /// The bodies of the loops that were found not to unroll.
    rolled: FxHashSet<*const Block>,
    call_depth: usize,
    block_depth: usize,
    work: usize,
    /// `pow` multiplies for a constant whole exponent up to this, and so takes a negative base.
    pub longest_product: u32,
}

impl<'a> Lowering<'a> {
    /// With every global variable as it is first, and with the inputs of the stages in theirs.
    pub fn new(module: &'a Module, builder: &'a Builder) -> Result<Self> {
        let always = builder.truth(true);
        let mut this = Self {
            module,
            builder,
            state: State { path: always, variables: Vec::new() },
            outer_path: always,
            globals: FxHashMap::default(),
            rolled: FxHashSet::default(),
            call_depth: 0,
            block_depth: 0,
            work: 0,
            longest_product: 4,
        };
        for (handle, global) in module.global_variables.iter() {
            let (name, span) = (global.name.as_deref().unwrap_or_default(), module.global_variables.get_span(handle));
            let mut words = match global.init {
                Some(init) => this.numbers(&Frame::of_globals(module), init),
                None => this.zero(global.ty),
            }
            .map_err(|error| Failure { spans: vec![span], ..error })?
            .words;
            if let Some(builtin) = Builtin::named(name) {
                words = (0..words.len()).map(|word| builder.input(Variable::Builtin(builtin), word)).collect();
            }
            this.globals.insert(name, (handle.index(), global.ty));
            this.state.variables.push(words.into());
        }
        for (_, function) in module.functions.iter() {
            if function.name.as_deref().is_some_and(|name| name.starts_with(INITIALIZER)) {
                this.call(function, Vec::new())?;
            }
        }
        Ok(this)
    }

    /// Runs a function of the stages.
    pub fn run(&mut self, name: &str) -> Result<()> {
        let mut functions = self.module.functions.iter().map(|(_, function)| function);
        self.call(functions.find(|it| it.name.as_deref() == Some(name)).ok_or_else(mismatch)?, Vec::new()).map(drop)
    }

    /// Empty if there is no such variable.
    pub fn global(&self, name: &str) -> &[Term<'a>] {
        self.globals.get(name).map_or(&[], |&(index, _)| &self.state.variables[index])
    }

    pub fn set_global(&mut self, name: &str, word: impl FnMut(usize) -> Term<'a>) {
        if let Some(&(index, _)) = self.globals.get(name) {
            self.state.variables[index] = (0..self.state.variables[index].len()).map(word).collect::<Vec<_>>().into();
        }
    }

    pub fn is_of_floats(&self, name: &str) -> bool {
        let mut shape = self.globals.get(name).map(|&(_, ty)| Shape::of(self.module, ty));
        if let Some(array @ Shape::Composite(_)) = shape {
            shape = array.element(self.module, 0).map(|(element, _)| element);
        }
        matches!(shape, Some(Shape::Numbers { kind: NumberKind::Float, .. }))
    }

    fn pointer_to(&self, variable: usize, ty: Handle<Type>) -> Pointer<'a> {
        Pointer { variable, shape: Shape::of(self.module, ty), offsets: vec![0], index: self.builder.bits(0) }
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        match self.work > limits::LOWERING_WORK || self.builder.instruction_count() > limits::INSTRUCTIONS {
            true => {
                Err(failure(format!("with its calls written out it has over {} instructions", limits::INSTRUCTIONS)))
            }
            false => Ok(()),
        }
    }
}
