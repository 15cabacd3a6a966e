//! The light that comes to a surface from all round: from the sky, from baked light and from reflection probes.

mod probes;
mod voxel_cones;

use fearless_simd::prelude::*;
use geodesic_simd::{Bits, F, V3, mask, saturate, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use crate::brdf::{IndirectLight, schlick};
use crate::context::ShadingContext;
use crate::surfaces::Surfaces;

/// A ray's direction after a mirror.
#[inline(always)]
pub fn reflect<S: Simd>(heading: V3<S>, normal: V3<S>) -> V3<S> {
    heading.add_scaled(normal, normal.dot(heading) * -2.0)
}

impl<S: Simd> IndirectLight<S> {
    /// With the environment's ambient colour. Rays are mirrored about `mirror_normal`.
    #[inline(always)]
    pub fn of_sky(context: &ShadingContext<'_>, surfaces: &Surfaces, heading: V3<S>, mirror_normal: V3<S>) -> Self {
        let (simd, lighting, masks) = (heading.x.simd, context.lighting, &surfaces.masks);
        let (normal, roughness) = (surfaces.values.normal.get(simd), surfaces.values.roughness.get(simd));
        let (mut ambient, mut sky) = (V3::splat(simd, lighting.ambient.color), None);
        if lighting.ambient.sky_share != 0.0 {
            ambient = ambient
                .add_scaled(*sky.insert(context.lights.sky.ambient(normal)), splat(simd, lighting.ambient.sky_share));
        }
        let lanes = masks.shaded & masks.ambient;
        if lighting.reflection == 0.0 || lanes == 0 {
            return Self { ambient, reflected: None };
        }
        let toward = reflect(heading, mirror_normal).lerp(mirror_normal, roughness * roughness);
        let seen = match sky {
            Some(sky) if (mask(simd, lanes) & roughness.simd_lt(1.0)).all_false() => sky,
            _ => context.lights.sky.blurred(
                simd,
                &context.world.options.cone,
                toward.normalize_or(normal),
                roughness.sqrt(),
                lanes,
            ),
        };
        Self { ambient, reflected: Some(seen * (above_horizon(toward, normal) * lighting.reflection)) }
    }

    /// From all that a world has, each in turn taking the place of those before it.
    #[inline(always)]
    pub fn with_effects(simd: S, context: &ShadingContext<'_>, surfaces: &Surfaces, results: &RayResults) -> Self {
        let (heading, masks) = (results.footprint.heading.get(simd), &surfaces.masks);
        let (lanes, mirror_normal) = (masks.shaded & masks.ambient, mirror_normal(surfaces, heading));
        let sky = Self::of_sky(context, surfaces, heading, mirror_normal);
        let mut light = [sky.ambient, sky.reflected.unwrap_or(V3::splat(simd, Vec3A::ZERO))];
        if masks.effects.clearcoat & lanes != 0 && sky.reflected.is_some() {
            light = under_clearcoat(context, surfaces, heading, masks.effects.clearcoat & lanes, light);
        }
        if masks.effects.own_indirect_light != 0 {
            let (lobes, chosen) = (&surfaces.values.lobes, mask(simd, masks.effects.own_indirect_light));
            for (light, (color, share)) in light.iter_mut().zip([&lobes.irradiance, &lobes.radiance]) {
                *light = V3::select(chosen, light.lerp(color.get(simd), share.get(simd)), *light);
            }
        }
        let unbaked = lanes & !masks.effects.baked;
        if !context.lights.voxels.is_empty() && unbaked != 0 {
            voxel_cones::add_voxel_light(simd, context, surfaces, results, unbaked, &mut light);
        }
        if !context.lights.probes.is_empty() && lanes != 0 {
            probes::add_probes(simd, context, surfaces, results, (mirror_normal, lanes), &mut light);
        }
        let ambient = V3::select(mask(simd, masks.effects.baked), surfaces.baked_light.get(simd), light[0]);
        Self { ambient, reflected: Some(light[1]) }
    }
}

#[inline(always)]
fn above_horizon<S: Simd>(toward: V3<S>, normal: V3<S>) -> F<S> {
    let horizon = (toward.dot(normal) + 1.0).min(1.0);
    horizon * horizon
}

/// An anisotropic surface mirrors as if it were made of threads, so its normal leans towards the eye.
#[inline(always)]
fn mirror_normal<S: Simd>(surfaces: &Surfaces, heading: V3<S>) -> V3<S> {
    let (simd, values, anisotropic) = (heading.x.simd, &surfaces.values, surfaces.masks.effects.anisotropic);
    let normal = values.normal.get(simd);
    if anisotropic == 0 {
        return normal;
    }
    let (amount, flow) = (values.lobes.anisotropy.get(simd), values.lobes.flow.get(simd));
    let thread = V3::select(amount.simd_ge(0.0), normal.cross(flow), flow);
    let to_eye = thread * thread.dot(heading) - heading;
    let leaning = normal.lerp(to_eye, amount.abs() * saturate(values.roughness.get(simd) * 5.0));
    V3::select(mask(simd, anisotropic), leaning.normalize_or(normal), normal)
}

/// The ambient and reflected light, where a clearcoat mirrors some of the sky in their place.
#[inline(always)]
fn under_clearcoat<S: Simd>(
    context: &ShadingContext<'_>,
    surfaces: &Surfaces,
    heading: V3<S>,
    lanes: Bits,
    [ambient, reflected]: [V3<S>; 2],
) -> [V3<S>; 2] {
    let (simd, lobes) = (heading.x.simd, &surfaces.values.lobes);
    let (normal, roughness) = (surfaces.geometry.normal.get(simd), lobes.clearcoat_roughness.get(simd));
    let toward = reflect(heading, normal).lerp(normal, roughness * roughness);
    let cone = &context.world.options.cone;
    let seen = context.lights.sky.blurred(simd, cone, toward.normalize_or(normal), splat(simd, 0.0), lanes);
    let seen = seen * (above_horizon(toward, surfaces.values.normal.get(simd)) * context.lighting.reflection);
    let share = schlick(saturate(-normal.dot(heading))).mul_add(0.96, 0.04) * lobes.clearcoat.get(simd);
    let chosen = mask(simd, lanes);
    [V3::select(chosen, ambient * (-share + 1.0), ambient), V3::select(chosen, reflected.lerp(seen, share), reflected)]
}
