//! Shows the live picture in a viewport, in place of what Godot would draw.
//!
//! It is a canvas on the server alone, so no 2D node of the game affects it, and the viewport's properties stay the
//! user's.

use geodesic_postprocess::ToneTerms;
use glam::Affine3A;
use godot::classes::rendering_server::CanvasItemTextureFilter;
use godot::classes::{RenderingServer, Shader, ShaderMaterial, Viewport};
use godot::prelude::*;

use super::renderer_state::FullPicture;
use super::viewport::{last_background_layer, pixel_from_canvas, pixel_size};
use crate::engine::convert::{transform, vector2, vector3};

/// Below every canvas layer of a game, as the 3D picture is.
const LOWEST_LAYER: i32 = -i32::MAX;

/// A visibility layer that the editor does not offer, for a viewport that shows none.
const SPARE_VISIBILITY_LAYER: u32 = 1 << 31;

pub struct Screen {
    /// An empty one, and the picture's. Godot finishes a Canvas background after the first canvas on its last layer.
    canvases: [Rid; 2],
    item: Rid,
    material: Gd<ShaderMaterial>,
    /// The viewport whose 3D rendering is switched off, since it would only be covered.
    covered: Option<Gd<Viewport>>,
}

impl Screen {
    pub fn new() -> Self {
        let mut shader = Shader::new_gd();
        shader.set_code(include_str!("screen.gdshader"));
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&shader);

        let mut server = RenderingServer::singleton();
        let (canvases, item) = ([server.canvas_create(), server.canvas_create()], server.canvas_item_create());
        server.canvas_item_set_parent(item, canvases[1]);
        server.canvas_item_set_material(item, material.get_rid());
        server.canvas_item_set_visibility_layer(item, u32::MAX);
        server.canvas_item_set_interpolated(item, false);
        Self { canvases, item, material, covered: None }
    }

    pub fn show(&mut self, viewport: Gd<Viewport>, picture: &FullPicture) {
        let (mut server, target) = (RenderingServer::singleton(), viewport.get_viewport_rid());
        if self.covered.as_ref().is_none_or(|covered| covered.instance_id_unchecked() != viewport.instance_id()) {
            self.hide();
            self.canvases.iter().for_each(|&canvas| server.viewport_attach_canvas(target, canvas));
        }
        let (layer, sublayer) = last_background_layer(&viewport).map_or((LOWEST_LAYER, 1), |last| (last, i32::MAX));
        server.viewport_set_canvas_stacking(target, self.canvases[0], layer.max(LOWEST_LAYER), sublayer - 1);
        server.viewport_set_canvas_stacking(target, self.canvases[1], layer.max(LOWEST_LAYER), sublayer);
        if viewport.get_canvas_cull_mask() == 0 {
            server.viewport_set_canvas_cull_mask(target, SPARE_VISIBILITY_LAYER);
        }
        server.viewport_set_disable_3d(target, true);

        // Compatibility's HDR targets stay in sRGB.
        let is_linear = viewport.is_using_hdr_2d() && server.get_current_rendering_method() != "gl_compatibility";
        let ToneTerms { matrices: [into_curve, from_curve], numerator, denominator, toe, ceiling } = picture.tone;
        let basis = |matrix| transform(&Affine3A::from_mat3(matrix)).basis;
        let parameters = [
            ("is_developed", picture.is_developed.to_variant()),
            ("into_curve", basis(into_curve).to_variant()),
            ("from_curve", basis(from_curve).to_variant()),
            ("numerator", vector3(numerator).to_variant()),
            ("denominator", vector3(denominator).to_variant()),
            ("toe", vector3(toe).to_variant()),
            ("ceiling", ceiling.to_variant()),
            ("view", (picture.view as i32).to_variant()),
            ("aspect", picture.aspect.to_variant()),
            ("linear_target", is_linear.to_variant()),
        ];
        parameters.iter().for_each(|(name, value)| self.material.set_shader_parameter(*name, value));
        let filter =
            if picture.view.is_averaged() { CanvasItemTextureFilter::LINEAR } else { CanvasItemTextureFilter::NEAREST };
        server.canvas_item_set_default_texture_filter(self.item, filter);

        // The shader places the picture. This need only cover the viewport, which may yet grow before it is drawn.
        let (size, undo) = (vector2(pixel_size(&viewport)), pixel_from_canvas(&viewport).inverse());
        let [a, b, origin] = undo.to_cols_array_2d().map(Vector2::from_array);
        server.canvas_item_clear(self.item);
        if undo.is_finite() {
            server.canvas_item_set_transform(self.item, Transform2D::from_cols(a, b, origin));
            server.canvas_item_add_texture_rect(self.item, Rect2::new(-size, 5.0 * size), picture.texture.get_rid());
        }
        self.covered = Some(viewport);
    }

    pub fn hide(&mut self) {
        if let Some(viewport) = self.covered.take().filter(Gd::is_instance_valid) {
            let (mut server, target) = (RenderingServer::singleton(), viewport.get_viewport_rid());
            server.viewport_set_disable_3d(target, viewport.is_3d_disabled());
            server.viewport_set_canvas_cull_mask(target, viewport.get_canvas_cull_mask());
            self.canvases.iter().for_each(|&canvas| server.viewport_remove_canvas(target, canvas));
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.hide();
        let mut server = RenderingServer::singleton();
        [self.item].iter().chain(&self.canvases).for_each(|&rid| server.free_rid(rid));
    }
}
