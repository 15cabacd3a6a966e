//! Volumetric fog. As in Godot, it is worked out in a coarse grid over the picture, with slices at growing depths. Here
//! each column of the grid follows its own curved ray.

mod density;
mod grid;
mod sampler;

pub use grid::{FogGrid, FogView};
pub use sampler::FogSampler;
