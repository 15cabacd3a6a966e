//! Turns a tile's endings into the values of a view.

mod shift;
mod sky;
mod sunlight;
mod surface;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3A;
pub use sky::SkyLight;
use surface::Surfaces;

use crate::View;
use crate::intersect::Caster;
use crate::lanes::{F, LANES, Lanes3, V3, each, mask, splat};
use crate::stage::Stage;
use crate::tile::Endings;

#[derive(Default)]
pub struct Shader {
    surfaces: [Surfaces; LANES],
    /// The direct light on each ray's hit.
    sunlight: [Lanes3; LANES],
}

impl Shader {
    /// Does the work that is shared by the whole tile.
    #[simd]
    pub fn prepare<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, endings: &[Endings; LANES], caster: &mut Caster) {
        if stage.settings.view.is_averaged() {
            surface::look_up(simd, stage, endings, &mut self.surfaces);
            for (endings, surfaces) in endings.iter().zip(&mut self.surfaces) {
                shift::color_discs(stage, endings, &mut surfaces.albedo);
            }
        }
        if stage.settings.view == View::Beauty {
            sunlight::gather(simd, stage, endings, &self.surfaces, caster, &mut self.sunlight);
        }
    }

    /// The four channels of one packet.
    #[inline(always)]
    pub fn values<S: Simd>(&self, simd: S, stage: &Stage<'_>, endings: &Endings, packet: usize) -> [F<S>; 4] {
        let (zero, one, black) = (splat(simd, 0.0), splat(simd, 1.0), V3::splat(simd, Vec3A::ZERO));
        let (hit, surfaces) = (mask(simd, endings.outcomes.hit), &self.surfaces[packet]);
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
                each(endings.outcomes.hit).for_each(|lane| instances[lane] = endings.hits.instance[lane] as f32);
                V3 { x: F::load_array(simd, instances), y: splat(simd, stage.scene.scene_id.0 as f32), z: zero }
            }
            View::Length => V3 { x: endings.length.get(simd), y: zero, z: zero },
            View::Redshift => V3 { x: shift::of_packet(stage, endings).get(simd), y: zero, z: zero },
            View::Steps => V3 { x: endings.steps.get(simd), y: zero, z: zero },
        };
        [vector.x, vector.y, vector.z, one]
    }

    #[inline(always)]
    fn beauty<S: Simd>(&self, simd: S, stage: &Stage<'_>, endings: &Endings, packet: usize) -> V3<S> {
        let black = V3::splat(simd, Vec3A::ZERO);
        let mut color = black;
        if endings.outcomes.escaped != 0 {
            let sky =
                sky::radiance(stage.lighting, &stage.scene.suns, endings.vector.get(simd), endings.outcomes.escaped);
            color = V3::select(mask(simd, endings.outcomes.escaped), sky, color);
        }
        if endings.outcomes.hit != 0 {
            let surfaces = &self.surfaces[packet];
            let light = stage.sky.on(surfaces.normal.get(simd)) + self.sunlight[packet].get(simd);
            let albedo = surfaces.albedo.get(simd);
            let lit = V3::select(mask(simd, surfaces.unshaded), albedo, albedo * light + surfaces.emission.get(simd));
            color = V3::select(mask(simd, endings.outcomes.hit), lit, color);
        }
        if stage.settings.shifts_colors {
            color = color * shift::tints(stage, endings).get(simd);
        }
        // An environment's settings can hold anything, and the picture never holds a NaN.
        V3::select((color.x + color.y + color.z).is_finite(), color, black)
    }
}
