//! Reads global uniforms back from the GPU, since a running game may set them and Godot does not give them out.
//!
//! A canvas shader writes each word as the four bytes of a pixel, in a viewport of its own.

use std::sync::Arc;

use geodesic_shader::{DataType, NumberKind, Uniform};
use godot::classes::image::Format;
use godot::classes::rendering_server::ViewportUpdateMode;
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;

use crate::engine::wait_mode::WaitMode;

/// The pixels of a row, each of which holds one uniform.
const WIDTH: usize = 16;
const MOST_UNIFORMS: usize = 256;
/// One that no capture has needed for this many updates is let go, since the game may remove it.
const MOST_IDLE: u32 = 8;

struct Global {
    name: Arc<str>,
    kind: NumberKind,
    rows: usize,
    columns: usize,
    words: Option<Vec<u32>>,
    /// The updates since a capture last needed it.
    idle: u32,
}

pub struct GlobalReadback {
    viewport: Rid,
    canvas: Rid,
    item: Rid,
    material: Rid,
    shader: Rid,
    globals: Vec<Global>,
    /// How many of those the shader has, and the frames that had been drawn when it was last asked to draw.
    drawn: usize,
    asked_at: i32,
}

impl GlobalReadback {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let (viewport, canvas, item) = (server.viewport_create(), server.canvas_create(), server.canvas_item_create());
        let (material, shader) = (server.material_create(), server.shader_create());
        let size = Vector2::new(WIDTH as f32, MOST_UNIFORMS as f32);
        server.viewport_set_size(viewport, WIDTH as i32, MOST_UNIFORMS as i32);
        server.viewport_set_transparent_background(viewport, true);
        server.viewport_set_disable_3d(viewport, true);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::DISABLED);
        server.viewport_attach_canvas(viewport, canvas);
        server.viewport_set_active(viewport, true);
        server.canvas_item_set_parent(item, canvas);
        server.canvas_item_set_material(item, material);
        server.canvas_item_add_rect(item, Rect2::new(Vector2::ZERO, size), Color::WHITE);
        Self { viewport, canvas, item, material, shader, globals: Vec::new(), drawn: 0, asked_at: 0 }
    }

    pub fn has_unread(&self) -> bool {
        self.drawn < self.globals.len()
    }

    /// `None` until it has been drawn.
    pub fn words(&mut self, uniform: &Uniform) -> Option<Vec<u32>> {
        let DataType::Numbers { kind, rows, columns } = uniform.data_type else { return None };
        if let Some(known) = self.globals.iter_mut().find(|it| it.name == uniform.name) {
            known.idle = 0;
            return known.words.clone();
        }
        let global = Global { name: uniform.name.clone(), kind, rows, columns, words: None, idle: 0 };
        self.globals.extend((self.globals.len() < MOST_UNIFORMS).then_some(global));
        None
    }

    /// A live film gets the values of the last frame that was drawn.
    pub fn update(&mut self, wait_mode: WaitMode) {
        let frames = Engine::singleton().get_frames_drawn();
        let is_due = wait_mode == WaitMode::Wait || frames != self.asked_at || self.drawn == 0;
        if !is_due {
            return;
        }
        if self.globals.iter().any(|it| it.idle == MOST_IDLE) {
            self.globals.retain(|it| it.idle < MOST_IDLE);
            RenderingServer::singleton().material_set_shader(self.material, Rid::Invalid);
            self.drawn = 0;
        }
        if self.globals.is_empty() {
            return;
        }
        if wait_mode == WaitMode::Wait {
            self.ask();
            RenderingServer::singleton().force_draw_ex().swap_buffers(false).done();
        }
        self.read();
        self.ask();
        self.asked_at = frames;
        self.globals.iter_mut().for_each(|it| it.idle += 1);
    }

    fn ask(&mut self) {
        let mut server = RenderingServer::singleton();
        if self.has_unread() {
            server.shader_set_code(self.shader, &self.code());
            server.material_set_shader(self.material, self.shader);
            self.drawn = self.globals.len();
        }
        server.viewport_set_update_mode(self.viewport, ViewportUpdateMode::ONCE);
    }

    fn read(&mut self) {
        let server = RenderingServer::singleton();
        let Some(mut image) =
            (self.drawn > 0).then(|| server.texture_2d_get(server.viewport_get_texture(self.viewport))).flatten()
        else {
            return;
        };
        image.convert(Format::RGBA8);
        let bytes = image.get_data();
        for (global, row) in
            self.globals[..self.drawn].iter_mut().zip(bytes.as_slice().as_chunks::<4>().0.chunks(WIDTH))
        {
            global.words =
                Some(row.iter().take(global.rows * global.columns).map(|&it| u32::from_le_bytes(it)).collect());
        }
    }

    /// Each name is a word of a shader's code, so it is safe in another's.
    fn code(&self) -> String {
        let (mut declarations, mut choices) = (String::new(), String::new());
        for (row, Global { name, kind, rows, columns, .. }) in self.globals.iter().enumerate() {
            let (scalar, vector, to_bits) = match kind {
                NumberKind::Bool => ("bool", "bvec", "0u - uint"),
                NumberKind::Int => ("int", "ivec", "uint"),
                NumberKind::Uint => ("uint", "uvec", "uint"),
                NumberKind::Float => ("float", "vec", "floatBitsToUint"),
            };
            let (data_type, index) = match (rows, columns) {
                (1, _) => (scalar.to_owned(), String::new()),
                (_, 1) => (format!("{vector}{rows}"), format!("[int(FRAGCOORD.x) % {rows}]")),
                _ => (format!("mat{rows}"), format!("[int(FRAGCOORD.x) / {rows} % {rows}][int(FRAGCOORD.x) % {rows}]")),
            };
            declarations += &format!("global uniform {data_type} {name};\n");
            choices += &format!(
                "if (int(UV.y * {MOST_UNIFORMS}.0) == {row}) {{ geodesic_word = {to_bits}({name}{index}); }}\n"
            );
        }
        format!(
            "shader_type canvas_item;\nrender_mode blend_disabled, unshaded;\n{declarations}\
             void fragment() {{\nuint geodesic_word = 0u;\n{choices}\
             COLOR = vec4((uvec4(geodesic_word) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u)) / 255.0;\n}}"
        )
    }
}

impl Drop for GlobalReadback {
    fn drop(&mut self) {
        for rid in [self.item, self.canvas, self.viewport, self.material, self.shader] {
            RenderingServer::singleton().free_rid(rid);
        }
    }
}
