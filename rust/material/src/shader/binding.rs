//! A shader with the values of its uniforms, and the kernels that follow from those.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use geodesic_blob::{Digest, Digester};
use geodesic_kernel::Kernel;
use geodesic_shader::{
    Builtin, CompiledShader, DataType, Program, Renderer, Scope, Shader, Stage, Uniform, Variable, surface_words,
    vertex_words,
};

use super::samplers::{Layers, Slot};
use super::view::ShaderView;
use crate::color::srgb_to_linear;
use crate::digestible::Digestible;
use crate::surface_shader::SurfaceFeatures;

/// What a uniform is set to. Where that falls short, the rest is as if it were not set.
#[derive(Clone, Default, PartialEq)]
pub enum UniformValue {
    #[default]
    Unset,
    Words(Vec<u32>),
    Textures(Vec<Option<Layers>>),
}

impl Digestible for UniformValue {
    fn add_to(&self, digester: &mut Digester) {
        match self {
            Self::Unset => false.add_to(digester),
            Self::Words(words) => _ = digester.slice(words),
            Self::Textures(all) => all.iter().for_each(|layers| layers.as_deref().unwrap_or_default().add_to(digester)),
        }
    }
}

/// What a kernel is for. Those of a surface say whether its varyings are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Alpha(bool),
    Color(bool),
    Surface(bool),
    Light(bool),
    /// Whether it is for the cubemap pass.
    Sky(bool),
    Vertex,
    Fog,
}

impl Purpose {
    pub const COUNT: usize = 12;

    pub fn index(self) -> usize {
        match self {
            Self::Alpha(flag) => usize::from(flag),
            Self::Color(flag) => 2 + usize::from(flag),
            Self::Surface(flag) => 4 + usize::from(flag),
            Self::Light(flag) => 6 + usize::from(flag),
            Self::Sky(flag) => 8 + usize::from(flag),
            Self::Vertex => 10,
            Self::Fog => 11,
        }
    }
}

/// It is kept from frame to frame, for as long as its values stay the same. Each part is made when it is first needed.
pub struct ShaderBinding {
    pub shader: Arc<Shader>,
    pub is_animated: bool,
    values: Vec<UniformValue>,
    anisotropy: u8,
    pub(super) digest: Digest,
    resolved: OnceLock<Resolved>,
    linked: [OnceLock<Linked>; Purpose::COUNT],
    stored_words: OnceLock<Option<Vec<usize>>>,
}

/// Every word of every uniform.
pub(super) struct Resolved {
    pub words: Vec<Vec<u32>>,
    pub slots: Vec<Slot>,
}

type Words = Vec<u32>;

struct Linked {
    program: Program,
    /// The built-ins of a frame that it reads.
    builtins: Vec<Builtin>,
    /// Its kernel for the words that those last had.
    last: Mutex<Option<(Vec<Words>, Arc<FrameKernel>)>>,
}

/// A kernel in which all that is the same for a whole frame has been worked out.
pub(super) struct FrameKernel {
    pub kernel: Kernel,
    pub variables: Vec<Variable>,
    /// Of all that decides its results but its inputs. Only for vertices and for a sky's cubemap pass.
    pub digest: Option<Digest>,
}

impl ShaderBinding {
    /// There is a value for each uniform. Those of instances are given elsewhere.
    pub fn new(shader: Arc<Shader>, values: Vec<UniformValue>, anisotropy: u8) -> Arc<Self> {
        let mut digester = Digester::new("shader binding");
        values.add_to(digester.digest(Some(shader.source.digest())).slice(&[anisotropy]));
        let (is_animated, digest) = (shader.source.uses("TIME"), digester.finish());
        let (resolved, linked, stored_words) = Default::default();
        Arc::new(Self { shader, is_animated, values, anisotropy, digest, resolved, linked, stored_words })
    }

    /// Whether [`new`](Self::new) would give the same.
    pub fn is_of(&self, shader: &Arc<Shader>, values: &[UniformValue], anisotropy: u8) -> bool {
        Arc::ptr_eq(&self.shader, shader) && self.values == values && self.anisotropy == anisotropy
    }

    pub(super) fn resolved(&self, compiled: &CompiledShader) -> &Resolved {
        self.resolved.get_or_init(|| {
            let (mut slots, source) = (Vec::new(), &self.shader.source);
            let words_of = |((uniform, value), default): ((&Uniform, &UniformValue), &Vec<u32>)| {
                let mut words = default.clone();
                if let DataType::Sampler(kind) = uniform.data_type {
                    let given = if let UniformValue::Textures(given) = value { &given[..] } else { &[] };
                    for (index, words) in words.chunks_exact_mut(Uniform::SAMPLER_WORDS).enumerate() {
                        let slot = Slot::new(uniform, kind, given.get(index).and_then(Option::as_ref), self.anisotropy);
                        words.copy_from_slice(&slot.words(slots.len(), uniform));
                        slots.push(slot);
                    }
                    return words;
                }
                if source.renderer != Renderer::Compatibility {
                    decode_colors(uniform, &mut words);
                }
                if let UniformValue::Words(given) = value {
                    words.iter_mut().zip(given).for_each(|(word, given)| *word = *given);
                }
                words
            };
            let words = source.uniforms().iter().zip(&self.values).zip(&compiled.defaults).map(words_of).collect();
            Resolved { words, slots }
        })
    }

    pub(super) fn features(&self) -> SurfaceFeatures {
        let source = &self.shader.source;
        let uses_any = |names: &[&str]| names.iter().any(|name| source.uses(name));
        SurfaceFeatures {
            changes_normal: uses_any(&["NORMAL", "NORMAL_MAP"]),
            least_roughness: if source.uses("ROUGHNESS") { 0.0 } else { 1.0 },
            has_rim_or_backlight: uses_any(&["RIM", "BACKLIGHT"]),
            has_clearcoat: source.uses("CLEARCOAT"),
            has_anisotropy: source.uses("ANISOTROPY"),
            has_subsurface: source.uses("SSS_STRENGTH"),
            has_transmittance: source.uses("SSS_STRENGTH") && source.uses("SSS_TRANSMITTANCE_DEPTH"),
            is_skin: source.has_mode("sss_mode_skin"),
            has_own_fog: source.uses("FOG") && !source.has_mode("fog_disabled"),
            has_own_indirect_light: uses_any(&["RADIANCE", "IRRADIANCE"]),
            depends_on_view: uses_any(&["VIEW", "RIM", "CLEARCOAT", "CAMERA_POSITION_WORLD", "CAMERA_DIRECTION_WORLD"])
                || (source.has_mode("unshaded") && uses_any(&["NORMAL", "VERTEX"])),
            depends_on_screen: source.reads_screen() || uses_any(&["FRAGCOORD", "SCREEN_UV"]),
        }
    }

    fn link(&self, compiled: &CompiledShader, stage: Stage) -> Program {
        let (words, uniforms) = (&self.resolved(compiled).words, self.shader.source.uniforms());
        compiled.link(stage, &|index, word| {
            words[index].get(word).copied().filter(|_| uniforms[index].scope != Scope::Instance)
        })
    }

    fn linked(&self, compiled: &CompiledShader, purpose: Purpose) -> &Linked {
        self.linked[purpose.index()].get_or_init(|| {
            let surface = |words, is_stored| Stage::Surface { words, is_stored };
            let mut program = self.link(
                compiled,
                match purpose {
                    Purpose::Alpha(is_stored) => surface(surface_words::ALBEDO, is_stored),
                    Purpose::Color(is_stored) => surface(surface_words::NORMAL, is_stored),
                    Purpose::Surface(is_stored) => surface(words_for(&self.features()), is_stored),
                    Purpose::Light(is_stored) => Stage::Light { is_stored },
                    Purpose::Sky(is_cubemap) => Stage::Sky { is_cubemap },
                    Purpose::Vertex => Stage::Vertex,
                    Purpose::Fog => Stage::Fog,
                },
            );
            if purpose == Purpose::Vertex {
                let stored = self.stored_words().unwrap_or_default().iter().copied();
                program = program.keeping((0..vertex_words::IS_MOVED).chain(stored));
            }
            let of_frame =
                |variable| if let Variable::Builtin(it) = variable { it.is_of_frame().then_some(it) } else { None };
            Linked {
                builtins: variables_of(&program).into_iter().filter_map(of_frame).collect(),
                program,
                last: Mutex::default(),
            }
        })
    }

    /// As far as can be told before it is compiled.
    pub fn may_move_vertices(&self) -> bool {
        self.shader.source.has_function("vertex") || self.shader.source.has_mode("skip_vertex_transform")
    }

    /// The varyings that are stored for each vertex, in order. `None` unless the shader moves vertices.
    pub(super) fn stored_words(&self) -> Option<&[usize]> {
        let source = &self.shader.source;
        let find = || {
            let compiled = self.may_move_vertices().then(|| self.shader.compiled())??;
            (self.link(compiled, Stage::Vertex).constant_output(vertex_words::IS_MOVED) != Some(0)).then_some(())?;
            let readers = [Some(Purpose::Surface(true)), source.has_light().then_some(Purpose::Light(true))];
            let inputs =
                readers.into_iter().flatten().flat_map(|purpose| self.linked(compiled, purpose).program.inputs());
            let stored =
                inputs.filter(|it| matches!(it.variable, Variable::StoredCorner(_))).map(|it| it.word as usize);
            Some(stored.collect::<BTreeSet<_>>().into_iter().collect())
        };
        self.stored_words.get_or_init(find).as_deref()
    }

    pub(super) fn kernel(&self, purpose: Purpose, view: &ShaderView, time: f32) -> Option<Arc<FrameKernel>> {
        let Linked { program, builtins, last } = self.linked(self.shader.compiled()?, purpose);
        let words: Vec<_> = builtins.iter().map(|&it| view.words(it, self.shader.source.renderer, time)).collect();
        let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| *known != words);
        let (_, kernel) = last.get_or_insert_with(|| {
            let program = program.specialized(|input| {
                let index = builtins.iter().position(|&it| input.variable == Variable::Builtin(it))?;
                Some(words[index].get(input.word as usize).copied().unwrap_or(0))
            });
            let digest =
                matches!(purpose, Purpose::Vertex | Purpose::Sky(true)).then(|| self.digest_with_textures(&program));
            (words, Arc::new(FrameKernel { kernel: Kernel::new(&program), variables: variables_of(&program), digest }))
        });
        Some(kernel.clone())
    }

    fn digest_with_textures(&self, program: &Program) -> Digest {
        let mut digester = Digester::new("kernel");
        digester.digest(Some(program.digest())).digest(Some(self.shader.source.digest()));
        let textures = self.values.iter().filter(|it| matches!(it, UniformValue::Textures(_)) && program.has_calls());
        textures.for_each(|value| value.add_to(&mut digester));
        digester.finish()
    }
}

fn variables_of(program: &Program) -> Vec<Variable> {
    program.inputs().map(|it| it.variable).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Those of a `source_color` uniform are written in sRGB.
fn decode_colors(uniform: &Uniform, words: &mut [u32]) {
    if let (DataType::Numbers { rows: rows @ 3.., columns: 1, .. }, true) =
        (uniform.data_type, uniform.has_hint("source_color"))
    {
        for word in words.chunks_mut(rows).flat_map(|color| color.iter_mut().take(3)) {
            *word = srgb_to_linear(f32::from_bits(*word)).to_bits();
        }
    }
}

/// How many of a surface's outputs the shader can change.
pub(super) fn words_for(features: &SurfaceFeatures) -> usize {
    let has_lobes = features.has_clearcoat || features.has_anisotropy || features.has_subsurface;
    match (has_lobes || features.has_own_fog || features.has_own_indirect_light, features.has_rim_or_backlight) {
        (true, _) => surface_words::END,
        (false, true) => surface_words::CLEARCOAT,
        (false, false) => surface_words::RIM,
    }
}
