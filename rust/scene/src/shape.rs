use std::cell::Cell;
use std::sync::Arc;

use geodesic_blob::{Blob, Digest};
use geodesic_terrain::Relief;
use glam::{DVec3, Vec2, Vec3};

use crate::bvh::{Heightfield, Nodes, Triangles};
use crate::{Aabb3, Disc, Mesh};

/// A row of the mesh table: numbered triangles in their own space, or a disc, which has none.
#[derive(Clone)]
pub enum Shape {
    Mesh(Blob<Mesh>),
    Heightfield(Heightfield),
    Disc(Arc<Disc>),
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where the shape has none.
    pub normal: Vec3,
    pub uv: Vec2,
}

impl From<Blob<Mesh>> for Shape {
    fn from(mesh: Blob<Mesh>) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<Heightfield> for Shape {
    fn from(heightfield: Heightfield) -> Self {
        Self::Heightfield(heightfield)
    }
}

impl Shape {
    pub fn digest(&self) -> Digest {
        match self {
            Self::Mesh(mesh) => mesh.digest(),
            Self::Heightfield(heightfield) => heightfield.relief().digest(),
            Self::Disc(disc) => disc.digest(),
        }
    }

    pub fn bounds(&self) -> Aabb3 {
        match self {
            Self::Mesh(mesh) => mesh.bounds(),
            Self::Heightfield(heightfield) => heightfield.bounds(),
            Self::Disc(disc) => disc.bounds(),
        }
    }

    #[inline]
    pub fn surface_count(&self) -> usize {
        if let Self::Mesh(mesh) = self { mesh.surface_count() } else { 1 }
    }

    #[inline]
    pub fn surface_of(&self, triangle: u32) -> usize {
        if let Self::Mesh(mesh) = self { mesh.surface_of(triangle) } else { 0 }
    }

    #[inline]
    pub fn as_disc(&self) -> Option<&Disc> {
        if let Self::Disc(disc) = self { Some(disc) } else { None }
    }

    /// Builds what tracing it needs.
    pub fn prepare(&self) {
        if let Self::Mesh(mesh) = self {
            mesh.blas();
        }
    }

    #[inline(always)]
    pub fn vertices(&self, triangle: u32) -> [Vertex; 3] {
        match self {
            Self::Mesh(mesh) => mesh.triangles[triangle as usize].map(|vertex| {
                let vertex = vertex as usize;
                Vertex { position: mesh.positions[vertex], normal: mesh.normals[vertex], uv: mesh.uvs[vertex] }
            }),
            Self::Heightfield(heightfield) => heightfield.corners(triangle).map(|at| {
                let relief = heightfield.relief();
                Vertex { position: relief.position(at), normal: Relief::normal(relief.slope(at)), uv: relief.uv(at) }
            }),
            // A triangle in its plane, whose front faces up.
            Self::Disc(_) => {
                [Vec3::ZERO, Vec3::X, Vec3::Z].map(|position| Vertex { position, normal: Vec3::Y, uv: Vec2::ZERO })
            }
        }
    }

    /// False only if none of it is in `region`.
    pub fn may_touch(&self, region: &Aabb3) -> bool {
        if let Self::Disc(disc) = self {
            return disc.touches(region);
        }
        let is_touched = Cell::new(false);
        self.leaf_bounds(|bounds| !is_touched.get() && bounds.overlaps(region), |_| is_touched.set(true));
        is_touched.get()
    }

    /// Visits the box of every leaf that, like all the boxes above it, passes `accept`.
    pub fn leaf_bounds(&self, accept: impl Fn(&Aabb3) -> bool, mut visit: impl FnMut(&Aabb3)) {
        let last = Cell::new(Aabb3::EMPTY);
        let accept = |bounds: &Aabb3| {
            last.set(*bounds);
            accept(bounds)
        };
        match self {
            Self::Mesh(mesh) => mesh.blas().view().query(&accept, &mut |_| visit(&last.get())),
            Self::Heightfield(heightfield) => heightfield.query(&accept, &mut |_| visit(&last.get())),
            Self::Disc(disc) if accept(&disc.bounds()) => visit(&disc.bounds()),
            Self::Disc(_) => {}
        }
    }

    /// Visits the number and corners of every triangle in the leaves that [`Nodes::query_ray`] finds.
    pub fn triangles_near_ray(
        &self,
        origin: DVec3,
        along: DVec3,
        reach: f64,
        margin: f64,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        match self {
            Self::Mesh(mesh) => {
                let blas = mesh.blas().view();
                blas.query_ray(origin, along, reach, margin, &mut |leaf| blas.each_triangle(leaf, &mut visit));
            }
            Self::Heightfield(field) => {
                field.query_ray(origin, along, reach, margin, &mut |leaf| field.each_triangle(leaf, &mut visit));
            }
            Self::Disc(_) => {}
        }
    }
}
