//! The sets of resources that cached rows were made from. Some resources change with no signal, so each set is checked
//! in every capture: once, however many nodes use it.

use std::hash::Hash;
use std::rc::Rc;

use geodesic_scene::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

/// `D` is a resource, with what it held when it was read.
pub type ResourceSet<D> = Rc<[D]>;

/// Each has a node that uses it, for warnings to name.
#[derive(Clone)]
pub struct ResourceSets<D>(FxHashMap<ResourceSet<D>, NodeId>);

impl<D> Default for ResourceSets<D> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<D: Copy + Eq + Hash> ResourceSets<D> {
    pub fn intern(&mut self, dependencies: &[D], user: NodeId) -> ResourceSet<D> {
        if let Some((set, _)) = self.0.get_key_value(dependencies) {
            return set.clone();
        }
        let set = ResourceSet::from(dependencies);
        self.0.insert(set.clone(), user);
        set
    }

    /// Forgets the sets that have changed, and returns their addresses.
    pub(crate) fn take_changed(&mut self, mut is_unchanged: impl FnMut(&D, NodeId) -> bool) -> FxHashSet<*const D> {
        self.0.retain(|set, _| Rc::strong_count(set) > 1);
        let has_changed = |set: &ResourceSet<D>, user: &mut NodeId| !set.iter().all(|it| is_unchanged(it, *user));
        self.0.extract_if(has_changed).map(|(set, _)| set.as_ptr()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_checked_once_for_all_its_users_and_not_at_all_with_none() {
        let (mut sets, mut checked) = (ResourceSets::default(), Vec::new());
        let held = [1, 2].map(|user| sets.intern(&['a', 'b'], NodeId(user)));
        drop(sets.intern(&['c'], NodeId(3)));
        let changed = sets.take_changed(|&resource, _| {
            checked.push(resource);
            resource != 'b'
        });
        assert_eq!(checked, ['a', 'b']);
        assert!(held.iter().all(|set| changed.contains(&set.as_ptr())));
    }
}
