//! Rays and readings for scripts, beams and probes.

mod batch;
mod fan;
mod readings;
mod tubes;

pub use batch::{Batch, aim};
pub use fan::Fan;
pub use readings::readings;
pub use tubes::Tubes;
