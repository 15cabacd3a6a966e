//! What Godot draws and the film does not.

use geodesic_geometry::Aabb3;
use geodesic_scene::Untraced;
use godot::classes::{GeometryInstance3D, VisualInstance3D};
use godot::prelude::*;

use super::SceneWriter;
use crate::engine::convert::{affine, vec3};
use crate::engine::describe::describe;

pub fn read(writer: &mut SceneWriter, node: &Gd<VisualInstance3D>, class: &str) {
    writer.context.omissions.note(class, || {
        format!("The film does not draw {class} nodes, first met as {}.", describe(&node.clone().upcast()))
    });
    if let Some(world_bounds) = bounds(node).filter(|bounds| !bounds.is_empty() && bounds.extents().is_finite()) {
        writer.builder.add_untraced(Untraced { world_bounds, layers: node.get_layer_mask() });
    }
}

/// `None` for what only changes the look of other things.
fn bounds(node: &Gd<VisualInstance3D>) -> Option<Aabb3> {
    let node = node.clone().try_cast::<GeometryInstance3D>().ok()?;
    let own = [node.get_custom_aabb(), node.get_aabb()].into_iter().find(|aabb| aabb.has_surface())?;
    Some(Aabb3::from_segment(vec3(own.position), vec3(own.end())).transformed(&affine(node.get_global_transform())))
}
