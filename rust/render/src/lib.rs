//! The fast renderer: make rays, transport and intersect them, shade, resolve.
//!
//! Neighbouring rays stay neighbours, so a 16×16 tile integrates only sixteen sample rays ([`transport`]),
//! interpolates the rest ([`tile`]), and walks the BVH once for each chord of the whole bundle ([`intersect`]).
//!
//! Points are held relative to the eye, so that precision does not depend on where the camera is. In a world beyond a
//! wormhole they are relative to a mouth that leads there.

mod budget;
mod contrast;
mod film;
mod hybrid;
mod intersect;
mod lanes;
mod lens;
mod level;
mod live;
mod settings;
mod shade;
mod shot;
mod sky;
mod stage;
mod surface;
mod sweep;
mod tile;
mod timing;
mod transport;

pub use budget::Budget;
pub use film::{Film, Pixel, Region, Stats};
pub use hybrid::Verdict;
pub use level::SimdLevel;
pub use live::{LiveFilm, LiveFrame, Order, Overlay};
pub use settings::{Background, Settings, View};
pub use shot::{RenderError, Shot};
pub use timing::TimingWindow;
