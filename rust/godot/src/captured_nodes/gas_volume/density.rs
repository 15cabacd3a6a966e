//! A gas's density grid, from its texture or its array. It is made when first needed after a change.

use geodesic_geometry::finite;
use geodesic_material::{Hashed, VolumeTexture};
use glam::{IVec3, UVec3};

use super::GasVolume3D;
use crate::engine::texture_3d;

pub const MOST_SIDE: u32 = 512;

pub type Density = Result<Option<Hashed<VolumeTexture<f32>>>, String>;

impl GasVolume3D {
    pub(super) fn density(&self) -> Density {
        self.cached_density.get(self.density_texture.as_ref(), || self.read_density())
    }

    fn read_density(&self) -> Density {
        let (size, samples) = match &self.density_texture {
            Some(texture) if texture_3d::size(texture).max_element() > MOST_SIDE => {
                return Err(format!("density_texture has a side of more than {MOST_SIDE}"));
            }
            Some(texture) => {
                let samples = texture_3d::red_channel(texture).map_err(|cause| format!("density_texture {cause}"))?;
                (texture_3d::size(texture), samples)
            }
            None if self.densities.is_empty() => return Ok(None),
            None => (IVec3::from(self.density_grid_size.to_array()).as_uvec3(), self.densities.to_vec()),
        };
        let (count, UVec3 { x, y, z }) = (samples.len(), size);
        let texture = VolumeTexture::new(size, samples.into_iter().map(|it| finite(it).max(0.0)).collect());
        let texture = texture.ok_or_else(|| format!("there are {count} densities, and the grid is {x}×{y}×{z}"))?;
        Ok(Some(Hashed::new(texture)))
    }
}
