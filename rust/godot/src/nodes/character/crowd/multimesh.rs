//! Keeps a MultiMesh's instances at a crowd's members.

use geodesic_character::Character;
use glam::DAffine3;
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;

use crate::engine::convert::transform;
use crate::engine::enums::read_enum;

/// Floats for each transform, and for each colour or custom value.
const TRANSFORM: usize = 12;
const EXTRA: usize = 4;

#[derive(Default)]
pub struct Buffers {
    /// Two, since the renderer may still hold the last, and writing to that would copy it.
    buffers: [PackedFloat32Array; 2],
    has_placed: bool,
}

impl Buffers {
    /// `is_interpolated` is whether the tree has physics interpolation on.
    pub fn place(
        &mut self,
        multimesh: &mut Gd<MultiMesh>,
        members: &[Character],
        local_from_world: DAffine3,
        is_interpolated: bool,
    ) {
        // Until there are members, the instances and their colours are left as they were set up.
        self.has_placed |= !members.is_empty();
        if !self.has_placed {
            return;
        }
        if read_enum(multimesh, "transform_format", || multimesh.get_transform_format())
            != TransformFormat::TRANSFORM_3D
        {
            multimesh.set_instance_count(0);
            multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        }
        let stride = TRANSFORM
            + EXTRA * (usize::from(multimesh.is_using_colors()) + usize::from(multimesh.is_using_custom_data()));
        if multimesh.get_instance_count() as usize != members.len() {
            resize(multimesh, members.len(), stride);
        }
        let transforms = members.iter().map(|member| {
            let (back, up) = (-member.facing().normalize().as_dvec3(), member.up().as_dvec3());
            (local_from_world * DAffine3::from_cols(up.cross(back), up, back, member.position())).as_affine3a()
        });
        if members.is_empty() || stride > TRANSFORM && is_interpolated {
            // The buffer that can be read is then not the one that colours are set in.
            return transforms.zip(0..).for_each(|(it, index)| multimesh.set_instance_transform(index, transform(&it)));
        }

        self.buffers.swap(0, 1);
        let buffer = &mut self.buffers[0];
        if stride > TRANSFORM {
            *buffer = multimesh.get_buffer();
        }
        if buffer.len() != members.len() * stride {
            buffer.resize(members.len() * stride);
        }
        for (transform, floats) in transforms.zip(buffer.as_mut_slice().chunks_exact_mut(stride)) {
            // Godot keeps them by rows.
            let columns = transform.to_cols_array_2d();
            floats[..TRANSFORM].iter_mut().enumerate().for_each(|(at, float)| *float = columns[at % 4][at / 4]);
        }
        multimesh.set_buffer(buffer);
    }
}

/// Godot would clear every colour. New instances are white.
fn resize(multimesh: &mut Gd<MultiMesh>, count: usize, stride: usize) {
    let mut buffer = if stride > TRANSFORM && multimesh.get_instance_count() > 0 {
        multimesh.get_buffer()
    } else {
        PackedFloat32Array::new()
    };
    let (known, visible) = (buffer.len() / stride, multimesh.get_visible_instance_count());
    multimesh.set_visible_instance_count(visible.min(count as i32));
    multimesh.set_instance_count(count as i32);
    if stride > TRANSFORM && count > 0 {
        buffer.resize(count * stride);
        let new = buffer.as_mut_slice().chunks_exact_mut(stride).skip(known);
        new.filter(|_| multimesh.is_using_colors()).for_each(|floats| floats[TRANSFORM..][..EXTRA].fill(1.0));
        multimesh.set_buffer(&buffer);
    }
}
