//! The textures that a grade uses: the glow map and the colour correction. Godot samples both with no sRGB decoding.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use geodesic_postprocess::{Correction, FloatImage, Texel};
use glam::{UVec2, UVec3};
use godot::classes::curve_texture::TextureMode;

use godot::classes::image::{Format, Interpolation};
use godot::classes::{
    Curve, CurveTexture, CurveXyzTexture, Gradient, GradientTexture1D, Image, Texture, Texture2D, Texture3D,
};

use godot::prelude::*;

use crate::capture::textures::slices_of;
use crate::engine::batch_mode;
use crate::engine::convert::uncompressed_copy;
use crate::engine::watch::ResourceCache;

/// A longer glow map is shrunk to this, since its texels are kept as floats.
const MAP_SIDE: i32 = 2048;

#[derive(Default)]
struct TextureCache {
    maps: ResourceCache<Option<Arc<FloatImage>>>,
    corrections: ResourceCache<Option<Arc<Correction>>>,
    /// With the width that each was sampled at.
    gradients: ResourceCache<(i32, Option<Arc<Correction>>)>,
}

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static TEXTURE_CACHE: ManuallyDrop<RefCell<Option<TextureCache>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Disconnects from the engine, which must happen before the library is unloaded.
pub fn release() {
    TEXTURE_CACHE.with(|cache| cache.take());
}

pub fn glow_map(texture: Gd<Texture>) -> Option<Arc<FloatImage>> {
    with_cache(|cache| {
        cache.maps.forget_freed();
        cache.maps.get(&texture, || warn_if_unreadable(&texture, "glow map", read_map(&texture)))
    })
}

pub fn correction(texture: Gd<Texture>) -> Option<Arc<Correction>> {
    with_cache(|cache| {
        // A gradient's texture does not pass on its changes, and without a display it keeps its first image.
        if let Ok(texture) = texture.clone().try_cast::<GradientTexture1D>() {
            let (gradient, width) = (texture.get_gradient()?, texture.get_width());
            let read = || (width, read_gradient(gradient.clone(), width).map(Arc::new));
            cache.gradients.forget_freed();
            return cache.gradients.get_if(&gradient, |(known, _)| *known == width, read).1;
        }
        cache.corrections.forget_freed();
        cache.corrections.get(&texture, || {
            let read = match texture.clone().try_cast::<Texture3D>() {
                Ok(cube) => read_lut_3d(&cube),
                Err(strip) => read_lut_1d(&strip),
            };
            warn_if_unreadable(&texture, "colour correction", read)
        })
    })
}

/// The tables are taken out meanwhile, since a texture's script may ask for a grade.
fn with_cache<T>(work: impl FnOnce(&mut TextureCache) -> T) -> T {
    let mut cache = TEXTURE_CACHE.with(|cache| cache.take()).unwrap_or_default();
    let result = work(&mut cache);
    TEXTURE_CACHE.with(|slot| slot.replace(Some(cache)));
    result
}

fn warn_if_unreadable<T>(texture: &Gd<Texture>, role: &str, read: Option<T>) -> Option<Arc<T>> {
    // Noise is made in the background, and says when it is there.
    if read.is_none() && !texture.get_class().to_string().starts_with("NoiseTexture") {
        let (class, path) = (texture.get_class(), texture.get_path());
        let message = format!("The {role} ({class} \"{path}\") cannot be read, so pictures are developed without it.");
        tracing::warn!("{message}");
        batch_mode::note_missing_content(|| message);
    }
    read.map(Arc::new)
}

fn read_map(texture: &Gd<Texture>) -> Option<FloatImage> {
    let mut image = flat_image(texture)?;
    let size = image.get_size().coord_min(Vector2i::splat(MAP_SIDE));
    if size != image.get_size() {
        image.resize_ex(size.x, size.y).interpolation(Interpolation::LANCZOS).done();
    }
    FloatImage::new(UVec2::new(size.x as u32, size.y as u32), &texels(image))
}

fn read_gradient(mut gradient: Gd<Gradient>, width: i32) -> Option<Correction> {
    let colors = (0..width).map(|x| gradient.sample(x as f32 / (width - 1).max(1) as f32));
    Correction::lut_1d(&colors.map(|color| [color.r, color.g, color.b, 1.0]).collect::<Vec<_>>())
}

/// A missing curve is 0.
fn read_curves(curves: [Option<Gd<Curve>>; 3], width: i32) -> Option<Correction> {
    let texel = |x: i32| {
        let [red, green, blue] =
            curves.each_ref().map(|curve| curve.as_ref().map_or(0.0, |it| it.sample_baked(x as f32 / width as f32)));
        [red, green, blue, 1.0]
    };
    Correction::lut_1d(&(0..width).map(texel).collect::<Vec<_>>())
}

fn read_lut_1d(texture: &Gd<Texture>) -> Option<Correction> {
    // The textures of curves give no image.
    if let Ok(it) = texture.clone().try_cast::<CurveXyzTexture>() {
        return read_curves([it.get_curve_x(), it.get_curve_y(), it.get_curve_z()], it.get_width());
    }
    if let Ok(it) = texture.clone().try_cast::<CurveTexture>() {
        let others = it.get_curve().filter(|_| it.get_texture_mode() == TextureMode::RGB);
        return read_curves([it.get_curve(), others.clone(), others], it.get_width());
    }
    let image = flat_image(texture)?;
    Correction::lut_1d(&texels(image.get_region(Rect2i::from_components(0, 0, image.get_width(), 1))?))
}

fn read_lut_3d(texture: &Gd<Texture3D>) -> Option<Correction> {
    let size = UVec3::new(texture.get_width() as u32, texture.get_height() as u32, texture.get_depth() as u32);
    if size.as_dvec3().element_product() > Correction::MAX_TEXELS as f64 {
        return None;
    }
    let slices: Option<Vec<_>> = slices_of(texture)?.iter().map(|slice| uncompressed_copy(slice).map(texels)).collect();
    Correction::lut_3d(size, &slices?.concat())
}

fn flat_image(texture: &Gd<Texture>) -> Option<Gd<Image>> {
    uncompressed_copy(&texture.clone().try_cast::<Texture2D>().ok()?.get_image().filter(|image| !image.is_empty())?)
}

fn texels(mut image: Gd<Image>) -> Vec<Texel> {
    image.convert(Format::RGBAF);
    bytemuck::try_cast_slice(image.get_data().as_slice()).unwrap_or_default().to_vec()
}
