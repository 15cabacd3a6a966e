//! How messages name nodes and resources.

use godot::prelude::*;

/// How messages name a node: its class, and its path or name.
pub fn describe(node: &Gd<Node>) -> String {
    // In the editor a path from the root goes through all its panels.
    let path = || match node.get_tree().get_edited_scene_root() {
        Some(scene) if scene.is_ancestor_of(node) => format!("{}/{}", scene.get_name(), scene.get_path_to(node)),
        Some(_) => node.get_name().to_string(),
        None => node.get_path().to_string(),
    };
    let name = if node.is_inside_tree() { path() } else { node.get_name().to_string() };
    if name.is_empty() { node.get_class().to_string() } else { format!("{} \"{name}\"", node.get_class()) }
}

/// As [`describe`], for a resource too: its class, and its path if it has one.
pub fn describe_object(object: Gd<Object>) -> String {
    match object.try_cast::<Node>().map_err(Gd::try_cast::<Resource>) {
        Ok(node) => describe(&node),
        Err(Ok(saved)) if !saved.get_path().is_empty() => format!("{} \"{}\"", saved.get_class(), saved.get_path()),
        Err(Ok(unsaved)) => unsaved.get_class().to_string(),
        Err(Err(other)) => other.get_class().to_string(),
    }
}
