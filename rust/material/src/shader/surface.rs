//! A surface that a spatial shader gives.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_blob::Digester;
use geodesic_kernel::Registers;
use geodesic_shader::{Builtin, Variable, surface_words};
use geodesic_simd::{Bits, LANES, Lanes, Lanes3, SimdLevel, first_lane, mask, splat};
use glam::{Vec3, Vec3A};

use super::attributes::InstanceData;
use super::binding::{Purpose, words_for};
use super::bound::BoundShader;
use super::hit_inputs::{HitInputs, Stored};
use crate::digestible::Digestible;
use crate::footprint::{Footprint, PixelCone};
use crate::interaction::{ShapeInstance, SurfaceInteraction};
use crate::surface_shader::{Outputs, Sight, SurfaceFeatures, SurfaceValues};

#[derive(Clone)]
pub struct ShaderSurface {
    pub shader: BoundShader,
    pub instance: InstanceData,
    pub has_light: bool,
    pub reads_screen: bool,
    /// Its alpha may depend on what is behind it or on its lights, so it is known only once it is shaded.
    pub defers_alpha: bool,
    pub(crate) features: SurfaceFeatures,
    words: usize,
}

/// Hits, how they are seen, and the opacity of their node.
pub type Hits<'a, S> = (&'a SurfaceInteraction<'a, S>, &'a Sight<'a>, f32);

/// One light at some hits, for a shader's `light()`.
pub struct ShaderLight<'a> {
    pub toward: Lanes3,
    /// What a white matte surface that faces it gives back.
    pub color: Lanes3,
    pub attenuation: Lanes,
    pub specular: f32,
    pub is_directional: bool,
    /// The sums of the lights so far. The first is yet to be multiplied by the albedo.
    pub sums: [&'a mut Lanes3; 2],
}

impl Digestible for ShaderSurface {
    fn add_to(&self, digester: &mut Digester) {
        self.instance.add_to(digester.digest(Some(self.shader.binding.digest)));
    }
}

impl ShaderSurface {
    pub fn new(shader: BoundShader) -> Self {
        let source = &shader.binding.shader.source;
        let features = shader.binding.features();
        let (has_light, reads_screen, words) = (source.has_light(), source.reads_screen(), words_for(&features));
        let defers_alpha = reads_screen || (has_light && source.uses("ALPHA"));
        Self { shader, instance: InstanceData::default(), has_light, reads_screen, defers_alpha, features, words }
    }

    /// `light` has the words of [`Builtin::Light`]. `None` if the shader cannot be run.
    #[inline(never)]
    #[simd]
    fn run<'a, S: Simd>(
        &'a self,
        simd: S,
        purpose: fn(bool) -> Purpose,
        (hits, sight, opacity): Hits<'_, S>,
        light: &[Lanes],
        registers: &'a mut Registers,
    ) -> Option<geodesic_kernel::Outputs<'a>> {
        let triangle = hits.triangles[first_lane(hits.lanes)];
        let stored = Stored::of(hits.instance.shape, triangle, || self.shader.binding.stored_words());
        let (kernel, resolved) = self.shader.kernel(purpose(stored.is_some()))?;
        let has_differences = kernel.variables.contains(&Variable::Builtin(Builtin::PixelScale));
        let inputs = HitInputs { hits, sight, view: self.shader.view(), stored, has_differences };
        for (variable, registers) in kernel.kernel.inputs(simd, registers) {
            if variable == Variable::Builtin(Builtin::Light) {
                registers.copy_from_slice(&light[..registers.len()]);
            } else if let Some(words) = self.instance.words(variable, &hits.instance, opacity, resolved) {
                for (register, word) in registers.iter_mut().zip(words) {
                    register.set(splat(simd, word));
                }
            } else {
                inputs.fill(variable, registers);
            }
        }
        let follow_ray = |arguments: &[Lanes], lanes: Bits, results: &mut [Lanes]| match sight.screen {
            Some((screen, packet)) => screen.follow_ray(packet, arguments, lanes, results),
            None => results[3] = Lanes([f32::INFINITY; LANES]),
        };
        self.shader.run(
            (kernel, resolved),
            (simd.level(), registers, hits.lanes),
            Lanes::of(hits.minification),
            &follow_ray,
        )
    }

    #[inline(never)]
    #[simd]
    pub(crate) fn evaluate<S: Simd>(
        &self,
        simd: S,
        hits: Hits<'_, S>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    ) -> Option<()> {
        let (purpose, words): (fn(bool) -> Purpose, _) = match outputs {
            Outputs::Color if !self.features.has_own_fog => (Purpose::Color, surface_words::NORMAL),
            _ => (Purpose::Surface, self.words),
        };
        let (mut registers, chosen) = (Registers::default(), mask(simd, hits.0.lanes));
        let results = self.run(simd, purpose, hits, &[], &mut registers)?;
        let SurfaceValues {
            albedo,
            alpha,
            normal,
            roughness,
            metallic,
            specular,
            occlusion,
            light_occlusion,
            emission,
            rim,
            backlight,
            lobes,
        } = values;
        let one = std::slice::from_mut;
        let fields: [&mut [Lanes]; _] = [
            one(alpha),
            &mut albedo.0,
            &mut normal.0,
            one(roughness),
            one(metallic),
            one(specular),
            one(occlusion),
            one(light_occlusion),
            &mut emission.0,
            &mut rim.0,
            &mut backlight.0,
            one(&mut lobes.clearcoat),
            one(&mut lobes.clearcoat_roughness),
            one(&mut lobes.anisotropy),
            &mut lobes.flow.0,
            one(&mut lobes.subsurface),
            &mut lobes.transmittance.0,
            one(&mut lobes.transmittance_depth),
            one(&mut lobes.transmittance_boost),
            &mut lobes.fog.0.0,
            one(&mut lobes.fog.1),
            &mut lobes.radiance.0.0,
            one(&mut lobes.radiance.1),
            &mut lobes.irradiance.0.0,
            one(&mut lobes.irradiance.1),
        ];
        for (word, field) in (0..words).zip(fields.into_iter().flatten()) {
            field.set_where(chosen, results.get(simd, word));
        }
        Some(())
    }

    #[inline(never)]
    pub(crate) fn alpha<S: Simd>(&self, simd: S, hits: Hits<'_, S>) -> Option<Lanes> {
        Some(*self.run(simd, Purpose::Alpha, hits, &[], &mut Registers::default())?.word(surface_words::ALPHA))
    }

    pub(crate) fn alpha_at(
        &self,
        instance: &ShapeInstance<'_>,
        triangle: u32,
        weights: Vec3,
        opacity: f32,
    ) -> Option<f32> {
        let cone = &PixelCone { width: 0.0, growth: 0.0, axes: [Vec3A::X, Vec3A::Y], share: 1.0, texture_scale: 1.0 };
        let (triangles, ones) = (&[triangle; LANES], &Lanes([1.0; LANES]));
        let sight = &Sight { length: ones, facing: ones, cone, is_shadow: false, screen: None };
        dispatch!(SimdLevel::chosen().level, simd => {
            let weights = [splat(simd, weights.y), splat(simd, weights.z)];
            let hits = &SurfaceInteraction::new(*instance, triangles, weights, 1, &Footprint::point(simd));
            self.alpha(simd, (hits, sight, opacity)).map(|alpha| alpha.0[0])
        })
    }

    /// Runs `light()`, which may also change the alpha.
    #[inline(never)]
    #[simd]
    pub fn add_light<S: Simd>(&self, simd: S, hits: Hits<'_, S>, light: ShaderLight<'_>, values: &mut SurfaceValues) {
        let ShaderLight { toward, color, attenuation, specular, is_directional, sums: [diffuse, gloss] } = light;
        let [specular, is_directional] = [specular, is_directional.into()].map(|it| Lanes([it; LANES]));
        let words = [
            toward.0,
            color.0,
            [attenuation, specular, is_directional],
            values.normal.0,
            values.albedo.0,
            [values.roughness, values.metallic, values.alpha],
            diffuse.0,
            gloss.0,
        ];
        let (mut registers, chosen) = (Registers::default(), mask(simd, hits.0.lanes));
        if let Some(results) = self.run(simd, Purpose::Light, hits, words.as_flattened(), &mut registers) {
            values.alpha.set_where(chosen, results.get(simd, 0));
            diffuse.set_where(chosen, results.vector(simd, 1));
            gloss.set_where(chosen, results.vector(simd, 4));
        }
    }
}
