//! Label3D: one quad for its outline, and one for its letters.

mod glyph_atlas;
mod shaping;

use geodesic_capture::material::AlphaMode;
use geodesic_capture::{Memo, Quad};
use glam::{Vec2, Vec3};
use glyph_atlas::Layer;
use godot::classes::label_3d::DrawFlags;
use godot::classes::{Font, Label3D, TextServerManager, ThemeDb};
use godot::prelude::*;
use shaping::TextSettings;

use super::SceneWriter;
use super::quad::QuadMesh;
use crate::capture::listing::Entry;
use crate::capture::materials::sprite_material_of;
use crate::capture::object_cache::ObjectCache;
use crate::engine::convert::vec2;
use crate::engine::error::AnyError;

/// The most characters in a label.
const TEXT_LIMIT: usize = 1 << 16;

#[derive(Default)]
pub struct Labels {
    labels: ObjectCache<Label>,
}

#[derive(Default)]
struct Label {
    /// The outline and the letters, for the text settings, a font's version, an outline's size and whether the filter
    /// is smooth.
    layers: Memo<(TextSettings, u64, i32, bool), [Option<Layer>; 2]>,
    meshes: [QuadMesh; 2],
}

impl Labels {
    pub fn read(&mut self, writer: &mut SceneWriter, entry: &Entry, node: &Gd<Label3D>) -> Result<(), AnyError> {
        let text_settings = TextSettings::of(node);
        let Some(font) = font(node).filter(|_| !text_settings.text.is_empty()) else { return Ok(()) };
        if text_settings.text.len() > TEXT_LIMIT {
            return Err(format!("its text has more than {TEXT_LIMIT} characters").into());
        }
        let (placement, sprite_material) =
            (writer.placement(&entry.node)?, sprite_material_of!(node, DrawFlags, writer.context));
        let resource_version = writer.resource_version(&font);
        let colors = [node.get_outline_modulate(), node.get_modulate()];
        let outline = if colors[0].a == 0.0 { 0 } else { node.get_outline_size() };
        let is_smooth = sprite_material.sampler.smooth;
        let Label { layers, meshes } = self.labels.of(node);
        let layers = layers.get((text_settings, resource_version, outline, is_smooth), |(text_settings, ..)| {
            let _span = tracing::info_span!("paint_label").entered();
            let Some(mut server) = TextServerManager::singleton().get_primary_interface() else { return [None, None] };
            let glyphs = text_settings.glyphs(node, &font, &mut server);
            let paint = |outline| glyph_atlas::paint(&glyphs, outline, is_smooth, &server);
            [(outline > 0).then(|| paint(outline)).flatten(), paint(0)]
        });

        let (offset, pixel) = (vec2(node.get_offset()), node.get_pixel_size());
        let priorities = [node.get_outline_render_priority(), node.get_render_priority()];
        for (((layer, mesh), color), priority) in layers.iter().zip(meshes).zip(colors).zip(priorities) {
            let Some(layer) = layer else { continue };
            let quad = Quad {
                axes: [Vec3::X, Vec3::Y],
                corners: layer.corners.map(|corner| (corner + offset) * pixel),
                uvs: [Vec2::ZERO, Vec2::ONE],
                // Layers that write depth are set apart in it.
                lift: if sprite_material.alpha_mode == AlphaMode::Blend { 0.0 } else { priority as f32 * pixel },
            };
            let mut desc = sprite_material.describe(priority);
            if layer.distance_field.is_some() {
                desc.material.surface.extras_mut().distance_field = layer.distance_field;
            }
            desc.material.surface.albedo_texture = Some(layer.texture.clone());
            mesh.draw(writer, (entry, node), quad, (desc, color), placement)?;
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.labels.forget_freed();
    }
}

/// Its own, or else the project's.
fn font(node: &Label3D) -> Option<Gd<Font>> {
    node.get_font().or_else(|| {
        let themes = ThemeDb::singleton();
        let mut order = [themes.get_project_theme(), themes.get_default_theme()].into_iter().flatten();
        let themed = order.find(|theme| theme.has_font("font", "Label3D"));
        themed.map_or_else(|| themes.get_fallback_font(), |theme| theme.get_font("font", "Label3D"))
    })
}
