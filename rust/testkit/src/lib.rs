//! What the tests of several crates share. No shipped crate depends on it.

pub mod collision;
mod counting_allocator;
mod height_samples;
mod optics;
mod random;
mod scenes;

pub use counting_allocator::ALLOCATIONS;
pub use height_samples::HeightSamples;
pub use optics::{SceneRandom, cell_middles, formula_field, hole, index_grid, mouth};
pub use random::{Random, for_seeds, turn};
pub use scenes::{TestScene, alone, at, ball, checker, quad_grid, square, unshaded};
