//! Shows the live picture over a background that only Godot can draw: Canvas, Keep or Camera Feed.
//!
//! Godot blends its 3D picture with that in linear light, and then tone maps both. So the picture is drawn in
//! Godot's 3D pass, as one quad, by a camera on the server that sees nothing else.

use std::sync::atomic::{AtomicU16, Ordering};

use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{Camera3D, QuadMesh, RenderingServer, ShaderMaterial, Viewport};
use godot::prelude::*;

use super::renderer_state::FullPicture;
use crate::capture::grade::environment_of;
use crate::engine::classes;
use crate::engine::spatial_shader::spatial_material;

/// Each quad has a place of its own, far below the game, on a render layer that the editor does not offer.
const LAYER: u32 = 1 << 31;
const DEPTH: f32 = 1e6;
const SPACING: f32 = 16.0;
static PLACES: AtomicU16 = AtomicU16::new(0);

pub struct OverCanvas {
    camera: Rid,
    /// Plain ones, since the world's depth of field would take the quad for the whole scene.
    attributes: Rid,
    instance: Rid,
    _mesh: Gd<QuadMesh>,
    material: Gd<ShaderMaterial>,
    /// The viewport that has this camera in place of its own.
    viewport: Option<Gd<Viewport>>,
    replaced: Rid,
}

impl OverCanvas {
    pub fn is_available() -> bool {
        classes::has::<QuadMesh>("a Canvas, Keep or Camera Feed background behind a film")
    }

    pub fn new() -> Self {
        let (material, mut mesh) = (spatial_material(include_str!("over_canvas.gdshader")), QuadMesh::new_gd());
        mesh.set_material(&material);
        let place = Vector3::new(0.0, -DEPTH - SPACING * f32::from(PLACES.fetch_add(1, Ordering::Relaxed)), 0.0);

        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.instance_set_base(instance, mesh.get_rid());
        server.instance_set_layer_mask(instance, LAYER);
        server.instance_set_custom_aabb(instance, Aabb::new(place - Vector3::splat(2.0), Vector3::splat(4.0)));
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        server.instance_geometry_set_flag(instance, InstanceFlags::IGNORE_OCCLUSION_CULLING, true);
        server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);

        let (camera, attributes) = (server.camera_create(), server.camera_attributes_create());
        server.camera_set_orthogonal(camera, 1.0, 0.5, 2.0);
        server.camera_set_transform(camera, Transform3D::IDENTITY.translated(place));
        server.camera_set_cull_mask(camera, LAYER);
        server.camera_set_camera_attributes(camera, attributes);
        Self { camera, attributes, instance, _mesh: mesh, material, viewport: None, replaced: Rid::Invalid }
    }

    pub fn show(&mut self, node: &Gd<Camera3D>, viewport: Gd<Viewport>, picture: &FullPicture) {
        if self.viewport.as_ref().is_some_and(|last| last.instance_id_unchecked() != viewport.instance_id()) {
            self.hide();
        }
        self.material.set_shader_parameter("film", &picture.texture.to_variant());
        self.material.set_shader_parameter("aspect", &picture.aspect.to_variant());
        let mut server = RenderingServer::singleton();
        let scenario = viewport.find_world_3d().map_or(Rid::Invalid, |world| world.get_scenario());
        server.instance_set_scenario(self.instance, scenario);
        server.camera_set_environment(self.camera, environment_of(node).map_or(Rid::Invalid, |it| it.get_rid()));
        server.viewport_attach_camera(viewport.get_viewport_rid(), self.camera);
        self.replaced = own_camera(&viewport);
        self.viewport = Some(viewport);
    }

    pub fn hide(&mut self) {
        let Some(viewport) = self.viewport.take() else { return };
        let mut server = RenderingServer::singleton();
        server.instance_set_scenario(self.instance, Rid::Invalid);
        // A camera that has become current meanwhile has been attached already.
        if viewport.is_instance_valid() && own_camera(&viewport) == self.replaced {
            server.viewport_attach_camera(viewport.get_viewport_rid(), self.replaced);
        }
    }
}

fn own_camera(viewport: &Viewport) -> Rid {
    viewport.get_camera_3d().map_or(Rid::Invalid, |camera| camera.get_camera_rid())
}

impl Drop for OverCanvas {
    fn drop(&mut self) {
        self.hide();
        let mut server = RenderingServer::singleton();
        [self.instance, self.camera, self.attributes].into_iter().for_each(|rid| server.free_rid(rid));
    }
}
