//! A sampled field's grid, from its texture or its array. It is made when first needed after a change.

use std::error::Error;
use std::sync::Arc;

use geodesic_optics::{IndexError, IndexGrid};
use glam::UVec3;
use godot::classes::image::Format;
use godot::classes::{Image, NoiseTexture3D, RenderingServer, Texture3D};
use godot::prelude::*;

use super::FieldSource3D;
use crate::engine::convert::uncompressed_copy;
use crate::engine::display::has_display;
use crate::engine::watch::SignalWatch;

pub type Grid = Result<Arc<IndexGrid>, String>;

pub struct CachedGrid {
    grid: Grid,
    texture: Option<SignalWatch>,
}

impl FieldSource3D {
    pub(super) fn index_grid(&self) -> Grid {
        if let Some(known) =
            self.cached_grid.borrow().as_ref().filter(|it| !it.texture.as_ref().is_some_and(SignalWatch::take))
        {
            return known.grid.clone();
        }
        let texture =
            self.index_texture.as_ref().map(|texture| SignalWatch::new(texture.clone().upcast(), &["changed"]));
        let grid = self.read_grid().map(Arc::new).map_err(|error| error.to_string());
        self.cached_grid.replace(Some(CachedGrid { grid: grid.clone(), texture }));
        grid
    }

    pub(super) fn forget_grid(&mut self) {
        self.cached_grid.take();
        self.base_mut().update_configuration_warnings();
    }

    /// The Compatibility renderer reads every 3D texture back through eight bits a channel.
    pub(super) fn loses_precision(&self) -> bool {
        let is_float =
            |texture: &Gd<Texture3D>| (Format::RF.ord()..=Format::RGBE9995.ord()).contains(&texture.get_format().ord());
        self.index_texture.as_ref().is_some_and(is_float)
            && RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility"
    }

    fn read_grid(&self) -> Result<IndexGrid, Box<dyn Error>> {
        let grid = |size: UVec3, samples: &[f32]| -> Result<IndexGrid, IndexError> {
            IndexGrid::new(size, samples.iter().map(|&sample| self.index_offset + self.index_scale * f64::from(sample)))
        };
        let Some(texture) = &self.index_texture else {
            if self.indices.is_empty() {
                return Err("index_texture and indices are both empty".into());
            }
            let Vector3i { x, y, z } = self.index_grid_size;
            return Ok(grid(UVec3::new(x as u32, y as u32, z as u32), self.indices.as_slice())?);
        };
        let size =
            UVec3::from([texture.get_width(), texture.get_height(), texture.get_depth()].map(|side| side as u32));
        IndexGrid::check_size(size)?;
        let mut samples = Vec::with_capacity(size.element_product() as usize);
        // Mipmaps come after the full-size layers.
        for layer in layers(texture).iter_shared().take(size.z as usize) {
            let mut layer = uncompressed_copy(&layer).ok_or("index_texture cannot be decompressed")?;
            layer.convert(Format::RF);
            samples.extend_from_slice(layer.get_data().to_float32_array().as_slice());
        }
        if samples.is_empty() {
            return Err("index_texture holds no images that can be read, as happens in headless Godot".into());
        }
        Ok(grid(size, &samples)?)
    }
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
