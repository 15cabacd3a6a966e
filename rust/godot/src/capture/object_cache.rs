use godot::prelude::*;
use rustc_hash::FxHashMap;

/// What was worked out for each object, kept until the object is freed. It must hold no `Gd`, or it would keep that alive.
pub struct NodeCache<T>(FxHashMap<InstanceId, T>);

impl<T> Default for NodeCache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Default> NodeCache<T> {
    pub fn of<N: GodotClass>(&mut self, node: &Gd<N>) -> &mut T {
        self.0.entry(node.instance_id()).or_default()
    }

    pub fn get(&self, id: InstanceId) -> Option<&T> {
        self.0.get(&id)
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        self.0.keys().copied()
    }

    pub fn forget_freed(&mut self) {
        self.0.retain(|id, _| id.lookup_validity());
    }
}

/// A value, and the inputs that it was made from.
pub struct Memo<K, V>(Option<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &V {
        let kept = self.0.take().filter(|(known, _)| *known == key);
        let both = kept.unwrap_or_else(|| {
            let value = make(&key);
            (key, value)
        });
        &self.0.insert(both).1
    }
}
