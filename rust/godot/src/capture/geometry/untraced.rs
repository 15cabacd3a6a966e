//! What Godot draws and the film does not.

use geodesic_geometry::Aabb3;
use geodesic_scene::Untraced;
use godot::classes::{
    CpuParticles3D, GeometryInstance3D, GpuParticles3D, PhysicsServer3D, RenderingServer, SoftBody3D, VisualInstance3D,
};
use godot::prelude::*;

use super::SceneWriter;
use crate::engine::convert::{affine, vec3};
use crate::engine::describe::describe;
use crate::engine::node_hooks::node_hooks;

pub fn read(writer: &mut SceneWriter, node: &Gd<VisualInstance3D>, class: &str) {
    writer.context.omissions.note(class, || {
        format!("The film does not draw {class} nodes, first met as {}.", describe(&node.clone().upcast()))
    });
    if let Some(world_bounds) = bounds(node).filter(|bounds| !bounds.is_empty() && bounds.extents().is_finite()) {
        writer.builder.add_untraced(Untraced { world_bounds, layers: node.get_layer_mask() });
    }
}

/// `None` for what only changes the look of other things, and for a beam, whose box is nearly all empty.
fn bounds(node: &Gd<VisualInstance3D>) -> Option<Aabb3> {
    let boxed = |aabb: Aabb| aabb.has_surface().then(|| Aabb3::from_segment(vec3(aabb.position), vec3(aabb.end())));
    let node = node.clone().try_cast::<GeometryInstance3D>().ok()?;
    if let Ok(body) = node.clone().try_cast::<SoftBody3D>() {
        return boxed(PhysicsServer3D::singleton().soft_body_get_bounds(body.get_physics_rid()));
    }
    let own = if let Ok(particles) = node.clone().try_cast::<GpuParticles3D>() {
        particles.get_visibility_aabb()
    } else if let Ok(particles) = node.clone().try_cast::<CpuParticles3D>() {
        RenderingServer::singleton().multimesh_get_aabb(particles.get_base())
    } else if (node_hooks().is_beam)(&node.clone().upcast()) {
        return None;
    } else {
        Some(node.get_custom_aabb()).filter(|aabb| aabb.has_surface()).unwrap_or_else(|| node.get_aabb())
    };
    Some(boxed(own)?.transformed(&affine(node.get_global_transform())))
}
