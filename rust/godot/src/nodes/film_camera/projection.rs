//! Camera3D's settings, as the film's rays.

use std::f32::consts::{PI, TAU};

use geodesic_geometry::PlacementError;
use geodesic_postprocess::Layout;
use geodesic_scene::{Camera, Projection};
use glam::{UVec2, Vec2};
use godot::classes::Camera3D;
use godot::classes::camera_3d::{KeepAspect, ProjectionType};
use godot::prelude::*;

use crate::engine::convert::{placement, vec2};
use crate::engine::enums::read_enum;

/// By their numbers in the script API.
pub const LAYOUTS: [Layout; 3] = [Layout::Camera, Layout::Equirectangular, Layout::Dome];

/// `dome_fov` is in radians.
pub fn camera(
    node: &Camera3D,
    pose: Transform3D,
    film_size: UVec2,
    layout: Layout,
    dome_fov: f32,
) -> Result<Camera, PlacementError> {
    // The window's shape, with 1 for the side that `fov` or `size` measures.
    let aspect = film_size.x as f32 / film_size.y as f32;
    let keeps_width = read_enum(node, "keep_aspect", || node.get_keep_aspect_mode()) == KeepAspect::WIDTH;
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
    let (projection, window_size, window_center) = match layout {
        Layout::Camera => (projection, shape * size, window_center),
        Layout::Equirectangular => (Projection::Equirectangular, Vec2::new(TAU, PI), Vec2::ZERO),
        Layout::Dome => (Projection::Dome { rim: dome_fov / 2.0 }, shape / shape.min_element() * dome_fov, Vec2::ZERO),
    };
    let camera = Camera::new(&placement(pose)?, projection, window_size);
    Ok(Camera {
        eye: camera.eye + camera.axes * Vec2::new(node.get_h_offset(), node.get_v_offset()).extend(0.0),
        window_center,
        near: node.get_near().max(0.0),
        far: node.get_far(),
        cull_mask: node.get_cull_mask(),
        ..camera
    })
}
