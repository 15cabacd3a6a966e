//! The places from which a terrain is looked at.

use glam::Vec3;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, EditorInterface, Engine};
use godot::prelude::*;

use crate::bridge::convert::vec3;
use crate::bridge::display::has_display;

/// The editor's 3D viewports.
const EDITOR_VIEWS: i32 = 4;

/// Those of the viewport's camera and of the `others`. `None` where nothing could be looking, as on a server.
pub fn of(terrain: &Gd<Node3D>, others: &Array<NodePath>) -> Option<Vec<Vec3>> {
    let mut nodes: Vec<Gd<Node3D>> = others.iter_shared().filter_map(|path| terrain.try_get_node_as(&path)).collect();
    if Engine::singleton().is_editor_hint() {
        let editor = EditorInterface::singleton();
        let views = (0..EDITOR_VIEWS).filter_map(|view| editor.get_editor_viewport_3d_ex().idx(view).done());
        let is_shown = |view: &Gd<godot::classes::SubViewport>| {
            view.get_parent()
                .and_then(|it| it.try_cast::<godot::classes::Control>().ok())
                .is_none_or(|it| it.is_visible_in_tree())
        };
        nodes.extend(views.filter(is_shown).filter_map(|view| view.get_camera_3d()).map(Gd::upcast));
    } else {
        nodes.extend(terrain.get_viewport().and_then(|viewport| viewport.get_camera_3d()).map(Gd::upcast));
    }
    let level = terrain.get_global_position().y;
    let places = nodes.into_iter().filter(|node| node.is_inside_tree()).map(|node| place_of(node, level));
    let places: Vec<Vec3> = places.filter(|place| place.is_finite()).collect();
    if !places.is_empty() {
        return Some(places);
    }
    // A camera in another viewport may share the world.
    has_display().then(|| vec![vec3(terrain.get_global_position())])
}

/// An orthogonal camera sees as much detail from any distance. It counts as a perspective one with a picture of the
/// same size, above the place where it looks at the terrain's `level`.
fn place_of(node: Gd<Node3D>, level: f32) -> Vec3 {
    let pose = node.get_global_transform();
    let (eye, forward) = (vec3(pose.origin), -vec3(pose.basis.col_c()));
    match node.try_cast::<Camera3D>() {
        Ok(camera) if camera.get_projection() == ProjectionType::ORTHOGONAL && forward.y < -0.05 => {
            eye + forward * ((level - eye.y) / forward.y).max(0.0) + Vec3::Y * camera.get_size() * 0.5
        }
        _ => eye,
    }
}
