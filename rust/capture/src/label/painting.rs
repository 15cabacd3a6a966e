//! Paints a label's glyphs into one picture.
//!
//! Godot draws a square for each glyph. Those overlap in one plane, where a ray cannot tell them apart; and their places
//! in the font's atlas depend on what was written before, which would change the snapshot's hash.

use glam::{IVec2, UVec2, Vec2, Vec4};
use godot::classes::TextServer;
use godot::classes::image::Format;
use godot::prelude::*;

use super::layout::Glyph;
use crate::bridge::convert::{plain_copy, vec2};
use crate::bridge::enums::image_format;

/// The most texels in a picture, and the most that are painted to make it. Larger text is painted more coarsely.
const TEXEL_LIMIT: f32 = (1 << 22) as f32;
const SIDE_LIMIT: f32 = 16000.0;

pub struct Picture {
    /// Its corners in the font's pixels, with Y down.
    pub min: Vec2,
    pub max: Vec2,
    pub size: UVec2,
    /// sRGB, with alpha that is not multiplied in.
    pub texels: Vec<[u8; 4]>,
    pub has_mipmaps: bool,
}

/// A font, a size and outline, and one of its atlases.
type PageId = (Rid, Vector2i, i64);

struct Page {
    size: IVec2,
    bytes: PackedByteArray,
    /// Two for grey and alpha, or four.
    channels: usize,
    /// For a multi-channel distance field: the texels over which it goes from 0 to 1.
    distance_range: Option<f32>,
}

/// A rectangle of a page, and where it goes.
struct Stamp {
    page: usize,
    source: Rect2,
    corner: Vec2,
    size: Vec2,
}

/// `outline` is its size in pixels, or 0 for the glyphs themselves. `None` if there is nothing to see.
pub fn paint(glyphs: &[Glyph], outline: i32, is_smooth: bool, server: &Gd<TextServer>) -> Option<Picture> {
    let mut ids = Vec::new();
    let stamps: Vec<Stamp> = glyphs.iter().filter_map(|glyph| Stamp::of(glyph, outline, &mut ids, server)).collect();
    // Asking for a glyph adds it to its page, so pages are read last.
    let pages: Vec<Page> = ids.iter().map(|id| Page::read(id, server)).collect::<Option<_>>()?;
    let min = stamps.iter().map(|stamp| stamp.corner).reduce(Vec2::min)?;
    let extent = stamps.iter().map(|stamp| stamp.corner + stamp.size).reduce(Vec2::max)? - min;
    let scale = scale(&stamps, &pages, min, extent);
    if !(scale.is_finite() && scale > 0.0 && extent.is_finite()) {
        return None;
    }

    let size = (extent * scale - 0.01).ceil().as_uvec2().max(UVec2::ONE);
    let mut texels = vec![[255, 255, 255, 0]; size.element_product() as usize];
    for stamp in &stamps {
        let (corner, reach) = ((stamp.corner - min) * scale, stamp.size * scale);
        let (first, end) = (corner.round().as_uvec2(), (corner + reach).round().as_uvec2().min(size));
        let (page, stride) = (&pages[stamp.page], vec2(stamp.source.size) / reach);
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let at = vec2(stamp.source.position) + (UVec2::new(x, y).as_vec2() + 0.5 - corner) * stride;
            let color = match page.distance_range {
                Some(range) => Vec4::ONE.with_w(coverage(page.smooth(at), range, outline, stride.x)),
                None if is_smooth => page.smooth(at),
                None => page.texel(at.floor().as_ivec2()),
            };
            lay_over(&mut texels[(y * size.x + x) as usize], color);
        }
    }
    // Godot smooths a distance field's edges at any size, and mip levels come nearest to that.
    let has_mipmaps = pages.iter().any(|page| page.distance_range.is_some())
        || ids.iter().any(|&(font, ..)| server.font_get_generate_mipmaps(font));
    Some(Picture { min, max: min + size.as_vec2() / scale, size, texels, has_mipmaps })
}

/// Texels for each of the font's pixels: as many as the pages have, or twice that where they cannot simply be copied.
fn scale(stamps: &[Stamp], pages: &[Page], min: Vec2, extent: Vec2) -> f32 {
    let density = stamps.iter().map(|stamp| stamp.source.size.x / stamp.size.x).fold(0.0, f32::max);
    let is_whole = |place: Vec2| place.abs_diff_eq(place.round(), 0.01);
    let is_copy = pages.iter().all(|page| page.distance_range.is_none())
        && stamps.iter().all(|stamp| is_whole((stamp.corner - min) * density));
    let area = stamps.iter().map(|stamp| stamp.size.element_product()).sum::<f32>().max(extent.element_product());
    let wanted = if is_copy { density } else { 2.0 * density };
    wanted.min((TEXEL_LIMIT / area).sqrt()).min(SIDE_LIMIT / extent.max_element())
}

/// How much of a texel is inside the glyph, or its outline. `stride` is the page's texels for each of the picture's.
fn coverage(field: Vec4, range: f32, outline: i32, stride: f32) -> f32 {
    let median = field.truncate().element_sum() - field.truncate().min_element() - field.truncate().max_element();
    let sharpness = (range / stride).max(1.0);
    let covered = match outline {
        0 => (median - 0.5) * sharpness + 0.5,
        _ => (median.min(field.w) - 0.5 + (outline as f32).min(range / 2.0 - 1.0).max(0.0) / range) * sharpness,
    };
    covered.clamp(0.0, 1.0)
}

fn lay_over(under: &mut [u8; 4], color: Vec4) {
    if color.w > 0.0 {
        let old = Vec4::from_array(under.map(f32::from)) / 255.0;
        let alpha = color.w + old.w * (1.0 - color.w);
        *under = (old.lerp(color, color.w / alpha).with_w(alpha) * 255.0 + 0.5).to_array().map(|value| value as u8);
    }
}

impl Stamp {
    fn of(glyph: &Glyph, outline: i32, pages: &mut Vec<PageId>, server: &Gd<TextServer>) -> Option<Self> {
        let (font, cut, index) = (glyph.font, Vector2i::new(glyph.font_size, outline), glyph.index);
        let id = (font, cut, server.font_get_glyph_texture_idx(font, cut, index));
        let source = server.font_get_glyph_uv_rect(font, cut, index);
        // A blank glyph has only its margin.
        if id.2 < 0 || source.size.x <= 2.0 || source.size.y <= 2.0 {
            return None;
        }
        let page = pages.iter().position(|known| *known == id).unwrap_or(pages.len());
        pages.extend((page == pages.len()).then_some(id));
        let corner = vec2(glyph.pen + server.font_get_glyph_offset(font, cut, index));
        Some(Self { page, source, corner, size: vec2(server.font_get_glyph_size(font, cut, index)) })
    }
}

impl Page {
    fn read(&(font, cut, index): &PageId, server: &Gd<TextServer>) -> Option<Self> {
        let mut image = server.font_get_texture_image(font, cut, index).filter(|image| !image.is_empty())?;
        if !matches!(image_format(&image), Some(Format::LA8 | Format::RGBA8)) {
            image = plain_copy(&image)?;
            image.convert(Format::RGBA8);
        }
        let is_field = server.font_is_multichannel_signed_distance_field(font);
        Some(Self {
            size: IVec2::new(image.get_width(), image.get_height()),
            bytes: image.get_data(),
            channels: if image.get_format() == Format::LA8 { 2 } else { 4 },
            distance_range: is_field.then(|| server.font_get_msdf_pixel_range(font).max(1) as f32),
        })
    }

    fn texel(&self, at: IVec2) -> Vec4 {
        let at = at.clamp(IVec2::ZERO, self.size - 1);
        let first = (at.y as usize * self.size.x as usize + at.x as usize) * self.channels;
        let bytes = match self.bytes.as_slice().get(first..first + self.channels) {
            Some(&[grey, alpha]) => [grey, grey, grey, alpha],
            Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
            _ => [0; 4],
        };
        Vec4::from_array(bytes.map(f32::from)) / 255.0
    }

    fn smooth(&self, at: Vec2) -> Vec4 {
        let (cell, share) = ((at - 0.5).floor().as_ivec2(), (at - 0.5).fract_gl());
        if share.max_element() < 1e-3 {
            return self.texel(cell);
        }
        let row = |start: IVec2| self.texel(start).lerp(self.texel(start.saturating_add(IVec2::X)), share.x);
        row(cell).lerp(row(cell.saturating_add(IVec2::Y)), share.y)
    }
}
