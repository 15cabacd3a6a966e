//! The film, judged by the reference tracer and by geometry.

mod accuracy;
#[path = "../../../scene/tests/dice/mod.rs"]
mod dice;
mod discs;
mod extremes;
mod frames;
mod heightfield;
mod judge;
mod kerr;
mod many_fields;
mod models;
mod set;
mod watertight;
mod wormholes;
