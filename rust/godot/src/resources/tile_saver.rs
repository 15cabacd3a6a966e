//! Writes the tile files of edited terrain whenever Godot saves a scene or a resource that holds some.
//!
//! The tiles come first, and no file that is there is changed. The scene then replaces the old one in a single step.
//! So a save that stops at any point leaves the old scene with all its tiles.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use geodesic_terrain_edit::{StoredTile, has_room_beside};
use godot::classes::file_access::ModeFlags;
use godot::classes::resource_saver::SaverFlags;
use godot::classes::{
    EditorInterface, Engine, FileAccess, IResourceFormatSaver, Os, ProjectSettings, ResourceFormatSaver, ResourceSaver,
};
use godot::global::Error;
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::heightmap::HeightmapData;
use super::painting::TerrainPaint;
use super::saved_tiles::{SavedTiles, folder_beside, read_tile_file};
use crate::engine::{files, log, resource_walk};

/// The files that can hold terrain.
pub const EXTENSIONS: [&str; 4] = ["tscn", "scn", "tres", "res"];
/// What a scene may grow by, besides its tiles, and what it needs to name one tile.
const SLACK_BYTES: u64 = 64 << 10;
const ENTRY_BYTES: u64 = 64;

/// The instance id of the one saver, or zero.
static SAVER: AtomicI64 = AtomicI64::new(0);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Godot's own saver is being called from ours.
    static IS_SAVING: Cell<bool> = const { Cell::new(false) };
}

#[derive(GodotClass)]
#[class(init, internal, tool, base = ResourceFormatSaver)]
struct GeodesicTileSaver;

pub fn install() {
    let saver = GeodesicTileSaver::new_gd();
    SAVER.store(saver.instance_id().to_i64(), Ordering::Relaxed);
    ResourceSaver::singleton().add_resource_format_saver_ex(&saver).at_front(true).done();
}

pub fn release() {
    let id = InstanceId::try_from_i64(SAVER.swap(0, Ordering::Relaxed));
    if let Some(saver) = id.and_then(|id| Gd::<ResourceFormatSaver>::try_from_instance_id(id).ok()) {
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}

/// Whether the last save of edited terrain was refused for lack of space.
pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

/// Gives `work` the tiles of a [HeightmapData] or a [TerrainPaint], if it has any.
pub fn with_tiles<T>(resource: &Gd<Resource>, work: impl FnOnce(&mut SavedTiles) -> T) -> Option<T> {
    match_class! { resource.clone(),
        mut data @ HeightmapData => data.bind_mut().saved_tiles().map(work),
        mut paint @ TerrainPaint => paint.bind_mut().saved_tiles().map(work),
        _ => None,
    }
}

/// Whether a scene or a resource may have one of some words in it. Loading is slow, and most files can be passed
/// over. A compressed one cannot be judged by its bytes.
pub fn may_hold(path: &str, words: &[&str]) -> bool {
    let bytes = files::read(path, u64::MAX).unwrap_or_default();
    bytes.starts_with(b"RSCC")
        || words.iter().any(|word| bytes.windows(word.len()).any(|window| window == word.as_bytes()))
}

/// The names of the tile files that a scene or a resource stores.
pub fn tile_names_in(root: &Gd<Resource>) -> BTreeSet<String> {
    let names = |saved: &mut SavedTiles| Vec::from_iter(saved.list.tiles.values().filter_map(|tile| tile.name.clone()));
    holders_in(root, false).iter().filter_map(|holder| with_tiles(holder, names)).flatten().collect()
}

/// The resources with tiles that go into the file of `root`. Others have files of their own, unless it `is_bundle`.
fn holders_in(root: &Gd<Resource>, is_bundle: bool) -> Vec<Gd<Resource>> {
    let mut holders = Vec::new();
    resource_walk::walk(root.to_variant(), |value| {
        let Some(resource) =
            value.try_to::<Gd<Resource>>().ok().filter(|it| is_bundle || it == root || it.is_built_in())
        else {
            return false;
        };
        holders.extend(with_tiles(&resource, |_| resource.clone()));
        // Reading the properties of a mesh or an image is slow, and they hold no terrain.
        resource.is_class("PackedScene") || resource.get_class() == "Resource"
    });
    holders
}

#[godot_api]
impl IResourceFormatSaver for GeodesicTileSaver {
    fn recognize(&self, _resource: Option<Gd<Resource>>) -> bool {
        !IS_SAVING.get()
    }

    /// An export saves copies of the scenes in the project's hidden folder. They keep the folders of the originals.
    fn recognize_path(&self, resource: Option<Gd<Resource>>, path: GString) -> bool {
        EXTENSIONS.contains(&path.get_extension().to_lower().to_string().as_str())
            && !["res://.godot/", "res://godot/exported/"].iter().any(|&hidden| path.begins_with(hidden))
            && resource.is_some_and(|resource| !holders_in(&resource, true).is_empty())
    }

    fn get_recognized_extensions(&self, _resource: Option<Gd<Resource>>) -> PackedStringArray {
        PackedStringArray::new()
    }

    /// After an error, Godot goes on to its own saver.
    #[func(gd_self)]
    fn save(_this: Gd<Self>, resource: Option<Gd<Resource>>, path: GString, flags: u32) -> Error {
        let (path, flags) =
            (ProjectSettings::singleton().localize_path(&path).to_string(), SaverFlags::from_ord(flags.into()));
        let place = files::on_disk(&path);
        let Some(resource) = resource.filter(|_| place.parent().is_some_and(Path::is_dir)) else {
            return Error::ERR_SKIP;
        };
        let is_bundle = flags.is_set(SaverFlags::BUNDLE_RESOURCES);
        let store = |saved: &mut SavedTiles| {
            if is_bundle {
                embed(saved)
            } else {
                write_tiles(saved, &path)
            }
            // A text scene takes up to five bytes for each.
            saved.list.unsaved_bytes() as u64 * 5 + saved.list.tiles.len() as u64 * ENTRY_BYTES
        };
        let growth: u64 = holders_in(&resource, is_bundle).iter().filter_map(|holder| with_tiles(holder, store)).sum();
        let room = has_room_beside(&place, fs::metadata(&place).map_or(0, |old| old.len()) + growth + SLACK_BYTES);
        let is_full = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
        };
        let failure = room.err().filter(is_full);
        HAS_FAILED.store(failure.is_some(), Ordering::Relaxed);
        let result = match failure {
            Some(error) => refuse(&path, &error),
            None => save_in_one_step(&resource, &path, flags),
        };
        log::flush();
        result
    }
}

fn write_tiles(saved: &mut SavedTiles, file: &str) {
    let folder = folder_beside(file);
    match saved.list.save(&folder, &files::on_disk(&folder), read_tile_file) {
        Ok(avoided) => avoided.iter().for_each(|error| {
            tracing::error!("Saving \"{file}\": {error}. It is left as it is, and the tile has a new file.");
        }),
        Err(error) => tracing::error!("The tiles of \"{file}\" cannot be written to \"{folder}\": {error}."),
    }
}

fn embed(saved: &mut SavedTiles) {
    let list = saved.list.clone();
    for tile in saved.list.tiles.values_mut() {
        if let Ok(content) = list.content(tile, read_tile_file, |_| true) {
            *tile = StoredTile::of_content(content);
        }
    }
}

/// Godot's own saver would leave half a scene in place of the old one. Only success keeps it from running.
fn refuse(file: &str, cause: &io::Error) -> Error {
    tracing::error!(
        "\"{file}\" was not saved, and its last good version stays: {cause}. Free some space, and save again."
    );
    if Engine::singleton().is_editor_hint() {
        EditorInterface::singleton().call_deferred("mark_scene_as_unsaved", &[]);
    }
    Error::OK
}

/// The editor writes each file under another name first, and a game does so only when it is told to.
fn save_in_one_step(resource: &Gd<Resource>, path: &str, flags: SaverFlags) -> Error {
    let was_swapping = Engine::singleton().is_editor_hint() || is_swapping(path);
    Os::singleton().set_use_file_access_save_and_swap(true);
    IS_SAVING.set(true);
    let result = ResourceSaver::singleton().save_ex(resource).path(path).flags(flags).done();
    IS_SAVING.set(false);
    if !Engine::singleton().is_editor_hint() {
        Os::singleton().set_use_file_access_save_and_swap(was_swapping);
    }
    result
}

/// Godot has no getter for this. A file that is swapped in does not exist until it is closed.
fn is_swapping(beside: &str) -> bool {
    let trial = format!("{beside}.{}.part", std::process::id());
    let is_hidden = FileAccess::open(&trial, ModeFlags::WRITE).is_some_and(|_open| !FileAccess::file_exists(&trial));
    fs::remove_file(files::on_disk(&trial)).ok();
    is_hidden
}
