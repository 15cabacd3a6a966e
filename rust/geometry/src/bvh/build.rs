//! Top-down building by the binned surface area heuristic.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Child, Node, Tree, WIDTH};
use crate::aabb::Aabb3;

const BINS: usize = 16;

/// Below this depth groups are halved by count, which bounds the depth for any input.
const HEURISTIC_DEPTH: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub bounds: Aabb3,
    pub id: u32,
}

struct Group {
    range: Range<usize>,
    bounds: Aabb3,
}

struct Builder<F> {
    items: Vec<Item>,
    leaf_size: usize,
    make_leaf: F,
    nodes: Vec<Node>,
}

/// `make_leaf` gets at most `leaf_size` items, and returns the index by which the tree refers to them.
pub(super) fn build(items: Vec<Item>, leaf_size: usize, make_leaf: impl FnMut(&[Item]) -> u32) -> Tree {
    let mut builder = Builder { items, leaf_size, make_leaf, nodes: Vec::new() };
    let all = builder.group(0..builder.items.len());
    let bounds = all.bounds;
    builder.node(all, 0);
    builder.nodes.shrink_to_fit();
    Tree { nodes: builder.nodes, bounds }
}

impl<F: FnMut(&[Item]) -> u32> Builder<F> {
    fn group(&self, range: Range<usize>) -> Group {
        let bounds = self.items[range.clone()].iter().fold(Aabb3::EMPTY, |all, item| all.union(&item.bounds));
        Group { range, bounds }
    }

    fn node(&mut self, all: Group, depth: usize) -> Child {
        let index = self.nodes.len();
        self.nodes.push(Node::zeroed());
        for (slot, group) in self.divide(all, depth).into_iter().enumerate() {
            let bounds = group.bounds;
            let child = if group.range.len() <= self.leaf_size {
                Child(Child::LEAF | (self.make_leaf)(&self.items[group.range]))
            } else {
                self.node(group, depth + 1)
            };
            let node = &mut self.nodes[index];
            node.set_child_bounds(slot, &bounds);
            node.children[slot] = child;
            node.occupied |= 1 << slot;
        }
        Child(index as u32)
    }

    /// Splits the largest group until a node is full.
    fn divide(&mut self, all: Group, depth: usize) -> Vec<Group> {
        if self.leaf_size == 1 && all.range.len() <= WIDTH {
            return all.range.map(|item| self.group(item..item + 1)).collect();
        }
        // A group that one node can hold stays whole, unless this is that node: splitting it would leave two thin ones.
        let one_node = self.leaf_size * WIDTH;
        let keep_whole = if all.range.len() > one_node { one_node * 3 / 4 } else { self.leaf_size };
        let by_heuristic = depth < HEURISTIC_DEPTH;
        let size = |group: &Group| if by_heuristic { group.bounds.half_area() } else { group.range.len() as f32 };

        let mut groups = Vec::with_capacity(WIDTH);
        groups.extend((!all.range.is_empty()).then_some(all));
        while groups.len() < WIDTH {
            let candidates = (0..groups.len()).filter(|&i| groups[i].range.len() > keep_whole);
            let Some(largest) = candidates.max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b]))) else {
                break;
            };
            let range = groups.swap_remove(largest).range;
            let middle = range.start + split(&mut self.items[range.clone()], self.leaf_size, by_heuristic);
            groups.extend([self.group(range.start..middle), self.group(middle..range.end)]);
        }
        groups
    }
}

/// Reorders more than `leaf_size` items into two runs, and returns the first one's length.
fn split(items: &mut [Item], leaf_size: usize, by_heuristic: bool) -> usize {
    let centers = items.iter().fold(Aabb3::EMPTY, |all, item| all.encapsulate(item.bounds.center()));
    let best = if by_heuristic { cheapest_cut(items, &centers) } else { None };
    let (axis, count) = best.unwrap_or((centers.extents().max_position(), items.len() / 2));
    // A leaf costs the same however full it is, so cut at a whole number of them.
    let whole_leaves = ((count + leaf_size / 2) / leaf_size).clamp(1, (items.len() - 1) / leaf_size) * leaf_size;
    let key = |item: &Item| item.bounds.min[axis] + item.bounds.max[axis];
    items.select_nth_unstable_by(whole_leaves, |a, b| key(a).total_cmp(&key(b)).then(a.id.cmp(&b.id)));
    whole_leaves
}

/// The axis, and the number of items below the cut. `None` when all centres coincide.
fn cheapest_cut(items: &[Item], centers: &Aabb3) -> Option<(usize, usize)> {
    let scale = BINS as f32 / (centers.max - centers.min);
    let mut bins = [[(Aabb3::EMPTY, 0usize); BINS]; 3];
    for item in items {
        let position = (item.bounds.center() - centers.min) * scale;
        for (axis, bins) in bins.iter_mut().enumerate() {
            let (bounds, count) = &mut bins[(position[axis] as u32 as usize).min(BINS - 1)];
            *bounds = bounds.union(&item.bounds);
            *count += 1;
        }
    }

    let mut best = None;
    let mut least_cost = f32::INFINITY;
    for (axis, bins) in bins.iter().enumerate() {
        let mut area_above = [0.0; BINS];
        let mut above = Aabb3::EMPTY;
        for bin in (1..BINS).rev() {
            above = above.union(&bins[bin].0);
            area_above[bin - 1] = above.half_area();
        }
        let (mut below, mut count) = (Aabb3::EMPTY, 0);
        for (bin, area_above) in bins.iter().zip(area_above) {
            below = below.union(&bin.0);
            count += bin.1;
            let cost = below.half_area() * count as f32 + area_above * (items.len() - count) as f32;
            if count > 0 && count < items.len() && cost < least_cost {
                (best, least_cost) = (Some((axis, count)), cost);
            }
        }
    }
    best
}
