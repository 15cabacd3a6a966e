//! The light of `VoxelGI`s at a packet's hits. It changes slowly, so most hits take it from their neighbours.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, V3, bits, first_lane, mask, saturate, splat};
use geodesic_trace::{RayResults, cell};
use glam::{Vec3A, Vec4};

use super::reflect;
use crate::context::ShadingContext;
use crate::local_frame::LocalFrame;
use crate::surfaces::Surfaces;
use crate::voxel_light::VoxelLight;

/// The lanes at a packet's corners.
const CORNERS: [usize; 4] = [0, 3, 12, 15];
/// Hits share their cones if they are this many voxels apart, and their normals and roughness differ by this much.
const NEAR: f32 = 0.5;
const ALIKE: f32 = 0.15;
/// The same, between a packet's first corner and the rest of it, for light that is interpolated.
const PACKET_REACH: f32 = 5.0;

/// In the voxels' own space.
struct Hits<S: Simd> {
    place: V3<S>,
    normal: V3<S>,
    mirrored: V3<S>,
    roughness: F<S>,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    fn like(&self, lane: usize, reach: f32) -> Bits {
        let differences = self.normal.relative_to(lane).max_abs().max((self.roughness - self.roughness[lane]).abs());
        bits(self.place.relative_to(lane).max_abs().simd_le(NEAR * reach) & differences.simd_le(ALIKE * reach))
    }

    /// The ambient and the reflected light, each with its opacity.
    #[inline(always)]
    fn light(&self, voxels: &VoxelLight, mut rest: Bits) -> [(Lanes3, Lanes); 2] {
        let (simd, mut sums) = (self.roughness.simd, [(Lanes3::default(), Lanes::default()); 2]);
        if rest == ALL && self.like(0, PACKET_REACH) == ALL {
            for corner in CORNERS {
                let share =
                    |lane| (1.0 - (cell(lane).as_vec2() - cell(corner).as_vec2()).abs() / 3.0).element_product();
                let shares: [f32; LANES] = std::array::from_fn(share);
                add(&mut sums, self.cones(voxels, corner), F::load_array(simd, shares));
            }
            return sums;
        }
        while rest != 0 {
            let lane = first_lane(rest);
            let lanes = rest & (self.like(lane, 1.0) | 1 << lane);
            add(&mut sums, self.cones(voxels, lane), mask(simd, lanes).select(splat(simd, 1.0), splat(simd, 0.0)));
            rest &= !lanes;
        }
        sums
    }

    #[inline(always)]
    fn cones(&self, voxels: &VoxelLight, lane: usize) -> [Vec4; 2] {
        voxels.on_surface(self.place.lane(lane), self.normal.lane(lane), self.mirrored.lane(lane), self.roughness[lane])
    }
}

#[inline(always)]
fn add<S: Simd>(sums: &mut [(Lanes3, Lanes); 2], light: [Vec4; 2], shares: F<S>) {
    for ((color, opacity), light) in sums.iter_mut().zip(light) {
        color.set(color.get(shares.simd).add_scaled(V3::splat(shares.simd, light.truncate()), shares));
        opacity.set(shares.mul_add(light.w, opacity.get(shares.simd)));
    }
}

/// Puts the voxels' ambient and reflected light in the place of `light`, as far as they hide the sky.
#[inline(never)]
#[simd]
pub(super) fn add_voxel_light<S: Simd>(
    simd: S,
    context: &ShadingContext<'_>,
    surfaces: &Surfaces,
    results: &RayResults,
    lanes: Bits,
    light: &mut [V3<S>; 2],
) {
    let (normal, zero) = (surfaces.geometry.normal.get(simd), splat(simd, 0.0));
    let (mut sums, mut whole) = ([(V3::splat(simd, Vec3A::ZERO), zero); 2], zero);
    for voxels in &context.lights.voxels {
        let frame = LocalFrame::new(&voxels.gi.placement, context.world.eye);
        let mirrored = reflect(results.footprint.heading.get(simd), normal).transformed(&frame.matrix).normalize();
        let normal = normal.transformed(&frame.matrix).normalize();
        let place = frame.points(results.vector.get(simd)).add_scaled(normal, splat(simd, voxels.gi.normal_bias));
        let from_middle = place * V3::splat(simd, 2.0 / voxels.size()) - V3::splat(simd, Vec3A::ONE);
        let weight = mask(simd, lanes).select(saturate(-from_middle.max_abs() + 1.0), zero);
        let hits = Hits { place, normal, mirrored, roughness: surfaces.values.roughness.get(simd) };
        for (sum, (color, opacity)) in sums.iter_mut().zip(hits.light(voxels, bits(weight.simd_gt(0.0)))) {
            *sum = (sum.0.add_scaled(color.get(simd), weight), opacity.get(simd).mul_add(weight, sum.1));
        }
        whole += weight;
    }
    let share = whole.max(1e-20).recip();
    for (light, (color, opacity)) in light.iter_mut().zip(sums) {
        *light = V3::select(whole.simd_gt(0.0), light.lerp(color * share, opacity * share), *light);
    }
}
