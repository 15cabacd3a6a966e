//! Meshes that bones and blend shapes move. The triangles stay the same, so the BVH is refitted and not built again.

use std::collections::HashMap;
use std::sync::OnceLock;

use geodesic_blob::{Blob, Digest, Digester};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::Mesh;
use super::is_in_range;
use crate::aabb::Aabb3;
use crate::finite::finite;
use crate::placement::Placement;

/// Blend shapes apply first, then bones, then the points, then the growth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// From the mesh's rest space to its posed one. A bone that is missing or not finite moves nothing.
    pub bones: Vec<Affine3A>,
    pub morphs: Vec<f32>,
    /// For a soft body: where each vertex is. It counts only if there is one for each. The normals become smooth.
    pub points: Vec<Vec3>,
    /// How far each vertex goes along its normal.
    pub grow: f32,
}

impl Pose {
    /// Whether it has any bone, blend shape or point, which may move by the next frame.
    pub fn can_move(&self) -> bool {
        !(self.bones.is_empty() && self.morphs.is_empty() && self.points.is_empty())
    }

    fn bone(&self, index: usize) -> &Affine3A {
        self.bones.get(index).unwrap_or(&Affine3A::IDENTITY)
    }
}

/// A mesh in a pose. Its vertices are moved by the first thread that needs them, so that a capture does not wait.
pub struct Posed {
    rest: Blob<Mesh>,
    pose: Pose,
    bounds: Aabb3,
    digest: Digest,
    moved: OnceLock<Mesh>,
}

impl Posed {
    pub fn new(rest: Blob<Mesh>, mut pose: Pose) -> Self {
        for bone in &mut pose.bones {
            if !bone.to_cols_array().iter().all(|value| value.abs() <= Placement::LIMIT) {
                *bone = Affine3A::IDENTITY;
            }
        }
        pose.morphs.iter_mut().for_each(|weight| *weight = finite(*weight).clamp(-1e3, 1e3));
        pose.grow = finite(pose.grow);
        if pose.points.len() != rest.positions.len() || !pose.points.iter().copied().all(is_in_range) {
            pose.points.clear();
        }

        // A moved vertex is a weighted mean of points in its bones' moved boxes.
        let rig = &rest.rig;
        let slack: Vec3 =
            rig.morphs.iter().zip(&pose.morphs).map(|(blend_shape, weight)| blend_shape.reach * weight.abs()).sum();
        let loosened = |bounds: &Aabb3| Aabb3 { min: bounds.min - slack, max: bounds.max + slack };
        let still = if rig.ends.is_empty() { Some(rest.bounds()) } else { rig.unskinned_bounds };
        let boxes = rig.bone_bounds.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
        let bounds = boxes.fold(still.as_ref().map_or(Aabb3::EMPTY, loosened), |all, (bone, bounds)| {
            all.union(&loosened(bounds).transformed(pose.bone(bone)))
        });
        let around_points = pose.points.iter().fold(Aabb3::EMPTY, |all, &point| all.encapsulate(point));
        let bounds = if pose.points.is_empty() { bounds } else { around_points };
        let bounds = bounds.expand(pose.grow.abs() + 1e-5 * bounds.max_abs().max_element());

        let bones: Vec<f32> = pose.bones.iter().flat_map(Affine3A::to_cols_array).collect();
        let mut digester = Digester::new("posed mesh");
        digester.digest(Some(rest.digest())).floats(&bones).floats(&pose.morphs).floats(&[pose.grow]);
        if !pose.points.is_empty() {
            digester.slice(&pose.points);
        }
        let digest = digester.finish();
        Self { rest, pose, bounds, digest, moved: OnceLock::new() }
    }

    #[inline]
    pub fn rest(&self) -> &Blob<Mesh> {
        &self.rest
    }

    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// It holds every triangle, and may be a little larger than it need be.
    pub fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    #[inline]
    pub fn mesh(&self) -> &Mesh {
        self.moved.get_or_init(|| self.deform())
    }

    fn deform(&self) -> Mesh {
        let _span = tracing::info_span!("pose_mesh").entered();
        let (rest, pose) = (&*self.rest, &self.pose);
        let (mut positions, mut normals, mut tangents) =
            (rest.positions.clone(), rest.normals.clone(), rest.tangents.clone());
        for (blend_shape, &weight) in rest.rig.morphs.iter().zip(&pose.morphs).filter(|(_, weight)| **weight != 0.0) {
            for (&vertex, &[position, normal]) in blend_shape.vertices.iter().zip(&blend_shape.offsets) {
                positions[vertex as usize] += position * weight;
                normals[vertex as usize] += normal * weight;
            }
        }
        for vertex in 0..if pose.bones.is_empty() { 0 } else { rest.rig.ends.len() } {
            let influences = rest.rig.influences_of(vertex);
            if influences.is_empty() {
                continue;
            }
            let (mut basis, mut offset) = (Mat3A::ZERO, Vec3A::ZERO);
            for &(bone, weight) in influences {
                let bone = pose.bone(bone.into());
                (basis, offset) = (basis + bone.matrix3 * weight, offset + bone.translation * weight);
            }
            positions[vertex] = (basis * Vec3A::from(positions[vertex]) + offset).into();
            normals[vertex] = basis * normals[vertex];
            if let Some(tangent) = tangents.get_mut(vertex) {
                *tangent = (basis * tangent.truncate()).normalize_or_zero().extend(tangent.w);
            }
        }
        if !pose.points.is_empty() {
            (positions, normals) = (pose.points.clone(), smooth_normals(&pose.points, &rest.triangles));
            tangents.clear();
        }
        for (position, normal) in positions.iter_mut().zip(&mut normals) {
            *normal = normal.normalize_or_zero();
            *position += *normal * pose.grow;
        }
        rest.moved(positions, normals, tangents, self.digest)
    }
}

/// Not of unit length. Vertices in one place get one normal.
fn smooth_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let (key, mut sums) = (|point: Vec3| point.to_array().map(f32::to_bits), HashMap::<_, Vec3>::new());
    for triangle in triangles {
        let corners @ [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
        let normal = (c - a).cross(b - a).normalize_or_zero();
        corners.into_iter().for_each(|corner| *sums.entry(key(corner)).or_default() += normal);
    }
    points.iter().map(|&point| sums.get(&key(point)).copied().unwrap_or_default()).collect()
}
