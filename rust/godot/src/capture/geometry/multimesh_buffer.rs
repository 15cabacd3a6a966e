//! Reads the buffer of a MultiMesh.

use geodesic_capture::InstanceLayout;
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;

use crate::engine::enums::read_enum;

pub fn layout_of(multimesh: &MultiMesh) -> InstanceLayout {
    let count = multimesh.get_instance_count().max(0) as usize;
    let rows = if read_enum(multimesh, "transform_format", || multimesh.get_transform_format())
        == TransformFormat::TRANSFORM_2D
    {
        2
    } else {
        3
    };
    let has_colors = multimesh.is_using_colors();
    InstanceLayout {
        visible_count: usize::try_from(multimesh.get_visible_instance_count()).map_or(count, |shown| shown.min(count)),
        rows,
        stride: rows + usize::from(has_colors) + usize::from(multimesh.is_using_custom_data()),
        has_colors,
    }
}

/// It must have an instance.
pub fn buffer_of(multimesh: &MultiMesh, layout: InstanceLayout) -> PackedFloat32Array {
    // Reading one instance makes Godot keep a copy of them all, so that the buffer comes from the GPU only once.
    match layout.rows {
        2 => _ = multimesh.get_instance_transform_2d(0),
        _ => _ = multimesh.get_instance_transform(0),
    }
    multimesh.get_buffer()
}
