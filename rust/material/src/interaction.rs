//! The geometry at sixteen hits, which is what a surface shader works from.

use fearless_simd::prelude::*;
use geodesic_geometry::Shape;
use geodesic_simd::{Bits, F, LANES, V3, bits, each_bit, equal_to, first_lane, mask, splat};
use glam::{Affine3A, Mat3A, Vec3A, Vec4};

use crate::footprint::Footprint;
use crate::texture::Texel;

/// A packet's first few triangles are spread over their lanes at once. It is quicker to copy the rest lane by lane.
const BLENDED_TRIANGLES: usize = 3;

/// A shape, where it is in the world.
#[derive(Clone, Copy)]
pub struct ShapeInstance<'a> {
    pub shape: &'a Shape,
    pub world_from_object: &'a Affine3A,
    pub object_from_world: &'a Affine3A,
    /// The factor on its vertex colours.
    pub tint: &'a Vec4,
    /// Its row among the instances, and for each row a number that the copies of one mesh share. Those never fall.
    pub row: usize,
    pub draws: &'a [u32],
}

impl ShapeInstance<'_> {
    /// Its place among the copies of its mesh, such as those of a MultiMesh.
    pub fn copy_number(&self) -> usize {
        self.row - self.draws.partition_point(|&draw| draw < self.draws[self.row])
    }
}

/// In the world, and on the front face.
#[derive(Clone, Copy)]
pub struct Normals<S: Simd> {
    /// The triangle's, of unit length.
    pub geometric: V3<S>,
    /// The mesh's own, which is not of unit length, and is zero where it has none.
    pub interpolated: V3<S>,
    /// 1 for a ray that hit the front face, and −1 for the back.
    pub side: F<S>,
}

impl<S: Simd> Normals<S> {
    /// The unit normal without any normal map, on the side that the ray came from.
    #[inline(always)]
    pub fn shading(&self) -> V3<S> {
        self.interpolated.normalize_or(self.geometric) * self.side
    }
}

/// The hits of a packet that lie on one instance and have one material.
pub struct SurfaceInteraction<'a, S: Simd> {
    pub instance: ShapeInstance<'a>,
    pub(crate) triangles: &'a [u32; LANES],
    pub lanes: Bits,
    /// Of the second and third corners, and how they change over each axis of the footprint.
    pub weights: [F<S>; 2],
    pub slopes: [[F<S>; 2]; 2],
    /// By corner, in the instance's own space.
    pub positions: [V3<S>; 3],
    pub normals: [V3<S>; 3],
    /// At the first corner, and from there to the others.
    pub first_uv: [F<S>; 2],
    pub uv_edges: [[F<S>; 2]; 2],
    /// From the first corner to the others, in the world.
    pub edges: [V3<S>; 2],
    /// The instance's matrix for vectors, and that for normals.
    pub to_world: &'a Mat3A,
    pub normal_to_world: Mat3A,
    /// See [`Footprint::minification`].
    pub minification: F<S>,
    /// The rays' unit direction, or zero for a [point](Footprint::point).
    pub heading: V3<S>,
}

/// Each lane's row of numbers for its triangle. The other lanes get the first one's.
#[inline(always)]
pub(crate) fn gather<S: Simd, const N: usize>(
    simd: S,
    triangles: &[u32; LANES],
    lanes: Bits,
    row: impl Fn(u32) -> [f32; N],
) -> [F<S>; N] {
    let (mut columns, mut rest) = ([splat(simd, 0.0); N], lanes);
    for count in 0..LANES {
        let triangle = triangles[first_lane(rest)];
        let (values, same) = (row(triangle), equal_to(simd, triangles, triangle) & rest);
        if count == 0 {
            for (column, value) in columns.iter_mut().zip(values) {
                *column = splat(simd, value);
            }
        } else if count < BLENDED_TRIANGLES && same.count_ones() > 1 {
            let chosen = mask(simd, same);
            for (column, value) in columns.iter_mut().zip(values) {
                *column = chosen.select(splat(simd, value), *column);
            }
        } else {
            for lane in each_bit(same) {
                for (column, value) in columns.iter_mut().zip(values) {
                    column[lane] = value;
                }
            }
        }
        rest &= !same;
        if rest == 0 {
            break;
        }
    }
    columns
}

#[inline(always)]
fn vector<S: Simd>(columns: &[F<S>]) -> V3<S> {
    V3 { x: columns[0], y: columns[1], z: columns[2] }
}

impl<'a, S: Simd> SurfaceInteraction<'a, S> {
    /// `weights` are those of each triangle's second and third corners.
    #[inline(always)]
    pub fn new(
        instance: ShapeInstance<'a>,
        triangles: &'a [u32; LANES],
        weights: [F<S>; 2],
        lanes: Bits,
        footprint: &Footprint<S>,
    ) -> Self {
        let (simd, shape) = (weights[0].simd, instance.shape);
        let columns: [F<S>; 24] = gather(
            simd,
            triangles,
            lanes,
            #[inline(always)]
            |triangle| {
                let mut row = [0.0; 24];
                for (numbers, vertex) in row.as_chunks_mut::<8>().0.iter_mut().zip(shape.vertices(triangle)) {
                    let (p, n, uv) = (vertex.position, vertex.normal, vertex.uv);
                    *numbers = [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y];
                }
                row
            },
        );
        let positions = [vector(&columns[0..]), vector(&columns[8..]), vector(&columns[16..])];
        let normals = [vector(&columns[3..]), vector(&columns[11..]), vector(&columns[19..])];
        let to_world = &instance.world_from_object.matrix3;
        let edges =
            [(positions[1] - positions[0]).transformed(to_world), (positions[2] - positions[0]).transformed(to_world)];

        // Where the neighbouring rays meet this triangle's plane, by Cramer's rule.
        let (second, third) = (footprint.heading.cross(edges[1]), edges[0].cross(footprint.heading));
        let volume = edges[0].dot(second);
        let inverse = volume.abs().max(1e-30).copysign(volume).recip();
        let [across, down] = footprint.spread;
        let slopes = [
            [across.dot(second) * inverse, across.dot(third) * inverse],
            [down.dot(second) * inverse, down.dot(third) * inverse],
        ];
        Self {
            instance,
            triangles,
            lanes,
            weights,
            slopes,
            positions,
            normals,
            first_uv: [columns[6], columns[7]],
            uv_edges: [
                [columns[14] - columns[6], columns[15] - columns[7]],
                [columns[22] - columns[6], columns[23] - columns[7]],
            ],
            edges,
            to_world,
            normal_to_world: instance.object_from_world.matrix3.transpose(),
            minification: footprint.minification,
            heading: footprint.heading,
        }
    }

    /// `facing` is positive for the rays that hit a front face.
    #[inline(always)]
    pub fn world_normals(&self, facing: F<S>) -> Normals<S> {
        let (simd, [second, third]) = (facing.simd, self.edges);
        let winding = splat(simd, self.to_world.determinant().signum());
        Normals {
            geometric: (third.cross(second) * winding).normalize_or(V3::splat(simd, Vec3A::Y)),
            interpolated: self.mix(self.normals).transformed(&self.normal_to_world),
            side: splat(simd, 1.0).copysign(facing),
        }
    }

    /// From the corners to the hits.
    #[inline(always)]
    pub fn mix(&self, [a, b, c]: [V3<S>; 3]) -> V3<S> {
        a.add_scaled(b - a, self.weights[0]).add_scaled(c - a, self.weights[1])
    }

    /// How that changes over one axis of the footprint.
    #[inline(always)]
    pub fn slope(&self, [a, b, c]: [V3<S>; 3], axis: usize) -> V3<S> {
        ((b - a) * self.slopes[axis][0]).add_scaled(c - a, self.slopes[axis][1])
    }

    /// Interpolates a value of four numbers, such as a colour, that `corners` gives for a triangle.
    #[inline(always)]
    pub fn mix_fours(&self, corners: impl Fn(u32) -> [Vec4; 3]) -> Texel<S> {
        let row = |triangle| bytemuck::cast::<_, [f32; 12]>(corners(triangle));
        let columns = gather(self.weights[0].simd, self.triangles, self.lanes, row);
        let (a, b, c) = (columns[3], columns[7], columns[11]);
        let fourth = (b - a).mul_add(self.weights[0], (c - a).mul_add(self.weights[1], a));
        (self.mix([vector(&columns[0..]), vector(&columns[4..]), vector(&columns[8..])]), fourth)
    }

    /// UV2 at the first corner, and from there to the others.
    #[inline(always)]
    pub fn uv2_corners(&self) -> ([F<S>; 2], [[F<S>; 2]; 2]) {
        let row = |triangle| bytemuck::cast::<_, [f32; 6]>(self.instance.shape.uv2s(triangle));
        let [u0, v0, u1, v1, u2, v2] = gather(self.weights[0].simd, self.triangles, self.lanes, row);
        ([u0, v0], [[u1 - u0, v1 - v0], [u2 - u0, v2 - v0]])
    }

    /// The unit tangent and binormal in the world. `normal` is that of the front face.
    #[inline(always)]
    pub fn tangent_frame(&self, normal: V3<S>) -> [V3<S>; 2] {
        let zero = V3::splat(normal.x.simd, Vec3A::ZERO);
        let (given, sign) = self.mix_fours(|triangle| self.instance.shape.tangents(triangle));
        let has_tangent = given.dot(given).simd_gt(1e-6);
        let (mut tangent, mut sign) = (given.transformed(self.to_world), sign * self.to_world.determinant().signum());
        if bits(has_tangent) & self.lanes != self.lanes {
            // Along U, with the binormal against V, as Godot would generate them.
            let [[u1, v1], [u2, v2]] = self.uv_edges;
            let turn = splat(u1.simd, 1.0).copysign(u1 * v2 - u2 * v1);
            let along_u = (self.edges[0] * v2 - self.edges[1] * v1) * turn;
            let against_v = (self.edges[0] * u2 - self.edges[1] * u1) * turn;
            tangent = V3::select(has_tangent, tangent, along_u.add_scaled(normal, -along_u.dot(normal)));
            sign = has_tangent.select(sign, normal.cross(along_u).dot(against_v));
        }
        let tangent = tangent.normalize_or(zero);
        [tangent, normal.cross(tangent).normalize_or(zero) * splat(sign.simd, 1.0).copysign(sign)]
    }
}
