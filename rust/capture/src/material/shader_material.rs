//! What a spatial shader's render modes, and the built-ins that it names, make of its material.

use std::sync::Arc;

use geodesic_material::{Blend, BoundShader, Coverage, Cull, Diffuse, Gloss, Material, ShaderBinding, ShaderSurface};
use geodesic_shader::ShaderSource;

use super::alpha_mode::PRE_PASS_SHADOW;

/// What Godot draws otherwise than the film, by the mode or built-in that asks for it.
const IGNORED_MODES: [(&str, &str); 4] = [
    ("stencil_read", "a shader's stencil_mode"),
    ("shadow_to_opacity", "a shader's shadow_to_opacity"),
    ("depth_test_inverted", "a shader's depth_test_inverted"),
    ("particle_trails", "a shader's particle_trails"),
];
const IGNORED_BUILTINS: [(&str, &str); 3] = [
    ("DEPTH", "a shader's DEPTH"),
    ("LIGHT_VERTEX", "a shader's LIGHT_VERTEX"),
    ("BENT_NORMAL_MAP", "a shader's BENT_NORMAL_MAP"),
];

/// With the names of what the film leaves out of it.
pub fn shader_material(binding: Arc<ShaderBinding>, render_priority: i32) -> (Material, Vec<&'static str>) {
    let surface = ShaderSurface::new(BoundShader::new(binding.clone(), 0.0));
    let (source, has) = (&binding.shader.source, |mode| binding.shader.source.has_mode(mode));
    let modes = IGNORED_MODES.iter().filter(|(mode, _)| has(mode));
    let ignored =
        modes.chain(IGNORED_BUILTINS.iter().filter(|(name, _)| source.uses(name))).map(|(_, it)| *it).collect();
    // Each of these would hide what it is drawn over.
    if ["stencil_read", "shadow_to_opacity", "depth_test_inverted"].into_iter().any(has) {
        return (Material::invisible(), ignored);
    }
    let diffuse =
        [("diffuse_burley", Diffuse::Burley), ("diffuse_lambert_wrap", Diffuse::Wrap), ("diffuse_toon", Diffuse::Toon)];
    let material = Material {
        diffuse: chosen(source, &diffuse, Diffuse::Lambert),
        gloss: chosen(source, &[("specular_toon", Gloss::Toon), ("specular_disabled", Gloss::Off)], Gloss::Ggx),
        cull: chosen(source, &[("cull_front", Cull::Front), ("cull_disabled", Cull::Disabled)], Cull::Back),
        coverage: coverage(source, surface.reads_screen),
        rank: render_priority,
        is_on_top: has("depth_test_disabled"),
        unshaded: has("unshaded"),
        takes_shadows: !has("shadows_disabled"),
        takes_ambient: !has("ambient_light_disabled"),
        takes_fog: !has("fog_disabled"),
        shader_surface: Some(Arc::new(surface)),
        ..Material::default()
    };
    (material, ignored)
}

fn chosen<T: Copy>(source: &ShaderSource, choices: &[(&str, T)], otherwise: T) -> T {
    choices.iter().find(|(mode, _)| source.has_mode(mode)).map_or(otherwise, |(_, choice)| *choice)
}

/// A shader's alpha is negative where it is discarded, and 1 where it passes its scissor.
fn coverage(source: &ShaderSource, reads_screen: bool) -> Coverage {
    let blends = [
        ("blend_add", Blend::Add),
        ("blend_sub", Blend::Subtract),
        ("blend_mul", Blend::Multiply),
        ("blend_premul_alpha", Blend::Premultiplied),
    ];
    let (blend, has_scissor) = (chosen(source, &blends, Blend::Mix), source.uses("ALPHA_SCISSOR_THRESHOLD"));
    let has_depth = !source.has_mode("depth_draw_never") && !source.has_mode("depth_test_disabled");
    let is_plain = blend == Blend::Mix && has_depth && !reads_screen;
    if is_plain && (has_scissor || !source.uses("ALPHA")) {
        let has_holes = has_scissor || source.uses("discard") || source.has_mode("wireframe");
        return if has_holes { Coverage::Cutout(0.0) } else { Coverage::Opaque };
    }
    // A hash becomes the mean of what it lets through.
    let hashed = (is_plain && source.uses("ALPHA_HASH_SCALE")).then_some(0.5);
    let shadow_from = hashed.or((has_depth && source.has_mode("depth_prepass_alpha")).then_some(PRE_PASS_SHADOW));
    Coverage::Blended { blend, shadow_from }
}
