//! Triangle meshes.

mod builder;
mod pose;
mod rig;
mod surface_arrays;

use std::sync::OnceLock;

pub use builder::{MeshBuilder, MeshError};
use geodesic_blob::{Blob, BlobCache, BlobError, BlobId, Digest, Digester, Payload};
use glam::{Vec2, Vec3, Vec4};
pub use pose::{Pose, Posed};
use rig::Rig;
pub use surface_arrays::{Morph, SurfaceArrays, Topology};

use crate::aabb::Aabb3;
use crate::bvh::{Blas, Nodes};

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
    pub triangles: Vec<[u32; 3]>,
    rig: Rig,
    /// One past each surface's last triangle.
    surface_ends: Vec<u32>,
    bounds: Aabb3,
    digest: Digest,
    cache: BlobCache,
    persistence: Persistence,
    blas: OnceLock<Blob<Blas>>,
}

impl Payload for Mesh {
    fn heap_bytes(&self) -> usize {
        let vertices = self.positions.heap_bytes() + self.normals.heap_bytes() + self.uvs.heap_bytes();
        let extras =
            self.uv2s.heap_bytes() + self.tangents.heap_bytes() + self.colors.heap_bytes() + self.rig.heap_bytes();
        vertices + extras + self.triangles.heap_bytes()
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
        let mut mesh = Self {
            positions,
            normals,
            uvs: self.uvs.clone(),
            uv2s: self.uv2s.clone(),
            tangents,
            colors: self.colors.clone(),
            triangles: self.triangles.clone(),
            rig: Rig::default(),
            surface_ends: self.surface_ends.clone(),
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
