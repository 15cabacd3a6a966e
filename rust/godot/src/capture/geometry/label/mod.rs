//! Label3D: one quad for its outline, and one for its letters.

mod glyph_atlas;
mod shaping;

use geodesic_capture::material::{AlphaMode, SpriteMaterial};
use geodesic_capture::{Memo, Quad};
use glam::{Vec2, Vec3};
use glyph_atlas::Layer;
use godot::classes::label_3d::DrawFlags;
use godot::classes::{Font, Label3D, TextServerManager, ThemeDb};
use godot::prelude::*;
use shaping::Setting;

use super::Pass;
use super::quad::QuadMesh;
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::materials::{card_of, describe_sprite};
use crate::capture::object_cache::NodeCache;
use crate::engine::convert::vec2;

/// The most characters in a label.
const TEXT_LIMIT: usize = 1 << 16;

#[derive(Default)]
pub struct Labels {
    labels: NodeCache<Label>,
}

#[derive(Default)]
struct Label {
    /// The outline and the letters, for a setting, a font's edition, an outline's size and whether the filter is smooth.
    layers: Memo<(Setting, u64, i32, bool), [Option<Layer>; 2]>,
    meshes: [QuadMesh; 2],
}

impl Labels {
    pub fn read(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<Label3D>) -> Result<(), Fault> {
        let setting = Setting::of(node);
        let Some(font) = font(node).filter(|_| !setting.text.is_empty()) else { return Ok(()) };
        if setting.text.len() > TEXT_LIMIT {
            return Err(format!("its text has more than {TEXT_LIMIT} characters").into());
        }
        let (placement, card) = (pass.placement(&entry.node)?, card_of!(node, DrawFlags, pass.supplies));
        let edition = pass.edition(&font);
        let colors = [node.get_outline_modulate(), node.get_modulate()];
        let outline = if colors[0].a == 0.0 { 0 } else { node.get_outline_size() };
        let is_smooth = card.sampler.smooth;
        let Label { layers, meshes } = self.labels.of(node);
        let layers = layers.get((setting, edition, outline, is_smooth), |(setting, ..)| {
            let _span = tracing::info_span!("paint_label").entered();
            let Some(mut server) = TextServerManager::singleton().get_primary_interface() else { return [None, None] };
            let glyphs = setting.glyphs(node, &font, &mut server);
            let paint = |outline| glyph_atlas::paint(&glyphs, outline, is_smooth, &server);
            [(outline > 0).then(|| paint(outline)).flatten(), paint(0)]
        });

        let (offset, pixel) = (vec2(node.get_offset()), node.get_pixel_size());
        let ranks = [node.get_outline_render_priority(), node.get_render_priority()];
        for (((layer, mesh), color), rank) in layers.iter().zip(meshes).zip(colors).zip(ranks) {
            let Some(layer) = layer else { continue };
            let quad = Quad {
                axes: [Vec3::X, Vec3::Y],
                corners: layer.corners.map(|corner| (corner + offset) * pixel),
                uvs: [Vec2::ZERO, Vec2::ONE],
                // Layers that write depth are set apart in it.
                lift: if card.alpha_mode == AlphaMode::Blend { 0.0 } else { rank as f32 * pixel },
            };
            let mut coat = describe_sprite(&card, rank, &entry.node, pass.supplies);
            coat.material.surface.albedo_texture = Some(layer.texture.clone());
            mesh.draw(pass, (entry, node), quad, (coat, color), placement)?;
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
