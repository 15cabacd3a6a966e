//! A whole picture: builds the glow, and then takes each pixel from light to codes in one pass.

use fearless_simd::{Level, Simd, dispatch};
use glam::UVec2;
use rayon::prelude::*;

use crate::adjust::finish;
use crate::color_lanes::{BRIGHTEST, Rgb, by_channel, confine};
use crate::float_image::{FloatImage, Rows};
use crate::glow::Pyramid;
use crate::resample::{Enlarger, Filter, Resampling};
use crate::round::Rim;
use crate::tone::{Curve, with_glow};
use crate::{Adjustments, Alpha, Grade, Layout, Texel};
use geodesic_simd::LANES;

/// The working memory, kept from frame to frame. No picture depends on what it held before.
#[derive(Default)]
pub struct PostProcessor {
    pyramid: Pyramid,
    glow_growth: Resampling,
    map_growth: Resampling,
    /// See [`Rim::extend`].
    extended: FloatImage,
}

/// The last pass.
struct Print<'a> {
    film: Rows<'a>,
    grade: &'a Grade,
    curve: Curve,
    adjustments: Option<(&'a Adjustments, f32)>,
    /// The sum of the glow's levels, and its map.
    glow: Option<(Rows<'a>, &'a Resampling)>,
    map: Option<(Rows<'a>, &'a Resampling)>,
    glow_gain: f32,
    rim: Option<Rim>,
}

impl PostProcessor {
    /// Writes sRGB codes, on the threads of rayon's current pool. Negative light and NaN are black.
    ///
    /// # Panics
    /// Unless `pixels` and `out` both fill `size`.
    pub fn apply(&mut self, grade: &Grade, size: UVec2, pixels: &[Texel], out: &mut [[u8; 4]]) {
        self.develop_at(Level::new(), grade, size, pixels, out);
    }

    /// With chosen vector instructions, which change only the speed.
    pub fn develop_at(&mut self, level: Level, grade: &Grade, size: UVec2, pixels: &[Texel], out: &mut [[u8; 4]]) {
        let (width, height) = (size.x as usize, size.y as usize);
        assert!(pixels.len() == width * height && out.len() == pixels.len(), "both pictures must have the given size");
        if pixels.is_empty() {
            return;
        }
        let grade = &grade.tamed();
        let film = Rows { size, stride: width, texels: pixels };
        let curve = Curve::new(grade.tone_mapper);
        let adjustments = grade.adjustments.as_ref().map(|adjustments| (adjustments, adjustments.gain()));
        let rim = (grade.layout == Layout::Dome).then(|| Rim::new(size, grade.shown_size.unwrap_or(size)));
        let mut print = Print { film, grade, curve, adjustments, glow: None, map: None, glow_gain: 0.0, rim };
        if let Some(glow) = &grade.glow {
            let source = rim.map_or(film, |rim| rim.extend(film, &mut self.extended));
            let (sum, gain) = self.pyramid.build(level, source, glow, grade);
            let is_smooth = glow.is_bicubic && sum.size != size;
            let filter = if is_smooth { Filter::Cubic } else { Filter::Linear };
            self.glow_growth.set(filter, sum.size, size, grade.layout == Layout::Equirectangular);
            (print.glow, print.glow_gain) = (Some((sum, &self.glow_growth)), gain * glow.gain());
            if let Some(map) = glow.map.as_ref().filter(|_| glow.map_strength > 0.001) {
                self.map_growth.set(Filter::Linear, map.rows().size, size, false);
                print.map = Some((map.rows(), &self.map_growth));
            }
        }

        let band = height.div_ceil(4 * rayon::current_num_threads()).max(16);
        out.par_chunks_mut(band * width)
            .enumerate()
            .for_each(|(index, rows)| dispatch!(level, simd => print.band(simd, index * band, rows)));
    }
}

fn unpremultiplied(&[red, green, blue, alpha]: &Texel) -> Texel {
    let scale = if alpha > 0.0 { alpha.min(1.0).recip() } else { 0.0 };
    [red * scale, green * scale, blue * scale, alpha]
}

impl Print<'_> {
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, top: usize, rows: &mut [[u8; 4]]) {
        let mut enlargers = [Enlarger::default(), Enlarger::default()];
        for (enlarger, source) in enlargers.iter_mut().zip([self.glow, self.map]) {
            source.inspect(|(_, growth)| enlarger.reset(growth, self.film.size.x));
        }
        let mut straight = Vec::new();
        for (y, codes) in (top..).zip(rows.chunks_exact_mut(self.film.stride)) {
            for (enlarger, source) in enlargers.iter_mut().zip([self.glow, self.map]) {
                if let Some((picture, growth)) = source {
                    enlarger.go_to_row(simd, picture, growth, y);
                }
            }
            let mut pixels = self.film.row(y as u32);
            if self.grade.alpha == Alpha::Straight {
                straight.clear();
                straight.extend(pixels.iter().map(unpremultiplied));
                pixels = &straight;
            }
            let (whole, rest) = pixels.as_chunks::<LANES>();
            let mut last = [[0.0; 4]; LANES];
            last[..rest.len()].copy_from_slice(rest);
            for (block, codes) in codes.chunks_mut(LANES).enumerate() {
                let made = self.block(simd, whole.get(block).unwrap_or(&last), &enlargers, block);
                match <&mut [_; LANES]>::try_from(&mut *codes) {
                    Ok(codes) => *codes = made,
                    Err(_) => codes.copy_from_slice(&made[..rest.len()]),
                }
            }
            if self.grade.alpha != Alpha::Opaque {
                codes.iter_mut().zip(pixels).for_each(|(code, pixel)| code[3] = (pixel[3] * 255.0 + 0.5) as u8);
            }
            if let Some(rim) = &self.rim {
                rim.clear_outside(y, pixels, codes);
            }
        }
    }

    #[inline(always)]
    fn block<S: Simd>(
        &self,
        simd: S,
        pixels: &[Texel; LANES],
        [glow, map]: &[Enlarger; 2],
        block: usize,
    ) -> [[u8; 4]; LANES] {
        let grade = self.grade;
        let light = Rgb::from_texels(simd, pixels);
        let light = by_channel!(|light| confine(light, BRIGHTEST) * grade.exposure);
        let mapped = match &grade.glow {
            None => self.curve.apply(light),
            Some(settings) => {
                let glow = glow.get(simd, block);
                let mut glow = by_channel!(|glow| glow * self.glow_gain);
                if self.map.is_some() {
                    let map = map.get(simd, block);
                    glow = by_channel!(|glow, map| glow * ((map - 1.0) * settings.map_strength + 1.0));
                }
                with_glow(&self.curve, light, glow, settings.blend, settings.mix, grade.tone_mapper.white())
            }
        };
        finish(mapped, self.adjustments)
    }
}
