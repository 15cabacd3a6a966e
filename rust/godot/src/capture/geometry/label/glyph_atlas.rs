//! Reads glyphs from a font's textures, and has them painted into one texture.

use std::sync::Arc;

use geodesic_capture::label::{self, GlyphAtlas, GlyphRect, PlacedGlyph};
use geodesic_material::{DistanceField, Texture};
use glam::{IVec2, Vec2};
use godot::classes::TextServer;
use godot::classes::image::Format;
use godot::prelude::*;

use super::shaping::GlyphId;
use crate::engine::convert::{uncompressed_copy, vec2};
use crate::engine::enums::image_format;

/// A font, a size and outline, and the index of one of its textures.
type AtlasId = (Rid, Vector2i, i64);

pub struct Layer {
    /// Its top left and bottom right in the font's pixels, with Y up.
    pub corners: [Vec2; 2],
    pub texture: Arc<Texture>,
    pub distance_field: Option<DistanceField>,
}

/// `outline` is its size in pixels, or 0 for the glyphs themselves. `None` if there is nothing to see.
pub fn paint(glyphs: &[PlacedGlyph<GlyphId>], outline: i32, is_smooth: bool, server: &Gd<TextServer>) -> Option<Layer> {
    let mut ids = Vec::new();
    let rects: Vec<_> = glyphs.iter().filter_map(|glyph| rect_of(glyph, outline, &mut ids, server)).collect();
    // Asking for a glyph adds it to its atlas, so atlases are read last.
    let images: Vec<_> = ids.iter().map(|id| read_atlas(id, server)).collect::<Option<_>>()?;
    let atlases: Vec<_> =
        images.iter().map(|(bytes, atlas)| GlyphAtlas { bytes: bytes.as_slice(), ..*atlas }).collect();
    let image = label::paint(&rects, &atlases, outline, is_smooth)?;
    let has_mipmaps = ids.iter().any(|&(font, ..)| server.font_get_generate_mipmaps(font));
    let corners = [image.min, image.max].map(|corner| Vec2::new(corner.x, -corner.y));
    Some(Layer { corners, distance_field: image.distance_field, texture: Arc::new(image.into_texture(has_mipmaps)?) })
}

fn rect_of(
    glyph: &PlacedGlyph<GlyphId>,
    outline: i32,
    atlases: &mut Vec<AtlasId>,
    server: &Gd<TextServer>,
) -> Option<GlyphRect> {
    let (font, size, index) = (glyph.id.font, Vector2i::new(glyph.id.font_size, outline), glyph.id.index);
    let id = (font, size, server.font_get_glyph_texture_idx(font, size, index));
    let source = server.font_get_glyph_uv_rect(font, size, index);
    // A blank glyph has only its margin.
    if id.2 < 0 || source.size.x <= 2.0 || source.size.y <= 2.0 {
        return None;
    }
    let atlas = atlases.iter().position(|known| *known == id).unwrap_or(atlases.len());
    atlases.extend((atlas == atlases.len()).then_some(id));
    Some(GlyphRect {
        atlas,
        source_corner: vec2(source.position),
        source_size: vec2(source.size),
        corner: glyph.position + vec2(server.font_get_glyph_offset(font, size, index)),
        size: vec2(server.font_get_glyph_size(font, size, index)),
    })
}

/// Its bytes, and the rest of it.
fn read_atlas(
    &(font, size, index): &AtlasId,
    server: &Gd<TextServer>,
) -> Option<(PackedByteArray, GlyphAtlas<'static>)> {
    let mut image = server.font_get_texture_image(font, size, index).filter(|image| !image.is_empty())?;
    if !matches!(image_format(&image), Some(Format::LA8 | Format::RGBA8)) {
        image = uncompressed_copy(&image)?;
        image.convert(Format::RGBA8);
    }
    let is_distance_field = server.font_is_multichannel_signed_distance_field(font);
    let atlas = GlyphAtlas {
        size: IVec2::new(image.get_width(), image.get_height()),
        bytes: &[],
        channels: if image.get_format() == Format::LA8 { 2 } else { 4 },
        distance_range: is_distance_field.then(|| server.font_get_msdf_pixel_range(font).max(1) as f32),
    };
    Some((image.get_data(), atlas))
}
