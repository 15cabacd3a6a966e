//! Rays as scripts ask for them, and their endings as scripts see them.

use std::convert::Infallible;

use geodesic_pool::try_map;
use geodesic_reference::{Query, Trace, trace};
use geodesic_scene::{NodeId, Placement, SceneSnapshot};
use glam::{DVec3, Vec3};
use godot::prelude::*;

use crate::convert::rounded;

/// Fewer are not worth a thread's start.
const RAYS_PER_THREAD: usize = 8;
const MOST_RAYS: usize = 1 << 24;
/// Rays are traced this many at a time, so that their endings are held only once.
const BATCH: usize = 1 << 16;

/// Maps the rays numbered `0..count`, in order.
pub fn on_every_core<T: Send>(count: usize, ray: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    let Ok(rays) = try_map(count, RAYS_PER_THREAD, |index| Ok::<_, Infallible>(ray(index)));
    rays
}

/// `options`, for a ray that a script gave.
pub fn aim<'a>(options: &Query<'a>, origin: Vec3, direction: Vec3) -> Result<Query<'a>, &'static str> {
    if !origin.abs().cmple(Vec3::splat(Placement::LIMIT)).all() {
        return Err("origin must be finite and within 1e9");
    }
    if options.max_length.is_nan() || options.max_length < 0.0 {
        return Err("max_length must be 0 or more");
    }
    let direction = direction.as_dvec3().try_normalize().ok_or("direction must be finite and not zero")?;
    Ok(Query { origin: origin.as_dvec3(), direction, ..options.clone() })
}

/// `root` is scene 0, here and below.
pub fn node_id(root: &SceneSnapshot, ray: &Trace) -> Option<NodeId> {
    ray.hit.map(|hit| root.scene(ray.scene).node_of(hit.instance))
}

/// `None` once it has been freed.
pub fn hit_node(id: Option<NodeId>) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id?.0)?).ok()
}

pub fn describe_ray(root: &SceneSnapshot, ray: &Trace) -> VarDictionary {
    vdict! {
        "status" => ray.status as i32,
        "position" => rounded(ray.position),
        "direction" => rounded(ray.direction),
        "normal" => normal(ray),
        "node" => &hit_node(node_id(root, ray)).to_variant(),
        "length" => ray.length,
        "scene_id" => ray.scene.0,
        "redshift" => ray.redshift,
        "path" => &ray.path.iter().copied().map(rounded).collect::<PackedVector3Array>(),
        "crossings" => &ray.crossings.iter().map(|it| it.point as i32).collect::<PackedInt32Array>(),
        "crossing_scene_ids" => &ray.crossings.iter().map(|it| it.scene.0 as i32).collect::<PackedInt32Array>(),
    }
}

/// A packed array of each part of the endings. One origin may serve every direction.
pub fn trace_batch(
    root: &SceneSnapshot,
    options: &Query<'_>,
    origins: &[Vec3],
    directions: &[Vec3],
) -> Result<VarDictionary, String> {
    let count = directions.len();
    if count > MOST_RAYS {
        return Err(format!("a batch has at most {MOST_RAYS} rays, not {count}"));
    }
    if origins.len() != count && origins.len() != 1 {
        return Err(format!("there are {} origins for {count} directions; give one, or one for each", origins.len()));
    }
    let query = |index: usize| aim(options, origins[index % origins.len()], directions[index]);
    (0..count).try_for_each(|index| query(index).map(drop).map_err(|fault| format!("for ray {index}, {fault}")))?;

    let [mut status, mut scene_id] = std::array::from_fn(|_| PackedInt32Array::new());
    let [mut position, mut direction, mut normals] = std::array::from_fn(|_| PackedVector3Array::new());
    let [mut length, mut redshift] = std::array::from_fn(|_| PackedFloat64Array::new());
    let mut nodes = PackedInt64Array::new();
    for first in (0..count).step_by(BATCH) {
        let rays = on_every_core(BATCH.min(count - first), |index| {
            query(first + index).ok().map(|query| Trace { path: Vec::new(), ..trace(root, &query) })
        });
        let rays = || rays.iter().flatten();
        status.extend(rays().map(|ray| ray.status as i32));
        scene_id.extend(rays().map(|ray| ray.scene.0 as i32));
        position.extend(rays().map(|ray| rounded(ray.position)));
        direction.extend(rays().map(|ray| rounded(ray.direction)));
        normals.extend(rays().map(normal));
        length.extend(rays().map(|ray| ray.length));
        redshift.extend(rays().map(|ray| ray.redshift));
        nodes.extend(rays().map(|ray| node_id(root, ray).map_or(0, |id| id.0)));
    }
    Ok(vdict! {
        "status" => &status,
        "position" => &position,
        "direction" => &direction,
        "normal" => &normals,
        "node_id" => &nodes,
        "length" => &length,
        "scene_id" => &scene_id,
        "redshift" => &redshift,
    })
}

fn normal(ray: &Trace) -> Vector3 {
    rounded(ray.hit.map_or(DVec3::ZERO, |hit| hit.normal))
}
