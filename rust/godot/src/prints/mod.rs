//! What becomes of a picture once it is rendered: it is developed, and written to a file.

mod develop;
mod grading;
mod tables;

pub use grading::grade_of;
pub use tables::release;
