use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use geodesic_blob::{BlobCache, Entry, Layout, Packed, Payload, Span, Stored};
use glam::Vec3;

use super::build::{Item, build};
use super::{Child, Node, Nodes, Tree, Triangles, WIDTH};
use crate::aabb::Aabb3;

/// Up to sixteen triangles, one a lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, then by axis.
    pub corners: [[[f32; WIDTH]; 3]; 3],
    /// The numbers of the triangles in their shape, or [`Leaf::UNUSED`].
    pub triangles: [u32; WIDTH],
}

impl Leaf {
    pub const UNUSED: u32 = u32::MAX;
}

/// The hierarchy over one mesh's triangles, in the mesh's own space.
pub struct Blas(Packed<Header>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    nodes: Span<Node>,
    leaves: Span<Leaf>,
    bounds: Aabb3,
}

#[derive(Clone, Copy)]
pub struct BlasView<'a> {
    pub nodes: &'a [Node],
    pub leaves: &'a [Leaf],
    bounds: &'a Aabb3,
}

impl Blas {
    /// Raise this whenever a mesh would get another hierarchy, or its bytes another layout.
    pub(crate) const BUILDER: u32 = 1;

    /// `corners` gives those of each of `count` triangles.
    pub(crate) fn build(count: usize, corners: impl Fn(u32) -> [Vec3; 3]) -> Self {
        let _span = tracing::info_span!("build_blas").entered();
        let item = |id| {
            let [a, b, c] = corners(id);
            Item { bounds: Aabb3::from_segment(a, b).encapsulate(c), id }
        };
        let mut groups: Vec<[u32; WIDTH]> = Vec::with_capacity(count.div_ceil(WIDTH));
        let tree = build((0..count as u32).map(item).collect(), WIDTH, |items| {
            groups.push(std::array::from_fn(|lane| items.get(lane).map_or(Leaf::UNUSED, |item| item.id)));
            groups.len() as u32 - 1
        });

        Self::pack(&tree, groups.into_iter(), corners)
    }

    /// The same hierarchy over the triangles of a mesh whose vertices have moved.
    pub(crate) fn refitted(&self, corners: impl Fn(u32) -> [Vec3; 3]) -> Self {
        let _span = tracing::info_span!("refit_blas").entered();
        let BlasView { nodes, leaves, .. } = self.view();
        let (mut nodes, mut wholes) = (nodes.to_vec(), vec![Aabb3::EMPTY; nodes.len()]);
        // A node comes before its children.
        for (index, node) in nodes.iter_mut().enumerate().rev() {
            for slot in 0..node.occupied.count_ones() as usize {
                let child = node.children[slot];
                let bounds = if child.is_leaf() {
                    let used = leaves[child.index()].triangles.iter().take_while(|&&id| id != Leaf::UNUSED);
                    used.flat_map(|&id| corners(id)).fold(Aabb3::EMPTY, |all, corner| all.encapsulate(corner))
                } else {
                    wholes[child.index()]
                };
                node.set_child_bounds(slot, &bounds);
                wholes[index] = wholes[index].union(&bounds);
            }
        }
        Self::pack(&Tree { nodes, bounds: wholes[0] }, leaves.iter().map(|leaf| leaf.triangles), corners)
    }

    fn pack(
        tree: &Tree,
        groups: impl ExactSizeIterator<Item = [u32; WIDTH]>,
        corners: impl Fn(u32) -> [Vec3; 3],
    ) -> Self {
        let mut layout = Layout::default();
        let header =
            Header { nodes: layout.array(tree.nodes.len()), leaves: layout.array(groups.len()), bounds: tree.bounds };
        let mut draft = layout.allocate(header);
        draft.array_mut(header.nodes).copy_from_slice(&tree.nodes);
        for (leaf, triangles) in draft.array_mut(header.leaves).iter_mut().zip(groups) {
            leaf.triangles = triangles;
            for (lane, triangle) in triangles.into_iter().take_while(|&id| id != Leaf::UNUSED).enumerate() {
                for ([x, y, z], corner) in leaf.corners.iter_mut().zip(corners(triangle)) {
                    (x[lane], y[lane], z[lane]) = corner.into();
                }
            }
        }
        Self(draft.finish())
    }

    #[inline(always)]
    pub fn view(&self) -> BlasView<'_> {
        let Header { nodes, leaves, bounds } = self.0.header();
        BlasView { nodes: self.0.array(*nodes), leaves: self.0.array(*leaves), bounds }
    }
}

impl Payload for Blas {
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

impl Stored for Blas {
    const KIND: &str = "mesh BVH 1";

    fn part(&self, _: usize) -> Cow<'_, [u8]> {
        self.0.bytes().into()
    }

    fn read(entry: &Entry, _: &BlobCache) -> Option<Self> {
        Packed::read(entry, 0).map(Self)
    }
}

impl Nodes for BlasView<'_> {
    #[inline(always)]
    fn bounds(&self) -> Aabb3 {
        *self.bounds
    }

    #[inline(always)]
    fn node<'a>(&'a self, child: Child, _: &'a mut Option<Node>) -> &'a Node {
        &self.nodes[child.index()]
    }
}

impl Triangles for BlasView<'_> {
    const PARTS: usize = 1;

    #[inline(always)]
    fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    fn leaf<'a>(&'a self, index: usize, _: usize, _: &'a mut Option<Leaf>) -> &'a Leaf {
        &self.leaves[index]
    }
}
