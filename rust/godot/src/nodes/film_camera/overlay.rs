//! Shows a hybrid picture inside Godot's own 3D pass, so that one tone mapping and one glow cover both.

use std::sync::atomic::{AtomicU32, Ordering};

use geodesic_geometry::Aabb3;
use geodesic_postprocess::{Alpha, Grade, ToneMapper};
use geodesic_render::{Background, LiveFrame, Overlay as OverlayData};
use geodesic_scene::{Camera, Projection, Untraced};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::image::Format;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{Camera3D, Material, QuadMesh, RenderingServer, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::image_buffer::StreamedTexture;
use crate::engine::classes;
use crate::engine::convert::{affine, transform, vec3, vector2, vector3};
use crate::engine::error::AnyError;
use crate::engine::spatial_shader::spatial_material;

/// As in the shader.
const MAX_UNTRACED: usize = 16;

/// The render layers that overlays have taken. Users have the first twenty, and no camera sees the rest unless told to.
static LAYERS: AtomicU32 = AtomicU32::new((1 << 20) - 1);

pub struct Overlay {
    /// The one render layer that only its camera sees.
    layer: u32,
    instance: Rid,
    mesh: Gd<QuadMesh>,
    /// One, or two for a transparent viewport: see the shader.
    passes: Vec<Gd<ShaderMaterial>>,
    guide: StreamedTexture,
    inverse_tone_map: StreamedTexture,
    /// The camera that took the picture, what it could not trace, and its grade. `None` while there is nothing to show.
    source_view: Option<(Camera, Vec<Aabb3>, Grade)>,
    is_shown: bool,
}

impl Overlay {
    /// `None` when every spare render layer is in use, or Godot was built without its mesh.
    pub fn new() -> Option<Self> {
        if !classes::has::<QuadMesh>("the hybrid mode") {
            return None;
        }
        let claim = |taken: u32| taken.checked_add(1).map(|next| taken | next);
        let taken = LAYERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).ok()?;
        let layer = !taken & (taken + 1);

        let mut mesh = QuadMesh::new_gd();
        mesh.set_size(Vector2::splat(2.0));

        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.instance_set_base(instance, mesh.get_rid());
        server.instance_set_layer_mask(instance, layer);
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        server.instance_geometry_set_flag(instance, InstanceFlags::IGNORE_OCCLUSION_CULLING, true);
        server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
        let (passes, guide, inverse_tone_map) = Default::default();
        Some(Self { layer, instance, mesh, passes, guide, inverse_tone_map, source_view: None, is_shown: false })
    }

    fn choose_passes(&mut self, alpha: Alpha) {
        let defines: &[&str] = if alpha == Alpha::Opaque { &[""] } else { &["#define ERASES\n", "#define FILLS\n"] };
        if self.passes.len() == defines.len() {
            return;
        }
        self.passes.clear();
        for (priority, define) in (Material::RENDER_PRIORITY_MIN..).zip(defines) {
            let code = format!("{define}{}", include_str!("overlay.gdshader"));
            let code = code.replace("#include \"raster.gdshaderinc\"", include_str!("raster.gdshaderinc"));
            let mut pass = spatial_material(&code);
            pass.set_render_priority(priority);
            match self.passes.last_mut() {
                Some(before) => before.set_next_pass(&pass),
                None => self.mesh.set_material(&pass),
            }
            self.passes.push(pass);
        }
    }

    fn set_parameters(&mut self, parameters: &[(&str, Variant)]) {
        for pass in &mut self.passes {
            parameters.iter().for_each(|(name, value)| pass.set_shader_parameter(*name, value));
        }
    }

    /// Takes a new frame, whose pixels are in `film`.
    pub fn load(
        &mut self,
        frame: &LiveFrame<'_>,
        data: &OverlayData<'_>,
        film: &Gd<Texture2D>,
    ) -> Result<(), AnyError> {
        self.source_view = None;
        let (request, region) = (&frame.live_request.request, frame.stats.region);
        if frame.pixels.is_empty() {
            return Ok(());
        }
        let (camera, size) = (request.camera, frame.size.as_vec2());
        let window = camera.window_size * Vec2::new(1.0, -1.0);
        let offset = size / 2.0 - camera.window_center * size / window - region.corner.as_vec2();
        let guide = self.guide.load(region.size, Format::RGBAF, data.guide)?.to_variant();
        let inverse_tone_map = self.inverse_tone_map.load(
            [data.inverse_tone_map.len() as u32, 1].into(),
            Format::RF,
            data.inverse_tone_map,
        )?;
        let parameters = [
            ("film", film.to_variant()),
            ("guide", guide),
            ("inverse_tone_map", inverse_tone_map.to_variant()),
            ("is_parallel", (camera.projection == Projection::Orthogonal).to_variant()),
            ("pixel_from_window", Vector4::new(size.x / window.x, size.y / window.y, offset.x, offset.y).to_variant()),
            ("window_size", vector2(window).to_variant()),
            ("focus", data.focus.to_variant()),
            ("has_canvas", (request.settings.background == Background::Canvas).to_variant()),
        ];
        self.choose_passes(frame.live_request.grade.alpha);
        self.set_parameters(&parameters);

        let untraced = Untraced::nearest(request.scene.untraced.iter(), &camera, MAX_UNTRACED);
        self.source_view = Some((camera, untraced, frame.live_request.grade.clone()));
        Ok(())
    }

    /// Lines the picture up with the camera as it is now.
    pub fn show(&mut self, node: &Camera3D) {
        let (Some((camera, untraced, grade)), Some(world)) = (&self.source_view, node.get_world_3d()) else {
            return self.hide(node);
        };
        let view = node.get_camera_transform();
        let eye = vec3(view.origin);
        let film_from_world = Affine3A::from_mat3_translation(camera.axes, camera.eye - eye).inverse();
        let film_from_view =
            transform(&(film_from_world * Affine3A { translation: Vec3::ZERO.into(), ..affine(view) }));
        let corners = |corner: fn(&Aabb3) -> Vec3| -> PackedVector3Array {
            untraced.iter().map(|it| vector3(corner(it) - eye)).collect()
        };
        let parameters = [
            ("film_from_view", film_from_view.to_variant()),
            ("untraced_count", (untraced.len() as i32).to_variant()),
            ("untraced_min", corners(|it| it.min).to_variant()),
            ("untraced_max", corners(|it| it.max).to_variant()),
            ("exposure", grade.exposure.max(1e-6).to_variant()),
            ("is_toned", is_toned_early(node, grade).to_variant()),
        ];
        self.set_parameters(&parameters);

        let mut server = RenderingServer::singleton();
        // Its corners are the screen's wherever it is, so its box need only be in view.
        let reach = Vector3::splat(node.get_far() + node.get_size());
        server.instance_set_custom_aabb(self.instance, Aabb::new(view.origin - reach, 2.0 * reach));
        server.instance_set_scenario(self.instance, world.get_scenario());
        // On the server alone, so that the camera's own property stays the user's.
        server.camera_set_cull_mask(node.get_camera_rid(), node.get_cull_mask() | self.layer);
        self.is_shown = true;
    }

    pub fn hide(&mut self, node: &Camera3D) {
        if std::mem::take(&mut self.is_shown) {
            let mut server = RenderingServer::singleton();
            server.instance_set_scenario(self.instance, Rid::Invalid);
            server.camera_set_cull_mask(node.get_camera_rid(), node.get_cull_mask());
        }
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
        LAYERS.fetch_and(!self.layer, Ordering::Relaxed);
    }
}

/// Compatibility tone maps each surface as it draws it, unless something calls for a pass over the whole picture.
fn is_toned_early(camera: &Camera3D, grade: &Grade) -> bool {
    let is_scaled = || camera.get_viewport().is_some_and(|viewport| viewport.get_scaling_3d_scale() != 1.0);
    let environment = || camera.get_environment().or_else(|| camera.get_world_3d()?.get_environment());
    let has_pass =
        || environment().is_some_and(|it| it.is_glow_enabled() || it.is_ssao_enabled() || it.is_adjustment_enabled());
    grade.tone_mapper != ToneMapper::Linear && !is_scaled() && !has_pass()
}
