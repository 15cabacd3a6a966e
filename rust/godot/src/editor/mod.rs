//! The editor plugin. Godot adds it by itself, so there is nothing for the user to enable.

mod export;
mod selection;

use export::GeodesicExporter;
use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{Camera3D, EditorPlugin, GDScript, IEditorPlugin, InputEvent};
use godot::prelude::*;

use crate::engine::display::has_display;

/// The gizmos, the terrain brushes and the film's preview.
const TOOLS: &str = "res://addons/geodesic/editor/tools.gd";
/// The method of the tools that gets the input of the 3D views, and returns whether it took it.
const INPUT_METHOD: &str = "take_input";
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
            self.base_mut().set_input_event_forwarding_always_enabled();
        }
    }

    /// Unborrowed, since a brush may do anything to the scene.
    #[func(gd_self)]
    fn forward_3d_gui_input(this: Gd<Self>, camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        let tools = this.bind().tools.clone().filter(|tools| tools.has_method(INPUT_METHOD));
        let is_taken = tools.is_some_and(|mut tools| tools.call(INPUT_METHOD, vslice![camera, event]).booleanize());
        if is_taken { AfterGuiInput::STOP } else { AfterGuiInput::PASS }.ord()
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
