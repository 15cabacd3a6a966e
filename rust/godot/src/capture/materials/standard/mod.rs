//! StandardMaterial3D and ORMMaterial3D. Most edits emit no signal, so each value that is read is recorded.

mod extras;
mod transparency;

use std::sync::Arc;

use geodesic_capture::material::{Flipbook, TexelMeaning};
use geodesic_geometry::finite;
use geodesic_material::{Blend, Cull, Diffuse, Gloss, Map, Mapping, Material, StandardSurface, Texture, VertexColor};
use geodesic_scene::{Billboard, ViewDependence};
use glam::{IVec2, Vec3, Vec4};
use godot::classes::base_material_3d::{
    BillboardMode, BlendMode, CullMode, DiffuseMode, EmissionOperator, Feature, Flags, ShadingMode, SpecularMode,
    TextureChannel, TextureParam,
};
use godot::classes::{BaseMaterial3D, OrmMaterial3D};
use godot::prelude::*;

use super::loader::{Loader, MaterialDesc};
use super::polled::{Recorder, Values, polled};
use crate::capture::read_context::ReadContext;
use crate::engine::convert::{finite_linear, vec3};
use crate::engine::enums::read_enum;

/// Switches that are newer than Godot 4.4.
const IGNORED_NEWER: [(&str, &str); 4] = [
    ("bent_normal_enabled", "a material's bent_normal_enabled"),
    ("use_z_clip_scale", "a material's use_z_clip_scale"),
    ("use_fov_override", "a material's use_fov_override"),
    ("depth_test", "a material's inverted depth_test"),
];

/// All the values that were read from a material, except its textures and what emits `property_list_changed`.
pub struct PolledState {
    values: Values,
    /// Those that are slow to read, and only give a warning.
    slow_values: Values,
    /// What is switched on and has no effect on the film.
    pub ignored: Vec<&'static str>,
}

impl PolledState {
    pub fn is_unchanged(&self, material: &Gd<BaseMaterial3D>, is_full_check: bool) -> bool {
        self.values.are_unchanged(material) && (!is_full_check || self.slow_values.are_unchanged(material))
    }
}

struct MaterialReader<'a> {
    material: &'a Recorder<'a>,
    user: &'a Gd<Node3D>,
    context: &'a mut ReadContext,
    ignored: Vec<&'static str>,
}

pub fn read(
    material: &Gd<BaseMaterial3D>,
    user: &Gd<Node3D>,
    context: &mut ReadContext,
) -> (MaterialDesc, PolledState) {
    let material = &Recorder::new(material);
    let mut source = MaterialReader { material, user, context, ignored: Vec::new() };
    let mut desc = source.read_albedo();
    if !desc.material.unshaded {
        source.read_shading(&mut desc.material);
        source.read_emission(&mut desc.material);
    }
    source.read_extras(&mut desc.material);
    source.read_transparency(&mut desc);
    source.read_uv_mapping(&mut desc.material);
    let (values, mut ignored) = (material.take(), source.ignored);
    ignored.extend(IGNORED_NEWER.into_iter().filter(|(name, _)| material.property(name) != 0).map(|(_, it)| it));
    (desc, PolledState { values, slow_values: material.take(), ignored })
}

pub fn billboard(mode: BillboardMode) -> Billboard {
    match mode {
        BillboardMode::ENABLED | BillboardMode::PARTICLES => Billboard::Full,
        BillboardMode::FIXED_Y => Billboard::Upright,
        _ => Billboard::Off,
    }
}

fn blend(mode: BlendMode) -> Blend {
    match mode {
        BlendMode::ADD => Blend::Add,
        BlendMode::SUB => Blend::Subtract,
        BlendMode::MUL => Blend::Multiply,
        BlendMode::PREMULT_ALPHA => Blend::Premultiplied,
        _ => Blend::Mix,
    }
}

fn weights(channel: TextureChannel) -> Vec4 {
    match channel {
        TextureChannel::GREEN => Vec4::Y,
        TextureChannel::BLUE => Vec4::Z,
        TextureChannel::ALPHA => Vec4::W,
        TextureChannel::GRAYSCALE => Vec3::splat(1.0 / 3.0).extend(0.0),
        _ => Vec4::X,
    }
}

impl MaterialReader<'_> {
    /// All that an opaque, unshaded surface needs.
    fn read_albedo(&mut self) -> MaterialDesc {
        let (source, has) = (self.material, |flag| self.material.flag(flag));
        let albedo = polled!(source, get_albedo);
        let material = Material {
            cull: match polled!(source, get_cull_mode, "cull_mode") {
                CullMode::FRONT => Cull::Front,
                CullMode::DISABLED => Cull::Disabled,
                _ => Cull::Back,
            },
            rank: polled!(source, get_render_priority),
            unshaded: read_enum(source.signalled, "shading_mode", || source.signalled.get_shading_mode())
                == ShadingMode::UNSHADED,
            takes_fog: !has(Flags::DISABLE_FOG),
            ..StandardSurface {
                albedo: finite_linear(albedo),
                alpha: albedo.a,
                vertex_color: match has(Flags::ALBEDO_FROM_VERTEX_COLOR).then(|| has(Flags::SRGB_VERTEX_COLOR)) {
                    Some(true) => VertexColor::Srgb,
                    Some(false) => VertexColor::Linear,
                    None => VertexColor::Ignored,
                },
                ..StandardSurface::matte(Vec3::ONE)
            }
            .into()
        };
        let mode = read_enum(source.signalled, "billboard_mode", || source.signalled.get_billboard_mode());
        let billboard = billboard(mode);
        let keeps_scale = billboard != Billboard::Off && has(Flags::BILLBOARD_KEEP_SCALE);
        let mut desc = MaterialDesc::new(material);
        desc.view_dependence = ViewDependence {
            billboard,
            keeps_scale,
            is_fixed_size: has(Flags::FIXED_SIZE),
            ..ViewDependence::default()
        };
        desc.grow = if source.signalled.is_grow_enabled() { finite(polled!(source, get_grow)) } else { 0.0 };
        desc.flipbook = (mode == BillboardMode::PARTICLES).then(|| {
            let grid =
                IVec2::new(polled!(source, get_particles_anim_h_frames), polled!(source, get_particles_anim_v_frames));
            Flipbook {
                grid: grid.clamp(IVec2::ONE, IVec2::splat(1 << 12)).as_uvec2(),
                loops: source.property("particles_anim_loop") != 0,
            }
        });
        desc.has_trails = has(Flags::PARTICLE_TRAILS_MODE);
        desc.point_size =
            source.signalled.get_flag(Flags::USE_POINT_SIZE).then(|| finite(polled!(source, get_point_size)));
        if let Some(texture) = source.signalled.get_texture(TextureParam::ALBEDO) {
            desc.set_albedo_texture(
                texture.instance_id_unchecked(),
                has(Flags::ALBEDO_TEXTURE_FORCE_SRGB),
                &mut self.loader(),
            );
        }
        desc
    }

    /// The sampler and UV mapping, if it has any texture.
    fn read_uv_mapping(&self, into: &mut Material) {
        let channels = [&into.surface.roughness_map, &into.surface.metallic_map, &into.surface.occlusion_map];
        let has_maps = channels.iter().any(|map| map.is_some())
            || into.surface.normal_map.is_some()
            || into.surface.emission_map.is_some();
        if into.surface.albedo_texture.is_none() && into.surface.extras.is_none() && !has_maps {
            return;
        }
        let source = self.material;
        let filter = polled!(source, get_texture_filter, "texture_filter");
        into.surface.sampler = self.context.sampler(filter, source.signalled.get_flag(Flags::USE_TEXTURE_REPEAT));
        into.surface.uv_scale = vec3(polled!(source, get_uv1_scale)).map(finite);
        into.surface.uv_offset = vec3(polled!(source, get_uv1_offset)).map(finite);
        if source.signalled.get_flag(Flags::UV1_USE_TRIPLANAR) {
            into.surface.mapping = Mapping::Triplanar {
                sharpness: finite(polled!(source, get_uv1_triplanar_blend_sharpness)),
                is_in_world: source.flag(Flags::UV1_USE_WORLD_TRIPLANAR),
            };
        }
    }

    /// Roughness, metallic and the other properties that only a lit surface needs.
    fn read_shading(&mut self, into: &mut Material) {
        let source = self.material;
        let is_occluded = source.feature(Feature::AMBIENT_OCCLUSION);
        if source.signalled.clone().try_cast::<OrmMaterial3D>().is_ok() {
            // Its roughness and metallic properties count for nothing.
            (into.surface.roughness, into.surface.metallic, into.surface.specular) = (1.0, 1.0, 0.5);
            let packed = self.map(TextureParam::ORM, TexelMeaning::Data, || ());
            let channel = |weights| packed.as_ref().map(|map| Map { texture: map.texture.clone(), weights });
            (into.surface.roughness_map, into.surface.metallic_map) = (channel(Vec4::Y), channel(Vec4::Z));
            into.surface.occlusion_map = channel(Vec4::X).filter(|_| is_occluded);
        } else {
            (into.surface.roughness, into.surface.metallic) =
                (polled!(source, get_roughness), polled!(source, get_metallic));
            into.surface.specular = polled!(source, get_specular);
            let mut map =
                |slot, channel: &dyn Fn() -> TextureChannel| self.map(slot, TexelMeaning::Data, || weights(channel()));
            into.surface.roughness_map = map(TextureParam::ROUGHNESS, &|| {
                polled!(source, get_roughness_texture_channel, "roughness_texture_channel")
            });
            if into.surface.metallic != 0.0 {
                into.surface.metallic_map = map(TextureParam::METALLIC, &|| {
                    polled!(source, get_metallic_texture_channel, "metallic_texture_channel")
                });
            }
            if is_occluded {
                into.surface.occlusion_map = map(TextureParam::AMBIENT_OCCLUSION, &|| {
                    polled!(source, get_ao_texture_channel, "ao_texture_channel")
                });
                if let Some(map) = into.surface.occlusion_map.take_if(|_| source.flag(Flags::AO_ON_UV2)) {
                    into.surface.extras_mut().occlusion_on_uv2 = Some(map);
                }
            }
        }
        if into.surface.occlusion_map.is_some() || into.surface.extras.is_some() {
            into.surface.occlusion_of_light = finite(polled!(source, get_ao_light_affect));
        }
        if source.feature(Feature::NORMAL_MAPPING) {
            into.surface.normal_map =
                self.map(TextureParam::NORMAL, TexelMeaning::Data, || finite(polled!(source, get_normal_scale)));
        }
        if source.feature(Feature::RIM) {
            (into.surface.rim, into.surface.rim_tint) =
                (finite(polled!(source, get_rim)), finite(polled!(source, get_rim_tint)));
            if let Some(texture) = self.data(TextureParam::RIM) {
                into.surface.extras_mut().rim_map = Some(texture);
            }
        }
        if source.feature(Feature::BACKLIGHT) {
            into.surface.backlight = finite_linear(polled!(source, get_backlight));
            if let Some(texture) = self.data(TextureParam::BACKLIGHT) {
                into.surface.extras_mut().backlight_map = Some(texture);
            }
        }
        into.diffuse = match polled!(source, get_diffuse_mode, "diffuse_mode") {
            DiffuseMode::LAMBERT => Diffuse::Lambert,
            DiffuseMode::LAMBERT_WRAP => Diffuse::Wrap,
            DiffuseMode::TOON => Diffuse::Toon,
            _ => Diffuse::Burley,
        };
        into.gloss = match polled!(source, get_specular_mode, "specular_mode") {
            SpecularMode::TOON => Gloss::Toon,
            SpecularMode::DISABLED => Gloss::Off,
            _ => Gloss::Ggx,
        };
        into.takes_shadows = !source.flag(Flags::DONT_RECEIVE_SHADOWS);
        into.takes_ambient = !source.flag(Flags::DISABLE_AMBIENT_LIGHT);
    }

    fn read_emission(&mut self, into: &mut Material) {
        let source = self.material;
        if !source.feature(Feature::EMISSION) {
            return;
        }
        let nits = if self.context.has_physical_units { polled!(source, get_emission_intensity) } else { 1.0 };
        let energy = finite(polled!(source, get_emission_energy_multiplier) * nits);
        let color = (finite_linear(polled!(source, get_emission)) * energy).map(finite);
        // A missing texture is black.
        let (emission, weights) = match polled!(source, get_emission_operator, "emission_operator") {
            EmissionOperator::MULTIPLY => (Vec3::ZERO, color),
            _ => (color, Vec3::splat(energy)),
        };
        into.surface.emission = emission;
        into.surface.emission_map = self.map(TextureParam::EMISSION, TexelMeaning::COLOR, || weights);
        if let Some(map) = into.surface.emission_map.take_if(|_| source.flag(Flags::EMISSION_ON_UV2)) {
            into.surface.extras_mut().emission_on_uv2 = Some(map);
        }
    }

    fn map<W>(&mut self, slot: TextureParam, meaning: TexelMeaning, weights: impl FnOnce() -> W) -> Option<Map<W>> {
        let texture = self.context.texture(&self.material.signalled.get_texture(slot)?, meaning, self.user)?;
        Some(Map { texture, weights: weights() })
    }

    fn data(&mut self, slot: TextureParam) -> Option<Arc<Texture>> {
        self.map(slot, TexelMeaning::Data, || ()).map(|map| map.texture)
    }

    fn loader(&mut self) -> Loader<'_> {
        Loader { user: self.user, context: self.context }
    }

    fn ignore(&mut self, name: &'static str) {
        self.ignored.push(name);
    }
}
