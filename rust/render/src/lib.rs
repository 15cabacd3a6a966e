//! Renders whole frames: makes a camera's rays, has them traced and shaded tile by tile, and gathers the pixels.

mod adaptive_sampling;
mod budget;
mod camera_rays;
mod cell;
mod fog_pass;
mod frame_context;
mod frame_digest;
mod history;
mod hybrid;
mod indirect_cache;
mod live;
mod picture;
mod renderer;
mod request;
mod settings;
mod tile;
mod tile_scheduler;
mod timing;

pub use budget::Budget;
pub use hybrid::PixelSource;
pub use live::{LiveFrame, LiveRenderer, LiveRequest, Overlay};
pub use picture::{Pixel, Region, Stats};
pub use renderer::Renderer;
pub use request::{RenderError, RenderRequest};
pub use settings::{Background, Settings};
pub use timing::TimingWindow;
