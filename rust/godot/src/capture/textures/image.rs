//! From an Image to a texture.

use geodesic_capture::material::TexelMeaning;
use geodesic_material::{Texels, Texture};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use crate::engine::enums::image_format;

/// The most bytes in a texture's first level. A larger one is halved until it fits.
const BYTE_LIMIT: u64 = 1 << 30;

/// With the image's own mip levels.
pub fn read_image(original: &Gd<Image>, meaning: TexelMeaning) -> Result<Texture, &'static str> {
    let mut image = Image::new_gd();
    image.copy_from(original);
    if image.is_compressed() && (image.decompress() != godot::global::Error::OK || image.is_compressed()) {
        return Err("is compressed in a format that this build of Godot cannot decompress");
    }
    let format = image_format(&image);
    let is_wide = format.is_none_or(|format| format.ord() > Format::RGB565.ord());
    let texel_bytes = if is_wide { 16 } else { 4 };
    let size = |image: &Gd<Image>| (image.get_width() as u32, image.get_height() as u32);
    let fits = |(width, height): (u32, u32)| {
        width.max(height) <= Texture::MAX_SIDE && u64::from(width) * u64::from(height) * texel_bytes <= BYTE_LIMIT
    };
    let mut halvings =
        std::iter::successors(Some(size(&image)), |(width, height)| Some((width.div_ceil(2), height.div_ceil(2))));
    if let Some((width, height)) = halvings.find(|size| fits(*size)).filter(|fitted| *fitted != size(&image)) {
        image.resize(width as i32, height as i32);
    }
    image.convert(if is_wide { Format::RGBAF } else { Format::RGBA8 });

    let (is_srgb, has_alpha) = match meaning {
        TexelMeaning::Color { is_forced, has_alpha } => {
            (is_forced || matches!(format, Some(Format::RGB8 | Format::RGBA8)), has_alpha)
        }
        TexelMeaning::Data => (false, true),
    };
    let ((width, height), data) = (size(&image), image.get_data());
    let mut rest = data.as_slice();
    let mut levels = (0..=image.get_mipmap_count().min(width.max(height).ilog2() as i32)).map_while(|level| {
        let count = (width >> level).max(1) as usize * (height >> level).max(1) as usize;
        let bytes = rest.split_off(..count * texel_bytes as usize)?;
        Some(match (is_wide, is_srgb) {
            (true, _) => Texels::Linear(texels(bytes, (!has_alpha).then_some(1.0))),
            (false, true) => Texels::Srgb(texels(bytes, (!has_alpha).then_some(u8::MAX))),
            (false, false) => Texels::Data(texels(bytes, (!has_alpha).then_some(u8::MAX))),
        })
    });
    let first = levels.next().ok_or("has too few texels")?;
    Texture::with_mips(width, height, first, levels.collect()).map_err(|_| "has too few texels")
}

/// With `alpha` in place of their own, if it is given.
fn texels<T: bytemuck::Pod>(bytes: &[u8], alpha: Option<T>) -> Vec<[T; 4]> {
    let mut texels = vec![[T::zeroed(); 4]; bytes.len() / size_of::<[T; 4]>()];
    bytemuck::cast_slice_mut(&mut texels).copy_from_slice(bytes);
    if let Some(alpha) = alpha {
        texels.iter_mut().for_each(|texel| texel[3] = alpha);
    }
    texels
}
