//! The kinds of geometry that a ray can hit.

use std::cell::Cell;
use std::sync::Arc;

use geodesic_blob::{Blob, Digest};
use geodesic_terrain::Heightfield;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::aabb::Aabb3;
use crate::bvh::{HeightfieldBvh, Nodes, Triangles};
use crate::mesh::Deformed;
use crate::mesh::{Mesh, Posed, Vertex};

/// A row of the mesh table: numbered triangles in their own space, or a disc, which has none.
#[derive(Clone)]
pub enum Shape {
    Mesh(Blob<Mesh>),
    Posed(Arc<Posed>),
    Deformed(Arc<Deformed>),
    Heightfield(HeightfieldBvh),
    Disc(Annulus),
}

/// A flat ring round the origin, in the XZ plane.
#[derive(Clone, Copy)]
pub struct Annulus {
    /// Of its inner and outer edges.
    pub radii: (f32, f32),
    /// That of the disc whose shape it is, so that discs which look different are different shapes.
    pub digest: Digest,
}

impl Annulus {
    fn bounds(&self) -> Aabb3 {
        Aabb3::around(Vec3::ZERO, Vec3::new(self.radii.1, 0.0, self.radii.1))
    }

    /// Whether a region holds any of it.
    fn touches(&self, region: &Aabb3) -> bool {
        self.bounds().overlaps(region) && region.max_abs().with_y(0.0).length() >= self.radii.0
    }
}

impl From<Blob<Mesh>> for Shape {
    fn from(mesh: Blob<Mesh>) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<Arc<Posed>> for Shape {
    fn from(posed: Arc<Posed>) -> Self {
        Self::Posed(posed)
    }
}

impl From<HeightfieldBvh> for Shape {
    fn from(bvh: HeightfieldBvh) -> Self {
        Self::Heightfield(bvh)
    }
}

/// What a ray meets of a [`Shape`].
pub enum ShapeView<'a> {
    Mesh(&'a Mesh),
    Heightfield(&'a HeightfieldBvh),
    Disc(&'a Annulus),
}

impl Shape {
    /// A posed mesh's vertices are moved for this, if they have not been yet.
    #[inline(always)]
    pub fn view(&self) -> ShapeView<'_> {
        match self {
            Self::Mesh(mesh) => ShapeView::Mesh(mesh),
            Self::Posed(posed) => ShapeView::Mesh(posed.mesh()),
            Self::Deformed(deformed) => ShapeView::Mesh(deformed.mesh()),
            Self::Heightfield(bvh) => ShapeView::Heightfield(bvh),
            Self::Disc(disc) => ShapeView::Disc(disc),
        }
    }

    #[inline(always)]
    pub fn at_rest(&self) -> Option<&Mesh> {
        match self {
            Self::Mesh(mesh) => Some(mesh),
            Self::Posed(posed) => Some(posed.rest()),
            Self::Deformed(deformed) => Some(deformed.rest()),
            Self::Heightfield(_) | Self::Disc(_) => None,
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Mesh(mesh) => mesh.digest(),
            Self::Posed(posed) => posed.digest(),
            Self::Deformed(deformed) => deformed.digest(),
            Self::Heightfield(bvh) => bvh.heightfield().digest(),
            Self::Disc(disc) => disc.digest,
        }
    }

    pub fn bounds(&self) -> Aabb3 {
        match self {
            Self::Mesh(mesh) => mesh.bounds(),
            Self::Posed(posed) => posed.bounds(),
            Self::Deformed(deformed) => deformed.bounds(),
            Self::Heightfield(bvh) => bvh.bounds(),
            Self::Disc(disc) => disc.bounds(),
        }
    }

    #[inline]
    pub fn surface_count(&self) -> usize {
        self.at_rest().map_or(1, Mesh::surface_count)
    }

    #[inline]
    pub fn surface_of(&self, triangle: u32) -> usize {
        self.at_rest().map_or(0, |mesh| mesh.surface_of(triangle))
    }

    #[inline]
    pub fn as_annulus(&self) -> Option<&Annulus> {
        if let Self::Disc(disc) = self { Some(disc) } else { None }
    }

    /// Builds what tracing it needs. Small deformed meshes come in thousands, so each waits until a ray reaches it.
    pub fn prepare(&self) {
        const SMALL: usize = 256;
        if !matches!(self, Self::Deformed(deformed) if deformed.rest().triangles.len() < SMALL)
            && let ShapeView::Mesh(mesh) = self.view()
        {
            mesh.blas();
        }
    }

    #[inline(always)]
    pub fn vertices(&self, triangle: u32) -> [Vertex; 3] {
        match self.view() {
            ShapeView::Mesh(mesh) => {
                // Spelt out, since `map` is not inlined into vector code.
                let [a, b, c] = mesh.triangles[triangle as usize];
                [mesh.vertex(a), mesh.vertex(b), mesh.vertex(c)]
            }
            ShapeView::Heightfield(bvh) => bvh.corners(triangle).map(|at| {
                let heightfield = bvh.heightfield();
                Vertex {
                    position: heightfield.position(at),
                    normal: Heightfield::normal(heightfield.slope(at)),
                    uv: heightfield.uv(at),
                }
            }),
            // A triangle in its plane, whose front faces up.
            ShapeView::Disc(_) => {
                [Vec3::ZERO, Vec3::X, Vec3::Z].map(|position| Vertex { position, normal: Vec3::Y, uv: Vec2::ZERO })
            }
        }
    }

    /// The positions alone.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        match self.view() {
            ShapeView::Mesh(mesh) => mesh.corners(triangle),
            ShapeView::Heightfield(bvh) => bvh.corners(triangle).map(|at| bvh.heightfield().position(at)),
            ShapeView::Disc(_) => self.vertices(triangle).map(|vertex| vertex.position),
        }
    }

    /// Zero where it has none.
    #[inline(always)]
    pub fn uv2s(&self, triangle: u32) -> [Vec2; 3] {
        let Some(mesh) = self.at_rest().filter(|mesh| !mesh.uv2s.is_empty()) else { return [Vec2::ZERO; 3] };
        mesh.triangles[triangle as usize].map(|vertex| mesh.uv2s[vertex as usize])
    }

    /// White where it has none.
    #[inline(always)]
    pub fn colors(&self, triangle: u32) -> [Vec4; 3] {
        let Some(mesh) = self.at_rest().filter(|mesh| !mesh.colors.is_empty()) else { return [Vec4::ONE; 3] };
        let color = |vertex: u32| Vec4::from(mesh.colors[vertex as usize].map(f32::from)) / 255.0;
        mesh.triangles[triangle as usize].map(color)
    }

    /// Zero where it has none.
    #[inline(always)]
    pub fn tangents(&self, triangle: u32) -> [Vec4; 3] {
        match self.view() {
            ShapeView::Mesh(mesh) if !mesh.tangents.is_empty() => {
                mesh.triangles[triangle as usize].map(|vertex| mesh.tangents[vertex as usize])
            }
            _ => [Vec4::ZERO; 3],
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
        match self.view() {
            ShapeView::Mesh(mesh) => mesh.blas().view().query(&accept, &mut |_| visit(&last.get())),
            ShapeView::Heightfield(bvh) => bvh.query(&accept, &mut |_| visit(&last.get())),
            ShapeView::Disc(disc) if accept(&disc.bounds()) => visit(&disc.bounds()),
            ShapeView::Disc(_) => {}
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
        match self.view() {
            ShapeView::Mesh(mesh) => {
                let blas = mesh.blas().view();
                blas.query_ray(origin, along, reach, margin, &mut |leaf| blas.each_triangle(leaf, &mut visit));
            }
            ShapeView::Heightfield(field) => {
                field.query_ray(origin, along, reach, margin, &mut |leaf| field.each_triangle(leaf, &mut visit));
            }
            ShapeView::Disc(_) => {}
        }
    }
}
