//! A whole picture: builds the glow, and then takes each pixel from light to codes in one pass.

use fearless_simd::{Level, Simd, dispatch};
use geodesic_simd::LANES;
use glam::UVec2;
use rayon::prelude::*;

use crate::adjust::finish;
use crate::color_lanes::{MAX_HALF_FLOAT, Rgb, by_channel, clamp_to};
use crate::float_image::{FloatImage, Rows};
use crate::glow::Pyramid;
use crate::resample::{Filter, Resampling, Upsampler};
use crate::spherical::DomeCircle;
use crate::tone::{ToneCurve, with_glow};
use crate::{Adjustments, Alpha, Grade, Layout, Texel};

/// The working memory, kept from frame to frame. No picture depends on what it held before.
#[derive(Default)]
pub struct PostProcessor {
    pyramid: Pyramid,
    glow_upsampling: Resampling,
    map_upsampling: Resampling,
    /// See [`DomeCircle::extend`].
    extended: FloatImage,
}

/// The last pass.
struct FinalPass<'a> {
    film: Rows<'a>,
    grade: &'a Grade,
    curve: ToneCurve,
    adjustments: Option<(&'a Adjustments, f32)>,
    /// The sum of the glow's levels, and its map.
    glow: Option<(Rows<'a>, &'a Resampling)>,
    map: Option<(Rows<'a>, &'a Resampling)>,
    glow_gain: f32,
    circle: Option<DomeCircle>,
}

impl PostProcessor {
    /// Writes sRGB codes, on the threads of rayon's current pool. Negative light and NaN are black.
    ///
    /// # Panics
    /// Unless `pixels` and `out` both fill `size`.
    pub fn apply(&mut self, grade: &Grade, size: UVec2, pixels: &[Texel], out: &mut [[u8; 4]]) {
        self.apply_with_simd_level(Level::new(), grade, size, pixels, out);
    }

    /// With a chosen SIMD level, which changes only the speed.
    pub fn apply_with_simd_level(
        &mut self,
        level: Level,
        grade: &Grade,
        size: UVec2,
        pixels: &[Texel],
        out: &mut [[u8; 4]],
    ) {
        let (width, height) = (size.x as usize, size.y as usize);
        assert!(pixels.len() == width * height && out.len() == pixels.len(), "both pictures must have the given size");
        if pixels.is_empty() {
            return;
        }
        let grade = &grade.adapted_to(grade.luminance(size, pixels)).sanitized();
        let film = Rows { size, stride: width, texels: pixels };
        let curve = ToneCurve::new(grade.tone_mapper);
        let adjustments = grade.adjustments.as_ref().map(|adjustments| (adjustments, adjustments.gain()));
        let circle = (grade.layout == Layout::Dome).then(|| DomeCircle::new(size, grade.shown_size.unwrap_or(size)));
        let mut pass = FinalPass { film, grade, curve, adjustments, glow: None, map: None, glow_gain: 0.0, circle };
        if let Some(glow) = &grade.glow {
            let source = circle.map_or(film, |circle| circle.extend(film, &mut self.extended));
            let (sum, gain) = self.pyramid.build(level, source, glow, grade);
            let is_smooth = glow.is_bicubic && sum.size != size;
            let filter = if is_smooth { Filter::Cubic } else { Filter::Linear };
            self.glow_upsampling.set(filter, sum.size, size, grade.layout == Layout::Equirectangular);
            (pass.glow, pass.glow_gain) = (Some((sum, &self.glow_upsampling)), gain * glow.gain());
            if let Some(map) = glow.map.as_ref().filter(|_| glow.map_strength > 0.001) {
                self.map_upsampling.set(Filter::Linear, map.rows().size, size, false);
                pass.map = Some((map.rows(), &self.map_upsampling));
            }
        }

        let band = height.div_ceil(4 * rayon::current_num_threads()).max(16);
        out.par_chunks_mut(band * width)
            .enumerate()
            .for_each(|(index, rows)| dispatch!(level, simd => pass.band(simd, index * band, rows)));
    }
}

fn unpremultiplied(&[red, green, blue, alpha]: &Texel) -> Texel {
    let scale = if alpha > 0.0 { alpha.min(1.0).recip() } else { 0.0 };
    [red * scale, green * scale, blue * scale, alpha]
}

impl FinalPass<'_> {
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, top: usize, rows: &mut [[u8; 4]]) {
        let mut upsamplers = [Upsampler::default(), Upsampler::default()];
        for (upsampler, source) in upsamplers.iter_mut().zip([self.glow, self.map]) {
            source.inspect(|(_, upsampling)| upsampler.reset(upsampling, self.film.size.x));
        }
        let mut straight = Vec::new();
        for (y, codes) in (top..).zip(rows.chunks_exact_mut(self.film.stride)) {
            for (upsampler, source) in upsamplers.iter_mut().zip([self.glow, self.map]) {
                if let Some((picture, upsampling)) = source {
                    upsampler.go_to_row(simd, picture, upsampling, y);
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
                let made = self.block(simd, whole.get(block).unwrap_or(&last), &upsamplers, block);
                match <&mut [_; LANES]>::try_from(&mut *codes) {
                    Ok(codes) => *codes = made,
                    Err(_) => codes.copy_from_slice(&made[..rest.len()]),
                }
            }
            if self.grade.alpha != Alpha::Opaque {
                codes.iter_mut().zip(pixels).for_each(|(code, pixel)| code[3] = (pixel[3] * 255.0 + 0.5) as u8);
            }
            if let Some(circle) = &self.circle {
                circle.clear_outside(y, pixels, codes);
            }
        }
    }

    #[inline(always)]
    fn block<S: Simd>(
        &self,
        simd: S,
        pixels: &[Texel; LANES],
        [glow, map]: &[Upsampler; 2],
        block: usize,
    ) -> [[u8; 4]; LANES] {
        let grade = self.grade;
        let light = Rgb::from_texels(simd, pixels);
        let light = by_channel!(|light| clamp_to(light, MAX_HALF_FLOAT) * grade.exposure);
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
