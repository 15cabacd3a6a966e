//! The results of rays, as scripts see them.

use geodesic_pool::Panicked;
use geodesic_reference::{QueryBatch, Trace};
use geodesic_scene::{NodeId, SceneSnapshot};
use glam::DVec3;
use godot::prelude::*;

use crate::engine::convert::rounded;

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
        "time" => ray.time,
        "scene_id" => ray.scene.0,
        "redshift" => ray.redshift,
        "path" => &ray.path.iter().copied().map(rounded).collect::<PackedVector3Array>(),
        "crossings" => &ray.crossings.iter().map(|it| it.point as i32).collect::<PackedInt32Array>(),
        "crossing_scene_ids" => &ray.crossings.iter().map(|it| it.scene.0 as i32).collect::<PackedInt32Array>(),
    }
}

/// A packed array of each part of the results.
pub fn trace_batch(root: &SceneSnapshot, batch: &QueryBatch<'_>) -> Result<VarDictionary, Panicked> {
    let [mut status, mut scene_id] = std::array::from_fn(|_| PackedInt32Array::new());
    let [mut position, mut direction, mut normals] = std::array::from_fn(|_| PackedVector3Array::new());
    let [mut length, mut time, mut redshift] = std::array::from_fn(|_| PackedFloat64Array::new());
    let mut nodes = PackedInt64Array::new();
    for run in batch.trace(root) {
        let run = run?;
        let rays = || run.iter();
        status.extend(rays().map(|ray| ray.status as i32));
        scene_id.extend(rays().map(|ray| ray.scene.0 as i32));
        position.extend(rays().map(|ray| rounded(ray.position)));
        direction.extend(rays().map(|ray| rounded(ray.direction)));
        normals.extend(rays().map(normal));
        length.extend(rays().map(|ray| ray.length));
        time.extend(rays().map(|ray| ray.time));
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
        "time" => &time,
        "scene_id" => &scene_id,
        "redshift" => &redshift,
    })
}

fn normal(ray: &Trace) -> Vector3 {
    rounded(ray.hit.map_or(DVec3::ZERO, |hit| hit.normal))
}
