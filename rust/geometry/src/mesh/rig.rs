//! The bone weights and blend shapes of a mesh.

use geodesic_blob::{Digester, Payload};
use glam::Vec3;

use super::surface_arrays::SurfaceArrays;
use crate::aabb::Aabb3;
use crate::finite::{finite, finite_vec3};

/// How a mesh's vertices follow a pose.
#[derive(Default)]
pub struct Rig {
    /// Bones and their weights, which sum to one for each vertex that has any.
    influences: Vec<(u16, f32)>,
    /// One past each vertex's last influence. Empty if there are none.
    pub ends: Vec<u32>,
    pub morphs: Vec<BlendShape>,
    /// Round the vertices that each bone moves, and round those that none does.
    pub bone_bounds: Vec<Aabb3>,
    pub unskinned_bounds: Option<Aabb3>,
}

/// The vertices that a blend shape moves, with what it adds to each one's position and normal.
#[derive(Default)]
pub struct BlendShape {
    pub vertices: Vec<u32>,
    pub offsets: Vec<[Vec3; 2]>,
    pub reach: Vec3,
}

impl Rig {
    /// `first` is the number of the surface's first vertex.
    pub fn add_surface(&mut self, surface: &SurfaceArrays<'_>, first: usize) {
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
        self.morphs.resize_with(self.morphs.len().max(surface.morphs.len()), BlendShape::default);
        for (blend_shape, morph) in self.morphs.iter_mut().zip(surface.morphs) {
            for vertex in 0..count {
                let offsets = [&morph.positions, &morph.normals].map(|it| it.get(vertex).copied().unwrap_or_default());
                let offsets = offsets.map(finite_vec3);
                if offsets != [Vec3::ZERO; 2] {
                    blend_shape.vertices.push((first + vertex) as u32);
                    blend_shape.offsets.push(offsets);
                    blend_shape.reach = blend_shape.reach.max(offsets[0].abs());
                }
            }
        }
    }

    /// Measures the vertices that triangles use, and adds the rig to their mesh's hash.
    pub fn finish(&mut self, positions: &[Vec3], used: &[u32], digester: &mut Digester) {
        for blend_shape in &self.morphs {
            digester.slice(&blend_shape.vertices).slice(&blend_shape.offsets);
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
                self.unskinned_bounds = Some(self.unskinned_bounds.unwrap_or(Aabb3::EMPTY).encapsulate(position));
            }
        }
        self.bone_bounds = bone_bounds;
    }

    pub fn heap_bytes(&self) -> usize {
        let morphs =
            self.morphs.iter().map(|blend_shape| blend_shape.vertices.heap_bytes() + blend_shape.offsets.heap_bytes());
        size_of_val(&*self.influences) + self.ends.heap_bytes() + morphs.sum::<usize>()
    }

    pub fn influences_of(&self, vertex: usize) -> &[(u16, f32)] {
        let start = vertex.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.influences[start as usize..self.ends[vertex] as usize]
    }
}
