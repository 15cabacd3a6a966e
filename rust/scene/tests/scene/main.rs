//! Snapshots: their tables, hashes and bounds, and what one keeps of the last.

mod bend_bounds;
mod curvature_grid;
mod deformations;
mod hashes;
mod incremental;
mod poses;
mod tables;
