//! The first triangle or disc on a straight piece of a path.

use std::ops::RangeInclusive;

use geodesic_geometry::{Annulus, Nodes};
use geodesic_scene::SceneSnapshot;
use glam::DVec3;

use crate::query::Query;

/// Triangles and chords overlap their neighbours by this share, far above rounding, so that nothing slips between.
const OVERLAP: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub instance: usize,
    pub triangle: u32,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: DVec3,
}

/// Where a line crosses a surface.
struct Crossing {
    t: f64,
    /// Of its front.
    normal: DVec3,
    /// Of a triangle's corners.
    weights: DVec3,
}

/// The nearest hit on `origin + t · along` with `t` in `range`, and its `t`.
pub fn first_hit(
    scene: &SceneSnapshot,
    query: &Query<'_>,
    origin: DVec3,
    along: DVec3,
    range: RangeInclusive<f64>,
) -> Option<(f64, Hit)> {
    let (start, mut reach) = (range.start() - OVERLAP, range.end() + OVERLAP);
    let margin = |origin: DVec3| 1e-8 * (1.0 + origin.abs().max_element());
    let mut nearest = None;
    scene.instance_tlas().query_ray(origin, along, reach, margin(origin), &mut |instance| {
        if !scene.is_seen(instance, query.layer_mask) || query.exclude.contains(&scene.node_of(instance)) {
            return;
        }
        let is_clipped = |t: f64| {
            scene.clip_plane(instance).is_some_and(|it| it.as_dvec4().dot((origin + along * t).extend(1.0)) < 0.0)
        };
        let object_from_world = scene.instances.world_from_object[instance].as_daffine3().inverse();
        let (origin, along) = (object_from_world.transform_point3(origin), object_from_world.transform_vector3(along));
        let (shape, searched) = (scene.mesh_of(instance), reach);
        let mut offer = |triangle, crossing: Option<Crossing>| {
            let Some(Crossing { t, normal, weights }) = crossing else { return };
            let front_face = normal.dot(along) < 0.0;
            if (start..reach).contains(&t)
                && !scene.material_of(instance, triangle).cull.hides(front_face)
                && !is_clipped(t)
                && scene.is_solid_at(instance, triangle, weights.as_vec3())
            {
                let normal = (object_from_world.matrix3.transpose() * normal).normalize();
                reach = t;
                nearest = Some((t, Hit { instance, triangle, normal: if front_face { normal } else { -normal } }));
            }
        };
        offer(0, shape.as_annulus().and_then(|disc| cross_disc(disc, origin, along)));
        shape.triangles_near_ray(origin, along, searched, margin(origin), |triangle, corners| {
            offer(triangle, cross(corners.map(DVec3::from), origin, along));
        });
    });
    nearest
}

fn cross_disc(disc: &Annulus, origin: DVec3, along: DVec3) -> Option<Crossing> {
    let t = -origin.y / along.y;
    (f64::from(disc.radii.0)..=f64::from(disc.radii.1)).contains(&(origin + along * t).length()).then_some(Crossing {
        t,
        normal: DVec3::Y,
        weights: DVec3::X,
    })
}

/// By Cramer's rule.
fn cross([a, b, c]: [DVec3; 3], origin: DVec3, along: DVec3) -> Option<Crossing> {
    let (ab, ac, to_a) = (b - a, c - a, a - origin);
    let normal = ac.cross(ab);
    let approach = normal.dot(along);
    let moment = along.cross(to_a);
    let (u, v) = (moment.dot(ac) / approach, -moment.dot(ab) / approach);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP).then(|| Crossing {
        t: normal.dot(to_a) / approach,
        normal,
        weights: DVec3::new(1.0 - u - v, u, v),
    })
}
