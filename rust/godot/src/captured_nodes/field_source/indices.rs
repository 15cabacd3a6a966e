//! A sampled field's grid, from its texture or its array. It is made when first needed after a change.

use std::error::Error;
use std::sync::Arc;

use geodesic_optics::{IndexError, IndexGrid};
use glam::UVec3;
use godot::classes::image::Format;
use godot::classes::{RenderingServer, Texture3D};
use godot::prelude::*;

use super::FieldSource3D;
use crate::engine::texture_3d;

pub type Grid = Result<Arc<IndexGrid>, String>;

impl FieldSource3D {
    pub(super) fn index_grid(&self) -> Grid {
        let read = || self.read_grid().map(Arc::new).map_err(|error| error.to_string());
        self.cached_grid.get(self.index_texture.as_ref(), read)
    }

    pub(super) fn forget_grid(&mut self) {
        self.cached_grid.clear();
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
        IndexGrid::check_size(texture_3d::size(texture))?;
        let samples = texture_3d::red_channel(texture).map_err(|cause| format!("index_texture {cause}"))?;
        Ok(grid(texture_3d::size(texture), &samples)?)
    }
}
