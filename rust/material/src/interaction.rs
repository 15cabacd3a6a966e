//! The hits of a packet that lie on one instance and have one material.

use fearless_simd::prelude::*;
use geodesic_scene::{Mapping, Material, SceneSnapshot, Shape, Texture, VertexColor};
use glam::{Mat3A, Vec3A, Vec4};

use super::{Footprint, Lookup, Texel, sample};
use crate::intersect::Hits;
use crate::lanes::{Bits, F, LANES, V3, bits, each, equal_to, first, map3, mask, pow, splat};

/// A packet's first few triangles are spread over their lanes at once. It is quicker to copy the rest lane by lane.
const BLENDED_TRIANGLES: usize = 3;

pub struct Patch<'a, S: Simd> {
    scene: &'a SceneSnapshot,
    shape: &'a Shape,
    pub instance: usize,
    material: &'a Material,
    triangles: &'a [u32; LANES],
    lanes: Bits,
    /// Of the second and third corners, and how they change over each axis of the footprint.
    pub weights: [F<S>; 2],
    slopes: [[F<S>; 2]; 2],
    /// By corner, in the instance's own space.
    pub positions: [V3<S>; 3],
    pub normals: [V3<S>; 3],
    uvs: [[F<S>; 2]; 2],
    /// From the first corner to the others, in the world.
    pub edges: [V3<S>; 2],
    /// The instance's matrix for vectors, and that for normals.
    pub to_world: &'a Mat3A,
    pub normal_to_world: Mat3A,
    lookup: Lookup<S>,
}

/// Each lane's row of numbers for its triangle. The other lanes get the first one's.
#[inline(always)]
fn gather<S: Simd, const N: usize>(
    simd: S,
    triangles: &[u32; LANES],
    lanes: Bits,
    row: impl Fn(u32) -> [f32; N],
) -> [F<S>; N] {
    let (mut columns, mut rest) = ([splat(simd, 0.0); N], lanes);
    for count in 0..LANES {
        let triangle = triangles[first(rest)];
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
            for lane in each(same) {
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

impl<'a, S: Simd> Patch<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        scene: &'a SceneSnapshot,
        material: &'a Material,
        hits: &'a Hits,
        lanes: Bits,
        footprint: &Footprint<S>,
    ) -> Self {
        let instance = hits.instance[first(lanes)] as usize;
        let shape = scene.mesh_of(instance);
        let columns: [F<S>; 24] = gather(
            simd,
            &hits.triangle,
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
        let to_world = &scene.instances.world_from_object[instance].matrix3;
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
        let zero = splat(simd, 0.0);
        let mut patch = Self {
            scene,
            shape,
            instance,
            material,
            triangles: &hits.triangle,
            lanes,
            weights: [hits.weights[0].get(simd), hits.weights[1].get(simd)],
            slopes,
            positions,
            normals,
            uvs: [
                [columns[14] - columns[6], columns[15] - columns[7]],
                [columns[22] - columns[6], columns[23] - columns[7]],
            ],
            edges,
            to_world,
            normal_to_world: scene.instances.object_from_world[instance].matrix3.transpose(),
            lookup: Lookup { uv: [columns[6], columns[7]], slopes: [[zero; 2]; 2], squeeze: footprint.squeeze },
        };
        patch.place();
        patch
    }

    #[inline(always)]
    fn place(&mut self) {
        let (scale, offset) = (self.material.uv_scale, self.material.uv_offset);
        if self.material.mapping == Mapping::HeightAndSlope {
            let up = self.mix(self.normals).transformed(&self.normal_to_world).normalize().y.abs();
            self.lookup.uv = [self.mix(self.positions).y.mul_add(scale.x, offset.x), -up + 1.0];
            return;
        }
        for axis in 0..2 {
            let (second, third) = (self.uvs[0][axis] * scale[axis], self.uvs[1][axis] * scale[axis]);
            let start = self.lookup.uv[axis].mul_add(scale[axis], offset[axis]);
            self.lookup.uv[axis] = second.mul_add(self.weights[0], third.mul_add(self.weights[1], start));
            for (slope, [by_second, by_third]) in self.lookup.slopes.iter_mut().zip(self.slopes) {
                slope[axis] = second.mul_add(by_second, third * by_third);
            }
        }
    }

    /// From the corners to the hits.
    #[inline(always)]
    pub fn mix(&self, [a, b, c]: [V3<S>; 3]) -> V3<S> {
        a.toward(b - a, self.weights[0]).toward(c - a, self.weights[1])
    }

    /// How that changes over one axis of the footprint.
    #[inline(always)]
    pub fn slope(&self, [a, b, c]: [V3<S>; 3], axis: usize) -> V3<S> {
        ((b - a) * self.slopes[axis][0]).toward(c - a, self.slopes[axis][1])
    }

    #[inline(always)]
    fn mix_fours(&self, corners: impl Fn(u32) -> [Vec4; 3]) -> Texel<S> {
        let row = |triangle| bytemuck::cast::<_, [f32; 12]>(corners(triangle));
        let columns = gather(self.weights[0].simd, self.triangles, self.lanes, row);
        let (a, b, c) = (columns[3], columns[7], columns[11]);
        let fourth = (b - a).mul_add(self.weights[0], (c - a).mul_add(self.weights[1], a));
        (self.mix([vector(&columns[0..]), vector(&columns[4..]), vector(&columns[8..])]), fourth)
    }

    /// The albedo and alpha.
    #[inline(always)]
    pub fn base_color(&self) -> Texel<S> {
        let (simd, material) = (self.weights[0].simd, self.material);
        let (mut albedo, mut alpha) = (V3::splat(simd, material.albedo), splat(simd, material.alpha));
        if let Some(texture) = &material.albedo_texture {
            let texel = self.texel(texture);
            (albedo, alpha) = (albedo * texel.0, alpha * texel.1);
        }
        if material.vertex_color != VertexColor::Ignored {
            let (tint, is_srgb) =
                (self.scene.instances.tint[self.instance], material.vertex_color == VertexColor::Srgb);
            // Godot decodes at the vertices, so a gradient between them is even in linear light.
            let decoded = |color: Vec4| color.truncate().map(geodesic_scene::srgb_to_linear).extend(color.w);
            let colors =
                |triangle| self.shape.colors(triangle).map(|it| if is_srgb { decoded(it * tint) } else { it * tint });
            let color = self.mix_fours(colors);
            (albedo, alpha) = (albedo * color.0, alpha * color.1);
        }
        (albedo, alpha)
    }

    /// One of the material's textures.
    #[inline(always)]
    pub fn texel(&self, texture: &Texture) -> Texel<S> {
        let (simd, sampler) = (self.weights[0].simd, self.material.sampler);
        match self.material.mapping {
            Mapping::Triplanar { sharpness, is_in_world } => triplanar(simd, self, texture, sharpness, is_in_world),
            _ => sample(simd, texture, sampler, [sampler.repeat; 2], &self.lookup, self.lanes),
        }
    }

    /// The unit directions in the world of a normal map's red and green. `normal` is that of the front face.
    #[inline(always)]
    pub fn tangent_frame(&self, normal: V3<S>) -> [V3<S>; 2] {
        let zero = V3::splat(normal.x.simd, Vec3A::ZERO);
        if let Mapping::Triplanar { is_in_world, .. } = self.material.mapping {
            let V3 { x, y, z } = map3!(if is_in_world { normal } else { self.mix(self.normals) }, |it| it.abs());
            let (red, green) = (V3 { x: y + z, y: zero.y, z: -x }, V3 { x: zero.x, y: x + z, z: -y });
            let to_world = if is_in_world { &Mat3A::IDENTITY } else { self.to_world };
            return [red.transformed(to_world).normalize_or(zero), green.transformed(to_world).normalize_or(zero)];
        }
        let (given, sign) = self.mix_fours(|triangle| self.shape.tangents(triangle));
        let has_tangent = given.dot(given).simd_gt(1e-6);
        let (mut tangent, mut sign) = (given.transformed(self.to_world), sign * self.to_world.determinant().signum());
        if bits(has_tangent) & self.lanes != self.lanes {
            // Along U, with green against V, as Godot would generate them.
            let [[u1, v1], [u2, v2]] = self.uvs;
            let turn = splat(u1.simd, 1.0).copysign(u1 * v2 - u2 * v1);
            let along_u = (self.edges[0] * v2 - self.edges[1] * v1) * turn;
            let against_v = (self.edges[0] * u2 - self.edges[1] * u1) * turn;
            tangent = V3::select(has_tangent, tangent, along_u.toward(normal, -along_u.dot(normal)));
            sign = has_tangent.select(sign, normal.cross(along_u).dot(against_v));
        }
        let tangent = tangent.normalize_or(zero);
        [tangent, normal.cross(tangent).normalize_or(zero) * splat(sign.simd, 1.0).copysign(sign)]
    }
}

#[fearless_simd_macros::simd]
fn triplanar<S: Simd>(simd: S, patch: &Patch<'_, S>, texture: &Texture, sharpness: f32, is_in_world: bool) -> Texel<S> {
    let (material, mut positions, zero) = (patch.material, patch.positions, splat(simd, 0.0));
    let (flip, mut shares) = (V3::splat(simd, Vec3A::new(1.0, -1.0, 1.0)), patch.normals);
    let flat = (positions[2] - positions[0]).cross(positions[1] - positions[0]).normalize();
    for (position, share) in positions.iter_mut().zip(&mut shares) {
        *share = share.normalize_or(flat);
        if is_in_world {
            let origin = patch.scene.instances.world_from_object[patch.instance].translation;
            *position = position.transformed(patch.to_world) + V3::splat(simd, origin);
            *share = share.transformed(&patch.normal_to_world).normalize();
        }
        *position = (*position * V3::splat(simd, material.uv_scale) + V3::splat(simd, material.uv_offset)) * flip;
        let powers = map3!(*share, |it| if sharpness == 1.0 { it.abs() } else { pow(it.abs(), sharpness) });
        *share = powers * (powers.x + powers.y + powers.z).recip();
    }
    let shares = patch.mix(shares);
    let (p, a, d) = (patch.mix(positions), patch.slope(positions, 0), patch.slope(positions, 1));
    let planes = [
        (shares.x, [-p.z, p.y], [[-a.z, a.y], [-d.z, d.y]]),
        (shares.y, [p.x, p.z], [[a.x, a.z], [d.x, d.z]]),
        (shares.z, [p.x, p.y], [[a.x, a.y], [d.x, d.y]]),
    ];
    let mut sum = (V3::grey(zero), zero);
    for (share, uv, slopes) in planes {
        let lanes = bits(share.simd_gt(1e-4)) & patch.lanes;
        if lanes != 0 {
            let lookup = Lookup { uv, slopes, squeeze: patch.lookup.squeeze };
            let (color, alpha) = sample(simd, texture, material.sampler, [material.sampler.repeat; 2], &lookup, lanes);
            let share = mask(simd, lanes).select(share, zero);
            sum = (sum.0.toward(color, share), alpha.mul_add(share, sum.1));
        }
    }
    sum
}
