//! Paints a label's glyphs into one image.
//!
//! Godot draws a square for each glyph. Those overlap in one plane, where a ray cannot tell them apart; and their
//! places in the font's atlas depend on what was written before, which would change the snapshot's hash.

use geodesic_material::{DistanceField, Texels, Texture};
use glam::{IVec2, UVec2, Vec2, Vec4};

/// The most texels in a picture, and the most that are painted to make it. Larger text is painted more coarsely.
const TEXEL_LIMIT: f32 = (1 << 22) as f32;
const SIDE_LIMIT: f32 = 16000.0;

pub struct LabelImage {
    /// Its corners in the font's pixels, with Y down.
    pub min: Vec2,
    pub max: Vec2,
    pub size: UVec2,
    /// sRGB, with alpha that is not multiplied in, unless they are distances.
    pub texels: Vec<[u8; 4]>,
    /// If every glyph is a distance field, the image is one too, and stays sharp at any size.
    pub distance_field: Option<DistanceField>,
}

/// One of a font's textures.
pub struct GlyphAtlas<'a> {
    pub size: IVec2,
    pub bytes: &'a [u8],
    /// Two for grey and alpha, or four.
    pub channels: usize,
    /// For a multi-channel distance field: the texels over which it goes from 0 to 1.
    pub distance_range: Option<f32>,
}

/// A glyph's rectangle in an atlas, in texels, and in the label, in the font's pixels.
pub struct GlyphRect {
    pub atlas: usize,
    pub source_corner: Vec2,
    pub source_size: Vec2,
    pub corner: Vec2,
    pub size: Vec2,
}

/// `outline` is its size in pixels, or 0 for the glyphs themselves. `None` if there is nothing to see.
pub fn paint(rects: &[GlyphRect], atlases: &[GlyphAtlas], outline: i32, is_smooth: bool) -> Option<LabelImage> {
    let min = rects.iter().map(|rect| rect.corner).reduce(Vec2::min)?;
    let extent = rects.iter().map(|rect| rect.corner + rect.size).reduce(Vec2::max)? - min;
    let scale = scale(rects, atlases, min, extent);
    if !(scale.is_finite() && scale > 0.0 && extent.is_finite()) {
        return None;
    }

    let size = (extent * scale - 0.01).ceil().as_uvec2().max(UVec2::ONE);
    let (first, range) = (&rects[0], atlases[0].distance_range);
    let distance_field =
        range.filter(|_| atlases.iter().all(|atlas| atlas.distance_range == range)).map(|range| DistanceField {
            range: range * scale * first.size.x / first.source_size.x,
            ..DistanceField::new(range, outline as f32)
        });
    let mut texels =
        vec![if distance_field.is_some() { [0; 4] } else { [255, 255, 255, 0] }; size.element_product() as usize];
    for rect in rects {
        let (corner, scaled_size) = ((rect.corner - min) * scale, rect.size * scale);
        let (first, end) = (corner.round().as_uvec2(), (corner + scaled_size).round().as_uvec2().min(size));
        let (atlas, stride) = (&atlases[rect.atlas], rect.source_size / scaled_size);
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let at = rect.source_corner + (UVec2::new(x, y).as_vec2() + 0.5 - corner) * stride;
            let texel = &mut texels[(y * size.x + x) as usize];
            let color = match atlas.distance_range {
                Some(_) if distance_field.is_some() => {
                    join(texel, atlas.bilinear(at));
                    continue;
                }
                Some(range) => {
                    let field = DistanceField::new(range, outline as f32);
                    Vec4::ONE.with_w(field.coverage(atlas.bilinear(at), (range / stride.x).max(1.0)))
                }
                None if is_smooth => atlas.bilinear(at),
                None => atlas.texel(at.floor().as_ivec2()),
            };
            blend_over(texel, color);
        }
    }

    Some(LabelImage { min, max: min + size.as_vec2() / scale, size, texels, distance_field })
}

/// Texels for each of the font's pixels: as many as the atlases have, or twice that where they cannot simply be copied.
fn scale(rects: &[GlyphRect], atlases: &[GlyphAtlas], min: Vec2, extent: Vec2) -> f32 {
    let density = rects.iter().map(|rect| rect.source_size.x / rect.size.x).fold(0.0, f32::max);
    let is_whole = |place: Vec2| place.abs_diff_eq(place.round(), 0.01);
    let is_copy = atlases.iter().all(|atlas| atlas.distance_range.is_none())
        && rects.iter().all(|rect| is_whole((rect.corner - min) * density));
    let area = rects.iter().map(|rect| rect.size.element_product()).sum::<f32>().max(extent.element_product());
    let wanted = if is_copy { density } else { 2.0 * density };
    wanted.min((TEXEL_LIMIT / area).sqrt()).min(SIDE_LIMIT / extent.max_element())
}

/// Makes a texel the distance to the union of its own shape and another.
fn join(texel: &mut [u8; 4], other: Vec4) {
    let median = DistanceField::median(other);
    let codes = (Vec4::splat(median).with_w(median.min(other.w)) * 255.0 + 0.5).to_array().map(|value| value as u8);
    *texel = std::array::from_fn(|channel| texel[channel].max(codes[channel]));
}

fn blend_over(under: &mut [u8; 4], color: Vec4) {
    if color.w > 0.0 {
        let old = Vec4::from_array(under.map(f32::from)) / 255.0;
        let alpha = color.w + old.w * (1.0 - color.w);
        *under = (old.lerp(color, color.w / alpha).with_w(alpha) * 255.0 + 0.5).to_array().map(|value| value as u8);
    }
}

impl GlyphAtlas<'_> {
    fn texel(&self, at: IVec2) -> Vec4 {
        let at = at.clamp(IVec2::ZERO, self.size - 1);
        let first = (at.y as usize * self.size.x as usize + at.x as usize) * self.channels;
        let bytes = match self.bytes.get(first..first + self.channels) {
            Some(&[grey, alpha]) => [grey, grey, grey, alpha],
            Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
            _ => [0; 4],
        };
        Vec4::from_array(bytes.map(f32::from)) / 255.0
    }

    fn bilinear(&self, at: Vec2) -> Vec4 {
        let (cell, fraction) = ((at - 0.5).floor().as_ivec2(), (at - 0.5).fract_gl());
        if fraction.max_element() < 1e-3 {
            return self.texel(cell);
        }
        let row = |start: IVec2| self.texel(start).lerp(self.texel(start.saturating_add(IVec2::X)), fraction.x);
        row(cell).lerp(row(cell.saturating_add(IVec2::Y)), fraction.y)
    }
}

impl LabelImage {
    pub fn into_texture(self, has_mipmaps: bool) -> Option<Texture> {
        let kind = if self.distance_field.is_some() { Texels::Data } else { Texels::Srgb };
        let texture = Texture::new(self.size.x, self.size.y, kind(self.texels)).ok()?;
        if has_mipmaps
            && let [Texels::Srgb(first) | Texels::Data(first), Texels::Srgb(second) | Texels::Data(second)] =
                [0, 1].map(|level| texture.level(level).texels())
        {
            return Texture::with_mips(self.size.x, self.size.y, kind(first.clone()), vec![kind(second.clone())]).ok();
        }
        Some(texture)
    }
}

#[cfg(test)]
mod tests {
    use geodesic_testkit::{ensure, for_seeds};

    use super::*;

    fn whole_atlas_at(corner: Vec2, size: Vec2) -> GlyphRect {
        GlyphRect { atlas: 0, source_corner: Vec2::ZERO, source_size: size, corner, size }
    }

    #[test]
    fn a_glyph_is_copied_texel_for_texel_wherever_it_lies() {
        for_seeds(100, |random| {
            let size = IVec2::from_array([(); 2].map(|()| 1 + random.below(12) as i32));
            let texel =
                |_| [random.below(256), random.below(256), random.below(256), 1 + random.below(255)].map(|it| it as u8);
            let texels: Vec<[u8; 4]> = (0..size.element_product()).map(texel).collect();
            let atlas = GlyphAtlas { size, bytes: texels.as_flattened(), channels: 4, distance_range: None };
            let corner = random.vector(-50.0, 50.0).truncate().round().as_vec2();
            let image = paint(&[whole_atlas_at(corner, size.as_vec2())], &[atlas], 0, random.one_in(2)).unwrap();
            ensure!((image.min, image.max) == (corner, corner + size.as_vec2()), "it has moved");
            ensure!(image.texels == texels, "its texels differ");
            Ok(())
        });
    }

    #[test]
    fn overlapping_glyphs_blend_and_the_gaps_between_glyphs_stay_clear() {
        let atlas = GlyphAtlas { size: IVec2::ONE, bytes: &[255, 128], channels: 2, distance_range: None };
        let rects = [0.0, 0.0, 2.0].map(|x| whole_atlas_at(Vec2::new(x, 0.0), Vec2::ONE));
        let image = paint(&rects, &[atlas], 0, false).unwrap();
        assert_eq!(image.texels.iter().map(|texel| texel[3]).collect::<Vec<_>>(), [192, 0, 128]);
    }

    #[test]
    fn very_wide_text_is_painted_more_coarsely_and_no_text_is_not_painted() {
        let atlases = [GlyphAtlas { size: IVec2::ONE, bytes: &[255, 255], channels: 2, distance_range: None }];
        let rects = [0.0, 1e6].map(|x| whole_atlas_at(Vec2::new(x, 0.0), Vec2::ONE));
        assert!(paint(&rects, &atlases, 0, true).unwrap().size.x <= Texture::MAX_SIDE);
        assert!(paint(&[], &atlases, 0, true).is_none());
    }
}
