//! An `Environment`'s exposure, glow, tone mapping and adjustments, as the settings for post-processing.

mod camera_attributes;
mod textures;

pub use camera_attributes::depth_of_field;
use geodesic_postprocess::{Adjustments, Blend, Glow, Grade, ToneMapper};
use godot::classes::environment::{self, GlowBlendMode};
use godot::classes::{Camera3D, Environment, ProjectSettings};
use godot::prelude::*;
pub use textures::release;

use crate::engine::enums::read_enum;

/// The camera's own, or else its world's.
pub fn environment_of(camera: &Gd<Camera3D>) -> Option<Gd<Environment>> {
    camera.get_environment().or_else(|| {
        let world = camera.is_inside_tree().then(|| camera.get_world_3d())??;
        world.get_environment().or_else(|| world.get_fallback_environment())
    })
}

/// How Godot would grade this camera's picture. Main thread only. Reading a texture may run its script.
pub fn grade_of(camera: &Gd<Camera3D>) -> Grade {
    let plain = Grade { auto_exposure: camera_attributes::auto_exposure(camera), ..Grade::default() };
    let Some(environment) = environment_of(camera) else { return plain };
    let grade = Grade {
        exposure: environment.get_tonemap_exposure(),
        tone_mapper: tone_mapper(&environment),
        glow: environment.is_glow_enabled().then(|| glow(&environment)),
        adjustments: environment.is_adjustment_enabled().then(|| Adjustments {
            brightness: environment.get_adjustment_brightness(),
            contrast: environment.get_adjustment_contrast(),
            saturation: environment.get_adjustment_saturation(),
            correction: environment.get_adjustment_color_correction().and_then(textures::correction),
        }),
        ..plain
    };
    // A grade that held NaN would never equal the one before.
    grade.sanitized()
}

fn tone_mapper(environment: &Gd<Environment>) -> ToneMapper {
    let white = environment.get_tonemap_white();
    let newer = |property: &str, otherwise| environment.get(property).try_to().unwrap_or(otherwise);
    match read_enum(environment, "tonemap_mode", || environment.get_tonemapper()) {
        environment::ToneMapper::REINHARDT => ToneMapper::Reinhard { white },
        environment::ToneMapper::FILMIC => ToneMapper::Filmic { white },
        environment::ToneMapper::ACES => ToneMapper::Aces { white },
        environment::ToneMapper::AGX => ToneMapper::Agx {
            white: newer("tonemap_agx_white", ToneMapper::AGX_WHITE),
            contrast: newer("tonemap_agx_contrast", ToneMapper::AGX_CONTRAST),
        },
        _ => ToneMapper::Linear,
    }
}

fn glow(environment: &Gd<Environment>) -> Glow {
    let upscale_mode =
        ProjectSettings::singleton().get_setting_with_override("rendering/environment/glow/upscale_mode");
    Glow {
        levels: std::array::from_fn(|level| environment.get_glow_level(level as i32)),
        is_normalized: environment.is_glow_normalized(),
        intensity: environment.get_glow_intensity(),
        strength: environment.get_glow_strength(),
        mix: environment.get_glow_mix(),
        bloom: environment.get_glow_bloom(),
        blend: match read_enum(environment, "glow_blend_mode", || environment.get_glow_blend_mode()) {
            GlowBlendMode::ADDITIVE => Blend::Add,
            GlowBlendMode::SCREEN => Blend::Screen,
            GlowBlendMode::SOFTLIGHT => Blend::SoftLight,
            GlowBlendMode::MIX => Blend::Mix,
            _ => Blend::Replace,
        },
        threshold: environment.get_glow_hdr_bleed_threshold(),
        ramp: environment.get_glow_hdr_bleed_scale(),
        cap: environment.get_glow_hdr_luminance_cap(),
        map: environment.get_glow_map().and_then(textures::glow_map),
        map_strength: environment.get_glow_map_strength(),
        is_bicubic: upscale_mode.try_to::<i64>().ok() != Some(0),
    }
}
