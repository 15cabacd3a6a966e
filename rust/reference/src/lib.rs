//! One curved ray at a time, in double precision, and what scripts, beams and probes make of such rays.
//!
//! The fast tracer is tested against this one, so it is plain and slow, and shares none of that one's stepping or
//! intersection code.

mod active_fields;
mod batch;
mod beam;
mod boundary;
mod chord;
mod integrate;
mod pick;
mod probe_label;
mod query;
mod trace;
mod tube_mesh;

pub use batch::{QueryBatch, checked_query};
pub use beam::BeamRays;
pub use pick::pick;
pub use probe_label::probe_label;
pub use query::Query;
pub use trace::{Trace, trace};
pub use tube_mesh::TubeMesh;
