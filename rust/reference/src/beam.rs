//! A beam's rays, and the tubes that show them.

use geodesic_geometry::Placement;
use geodesic_pool::{Panicked, try_map};
use geodesic_scene::{NodeId, SceneId, SceneSnapshot};
use glam::DVec3;

use crate::batch::RAYS_PER_THREAD;
use crate::query::Query;
use crate::trace::{Trace, trace};
use crate::tube_mesh::TubeMesh;

/// A tube gets a new ring when its path has turned by this many radians.
const RING_TURN: f64 = 0.02;

/// Everything of a beam that decides its rays.
#[derive(Clone, Copy, PartialEq)]
pub struct BeamRays {
    pub placement: Placement,
    pub count: usize,
    /// In radians.
    pub spread: f64,
    pub width: f64,
    pub max_length: f64,
    pub mask: u32,
    pub excluded: Option<NodeId>,
}

impl BeamRays {
    pub fn trace(&self, scene: &SceneSnapshot) -> Result<Vec<Trace>, Panicked> {
        let transform = self.placement.world_from_local().as_daffine3();
        let ray = |index: usize| {
            let across = if self.count > 1 { index as f64 / (self.count - 1) as f64 - 0.5 } else { 0.0 };
            let (sin, cos) = (across * self.spread).sin_cos();
            let origin = transform.transform_point3(DVec3::X * (across * self.width));
            let query = Query::new(origin, transform.transform_vector3(DVec3::new(sin, 0.0, -cos)));
            let (max_length, layer_mask, exclude) = (self.max_length, self.mask, self.excluded.as_slice());
            Ok(trace(scene, &Query { max_length, layer_mask, exclude, ..query }))
        };
        try_map(self.count, RAYS_PER_THREAD, ray)
    }
}

impl TubeMesh {
    /// The pieces of the rays that are in the beam's own world.
    pub fn along(rays: &[Trace], radius: f32) -> Self {
        let mut tubes = Self::default();
        for ray in rays {
            let starts =
                std::iter::once((0, SceneId::default())).chain(ray.crossings.iter().map(|it| (it.point, it.scene)));
            let ends = ray.crossings.iter().map(|crossing| crossing.point).chain([ray.path.len()]);
            for ((start, _), end) in starts.zip(ends).filter(|((_, scene), _)| *scene == SceneId::default()) {
                tubes.add(
                    rings(&ray.path[start..end])
                        .into_iter()
                        .map(|(at, heading)| (at.as_vec3(), heading.as_vec3(), radius)),
                );
            }
        }
        tubes
    }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn the_rings_of_an_arc_keep_its_ends_and_follow_its_turn(turn in 0.0..6.0_f64, count in 500..3000_usize) {
            let at = |index: usize| index as f64 / count as f64;
            let mut path = vec![DVec3::ZERO];
            for index in 0..count {
                path.push(path[index] + DVec3::new((turn * at(index)).cos(), (turn * at(index)).sin(), 0.0));
            }
            let rings = rings(&path);
            prop_assert_eq!([rings[0].0, rings[rings.len() - 1].0], [path[0], path[count]]);
            prop_assert!(rings.len() as f64 <= turn / RING_TURN + 3.0);
            prop_assert!(rings.windows(2).all(|pair| pair[0].1.distance(pair[1].1) <= RING_TURN + turn * at(1)));
        }
    }
}
