//! Between Godot's maths types and `glam`'s.

use geodesic_scene::{Aabb3, Placement, PlacementError};
use glam::{Affine3A, Mat3, Vec2, Vec3};
use godot::prelude::*;

pub fn vec2(vector: Vector2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn mat3(basis: Basis) -> Mat3 {
    Mat3::from_cols(vec3(basis.col_a()), vec3(basis.col_b()), vec3(basis.col_c()))
}

pub fn placement(transform: Transform3D) -> Result<Placement, PlacementError> {
    Placement::new(Affine3A::from_mat3_translation(mat3(transform.basis), vec3(transform.origin)))
}

pub fn aabb(bounds: &Aabb3) -> Aabb {
    Aabb::new(vector3(bounds.min), vector3(bounds.max - bounds.min))
}

/// Godot's colour properties are in sRGB.
pub fn linear(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b).map(geodesic_scene::srgb_to_linear)
}

pub fn strings<'a>(paths: impl IntoIterator<Item = &'a std::sync::Arc<str>>) -> PackedStringArray {
    paths.into_iter().map(|path| GString::from(&**path)).collect()
}
