//! The shape of the dabs that sculpt, paint and plant.

use std::ops::RangeInclusive;
use std::sync::Arc;

use geodesic_terrain_edit::{Brush, Picture};
use glam::UVec2;
use godot::classes::Texture2D;
use godot::classes::image::Format;
use godot::prelude::*;

use crate::engine::convert::uncompressed_copy;
use crate::engine::error::AnyError;
use crate::engine::property::{check_range, set_watched};

const MAX_PICTURE_SIDE: i32 = 4096;

/// The shape of a dab, for [method TerrainProvider3D.sculpt] and the other brush methods.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct TerrainBrush {
    /// The share of the radius over which a dab fades. At 0 it has a hard edge.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    falloff: f64,

    /// It is laid over the square around a dab, with its top at −Z. Its red times its alpha multiplies the strength.
    #[export]
    #[var(set)]
    picture: Option<Gd<Texture2D>>,

    /// Turns [member picture] about Y.
    #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
    #[var(set)]
    angle: f64,

    /// The width of the largest bumps that [constant TerrainProvider3D.SCULPT_NOISE] makes.
    #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 8.0)]
    noise_size: f64,

    /// Chooses the bumps that [constant TerrainProvider3D.SCULPT_NOISE] makes.
    #[export]
    noise_seed: i64,

    /// `picture`, once it has been read.
    read: Option<Arc<Picture>>,

    base: Base<Resource>,
}

#[godot_api]
impl TerrainBrush {
    #[func]
    fn set_falloff(&mut self, value: f64) {
        self.set_in_range("falloff", value, 0.0..=1.0, |it| &mut it.falloff);
    }

    #[func]
    fn set_angle(&mut self, value: f64) {
        self.set_in_range("angle", value, -1e9..=1e9, |it| &mut it.angle);
    }

    #[func]
    fn set_noise_size(&mut self, value: f64) {
        self.set_in_range("noise_size", value, 1e-3..=1e9, |it| &mut it.noise_size);
    }

    #[func]
    fn set_picture(&mut self, value: Option<Gd<Texture2D>>) {
        set_watched(&self.base().callable("_picture_changed"), &mut self.picture, value);
        self._picture_changed();
    }

    #[func]
    fn _picture_changed(&mut self) {
        self.read = None;
    }
}

impl TerrainBrush {
    pub(super) fn brush(&mut self) -> Result<Brush, AnyError> {
        if self.read.is_none() {
            self.read = self.picture.as_ref().map(read_picture).transpose()?.map(Arc::new);
        }
        let Self { falloff, angle, noise_size, .. } = *self;
        Ok(Brush { falloff, picture: self.read.clone(), angle, noise_size, noise_seed: self.noise_seed as u32 })
    }

    fn set_in_range(
        &mut self,
        property: &str,
        value: f64,
        allowed: RangeInclusive<f64>,
        slot: fn(&mut Self) -> &mut f64,
    ) {
        if check_range(self.to_gd().upcast(), property, value, allowed) {
            *slot(self) = value;
        }
    }
}

fn read_picture(texture: &Gd<Texture2D>) -> Result<Picture, AnyError> {
    if texture.get_width().max(texture.get_height()) > MAX_PICTURE_SIDE {
        return Err(format!("the brush's picture is beyond the limit of {MAX_PICTURE_SIDE} pixels a side").into());
    }
    let image = texture.get_image().filter(|image| !image.is_empty()).and_then(|image| uncompressed_copy(&image));
    let mut image = image.ok_or("the brush's picture cannot be read, or is still being made")?;
    image.convert(Format::RGBAF);
    let strength = |texel: &[u8; 16]| {
        let [red, _, _, alpha]: [f32; 4] = bytemuck::pod_read_unaligned(texel);
        Some(red * alpha).filter(|value| *value > 0.0).map_or(0.0, |value| value.min(1.0))
    };
    let values = image.get_data().as_slice().as_chunks().0.iter().map(strength).collect();
    Ok(Picture { size: UVec2::new(image.get_width() as u32, image.get_height() as u32), values })
}
