//! Checks surfaces, and joins them into a mesh.

use std::ops::Range;
use std::sync::OnceLock;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, BlobId, Digester};
use glam::{Vec2, Vec3, Vec4};

use super::is_in_range;
use super::rig::Rig;
use super::surface_arrays::{SurfaceArrays, Topology};
use super::{Mesh, Persistence};
use crate::aabb::Aabb3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeshError {
    #[error("surface {surface} of its mesh uses vertex {index}, but has only {count}")]
    Index { surface: usize, index: u32, count: usize },
    #[error("its mesh has more than {} triangles or vertices", Mesh::LIMIT)]
    TooLarge,
    #[error("its mesh cannot be copied: {0}")]
    OutOfMemory(#[from] OutOfMemory),
}

#[derive(Default)]
pub struct MeshBuilder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    uv2s: Vec<Vec2>,
    tangents: Vec<Vec4>,
    colors: Vec<[u8; 4]>,
    customs: [Vec<Vec4>; 4],
    triangles: Vec<[u32; 3]>,
    rig: Rig,
    surface_ends: Vec<u32>,
    vertex_ends: Vec<u32>,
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
    pub fn add_surface(&mut self, surface: SurfaceArrays<'_>) -> Result<(), MeshError> {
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
        const VERTEX_BYTES: usize = 120;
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
            let in_range = [a, b, c].into_iter().all(is_in_range);
            if in_range && a != b && b != c && c != a {
                self.triangles.push(vertices.map(|vertex| (first + vertex) as u32));
            }
        }
        self.positions.extend_from_slice(surface.positions);
        self.normals.extend(surface.normals.iter().take(count).map(|normal| normal.normalize_or_zero()));
        self.normals.resize(first + count, Vec3::ZERO);
        self.uvs.extend(surface.uvs.iter().take(count));
        self.uvs.resize(first + count, Vec2::ZERO);
        extend_optional(&mut self.uv2s, first..first + count, surface.uv2s.iter().copied(), Vec2::ZERO);
        let tangents = surface.tangents.iter().map(|it| it.truncate().normalize_or_zero().extend(1f32.copysign(it.w)));
        extend_optional(&mut self.tangents, first..first + count, tangents, Vec4::ZERO);
        let colors = surface.colors.iter().map(|color| color.to_array().map(|value| (value * 255.0 + 0.5) as u8));
        extend_optional(&mut self.colors, first..first + count, colors, [u8::MAX; 4]);
        for (column, values) in self.customs.iter_mut().zip(surface.customs) {
            extend_optional(column, first..first + count, values.iter().copied(), Vec4::ZERO);
        }
        self.rig.add_surface(&surface, first);
        self.vertex_ends.push(self.positions.len() as u32);
        self.surface_ends.push(self.triangles.len() as u32);
        Ok(())
    }

    /// `None` when there is no triangle. Meshes of equal content share one copy.
    pub fn finish(self, cache: &BlobCache, persistence: Persistence) -> Option<Blob<Mesh>> {
        let Self {
            positions,
            normals,
            uvs,
            uv2s,
            tangents,
            colors,
            customs,
            triangles,
            mut rig,
            surface_ends,
            vertex_ends,
        } = self;
        let used = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
        let bounds = used.fold(Aabb3::EMPTY, |bounds, corner| bounds.encapsulate(corner));
        let mut digester = Digester::new("mesh");
        digester.slice(&positions).slice(&normals).slice(&uvs).slice(&triangles).slice(&surface_ends);
        rig.finish(&positions, triangles.as_flattened(), digester.slice(&tangents).slice(&colors));
        if !uv2s.is_empty() {
            digester.slice(&uv2s);
        }
        if customs.iter().any(|column| !column.is_empty()) {
            customs.iter().for_each(|column| _ = digester.slice(column));
        }
        let digest = digester.finish();
        let blas = OnceLock::new();
        let mesh = Mesh {
            positions,
            normals,
            uvs,
            uv2s,
            tangents,
            colors,
            customs,
            triangles,
            rig,
            surface_ends,
            vertex_ends,
            bounds,
            digest,
            cache: cache.clone(),
            persistence,
            blas,
        };
        (!bounds.is_empty()).then(|| cache.share(BlobId(digest), || mesh))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::new(1.0, 1.0, 0.0)];

    fn mesh(surfaces: &[SurfaceArrays<'_>]) -> Option<Blob<Mesh>> {
        mesh_in(&BlobCache::default(), Persistence::OnDisk, surfaces)
    }

    fn mesh_in(cache: &BlobCache, persistence: Persistence, surfaces: &[SurfaceArrays<'_>]) -> Option<Blob<Mesh>> {
        let mut builder = MeshBuilder::default();
        surfaces.iter().for_each(|surface| builder.add_surface(*surface).unwrap());
        builder.finish(cache, persistence)
    }

    fn strip(positions: &[Vec3]) -> SurfaceArrays<'_> {
        SurfaceArrays { topology: Topology::Strip, positions, ..SurfaceArrays::default() }
    }

    #[test]
    fn a_strips_triangles_all_face_one_way() {
        let mesh = mesh(&[strip(&SQUARE)]).unwrap();
        let normals = [0, 1].map(|triangle| mesh.corners(triangle)).map(|[a, b, c]| (c - a).cross(b - a));
        assert_eq!(normals, [Vec3::Z, Vec3::Z]);
    }

    #[test]
    fn an_empty_surface_keeps_its_number() {
        let mesh = mesh(&[strip(&SQUARE), SurfaceArrays::default(), strip(&SQUARE)]).unwrap();
        assert_eq!([0, 1, 2, 3].map(|triangle| mesh.surface_of(triangle)), [0, 0, 2, 2]);
    }

    #[test]
    fn triangles_that_cannot_be_drawn_are_dropped() {
        assert!(mesh(&[strip(&[Vec3::X, Vec3::NAN, Vec3::Y]), strip(&[Vec3::X, Vec3::X, Vec3::Y])]).is_none());
    }

    #[test]
    fn an_index_past_the_vertices_is_named() {
        let surface = SurfaceArrays { positions: &SQUARE, indices: &[0, 1, 4], ..SurfaceArrays::default() };
        let error = MeshBuilder::default().add_surface(surface);
        assert_eq!(error, Err(MeshError::Index { surface: 0, index: 4, count: 4 }));
    }

    #[test]
    fn equal_meshes_share_one_copy() {
        let cache = BlobCache::default();
        let [a, b, other] = [4, 4, 3].map(|count| mesh_in(&cache, Persistence::OnDisk, &[strip(&SQUARE[..count])]));
        assert!(a == b && a != other);
    }

    #[test]
    fn a_later_run_reads_the_bvh_of_a_lasting_mesh_from_disk() {
        let folder = tempfile::tempdir().unwrap();
        let run = |persistence| {
            let cache = BlobCache::default();
            cache.set_disk(Some(geodesic_blob::Disk::new(folder.path().into(), 1 << 20)));
            let mesh = mesh_in(&cache, persistence, &[strip(&SQUARE)]).unwrap();
            assert_eq!(mesh.blas().view().leaves[0].triangles[..3], [0, 1, u32::MAX]);
            cache.stats().builds
        };
        assert_eq!([Persistence::InMemory, Persistence::OnDisk, Persistence::OnDisk].map(run), [1, 1, 0]);
    }
}
