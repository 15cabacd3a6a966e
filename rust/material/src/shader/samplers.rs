//! The textures of a shader's samplers.

use std::sync::{Arc, LazyLock};

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_kernel::Host;
use geodesic_shader::{HostFunction, SamplerKind, Uniform};
use geodesic_simd::{Bits, F, Lanes, V3, equal_to, first_lane, mask, max_where, min_where, saturate, splat};

use crate::texture::{Lookup, Sampler, Texel, Texels, Texture, sample, sample_level};

/// One picture, or those of an array, a volume or a cubemap. It is never empty.
pub type Layers = Arc<[Arc<Texture>]>;

/// The blur of the screen ends at this many mip levels.
const SCREEN_LEVELS: u32 = 9;

/// One sampler, or one of an array of them.
pub struct Slot {
    layers: Layers,
    sampler: Sampler,
}

impl Slot {
    /// `anisotropy` is for a sampler that asks for it.
    pub fn new(uniform: &Uniform, kind: SamplerKind, layers: Option<&Layers>, anisotropy: u8) -> Self {
        let has_any = |hints: &[&str]| hints.iter().any(|hint| uniform.has_hint(hint));
        let is_anisotropic = has_any(&["filter_nearest_mipmap_anisotropic", "filter_linear_mipmap_anisotropic"]);
        let sampler = Sampler {
            repeat: !uniform.has_hint("repeat_disable") && !matches!(kind, SamplerKind::Cube | SamplerKind::CubeArray),
            smooth: !has_any(&["filter_nearest", "filter_nearest_mipmap", "filter_nearest_mipmap_anisotropic"]),
            mipmaps: !has_any(&["filter_nearest", "filter_linear"]),
            anisotropy: if is_anisotropic { anisotropy } else { 1 },
        };
        Self {
            layers: layers.filter(|it| !it.is_empty()).cloned().unwrap_or_else(|| default_layers(uniform, kind)),
            sampler,
        }
    }

    fn last_level(&self, texture: &Texture) -> u32 {
        if self.sampler.mipmaps && texture.has_own_mips() { texture.last_level() } else { 0 }
    }

    /// What the shader knows of it.
    pub fn words(&self, number: usize, uniform: &Uniform) -> [u32; Uniform::SAMPLER_WORDS] {
        let (first, source) = (&self.layers[0], uniform.screen_source());
        let levels = if source != 0 && self.sampler.mipmaps { SCREEN_LEVELS } else { self.last_level(first) + 1 };
        let scale: f32 = if matches!(first.level(0).texels(), Texels::Linear(_)) { 1.0 } else { 255.0 };
        let [repeats, is_smooth] = [self.sampler.repeat, self.sampler.smooth].map(|it| u32::from(it).wrapping_neg());
        [
            number as u32,
            source,
            first.size().x,
            first.size().y,
            self.layers.len() as u32,
            levels,
            scale.to_bits(),
            repeats,
            is_smooth,
        ]
    }

    #[inline(always)]
    fn read<S: Simd>(
        &self,
        function: HostFunction,
        layer: u32,
        arguments: &[Lanes],
        minification: F<S>,
        lanes: Bits,
    ) -> Texel<S> {
        let (simd, texture) = (minification.simd, &self.layers[(layer as usize).min(self.layers.len() - 1)]);
        let (uv, wrap) = ([arguments[0].get(simd), arguments[1].get(simd)], [self.sampler.repeat; 2]);
        if function == HostFunction::Sample {
            let slopes =
                [[arguments[2].get(simd), arguments[3].get(simd)], [arguments[4].get(simd), arguments[5].get(simd)]];
            return sample(simd, texture, self.sampler, wrap, &Lookup { uv, slopes, minification }, lanes);
        }
        let is_fetch = function == HostFunction::Fetch;
        let last = if is_fetch { texture.last_level() } else { self.last_level(texture) };
        let (level, chosen) = (arguments[2].get(simd).max_precise(0.0).min(last as f32), mask(simd, lanes));
        let mut sum = (V3::broadcast(splat(simd, 0.0)), splat(simd, 0.0));
        for index in min_where(chosen, level) as u32..=max_where(chosen, level).ceil() as u32 {
            let weight = saturate(-(level - index as f32).abs() + 1.0);
            let (color, alpha) = sample_level(simd, texture.level(index), self.sampler.smooth && !is_fetch, wrap, uv);
            sum = (sum.0.add_scaled(color, weight), alpha.mul_add(weight, sum.1));
        }
        sum
    }
}

/// What Godot gives a sampler that has no texture.
fn default_layers(uniform: &Uniform, kind: SamplerKind) -> Layers {
    const HINTED: [(&str, [u8; 4]); 6] = [
        ("hint_default_white", [255; 4]),
        ("hint_default_black", [0, 0, 0, 255]),
        ("hint_default_transparent", [0; 4]),
        ("hint_anisotropy", [255, 128, 0, 255]),
        ("hint_normal", [128, 128, 255, 255]),
        ("hint_roughness_normal", [128, 128, 255, 255]),
    ];
    static TEXTURES: LazyLock<[Layers; HINTED.len()]> = LazyLock::new(|| {
        HINTED.map(|(_, texel)| Texture::new(4, 4, Texels::Data(vec![texel; 16])).into_iter().map(Arc::new).collect())
    });
    let hinted = HINTED.iter().position(|(hint, _)| uniform.has_hint(hint));
    TEXTURES[hinted.unwrap_or(usize::from(kind == SamplerKind::CubeArray))].clone()
}

/// What answers a call that is not for a texture.
pub type OtherCalls<'a> = &'a dyn Fn(&[Lanes], Bits, &mut [Lanes]);

/// Answers a kernel's calls.
pub struct Samplers<'a> {
    pub slots: &'a [Slot],
    pub level: Level,
    /// See [`Footprint::minification`](crate::Footprint::minification).
    pub minification: Lanes,
    pub other: OtherCalls<'a>,
}

impl Host for Samplers<'_> {
    fn call(&self, function: HostFunction, arguments: &[Lanes], lanes: Bits, results: &mut [Lanes]) {
        match function {
            HostFunction::FollowRay | HostFunction::SkyRadiance => (self.other)(arguments, lanes, results),
            _ => dispatch!(self.level, simd => self.read(simd, function, arguments, lanes, results)),
        }
    }
}

impl Samplers<'_> {
    #[simd]
    fn read<S: Simd>(
        &self,
        simd: S,
        function: HostFunction,
        arguments: &[Lanes],
        mut rest: Bits,
        results: &mut [Lanes],
    ) {
        let [slots, layers] = [&arguments[0], &arguments[1]].map(|it| bytemuck::cast_ref(&it.0));
        while rest != 0 {
            let [slot, layer]: [u32; 2] = [slots, layers].map(|it: &[u32; 16]| it[first_lane(rest)]);
            let lanes = rest & equal_to(simd, slots, slot) & equal_to(simd, layers, layer);
            if let Some(slot) = self.slots.get(slot as usize) {
                let (color, alpha) = slot.read(function, layer, &arguments[2..], self.minification.get(simd), lanes);
                for (result, channel) in results.iter_mut().zip([color.x, color.y, color.z, alpha]) {
                    result.set_where(mask(simd, lanes), channel);
                }
            }
            rest &= !lanes;
        }
    }
}
