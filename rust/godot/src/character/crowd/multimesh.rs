//! Keeps a MultiMesh's instances at a crowd's members.

use geodesic_character::Character;
use glam::{DAffine3, DVec3};
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;

/// Two, since the renderer may still hold the last, and writing to that would copy it.
#[derive(Default)]
pub struct Buffers([PackedFloat32Array; 2]);

impl Buffers {
    pub fn place(&mut self, multimesh: &mut Gd<MultiMesh>, members: &[Character], local_from_world: DAffine3) {
        if multimesh.get_transform_format() != TransformFormat::TRANSFORM_3D {
            multimesh.set_instance_count(0);
            multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        }
        let extras = [multimesh.is_using_colors(), multimesh.is_using_custom_data()];
        let stride = 12 + 4 * extras.into_iter().filter(|&is_used| is_used).count();
        self.0.swap(0, 1);
        let buffer = &mut self.0[0];
        if stride > 12 {
            *buffer = multimesh.get_buffer();
        }
        let known = buffer.len() / stride;
        if buffer.len() != members.len() * stride {
            buffer.resize(members.len() * stride);
        }
        if multimesh.get_instance_count() as usize != members.len() {
            let visible = multimesh.get_visible_instance_count().min(members.len() as i32);
            multimesh.set_visible_instance_count(visible);
            multimesh.set_instance_count(members.len() as i32);
        }
        if members.is_empty() {
            return;
        }
        for (index, (member, floats)) in members.iter().zip(buffer.as_mut_slice().chunks_exact_mut(stride)).enumerate()
        {
            let ahead = member.facing().normalize().as_dvec2();
            let (right, back) = (DVec3::new(-ahead.y, 0.0, ahead.x), DVec3::new(-ahead.x, 0.0, -ahead.y));
            let columns =
                (local_from_world * DAffine3::from_cols(right, DVec3::Y, back, member.position())).to_cols_array_2d();
            // Godot keeps them by rows.
            floats[..12].iter_mut().enumerate().for_each(|(at, float)| *float = columns[at % 4][at / 4] as f32);
            if index >= known && extras[0] {
                floats[12..16].fill(1.0);
            }
        }
        multimesh.set_buffer(buffer);
    }
}
