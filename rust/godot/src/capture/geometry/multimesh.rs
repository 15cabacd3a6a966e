//! The instances of a MultiMesh.

use geodesic_geometry::{Persistence, Placement, PlacementError};
use glam::{Affine3A, Mat4, Vec4};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

use super::ingredient::StaticInstances;
use super::{Ingredient, Pass, draw_whole};
use crate::bridge::enums::read_enum;
use crate::bridge::property::describe;
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::node_cache::{Memo, NodeCache};

/// Each instance's placement and colour, and whether any was left out for a fault.
type Places = (Vec<(Placement, Vec4)>, bool);

#[derive(Default)]
pub struct MultiMeshes {
    places: NodeCache<Memo<(Placement, Layout, Buffer), Places>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    shown: usize,
    /// Rows of four floats in a transform, and in a whole instance.
    rows: usize,
    stride: usize,
    has_colors: bool,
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
        let (count, layout) = (multimesh.get_instance_count().max(0) as usize, Layout::of(&multimesh));
        let Some(mesh) = multimesh.get_mesh().filter(|_| layout.shown > 0) else { return Ok(()) };
        pass.has_room(layout.shown)?;
        let (buffer, name) = (layout.buffer(&multimesh), || describe(&entry.node.clone().upcast()));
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
        let (places, has_faults) = self.places.of(node).get((origin, layout, Buffer(buffer)), places);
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

impl Layout {
    pub fn of(multimesh: &MultiMesh) -> Self {
        let count = multimesh.get_instance_count().max(0) as usize;
        let rows = if read_enum(multimesh, "transform_format", || multimesh.get_transform_format())
            == TransformFormat::TRANSFORM_2D
        {
            2
        } else {
            3
        };
        let has_colors = multimesh.is_using_colors();
        Self {
            shown: usize::try_from(multimesh.get_visible_instance_count()).map_or(count, |shown| shown.min(count)),
            rows,
            stride: rows + usize::from(has_colors) + usize::from(multimesh.is_using_custom_data()),
            has_colors,
        }
    }

    /// It must have an instance.
    pub fn buffer(self, multimesh: &MultiMesh) -> PackedFloat32Array {
        // Reading one instance makes Godot keep a copy of them all, so that the buffer comes from the GPU only once.
        match self.rows {
            2 => _ = multimesh.get_instance_transform_2d(0),
            _ => _ = multimesh.get_instance_transform(0),
        }
        multimesh.get_buffer()
    }
}

fn places((origin, layout, buffer): &(Placement, Layout, Buffer)) -> Places {
    let (mut places, mut has_faults) = (Vec::with_capacity(layout.shown), false);
    for instance in buffer.0.as_slice().as_chunks::<4>().0.chunks(layout.stride).take(layout.shown) {
        let mut rows = Mat4::IDENTITY.to_cols_array_2d();
        rows[..layout.rows].copy_from_slice(&instance[..layout.rows]);
        let own = Affine3A::from_mat4(Mat4::from_cols_array_2d(&rows).transpose());
        match Placement::new(*origin.world_from_local() * own) {
            Ok(place) => places.push((place, if layout.has_colors { instance[layout.rows].into() } else { Vec4::ONE })),
            // A scale of zero is the usual way to hide one.
            Err(fault) => has_faults |= fault != PlacementError::Flat,
        }
    }
    (places, has_faults)
}
