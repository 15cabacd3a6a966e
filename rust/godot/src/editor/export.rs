//! Puts height files, tile files and star catalogues into exported games. Godot would leave them out: it packs only
//! resources, and of an image only the imported texture. Leaves out the parts of the addon that only the editor uses.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use geodesic_terrain::EXTENSIONS;
use geodesic_terrain_edit::{TileError, TileList};
use godot::classes::{EditorExportPlugin, FileAccess, IEditorExportPlugin, Script};
use godot::prelude::*;

use super::selection::TemporaryAutoload;
use crate::captured_nodes::terrain::FilePattern;
use crate::engine::resource_walk;
use crate::resources::heightmap::{HeightmapData, file};
use crate::resources::saved_tiles::read_tile_file;
use crate::resources::tile_saver::{self, may_hold};

const CLASS: &str = "HeightmapData";
/// The property of a `StarField3D`.
const CATALOG: &str = "catalog_file";
const EDITOR_ONLY: &str = "res://addons/geodesic/editor/";

#[derive(GodotClass)]
#[class(init, internal, tool, base = EditorExportPlugin)]
pub struct GeodesicExporter {
    added: HashSet<String>,
    autoload: Option<TemporaryAutoload>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for GeodesicExporter {
    /// Plugins run in order of name, and GDScript's hides each script from those after it.
    fn get_name(&self) -> GString {
        "Addon Geodesic".into()
    }

    fn export_begin(&mut self, features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        self.added.clear();
        self.autoload = None;
        let preset = self.base().get_export_preset();
        self.autoload = preset.and_then(|preset| TemporaryAutoload::begin(preset.get_export_filter(), &features));
    }

    fn export_end(&mut self) {
        self.autoload = None;
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        self.autoload = None;
        if path.begins_with(EDITOR_ONLY) {
            return self.base_mut().skip();
        }
        let search = FileSearch::in_file(&path);
        for (file, content) in search.tiles {
            match content {
                Ok(bytes) if self.added.insert(file.clone()) => {
                    self.base_mut().add_file(&file, &bytes.as_slice().into(), false)
                }
                Ok(_) => {}
                Err(error) => godot_error!("\"{path}\" is exported without some of its terrain: {error}."),
            }
        }
        for file in search.files.iter().flat_map(|it| file::with_sidecars(it)) {
            if !self.added.insert(file.clone()) {
                continue;
            }
            if file.starts_with("res://") && FileAccess::file_exists(&file) {
                self.base_mut().add_file(&file, &FileAccess::get_file_as_bytes(&file), false);
            } else if !file.starts_with("user://") {
                godot_warn!("\"{path}\" uses the file \"{file}\", which is not in the project and is not exported.");
            }
        }
    }

    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// Finds the files that a scene, resource or script names.
#[derive(Default)]
struct FileSearch {
    /// Height files and catalogues.
    files: BTreeSet<String>,
    /// It sets a catalogue.
    has_stars: bool,
    /// The bytes of tile files, by the path at which the game looks first.
    tiles: BTreeMap<String, Result<Vec<u8>, TileError>>,
}

impl FileSearch {
    fn in_file(path: &GString) -> Self {
        let mut search = Self::default();
        let holds = |words: &[&str]| may_hold(&path.to_string(), words);
        match path.get_extension().to_lower().to_string().as_str() {
            "gd" | "cs" => search.in_source(&FileAccess::get_file_as_string(path).to_string()),
            other if tile_saver::EXTENSIONS.contains(&other) && holds(&[CLASS, "TerrainPaint", "{x}", CATALOG]) => {
                search.has_stars = holds(&[CATALOG]);
                resource_walk::walk(try_load::<Resource>(path).ok().to_variant(), |value| search.in_value(value));
            }
            _ => {}
        }
        search
    }

    /// Returns whether to search a resource's properties.
    fn in_value(&mut self, value: &Variant) -> bool {
        if value.get_type() == VariantType::STRING {
            self.in_pattern(&value.to_string());
            self.in_catalog_path(&value.to_string());
        }
        let Ok(resource) = value.try_to::<Gd<Resource>>() else { return false };
        tile_saver::with_tiles(&resource, |saved| {
            let list = &saved.list;
            for (folder, tile) in list.folders.iter().take(1).cycle().zip(list.tiles.values()) {
                if let Some(name) = &tile.name {
                    self.tiles.insert(TileList::path_in(folder, name), list.file_of(tile, read_tile_file));
                }
            }
        });
        match resource.try_cast::<HeightmapData>().map_err(Gd::try_cast::<Script>) {
            Ok(data) => {
                let paths = [Some(file::resolve(&data.bind().file)), data.bind().unedited_file()];
                self.files.extend(paths.iter().flatten().filter(|path| !path.is_empty()).map(String::from));
                false
            }
            Err(Ok(script)) => {
                self.in_source(&script.get_source_code().to_string());
                false
            }
            Err(Err(_)) => true,
        }
    }

    /// The files of a streamer's regions.
    fn in_pattern(&mut self, text: &str) {
        let pattern = FilePattern::new(text).filter(|_| text.starts_with("res://") && is_height_file(&text.into()));
        self.files.extend(pattern.iter().flat_map(FilePattern::files));
    }

    fn in_catalog_path(&mut self, text: &str) {
        let path = Some(text).filter(|_| self.has_stars).map(|text| file::resolve(&text.into()));
        let is_table = |path: &GString| ["csv", "tsv", "txt"].iter().any(|it| path.get_extension().to_lower() == *it);
        self.files.extend(path.filter(|it| is_table(it) && FileAccess::file_exists(it)).map(String::from));
    }

    /// Quoted patterns and catalogues, and in a script that mentions the class, quoted paths of height files that exist.
    fn in_source(&mut self, source: &str) {
        let quoted = source.split('"').chain(source.split('\''));
        let paths = Vec::from_iter(quoted.filter(|text| text.starts_with("res://") || text.starts_with("uid://")));
        paths.iter().for_each(|path| self.in_pattern(path));
        self.has_stars |= source.contains(CATALOG);
        paths.iter().for_each(|path| self.in_catalog_path(path));
        if source.contains(CLASS) {
            let exists =
                |path: &GString| is_height_file(path) && path.begins_with("res://") && FileAccess::file_exists(path);
            self.files
                .extend(paths.into_iter().map(|path| file::resolve(&path.into())).filter(exists).map(String::from));
        }
    }
}

fn is_height_file(path: &GString) -> bool {
    EXTENSIONS.contains(&path.get_extension().to_lower().to_string().as_str())
}
