use std::sync::Arc;

use geodesic_scene::{self as scene, MeshBuilder, MeshError, MeshLibrary, Surface, Topology};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImmediateMesh, Mesh, PointMesh, PrimitiveMesh, RenderingServer};
use godot::prelude::*;

use super::watch::ResourceCache;
use crate::convert::{vec2, vec3};

/// `None` for a mesh with no triangles.
pub type MeshRead = Result<Option<Arc<scene::Mesh>>, MeshError>;

#[derive(Default)]
pub struct Meshes {
    /// With the number of surfaces that each had.
    cache: ResourceCache<(i32, MeshRead)>,
    library: MeshLibrary,
}

impl Meshes {
    pub fn get(&mut self, mesh: &Gd<Mesh>) -> MeshRead {
        // Asking also makes a PrimitiveMesh apply its pending edits, and emit `changed`.
        let surfaces = mesh.get_surface_count();
        // Clearing a mesh emits nothing, and an ImmediateMesh may be drawn again without a signal.
        let is_immediate = mesh.clone().try_cast::<ImmediateMesh>().is_ok();
        let is_current = |(known, _): &(i32, MeshRead)| *known == surfaces && !is_immediate;
        let read = || (surfaces, read(mesh, surfaces).map(|mesh| mesh.map(|mesh| self.library.share(mesh))));
        self.cache.get_if(mesh, is_current, read).1
    }

    pub fn forget_freed(&mut self) {
        self.cache.forget_freed();
    }
}

fn read(mesh: &Gd<Mesh>, surfaces: i32) -> Result<Option<scene::Mesh>, MeshError> {
    let _span = tracing::info_span!("read_mesh").entered();
    let mut builder = MeshBuilder::default();
    for surface in 0..surfaces {
        let Some(topology) = topology(mesh, surface) else {
            builder.add_surface(Surface::default())?;
            continue;
        };
        let arrays = mesh.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
        let points = |kind| array(kind).try_to::<PackedVector3Array>().unwrap_or_default();
        let flat_points = |kind| array(kind).try_to::<PackedVector2Array>().unwrap_or_default();

        let mut positions: Vec<_> = points(ArrayType::VERTEX).as_slice().iter().copied().map(vec3).collect();
        positions.extend(flat_points(ArrayType::VERTEX).as_slice().iter().map(|&point| vec2(point).extend(0.0)));
        let normals: Vec<_> = points(ArrayType::NORMAL).as_slice().iter().copied().map(vec3).collect();
        let uvs: Vec<_> = flat_points(ArrayType::TEX_UV).as_slice().iter().copied().map(vec2).collect();
        let indices = array(ArrayType::INDEX).try_to::<PackedInt32Array>().unwrap_or_default();
        let indices = bytemuck::cast_slice(indices.as_slice());
        builder.add_surface(Surface { topology, positions: &positions, normals: &normals, uvs: &uvs, indices })?;
    }
    Ok(builder.finish())
}

/// `None` for points and lines, which have no area for a ray to hit.
fn topology(mesh: &Gd<Mesh>, surface: i32) -> Option<Topology> {
    let primitive = if let Ok(mesh) = mesh.clone().try_cast::<ArrayMesh>() {
        mesh.surface_get_primitive_type(surface).ord()
    } else if mesh.clone().try_cast::<PrimitiveMesh>().is_ok() {
        mesh.clone().try_cast::<PointMesh>().map_or(PrimitiveType::TRIANGLES, |_| PrimitiveType::POINTS).ord()
    } else if mesh.has_method("_surface_get_primitive_type") {
        mesh.clone().call("_surface_get_primitive_type", vslice![surface]).try_to().ok()?
    } else {
        RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface).get("primitive")?.try_to().ok()?
    };
    match PrimitiveType::try_from_ord(primitive)? {
        PrimitiveType::TRIANGLES => Some(Topology::Triangles),
        PrimitiveType::TRIANGLE_STRIP => Some(Topology::Strip),
        _ => None,
    }
}
