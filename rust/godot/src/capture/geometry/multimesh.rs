//! The instances of a MultiMesh.

use geodesic_capture::{InstanceLayout, InstancePlacements, Memo};
use geodesic_geometry::{Persistence, Placement};
use godot::classes::MultiMeshInstance3D;
use godot::prelude::*;

use super::multimesh_buffer::{buffer_of, layout_of};
use super::static_instances::StaticInstances;
use super::{Dependency, SceneWriter, draw_mesh};
use crate::capture::listing::Entry;
use crate::capture::object_cache::ObjectCache;
use crate::engine::describe::describe;
use crate::engine::error::AnyError;

#[derive(Default)]
pub struct MultiMeshes {
    placements: ObjectCache<Memo<(Placement, InstanceLayout, Buffer), InstancePlacements>>,
}

/// A MultiMesh emits nothing when an instance moves, so its buffer is compared, bit for bit.
struct Buffer(PackedFloat32Array);

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::cast_slice::<f32, u32>(self.0.as_slice()) == bytemuck::cast_slice::<f32, u32>(other.0.as_slice())
    }
}

impl MultiMeshes {
    pub fn read(
        &mut self,
        writer: &mut SceneWriter,
        entry: &Entry,
        node: &Gd<MultiMeshInstance3D>,
    ) -> Result<(), AnyError> {
        let origin = writer.placement(&entry.node)?;
        let Some(multimesh) = node.get_multimesh() else { return Ok(()) };
        let (count, layout) = (multimesh.get_instance_count().max(0) as usize, layout_of(&multimesh));
        let Some(mesh) = multimesh.get_mesh().filter(|_| layout.visible_count > 0) else { return Ok(()) };
        writer.check_capacity(layout.visible_count)?;
        let (buffer, name) = (buffer_of(&multimesh, layout), || describe(&entry.node.clone().upcast()));
        if buffer.len() != count * layout.stride * 4 {
            writer.context.omissions.note_missing("multimesh buffer", || {
                format!(
                    "The film does not draw {}: headless, Godot keeps a MultiMesh's instances only if they are assigned \
                     to its buffer.",
                    name()
                )
            });
            return Ok(());
        }
        if entry.is_static && writer.is_cached {
            writer.depend_on(Dependency::Instances(StaticInstances::of(&multimesh, &buffer)));
        }
        let InstancePlacements { placements, copies, has_errors } =
            self.placements.of(node).get((origin, layout, Buffer(buffer)), |(origin, layout, buffer)| {
                layout.placements(origin, buffer.0.as_slice())
            });
        if *has_errors {
            writer.context.omissions.note("multimesh transform", || {
                let limit = Placement::LIMIT;
                format!(
                    "The film leaves out instances whose transform is NaN or beyond {limit:e}, first met in {}.",
                    name()
                )
            });
        }
        writer.copies.clone_from(copies);
        draw_mesh(writer, entry, node, (&mesh, Persistence::OnDisk), placements)
    }

    pub fn forget_freed(&mut self) {
        self.placements.forget_freed();
    }
}
