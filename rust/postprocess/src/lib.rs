//! From linear light to the picture that Godot's Forward+ renderer would show: depth of field, exposure, glow, tone
//! mapping and adjustments.
//!
//! No multiplication is fused with an addition and nothing is summed across threads, so the codes are the same on every
//! CPU and for any number of threads.

mod adjust;
mod auto_exposure;
mod color_lanes;
mod depth_of_field;
mod float_image;
mod glow;
mod grade;
mod post_processor;
mod resample;
mod spherical;
mod tone;

pub use adjust::{Adjustments, Correction};
pub use auto_exposure::AutoExposure;
pub use depth_of_field::{DepthOfField, Focus};
pub use float_image::FloatImage;
pub use grade::{Alpha, Blend, Glow, Grade, Layout, ToneMapper};
pub use post_processor::PostProcessor;
pub use tone::ToneTerms;

/// Red, green, blue and alpha.
pub type Texel = [f32; 4];
