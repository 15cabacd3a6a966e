//! A beam's rays, and the tubes that show them.

use geodesic_reference::{Query, Trace, trace};
use geodesic_scene::{NodeId, Placement, SceneId, SceneSnapshot};
use glam::DVec3;

use crate::rays::on_every_core;
use crate::tubes::Tubes;

/// A tube gets a new ring when its path has turned by this many radians.
const RING_TURN: f64 = 0.02;

/// Everything of a beam that decides its rays.
#[derive(Clone, Copy, PartialEq)]
pub struct Fan {
    pub placement: Placement,
    pub count: usize,
    /// In radians.
    pub spread: f64,
    pub width: f64,
    pub max_length: f64,
    pub mask: u32,
    pub excluded: Option<NodeId>,
}

impl Fan {
    pub fn trace(&self, scene: &SceneSnapshot) -> Vec<Trace> {
        let transform = self.placement.world_from_local().as_daffine3();
        let ray = |index: usize| {
            let across = if self.count > 1 { index as f64 / (self.count - 1) as f64 - 0.5 } else { 0.0 };
            let (sin, cos) = (across * self.spread).sin_cos();
            let origin = transform.transform_point3(DVec3::X * (across * self.width));
            let query = Query::new(origin, transform.transform_vector3(DVec3::new(sin, 0.0, -cos)));
            let (max_length, layer_mask, exclude) = (self.max_length, self.mask, self.excluded.as_slice());
            trace(scene, &Query { max_length, layer_mask, exclude, ..query })
        };
        on_every_core(self.count, ray)
    }
}

/// The pieces of the rays that are in the beam's own world.
pub fn tubes(rays: &[Trace], radius: f32) -> Tubes {
    let mut tubes = Tubes::default();
    for ray in rays {
        let starts =
            std::iter::once((0, SceneId::default())).chain(ray.crossings.iter().map(|it| (it.point, it.scene)));
        let ends = ray.crossings.iter().map(|crossing| crossing.point).chain([ray.path.len()]);
        for ((start, _), end) in starts.zip(ends).filter(|((_, scene), _)| *scene == SceneId::default()) {
            tubes.add(
                rings(&ray.path[start..end]).into_iter().map(|(at, heading)| (at.as_vec3(), heading.as_vec3(), radius)),
            );
        }
    }
    tubes
}

/// Enough of a path's points to show its curve, each with its heading.
fn rings(path: &[DVec3]) -> Vec<(DVec3, DVec3)> {
    let (mut rings, mut since) = (Vec::<(DVec3, DVec3)>::new(), 0.0);
    let mut last = None;
    for pair in path.windows(2) {
        let Some(heading) = (pair[1] - pair[0]).try_normalize() else { continue };
        let length = pair[0].distance(pair[1]);
        // A long, straight piece keeps both its ends, or the tube would cut the corner at them.
        let is_kept = rings.last().is_none_or(|&(_, known)| known.distance(heading) > RING_TURN) || length > since;
        if is_kept || last.is_some_and(|(_, _, before)| before > 10.0 * length) {
            rings.push((pair[0], heading));
            since = 0.0;
        }
        since += 2.0 * length;
        last = Some((pair[1], heading, length));
    }
    rings.extend(last.map(|(end, heading, _)| (end, heading)));
    rings
}
