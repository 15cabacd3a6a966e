//! The film, judged by the reference tracer and by geometry.

mod accuracy;
mod frames;
mod heightfield;
mod set;
mod watertight;
