//! Bounding volume hierarchies with sixteen children a node, laid out so that one vector tests them all.

mod blas;
mod build;
mod heightfield;
mod tlas;

pub use blas::{Blas, Leaf};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
pub use heightfield::HeightfieldBvh;
pub use tlas::Tlas;

use crate::aabb::Aabb3;

pub const WIDTH: usize = 16;

/// What a node's slot refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Child(u32);

impl Child {
    pub const ROOT: Self = Self(0);
    const LEAF: u32 = 1 << 31;

    #[inline]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// Into the leaves (for a TLAS, the items) if this is a leaf, and otherwise into the nodes.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Node {
    /// `[0]` holds the children's least corners and `[1]` their greatest, by axis.
    pub bounds: [[[f32; WIDTH]; 3]; 2],
    pub children: [Child; WIDTH],
    /// One bit for each slot in use.
    pub occupied: u32,
    padding: [u32; WIDTH - 1],
}

impl Node {
    fn set_child_bounds(&mut self, slot: usize, bounds: &Aabb3) {
        for axis in 0..3 {
            self.bounds[0][axis][slot] = bounds.min[axis];
            self.bounds[1][axis][slot] = bounds.max[axis];
        }
    }

    /// A box round its children, which fill its first slots.
    fn whole_bounds(&self) -> Aabb3 {
        let count = self.occupied.count_ones() as usize;
        let least =
            self.bounds[0].each_ref().map(|values| values[..count].iter().fold(f32::INFINITY, |a, &b| a.min(b)));
        let most =
            self.bounds[1].each_ref().map(|values| values[..count].iter().fold(-f32::INFINITY, |a, &b| a.max(b)));
        Aabb3 { min: least.into(), max: most.into() }
    }

    pub fn child_bounds(&self, slot: usize) -> Aabb3 {
        let corner = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[slot], y[slot], z[slot]);
        Aabb3 { min: corner(&self.bounds[0]), max: corner(&self.bounds[1]) }
    }
}

/// A hierarchy's nodes, which may be stored or made when they are asked for.
pub trait Nodes {
    fn bounds(&self) -> Aabb3;

    /// The root is always there, with no children if there are no items. A node that is made goes in `storage`.
    fn node<'a>(&'a self, child: Child, storage: &'a mut Option<Node>) -> &'a Node;

    /// Visits every leaf whose box, like all the boxes above it, passes `accept`.
    fn query(&self, accept: &impl Fn(&Aabb3) -> bool, visit: &mut impl FnMut(usize)) {
        query_below(self, Child::ROOT, accept, visit);
    }

    /// Visits every leaf whose box, grown by `margin`, is met by `origin + t · along` for some `t` in `0..=reach`.
    fn query_ray(&self, origin: DVec3, along: DVec3, reach: f64, margin: f64, visit: &mut impl FnMut(usize)) {
        // Finite even along an axis, so that a ray in a box's face gives 0 and not NaN.
        let inverse = along.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let is_met = |bounds: &Aabb3| {
            let a = (bounds.min.as_dvec3() - margin - origin) * inverse;
            let b = (bounds.max.as_dvec3() + margin - origin) * inverse;
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(reach)
        };
        if !self.bounds().is_empty() && is_met(&self.bounds()) {
            self.query(&is_met, visit);
        }
    }
}

/// A hierarchy whose leaves are triangles, in their own space.
pub trait Triangles: Nodes {
    /// How many [`Leaf`]s make up each of the hierarchy's leaves.
    const PARTS: usize;

    /// Of [`Leaf`]s.
    fn leaf_count(&self) -> usize;

    fn leaf<'a>(&'a self, index: usize, part: usize, storage: &'a mut Option<Leaf>) -> &'a Leaf;

    /// Visits the triangles of one of the hierarchy's leaves.
    fn each_triangle(&self, index: usize, mut visit: impl FnMut(u32, [Vec3; 3])) {
        for part in 0..Self::PARTS {
            let mut storage = None;
            let leaf = self.leaf(index, part, &mut storage);
            for (lane, &triangle) in leaf.triangles.iter().enumerate().filter(|(_, id)| **id != Leaf::UNUSED) {
                visit(triangle, leaf.corners.each_ref().map(|[x, y, z]| Vec3::new(x[lane], y[lane], z[lane])));
            }
        }
    }
}

fn query_below<N: Nodes + ?Sized>(
    nodes: &N,
    parent: Child,
    accept: &impl Fn(&Aabb3) -> bool,
    visit: &mut impl FnMut(usize),
) {
    let mut storage = None;
    let node = nodes.node(parent, &mut storage);
    for (slot, &child) in node.children.iter().enumerate() {
        if node.occupied & 1 << slot != 0 && accept(&node.child_bounds(slot)) {
            if child.is_leaf() { visit(child.index()) } else { query_below(nodes, child, accept, visit) }
        }
    }
}

struct Tree {
    nodes: Vec<Node>,
    bounds: Aabb3,
}
