//! Runs a shader's [`Program`](geodesic_shader::Program) on sixteen lanes at once.
//!
//! A [`Kernel`] is a list of steps on registers of sixteen words. A step whose result no lane needs is skipped.

mod assembler;
mod guards;
mod interpreter;
mod kernel;
mod operations;
mod step;

pub use interpreter::Host;
pub use kernel::{Kernel, NoHost, Outputs, Registers};
