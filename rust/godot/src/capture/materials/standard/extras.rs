//! The features that most standard materials lack.

use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::finite;
use geodesic_material::{
    Anisotropy, Clearcoat, Detail, DistanceField, HeightMap, Mapping, Material, Subsurface, Transmittance, UvSet,
};
use glam::{Vec2, Vec3};
use godot::classes::base_material_3d::{Feature, Flags, TextureParam};

use super::{MaterialReader, blend};
use crate::capture::materials::polled::polled;
use crate::engine::convert::{linear_rgba, vec3};
use crate::engine::enums::read_enum;

impl MaterialReader<'_> {
    pub(super) fn read_extras(&mut self, into: &mut Material) {
        let (source, surface) = (self.material, &mut into.surface);
        let is_triplanar = || source.signalled.get_flag(Flags::UV1_USE_TRIPLANAR);
        if source.feature(Feature::DETAIL) {
            surface.extras_mut().detail = Some(self.detail());
        }
        if source.feature(Feature::HEIGHT_MAPPING) && !is_triplanar() {
            surface.extras_mut().height_map = Some(self.height_map());
        }
        if source.flag(Flags::ALBEDO_TEXTURE_MSDF) && !is_triplanar() {
            let (range, outline) = (polled!(source, get_msdf_pixel_range), polled!(source, get_msdf_outline_size));
            surface.extras_mut().distance_field = Some(DistanceField::new(finite(range), finite(outline)));
            surface.albedo_texture = self.data(TextureParam::ALBEDO);
        }
        if !into.unshaded && source.feature(Feature::CLEARCOAT) {
            let (amount, roughness) =
                (finite(polled!(source, get_clearcoat)), finite(polled!(source, get_clearcoat_roughness)));
            surface.extras_mut().clearcoat =
                Some(Clearcoat { amount, roughness, map: self.data(TextureParam::CLEARCOAT) });
        }
        if !into.unshaded && source.feature(Feature::ANISOTROPY) {
            let amount = finite(polled!(source, get_anisotropy)).clamp(-1.0, 1.0);
            surface.extras_mut().anisotropy = Some(Anisotropy { amount, flow_map: self.data(TextureParam::FLOWMAP) });
        }
        if !into.unshaded && source.feature(Feature::SUBSURFACE_SCATTERING) {
            surface.extras_mut().subsurface = Some(self.subsurface());
        }
        if surface.extras.is_some() {
            surface.extras_mut().uv2 = self.uv2();
        }
    }

    fn detail(&mut self) -> Detail {
        let has_normal_map = self.material.feature(Feature::NORMAL_MAPPING);
        Detail {
            albedo: self.map(TextureParam::DETAIL_ALBEDO, TexelMeaning::COLOR, || ()).map(|map| map.texture),
            normal: self.data(TextureParam::DETAIL_NORMAL),
            normal_scale: if has_normal_map { finite(polled!(self.material, get_normal_scale)) } else { 1.0 },
            mask: self.data(TextureParam::DETAIL_MASK),
            blend: blend(polled!(self.material, get_detail_blend_mode, "detail_blend_mode")),
            is_on_uv2: self.material.property("detail_uv_layer") != 0,
        }
    }

    fn height_map(&mut self) -> HeightMap {
        let source = self.material;
        let sign = |property| if source.property(property) != 0 { -1.0 } else { 1.0 };
        let flips = Vec2::new(sign("heightmap_flip_tangent"), sign("heightmap_flip_binormal"));
        HeightMap {
            texture: self.data(TextureParam::HEIGHTMAP),
            is_inverted: source.flag(Flags::INVERT_HEIGHTMAP),
            reach: flips * 0.01 * finite(polled!(source, get_heightmap_scale)),
            layers: source.signalled.is_heightmap_deep_parallax_enabled().then(|| {
                let fewest = polled!(source, get_heightmap_deep_parallax_min_layers);
                [fewest as f32, polled!(source, get_heightmap_deep_parallax_max_layers) as f32]
            }),
        }
    }

    fn subsurface(&mut self) -> Subsurface {
        let source = self.material;
        Subsurface {
            strength: finite(polled!(source, get_subsurface_scattering_strength)).clamp(0.0, 1.0),
            map: self.data(TextureParam::SUBSURFACE_SCATTERING),
            is_skin: source.flag(Flags::SUBSURFACE_MODE_SKIN),
            transmittance: source.feature(Feature::SUBSURFACE_TRANSMITTANCE).then(|| Transmittance {
                color: linear_rgba(polled!(source, get_transmittance_color)),
                map: self.data(TextureParam::SUBSURFACE_TRANSMITTANCE),
                depth: finite(polled!(source, get_transmittance_depth)).clamp(1e-3, 1e6),
                boost: finite(polled!(source, get_transmittance_boost)),
            }),
        }
    }

    /// Godot scales and moves UV2 only where it is triplanar, or is the detail's layer.
    fn uv2(&self) -> UvSet {
        let source = self.material;
        let mapping = match source.signalled.get_flag(Flags::UV2_USE_TRIPLANAR) {
            true => Mapping::Triplanar {
                sharpness: finite(polled!(source, get_uv2_triplanar_blend_sharpness)),
                is_in_world: source.flag(Flags::UV2_USE_WORLD_TRIPLANAR),
            },
            false if source.property("detail_uv_layer") != 0 => Mapping::Uv,
            false => return UvSet::default(),
        };
        let [scale, offset]: [Vec3; 2] =
            [polled!(source, get_uv2_scale), polled!(source, get_uv2_offset)].map(|it| vec3(it).map(finite));
        UvSet { mapping, scale, offset }
    }
}
