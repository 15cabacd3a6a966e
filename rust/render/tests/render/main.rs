//! The film, judged by the reference tracer and by geometry.

mod accuracy;
mod allocation;
mod alpha;
#[path = "../../../character/tests/counting/mod.rs"]
mod counting;
#[path = "../../../scene/tests/dice/mod.rs"]
mod dice;
mod discs;
mod edges;
mod extremes;
mod frames;
mod heightfield;
mod hybrid;
mod judge;
mod kerr;
mod light;
mod many_fields;
mod models;
mod orbits;
mod sampling;
mod set;
mod shadows;
mod small_things;
mod stars;
mod watertight;
mod wormholes;
