//! The laws of the fields, discs and wormholes, judged by their definitions and by numerical calculus.

mod blackbody;

mod calculus;

mod indices;
mod orbits;
mod sampled;
mod turbulence;
mod wormholes;
