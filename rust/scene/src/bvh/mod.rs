//! Bounding volume hierarchies with sixteen children a node, laid out so that one vector tests them all.

mod blas;
mod build;
mod tlas;

pub use blas::{Blas, Leaf};
use glam::{DVec3, Vec3};
pub use tlas::Tlas;

use crate::Aabb3;

pub const WIDTH: usize = 16;

/// What a node's slot refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Node {
    /// `[0]` holds the children's least corners and `[1]` their greatest, by axis.
    pub bounds: [[[f32; WIDTH]; 3]; 2],
    pub children: [Child; WIDTH],
    /// One bit for each slot in use.
    pub occupied: u32,
}

impl Node {
    pub fn child_bounds(&self, slot: usize) -> Aabb3 {
        let corner = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[slot], y[slot], z[slot]);
        Aabb3 { min: corner(&self.bounds[0]), max: corner(&self.bounds[1]) }
    }
}

/// The nodes of a hierarchy. The root is always there, with no children if there are no items.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub bounds: Aabb3,
}

impl Tree {
    /// Visits every leaf whose box, like all the boxes above it, passes `accept`.
    pub fn query(&self, accept: &impl Fn(&Aabb3) -> bool, visit: &mut impl FnMut(usize)) {
        self.query_below(Child::ROOT, accept, visit);
    }

    /// Visits every leaf whose box, grown by `margin`, is met by `origin + t · along` for some `t` in `0..=reach`.
    pub fn query_ray(&self, origin: DVec3, along: DVec3, reach: f64, margin: f64, visit: &mut impl FnMut(usize)) {
        // Finite even along an axis, so that a ray in a box's face gives 0 and not NaN.
        let inverse = along.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let is_met = |bounds: &Aabb3| {
            let a = (bounds.min.as_dvec3() - margin - origin) * inverse;
            let b = (bounds.max.as_dvec3() + margin - origin) * inverse;
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(reach)
        };
        if !self.bounds.is_empty() && is_met(&self.bounds) {
            self.query(&is_met, visit);
        }
    }

    fn query_below(&self, parent: Child, accept: &impl Fn(&Aabb3) -> bool, visit: &mut impl FnMut(usize)) {
        let node = &self.nodes[parent.index()];
        for (slot, child) in node.children.iter().enumerate().take(node.occupied.count_ones() as usize) {
            if !accept(&node.child_bounds(slot)) {
                continue;
            }
            if child.is_leaf() { visit(child.index()) } else { self.query_below(*child, accept, visit) }
        }
    }
}
