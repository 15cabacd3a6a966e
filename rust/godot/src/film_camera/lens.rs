//! Camera3D's settings, as the film's rays.

use geodesic_scene::{Camera, PlacementError, Projection};
use glam::{UVec2, Vec2};
use godot::classes::Camera3D;
use godot::classes::camera_3d::{KeepAspect, ProjectionType};

use crate::convert::{placement, vec2};

pub fn camera(node: &Camera3D, film_size: UVec2) -> Result<Camera, PlacementError> {
    // The window's shape, with 1 for the side that `fov` or `size` measures.
    let aspect = film_size.x as f32 / film_size.y as f32;
    let keeps_width = node.get_keep_aspect_mode() == KeepAspect::WIDTH;
    let shape = if keeps_width { Vec2::new(1.0, aspect.recip()) } else { Vec2::new(aspect, 1.0) };
    let (projection, size, window_center) = match node.get_projection() {
        ProjectionType::ORTHOGONAL => (Projection::Orthogonal, node.get_size(), Vec2::ZERO),
        ProjectionType::FRUSTUM => (
            Projection::Perspective,
            node.get_size() / node.get_near(),
            vec2(node.get_frustum_offset()) / node.get_near(),
        ),
        _ => (Projection::Perspective, 2.0 * (node.get_fov().to_radians() / 2.0).tan(), Vec2::ZERO),
    };
    let camera = Camera::new(&placement(node.get_global_transform())?, projection, shape * size);
    Ok(Camera {
        eye: camera.eye + camera.axes * Vec2::new(node.get_h_offset(), node.get_v_offset()).extend(0.0),
        window_center,
        near: node.get_near().max(0.0),
        far: node.get_far(),
        cull_mask: node.get_cull_mask(),
        ..camera
    })
}
