//! Shaders from their code to their results, at every vector level.

mod control_flow;
mod formulas;
mod language;
mod support;
