//! The places from which a terrain is looked at.

use glam::Vec3;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, EditorInterface, Engine, SubViewport, Viewport};
use godot::prelude::*;

use crate::engine::convert::vec3;
use crate::engine::display::has_display;
use crate::engine::enums::read_enum;

/// The editor's 3D viewports.
const EDITOR_VIEWS: i32 = 4;

/// Those of the cameras that show its world, and of the `others`. `None` where nothing could be looking, as on a
/// server.
pub fn of(terrain: &Gd<Node3D>, others: &Array<NodePath>) -> Option<Vec<Vec3>> {
    let mut nodes: Vec<Gd<Node3D>> = others.iter_shared().filter_map(|path| terrain.try_get_node_as(&path)).collect();
    if Engine::singleton().is_editor_hint() {
        let editor = EditorInterface::singleton();
        let views = (0..EDITOR_VIEWS).filter_map(|view| editor.get_editor_viewport_3d_ex().idx(view).done());
        let is_shown = |view: &Gd<SubViewport>| {
            view.get_parent()
                .and_then(|it| it.try_cast::<godot::classes::Control>().ok())
                .is_none_or(|it| it.is_visible_in_tree())
        };
        nodes.extend(views.filter(is_shown).filter_map(|view| view.get_camera_3d()).map(Gd::upcast));
    } else {
        nodes.extend(viewports_of(terrain).iter().filter_map(|viewport| viewport.get_camera_3d()).map(Gd::upcast));
    }
    let terrain_height = terrain.get_global_position().y;
    let places =
        nodes.into_iter().filter(|node| node.is_inside_tree()).map(|node| viewer_position(node, terrain_height));
    let places: Vec<Vec3> = places.filter(|place| place.is_finite()).collect();
    if !places.is_empty() {
        return Some(places);
    }
    // A script may have made a camera on the rendering server.
    has_display().then(|| vec![vec3(terrain.get_global_position())])
}

/// Its own viewport, and each other that draws its world, as those of a split screen or a mirror do.
fn viewports_of(terrain: &Gd<Node3D>) -> Vec<Gd<Viewport>> {
    let Some(own) = terrain.get_viewport() else { return Vec::new() };
    let shows_world = |viewport: &Gd<Viewport>| {
        let is_off = viewport.clone().try_cast::<SubViewport>().is_ok_and(|it| {
            read_enum(&it, "render_target_update_mode", || it.get_update_mode()) == UpdateMode::DISABLED
        });
        !is_off && !viewport.is_3d_disabled() && viewport.find_world_3d() == terrain.get_world_3d()
    };
    // The engine keeps every viewport in this group.
    let all = terrain.get_tree().get_nodes_in_group("_viewports");
    let others = all.iter_shared().filter_map(|node| node.try_cast().ok()).filter(|it| *it != own && shows_world(it));
    others.chain([own.clone()]).collect()
}

/// An orthogonal camera sees as much detail from any distance. It counts as a perspective one with a picture of the
/// same size, above the place where it looks at the terrain's `terrain_height`.
fn viewer_position(node: Gd<Node3D>, terrain_height: f32) -> Vec3 {
    let pose = node.get_global_transform();
    let (eye, forward) = (vec3(pose.origin), -vec3(pose.basis.col_c()));
    match node.try_cast::<Camera3D>() {
        Ok(camera) if camera.get_projection() == ProjectionType::ORTHOGONAL && forward.y < -0.05 => {
            eye + forward * ((terrain_height - eye.y) / forward.y).max(0.0) + Vec3::Y * camera.get_size() * 0.5
        }
        _ => eye,
    }
}
