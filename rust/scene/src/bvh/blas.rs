use super::build::{Item, build};
use super::{Tree, WIDTH};
use crate::{Aabb3, Mesh};

/// Up to sixteen triangles, one a lane.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, then by axis.
    pub corners: [[[f32; WIDTH]; 3]; 3],
    /// Indices into the mesh's triangles, or [`Leaf::UNUSED`].
    pub triangles: [u32; WIDTH],
}

impl Leaf {
    pub const UNUSED: u32 = u32::MAX;
}

/// The hierarchy over one mesh's triangles, in the mesh's own space.
#[derive(Clone, Debug)]
pub struct Blas {
    pub tree: Tree,
    pub leaves: Vec<Leaf>,
}

impl Blas {
    pub(crate) fn build(mesh: &Mesh) -> Self {
        let count = mesh.triangles.len();
        let _span = tracing::info_span!("build_blas").entered();
        let item = |id| {
            let [a, b, c] = mesh.corners(id);
            Item { bounds: Aabb3::from_segment(a, b).encapsulate(c), id }
        };
        let mut leaves = Vec::with_capacity(count.div_ceil(WIDTH));
        let tree = build((0..count as u32).map(item).collect(), WIDTH, |items| {
            let mut leaf = Leaf { corners: [[[0.0; WIDTH]; 3]; 3], triangles: [Leaf::UNUSED; WIDTH] };
            for (lane, item) in items.iter().enumerate() {
                leaf.triangles[lane] = item.id;
                for ([x, y, z], corner) in leaf.corners.iter_mut().zip(mesh.corners(item.id)) {
                    (x[lane], y[lane], z[lane]) = corner.into();
                }
            }
            leaves.push(leaf);
            leaves.len() as u32 - 1
        });
        Self { tree, leaves }
    }
}
