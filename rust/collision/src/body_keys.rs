//! The keys by which saved states name bodies, which are the same on every machine.

use std::hash::Hash;

use geodesic_blob::Digest;
use rustc_hash::FxHashMap;

use crate::BodyKey;

/// A key is the hash of a node's path. The numbers in Godot's automatic names differ from run to run, so they are left
/// out, and nodes whose paths are then the same are counted in the order in which they came. `Id` names a node.
pub struct BodyKeys<Id> {
    /// With the hash that each key was counted from.
    keys: FxHashMap<Id, (BodyKey, u64)>,
    nodes: FxHashMap<BodyKey, Id>,
    counts: FxHashMap<u64, u64>,
}

impl<Id> Default for BodyKeys<Id> {
    fn default() -> Self {
        Self { keys: FxHashMap::default(), nodes: FxHashMap::default(), counts: FxHashMap::default() }
    }
}

impl<Id: Copy + Eq + Hash> BodyKeys<Id> {
    pub fn add(&mut self, id: Id, path: &str) -> BodyKey {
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

        self.keys.insert(id, (key, hash));
        self.nodes.insert(key, id);
        key
    }

    pub fn remove(&mut self, node: Id) -> Option<BodyKey> {
        let (key, hash) = self.keys.remove(&node)?;
        self.nodes.remove(&key);
        if let Some(count) = self.counts.remove(&hash).filter(|&count| count > 1) {
            self.counts.insert(hash, count - 1);
        }
        Some(key)
    }

    pub fn key(&self, node: Id) -> Option<BodyKey> {
        self.keys.get(&node).map(|(key, _)| *key)
    }

    pub fn id(&self, key: BodyKey) -> Option<Id> {
        self.nodes.get(&key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_follows_the_path_and_not_the_numbers_of_automatic_names() {
        let key = |id: u32, path| BodyKeys::default().add(id, path);
        assert_eq!(key(1, "/root/@Body@12/Lift"), key(2, "/root/@Body@345/Lift"));
        assert_ne!(key(1, "/root/Lift1"), key(1, "/root/Lift2"));
    }

    #[test]
    fn nodes_with_one_path_never_share_a_key() {
        let mut keys = BodyKeys::default();
        let [first, second] = [1, 2].map(|id| keys.add(id, "/root/@Body@1"));
        assert_eq!(keys.remove(1), Some(first));
        let third = keys.add(3, "/root/@Body@1");
        assert_ne!(third, second);
        assert_eq!((keys.id(second), keys.key(3), keys.key(1)), (Some(2), Some(third), None));
    }
}
