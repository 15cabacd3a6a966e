//! What the tests of several crates share. No shipped crate depends on it.

mod counting_allocator;
mod optics;
mod random;
mod scenes;

pub use counting_allocator::ALLOCATIONS;
pub use optics::{SceneRandom, cell_middles, hole, index_grid, mouth};
pub use random::{Random, for_seeds, turn};
pub use scenes::{TestScene, alone, at, ball, checker, quad_grid, square, unshaded};
