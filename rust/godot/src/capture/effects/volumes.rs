//! Decals and reflection probes.

use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::{Placement, PlacementError, finite};
use geodesic_material::{Decal, ProbeAmbient, ProbeView, ReflectionProbe};
use glam::{Affine3A, Vec3};
use godot::classes::decal::DecalTexture;
use godot::classes::reflection_probe::{AmbientMode, UpdateMode};
use godot::classes::{self, RenderingServer};
use godot::prelude::*;

use crate::capture::geometry::SceneWriter;
use crate::engine::convert::{affine, finite_linear, linear_rgba, vec3};
use crate::engine::enums::read_enum;

/// `None` if it paints nothing.
pub fn decal(writer: &mut SceneWriter, node: &Gd<classes::Decal>) -> Result<Option<Decal>, PlacementError> {
    let to_box = Affine3A::from_scale(vec3(node.get_size()) / 2.0);
    let placement = Placement::new(affine(writer.transform(&node.clone().upcast())) * to_box)?;
    let mut texture = |slot, meaning| writer.context.texture(&node.get_texture(slot)?, meaning, node);
    let (albedo, emission) =
        (texture(DecalTexture::ALBEDO, TexelMeaning::SRGB), texture(DecalTexture::EMISSION, TexelMeaning::SRGB));
    let fade = || [node.get_distance_fade_begin(), node.get_distance_fade_length()].map(finite);
    Ok((albedo.is_some() || emission.is_some()).then_some(Decal {
        placement,
        albedo,
        normal: texture(DecalTexture::NORMAL, TexelMeaning::Data),
        orm: texture(DecalTexture::ORM, TexelMeaning::Data),
        emission,
        sampler: writer.context.sampler_from_setting("textures/decals/filter"),
        modulate: linear_rgba(node.get_modulate()),
        emission_energy: finite(node.get_emission_energy()),
        albedo_mix: finite(node.get_albedo_mix()),
        normal_fade: finite(node.get_normal_fade()),
        height_fades: [node.get_lower_fade(), node.get_upper_fade()].map(finite),
        distance_fade: node.is_distance_fade_enabled().then(fade),
        sorting_offset: finite(node.get_sorting_offset()),
        layers: node.get_cull_mask(),
        seen_by: node.get_layer_mask(),
    }))
}

pub fn reflection_probe(
    writer: &SceneWriter,
    node: &Gd<classes::ReflectionProbe>,
) -> Result<ReflectionProbe, PlacementError> {
    let placement = writer.placement(&node.clone().upcast())?;
    let (half_size, offset) =
        ((vec3(node.get_size()) / 2.0).map(finite).max(Vec3::ZERO), vec3(node.get_origin_offset()).map(finite));
    // Godot's picture is a cube, which reaches further along its diagonals.
    let far = finite(node.get_max_distance()).max((half_size + offset.abs()).max_element())
        * placement.stretch().1
        * 3f32.sqrt();
    let view = ProbeView {
        eye: placement.world_from_local().transform_point3(offset),
        far,
        cull_mask: node.get_cull_mask(),
        has_shadows: node.are_shadows_enabled(),
        background: node
            .is_set_as_interior()
            .then(|| finite_linear(RenderingServer::singleton().get_default_clear_color())),
        updates_always: read_enum(node, "update_mode", || node.get_update_mode()) == UpdateMode::ALWAYS,
    };
    let color = || (finite_linear(node.get_ambient_color()) * node.get_ambient_color_energy()).map(finite);
    Ok(ReflectionProbe {
        placement,
        half_size,
        view,
        intensity: finite(node.get_intensity()),
        blend_distance: finite(node.get_blend_distance()),
        has_box_projection: node.is_box_projection_enabled(),
        ambient: match read_enum(node, "ambient_mode", || node.get_ambient_mode()) {
            AmbientMode::DISABLED => ProbeAmbient::Disabled,
            AmbientMode::COLOR => ProbeAmbient::Color(color()),
            _ => ProbeAmbient::FromPicture,
        },
        layers: node.get_reflection_mask(),
        seen_by: node.get_layer_mask(),
    })
}
