//! Tubes in one flat colour, for Godot's own renderer.

use geodesic_reference::TubeMesh;
use glam::{Affine3A, Vec3};
use godot::classes::base_material_3d::{CullMode, DepthDrawMode, ShadingMode, Transparency};
use godot::classes::mesh::ArrayType;
use godot::classes::{ArrayMesh, StandardMaterial3D};
use godot::prelude::*;

use crate::engine::convert::vector3;
use crate::engine::mesh_arrays::add_triangle_surface;

/// Makes the tubes the mesh's one surface, in the space that `to_local` leads to.
pub fn write_tubes(tubes: &TubeMesh, mesh: &mut Gd<ArrayMesh>, to_local: &Affine3A, material: &Gd<StandardMaterial3D>) {
    mesh.clear_surfaces();
    if tubes.indices.is_empty() {
        return;
    }
    let points: PackedVector3Array =
        tubes.points.iter().map(|&point| vector3(to_local.transform_point3(point))).collect();
    let normals: PackedVector3Array =
        tubes.normals.iter().map(|&normal| vector3(to_local.transform_vector3(normal).normalize_or(Vec3::Y))).collect();
    let indices = PackedInt32Array::from(tubes.indices.as_slice());
    add_triangle_surface(
        mesh,
        &[
            (ArrayType::VERTEX, points.to_variant()),
            (ArrayType::NORMAL, normals.to_variant()),
            (ArrayType::INDEX, indices.to_variant()),
        ],
    );
    mesh.surface_set_material(0, material);
}

/// One flat colour.
pub fn flat_material(color: Color) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_cull_mode(CullMode::DISABLED);
    // It casts no shadow, as nothing blended does.
    material.set_transparency(Transparency::ALPHA);
    material.set_depth_draw_mode(DepthDrawMode::ALWAYS);
    material.set_albedo(color);
    material
}
