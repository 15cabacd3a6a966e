//! The instances of a MultiMesh.

use geodesic_capture::{InstanceLayout, InstancePlacements, Memo};
use geodesic_geometry::{Persistence, Placement};
use godot::classes::MultiMeshInstance3D;
use godot::prelude::*;

use super::dependency::StaticInstances;
use super::multimesh_buffer::{buffer_of, layout_of};
use super::{Ingredient, Pass, draw_whole};
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::object_cache::NodeCache;
use crate::engine::property::describe;

#[derive(Default)]
pub struct MultiMeshes {
    places: NodeCache<Memo<(Placement, InstanceLayout, Buffer), InstancePlacements>>,
}

/// A MultiMesh emits nothing when an instance moves, so its buffer is compared, bit for bit.
struct Buffer(PackedFloat32Array);

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::cast_slice::<f32, u32>(self.0.as_slice()) == bytemuck::cast_slice::<f32, u32>(other.0.as_slice())
    }
}

impl MultiMeshes {
    pub fn read(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<MultiMeshInstance3D>) -> Result<(), Fault> {
        let origin = pass.placement(&entry.node)?;
        let Some(multimesh) = node.get_multimesh() else { return Ok(()) };
        let (count, layout) = (multimesh.get_instance_count().max(0) as usize, layout_of(&multimesh));
        let Some(mesh) = multimesh.get_mesh().filter(|_| layout.visible_count > 0) else { return Ok(()) };
        pass.has_room(layout.visible_count)?;
        let (buffer, name) = (buffer_of(&multimesh, layout), || describe(&entry.node.clone().upcast()));
        if buffer.len() != count * layout.stride * 4 {
            pass.supplies.omissions.lose("multimesh buffer", || {
                format!(
                    "The film does not draw {}: headless, Godot keeps a MultiMesh's instances only if they are assigned \
                     to its buffer.",
                    name()
                )
            });
            return Ok(());
        }
        if entry.is_static && pass.is_remembered {
            pass.depend_on(Ingredient::Instances(StaticInstances::of(&multimesh, &buffer)));
        }
        let (places, has_faults) =
            self.places.of(node).get((origin, layout, Buffer(buffer)), |(origin, layout, buffer)| {
                layout.placements(origin, buffer.0.as_slice())
            });
        if *has_faults {
            pass.supplies.omissions.note("multimesh transform", || {
                let limit = Placement::LIMIT;
                format!(
                    "The film leaves out instances whose transform is NaN or beyond {limit:e}, first met in {}.",
                    name()
                )
            });
        }
        draw_whole(pass, entry, node, (&mesh, Persistence::OnDisk), places)
    }

    pub fn forget_freed(&mut self) {
        self.places.forget_freed();
    }
}
