use std::sync::Arc;

use geodesic_scene::{Cull, Mapping, Material, Sampler, Texels, Texture};
use glam::Vec3;
use godot::classes::base_material_3d::{CullMode, Feature, Flags, ShadingMode, TextureFilter, TextureParam};
use godot::classes::image::Format;
use godot::classes::{BaseMaterial3D, Image, Texture2D};
use godot::prelude::*;

use crate::convert::{linear, plain_copy, vec3};
use crate::watch::ResourceCache;

/// `None` for a texture that has no picture yet.
pub type Textures = ResourceCache<Option<Arc<Texture>>>;

/// Editing a material emits no signal, so each one in use is read at every capture.
pub fn material(material: &Gd<BaseMaterial3D>, textures: &mut Textures) -> Material {
    let is_emissive = material.get_feature(Feature::EMISSION);
    let is_blocky = matches!(
        material.get_texture_filter(),
        TextureFilter::NEAREST | TextureFilter::NEAREST_WITH_MIPMAPS | TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC
    );
    Material {
        albedo: linear(material.get_albedo()),
        albedo_texture: texture(material.get_texture(TextureParam::ALBEDO), textures),
        sampler: Sampler {
            repeat: material.get_flag(Flags::USE_TEXTURE_REPEAT),
            smooth: !is_blocky,
            ..Sampler::TRILINEAR
        },
        mapping: Mapping::Uv,
        uv_scale: vec3(material.get_uv1_scale()),
        uv_offset: vec3(material.get_uv1_offset()),
        emission: if is_emissive {
            linear(material.get_emission()) * material.get_emission_energy_multiplier()
        } else {
            Vec3::ZERO
        },
        unshaded: material.get_shading_mode() == ShadingMode::UNSHADED,
        cull: match material.get_cull_mode() {
            CullMode::FRONT => Cull::Front,
            CullMode::DISABLED => Cull::Disabled,
            _ => Cull::Back,
        },
        ..Material::matte(Vec3::ONE)
    }
}

pub fn texture(texture: Option<Gd<Texture2D>>, textures: &mut Textures) -> Option<Arc<Texture>> {
    let texture = texture?;
    textures.get(&texture, || {
        let _span = tracing::info_span!("read_texture").entered();
        let read = read_image(&texture.get_image().filter(|image| !image.is_empty())?);
        if read.is_none() {
            tracing::warn!("The texture \"{}\" cannot be decompressed, so the film leaves it out.", texture.get_path());
        }
        read.map(Arc::new)
    })
}

fn read_image(original: &Gd<Image>) -> Option<Texture> {
    let mut image = plain_copy(original)?;
    let is_hdr = (Format::RF.ord()..=Format::RGBE9995.ord()).contains(&image.get_format().ord());
    image.convert(if is_hdr { Format::RGBAF } else { Format::RGBA8 });
    let data = image.get_data();
    let texels = if is_hdr {
        Texels::Linear(bytemuck::try_cast_slice(data.as_slice()).ok()?.to_vec())
    } else {
        Texels::Srgb(bytemuck::try_cast_slice(data.as_slice()).ok()?.to_vec())
    };
    Texture::new(image.get_width() as u32, image.get_height() as u32, texels).ok()
}
