use geodesic_geometry::Aabb3;
use glam::Vec3;
use godot::classes::{ConcavePolygonShape3D, ConvexPolygonShape3D, HeightMapShape3D, Shape3D};
use godot::prelude::*;

use crate::engine::convert::vec3;

/// A collision shape's bounds in its own space.
///
/// Godot offers them only through the debug mesh, which is too slow to build for the shapes that can be large.
pub fn local_bounds(shape: &Gd<Shape3D>) -> Aabb3 {
    let enclose = |points: PackedVector3Array| {
        let finite = points.as_slice().iter().filter(|point| point.is_finite());
        finite.fold(Aabb3::EMPTY, |bounds, &point| bounds.encapsulate(vec3(point)))
    };
    if let Ok(concave) = shape.clone().try_cast::<ConcavePolygonShape3D>() {
        enclose(concave.get_faces())
    } else if let Ok(convex) = shape.clone().try_cast::<ConvexPolygonShape3D>() {
        enclose(convex.get_points())
    } else if let Ok(map) = shape.clone().try_cast::<HeightMapShape3D>() {
        let (x, z) = ((map.get_map_width() - 1) as f32 / 2.0, (map.get_map_depth() - 1) as f32 / 2.0);
        Aabb3::from_segment(Vec3::new(-x, map.get_min_height(), -z), Vec3::new(x, map.get_max_height(), z))
    } else {
        let bounds = shape.clone().get_debug_mesh().map(|mesh| mesh.get_aabb());
        bounds.map_or(Aabb3::EMPTY, |bounds| Aabb3::from_segment(vec3(bounds.position), vec3(bounds.end())))
    }
}
