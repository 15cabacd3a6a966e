//! Runs a `vertex()` that moves vertices.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_blob::Digester;
use geodesic_geometry::Mesh;
use geodesic_kernel::Registers;
use geodesic_shader::{Builtin, Variable, vertex_words};
use geodesic_simd::{ALL, LANES, Lanes, SimdLevel};
use glam::Vec3;

use super::attributes::attribute;
use super::binding::{FrameKernel, Purpose, Resolved};
use super::surface::ShaderSurface;
use crate::interaction::ShapeInstance;

#[derive(Clone, Copy)]
pub struct VertexShader<'a> {
    surface: &'a ShaderSurface,
    kernel: (&'a FrameKernel, &'a Resolved),
    /// The number of varyings that it gives for each vertex.
    pub stride: usize,
}

impl ShaderSurface {
    /// `None` if it leaves the vertices where they are.
    pub fn vertex_shader(&self) -> Option<VertexShader<'_>> {
        let stride = self.shader.binding.stored_words()?.len();
        Some(VertexShader { surface: self, kernel: self.shader.kernel(Purpose::Vertex)?, stride })
    }
}

impl VertexShader<'_> {
    /// Adds all that its results for an instance depend on, but the mesh.
    pub fn hash_inputs(&self, instance: &ShapeInstance<'_>, digester: &mut Digester) {
        let (kernel, resolved) = self.kernel;
        digester.digest(kernel.digest);
        for &variable in &kernel.variables {
            if variable == Variable::Builtin(Builtin::Color) {
                digester.slice(&instance.tint.to_array());
            } else if let Some(words) = self.surface.instance.words(variable, instance, 1.0, resolved) {
                digester.slice(&words);
            }
        }
    }

    /// Writes the vertices of `mesh` from `start` on. `first` is the first vertex of their surface.
    pub fn run(
        &self,
        instance: &ShapeInstance<'_>,
        mesh: &Mesh,
        (start, first): (u32, u32),
        results: VertexResults<'_>,
    ) {
        dispatch!(SimdLevel::chosen().level, simd => self.run_packets(simd, instance, mesh, (start, first), results));
    }

    #[simd]
    fn run_packets<S: Simd>(
        &self,
        simd: S,
        instance: &ShapeInstance<'_>,
        mesh: &Mesh,
        (start, first): (u32, u32),
        results: VertexResults<'_>,
    ) {
        let ((kernel, resolved), VertexResults { positions, normals, varyings }) = (self.kernel, results);
        for offset in (0..positions.len()).step_by(LANES) {
            let (count, mut registers) = (LANES.min(positions.len() - offset), Registers::default());
            for (variable, registers) in kernel.kernel.inputs(simd, &mut registers) {
                if let Some(words) = self.surface.instance.words(variable, instance, 1.0, resolved) {
                    registers.iter_mut().zip(words).for_each(|(register, word)| *register = Lanes([word; LANES]));
                } else if let Variable::Builtin(builtin) = variable {
                    let is_bone = matches!(builtin, Builtin::BoneIndices | Builtin::BoneWeights);
                    let mesh = instance.shape.at_rest().filter(|_| is_bone).unwrap_or(mesh);
                    for (part, registers) in registers.chunks_mut(4).enumerate() {
                        for lane in 0..count {
                            let words = attribute(
                                mesh,
                                (start + (offset + lane) as u32, first),
                                (builtin, part),
                                *instance.tint,
                            );
                            registers
                                .iter_mut()
                                .zip(words.to_array())
                                .for_each(|(register, word)| register.0[lane] = word);
                        }
                    }
                }
            }
            let run = (simd.level(), &mut registers, ALL >> (LANES - count));
            let Some(outputs) = self.surface.shader.run(self.kernel, run, Lanes::default(), &|_, _, _| {}) else {
                return;
            };
            for lane in 0..count {
                let vector = |first: usize| Vec3::from([0, 1, 2].map(|axis| outputs.word(first + axis).0[lane]));
                positions[offset + lane] = vector(vertex_words::POSITION);
                normals[offset + lane] = vector(vertex_words::NORMAL).normalize_or_zero();
                for (word, number) in varyings[(offset + lane) * self.stride..][..self.stride].iter_mut().enumerate() {
                    *number = outputs.word(vertex_words::IS_MOVED + word).0[lane];
                }
            }
        }
    }
}

/// For some vertices that follow one another.
pub struct VertexResults<'a> {
    pub positions: &'a mut [Vec3],
    pub normals: &'a mut [Vec3],
    pub varyings: &'a mut [f32],
}
