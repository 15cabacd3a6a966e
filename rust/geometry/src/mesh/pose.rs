//! Meshes that bones and blend shapes move. The triangles stay the same, so the BVH is refitted and not built again.

use std::sync::OnceLock;

use geodesic_blob::{Blob, Digest, Digester, Payload};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::color::{finite, finite_color};
use crate::{Aabb3, Mesh, Placement, Surface};

/// What one blend shape adds to a surface's vertices at full weight. `normals` may be empty.
#[derive(Clone, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// Blend shapes apply first, then bones, then the growth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// From the mesh's rest space to its posed one. A bone that is missing or not finite moves nothing.
    pub bones: Vec<Affine3A>,
    pub morphs: Vec<f32>,
    /// How far each vertex goes along its normal.
    pub grow: f32,
}

/// How a mesh's vertices follow a pose.
#[derive(Default)]
pub(crate) struct Rig {
    /// Bones and their weights, which sum to one for each vertex that has any.
    influences: Vec<(u16, f32)>,
    /// One past each vertex's last influence. Empty if there are none.
    ends: Vec<u32>,
    morphs: Vec<Shifts>,
    /// Round the vertices that each bone moves, and round those that none does.
    bone_bounds: Vec<Aabb3>,
    loose_bounds: Option<Aabb3>,
}

/// The vertices that a blend shape moves, with what it adds to each one's position and normal.
#[derive(Default)]
struct Shifts {
    vertices: Vec<u32>,
    offsets: Vec<[Vec3; 2]>,
    reach: Vec3,
}

impl Rig {
    /// `first` is the number of the surface's first vertex.
    pub fn add_surface(&mut self, surface: &Surface<'_>, first: usize) {
        let count = surface.positions.len();
        let each = surface.bones.len().min(surface.weights.len()).checked_div(count).unwrap_or(0);
        if each > 0 || !self.ends.is_empty() {
            self.ends.resize(first, 0);
            for slots in (0..count).map(|vertex| vertex * each..(vertex + 1) * each) {
                let pairs = surface.bones[slots.clone()].iter().zip(&surface.weights[slots]);
                let pairs = pairs.map(|(&bone, &weight)| (bone.min(u16::MAX.into()) as u16, finite(weight)));
                let pairs = pairs.filter(|(_, weight)| *weight > 0.0);
                let sum: f32 = pairs.clone().map(|(_, weight)| weight).sum();
                self.influences.extend(pairs.map(|(bone, weight)| (bone, weight / sum)));
                self.ends.push(self.influences.len() as u32);
            }
        }
        self.morphs.resize_with(self.morphs.len().max(surface.morphs.len()), Shifts::default);
        for (shifts, morph) in self.morphs.iter_mut().zip(surface.morphs) {
            for vertex in 0..count {
                let offsets = [&morph.positions, &morph.normals].map(|it| it.get(vertex).copied().unwrap_or_default());
                let offsets = offsets.map(finite_color);
                if offsets != [Vec3::ZERO; 2] {
                    shifts.vertices.push((first + vertex) as u32);
                    shifts.offsets.push(offsets);
                    shifts.reach = shifts.reach.max(offsets[0].abs());
                }
            }
        }
    }

    /// Measures the vertices that triangles use, and adds the rig to their mesh's hash.
    pub fn finish(&mut self, positions: &[Vec3], used: &[u32], digester: &mut Digester) {
        for shifts in &self.morphs {
            digester.slice(&shifts.vertices).slice(&shifts.offsets);
        }
        if self.ends.is_empty() {
            return;
        }
        let (bones, weights): (Vec<u16>, Vec<f32>) = self.influences.iter().copied().unzip();
        digester.slice(&self.ends).slice(&bones).slice(&weights);
        let mut bone_bounds = vec![Aabb3::EMPTY; bones.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        for &vertex in used {
            let (influences, position) = (self.influences_of(vertex as usize), positions[vertex as usize]);
            for bone in influences.iter().map(|&(bone, _)| usize::from(bone)) {
                bone_bounds[bone] = bone_bounds[bone].encapsulate(position);
            }
            if influences.is_empty() {
                self.loose_bounds = Some(self.loose_bounds.unwrap_or(Aabb3::EMPTY).encapsulate(position));
            }
        }
        self.bone_bounds = bone_bounds;
    }

    pub fn heap_bytes(&self) -> usize {
        let morphs = self.morphs.iter().map(|shifts| shifts.vertices.heap_bytes() + shifts.offsets.heap_bytes());
        size_of_val(&*self.influences) + self.ends.heap_bytes() + morphs.sum::<usize>()
    }

    fn influences_of(&self, vertex: usize) -> &[(u16, f32)] {
        let start = vertex.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.influences[start as usize..self.ends[vertex] as usize]
    }
}

impl Pose {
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

        // A moved vertex is a weighted mean of points in its bones' moved boxes.
        let rig = &rest.rig;
        let slack: Vec3 = rig.morphs.iter().zip(&pose.morphs).map(|(shifts, weight)| shifts.reach * weight.abs()).sum();
        let loosened = |bounds: &Aabb3| Aabb3 { min: bounds.min - slack, max: bounds.max + slack };
        let still = if rig.ends.is_empty() { Some(rest.bounds()) } else { rig.loose_bounds };
        let boxes = rig.bone_bounds.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
        let bounds = boxes.fold(still.as_ref().map_or(Aabb3::EMPTY, loosened), |all, (bone, bounds)| {
            all.union(&loosened(bounds).transformed(pose.bone(bone)))
        });
        let bounds = bounds.expand(pose.grow.abs() + 1e-5 * bounds.magnitude().max_element());

        let bones: Vec<f32> = pose.bones.iter().flat_map(Affine3A::to_cols_array).collect();
        let mut digester = Digester::new("posed mesh");
        let digest =
            digester.digest(Some(rest.digest())).floats(&bones).floats(&pose.morphs).floats(&[pose.grow]).finish();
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
        for (shifts, &weight) in rest.rig.morphs.iter().zip(&pose.morphs).filter(|(_, weight)| **weight != 0.0) {
            for (&vertex, &[position, normal]) in shifts.vertices.iter().zip(&shifts.offsets) {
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
        for (position, normal) in positions.iter_mut().zip(&mut normals) {
            *normal = normal.normalize_or_zero();
            *position += *normal * pose.grow;
        }
        rest.moved(positions, normals, tangents, self.digest)
    }
}
