//! Reads the data folder of the Terrain3D addon.

use geodesic_blob::Blob;
use geodesic_heightfile::terrain3d::{self, Mosaic};
use geodesic_terrain::{HeightFile, Heightmap};
use glam::{DVec2, Vec2};
use godot::classes::DirAccess;
use godot::prelude::*;

use crate::engine::blob_cache::CACHE;
use crate::engine::error::AnyError;
use crate::engine::files;

/// More than any region's file has.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Its heights, and where Terrain3D has their middle.
pub fn read_folder(folder: &GString) -> Result<(Blob<Heightmap>, DVec2), AnyError> {
    let listing = DirAccess::open(folder).ok_or_else(|| format!("the folder \"{folder}\" cannot be opened"))?;
    let region = |name: &GString| Some((folder.path_join(name).to_string(), terrain3d::location(&name.to_string())?));
    let (paths, locations): (Vec<String>, Vec<[i32; 2]>) =
        listing.get_files().as_slice().iter().filter_map(region).unzip();
    let mut mosaic = None;
    for (path, &location) in paths.iter().zip(&locations) {
        let bytes = files::read(path, MAX_FILE_BYTES).ok_or_else(|| HeightFile::error(path, "it cannot be opened"))?;
        let grid = terrain3d::read_region(&bytes).map_err(|cause| HeightFile::error(path, cause))?;
        let mosaic = match &mut mosaic {
            Some(mosaic) => mosaic,
            None => mosaic
                .insert(Mosaic::new(&grid, &locations).map_err(|cause| HeightFile::error(&folder.to_string(), cause))?),
        };
        mosaic.add(location, &grid).map_err(|cause| HeightFile::error(path, cause))?;
    }
    let mosaic = mosaic.ok_or_else(|| format!("\"{folder}\" has no region file, such as terrain3d_00_00.res"))?;
    let cell_size = mosaic.grid.cell_size.map_or(Vec2::ONE, Vec2::from);
    Ok((Heightmap::from_samples(&CACHE, mosaic.grid.size, cell_size, &mosaic.grid.samples)?, mosaic.center().into()))
}
