//! Worlds to test in, and an oracle to judge by. The character's tests use them too.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod figure;
mod hills;
pub mod oracle;
mod stage;

pub use figure::{Figure, MeshKind, grid_faces};
pub use geodesic_testkit::{Random, for_seeds, turn};
pub use hills::{Hills, Plan, grid, wave};
pub use stage::{Prop, Stage, TERRAIN, key_of};
