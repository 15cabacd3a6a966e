//! The keys by which states name nodes.

use geodesic_blob::Digest;
use geodesic_collision::BodyKey;
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// A key is the hash of a node's path. The numbers in names that Godot made up differ from run to run, so they are left
/// out, and nodes whose paths are then the same are counted in the order in which they came.
#[derive(Default)]
pub struct Names {
    /// With the hash that each key was counted from.
    keys: FxHashMap<InstanceId, (BodyKey, u64)>,
    nodes: FxHashMap<BodyKey, InstanceId>,
    counts: FxHashMap<u64, u64>,
}

impl Names {
    pub fn add(&mut self, node: &Gd<Node3D>) -> BodyKey {
        let path = node.get_path().to_string();
        let is_number = |letter: char| letter.is_ascii_digit();
        let names =
            path.split('/').map(|name| if name.starts_with('@') { name.trim_end_matches(is_number) } else { name });
        let hash = Digest::of(names.collect::<Vec<_>>().join("/").as_bytes()).short();

        let count = self.counts.entry(hash).or_default();
        let mut key = BodyKey(hash.wrapping_add(*count));
        while key == BodyKey::NONE || self.nodes.contains_key(&key) {
            key.0 = key.0.wrapping_add(1);
        }
        *count += 1;
        let id = node.instance_id();
        self.keys.insert(id, (key, hash));
        self.nodes.insert(key, id);
        key
    }

    pub fn remove(&mut self, node: InstanceId) -> Option<BodyKey> {
        let (key, hash) = self.keys.remove(&node)?;
        self.nodes.remove(&key);
        if let Some(count) = self.counts.remove(&hash).filter(|&count| count > 1) {
            self.counts.insert(hash, count - 1);
        }
        Some(key)
    }

    pub fn key(&self, node: InstanceId) -> Option<BodyKey> {
        self.keys.get(&node).map(|(key, _)| *key)
    }

    pub fn id(&self, key: BodyKey) -> Option<InstanceId> {
        self.nodes.get(&key).copied()
    }

    /// `None` once it is freed.
    pub fn node<T: GodotClass>(&self, key: BodyKey) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.id(key)?).ok()
    }
}
