//! The renderer, checked against the reference tracer and geometry.

mod accuracy;
mod allocation;
mod alpha;
mod comparison;
mod discs;
mod edges;
mod extremes;
mod frames;
mod heightfield;
mod history;
mod hybrid;
mod kerr;
mod light;
mod many_fields;
mod models;
mod observers;
mod orbits;
mod requests;
mod sampling;
mod shadows;
mod small_things;
mod stars;
mod watertight;
mod wormholes;
