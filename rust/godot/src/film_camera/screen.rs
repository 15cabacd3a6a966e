//! Shows the live picture in a viewport, in place of what Godot would draw.

use godot::classes::canvas_item::TextureFilter;
use godot::classes::control::MouseFilter;
use godot::classes::texture_rect::{ExpandMode, StretchMode};
use godot::classes::{CanvasLayer, RenderingServer, Shader, ShaderMaterial, TextureRect, Viewport};
use godot::prelude::*;

use super::darkroom::Whole;
use crate::bridge::convert::vector2;
use crate::bridge::ticker::discard;

/// Below a game's own canvas layers, as the 3D picture is.
const LAYER: i32 = -100;

pub struct Screen {
    layer: Gd<CanvasLayer>,
    rect: Gd<TextureRect>,
    material: Gd<ShaderMaterial>,
    /// The viewport whose 3D rendering is switched off, since it would only be covered.
    covered: Option<Gd<Viewport>>,
    /// That is not the viewport of its own nodes.
    is_guest: bool,
}

impl Screen {
    /// Its nodes belong to `parent`.
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let mut shader = Shader::new_gd();
        shader.set_code(include_str!("screen.gdshader"));
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&shader);

        let mut rect = TextureRect::new_alloc();
        rect.set_material(&material);
        rect.set_expand_mode(ExpandMode::IGNORE_SIZE);
        rect.set_stretch_mode(StretchMode::SCALE);
        rect.set_mouse_filter(MouseFilter::IGNORE);
        let mut layer = CanvasLayer::new_alloc();
        layer.set_layer(LAYER);
        layer.add_child(&rect);
        parent.add_child(&layer);
        Self { layer, rect, material, covered: None, is_guest: false }
    }

    pub fn show(&mut self, viewport: Gd<Viewport>, picture: &Whole) {
        let Whole { texture, view, is_developed, size } = picture;
        let mut server = RenderingServer::singleton();
        if self.covered.as_ref().is_none_or(|covered| covered.instance_id_unchecked() != viewport.instance_id()) {
            self.hide();
            self.is_guest = self.layer.get_viewport().as_ref() != Some(&viewport);
            // On the server, since a CanvasLayer keeps a pointer to its custom viewport after that is freed.
            if self.is_guest {
                server.viewport_attach_canvas(viewport.get_viewport_rid(), self.layer.get_canvas());
                server.viewport_set_canvas_stacking(viewport.get_viewport_rid(), self.layer.get_canvas(), LAYER, 0);
            }
        }
        // By the size that was asked for, so that rounding does not move a picture that a budget has shrunk.
        let (room, size) = (viewport.get_visible_rect().size, vector2(size.as_vec2()));
        let size = size * (room.x / size.x).max(room.y / size.y);
        self.rect.set_position((room - size) / 2.0);
        self.rect.set_size(size);
        self.material.set_shader_parameter("is_developed", &is_developed.to_variant());
        self.material.set_shader_parameter("view", &(*view as i32).to_variant());
        self.material.set_shader_parameter("linear_target", &viewport.is_using_hdr_2d().to_variant());
        self.rect.set_texture_filter(if view.is_averaged() { TextureFilter::LINEAR } else { TextureFilter::NEAREST });
        self.rect.set_texture(texture);
        self.rect.show();
        // On the server alone, so that the viewport's own property stays the user's.
        server.viewport_set_disable_3d(viewport.get_viewport_rid(), true);
        self.covered = Some(viewport);
    }

    pub fn hide(&mut self) {
        if let Some(viewport) = self.covered.take().filter(Gd::is_instance_valid) {
            let mut server = RenderingServer::singleton();
            server.viewport_set_disable_3d(viewport.get_viewport_rid(), viewport.is_3d_disabled());
            if self.is_guest {
                server.viewport_remove_canvas(viewport.get_viewport_rid(), self.layer.get_canvas());
            }
            self.rect.hide();
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.hide();
        discard(&mut self.layer);
    }
}
