//! A balanced binary tree of boxes, in which one can be added, moved or removed in logarithmic time.

use slab::Slab;

use crate::Bounds;

const NO_NODE: u32 = u32::MAX;
/// How much the heights of siblings may differ. A stricter balance would force boxes that are far apart together.
const MAX_IMBALANCE: u32 = 3;

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    parent: u32,
    /// For a leaf, the first is its item.
    children: [u32; 2],
    /// Zero for a leaf.
    height: u32,
}

#[derive(Clone, Copy)]
pub struct Leaf(u32);

#[derive(Default)]
pub struct AabbTree {
    nodes: Slab<Node>,
    root: Option<u32>,
}

impl AabbTree {
    pub fn insert(&mut self, bounds: Bounds, item: usize) -> Leaf {
        let leaf = self.nodes.insert(Node { bounds, parent: NO_NODE, children: [item as u32; 2], height: 0 }) as u32;
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return Leaf(leaf);
        };
        while self.node(sibling).height > 0 {
            // What going that way would add to the tree's area, at the least.
            let cost = |child: u32| {
                let node = self.node(child);
                let kept = if node.height > 0 { node.bounds.half_area() } else { 0.0 };
                let apart = (node.bounds.min + node.bounds.max).distance_squared(bounds.min + bounds.max);
                (node.bounds.union(&bounds).half_area() - kept, apart)
            };
            let [first, second] = self.node(sibling).children;
            sibling = if cost(first) <= cost(second) { first } else { second };
        }
        let inner = self.nodes.insert(*self.node(leaf)) as u32;
        self.replace(sibling, inner);
        self.join(inner, [sibling, leaf]);
        self.refit(self.node(inner).parent);
        Leaf(leaf)
    }

    pub fn remove(&mut self, Leaf(leaf): Leaf) {
        let inner = self.nodes.remove(leaf as usize).parent;
        if inner == NO_NODE {
            self.root = None;
            return;
        }
        let [first, second] = self.node(inner).children;
        self.replace(inner, if first == leaf { second } else { first });
        let above = self.nodes.remove(inner as usize).parent;
        self.refit(above);
    }

    pub fn bounds(&self, Leaf(leaf): Leaf) -> &Bounds {
        &self.node(leaf).bounds
    }

    /// Visits the items whose boxes overlap a region, until `visit` fails.
    #[inline]
    pub fn overlapping<E>(&self, region: &Bounds, mut visit: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        let Some(mut at) = self.root else { return Ok(()) };
        // No balanced tree that `u32` can index is this deep.
        let (mut stack, mut count) = ([0; 72], 0);
        loop {
            let node = self.node(at);
            if node.bounds.overlaps(region) {
                if node.height > 0 {
                    [at, stack[count]] = node.children;
                    count += 1;
                    continue;
                }
                visit(node.children[0] as usize)?;
            }
            let Some(next) = count.checked_sub(1) else { return Ok(()) };
            (at, count) = (stack[next], next);
        }
    }

    #[inline]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    /// Puts `new` in the place of `old` under its parent.
    fn replace(&mut self, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(parent) => parent.children = parent.children.map(|child| if child == old { new } else { child }),
            None => self.root = Some(new),
        }
    }

    fn join(&mut self, inner: u32, children: [u32; 2]) {
        let [a, b] = children.map(|child| {
            self.nodes[child as usize].parent = inner;
            *self.node(child)
        });
        let node = &mut self.nodes[inner as usize];
        (node.children, node.bounds, node.height) = (children, a.bounds.union(&b.bounds), 1 + a.height.max(b.height));
    }

    /// Refits and balances a node and those above it.
    fn refit(&mut self, mut at: u32) {
        while at != NO_NODE {
            let [short, tall] = self.by_height(at);
            let [a, b] = [short, tall].map(|child| self.node(child).height);
            if b > a + MAX_IMBALANCE {
                let [mut sinks, mut rises] = self.by_height(tall);
                let area_with_short = |other: u32| self.node(other).bounds.union(&self.node(short).bounds).half_area();
                if self.node(sinks).height == self.node(rises).height && area_with_short(rises) < area_with_short(sinks)
                {
                    (sinks, rises) = (rises, sinks);
                }
                self.join(tall, [short, sinks]);
                self.join(at, [tall, rises]);
            } else if let Some([sinks, stays, rises]) = self.tighter_swap(short, tall) {
                self.join(tall, [sinks, stays]);
                self.join(at, [tall, rises]);
            } else {
                self.join(at, [short, tall]);
            }
            at = self.node(at).parent;
        }
    }

    /// Whether a node should change places with a child of its taller sibling, to make that sibling's box smaller.
    /// Gives the node, the child that stays and the one that rises. Their parent keeps its height and its balance.
    fn tighter_swap(&self, short: u32, tall: u32) -> Option<[u32; 3]> {
        let (sinking, inner) = (self.node(short), self.node(tall));
        let [first, second] = Some(inner.children).filter(|_| inner.height > 0)?;
        let area_after = |[stays, rises]: [u32; 2]| {
            let (staying, rising) = (self.node(stays), self.node(rises));
            let height = 1 + sinking.height.max(staying.height);
            let is_balanced =
                sinking.height.abs_diff(staying.height).max(height.abs_diff(rising.height)) <= MAX_IMBALANCE;
            let area = sinking.bounds.union(&staying.bounds).half_area();
            (is_balanced && height.max(rising.height) == inner.height && area < inner.bounds.half_area())
                .then_some((area, [short, stays, rises]))
        };
        let swaps = [[first, second], [second, first]].into_iter().filter_map(area_after);
        swaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, swap)| swap)
    }

    fn by_height(&self, inner: u32) -> [u32; 2] {
        let [a, b] = self.node(inner).children;
        if self.node(a).height <= self.node(b).height { [a, b] } else { [b, a] }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn cube((x, y, z, side): (f64, f64, f64, f64)) -> Bounds {
        Bounds { min: DVec3::new(x, y, z), max: DVec3::new(x, y, z) + side }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn it_stays_balanced_and_finds_what_a_scan_finds(
            edits in prop::collection::vec((0..200usize, (0.0..50.0, 0.0..5.0, 0.0..50.0, 0.0..9.0)), 1..600),
        ) {
            let (mut tree, mut leaves) = (AabbTree::default(), [None; 200]);
            for (item, place) in edits {
                let region = cube(place);
                match leaves[item].take() {
                    Some((leaf, _)) => tree.remove(leaf),
                    None => leaves[item] = Some((tree.insert(region, item), region)),
                }
                let mut found = Vec::new();
                tree.overlapping(&region, |item| { found.push(item); Ok::<_, ()>(()) }).unwrap();
                found.sort_unstable();
                let scanned = (0..200).filter(|&item| leaves[item].is_some_and(|(_, bounds)| bounds.overlaps(&region)));
                prop_assert_eq!(found, scanned.collect::<Vec<_>>());
                for (_, node) in tree.nodes.iter().filter(|(_, node)| node.height > 0) {
                    let [a, b] = node.children.map(|child| tree.node(child).height);
                    prop_assert!(a.abs_diff(b) <= MAX_IMBALANCE);
                }
            }
        }
    }
}
