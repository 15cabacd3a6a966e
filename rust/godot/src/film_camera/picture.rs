//! The film's pixels as Godot images.

use geodesic_film::Pixel;
use geodesic_scene::linear_to_srgb;
use glam::UVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

/// Memory that images share without a copy. It is written in place again once the last image of it is freed.
#[derive(Default)]
pub struct Picture {
    bytes: PackedByteArray,
    size: UVec2,
}

impl Picture {
    pub fn pixels(&mut self, size: UVec2) -> Result<&mut [Pixel], String> {
        let length = size.x as usize * size.y as usize * size_of::<Pixel>();
        self.size = size;
        self.bytes.resize(length);
        if self.bytes.len() != length {
            return Err(format!("there is no memory for a film of {}×{}", size.x, size.y));
        }
        Ok(bytemuck::cast_slice_mut(self.bytes.as_mut_slice()))
    }

    pub fn image(&self) -> Option<Gd<Image>> {
        Image::create_from_data(self.size.x as i32, self.size.y as i32, false, Format::RGBAF, &self.bytes)
    }
}

/// `None` unless the image is in the film's format.
pub fn to_srgb(image: &Gd<Image>) -> Option<Gd<Image>> {
    if image.get_format() != Format::RGBAF || image.has_mipmaps() {
        return None;
    }
    let data = image.get_data();
    let pixels: &[Pixel] = bytemuck::try_cast_slice(data.as_slice()).ok()?;
    let codes: Vec<u8> = pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b].map(linear_to_srgb)).collect();
    Image::create_from_data(image.get_width(), image.get_height(), false, Format::RGB8, &codes.into())
}
