//! The ray of one point of a camera's picture.

use geodesic_scene::{Camera, SceneSnapshot};
use glam::Vec2;

use crate::query::Query;
use crate::trace::{Trace, trace};

/// The tolerance of the first part of a ray from near a horizon, which is followed in single precision.
const TOLERANCE: f32 = 1e-5;

/// `point` is as for [`Camera::ray`]. Outside a dome, the ray gets nowhere.
pub fn pick(root: &SceneSnapshot, camera: &Camera, point: Vec2) -> Trace {
    let (seen, frame) = (camera.ray(point), root.eye_frame(camera, TOLERANCE));
    let (origin, direction) = seen.unwrap_or((camera.eye, -camera.axes.z_axis));
    let first = frame.launch_one(origin.as_dvec3(), direction.as_dvec3());
    let query = Query {
        visible: camera.near.into()..=camera.far.into(),
        layer_mask: camera.cull_mask,
        max_length: if seen.is_some() { f64::INFINITY } else { 0.0 },
        is_backward: true,
        approach: camera.approach,
        shift: frame.lapse.map(f64::recip),
        ..Query::new(first.origin, first.direction)
    };
    let ray = trace(root, &query);
    Trace { redshift: ray.redshift * first.shift, time: ray.time + first.delay, ..ray }
}
