//! Between Godot's maths types and `glam`'s.

use geodesic_geometry::{Aabb3, Placement, PlacementError, finite};
use geodesic_scene::WorldId;
use glam::{Affine3A, DAffine3, DVec3, Mat3, UVec2, Vec2, Vec3, Vec4};
use godot::classes::{Image, World3D};
use godot::prelude::*;

pub fn vec2(vector: Vector2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

pub fn vector2(vector: Vec2) -> Vector2 {
    Vector2::new(vector.x, vector.y)
}

pub fn vector2i(vector: UVec2) -> Vector2i {
    Vector2i::new(vector.x as i32, vector.y as i32)
}

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn dvec3(vector: Vector3) -> DVec3 {
    vec3(vector).as_dvec3()
}

pub fn rounded(vector: DVec3) -> Vector3 {
    vector3(vector.as_vec3())
}

pub fn mat3(basis: Basis) -> Mat3 {
    Mat3::from_cols(vec3(basis.col_a()), vec3(basis.col_b()), vec3(basis.col_c()))
}

pub fn affine(transform: Transform3D) -> Affine3A {
    Affine3A::from_mat3_translation(mat3(transform.basis), vec3(transform.origin))
}

pub fn daffine(transform: Transform3D) -> DAffine3 {
    affine(transform).as_daffine3()
}

pub fn transform(affine: &Affine3A) -> Transform3D {
    let [x, y, z, origin] = affine.to_cols_array_2d().map(Vector3::from_array);
    Transform3D::from_cols(x, y, z, origin)
}

pub fn placement(transform: Transform3D) -> Result<Placement, PlacementError> {
    Placement::new(affine(transform))
}

pub fn aabb(bounds: &Aabb3) -> Aabb {
    Aabb::new(vector3(bounds.min), vector3(bounds.max - bounds.min))
}

/// Godot's colour properties are in sRGB.
pub fn linear(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b).map(geodesic_material::srgb_to_linear)
}

pub fn finite_linear(color: Color) -> Vec3 {
    linear(color).map(finite)
}

/// With its alpha.
pub fn linear_rgba(color: Color) -> Vec4 {
    finite_linear(color).extend(finite(color.a))
}

pub fn rgba(color: Color) -> Vec4 {
    Vec4::new(color.r, color.g, color.b, color.a)
}

/// A copy with no compression or mipmaps, which can be converted and leave its owner's image alone.
pub fn uncompressed_copy(original: &Gd<Image>) -> Option<Gd<Image>> {
    let mut image = Image::new_gd();
    image.copy_from(original);
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return None;
    }
    image.clear_mipmaps();
    Some(image)
}

pub fn strings<'a>(paths: impl IntoIterator<Item = &'a std::sync::Arc<str>>) -> PackedStringArray {
    paths.into_iter().map(|path| GString::from(&**path)).collect()
}

/// With no copy, which would take as long as a batch of queries.
pub fn as_vec2s(vectors: &[Vector2]) -> &[Vec2] {
    const { assert!(size_of::<Vector2>() == size_of::<Vec2>() && align_of::<Vector2>() == align_of::<Vec2>()) };
    // SAFETY: both are `repr(C)` structs of `f32`s in the same order.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len()) }
}

pub fn as_vec3s(vectors: &[Vector3]) -> &[Vec3] {
    const { assert!(size_of::<Vector3>() == size_of::<Vec3>() && align_of::<Vector3>() == align_of::<Vec3>()) };
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len()) }
}

pub fn as_vec3s_mut(vectors: &mut [Vector3]) -> &mut [Vec3] {
    const { assert!(size_of::<Vector3>() == size_of::<Vec3>() && align_of::<Vector3>() == align_of::<Vec3>()) };
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), vectors.len()) }
}

pub fn world_id(world: &Gd<World3D>) -> WorldId {
    WorldId(world.instance_id().to_i64())
}

/// `None` if it is missing, or of another type.
pub fn field<T: FromGodot>(dictionary: &VarDictionary, name: &str) -> Option<T> {
    dictionary.get(name)?.try_to().ok()
}
