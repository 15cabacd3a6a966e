//! What clearcoat, anisotropy and subsurface scattering make of one light.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{Bits, F, Lanes3, V3, exp, map3, mask, saturate, splat};
use glam::Vec3A;

use super::{BrdfSums, IncidentLight, capped_square, ggx, schlick};
use crate::surfaces::Surfaces;

/// The metres that light spreads under a surface whose scattering has a strength of 1.
pub const SCATTERING_RADIUS: f32 = 0.03;
/// The share of that for each colour in skin.
const SKIN_SPREAD: Vec3A = Vec3A::new(1.0, 0.4, 0.3);
/// D'Eon and Luebke's measured profile of skin: six Gaussians, each with its variance and its weights.
const SKIN_PROFILE: [(f32, [f32; 3]); 6] = [
    (0.0064, [0.233, 0.455, 0.649]),
    (0.0484, [0.1, 0.336, 0.344]),
    (0.187, [0.118, 0.198, 0.0]),
    (0.567, [0.113, 0.007, 0.007]),
    (1.99, [0.358, 0.004, 0.0]),
    (7.41, [0.078, 0.0, 0.0]),
];

/// The angle by which scattered light goes round the edge of a surface's lit side.
#[inline(always)]
pub fn wrap<S: Simd>(simd: S, surfaces: &Surfaces) -> F<S> {
    saturate(surfaces.values.lobes.subsurface.get(simd) * surfaces.geometry.curvature.get(simd) * SCATTERING_RADIUS)
}

/// The share of light that comes through a `thickness`, which is given as a share of the transmittance's depth.
#[inline(always)]
pub fn transmitted<S: Simd>(thickness: F<S>, skin: Bits) -> V3<S> {
    let (simd, square) = (thickness.simd, thickness * thickness * 8.25f32.powi(2));
    let mut through_skin = V3::splat(simd, Vec3A::ZERO);
    for (variance, weights) in SKIN_PROFILE {
        through_skin = through_skin.add_scaled(V3::splat(simd, weights), exp(square * -variance.recip()));
    }
    V3::select(mask(simd, skin), through_skin, V3::broadcast(exp(-square)))
}

impl BrdfSums {
    /// `through` is what [`transmitted`] gives.
    #[inline(never)]
    #[simd]
    pub fn add_lobes<S: Simd>(
        &mut self,
        simd: S,
        surfaces: &Surfaces,
        light: &IncidentLight<S>,
        through: &Lanes3,
        lanes: Bits,
    ) {
        let (masks, lobes, normal) =
            (&surfaces.masks.effects, &surfaces.values.lobes, surfaces.values.normal.get(simd));
        let signed = (normal.dot(light.toward) + light.breadth).min(1.0);
        let half = (self.view.get(simd) + light.toward).normalize_or(normal);
        let (cosine, half_cosine) = (signed.max(0.0), saturate(half.dot(light.toward) + light.breadth));
        let glossy = light.color * (cosine * light.strength * light.specular);
        if masks.clearcoat & lanes != 0 {
            let alpha = lobes.clearcoat_roughness.get(simd).mul_add(0.099, 0.001);
            let aligned = saturate(half.dot(surfaces.geometry.normal.get(simd)) + light.breadth);
            let seen = schlick(half_cosine).mul_add(0.96, 0.04) * 0.25 / half_cosine.mul_add(half_cosine, 1e-4);
            let amount = ggx(alpha, aligned) * seen * lobes.clearcoat.get(simd);
            let without_gain = glossy * map3!(self.gain.get(simd), |gain| gain.recip());
            self.gloss
                .set_where(mask(simd, masks.clearcoat & lanes), self.gloss.get(simd).add_scaled(without_gain, amount));
        }
        if masks.anisotropic & lanes != 0 {
            let mirrored = glossy * self.fresnel(surfaces.values.metallic.get(simd), half_cosine);
            let amount = self.anisotropic_ggx(surfaces, light, half, cosine);
            self.gloss
                .set_where(mask(simd, masks.anisotropic & lanes), self.gloss.get(simd).add_scaled(mirrored, amount));
        }
        if masks.subsurface & lanes != 0 {
            // What blurring the cosine over that angle adds to it.
            let spread = V3::select(mask(simd, masks.skin), V3::splat(simd, SKIN_SPREAD), V3::splat(simd, Vec3A::ONE));
            let mut added = map3!(spread * wrap(simd, surfaces), |angle| {
                let inside = (angle - signed.abs()).max(0.0);
                inside * inside / (angle * 4.0).max(1e-6) * light.strength
            });
            let share = saturate(lobes.transmittance_boost.get(simd) - signed) * light.unshadowed;
            let with_through = added.add_scaled(through.get(simd) * lobes.transmittance.get(simd), share);
            added = V3::select(mask(simd, masks.transmitting), with_through, added);
            self.diffuse.set_where(mask(simd, masks.subsurface & lanes), self.diffuse.get(simd) + added * light.color);
        }
    }

    /// Burley's anisotropic GGX times π, with Heitz's height-correlated masking.
    #[inline(always)]
    fn anisotropic_ggx<S: Simd>(
        &self,
        surfaces: &Surfaces,
        light: &IncidentLight<S>,
        half: V3<S>,
        cosine: F<S>,
    ) -> F<S> {
        let (simd, values) = (cosine.simd, &surfaces.values);
        let (normal, tangent, roughness) =
            (values.normal.get(simd), values.lobes.flow.get(simd), values.roughness.get(simd));
        let (view, facing, binormal) = (self.view.get(simd), self.facing.get(simd), normal.cross(tangent));
        let aspect = values.lobes.anisotropy.get(simd).mul_add(-0.9, 1.0).max(0.01).sqrt();
        let alpha = (roughness * roughness).max(1e-4);
        let (along, across) = (tangent * (alpha / aspect), binormal * (alpha * aspect));
        let slope = V3 {
            x: half.dot(tangent) * aspect,
            y: half.dot(binormal) / aspect,
            z: saturate(half.dot(normal) + light.breadth) * alpha,
        };
        let peak = alpha / slope.dot(slope).max(1e-12);
        let to_eye = V3 { x: along.dot(view), y: across.dot(view), z: facing };
        let to_light = V3 { x: along.dot(light.toward), y: across.dot(light.toward), z: cosine };
        let masking = to_eye.length().mul_add(cosine, to_light.length() * facing).max(1e-6);
        capped_square(peak) * splat(simd, 0.5) / masking
    }
}
