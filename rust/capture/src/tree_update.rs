//! Which branches of the scene tree must be walked again, and which entries that replaces.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// One round of changes to a tree. `Id` names a node.
pub struct TreeUpdate<Id> {
    /// The nodes that have changed, in order.
    pending: std::vec::IntoIter<Id>,
    /// For each of those, whether its last change took it out of the tree.
    is_removed: FxHashMap<Id, bool>,
    walked: FxHashSet<Id>,
}

impl<Id: Copy + Eq + Hash> TreeUpdate<Id> {
    /// Each event has a node, and whether it left the tree.
    pub fn new(events: impl Iterator<Item = (Id, bool)> + Clone) -> Self {
        let pending: Vec<Id> = events.clone().map(|(id, _)| id).collect();
        Self { pending: pending.into_iter(), is_removed: events.collect(), walked: FxHashSet::default() }
    }

    /// The top of the next branch to walk.
    pub fn next_branch(&mut self) -> Option<Id> {
        self.pending.find(|id| !self.is_removed[id] && !self.walked.contains(id))
    }

    /// Notes that a walk has reached a node. If this returns false, it and its children have been walked already.
    pub fn visit(&mut self, id: Id) -> bool {
        self.walked.insert(id)
    }

    /// After the walks: whether a node's old entry must go.
    pub fn is_outdated(&self, id: Id) -> bool {
        self.is_removed.contains_key(&id) || self.walked.contains(&id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the nodes that are walked, and the outdated ones. The tree has 15 nodes, and the children of n are 2n
    /// and 2n + 1.
    fn run(events: &[(u32, bool)]) -> (Vec<u32>, Vec<u32>) {
        let (mut update, mut walked) = (TreeUpdate::new(events.iter().copied()), Vec::new());
        while let Some(top) = update.next_branch() {
            let mut pending = vec![top];
            while let Some(node) = pending.pop() {
                if node < 16 && update.visit(node) {
                    walked.push(node);
                    pending.extend([2 * node, 2 * node + 1]);
                }
            }
        }
        walked.sort();
        (walked, (1..16).filter(|&node| update.is_outdated(node)).collect())
    }

    #[test]
    fn nested_branches_are_walked_once_in_either_order() {
        let branch = vec![2, 4, 5, 8, 9, 10, 11];
        assert_eq!(run(&[(2, false), (4, false)]), (branch.clone(), branch.clone()));
        assert_eq!(run(&[(4, false), (2, false)]), (branch.clone(), branch));
    }

    #[test]
    fn a_nodes_last_event_decides_whether_it_is_walked() {
        assert_eq!(run(&[(8, false), (8, true), (9, true), (9, false)]), (vec![9], vec![8, 9]));
    }
}
