//! What a node's rows were made from, besides the node itself.

use std::hash::BuildHasher;

use geodesic_geometry::Persistence;
use godot::classes::GeometryInstance3D;
use godot::prelude::*;
use rustc_hash::FxBuildHasher;

use super::static_instances::StaticInstances;
use crate::capture::materials::MaterialKey;
use crate::capture::textures::TextureUse;
use crate::engine::convert::{affine, vec3};

/// A resource or another node, with a hash of what it then held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dependency {
    Mesh(InstanceId, Persistence, u64),
    Material(MaterialKey, u64),
    Texture(TextureUse),
    /// One that emits `changed`, and its [version](super::SceneWriter::resource_version).
    Resource(InstanceId, u64),
    Instances(StaticInstances),
    VisibilityParent(InstanceId, u64),
    /// A scatter, and its version.
    Plants(InstanceId, u64),
}

impl Dependency {
    pub fn of_parent(parent: &Gd<GeometryInstance3D>) -> Self {
        let state = (parent.is_inside_tree() && parent.is_visible_in_tree()).then(|| {
            let center = affine(parent.get_global_transform()).transform_point3(vec3(parent.get_aabb().center()));
            center.extend(parent.get_visibility_range_begin()).to_array().map(f32::to_bits)
        });
        Self::VisibilityParent(parent.instance_id(), FxBuildHasher.hash_one(state))
    }
}
