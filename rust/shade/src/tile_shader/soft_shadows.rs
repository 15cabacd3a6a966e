//! Shadows that take more than one ray: those of lights with a size or a blur, and those under a surface.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RayCaster, RaySet, packets_of, rays_in};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, lerp, mask, saturate, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use super::TileShader;
use super::lights::Light;
use crate::brdf::{SCATTERING_RADIUS, transmitted, wrap};
use crate::context::ShadingContext;
use crate::pass::Pass;
use crate::sample_points::{interleaved, on_sphere, rotation};
use crate::shadow_rays::cast_by_depth;
use crate::window_filter::{FilterGuide, filter_windows};

/// The rays of a pixel in a penumbra, at one sample a pixel. With more samples, each takes fewer.
const RAYS: f32 = 32.0;
/// From any side, points on a sphere of this radius are as widely spread as those on a disc of radius one.
const SPHERE: f32 = 0.866;
/// These rays come first. Where they all agree there is no penumbra.
const PROBES: [Vec3A; 7] = [Vec3A::ZERO, Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];
/// For a light with no size: the radius of those first rays, and the pairs of rays that each pixel then shares.
const WIDEST_PROBE: f32 = 1.15;
const SHARED_PAIRS: f32 = 2.0;
/// They are shared where the blur is wider than this many pixels.
const FILTERED_BLUR: f32 = 1.0;
/// A blur of less than this many pixels is left out.
const LEAST_BLUR: f32 = 0.75;
/// No light comes through more than this share of a transmittance's depth. It is searched by halving it so often.
const THICKEST: f32 = 0.75;
const HALVINGS: u32 = 6;

impl Light<'_> {
    /// Its radius, at the end of a shadow ray.
    fn radius(&self) -> f32 {
        match *self {
            Self::Sun(sun, length) => (sun.size * sun.params.shadow_scale).clamp(0.0, 1.0).tan() * length,
            Self::Lamp(lamp) => (lamp.size * lamp.params.shadow_scale).max(0.0),
        }
    }
}

/// Those packets and the ones beside, above and below them.
fn with_neighbours(packets: Bits) -> Bits {
    packets | packets << 4 | packets >> 4 | (packets & 0x7777) << 1 | (packets >> 1) & 0x7777
}

impl TileShader {
    /// The radius in metres over which a packet's shadows are blurred.
    #[inline(always)]
    fn blur<S: Simd>(&self, simd: S, light: Light<'_>, results: &RayResults, packet: usize) -> F<S> {
        let own = match light {
            Light::Sun(sun, _) => splat(simd, sun.params.shadow_blur),
            Light::Lamp(lamp) => {
                (V3::splat(simd, lamp.position) - results.vector.get(simd)).length() * lamp.params.shadow_blur
            }
        };
        let surfaces = &self.surfaces[packet];
        let scattered = surfaces.values.lobes.subsurface.get(simd).mul_add(SCATTERING_RADIUS, own);
        mask(simd, surfaces.masks.effects.subsurface).select(scattered, own)
    }

    #[inline(always)]
    pub(super) fn is_soft<S: Simd>(
        &self,
        simd: S,
        context: &ShadingContext<'_>,
        light: Light<'_>,
        results: &[RayResults; LANES],
        tested: &RaySet,
    ) -> bool {
        let (cone, mut blurred) = (&context.world.options.cone, 0);
        for packet in each_bit(packets_of(tested)) {
            let pixel = results[packet].length.get(simd).mul_add(cone.growth, cone.width);
            blurred |=
                tested[packet] & bits(self.blur(simd, light, &results[packet], packet).simd_gt(pixel * LEAST_BLUR));
        }
        blurred != 0 || (packets_of(tested) != 0 && light.radius() > 0.0)
    }

    /// Returns those of `tested` that are in any shadow, and scales their darkness to how much.
    #[inline(never)]
    #[simd]
    pub(super) fn cast_soft_shadows<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (pass, light): (&Pass<'_>, Light<'_>),
        results: &[RayResults; LANES],
        tested: &RaySet,
        caster: &mut RayCaster,
    ) -> RaySet {
        if light.radius() == 0.0 {
            return self.cast_blurred_shadows(simd, context, (pass, light), results, tested, caster);
        }
        let (turn, mut always, mut ever) = (rotation(pass.sample), *tested, [0; LANES]);
        for probe in PROBES {
            let blocked =
                self.cast_offset(simd, context, (light, V3::splat(simd, turn * probe)), results, tested, caster);
            (always, ever) =
                (from_fn(|packet| always[packet] & blocked[packet]), from_fn(|packet| ever[packet] | blocked[packet]));
        }
        let mixed = with_neighbours(packets_of(&from_fn(|packet| ever[packet] & !always[packet])));
        if mixed == 0 {
            return always;
        }
        let penumbra = rays_in(tested, mixed);
        let (count, mut cover) = ((RAYS * context.world.options.cone.share) as u32, [Lanes::default(); LANES]);
        for index in 0..count {
            let offset = V3::splat(simd, turn * on_sphere(index, count) * SPHERE);
            let blocked = self.cast_offset(simd, context, (light, offset), results, &penumbra, caster);
            for packet in each_bit(packets_of(&blocked)) {
                cover[packet].set_where(mask(simd, blocked[packet]), cover[packet].get(simd) + 1.0);
            }
        }
        for packet in each_bit(packets_of(&penumbra)) {
            let darkness = &mut self.light_samples[packet].darkness;
            darkness.set(darkness.get(simd) * cover[packet].get(simd) / count as f32);
            always[packet] = penumbra[packet];
        }
        always
    }

    /// The same for a light with no size. Its rays stay side by side wherever they start, so each pixel of a packet can
    /// take other offsets, and share them with its neighbours.
    #[simd]
    fn cast_blurred_shadows<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (pass, light): (&Pass<'_>, Light<'_>),
        results: &[RayResults; LANES],
        tested: &RaySet,
        caster: &mut RayCaster,
    ) -> RaySet {
        let (points, cone) = (interleaved().get(simd), &context.world.options.cone);
        let probes = points.transformed(&(rotation(pass.sample) * WIDEST_PROBE));
        let mut shadowed = self.cast_offset(simd, context, (light, probes), results, tested, caster);
        let (dark, lit) = (packets_of(&shadowed), packets_of(&from_fn(|packet| tested[packet] & !shadowed[packet])));
        let mixed = with_neighbours(dark) & with_neighbours(lit);
        if mixed == 0 {
            return shadowed;
        }
        let penumbra = rays_in(tested, mixed);
        let (pairs, mut cover) = ((SHARED_PAIRS * cone.share).ceil() as u32, [Lanes3::default(); LANES]);
        for index in 0..2 * pairs {
            let turn = rotation(pass.sample * pairs + index / 2) * if index % 2 == 0 { SPHERE } else { -SPHERE };
            let blocked =
                self.cast_offset(simd, context, (light, points.transformed(&turn)), results, &penumbra, caster);
            for packet in each_bit(packets_of(&blocked)) {
                let sum = &mut cover[packet].0[0];
                sum.set_where(mask(simd, blocked[packet]), sum.get(simd) + 0.5 / pairs as f32);
            }
        }

        // A penumbra that is narrower than the filter keeps its own rays.
        let (own, mut guides, mut shares) = (cover, [FilterGuide::default(); LANES], [Lanes::default(); LANES]);
        for packet in each_bit(packets_of(&penumbra)) {
            let (results, normal) = (&results[packet], self.surfaces[packet].geometry.normal);
            let [across, down] = self.surfaces[packet].geometry.slopes(simd, results);
            let pixel = across.dot(across).max(down.dot(down)).sqrt() / (cone.share * cone.texture_scale);
            shares[packet].set(saturate(self.blur(simd, light, results, packet) / pixel.max(1e-20) - FILTERED_BLUR));
            guides[packet] = FilterGuide { position: results.vector, normal };
        }
        if shares.iter().any(|share| share.get(simd).simd_gt(0.0).any_true()) {
            filter_windows(simd.level(), &guides, &penumbra, &mut cover);
        }
        for packet in each_bit(packets_of(&penumbra)) {
            let cover = lerp(own[packet].0[0].get(simd), cover[packet].0[0].get(simd), shares[packet].get(simd));
            let darkness = &mut self.light_samples[packet].darkness;
            darkness.set(darkness.get(simd) * cover);
            shadowed[packet] = penumbra[packet];
        }
        shadowed
    }

    /// Casts shadow rays whose ends are moved by `offset`, in radii of the blur and of the light.
    #[simd]
    fn cast_offset<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (light, offset): (Light<'_>, V3<S>),
        results: &[RayResults; LANES],
        rays: &RaySet,
        caster: &mut RayCaster,
    ) -> RaySet {
        let on_light = offset * splat(simd, light.radius());
        for packet in each_bit(packets_of(rays)) {
            let (surfaces, toward) = (&self.surfaces[packet], self.light_samples[packet].toward.get(simd));
            let (blur, normal) =
                (self.blur(simd, light, &results[packet], packet), surfaces.geometry.face_normal.get(simd));
            // It stays above the surface. Scattered light comes from far enough above it to pass the lit side's edge.
            let (outward, aside) = (normal * self.side(simd, packet), offset.add_scaled(toward, -offset.dot(toward)));
            let wrapped = mask(simd, surfaces.masks.effects.subsurface).select(wrap(simd, surfaces), splat(simd, 0.0));
            let moved = aside.add_scaled(outward, (-aside.dot(outward)).max(0.0) + wrapped);
            let from = self.shadow_start(simd, &results[packet], packet).add_scaled(moved, blur);
            caster.chords[packet]
                .set_straight(from, light.target(from, toward) + on_light.add_scaled(toward, -on_light.dot(toward)));
        }
        self.cast_shadows(simd, context, light, results, rays, caster)
    }

    /// Finds how much of a light comes through to the hits that have transmittance. Without shadows none does.
    #[inline(never)]
    #[simd]
    pub(super) fn measure_thickness<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        light: Light<'_>,
        results: &[RayResults; LANES],
        [lit, tested]: [&RaySet; 2],
        caster: &mut RayCaster,
    ) {
        let mut rays = [0; LANES];
        for packet in each_bit(packets_of(lit)).filter(|&packet| self.surfaces[packet].masks.effects.transmitting != 0)
        {
            let surfaces = &self.surfaces[packet];
            let takes_some = self.cosine(simd, packet).simd_lt(surfaces.values.lobes.transmittance_boost.get(simd));
            rays[packet] = tested[packet] & surfaces.masks.effects.transmitting & bits(takes_some);
            self.light_samples[packet].through = Default::default();
        }
        if packets_of(&rays) == 0 {
            return;
        }
        let (query, mut thickness) = (context.shadow_query(light.params().casters), [Lanes::default(); LANES]);
        for step in (1..=HALVINGS).map(|halvings| THICKEST / (1 << halvings) as f32) {
            for packet in each_bit(packets_of(&rays)) {
                let depth = (thickness[packet].get(simd) + step)
                    * self.surfaces[packet].values.lobes.transmittance_depth.get(simd);
                let toward = self.light_samples[packet].toward.get(simd);
                let from = self.shadow_start(simd, &results[packet], packet).add_scaled(toward, depth);
                caster.chords[packet].set_straight(from, light.target(from, toward));
            }
            for (thickness, blocked) in thickness.iter_mut().zip(cast_by_depth(simd, &query, results, rays, caster)) {
                thickness.set_where(mask(simd, blocked), thickness.get(simd) + step);
            }
        }
        for packet in each_bit(packets_of(&rays)) {
            let through = transmitted(thickness[packet].get(simd), self.surfaces[packet].masks.effects.skin);
            self.light_samples[packet].through.set_where(mask(simd, rays[packet]), through);
        }
    }
}
