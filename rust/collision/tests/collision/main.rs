mod blocked_cells;
mod closed_forms;
mod degenerate;
mod edits;
mod meshes;
mod random_shapes;
mod resting;
