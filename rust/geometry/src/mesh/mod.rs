use std::ops::Range;
use std::sync::OnceLock;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, BlobError, BlobId, Digest, Digester, Payload};
use glam::{Vec2, Vec3, Vec4};

use crate::bvh::{Blas, Nodes};
use crate::pose::Rig;
use crate::{Aabb3, Morph, Placement, Vertex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    #[default]
    Triangles,
    Strip,
}

/// One surface's arrays. Those other than `positions` may be empty.
#[derive(Clone, Copy, Default)]
pub struct Surface<'a> {
    pub topology: Topology,
    pub positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub uvs: &'a [Vec2],
    /// W is the sign of the binormal.
    pub tangents: &'a [Vec4],
    pub colors: &'a [Vec4],
    pub indices: &'a [u32],
    /// The same number for each vertex.
    pub bones: &'a [u32],
    pub weights: &'a [f32],
    pub morphs: &'a [Morph],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeshError {
    #[error("surface {surface} of its mesh uses vertex {index}, but has only {count}")]
    Index { surface: usize, index: u32, count: usize },
    #[error("its mesh has more than {} triangles or vertices", Mesh::LIMIT)]
    TooLarge,
    #[error("its mesh cannot be copied: {0}")]
    OutOfMemory(#[from] OutOfMemory),
}

/// Whether a mesh is likely to be seen again in a later run, and so its BVH worth keeping on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lifespan {
    Lasting,
    Fleeting,
}

/// Triangles in their own space, addressed by content.
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Zero where the surface gave none.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// These two are empty if no surface gave any. Otherwise they are zero, and white, where one gave none.
    pub tangents: Vec<Vec4>,
    pub colors: Vec<[u8; 4]>,
    pub triangles: Vec<[u32; 3]>,
    pub(crate) rig: Rig,
    /// One past each surface's last triangle.
    surface_ends: Vec<u32>,
    bounds: Aabb3,
    digest: Digest,
    cache: BlobCache,
    lifespan: Lifespan,
    blas: OnceLock<Blob<Blas>>,
}

impl Payload for Mesh {
    fn heap_bytes(&self) -> usize {
        let vertices = self.positions.heap_bytes() + self.normals.heap_bytes() + self.uvs.heap_bytes();
        let extras = self.tangents.heap_bytes() + self.colors.heap_bytes() + self.rig.heap_bytes();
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
    pub(crate) fn moved(&self, positions: Vec<Vec3>, normals: Vec<Vec3>, tangents: Vec<Vec4>, digest: Digest) -> Self {
        let mut mesh = Self {
            positions,
            normals,
            uvs: self.uvs.clone(),
            tangents,
            colors: self.colors.clone(),
            triangles: self.triangles.clone(),
            rig: Rig::default(),
            surface_ends: self.surface_ends.clone(),
            bounds: self.bounds,
            digest,
            cache: self.cache.clone(),
            lifespan: Lifespan::Fleeting,
            blas: OnceLock::new(),
        };
        let blas = self.blas().refitted(&mesh);
        mesh.bounds = blas.view().bounds();
        mesh.blas = self.cache.share(mesh.blas_id(), || blas).into();
        mesh
    }

    fn blas_id(&self) -> BlobId {
        Digester::recipe("mesh BVH", Blas::BUILDER).digest(Some(self.digest)).id()
    }

    /// Built by the first thread that needs it, so that a capture never waits for one.
    #[inline]
    pub fn blas(&self) -> &Blas {
        self.blas.get_or_init(|| {
            let id = self.blas_id();
            let build = || Ok::<_, BlobError>(Blas::build(self));
            let found = match self.lifespan {
                Lifespan::Lasting => self.cache.get_or_build(id, build),
                Lifespan::Fleeting => self.cache.get_or_build_in_memory(id, build),
            };
            found.unwrap_or_else(|_| self.cache.share(id, || Blas::build(self)))
        })
    }
}

#[derive(Default)]
pub struct MeshBuilder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    tangents: Vec<Vec4>,
    colors: Vec<[u8; 4]>,
    triangles: Vec<[u32; 3]>,
    rig: Rig,
    surface_ends: Vec<u32>,
}

/// Adds a surface's values to a column that stays empty until there are any.
fn extend_optional<T: Copy>(
    column: &mut Vec<T>,
    rows: Range<usize>,
    values: impl ExactSizeIterator<Item = T>,
    blank: T,
) {
    if values.len() > 0 || !column.is_empty() {
        column.resize(rows.start, blank);
        column.extend(values.take(rows.len()));
        column.resize(rows.end, blank);
    }
}

impl MeshBuilder {
    /// Triangles with a corner that is not finite are dropped, as a rasteriser drops them.
    pub fn add_surface(&mut self, surface: Surface<'_>) -> Result<(), MeshError> {
        let count = surface.positions.len();
        let corners = if surface.indices.is_empty() { count } else { surface.indices.len() };
        let triangles = match surface.topology {
            Topology::Triangles => corners / 3,
            Topology::Strip => corners.saturating_sub(2),
        };
        if self.triangles.len() + triangles > Mesh::LIMIT || self.positions.len() + count > Mesh::LIMIT {
            return Err(MeshError::TooLarge);
        }
        if let Some(&index) = surface.indices.iter().find(|&&index| index as usize >= count) {
            return Err(MeshError::Index { surface: self.surface_ends.len(), index, count });
        }
        // The arrays as they grow, and the BVH while it is built.
        const VERTEX_BYTES: usize = 104;
        const TRIANGLE_BYTES: usize = 160;
        memory::check_available(count * VERTEX_BYTES + triangles * TRIANGLE_BYTES)?;

        let first = self.positions.len();
        for triangle in 0..triangles {
            let slots = match surface.topology {
                Topology::Triangles => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
                // Every other triangle of a strip is wound the other way.
                Topology::Strip => [triangle + triangle % 2, triangle + 1 - triangle % 2, triangle + 2],
            };
            let vertices = slots.map(|slot| surface.indices.get(slot).map_or(slot, |&index| index as usize));
            let [a, b, c] = vertices.map(|vertex| surface.positions[vertex]);
            let in_range = [a, b, c].iter().all(|corner| corner.abs().cmple(Vec3::splat(Placement::LIMIT)).all());
            if in_range && a != b && b != c && c != a {
                self.triangles.push(vertices.map(|vertex| (first + vertex) as u32));
            }
        }
        self.positions.extend_from_slice(surface.positions);
        self.normals.extend(surface.normals.iter().take(count).map(|normal| normal.normalize_or_zero()));
        self.normals.resize(first + count, Vec3::ZERO);
        self.uvs.extend(surface.uvs.iter().take(count));
        self.uvs.resize(first + count, Vec2::ZERO);
        let tangents = surface.tangents.iter().map(|it| it.truncate().normalize_or_zero().extend(1f32.copysign(it.w)));
        extend_optional(&mut self.tangents, first..first + count, tangents, Vec4::ZERO);
        let colors = surface.colors.iter().map(|color| color.to_array().map(|value| (value * 255.0 + 0.5) as u8));
        extend_optional(&mut self.colors, first..first + count, colors, [u8::MAX; 4]);
        self.rig.add_surface(&surface, first);
        self.surface_ends.push(self.triangles.len() as u32);
        Ok(())
    }

    /// `None` when there is no triangle. Meshes of equal content share one copy.
    pub fn finish(self, cache: &BlobCache, lifespan: Lifespan) -> Option<Blob<Mesh>> {
        let Self { positions, normals, uvs, tangents, colors, triangles, mut rig, surface_ends } = self;
        let used = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
        let bounds = used.fold(Aabb3::EMPTY, |bounds, corner| bounds.encapsulate(corner));
        let mut digester = Digester::new("mesh");
        digester.slice(&positions).slice(&normals).slice(&uvs).slice(&triangles).slice(&surface_ends);
        rig.finish(&positions, triangles.as_flattened(), digester.slice(&tangents).slice(&colors));
        let digest = digester.finish();
        let blas = OnceLock::new();
        let mesh = Mesh {
            positions,
            normals,
            uvs,
            tangents,
            colors,
            triangles,
            rig,
            surface_ends,
            bounds,
            digest,
            cache: cache.clone(),
            lifespan,
            blas,
        };
        (!bounds.is_empty()).then(|| cache.share(BlobId(digest), || mesh))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::new(1.0, 1.0, 0.0)];

    fn mesh(surfaces: &[Surface<'_>]) -> Option<Blob<Mesh>> {
        mesh_in(&BlobCache::default(), Lifespan::Lasting, surfaces)
    }

    fn mesh_in(cache: &BlobCache, lifespan: Lifespan, surfaces: &[Surface<'_>]) -> Option<Blob<Mesh>> {
        let mut builder = MeshBuilder::default();
        surfaces.iter().for_each(|surface| builder.add_surface(*surface).unwrap());
        builder.finish(cache, lifespan)
    }

    fn strip(positions: &[Vec3]) -> Surface<'_> {
        Surface { topology: Topology::Strip, positions, ..Surface::default() }
    }

    #[test]
    fn a_strips_triangles_all_face_one_way() {
        let mesh = mesh(&[strip(&SQUARE)]).unwrap();
        let normals = [0, 1].map(|triangle| mesh.corners(triangle)).map(|[a, b, c]| (c - a).cross(b - a));
        assert_eq!(normals, [Vec3::Z, Vec3::Z]);
    }

    #[test]
    fn an_empty_surface_keeps_its_number() {
        let mesh = mesh(&[strip(&SQUARE), Surface::default(), strip(&SQUARE)]).unwrap();
        assert_eq!([0, 1, 2, 3].map(|triangle| mesh.surface_of(triangle)), [0, 0, 2, 2]);
    }

    #[test]
    fn triangles_that_cannot_be_drawn_are_dropped() {
        assert!(mesh(&[strip(&[Vec3::X, Vec3::NAN, Vec3::Y]), strip(&[Vec3::X, Vec3::X, Vec3::Y])]).is_none());
    }

    #[test]
    fn an_index_past_the_vertices_is_named() {
        let surface = Surface { positions: &SQUARE, indices: &[0, 1, 4], ..Surface::default() };
        let error = MeshBuilder::default().add_surface(surface);
        assert_eq!(error, Err(MeshError::Index { surface: 0, index: 4, count: 4 }));
    }

    #[test]
    fn equal_meshes_share_one_copy() {
        let cache = BlobCache::default();
        let [a, b, other] = [4, 4, 3].map(|count| mesh_in(&cache, Lifespan::Lasting, &[strip(&SQUARE[..count])]));
        assert!(a == b && a != other);
    }

    #[test]
    fn a_later_run_reads_the_bvh_of_a_lasting_mesh_from_disk() {
        let folder = tempfile::tempdir().unwrap();
        let run = |lifespan| {
            let cache = BlobCache::default();
            cache.set_disk(Some(geodesic_blob::Disk::new(folder.path().into(), 1 << 20)));
            let mesh = mesh_in(&cache, lifespan, &[strip(&SQUARE)]).unwrap();
            assert_eq!(mesh.blas().view().leaves[0].triangles[..3], [0, 1, u32::MAX]);
            cache.stats().builds
        };
        assert_eq!([Lifespan::Fleeting, Lifespan::Lasting, Lifespan::Lasting].map(run), [1, 1, 0]);
    }
}
