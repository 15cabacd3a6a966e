//! The mesh of a tree of CSG shapes.

use geodesic_geometry::Persistence;
use godot::classes::{ClassDb, CsgMesh3D, CsgShape3D, Mesh, PlaceholderMesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::capture::object_cache::ObjectCache;
use crate::engine::wait_mode::WaitMode;

/// Godot's own deferred update.
const UPDATE: &str = "_update_shape";

#[derive(Default)]
pub struct CsgMeshes {
    roots: ObjectCache<Root>,
    /// For each class, the properties that it adds to GeometryInstance3D's.
    properties: FxHashMap<String, Vec<StringName>>,
}

#[derive(Default)]
struct Root {
    /// Of each shape's properties, at the last capture that waited.
    hashes: Vec<u32>,
    first_mesh: Option<InstanceId>,
}

impl CsgMeshes {
    /// `None` for a shape that is part of another.
    ///
    /// Godot rebuilds the mesh at the end of a frame with an edit. A capture that waits has it done now.
    pub fn mesh(&mut self, node: &Gd<CsgShape3D>, wait_mode: WaitMode) -> Option<(Gd<Mesh>, Persistence)> {
        if !node.is_root_shape() {
            return None;
        }
        let hashes = (wait_mode == WaitMode::Wait).then(|| self.hashes(node));
        let root = self.roots.of(node);
        let is_edited = hashes.is_some_and(|hashes| std::mem::replace(&mut root.hashes, hashes) != root.hashes);
        let built = || node.get_meshes().get(1)?.try_to::<Gd<Mesh>>().ok();
        let is_new = root.first_mesh.is_none() && built().is_none();
        if (is_edited || is_new) && node.has_method(UPDATE) {
            node.clone().call(UPDATE, &[]);
        }
        let mesh = built()?;
        let is_rebuilt = *root.first_mesh.get_or_insert(mesh.instance_id()) != mesh.instance_id();
        Some((mesh, if is_rebuilt { Persistence::InMemory } else { Persistence::OnDisk }))
    }

    pub fn forget_freed(&mut self) {
        self.roots.forget_freed();
    }

    /// A shape does not say whether it has been edited.
    fn hashes(&mut self, root: &Gd<CsgShape3D>) -> Vec<u32> {
        let (mut hashes, mut pending) = (Vec::new(), vec![root.clone()]);
        while let Some(shape) = pending.pop() {
            let names =
                self.properties.entry(shape.get_class().to_string()).or_insert_with_key(|it| own_properties(it));
            hashes.extend(names.iter().map(|name| shape.get(name).hash_u32()));
            if shape != *root {
                hashes.push(varray![shape.get_transform(), shape.is_visible(), shape.get_child_count()].hash_u32());
            }
            pending.extend(shape.get_children().iter_shared().filter_map(|child| child.try_cast().ok()));
        }
        hashes
    }
}

/// Godot leaves a shape that has one out of its tree's mesh.
pub fn placeholder(node: &Gd<CsgShape3D>) -> Option<Gd<PlaceholderMesh>> {
    node.clone().try_cast::<CsgMesh3D>().ok()?.get_mesh()?.try_cast().ok()
}

fn own_properties(class: &str) -> Vec<StringName> {
    let (classes, mut class) = (ClassDb::singleton(), StringName::from(class));
    let mut names = Vec::new();
    while classes.is_parent_class(&class, "CSGShape3D") {
        let list = classes.class_get_property_list_ex(&class).no_inheritance(true).done();
        names.extend(
            list.iter_shared().filter_map(|property| Some(StringName::from(&property.get("name")?.stringify()))),
        );
        class = classes.get_parent_class(&class);
    }
    names
}
