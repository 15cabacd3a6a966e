//! Reads a 3D texture as numbers.

use glam::UVec3;
use godot::classes::image::Format;
use godot::classes::{Image, NoiseTexture3D, Texture3D};
use godot::prelude::*;

use super::convert::uncompressed_copy;
use super::display::has_display;

pub fn size(texture: &Gd<Texture3D>) -> UVec3 {
    UVec3::from([texture.get_width(), texture.get_height(), texture.get_depth()].map(|side| side as u32))
}

/// Along X first, then along Y. The error says what is wrong with the texture.
pub fn red_channel(texture: &Gd<Texture3D>) -> Result<Vec<f32>, &'static str> {
    let mut samples = Vec::new();
    // Mipmaps come after the full-size layers.
    for layer in layers(texture).iter_shared().take(size(texture).z as usize) {
        let mut layer = uncompressed_copy(&layer).ok_or("cannot be decompressed")?;
        layer.convert(Format::RF);
        samples.extend_from_slice(layer.get_data().to_float32_array().as_slice());
    }
    if samples.is_empty() { Err("holds no images that can be read, as happens in headless Godot") } else { Ok(samples) }
}

fn layers(texture: &Gd<Texture3D>) -> Array<Gd<Image>> {
    // A noise texture is filled in the background, and its noise gives the same layers at once, even headless.
    let Ok(texture) = texture.clone().try_cast::<NoiseTexture3D>() else {
        if !has_display() {
            return Array::new();
        }
        // Unlike `get_data`, an image texture's stored property reports no error while it is empty.
        return texture.get("_images").try_to().unwrap_or_else(|_| texture.get_data());
    };
    let Some(noise) = texture.get_noise() else { return Array::new() };
    let (width, height, depth) = (texture.get_width(), texture.get_height(), texture.get_depth());
    let (invert, normalize) = (texture.get_invert(), texture.is_normalized());
    let layers = if texture.get_seamless() {
        let skirt = texture.get_seamless_blend_skirt();
        noise.get_seamless_image_3d_ex(width, height, depth).invert(invert).skirt(skirt).normalize(normalize).done()
    } else {
        noise.get_image_3d_ex(width, height, depth).invert(invert).normalize(normalize).done()
    };
    let Some(mut ramp) = texture.get_color_ramp() else { return layers };
    let reds: [u8; 256] = std::array::from_fn(|level| ramp.sample(level as f32 / 255.0).r8());
    let ramped = |layer: Gd<Image>| {
        let bytes: PackedByteArray =
            layer.get_data().as_slice().iter().map(|&level| reds[usize::from(level)]).collect();
        Image::create_from_data(width, height, false, Format::R8, &bytes)
    };
    layers.iter_shared().filter_map(ramped).collect()
}
