//! The laws of the fields, discs and wormholes, checked against their definitions and numerical calculus.

mod blackbody;

mod calculus;

mod indices;
mod orbits;
mod sampled;
mod tints;
mod turbulence;
mod wormholes;
