//! From linear light to the picture that Godot's Forward+ renderer would show: exposure, glow, tone mapping and
//! adjustments.
//!
//! No multiplication is fused with an addition and nothing is summed across threads, so the codes are the same on every
//! CPU and for any number of threads.

mod adjust;
mod developer;
mod glow;
mod grade;
mod lanes;
mod resample;
mod round;
mod sheet;
mod tone;

pub use adjust::Correction;
pub use developer::Developer;
pub use grade::{Adjustments, Alpha, Blend, Glow, Grade, Layout, ToneMapper};
pub use sheet::Sheet;

/// Red, green, blue and alpha.
pub type Texel = [f32; 4];
