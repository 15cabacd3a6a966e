//! Programs of scalar instructions in static single assignment. A branch is a [`Op::Select`] between the values of its
//! two sides, so loops are the only control flow, and nothing has a side effect.

mod builder;
mod derivatives;
mod input;
mod op;
mod program;
mod simplify;

pub use builder::{Builder, Term};
pub use derivatives::{with_derivatives, with_gradient};
pub use input::{Builtin, Input, Variable};
pub use op::{Op, Scalar};
pub use program::{HostFunction, Instruction, Program, Value};
