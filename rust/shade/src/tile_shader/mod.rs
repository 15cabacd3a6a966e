//! Turns a tile's endings into the values of a view.

mod fog;
mod lights;
mod reflectance;
mod shadow;
mod shift;
mod surface;

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Blend;
use glam::{Vec2, Vec3A};
use lights::Arrival;
pub use lights::faded;
use reflectance::Reflectance;
use surface::Surfaces;

use crate::intersect::{Caster, RaySet, packets_of};
use crate::lanes::{F, LANES, Lanes3, V3, each, mask, saturate, splat};
use crate::stage::Stage;
use crate::tile::{Endings, Outcomes};
use crate::{View, sky};

/// One sample of each of a tile's pixels.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Where the tile's top left ray crosses the film, in pixels.
    pub origin: Vec2,
    pub sample: u32,
}

#[derive(Default)]
pub struct Shader {
    /// Of the rays that it was prepared for.
    outcomes: [Outcomes; LANES],
    surfaces: [Surfaces; LANES],
    reflectances: [Reflectance; LANES],
    arrivals: [Arrival; LANES],
    /// For the light that is being added, what may move the start of each shadow ray.
    lifts: [Lanes3; LANES],
}

impl Shader {
    /// Does the work that is shared by the whole tile, for `rays` that all ended in the stage's world.
    #[simd]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        pass: &Pass,
        endings: &[Endings; LANES],
        rays: &RaySet,
        caster: &mut Caster,
    ) {
        self.outcomes = from_fn(|packet| endings[packet].outcomes.among(rays[packet]));
        if !stage.settings.view.is_averaged() {
            return;
        }
        let mut shaded = [0; LANES];
        for packet in each(packets_of(&self.outcomes.map(|outcomes| outcomes.hit))) {
            let (endings, outcomes, surfaces) = (&endings[packet], self.outcomes[packet], &mut self.surfaces[packet]);
            surfaces.look_up(simd, stage, endings, outcomes.hit);
            shift::color_discs(stage, endings, outcomes.on_disc, &mut surfaces.albedo);
            if stage.settings.view == View::Beauty && surfaces.traits.shaded != 0 {
                shaded[packet] = surfaces.traits.shaded;
                self.reflectances[packet].begin(simd, stage, surfaces, endings.footprint.heading.get(simd));
            }
        }
        if packets_of(&shaded) != 0 {
            self.add_lights(simd, stage, pass, endings, &shaded, caster);
        }
    }

    /// The four channels of one packet.
    #[inline(always)]
    pub fn values<S: Simd>(&self, simd: S, stage: &Stage<'_>, endings: &Endings, packet: usize) -> [F<S>; 4] {
        let (zero, one, black) = (splat(simd, 0.0), splat(simd, 1.0), V3::splat(simd, Vec3A::ZERO));
        let (outcomes, surfaces) = (self.outcomes[packet], &self.surfaces[packet]);
        let hit = mask(simd, outcomes.hit);
        let vector = match stage.settings.view {
            View::Beauty => self.beauty(simd, stage, endings, packet),
            View::Position => {
                let vector = endings.vector.get(simd);
                let V3 { x, y, z } = V3::select(hit, vector + V3::splat(simd, stage.camera.eye), vector);
                return [x, y, z, endings.status(simd)];
            }
            View::Normal => V3::select(hit, surfaces.normal.get(simd), black),
            View::Albedo => V3::select(hit, surfaces.albedo.get(simd), black),
            View::Instance => {
                let mut instances = [-1.0; LANES];
                each(outcomes.hit).for_each(|lane| instances[lane] = endings.hits.instance[lane] as f32);
                V3 { x: F::load_array(simd, instances), y: splat(simd, stage.scene.scene_id.0 as f32), z: zero }
            }
            View::Length => V3 { x: endings.length.get(simd), y: zero, z: zero },
            View::Redshift => V3 { x: shift::of_packet(stage, endings, outcomes).get(simd), y: zero, z: zero },
            View::Steps => V3 { x: endings.steps.get(simd), y: zero, z: zero },
        };
        [vector.x, vector.y, vector.z, one]
    }

    /// What a packet's blended surfaces add, and their factor on what lies behind them.
    #[inline(always)]
    pub fn veil<S: Simd>(&self, simd: S, stage: &Stage<'_>, endings: &Endings, packet: usize) -> [V3<S>; 2] {
        let (color, surfaces, one) =
            (self.beauty(simd, stage, endings, packet), &self.surfaces[packet], splat(simd, 1.0));
        let (alpha, traits) = (saturate(surfaces.alpha.get(simd)), &surfaces.traits);
        let premultiplies = mask(simd, traits.blended_by(Blend::Premultiplied));
        let multiplies = mask(simd, traits.blended_by(Blend::Multiply));
        let share = mask(simd, traits.blended_by(Blend::Subtract)).select(-alpha, premultiplies.select(one, alpha));
        let rest = (mask(simd, traits.blended_by(Blend::Mix)) | premultiplies).select(one - alpha, one);
        [color * multiplies.select(splat(simd, 0.0), share), V3::select(multiplies, color, V3::grey(rest))]
    }

    #[simd]
    fn beauty<S: Simd>(&self, simd: S, stage: &Stage<'_>, endings: &Endings, packet: usize) -> V3<S> {
        let (black, outcomes, lighting) = (V3::splat(simd, Vec3A::ZERO), self.outcomes[packet], stage.lighting);
        let (mut color, mut fogged) = (black, 0);
        if outcomes.escaped != 0 {
            let heading = endings.vector.get(simd);
            let mut sky = match lighting.backdrop {
                Some(backdrop) => V3::splat(simd, backdrop),
                None => {
                    let rays = stage.cone.on_sky(heading, outcomes.escaped);
                    sky::radiance(simd, lighting, &stage.scene.suns, &rays, outcomes.escaped)
                }
            };
            if let Some(fog) = &lighting.fog {
                sky = fog::over_sky(stage, fog, heading, sky);
            }
            color = V3::select(mask(simd, outcomes.escaped), sky, color);
        }
        if outcomes.hit != 0 {
            let surfaces = &self.surfaces[packet];
            color = V3::select(mask(simd, outcomes.hit), surfaces.albedo.get(simd), color);
            if surfaces.traits.shaded != 0 {
                let lit = self.reflectances[packet].total(simd, surfaces, lighting.exposure);
                color = V3::select(mask(simd, surfaces.traits.shaded), lit, color);
            }
            fogged = surfaces.traits.fogged;
        }
        if stage.settings.shifts_colors {
            color = color * shift::tints(stage, endings, outcomes).get(simd);
        }
        if let Some(fog) = lighting.fog.as_ref().filter(|_| fogged | outcomes.absorbed != 0) {
            color = fog::over_ends(simd, stage, fog, endings, [fogged, outcomes.absorbed], color);
        }
        // An environment's settings can hold anything, and the picture never holds a NaN.
        V3::select((color.x + color.y + color.z).is_finite(), color, black)
    }
}
