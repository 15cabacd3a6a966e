//! The light of reflection probes.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::ProbeAmbient;
use geodesic_simd::{Bits, F, V3, bits, mask, saturate, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use super::reflect;
use crate::context::ShadingContext;
use crate::local_frame::LocalFrame;
use crate::probe_light::ProbeLight;
use crate::surfaces::Surfaces;

impl ProbeLight {
    /// One deep inside its box, and zero outside it.
    #[inline(always)]
    fn weight<S: Simd>(&self, local: V3<S>) -> F<S> {
        let (half, mut product) = (self.probe.half_size, splat(local.x.simd, 1.0));
        for (axis, place) in [local.x, local.y, local.z].into_iter().enumerate() {
            product *=
                saturate((-place.abs() + half[axis]) * self.probe.blend_distance.min(half[axis]).max(1e-9).recip());
        }
        product * product
    }

    /// How far rays go until they leave its box.
    #[inline(always)]
    fn distance_out<S: Simd>(&self, local: V3<S>, heading: V3<S>) -> F<S> {
        let mut distance = splat(local.x.simd, 1e18);
        for (axis, (place, along)) in
            [(local.x, heading.x), (local.y, heading.y), (local.z, heading.z)].into_iter().enumerate()
        {
            let ahead = along.simd_lt(0.0).select(place, -place) + self.probe.half_size[axis];
            distance = distance.min(ahead / along.abs().max(1e-9));
        }
        distance
    }
}

/// Puts the probes' ambient and reflected light in the place of `light`, as far as each covers `lanes`.
#[inline(never)]
#[simd]
pub(super) fn add_probes<S: Simd>(
    simd: S,
    context: &ShadingContext<'_>,
    surfaces: &Surfaces,
    results: &RayResults,
    (mirror_normal, lanes): (V3<S>, Bits),
    light: &mut [V3<S>; 2],
) {
    let (position, roughness, eye) = (results.vector.get(simd), surfaces.values.roughness.get(simd), context.world.eye);
    let (normal, alpha, zero) = (surfaces.values.normal.get(simd), roughness * roughness, splat(simd, 0.0));
    let mirrored = reflect(results.footprint.heading.get(simd), mirror_normal).lerp(mirror_normal, alpha * alpha);
    let mut sums = [(V3::splat(simd, Vec3A::ZERO), zero); 2];
    for source in &context.lights.probes {
        let (probe, frame) = (&source.probe, LocalFrame::new(&source.probe.placement, eye));
        let local = frame.points(position);
        let weight = mask(simd, lanes & surfaces.in_layers(simd, probe.layers)).select(source.weight(local), zero);
        let [(ambient, ambient_taken), (reflected, reflected_taken)] = &mut sums;
        let share = (weight - *ambient_taken).max(0.0);
        let color = match (probe.ambient, &source.picture) {
            _ if share.simd_gt(0.0).all_false() => None,
            (ProbeAmbient::FromPicture, Some(picture)) => Some(picture.0.ambient(normal)),
            (ProbeAmbient::Color(color), _) => Some(V3::splat(simd, color)),
            _ => None,
        };
        if let Some(color) = color {
            (*ambient, *ambient_taken) = (ambient.add_scaled(color, share), *ambient_taken + share);
        }
        let share = (weight - *reflected_taken).max(0.0);
        let inside = bits(share.simd_gt(0.0));
        if let Some(picture) = source.picture.as_ref().filter(|_| inside != 0 && probe.intensity > 0.0) {
            let mut toward = mirrored;
            if probe.has_box_projection {
                let distance = source.distance_out(local, mirrored.transformed(&frame.matrix));
                toward = position.add_scaled(mirrored, distance) - V3::splat(simd, probe.view.eye - eye);
            }
            let seen = picture.0.blurred(
                simd,
                &context.world.options.cone,
                toward.normalize_or(normal),
                roughness.sqrt(),
                inside,
            );
            *reflected =
                V3::select(mask(simd, inside), reflected.add_scaled(seen, share * probe.intensity), *reflected);
            *reflected_taken += share;
        }
    }
    for (light, (sum, taken)) in light.iter_mut().zip(sums) {
        *light = sum.add_scaled(*light, -taken + 1.0);
    }
}
