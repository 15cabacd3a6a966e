//! Lines with a thickness, for Godot's own renderer.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};
use godot::classes::base_material_3d::{CullMode, DepthDrawMode, ShadingMode, Transparency};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, StandardMaterial3D};
use godot::prelude::*;

use crate::convert::vector3;

const SIDES: usize = 8;

#[derive(Default)]
pub struct Tubes {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    indices: Vec<i32>,
}

impl Tubes {
    /// A tube through rings, each with its centre, its unit heading and its radius.
    pub fn add(&mut self, rings: impl IntoIterator<Item = (Vec3, Vec3, f32)>) {
        let (first, mut side) = (self.points.len(), Vec3::ZERO);
        for (center, heading, radius) in rings {
            // Each ring is turned as little as it can be from the last, so that the tube does not twist.
            side = side
                .reject_from_normalized(heading)
                .try_normalize()
                .unwrap_or_else(|| heading.any_orthonormal_vector());
            let ring = self.points.len();
            for corner in 0..SIDES {
                let (sin, cos) = (TAU * corner as f32 / SIDES as f32).sin_cos();
                let normal = side * cos + heading.cross(side) * sin;
                self.points.push(center + normal * radius);
                self.normals.push(normal);
                if ring > first {
                    let (a, b) = (ring + corner, ring + (corner + 1) % SIDES);
                    self.indices.extend([a - SIDES, a, b, a - SIDES, b, b - SIDES].map(|index| index as i32));
                }
            }
        }
    }

    /// Makes them the mesh's one surface, in the space that `to_local` leads to.
    pub fn fill(&self, mesh: &mut Gd<ArrayMesh>, to_local: &Affine3A, material: &Gd<StandardMaterial3D>) {
        mesh.clear_surfaces();
        if self.indices.is_empty() {
            return;
        }
        let points: PackedVector3Array =
            self.points.iter().map(|&point| vector3(to_local.transform_point3(point))).collect();
        let normals: PackedVector3Array = self
            .normals
            .iter()
            .map(|&normal| vector3(to_local.transform_vector3(normal).normalize_or(Vec3::Y)))
            .collect();
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(ArrayType::VERTEX.ord() as usize, &points.to_variant());
        arrays.set(ArrayType::NORMAL.ord() as usize, &normals.to_variant());
        arrays.set(ArrayType::INDEX.ord() as usize, &PackedInt32Array::from(self.indices.as_slice()).to_variant());
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        mesh.surface_set_material(0, material);
    }
}

/// One flat colour.
pub fn ink(color: Color) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_cull_mode(CullMode::DISABLED);
    // It casts no shadow, as nothing blended does.
    material.set_transparency(Transparency::ALPHA);
    material.set_depth_draw_mode(DepthDrawMode::ALWAYS);
    material.set_albedo(color);
    material
}
