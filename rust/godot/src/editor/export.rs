//! Puts height files into exported games. Godot would leave them out: it packs only resources, and of an image only
//! the imported texture. Leaves out the parts of the addon that only the editor uses.

use std::collections::{BTreeSet, HashSet};

use geodesic_terrain::EXTENSIONS;
use godot::classes::{EditorExportPlugin, FileAccess, IEditorExportPlugin, Script};
use godot::prelude::*;

use super::selection::TemporaryAutoload;
use crate::engine::property::stored_properties;
use crate::resources::heightmap::{HeightmapData, file};

const CLASS: &str = "HeightmapData";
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
        for file in HeightFileSearch::in_file(&path).iter().flat_map(|it| file::with_sidecars(it)) {
            if !self.added.insert(file.clone()) {
                continue;
            }
            if file.starts_with("res://") && FileAccess::file_exists(&file) {
                self.base_mut().add_file(&file, &FileAccess::get_file_as_bytes(&file), false);
            } else if !file.starts_with("user://") {
                godot_warn!(
                    "\"{path}\" uses the height file \"{file}\", which is not in the project and is not exported."
                );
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

/// Finds the height files that a scene, resource or script names.
#[derive(Default)]
struct HeightFileSearch {
    files: BTreeSet<String>,
    seen: HashSet<InstanceId>,
}

impl HeightFileSearch {
    fn in_file(path: &GString) -> BTreeSet<String> {
        let mut search = Self::default();
        match path.get_extension().to_lower().to_string().as_str() {
            "gd" | "cs" => search.in_source(&FileAccess::get_file_as_string(path).to_string()),
            "tscn" | "scn" | "tres" | "res" => {
                // Loading is slow, and most files can be passed over. A compressed one cannot be judged by its bytes.
                let bytes = FileAccess::get_file_as_bytes(path);
                let bytes = bytes.as_slice();
                if bytes.starts_with(b"RSCC") || bytes.windows(CLASS.len()).any(|window| window == CLASS.as_bytes()) {
                    search.in_value(&try_load::<Resource>(path).ok().to_variant());
                }
            }
            _ => {}
        }
        search.files
    }

    fn in_value(&mut self, value: &Variant) {
        match value.get_type() {
            VariantType::ARRAY => value.to::<AnyArray>().iter_shared().for_each(|item| self.in_value(&item)),
            VariantType::DICTIONARY => {
                value.to::<AnyDictionary>().iter_shared().for_each(|(_, item)| self.in_value(&item))
            }
            _ => {
                if let Ok(resource) = value.try_to::<Gd<Resource>>()
                    && self.seen.insert(resource.instance_id())
                {
                    self.in_resource(resource);
                }
            }
        }
    }

    fn in_resource(&mut self, resource: Gd<Resource>) {
        match resource.try_cast::<HeightmapData>().map_err(Gd::try_cast::<Script>) {
            Ok(data) => {
                self.files.extend(Some(file::resolve(&data.bind().file).to_string()).filter(|it| !it.is_empty()))
            }
            Err(Ok(script)) => self.in_source(&script.get_source_code().to_string()),
            Err(Err(other)) => stored_properties(&other).iter().for_each(|(_, value)| self.in_value(value)),
        }
    }

    /// Quoted paths of height files that exist, in a script that mentions the class.
    fn in_source(&mut self, source: &str) {
        let is_height_file = |path: &GString| {
            let is_known = EXTENSIONS.contains(&path.get_extension().to_lower().to_string().as_str());
            is_known && path.begins_with("res://") && FileAccess::file_exists(path)
        };
        if source.contains(CLASS) {
            let quoted = source.split('"').chain(source.split('\''));
            let paths = quoted.filter(|text| text.starts_with("res://") || text.starts_with("uid://"));
            self.files.extend(paths.map(|path| file::resolve(&path.into())).filter(is_height_file).map(String::from));
        }
    }
}
