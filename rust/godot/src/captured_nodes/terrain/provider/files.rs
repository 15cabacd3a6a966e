//! Terrain from another addon's files, and the upkeep of tile files.

use std::collections::BTreeSet;
use std::fs;

use geodesic_terrain_edit::EXTENSION;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{DirAccess, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

use super::TerrainProvider3D;
use crate::engine::files;
use crate::engine::property::ok_or_report;
use crate::resources::heightmap::{HeightmapData, terrain3d};
use crate::resources::saved_tiles::folder_beside;
use crate::resources::tile_saver;

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Reads the heights and holes in a data folder of the Terrain3D addon into [member heightmap], and sets
    /// [member Node3D.position] so that the ground is where it was. Terrain3D need not be installed.
    #[func(gd_self)]
    fn import_terrain3d(mut this: Gd<Self>, folder: GString) -> Error {
        let Some((heights, center)) = ok_or_report(&this, "import_terrain3d", terrain3d::read_folder(&folder)) else {
            return Error::ERR_FILE_CANT_READ;
        };
        let mut terrain = this.bind_mut();
        (terrain.cell_size, terrain.height_scale) = (Vector2::ZERO, 1.0);
        terrain.set_heightmap(Some(HeightmapData::of_edit(None, heights)));
        terrain.base_mut().set_position(Vector3::new(center.x as f32, 0.0, center.y as f32));
        Error::OK
    }

    /// Returns `true` if the last scene or resource with edited terrain was not saved, because the disk was full. The
    /// old file then stays, but [method ResourceSaver.save] still returns `OK`.
    #[func]
    fn has_last_save_failed() -> bool {
        tile_saver::has_failed()
    }

    /// Returns the tile files beside a scene or a resource that no saved file uses. It searches the project, and the
    /// folder that `path` is in. The result is empty if one of the files that may use them cannot be loaded.
    #[func]
    fn find_unused_tiles(path: GString) -> PackedStringArray {
        let (folder, mut used) = (folder_beside(&path.to_string()), BTreeSet::new());
        let mut users = BTreeSet::new();
        ["res://".into(), path.get_base_dir()].iter().for_each(|root| add_resource_files(root, &mut users));
        for user in users.iter().filter(|user| tile_saver::may_hold(user, &["_tiles"])) {
            let Some(resource) = ResourceLoader::singleton().load_ex(user).cache_mode(CacheMode::IGNORE).done() else {
                return PackedStringArray::new();
            };
            used.extend(tile_saver::tile_names_in(&resource));
        }
        let entries = fs::read_dir(files::on_disk(&folder)).into_iter().flatten().flatten();
        let names: BTreeSet<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let is_unused =
            |name: &&String| name.rsplit_once('.').is_some_and(|(name, end)| end == EXTENSION && !used.contains(name));
        names.iter().filter(is_unused).map(|name| GString::from(&format!("{folder}/{name}"))).collect()
    }
}

fn add_resource_files(folder: &GString, found: &mut BTreeSet<String>) {
    let Some(listing) = DirAccess::open(folder) else { return };
    let is_resource =
        |name: &&GString| tile_saver::EXTENSIONS.contains(&name.get_extension().to_lower().to_string().as_str());
    found.extend(
        listing.get_files().as_slice().iter().filter(is_resource).map(|name| folder.path_join(name).to_string()),
    );
    for name in
        listing.get_directories().as_slice().iter().filter(|&name| !name.begins_with(".") && !listing.is_link(name))
    {
        add_resource_files(&folder.path_join(name), found);
    }
}
