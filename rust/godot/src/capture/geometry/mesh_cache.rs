//! Meshes, their poses and the versions of resources, kept from one capture to the next.

use std::sync::{Arc, Weak};

use geodesic_blob::Digest;
use geodesic_geometry::{Pose, Posed, Shape};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::meshes::Meshes;
use super::static_instances::InstanceBudget;
use crate::engine::watch::ResourceCache;

/// What has been read from meshes, kept from one capture to the next.
#[derive(Default)]
pub struct MeshCache {
    pub(super) meshes: Meshes,
    /// Those that a snapshot still holds, so that a mesh that keeps its pose is not moved again.
    poses: FxHashMap<Digest, Weak<Posed>>,
    pub(super) resource_versions: ResourceCache<u64>,
    last_version: u64,
    pub(super) static_instances: InstanceBudget,
}

impl MeshCache {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.static_instances.refresh();
        self.resource_versions.forget_freed();
        self.meshes.forget_freed();
        self.poses.retain(|_, posed| posed.strong_count() > 0);
    }

    /// A number that is new whenever a resource is, or has emitted `changed`.
    pub(super) fn resource_version(&mut self, resource: &Gd<impl Inherits<Object>>) -> u64 {
        self.resource_versions.get(resource, || {
            self.last_version += 1;
            self.last_version
        })
    }

    pub(super) fn posed(&mut self, shape: &Shape, pose: &Pose, grow: f32) -> Shape {
        let is_moved = grow != 0.0
            || !(pose.bones.is_empty() && pose.points.is_empty())
            || pose.morphs.iter().any(|weight| *weight != 0.0);
        let (Shape::Mesh(rest), true) = (shape, is_moved) else { return shape.clone() };
        let posed = Posed::new(rest.clone(), Pose { grow, ..pose.clone() });
        let known = self.poses.entry(posed.digest()).or_default();
        let posed = known.upgrade().unwrap_or_else(|| Arc::new(posed));
        *known = Arc::downgrade(&posed);
        posed.into()
    }
}
