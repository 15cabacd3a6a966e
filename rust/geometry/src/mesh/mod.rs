//! Triangle meshes.

mod builder;
mod deformed;
mod pose;
mod rig;
mod surface_arrays;

use std::ops::Range;
use std::sync::OnceLock;

pub use builder::{MeshBuilder, MeshError};
pub use deformed::Deformed;
use geodesic_blob::{Blob, BlobCache, BlobError, BlobId, Digest, Digester, Payload};
use glam::{Vec2, Vec3, Vec4};
pub use pose::{Pose, Posed};
use rig::Rig;
pub use surface_arrays::{Morph, SurfaceArrays, Topology};

use crate::aabb::Aabb3;
use crate::bvh::{Blas, Nodes};
use crate::placement::Placement;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where the shape has none.
    pub normal: Vec3,
    pub uv: Vec2,
}

/// Whether a mesh is likely to be seen again in a later run, and so its BVH worth keeping on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Persistence {
    OnDisk,
    InMemory,
}

/// Triangles in their own space, addressed by content.
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Zero where the surface gave none.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// These three are empty if no surface gave any. Where one gave none, they are zero, but a colour is white.
    pub uv2s: Vec<Vec2>,
    pub tangents: Vec<Vec4>,
    pub colors: Vec<[u8; 4]>,
    /// `CUSTOM0` to `CUSTOM3`, each of which is empty if no surface gave it.
    pub customs: [Vec<Vec4>; 4],
    pub triangles: Vec<[u32; 3]>,
    rig: Rig,
    /// One past each surface's last triangle, and one past its last vertex.
    surface_ends: Vec<u32>,
    vertex_ends: Vec<u32>,
    bounds: Aabb3,
    digest: Digest,
    cache: BlobCache,
    persistence: Persistence,
    blas: OnceLock<Blob<Blas>>,
}

/// Whether a point is finite, and near enough to be traced.
fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(Placement::LIMIT)).all()
}

impl Payload for Mesh {
    fn heap_bytes(&self) -> usize {
        let vertices = self.positions.heap_bytes() + self.normals.heap_bytes() + self.uvs.heap_bytes();
        let extras =
            self.uv2s.heap_bytes() + self.tangents.heap_bytes() + self.colors.heap_bytes() + self.rig.heap_bytes();
        vertices + extras + self.customs.iter().map(Payload::heap_bytes).sum::<usize>() + self.triangles.heap_bytes()
    }
}

impl Mesh {
    pub const LIMIT: usize = 1 << 27;

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    pub fn surface_count(&self) -> usize {
        self.surface_ends.len()
    }

    pub fn vertices_of(&self, surface: usize) -> Range<u32> {
        surface.checked_sub(1).map_or(0, |before| self.vertex_ends[before])..self.vertex_ends[surface]
    }

    /// The bones that move a vertex, with their weights.
    pub fn influences_of(&self, vertex: u32) -> &[(u16, f32)] {
        if self.rig.ends.is_empty() { &[] } else { self.rig.influences_of(vertex as usize) }
    }

    #[inline]
    pub fn surface_of(&self, triangle: u32) -> usize {
        if self.surface_ends.len() == 1 { 0 } else { self.surface_ends.partition_point(|&end| end <= triangle) }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    #[inline(always)]
    pub(crate) fn vertex(&self, index: u32) -> Vertex {
        let index = index as usize;
        Vertex { position: self.positions[index], normal: self.normals[index], uv: self.uvs[index] }
    }

    /// The same triangles on other vertices, in this mesh's BVH refitted to them.
    fn moved(&self, positions: Vec<Vec3>, normals: Vec<Vec3>, tangents: Vec<Vec4>, digest: Digest) -> Self {
        let mut triangles = self.triangles.clone();
        if !positions.iter().copied().all(is_in_range) {
            // A triangle that has lost a corner shrinks to a point, which no ray hits.
            let is_kept = |vertex: &u32| is_in_range(positions[*vertex as usize]);
            let point = triangles.as_flattened().iter().copied().find(is_kept).unwrap_or(0);
            triangles.iter_mut().filter(|it| !it.iter().all(is_kept)).for_each(|it| *it = [point; 3]);
        }
        let mut mesh = Self {
            positions,
            normals,
            uvs: self.uvs.clone(),
            uv2s: self.uv2s.clone(),
            tangents,
            colors: self.colors.clone(),
            customs: self.customs.clone(),
            triangles,
            rig: Rig::default(),
            surface_ends: self.surface_ends.clone(),
            vertex_ends: self.vertex_ends.clone(),
            bounds: self.bounds,
            digest,
            cache: self.cache.clone(),
            persistence: Persistence::InMemory,
            blas: OnceLock::new(),
        };
        let blas = self.blas().refitted(|triangle| mesh.corners(triangle));
        mesh.bounds = blas.view().bounds();
        mesh.blas = self.cache.share(mesh.blas_id(), || blas).into();
        mesh
    }

    fn build_blas(&self) -> Blas {
        Blas::build(self.triangles.len(), |triangle| self.corners(triangle))
    }

    fn blas_id(&self) -> BlobId {
        Digester::recipe("mesh BVH", Blas::BUILDER).digest(Some(self.digest)).id()
    }

    /// Built by the first thread that needs it, so that a capture never waits for one.
    #[inline]
    pub fn blas(&self) -> &Blas {
        self.blas.get_or_init(|| {
            let id = self.blas_id();
            let build = || Ok::<_, BlobError>(self.build_blas());
            let found = match self.persistence {
                Persistence::OnDisk => self.cache.get_or_build(id, build),
                Persistence::InMemory => self.cache.get_or_build_in_memory(id, build),
            };
            found.unwrap_or_else(|_| self.cache.share(id, || self.build_blas()))
        })
    }
}
