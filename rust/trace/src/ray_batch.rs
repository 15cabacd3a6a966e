//! The rays that the tracer is given. They are followed backward in time, to where their light came from.

use geodesic_optics::Approach;
use geodesic_simd::{LANES, Lanes, Lanes3};
use glam::Vec2;

/// Sixteen packets of sixteen rays.
#[derive(Clone, Copy)]
pub enum RayBatch<'a> {
    /// Any rays, in any worlds. It is quickest if those of a packet go much the same way. Their footprints come from
    /// their neighbours, as if each packet were 4×4 pixels.
    Packets(&'a [RayStarts; LANES]),
    /// A 16×16 square of a grid of rays in scene 0, with the top left one at `corner`. They are traced in bundles.
    Grid { grid: &'a dyn RayGrid, corner: Vec2 },
}

/// Where the rays of a packet start.
#[derive(Clone, Copy, Default)]
pub struct RayStarts {
    /// From the eyes of their worlds.
    pub origins: Lanes3,
    /// Of unit length.
    pub directions: Lanes3,
    /// Scene ids.
    pub worlds: [u8; LANES],
}

/// Sixteen rays of a grid.
pub struct GridRays {
    /// From the eye.
    pub origins: Lanes3,
    /// Of unit length.
    pub directions: Lanes3,
    /// The frequency at the eye over that far from the holes, apart from the lapse where they start.
    pub shift: Lanes,
    /// The time that light takes from their origins to the eye.
    pub delay: Lanes,
}

/// Rays that change smoothly over a plane, as a camera's do over its picture. Places on it are in pixels.
pub trait RayGrid {
    /// Those at `places` from `middle`.
    fn rays(&self, middle: Vec2, places: &[Lanes; 2]) -> GridRays;

    /// The lapse that their shifts leave out, if it is the same for all, and all can start as they are.
    fn common_lapse(&self) -> Option<f32>;

    /// For rays that start in a portal: see [`SceneSnapshot::ray_start`](geodesic_scene::SceneSnapshot::ray_start).
    fn approach(&self) -> Approach;
}
