//! The inputs of a kernel that is run at hits.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use geodesic_geometry::{Shape, ShapeView};
use geodesic_shader::{Builtin, Variable};
use geodesic_simd::{F, Lanes, V3, each_bit, equal_to, first_lane, mask, splat};
use glam::Vec4;

use super::attributes::attribute;
use super::view::ShaderView;
use crate::interaction::{SurfaceInteraction, gather};
use crate::surface_shader::Sight;

/// The varyings that were stored for the surface of some hits.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    /// Which varyings each vertex has.
    words: &'a [usize],
    numbers: &'a [f32],
    first_vertex: u32,
}

impl<'a> Stored<'a> {
    pub fn of(shape: &'a Shape, triangle: u32, words: impl FnOnce() -> Option<&'a [usize]>) -> Option<Self> {
        let Shape::Deformed(deformed) = shape else { return None };
        let surface = shape.surface_of(triangle);
        let (words, numbers, vertices) = (words()?, &deformed.varyings[surface], deformed.rest().vertices_of(surface));
        (numbers.len() == words.len() * vertices.len()).then_some(Self { words, numbers, first_vertex: vertices.start })
    }
}

pub struct HitInputs<'a, S: Simd> {
    pub hits: &'a SurfaceInteraction<'a, S>,
    pub sight: &'a Sight<'a>,
    pub view: &'a ShaderView,
    pub stored: Option<Stored<'a>>,
    /// The kernel takes differences, for which the direction of each slope matters.
    pub has_differences: bool,
}

#[inline(always)]
pub fn fill<S: Simd, const N: usize>(registers: &mut [Lanes], words: [F<S>; N]) {
    for (register, word) in registers.iter_mut().zip(words) {
        register.set(word);
    }
}

#[inline(always)]
pub fn fill_vector<S: Simd>(registers: &mut [Lanes], V3 { x, y, z }: V3<S>) {
    fill(registers, [x, y, z]);
}

impl<S: Simd> HitInputs<'_, S> {
    #[inline(always)]
    pub fn fill(&self, variable: Variable, registers: &mut [Lanes]) {
        let (hits, sight, simd) = (self.hits, self.sight, self.hits.minification.simd);
        match variable {
            Variable::Builtin(Builtin::Coordinates) => fill(registers, hits.weights),
            Variable::Slope(axis) => fill(registers, self.slope(axis.into())),
            Variable::Builtin(Builtin::Heading) => fill_vector(registers, hits.heading),
            Variable::Builtin(Builtin::PathLength) => registers[0] = *sight.length,
            Variable::Builtin(Builtin::Facing) => registers[0] = *sight.facing,
            Variable::Builtin(Builtin::IsShadow) => {
                fill(registers, [splat(simd, f32::from_bits(u32::from(sight.is_shadow).wrapping_neg()))])
            }
            Variable::Builtin(Builtin::PixelScale) => {
                fill(registers, [splat(simd, (sight.cone.share * sight.cone.texture_scale).recip())])
            }
            Variable::Builtin(Builtin::MeshNormal) => fill_vector(registers, self.front_normal()),
            Variable::Builtin(Builtin::MeshTangents) => {
                let [a, b] = hits.tangent_frame(self.front_normal());
                fill(registers, [a.x, a.y, a.z, b.x, b.y, b.z]);
            }
            Variable::Corner(Builtin::Position, corner) => fill_vector(registers, hits.positions[usize::from(corner)]),
            Variable::Corner(Builtin::Normal, corner) => fill_vector(registers, hits.normals[usize::from(corner)]),
            Variable::Corner(Builtin::Uv, 0) => fill(registers, hits.first_uv),
            Variable::Corner(Builtin::Uv, corner) => {
                let ([u, v], [across, down]) = (hits.first_uv, hits.uv_edges[usize::from(corner) - 1]);
                fill(registers, [u + across, v + down]);
            }
            Variable::Corner(builtin, corner) => self.fill_attribute(builtin, corner.into(), registers),
            Variable::StoredCorner(corner) => self.fill_stored(corner.into(), registers),
            _ => {}
        }
    }

    #[inline(always)]
    fn front_normal(&self) -> V3<S> {
        let normals = self.hits.world_normals(self.hits.minification);
        normals.interpolated.normalize_or(normals.geometric)
    }

    /// The first axis runs to the right. The second runs down from that, even in a mirrored picture.
    #[inline(always)]
    fn slope(&self, axis: usize) -> [F<S>; 2] {
        let SurfaceInteraction { slopes, edges, heading, .. } = *self.hits;
        if !self.has_differences {
            return slopes[axis];
        }
        let across = (edges[0] * slopes[0][0]).add_scaled(edges[1], slopes[0][1]);
        let down = (edges[0] * slopes[1][0]).add_scaled(edges[1], slopes[1][1]);
        let right = V3::splat(heading.x.simd, self.view.axes.x_axis);
        let rightward = across.dot(right) - across.dot(heading) * heading.dot(right);
        let agreement = if axis == 0 { rightward } else { across.cross(down).dot(heading) * rightward };
        let sign = splat(heading.x.simd, 1.0).copysign(agreement);
        [slopes[axis][0] * sign, slopes[axis][1] * sign]
    }

    #[inline(always)]
    fn fill_attribute(&self, builtin: Builtin, corner: usize, registers: &mut [Lanes]) {
        let SurfaceInteraction { instance, triangles, lanes, .. } = *self.hits;
        for (part, registers) in registers.chunks_mut(4).enumerate() {
            let row = |triangle: u32| match (instance.shape.view(), instance.shape.at_rest()) {
                (ShapeView::Mesh(posed), Some(rest)) => {
                    let first = rest.vertices_of(rest.surface_of(triangle)).start;
                    let mesh = if builtin == Builtin::Tangent { posed } else { rest };
                    attribute(mesh, (rest.triangles[triangle as usize][corner], first), (builtin, part), *instance.tint)
                        .to_array()
                }
                _ if builtin == Builtin::Tangent => Vec4::new(1.0, 0.0, 0.0, 1.0).to_array(),
                _ => (*instance.tint * f32::from(builtin == Builtin::Color)).to_array(),
            };
            fill(registers, gather(self.hits.minification.simd, triangles, lanes, row));
        }
    }

    #[inline(always)]
    fn fill_stored(&self, corner: usize, registers: &mut [Lanes]) {
        let SurfaceInteraction { instance, triangles, lanes: mut rest, minification, .. } = *self.hits;
        let (Some(stored), Some(mesh), simd) = (self.stored, instance.shape.at_rest(), minification.simd) else {
            return;
        };
        let words = &stored.words[..stored.words.partition_point(|&word| word < registers.len())];
        while rest != 0 {
            let triangle = triangles[first_lane(rest)];
            let (same, vertex) =
                (equal_to(simd, triangles, triangle) & rest, mesh.triangles[triangle as usize][corner]);
            let numbers = &stored.numbers[(vertex - stored.first_vertex) as usize * stored.words.len()..];
            for (&word, &number) in words.iter().zip(numbers) {
                match same.count_ones() {
                    ..3 => each_bit(same).for_each(|lane| registers[word].0[lane] = number),
                    _ => registers[word].set_where(mask(simd, same), splat(simd, number)),
                }
            }
            rest &= !same;
        }
    }
}
