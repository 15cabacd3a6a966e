//! Traces rays in a node's own space.

use geodesic_reference::{Query, Trace, trace};
use geodesic_scene::SceneSnapshot;
use glam::{Affine3A, DVec3};

/// A ray that is given, and whose end is returned, in a node's own space.
pub fn trace_in(scene: &SceneSnapshot, node: Affine3A, origin: DVec3, direction: DVec3, is_backward: bool) -> Trace {
    let (to_world, to_local) = (node.as_daffine3(), node.as_daffine3().inverse());
    let query = Query::new(to_world.transform_point3(origin), to_world.transform_vector3(direction));
    let mut ray = trace(scene, &Query { is_backward, ..query });
    ray.position = to_local.transform_point3(ray.position);
    ray.direction = to_local.transform_vector3(ray.direction).normalize();
    ray.path.iter_mut().for_each(|point| *point = to_local.transform_point3(*point));
    ray
}

#[track_caller]
pub fn assert_near(got: DVec3, want: DVec3, allowed: f64) {
    assert!(got.distance(want) <= allowed, "{got} is {:.2e} from {want}", got.distance(want));
}
