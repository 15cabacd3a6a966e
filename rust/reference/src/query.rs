//! A ray to trace, and what it may hit.

use std::ops::RangeInclusive;

use geodesic_optics::Approach;
use geodesic_scene::{NodeId, SceneId};
use glam::DVec3;

#[derive(Clone, Debug)]
pub struct Query<'a> {
    /// The world that it starts in.
    pub scene: SceneId,
    pub origin: DVec3,
    /// Of unit length.
    pub direction: DVec3,
    pub max_length: f64,
    /// The lengths along the path at which geometry is there to be hit.
    pub visible: RangeInclusive<f64>,
    pub layer_mask: u32,
    pub exclude: &'a [NodeId],
    /// Light is followed back to where it came from, as the film does.
    pub is_backward: bool,
    /// For an origin in a portal: see [`ray_start`](geodesic_scene::SceneSnapshot::ray_start).
    pub approach: Approach,
    /// Where the ray comes from an eye: the frequency there over that far from the holes. It then starts as it is.
    pub shift: Option<f64>,
}

impl Query<'_> {
    /// A ray that goes forward in time, may go any distance, and may hit anything.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self {
            scene: SceneId::default(),
            origin,
            direction: direction.normalize(),
            max_length: f64::INFINITY,
            visible: 0.0..=f64::INFINITY,
            layer_mask: u32::MAX,
            exclude: &[],
            is_backward: false,
            approach: Approach::default(),
            shift: None,
        }
    }
}
