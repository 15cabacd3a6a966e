//! A triangle mesh in the world.

use std::cell::Cell;

use geodesic_blob::Blob;
use geodesic_geometry::{Mesh, Nodes, Triangles};
use glam::{DAffine3, DVec3};

use crate::convex::Triangle;
use crate::{BodyKey, Bounds};

pub struct TransformedMesh {
    mesh: Blob<Mesh>,
    is_two_sided: bool,
    is_mirrored: bool,
    world_from_local: DAffine3,
    local_from_world: DAffine3,
}

impl TransformedMesh {
    pub fn new(mesh: Blob<Mesh>, is_two_sided: bool, world_from_local: DAffine3) -> Self {
        let is_mirrored = world_from_local.matrix3.determinant() < 0.0;
        Self { mesh, is_two_sided, is_mirrored, world_from_local, local_from_world: world_from_local.inverse() }
    }

    /// Visits the triangles whose bounds overlap a region. It soon stops once `visit` has returned false.
    #[inline]
    pub fn triangles(&self, region: &Bounds, body: BodyKey, mut visit: impl FnMut(Triangle) -> bool) {
        let (blas, within) = (self.mesh.blas().view(), region.transformed(&self.local_from_world).rounded());
        let should_continue = Cell::new(true);
        blas.query(&|bounds| bounds.overlaps(&within) && should_continue.get(), &mut |leaf| {
            blas.each_triangle(leaf, |_, [a, b, c]| {
                if a.min(b).min(c).cmple(within.max).all() && a.max(b).max(c).cmpge(within.min).all() {
                    let corners = if self.is_mirrored { [a, c, b] } else { [a, b, c] };
                    let corners = corners.map(|corner| self.world_from_local.transform_point3(corner.as_dvec3()));
                    if Triangle::bounds(corners).overlaps(region)
                        && let Some(triangle) = Triangle::new(corners, self.is_two_sided, body)
                    {
                        should_continue.set(visit(triangle));
                    }
                }
            });
        });
    }

    /// The moves from a point to the surface along the mesh's local axes. `None` unless each of the six hits a back
    /// face first.
    pub fn exits(&self, point: DVec3) -> Option<[DVec3; 6]> {
        if self.is_two_sided {
            return None;
        }
        let (blas, local) = (self.mesh.blas().view(), self.local_from_world.transform_point3(point));
        let mut exits = [DVec3::ZERO; 6];
        // Y first, since that axis soonest tells an open level from a closed solid.
        for axis in [1, 0, 2] {
            let mut line = Bounds { min: local, max: local };
            (line.min[axis], line.max[axis]) = (f64::NEG_INFINITY, f64::INFINITY);
            let line = line.rounded();
            // On each side, the distance to the nearest face, and whether that is its front.
            let mut nearest = [(f64::INFINITY, true); 2];
            blas.query(&|bounds| bounds.overlaps(&line), &mut |leaf| {
                blas.each_triangle(leaf, |_, corners| {
                    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - local);
                    // Two faces compute their shared edge alike, so the line cannot pass between them.
                    let weights = DVec3::new(b.cross(c)[axis], c.cross(a)[axis], a.cross(b)[axis]);
                    let area = weights.element_sum();
                    if area != 0.0 && (weights.min_element() >= 0.0 || weights.max_element() <= 0.0) {
                        let distance = weights.dot(DVec3::new(a[axis], b[axis], c[axis])) / area;
                        let (side, face) =
                            (usize::from(distance > 0.0), (distance.abs(), (area > 0.0) == (distance > 0.0)));
                        if face < nearest[side] {
                            nearest[side] = face;
                        }
                    }
                });
            });
            let [(behind, false), (ahead, false)] = nearest else { return None };
            let direction = self.world_from_local.matrix3.col(axis);
            [exits[2 * axis], exits[2 * axis + 1]] = [direction * -behind, direction * ahead];
        }
        Some(exits)
    }
}
