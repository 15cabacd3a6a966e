//! The fast renderer: make rays, transport and intersect them, shade, resolve.
//!
//! Neighbouring rays stay neighbours, so a 16×16 tile integrates only sixteen sample rays ([`transport`]),
//! interpolates the rest ([`tile`]), and walks the BVH once for each chord of the whole bundle ([`intersect`]).
//!
//! Points are held relative to the eye, so that precision does not depend on where the camera is. In a world beyond a
//! wormhole they are relative to a mouth that leads there.

mod film;
mod intersect;
mod lanes;
mod level;
mod live;
mod settings;
mod shade;
mod stage;
mod tile;
mod timing;
mod transport;

pub use film::{Film, Pixel, RenderError, Shot, Stats};
pub use level::SimdLevel;
pub use live::{LiveFilm, LiveFrame};
pub use settings::{Settings, View};
pub use timing::TimingWindow;
