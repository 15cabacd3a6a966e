//! Lenses, spinning holes, discs and wormholes, checked against closed forms and a second integrator.

mod bad_input;
mod hamiltonian;
mod holes;
mod lenses;
mod local_rays;
mod redshift;
mod reversal;
mod wormholes;
