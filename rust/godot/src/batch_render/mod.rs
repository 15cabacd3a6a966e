//! What becomes of a picture once it is rendered: it is developed, and written to a file.

mod develop;
mod frame_folder;
mod grading;
mod process;
mod restart;
mod tables;

pub use grading::{environment_of, grade_of};
pub use process::{is_rendering_files, note_loss};
pub use tables::release;
