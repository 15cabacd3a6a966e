//! Label3D: one quad for its outline, and one for its letters.

mod ink;
mod layout;

use std::sync::Arc;

use geodesic_material::{Texels, Texture};
use glam::{Vec2, Vec3};
use godot::classes::base_material_3d::Transparency;
use godot::classes::label_3d::DrawFlags;
use godot::classes::{Font, Label3D, TextServerManager, ThemeDb};
use godot::prelude::*;
use layout::Setting;

use super::Pass;
use super::quad::{Quad, QuadMesh};
use crate::bridge::convert::vec2;
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::materials::{Card, card_of};
use crate::capture::node_cache::{Memo, NodeCache};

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

struct Layer {
    /// Its top left and bottom right in the font's pixels, with Y up.
    corners: [Vec2; 2],
    texture: Arc<Texture>,
}

impl Labels {
    pub fn read(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<Label3D>) -> Result<(), Fault> {
        let setting = Setting::of(node);
        let Some(font) = font(node).filter(|_| !setting.text.is_empty()) else { return Ok(()) };
        if setting.text.len() > TEXT_LIMIT {
            return Err(format!("its text has more than {TEXT_LIMIT} characters").into());
        }
        let (placement, card) = (pass.placement(&entry.node)?, card_of!(node, DrawFlags));
        let edition = pass.edition(&font);
        let colors = [node.get_outline_modulate(), node.get_modulate()];
        let outline = if colors[0].a == 0.0 { 0 } else { node.get_outline_size() };
        let is_smooth = pass.supplies.sampler(card.filter, false).smooth;
        let Label { layers, meshes } = self.labels.of(node);
        let layers = layers.get((setting, edition, outline, is_smooth), |(setting, ..)| {
            let _span = tracing::info_span!("paint_label").entered();
            let Some(mut server) = TextServerManager::singleton().get_primary_interface() else { return [None, None] };
            let glyphs = setting.glyphs(node, &font, &mut server);
            let paint = |outline| Layer::of(ink::paint(&glyphs, outline, is_smooth, &server)?);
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
                lift: if card.transparency == Transparency::ALPHA { 0.0 } else { rank as f32 * pixel },
            };
            let mut coat = card.coat(rank, false, &entry.node, pass.supplies);
            coat.material.surface.albedo_texture = Some(layer.texture.clone());
            mesh.draw(pass, (entry, node), quad, (coat, color), placement)?;
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.labels.forget_freed();
    }
}

impl Layer {
    fn of(picture: ink::Picture) -> Option<Self> {
        let (size, texels) = (picture.size, Texels::Srgb(picture.texels));
        let mut texture = Texture::new(size.x, size.y, texels).ok()?;
        if picture.has_mipmaps
            && let [Texels::Srgb(first), Texels::Srgb(second)] = [0, 1].map(|level| texture.level(level).texels())
        {
            let (first, second) = (Texels::Srgb(first.clone()), Texels::Srgb(second.clone()));
            texture = Texture::with_mips(size.x, size.y, first, vec![second]).ok()?;
        }
        let corners = [picture.min, picture.max].map(|corner| Vec2::new(corner.x, -corner.y));
        Some(Self { corners, texture: Arc::new(texture) })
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
