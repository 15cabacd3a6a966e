use godot::prelude::*;
use rustc_hash::FxHashMap;

/// What was worked out for each object, kept until the object is freed. It must hold no `Gd`, or it would keep that
/// alive.
pub struct ObjectCache<T>(FxHashMap<InstanceId, T>);

impl<T> Default for ObjectCache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Default> ObjectCache<T> {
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
