//! What a scene stores of edited heights or of paint: a dictionary that names a file for each tile.
//!
//! Its keys are `version`, `size` and `folders`; for heights also `cell_size`, `storage` and `base`; and for each tile
//! a `Vector3i` of its column, row and channel. Such an entry is the name of a file, or else the tile's own bytes. A
//! text scene has a line for each, so that version control can merge edits of different places.

use geodesic_blob::BlobId;
use geodesic_terrain::{HeightTile, HeightmapInfo, Size, Storage, TileKey};
use geodesic_terrain_edit::{StoredTile, TileError, TileList};
use glam::UVec2;
use godot::classes::DirAccess;
use godot::prelude::*;

use crate::engine::convert::{field, vec2, vector2, vector2i};
use crate::engine::files;

const VERSION: i64 = 1;
/// More than this many files that cannot be read get one error between them.
const MAX_ERRORS: usize = 8;

#[derive(Clone)]
pub struct SavedTiles {
    pub size: UVec2,
    /// Of heights: their layout, and the id of the content that they were edited from.
    pub heights: Option<(HeightmapInfo, Option<BlobId>)>,
    pub list: TileList,
}

/// The folder of the tiles that a scene or a resource file names.
pub fn folder_beside(file: &str) -> String {
    format!("{}_terrain", GString::from(file).get_basename())
}

/// No good file is longer.
pub fn read_tile_file(path: &str) -> Option<Vec<u8>> {
    files::read(path, 2 * HeightTile::BYTES as u64)
}

/// Sentences that name the files, without their full stops.
pub fn describe_errors(errors: &[TileError]) -> Vec<String> {
    let describe = |error| format!("{error}, so the edits in it are not shown; restore it, and open the scene again");
    let rest =
        (errors.len() > MAX_ERRORS).then(|| format!("{} more tile files cannot be read", errors.len() - MAX_ERRORS));
    errors.iter().take(MAX_ERRORS).map(describe).chain(rest).collect()
}

impl SavedTiles {
    pub fn from_dictionary(saved: &VarDictionary) -> Result<Self, String> {
        match field::<i64>(saved, "version") {
            Some(version) if version != VERSION => {
                Err(format!("they have format version {version}, and this release reads only up to {VERSION}"))
            }
            version => version.and_then(|_| Self::parse(saved)).ok_or_else(|| "the list of them is damaged".into()),
        }
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        let folders: PackedStringArray = self.list.folders.iter().map(GString::from).collect();
        let mut saved = vdict! { "version" => VERSION, "size" => vector2i(self.size), "folders" => &folders };
        if let Some((info, base)) = self.heights {
            saved.set("cell_size", vector2(info.cell_size()));
            saved.set("storage", info.storage() as i64);
            saved.set("base", base.map(|id| id.to_string()).unwrap_or_default());
        }
        for (key, tile) in &self.list.tiles {
            let bytes = || PackedByteArray::from(tile.bytes().unwrap_or_default()).to_variant();
            let place = Vector3i::new(key.column as i32, key.row as i32, key.channel as i32);
            saved.set(place, &tile.name.as_ref().map_or_else(bytes, String::to_variant));
        }
        saved
    }

    /// One resource's tiles as they are in memory, which is right even if a file has been damaged since, with the
    /// files that they had when they were last saved or loaded. Their folder may have been moved or copied together
    /// with the file that `resource_path` is in.
    pub fn combine(in_memory: Option<Self>, saved: Option<&Self>, resource_path: &GString) -> Option<Self> {
        let mut tiles = in_memory.or_else(|| saved.cloned())?;
        if let Some(saved) = saved {
            tiles.list.folders.clone_from(&saved.list.folders);
            for (key, tile) in &mut tiles.list.tiles {
                tile.name = saved.list.tiles.get(key).and_then(|old| old.name.clone()).or(tile.name.take());
            }
        }
        let folder = folder_beside(&files::file_of(resource_path));
        if !resource_path.is_empty() && !tiles.list.folders.contains(&folder) && DirAccess::dir_exists_absolute(&folder)
        {
            tiles.list.folders.insert(0, folder);
        }
        Some(tiles)
    }

    fn parse(saved: &VarDictionary) -> Option<Self> {
        let Vector2i { x, y } = field(saved, "size")?;
        // Paint may have a single point on a side.
        let size = Size::new(x.max(2).into(), y.max(2).into()).ok().filter(|_| x.min(y) > 0)?;
        let heights = match field::<Vector2>(saved, "cell_size").map(vec2) {
            Some(cell_size) if cell_size.is_finite() && cell_size.min_element() > 0.0 => {
                let storage = *Storage::ALL.get(field::<u32>(saved, "storage")? as usize)?;
                Some((HeightmapInfo::new(size, cell_size, storage), BlobId::parse(&field::<String>(saved, "base")?)))
            }
            Some(_) => return None,
            None => None,
        };
        let folders = field::<PackedStringArray>(saved, "folders")?.as_slice().iter().map(String::from).collect();
        let mut list = TileList { folders, ..TileList::default() };
        for (key, value) in saved.iter_shared() {
            let Ok(Vector3i { x: column, y: row, z: channel }) = key.try_to() else { continue };
            let [column, row, channel] = [column, row, channel].map(|part| u32::try_from(part).ok());
            let tile = match value.get_type() {
                VariantType::PACKED_BYTE_ARRAY => StoredTile::of_content(value.to::<PackedByteArray>().to_vec()),
                _ => StoredTile::of_name(value.try_to().ok()?)?,
            };
            list.tiles.insert(TileKey { column: column?, row: row?, channel: channel? }, tile);
        }
        Some(Self { size: UVec2::new(x as u32, y as u32), heights, list })
    }
}
