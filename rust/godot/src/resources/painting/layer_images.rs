//! The textures of all layers as the images of two texture arrays, since a shader has too few samplers for them all.

use geodesic_blob::memory;
use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, Texture2D};
use godot::prelude::*;

use super::LayerDesc;
use crate::engine::convert::uncompressed_copy;

/// All textures get the side of the largest, within these.
const SIDES: (u32, u32) = (4, 2048);
/// Where a layer has no albedo, normal, roughness or height texture.
const DEFAULTS: [[u8; 4]; 4] = [[255; 4], [128, 128, 255, 255], [255; 4], [128; 4]];

/// The first array has the albedo and the height. The second has two parts of the normal, and the roughness.
pub fn pack_layers(layers: &[LayerDesc]) -> [Vec<Gd<Image>>; 2] {
    let textures = layers.iter().flat_map(|layer| layer.textures.iter().flatten());
    let widest = textures.map(|it| it.get_width().max(it.get_height()) as u32).max().unwrap_or(0);
    let mut side = widest.clamp(SIDES.0, SIDES.1).next_power_of_two() as usize;
    // Each of the two has four bytes for a texel, with mipmaps, and a copy in the renderer.
    while side > SIDES.0 as usize && memory::check_available(side * side * (layers.len() * 24 + 32)).is_err() {
        side /= 2;
    }
    let pack = |layer: &LayerDesc| {
        let [albedo, normal, roughness, height] = std::array::from_fn(|kind| {
            layer.textures[kind]
                .as_ref()
                .and_then(|it| texels(it, side as i32))
                .unwrap_or_else(|| vec![DEFAULTS[kind]; side * side])
        });
        let first = albedo.iter().zip(height).map(|(&[red, green, blue, _], height)| [red, green, blue, height[0]]);
        let second = normal.iter().zip(roughness).map(|(normal, roughness)| [normal[0], normal[1], roughness[0], 255]);
        (image(first.collect(), side as i32), image(second.collect(), side as i32))
    };
    let (first, second): (Vec<_>, Vec<_>) = layers.iter().map(pack).unzip();
    [first, second].map(|images| images.into_iter().flatten().collect())
}

/// `None` while it has no picture.
fn texels(texture: &Gd<Texture2D>, side: i32) -> Option<Vec<[u8; 4]>> {
    let mut image = uncompressed_copy(&texture.get_image().filter(|image| !image.is_empty())?)?;
    image.convert(Format::RGBA8);
    if image.get_size() != Vector2i::splat(side) {
        let is_shrunk = image.get_width().max(image.get_height()) > side;
        image
            .resize_ex(side, side)
            .interpolation(if is_shrunk { Interpolation::TRILINEAR } else { Interpolation::BILINEAR })
            .done();
        image.clear_mipmaps();
    }
    Some(image.get_data().as_slice().as_chunks().0.to_vec())
}

fn image(texels: Vec<[u8; 4]>, side: i32) -> Option<Gd<Image>> {
    let mut image = Image::create_from_data(side, side, false, Format::RGBA8, &texels.as_flattened().into())?;
    image.generate_mipmaps();
    Some(image)
}
