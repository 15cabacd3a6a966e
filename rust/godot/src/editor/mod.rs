//! The editor plugin. Godot adds it by itself, so there is nothing for the user to enable.

mod export;
mod selection;

use export::GeodesicExporter;
use godot::classes::{EditorPlugin, GDScript, IEditorPlugin};
use godot::prelude::*;

use crate::engine::display::has_display;

/// The gizmos and the film's preview.
const TOOLS: &str = "res://addons/geodesic/editor/tools.gd";
const WITHOUT_A_WINDOW: &str = "res://addons/geodesic/editor/first_import.gd";

#[derive(GodotClass)]
#[class(init, internal, tool, base = EditorPlugin)]
struct GeodesicEditorPlugin {
    exporter: Option<Gd<GeodesicExporter>>,
    tools: Option<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for GeodesicEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(GeodesicExporter::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
        self.tools = make_tools(if has_display() { TOOLS } else { WITHOUT_A_WINDOW });
        if let Some(tools) = self.tools.clone() {
            self.base_mut().add_child(&tools);
        }
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
        if let Some(tools) = self.tools.take() {
            let _released = self.base_mut();
            tools.free();
        }
    }
}

fn make_tools(path: &str) -> Option<Gd<Node>> {
    let tools = try_load::<GDScript>(path).ok().and_then(|mut script| script.instantiate(&[]).try_to().ok());
    if tools.is_none() {
        godot_warn!("Geodesic cannot load {path}. Install the whole addon again.");
    }
    tools
}
