//! Writes a heightmap to a height file.

use std::io::BufWriter;

use geodesic_blob::memory;
use geodesic_heightfile::{EncodeError, Grid, OutputFormat, Size};
use geodesic_terrain_edit::write_atomically;
use godot::global::Error;
use godot::prelude::*;

use super::{HeightmapData, file};
use crate::engine::describe::describe_object;
use crate::engine::{files, log};

#[godot_api(secondary)]
impl HeightmapData {
    /// Writes a height file, in the format that the extension names. `.exr`, `.tif` and `.r32` keep every number and
    /// hole, and `.tif` also the cell size. `.png`, `.r16` and `.raw` spread [method get_height_range] over 16 bits. If
    /// it fails, a file that was there stays as it was.
    #[func(gd_self)]
    fn save_file(this: Gd<Self>, path: GString) -> Error {
        let Err((code, cause)) = Self::write(&this, &file::resolve(&path)) else {
            log::flush();
            return Error::OK;
        };
        godot_error!("{}: cannot write \"{path}\": {cause}.", describe_object(this.upcast()));
        code
    }
}

impl HeightmapData {
    fn write(this: &Gd<Self>, path: &GString) -> Result<(), (Error, String)> {
        let format = OutputFormat::of_extension(&path.get_extension().to_string());
        let format = format.map_err(|error| (Error::ERR_FILE_UNRECOGNIZED, error.to_string()))?;
        let heights = Self::wait_for_heights(this).ok_or((Error::ERR_UNCONFIGURED, "it has no heights".into()))?;
        let place = files::on_disk(&path.to_string());
        let unedited = this.bind().unedited_file();
        if !format.is_exact() && unedited.is_some_and(|file| files::on_disk(&file.to_string()) == place) {
            let cause = "its edits are saved as changes to that file, and would no longer fit; choose another name";
            return Err((Error::ERR_ALREADY_IN_USE, cause.into()));
        }
        // The samples, and their encoding.
        memory::check_available(2 * heights.sample_bytes())
            .map_err(|error| (Error::ERR_OUT_OF_MEMORY, error.to_string()))?;
        let size = Size::new(heights.size().x.into(), heights.size().y.into());
        let size = size.map_err(|error| (Error::ERR_INVALID_DATA, error.to_string()))?;
        let grid = Grid { size, samples: heights.samples(), cell_size: Some(heights.cell_size().into()) };
        write_atomically(&place, |file| format.write(&grid, BufWriter::new(file)))
            .map_err(|error: EncodeError| (Error::ERR_FILE_CANT_WRITE, error.to_string()))?;
        if !format.is_exact() && grid.samples.iter().any(|sample| sample.is_nan()) {
            tracing::warn!(
                "\"{path}\" has the lowest height in place of holes. To keep them, write .exr, .tif or .r32."
            );
        }
        Ok(())
    }
}
