//! Fog volumes and their materials.

use geodesic_geometry::{PlacementError, finite};
use geodesic_material::{BoundShader, FogShape, FogVolume, Hashed, VolumeTexture};
use geodesic_shader::ShaderType;
use glam::{IVec3, Vec3};
use godot::classes::image::Format;
use godot::classes::rendering_server::FogVolumeShape;
use godot::classes::{self, FogMaterial, ShaderMaterial, Texture3D};
use godot::prelude::*;

use crate::capture::geometry::SceneWriter;
use crate::capture::shader_binding::{ShaderFailure, binding_of};
use crate::capture::stand_in::chosen_stand_in;
use crate::capture::textures::slices_of;
use crate::engine::convert::{finite_linear, uncompressed_copy, vec3};
use crate::engine::describe::describe_object;
use crate::engine::enums::read_enum;
use crate::engine::shader_time;
use crate::engine::watch::ResourceCache;

/// The most texels in a density texture.
const MOST_TEXELS: f64 = (1 << 26) as f64;

#[derive(Default)]
pub struct FogVolumes {
    textures: ResourceCache<Option<Hashed<VolumeTexture<f32>>>>,
}

impl FogVolumes {
    /// `None` if it has a shader that cannot be run, and no stand-in for that.
    pub fn read(
        &mut self,
        writer: &mut SceneWriter,
        node: &Gd<classes::FogVolume>,
    ) -> Result<Option<FogVolume>, PlacementError> {
        let plain = FogVolume {
            placement: writer.placement(&node.clone().upcast())?,
            shape: match read_enum(node, "shape", || node.get_shape()) {
                FogVolumeShape::ELLIPSOID => FogShape::Ellipsoid,
                FogVolumeShape::CONE => FogShape::Cone,
                FogVolumeShape::CYLINDER => FogShape::Cylinder,
                FogVolumeShape::WORLD => FogShape::World,
                _ => FogShape::Box,
            },
            half_size: (vec3(node.get_size()) / 2.0).map(finite),
            density: 1.0,
            albedo: Vec3::ONE,
            emission: Vec3::ZERO,
            height_falloff: 0.0,
            edge_fade: 0.0,
            density_texture: None,
            seen_by: node.get_layer_mask(),
            shader: None,
        };
        let Some(given) = node.get_material() else { return Ok(Some(plain)) };
        let stand_in = || chosen_stand_in(node.upcast_ref()).or_else(|| chosen_stand_in(given.upcast_ref()));
        let Some(material) = given.clone().try_cast::<FogMaterial>().ok().or_else(stand_in) else {
            let shaded = given.try_cast::<ShaderMaterial>().map_err(|_| ShaderFailure::Unfit);
            let binding = shaded.and_then(|it| binding_of(&it, ShaderType::Fog, writer.context));
            let binding =
                binding.inspect_err(|failure| failure.note(node, "no fog there", "FogMaterial", writer.context));
            return Ok(binding
                .ok()
                .map(|it| FogVolume { shader: Some(BoundShader::new(it, shader_time::now())), ..plain }));
        };
        let (omissions, name) = (&mut writer.context.omissions, || describe_object(node.clone().upcast()));
        let density_texture = material.get_density_texture().and_then(|texture| {
            let read = self.textures.get(&texture, || read_densities(&texture).map(Hashed::new));
            if read.is_none() {
                let texture = describe_object(texture.upcast());
                omissions.note_missing(&texture, || {
                    format!("The film draws {} without its texture: {texture} has no picture that can be read.", name())
                });
            }
            read
        });
        Ok(Some(FogVolume {
            density: finite(material.get_density()),
            albedo: finite_linear(material.get_albedo()),
            emission: finite_linear(material.get_emission()),
            height_falloff: finite(material.get_height_falloff()),
            edge_fade: finite(material.get_edge_fade()),
            density_texture,
            ..plain
        }))
    }

    pub fn forget_freed(&mut self) {
        self.textures.forget_freed();
    }
}

fn read_densities(texture: &Gd<Texture3D>) -> Option<VolumeTexture<f32>> {
    let size = IVec3::new(texture.get_width(), texture.get_height(), texture.get_depth()).as_uvec3();
    let mut texels = Vec::new();
    for slice in (size.as_dvec3().element_product() <= MOST_TEXELS).then(|| slices_of(texture))?? {
        let mut image = uncompressed_copy(&slice)?;
        image.convert(Format::RF);
        texels.extend(image.get_data().to_float32_array().as_slice().iter().copied().map(finite));
    }
    VolumeTexture::new(size, texels)
}
