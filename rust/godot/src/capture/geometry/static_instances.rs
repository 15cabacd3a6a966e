//! Notices changes to the MultiMeshes of static nodes, which emit no signal.

use std::hash::BuildHasher;

use godot::classes::MultiMesh;
use godot::prelude::*;
use rustc_hash::FxBuildHasher;

use super::multimesh_buffer::{buffer_of, layout_of};

/// About how many instances of static MultiMeshes a live frame compares.
const INSTANCE_BUDGET: u64 = 1 << 14;

/// The MultiMesh of a static node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StaticInstances {
    id: InstanceId,
    count: u32,
    /// Hashes of its mesh and layout, and of its buffer.
    layout: u64,
    buffer: u64,
}

impl StaticInstances {
    pub fn of(multimesh: &Gd<MultiMesh>, buffer: &PackedFloat32Array) -> Self {
        let (id, count) = (multimesh.instance_id(), multimesh.get_instance_count() as u32);
        Self { id, count, layout: layout_hash(multimesh), buffer: buffer_hash(buffer) }
    }

    pub fn are_unchanged(&self, reads_buffer: bool) -> bool {
        let Ok(multimesh) = Gd::<MultiMesh>::try_from_instance_id(self.id) else { return false };
        layout_hash(&multimesh) == self.layout
            && (!reads_buffer || buffer_hash(&buffer_of(&multimesh, layout_of(&multimesh))) == self.buffer)
    }
}

fn layout_hash(multimesh: &MultiMesh) -> u64 {
    let mesh = multimesh.get_mesh().map(|mesh| mesh.instance_id_unchecked());
    FxBuildHasher.hash_one((mesh, multimesh.get_instance_count(), layout_of(multimesh)))
}

fn buffer_hash(buffer: &PackedFloat32Array) -> u64 {
    FxBuildHasher.hash_one(bytemuck::cast_slice::<f32, u8>(buffer.as_slice()))
}

/// Spreads the comparisons of static MultiMeshes' buffers over many captures, so that a large forest costs a live frame
/// little.
#[derive(Default)]
pub struct InstanceBudget {
    /// The static instances that this capture has seen.
    instance_count: u64,
    /// On average, how many captures pass between two comparisons of one buffer.
    skipped_captures: u64,
}

impl InstanceBudget {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        if self.instance_count > 0 {
            self.skipped_captures = std::mem::take(&mut self.instance_count) / INSTANCE_BUDGET;
        }
    }

    /// A hash decides. With a fixed cycle, some of the worlds that are captured one after another would never be due.
    pub fn is_due(&mut self, instances: &StaticInstances, capture: u64) -> bool {
        self.instance_count += u64::from(instances.count);
        FxBuildHasher.hash_one((instances.id, capture)).is_multiple_of(self.skipped_captures + 1)
    }
}
