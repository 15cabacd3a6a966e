//! Worlds to test in, and an oracle to judge by. The character's tests use them too.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod dice;
mod figure;
mod hills;
pub mod oracle;
mod stage;

pub use dice::{Dice, for_seeds, turn};
pub use figure::{Figure, MeshKind, grid_faces};
pub use hills::{Hills, Plan, grid, wave};
pub use stage::{Prop, Stage, TERRAIN, key_of};
