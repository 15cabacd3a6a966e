//! One light on the surfaces whose shaders have a `light()`.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use geodesic_material::ShaderLight;
use geodesic_simd::{Bits, Lanes, Lanes3};
use geodesic_trace::RayResults;

use super::TileShader;
use crate::brdf::IncidentLight;
use crate::context::ShadingContext;
use crate::pass::Pass;
use crate::surfaces::first_surface;

impl TileShader {
    #[inline(never)]
    #[simd]
    pub(super) fn run_light_shaders<S: Simd>(
        &mut self,
        simd: S,
        (context, pass): (&ShadingContext<'_>, &Pass<'_>),
        (results, packet): (&RayResults, usize),
        (light, is_directional): (&IncidentLight<S>, bool),
        mut rest: Bits,
    ) {
        let (scene, footprint) = (context.world.scene, results.footprint.get(simd));
        let sight = pass.sight(&context.world.options.cone, results, packet);
        while rest != 0 {
            let (material, lanes) = first_surface(simd, scene, &results.hits, rest);
            if let Some(surface) = &material.shader_surface {
                let light = ShaderLight {
                    toward: Lanes3::of(light.toward),
                    color: Lanes3::of(light.color),
                    attenuation: Lanes::of(light.strength),
                    specular: light.specular,
                    is_directional,
                    sums: self.brdf_sums[packet].direct(),
                };
                let hits = (&results.hits.interaction(scene, lanes, &footprint), &sight, material.surface.alpha);
                surface.add_light(simd, hits, light, &mut self.surfaces[packet].values);
            }
            rest &= !lanes;
        }
    }
}
