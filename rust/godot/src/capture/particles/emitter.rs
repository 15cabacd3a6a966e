//! The properties of a GPUParticles3D.

use geodesic_capture::particles::{Alignment, EmitterFrame, EmitterSettings};
use geodesic_geometry::finite;
use glam::{Affine3A, Vec3};
use godot::classes::gpu_particles_3d::TransformAlign;
use godot::classes::{GpuParticles3D, Mesh, RibbonTrailMesh, TubeTrailMesh};
use godot::prelude::*;

use crate::engine::convert::affine;
use crate::engine::enums::read_enum;

/// The steps in a second for an emitter that has no `fixed_fps`.
const USUAL_FPS: i32 = 60;
/// The most sections in a trail.
const MOST_SECTIONS: i32 = 256;

pub fn meshes(node: &GpuParticles3D) -> Vec<Gd<Mesh>> {
    (0..node.get_draw_passes()).filter_map(|pass| node.get_draw_pass_mesh(pass)).collect()
}

pub fn settings(node: &Gd<GpuParticles3D>) -> EmitterSettings {
    let share = |value| finite(value).clamp(0.0, 1.0);
    EmitterSettings {
        amount: node.get_amount().max(0) as usize,
        lifetime: finite(node.get_lifetime() as f32).max(1e-3),
        explosiveness: share(node.get_explosiveness_ratio()),
        randomness: share(node.get_randomness_ratio()),
        steps_per_second: Some(node.get_fixed_fps()).filter(|&fps| fps > 0).unwrap_or(USUAL_FPS) as f32,
        is_one_shot: node.get_one_shot(),
        has_local_coords: node.get_use_local_coordinates(),
        alignment: match read_enum(node, "transform_align", || node.get_transform_align()) {
            TransformAlign::Z_BILLBOARD => Alignment::ZBillboard,
            TransformAlign::Y_TO_VELOCITY => Alignment::YToVelocity,
            TransformAlign::Z_BILLBOARD_Y_TO_VELOCITY => Alignment::ZBillboardYToVelocity,
            _ => Alignment::Disabled,
        },
        trail_poses: node
            .is_trail_enabled()
            .then(|| trail_poses(node))
            .flatten()
            .filter(|poses| poses.len() > 1)
            .unwrap_or_default(),
        trail_lifetime: finite(node.get_trail_lifetime() as f32),
    }
}

/// Those of its skin, or else of its first trail mesh.
fn trail_poses(node: &GpuParticles3D) -> Option<Vec<Affine3A>> {
    if let Some(skin) = node.get_skin() {
        return Some((0..skin.get_bind_count()).map(|bind| affine(skin.get_bind_pose(bind))).collect());
    }
    let (sections, length) = meshes(node).into_iter().find_map(|mesh| match mesh.try_cast::<TubeTrailMesh>() {
        Ok(tube) => Some((tube.get_sections(), tube.get_section_length())),
        Err(other) => other.try_cast::<RibbonTrailMesh>().ok().map(|it| (it.get_sections(), it.get_section_length())),
    })?;
    let pose =
        |section: i32| Affine3A::from_translation(Vec3::Y * finite(length) * (section as f32 - sections as f32 / 2.0));
    Some((0..=sections.min(MOST_SECTIONS)).map(pose).collect())
}

pub fn frame(node: &GpuParticles3D) -> EmitterFrame {
    EmitterFrame {
        transform: affine(node.get_global_transform()),
        is_emitting: node.is_emitting(),
        amount_ratio: node.get_amount_ratio(),
    }
}
