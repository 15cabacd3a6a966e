//! One curved ray at a time, in double precision.
//!
//! This is the measure that the film is tested against, so it is plain and slow, and shares none of the film's
//! stepping or intersection code.

mod boundary;
mod chord;
mod integrate;
mod survey;
mod trace;

pub use chord::Hit;
pub use trace::{Crossing, Query, Trace, trace};
