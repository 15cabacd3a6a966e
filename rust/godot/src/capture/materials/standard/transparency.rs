//! A standard material's transparency, blending, fades and refraction.

use geodesic_capture::material::{AlphaMode, TexelMeaning};
use geodesic_geometry::finite;
use geodesic_material::{Blend, Coverage, Cull, Fade, Material, Refraction};
use godot::classes::base_material_3d::{DepthDrawMode, DistanceFadeMode, Feature, Flags, TextureParam, Transparency};

use super::{MaterialReader, blend, weights};
use crate::capture::materials::loader::MaterialDesc;
use crate::capture::materials::polled::polled;
use crate::engine::enums::read_enum;

/// The refractive index is 1, plus this for each unit of `refraction_scale`. So Godot's default gives glass.
const INDEX_PER_SCALE: f32 = 10.0;

impl MaterialReader<'_> {
    pub(super) fn read_transparency(&mut self, desc: &mut MaterialDesc) {
        let source = self.material;
        let blend = blend(polled!(source, get_blend_mode, "blend_mode"));
        let (refracts, is_on_top) = (source.feature(Feature::REFRACTION), source.flag(Flags::DISABLE_DEPTH_TEST));
        if refracts && blend == Blend::Mix && !is_on_top {
            desc.material.surface.extras_mut().refraction = Some(self.refraction());
            desc.material.coverage = Coverage::Refractive;
            return;
        }
        let fade_mode = read_enum(source.signalled, "distance_fade_mode", || source.signalled.get_distance_fade());
        let fade = self.fade(fade_mode);
        let fades =
            || refracts || fade.is_some_and(|it| it.proximity.is_some()) || fade_mode == DistanceFadeMode::PIXEL_ALPHA;
        let has_depth =
            polled!(source, get_depth_draw_mode, "depth_draw_mode") != DepthDrawMode::DISABLED && !is_on_top;
        let alpha_mode = match read_enum(source.signalled, "transparency", || source.signalled.get_transparency()) {
            Transparency::DISABLED => AlphaMode::Disabled,
            Transparency::ALPHA_SCISSOR => AlphaMode::Scissor,
            Transparency::ALPHA_HASH => AlphaMode::Hash,
            Transparency::ALPHA_DEPTH_PRE_PASS => AlphaMode::DepthPrePass,
            _ => AlphaMode::Blend,
        };
        (desc.material.fade, desc.material.is_on_top) = (fade, is_on_top);
        desc.material.coverage =
            alpha_mode.coverage(blend, has_depth, || polled!(source, get_alpha_scissor_threshold), fades);
        // A dithered fade becomes its mean, and still casts a shadow.
        let blended =
            |alpha| Coverage::Blended { blend, shadow_from: (has_depth && blend == Blend::Mix).then_some(alpha) };
        match desc.material.coverage {
            Coverage::Opaque if blend != Blend::Mix || !has_depth || fade.is_some() => {
                desc.material = desc.as_blended(blended(0.0), &mut self.loader());
            }
            Coverage::Cutout(threshold) if is_on_top || fade.is_some() => desc.material.coverage = blended(threshold),
            _ => {}
        }
        if source.signalled.get_flag(Flags::USE_SHADOW_TO_OPACITY) {
            self.ignore("a material's shadow_to_opacity");
            desc.material = Material::invisible();
        }
        if matches!(desc.material.coverage, Coverage::Blended { .. }) && self.reads_stencil() {
            self.ignore("a material's stencil_mode");
            // Godot's outline is the grown mesh wherever the mesh itself is not, and its far side is nearly that.
            match desc.grow > 0.0 {
                true => desc.material.cull = Cull::Front,
                false => desc.material = Material::invisible(),
            }
        }
    }

    fn reads_stencil(&self) -> bool {
        self.material.signalled.get("stencil_mode").booleanize() && self.material.property("stencil_flags") & 1 != 0
    }

    fn refraction(&mut self) -> Refraction {
        let source = self.material;
        let channel = || weights(polled!(source, get_refraction_texture_channel, "refraction_texture_channel"));
        Refraction {
            excess: finite(polled!(source, get_refraction)).abs().min(1.0) * INDEX_PER_SCALE,
            map: self.map(TextureParam::REFRACTION, TexelMeaning::Data, channel),
        }
    }

    fn fade(&self, mode: DistanceFadeMode) -> Option<Fade> {
        let source = self.material;
        let distances = (mode != DistanceFadeMode::DISABLED).then(|| {
            [polled!(source, get_distance_fade_min_distance), polled!(source, get_distance_fade_max_distance)]
                .map(finite)
        });
        let proximity =
            source.signalled.is_proximity_fade_enabled().then(|| finite(polled!(source, get_proximity_fade_distance)));
        (distances.is_some() || proximity.is_some()).then_some(Fade {
            distances,
            is_by_origin: mode == DistanceFadeMode::OBJECT_DITHER,
            proximity,
        })
    }
}
