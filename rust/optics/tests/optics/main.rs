//! The laws of the fields, discs and wormholes, judged by their definitions and by numerical calculus.

mod blackbody;
mod bounds;
mod calculus;
#[path = "../dice/mod.rs"]
mod dice;
mod hashes;
mod indices;
mod orbits;
mod passages;
mod sampled;
mod turbulence;
