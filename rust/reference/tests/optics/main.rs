//! Lenses, spinning holes, discs and wormholes, judged by closed forms and by a second integrator.

mod bad_input;
#[path = "../../../scene/tests/dice/mod.rs"]
mod dice;
mod hamiltonian;
mod holes;
mod lenses;
mod redshift;
mod reversal;
mod world;
mod wormholes;
