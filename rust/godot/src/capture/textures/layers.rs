//! The images of 3D and layered textures.

use std::sync::Arc;

use geodesic_capture::material::TexelMeaning;
use geodesic_material::Layers;
use godot::classes::file_access::ModeFlags;
use godot::classes::image::Format;
use godot::classes::{CompressedTexture3D, CompressedTextureLayered, FileAccess, Image, Texture3D, TextureLayered};
use godot::global::Error;
use godot::prelude::*;

use super::image::read_image;
use crate::engine::display::has_display;

/// The most texels in all the layers of a texture that a shader reads.
const MOST_TEXELS: i64 = 1 << 28;

/// Of either kind of texture.
pub fn read_layers(texture: &Gd<Object>, meaning: TexelMeaning) -> Option<Layers> {
    let fits = |sides: [i32; 3]| (1..=MOST_TEXELS).contains(&sides.map(i64::from).iter().product()).then_some(());
    let images = match texture.clone().try_cast::<Texture3D>() {
        Ok(volume) => {
            fits([volume.get_width(), volume.get_height(), volume.get_depth()]).and_then(|()| slices_of(&volume))
        }
        Err(other) => {
            let layered = other.try_cast::<TextureLayered>().ok()?;
            fits([layered.get_width(), layered.get_height(), layered.get_layers()]).and_then(|()| layers_of(&layered))
        }
    };
    images?.iter().map(|image| read_image(image, meaning).ok().map(Arc::new)).collect()
}

pub fn slices_of(texture: &Gd<Texture3D>) -> Option<Vec<Gd<Image>>> {
    let depth = texture.get_depth() as u32;
    let slices: Vec<_> = texture.get_data().iter_shared().take(depth as usize).collect();
    if !slices.is_empty() {
        return Some(slices);
    }
    imported_slices(&texture.clone().try_cast::<CompressedTexture3D>().ok()?.get_load_path(), depth)
}

pub fn layers_of(texture: &Gd<TextureLayered>) -> Option<Vec<Gd<Image>>> {
    match texture.clone().try_cast::<CompressedTextureLayered>() {
        Ok(imported) if !has_display() => imported_slices(&imported.get_load_path(), texture.get_layers() as u32),
        _ => (0..texture.get_layers()).map(|layer| texture.get_layer_data(layer).filter(|it| !it.is_empty())).collect(),
    }
}

/// Without a display Godot keeps nothing of these textures, so an imported one is read from its file again. That has a
/// header of nine words, and then each slice: how it is stored, its size, its mipmaps, its format, and its bytes.
fn imported_slices(path: &GString, depth: u32) -> Option<Vec<Gd<Image>>> {
    const RAW: u32 = 0;
    const PNG: u32 = 1;
    const WEBP: u32 = 2;
    let mut file = FileAccess::open(path, ModeFlags::READ)?;
    if file.get_buffer(8).as_slice() != b"GSTL\x01\0\0\0" {
        return None;
    }
    file.seek(36);
    let read_slice = |_| {
        let (storage, width, height) = (file.get_32(), file.get_16().into(), file.get_16().into());
        let (mipmaps, format) = (file.get_32(), Format::try_from_ord(file.get_32() as i32)?);
        if storage == RAW {
            let length = Image::create_empty(width, height, mipmaps > 0, format)?.get_data_size();
            return Image::create_from_data(width, height, mipmaps > 0, format, &file.get_buffer(length));
        }
        let (mut image, length) = (Image::new_gd(), u64::from(file.get_32()).min(file.get_length()));
        let bytes = file.get_buffer(length as i64);
        let status = match storage {
            // After a tag of four bytes.
            PNG if mipmaps == 0 => image.load_png_from_buffer(&bytes.subarray(4..)),
            WEBP if mipmaps == 0 => image.load_webp_from_buffer(&bytes),
            _ => Error::ERR_UNAVAILABLE,
        };
        (status == Error::OK).then_some(image)
    };
    (0..depth).map(read_slice).collect()
}
