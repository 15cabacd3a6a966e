//! Turns a tile's traced rays into the values of a view.

mod coarse_light;
mod decals;
mod effects;
mod lights;
mod occlusion;
mod scattering;
mod shader_lights;
mod soft_shadows;

use std::array::from_fn;

use coarse_light::CoarseLight;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_material::Blend;
use geodesic_material::Screen;
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_simd::{
    Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, max_where, min_where, saturate, smoothstep, splat,
};
use geodesic_trace::{RayResults, StatusMasks};
use glam::Vec3A;
use lights::LightSample;
pub use scattering::ScatteredRays;

use crate::brdf::{BrdfSums, IndirectLight};
use crate::context::ShadingContext;
use crate::fog::{fog_over_sky, fog_over_surfaces};
use crate::pass::Pass;
use crate::redshift::{color_discs, redshift_tints, redshifts, starlight};
use crate::sky::{SkyPass, sky_radiance};
use crate::surfaces::Surfaces;
use crate::view::View;

/// A mirror that is rougher than this shows no stars.
const SMOOTH: f32 = 0.05;

#[derive(Default)]
pub struct TileShader {
    /// Of the rays that it was prepared for.
    statuses: [StatusMasks; LANES],
    surfaces: [Surfaces; LANES],
    brdf_sums: [BrdfSums; LANES],
    coarse_light: CoarseLight,
    light_samples: [LightSample; LANES],
    /// For the light that is being added, what may move the start of each shadow ray.
    lifts: [Lanes3; LANES],
    /// For mirrors: the factor on what their secondary rays see.
    mirror_weights: [Lanes3; LANES],
}

impl TileShader {
    /// Does the work that is shared by the whole tile, for `rays` that all ended in the context's world.
    pub fn prepare(
        &mut self,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &[RayResults; LANES],
        rays: &RaySet,
        caster: &mut RayCaster,
    ) {
        dispatch!(context.world.options.simd.level, simd => self.light_hits(simd, context, pass, results, rays, caster));
    }

    /// The colours of one packet. It is not generic, so that its code is compiled in this crate.
    fn colors(&self, context: &ShadingContext<'_>, pass: &Pass<'_>, results: &RayResults, packet: usize) -> Lanes3 {
        dispatch!(context.world.options.simd.level, simd => Lanes3::of(self.beauty(simd, context, pass, results, packet)))
    }

    /// What a packet's blended surfaces add, and their factor on what lies behind them.
    pub fn blend_terms(
        &self,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
    ) -> [Lanes3; 2] {
        dispatch!(context.world.options.simd.level, simd => {
           let [added, factor] = self.blended(simd, context, pass, results, packet);
           [Lanes3::of(added), Lanes3::of(factor)]
        })
    }

    #[simd]
    fn light_hits<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &[RayResults; LANES],
        rays: &RaySet,
        caster: &mut RayCaster,
    ) {
        self.statuses = from_fn(|packet| results[packet].statuses.among(rays[packet]));
        if !context.view.is_averaged() || context.view == View::Intensity {
            return;
        }
        let mut shaded = [0; LANES];
        for packet in each_bit(packets_of(&self.statuses.map(|statuses| statuses.hit))) {
            let (results, statuses, surfaces) = (&results[packet], self.statuses[packet], &mut self.surfaces[packet]);
            surfaces.look_up(
                simd,
                context,
                results,
                &pass.sight(&context.world.options.cone, results, packet),
                statuses.hit,
            );
            let times = pass.integrals.map(|all| &all[packet].time);
            color_discs(context, results, statuses.on_disc, times, &mut surfaces.values.albedo);
            if context.view == View::Beauty && surfaces.masks.shaded != 0 {
                shaded[packet] = surfaces.masks.shaded;
                if !context.lights.has_effects {
                    let heading = results.footprint.heading.get(simd);
                    let light = IndirectLight::of_sky(context, surfaces, heading, surfaces.values.normal.get(simd));
                    self.brdf_sums[packet].begin(simd, surfaces, heading, &light);
                }
            }
        }
        if pass.screen.is_some_and(Screen::is_waiting) {
            return;
        }
        if context.lights.has_effects && context.view == View::Beauty {
            self.apply_effects(simd, context, pass, results, &shaded, caster);
        }
        if packets_of(&shaded) != 0 {
            self.add_lights(simd, context, pass, results, &shaded, caster);
        }
    }

    /// The factor by which redshift colours the light that leaves one packet's hits.
    #[inline(always)]
    pub fn tints<S: Simd>(&self, simd: S, context: &ShadingContext<'_>, results: &RayResults, packet: usize) -> V3<S> {
        redshift_tints(simd, context, results, self.statuses[packet])
    }

    /// The normals and the roughness of one packet's hits.
    pub fn normals_and_roughness(&self, packet: usize) -> (&Lanes3, &Lanes) {
        (&self.surfaces[packet].values.normal, &self.surfaces[packet].values.roughness)
    }

    /// Roughly how much the colours of one packet change while the view turns by a radian, and the rays whose colours
    /// depend on the rest of the picture.
    pub fn view_dependence(&self, context: &ShadingContext<'_>, packet: usize) -> (Lanes, Bits) {
        // For materials of which nothing more is known.
        const GUESS: f32 = 1.0;
        let (statuses, surfaces) = (self.statuses[packet], &self.surfaces[packet]);
        let change = dispatch!(context.world.options.simd.level, simd => {
            let mirrored = self.brdf_sums[packet].change_per_radian(simd, surfaces);
            let mirrored = mask(simd, statuses.hit & surfaces.masks.shaded).select(mirrored, splat(simd, 0.0));
            let unknown = statuses.hit & surfaces.masks.depend_on_view | statuses.on_disc;
            Lanes::of(mask(simd, unknown).select(mirrored + GUESS, mirrored))
        });
        (change, statuses.hit & surfaces.masks.depend_on_screen)
    }

    /// The four channels of one packet that it was prepared for.
    #[inline(always)]
    pub fn values<S: Simd>(
        &self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
    ) -> [F<S>; 4] {
        let (zero, one, black) = (splat(simd, 0.0), splat(simd, 1.0), V3::splat(simd, Vec3A::ZERO));
        let (statuses, surfaces) = (self.statuses[packet], &self.surfaces[packet]);
        let (hit, integrals) = (mask(simd, statuses.hit), pass.integrals.map(|all| &all[packet]));
        let vector = match context.view {
            View::Beauty => {
                let color = self.colors(context, pass, results, packet).get(simd);
                match integrals {
                    Some(gas) => gas.light.get(simd).add_scaled(color, gas.transmittance.get(simd)),
                    None => color,
                }
            }
            View::Intensity | View::Time => {
                let sum = integrals.map(|it| if context.view == View::Time { it.time } else { it.light.0[0] });
                V3 { x: sum.unwrap_or_default().get(simd), y: zero, z: zero }
            }
            View::Position => {
                let vector = results.vector.get(simd);
                let V3 { x, y, z } = V3::select(hit, vector + V3::splat(simd, context.world.eye), vector);
                return [x, y, z, results.status(simd)];
            }
            View::Normal => V3::select(hit, surfaces.values.normal.get(simd), black),
            View::Albedo => V3::select(hit, surfaces.values.albedo.get(simd), black),
            View::Instance => {
                let mut instances = [-1.0; LANES];
                each_bit(statuses.hit).for_each(|lane| instances[lane] = results.hits.instance[lane] as f32);
                V3 { x: F::load_array(simd, instances), y: splat(simd, context.world.scene.scene_id.0 as f32), z: zero }
            }
            View::Length => V3 { x: results.length.get(simd), y: zero, z: zero },
            View::Redshift => V3 { x: redshifts(context, results, statuses).get(simd), y: zero, z: zero },
            View::Steps => V3 { x: results.steps.get(simd), y: zero, z: zero },
        };
        [vector.x, vector.y, vector.z, one]
    }

    #[inline(always)]
    fn blended<S: Simd>(
        &self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
    ) -> [V3<S>; 2] {
        let (color, surfaces, one) =
            (self.colors(context, pass, results, packet).get(simd), &self.surfaces[packet], splat(simd, 1.0));
        let (mut alpha, masks) = (saturate(surfaces.values.alpha.get(simd)), &surfaces.masks);
        if let Some(ends) = pass.ends.filter(|_| context.lights.has_effects) {
            let (end, proximity) = (&ends[packet], surfaces.geometry.proximity.get(simd));
            let rate = results.footprint.heading.get(simd).dot(V3::splat(simd, context.backward)).abs().max(0.5);
            let left = smoothstep((end.length.get(simd) - results.length.get(simd)) * rate / proximity);
            alpha = (mask(simd, end.statuses.hit) & proximity.simd_gt(0.0)).select(alpha * left, alpha);
        }
        let premultiplies = mask(simd, masks.blended_by(Blend::Premultiplied));
        let multiplies = mask(simd, masks.blended_by(Blend::Multiply));
        let share = mask(simd, masks.blended_by(Blend::Subtract)).select(-alpha, premultiplies.select(one, alpha));
        let rest = (mask(simd, masks.blended_by(Blend::Mix)) | premultiplies).select(one - alpha, one);
        let is_kept = surfaces.values.alpha.get(simd).simd_ge(0.0);
        [
            color * (multiplies | !is_kept).select(splat(simd, 0.0), share),
            V3::select(multiplies & is_kept, color, V3::broadcast(rest)),
        ]
    }

    #[inline(always)]
    fn beauty<S: Simd>(
        &self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
    ) -> V3<S> {
        let (black, statuses, lighting) = (V3::splat(simd, Vec3A::ZERO), self.statuses[packet], context.lighting);
        let mut color = black;
        if statuses.escaped != 0 {
            let heading = results.vector.get(simd);
            let mut sky = match lighting.backdrop {
                Some(backdrop) => V3::splat(simd, backdrop),
                None => {
                    let rays = context.world.options.cone.on_sky(heading, statuses.escaped);
                    sky_radiance(
                        simd,
                        lighting,
                        &context.world.scene.suns,
                        &rays,
                        statuses.escaped,
                        SkyPass::Background,
                    )
                }
            };
            if let Some(fog) = &lighting.fog {
                sky = fog_over_sky(context, fog, heading, sky);
            }
            if let Some(path) =
                pass.paths.map(|paths| &paths[packet]).filter(|path| path.mirrored & statuses.escaped != 0)
            {
                // A mirror shows the sky as it does without secondary rays.
                let (lanes, blur) = (path.mirrored & statuses.escaped, path.roughness.get(simd).sqrt());
                let seen = context.lights.sky.blurred(simd, &context.world.options.cone, heading, blur, lanes);
                sky = V3::select(mask(simd, lanes), seen * splat(simd, lighting.reflection), sky);
            }
            color = V3::select(mask(simd, statuses.escaped), sky, color);
        }
        if statuses.hit != 0 {
            let surfaces = &self.surfaces[packet];
            color = V3::select(mask(simd, statuses.hit), surfaces.values.albedo.get(simd), color);
            if surfaces.masks.shaded != 0 {
                let lit = self.brdf_sums[packet].total(simd, surfaces, lighting.exposure);
                color = V3::select(mask(simd, surfaces.masks.shaded), lit, color);
            }
        }
        color = self.at_ray_start(context, pass, results, packet, color);
        // An environment's settings can hold anything, and the picture never holds a NaN.
        V3::select((color.x + color.y + color.z).is_finite(), color, black)
    }

    /// What redshift, stars and fog make of the light that leaves the rays' ends.
    #[inline(always)]
    fn at_ray_start<S: Simd>(
        &self,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &RayResults,
        packet: usize,
        mut color: V3<S>,
    ) -> V3<S> {
        let (simd, statuses, lighting) = (color.x.simd, self.statuses[packet], context.lighting);
        if context.shifts_colors {
            color = color * redshift_tints(simd, context, results, statuses);
        }
        if statuses.escaped != 0 && !context.world.scene.effects.star_fields.is_empty() {
            // A rough mirror would blur them away.
            let blurred =
                pass.paths.map_or(0, |it| it[packet].mirrored & bits(it[packet].roughness.get(simd).simd_gt(SMOOTH)));
            if statuses.escaped & !blurred != 0 {
                color = color + starlight(simd, context, results, statuses.escaped & !blurred);
            }
        }
        let surfaces = &self.surfaces[packet];
        if statuses.hit & surfaces.masks.effects.own_fog != 0 {
            let ((fog, share), chosen) =
                (&surfaces.values.lobes.fog, mask(simd, statuses.hit & surfaces.masks.effects.own_fog));
            color = V3::select(chosen, color.lerp(fog.get(simd), share.get(simd)), color);
        }
        if lighting.fog.is_none() && pass.fog.is_none() {
            return color;
        }
        let (fogged, mut length) = (statuses.hit & surfaces.masks.fogged, results.length.get(simd));
        if let Some(paths) = pass.paths {
            length -= paths[packet].length.get(simd);
        }
        if let Some(fog) = lighting.fog.as_ref().filter(|_| fogged | statuses.absorbed != 0) {
            color = fog_over_surfaces(simd, context, fog, (results, length), [fogged, statuses.absorbed], color);
        }
        if let Some(view) = &pass.fog {
            let sky_affect = lighting.volumetric_fog.map_or(1.0, |fog| fog.sky_affect);
            color =
                view.over(simd, (packet, length), [fogged | statuses.absorbed, statuses.escaped], sky_affect, color);
        }
        color
    }
}

/// A box round some hits.
#[inline(always)]
fn bounds<S: Simd>(simd: S, results: &[RayResults; LANES], rays: &RaySet) -> Aabb3 {
    let mut bounds = Aabb3::EMPTY;
    for packet in each_bit(packets_of(rays)) {
        for (axis, values) in results[packet].vector.0.iter().enumerate() {
            bounds.min[axis] = bounds.min[axis].min(min_where(mask(simd, rays[packet]), values.get(simd)));
            bounds.max[axis] = bounds.max[axis].max(max_where(mask(simd, rays[packet]), values.get(simd)));
        }
    }
    bounds
}
