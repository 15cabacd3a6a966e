//! The film's pixels as Godot images.

use bytemuck::Pod;
use geodesic_material::linear_to_srgb;
use geodesic_render::Pixel;
use glam::UVec2;
use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;

use crate::engine::classes;
use crate::engine::display::has_display;
use crate::engine::enums::image_format;
use crate::engine::error::AnyError;

/// Memory that images share without a copy. It is written in place again once the last image of it is freed.
#[derive(Default)]
pub struct ImageBuffer {
    bytes: PackedByteArray,
    size: UVec2,
}

impl ImageBuffer {
    pub fn pixels<T: Pod>(&mut self, size: UVec2) -> Result<&mut [T], AnyError> {
        let length = size.x as usize * size.y as usize * size_of::<T>();
        self.size = size;
        self.bytes.resize(length);
        if self.bytes.len() != length {
            return Err(format!("there is no memory for a film of {}×{}", size.x, size.y).into());
        }
        Ok(bytemuck::cast_slice_mut(self.bytes.as_mut_slice()))
    }

    pub fn image(&self, format: Format) -> Result<Gd<Image>, AnyError> {
        let image = Image::create_from_data(self.size.x as i32, self.size.y as i32, false, format, &self.bytes);
        Ok(image.ok_or("Godot refused the image")?)
    }
}

/// One texture that is updated with each new frame, always in the same format.
#[derive(Default)]
pub struct StreamedTexture {
    /// They take turns, since Godot may hold on to the last image until it has the next.
    buffers: [ImageBuffer; 2],
    pub texture: Option<Gd<Texture2D>>,
}

impl StreamedTexture {
    pub fn load<T: Pod>(&mut self, size: UVec2, format: Format, pixels: &[T]) -> Result<&Gd<Texture2D>, AnyError> {
        self.buffers.swap(0, 1);
        self.buffers[0].pixels(size)?.copy_from_slice(pixels);
        let image = self.buffers[0].image(format)?;
        // Without a display an ImageTexture keeps its first picture, so an AtlasTexture passes on a new one each time.
        let texture = self.texture.get_or_insert_with(|| {
            let is_atlas = !has_display() && classes::has::<AtlasTexture>("the updates of a headless film's texture");
            if is_atlas { AtlasTexture::new_gd().upcast() } else { ImageTexture::new_gd().upcast() }
        });
        match texture.clone().try_cast::<ImageTexture>() {
            Ok(mut own) if own.get_size() == image.get_size().to_vector2() => own.update(&image),
            Ok(mut own) => own.set_image(&image),
            Err(atlas) => atlas.cast::<AtlasTexture>().set_atlas(ImageTexture::create_from_image(&image).as_ref()),
        }
        Ok(texture)
    }
}

/// `None` unless the image is in the film's format.
pub fn to_srgb(image: &Gd<Image>) -> Option<Gd<Image>> {
    if image_format(image) != Some(Format::RGBAF) || image.has_mipmaps() {
        return None;
    }
    let data = image.get_data();
    let pixels: &[Pixel] = bytemuck::try_cast_slice(data.as_slice()).ok()?;
    let codes: Vec<u8> = pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b].map(linear_to_srgb)).collect();
    Image::create_from_data(image.get_width(), image.get_height(), false, Format::RGB8, &codes.into())
}
