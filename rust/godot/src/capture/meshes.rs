use geodesic_blob::Blob;
use geodesic_scene::{self as scene, Lifespan, MeshBuilder, MeshError, Surface, Topology};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImmediateMesh, Mesh, PointMesh, PrimitiveMesh, RenderingServer};
use godot::meta::PackedElement;
use godot::prelude::*;

use crate::blobs;
use crate::convert::{vec2, vec3};
use crate::watch::ResourceCache;

/// `None` for a mesh with no triangles.
pub type MeshRead = Result<Option<Blob<scene::Mesh>>, MeshError>;

#[derive(Default)]
pub struct Meshes {
    /// With the number of surfaces that each had.
    cache: ResourceCache<(i32, MeshRead)>,
}

impl Meshes {
    pub fn get(&mut self, mesh: &Gd<Mesh>) -> MeshRead {
        // Asking also makes a PrimitiveMesh apply its pending edits, and emit `changed`.
        let surfaces = mesh.get_surface_count();
        // Clearing a mesh emits nothing, and an ImmediateMesh may be drawn again without a signal.
        let is_immediate = mesh.clone().try_cast::<ImmediateMesh>().is_ok();
        let is_current = |(known, _): &(i32, MeshRead)| *known == surfaces && !is_immediate;
        // A mesh that has changed once may do so every frame.
        let lifespan = if is_immediate || self.cache.has(mesh) { Lifespan::Fleeting } else { Lifespan::Lasting };
        self.cache.get_if(mesh, is_current, || (surfaces, read(mesh, surfaces, lifespan))).1
    }

    pub fn forget_freed(&mut self) {
        self.cache.forget_freed();
    }
}

fn read(mesh: &Gd<Mesh>, surfaces: i32, lifespan: Lifespan) -> MeshRead {
    let _span = tracing::info_span!("read_mesh").entered();
    let mut builder = MeshBuilder::default();
    for surface in 0..surfaces {
        let Some(topology) = topology(mesh, surface) else {
            builder.add_surface(Surface::default())?;
            continue;
        };
        let arrays = mesh.surface_get_arrays(surface);
        let mut positions = points(&arrays, ArrayType::VERTEX, vec3);
        positions.extend(points(&arrays, ArrayType::VERTEX, |flat| vec2(flat).extend(0.0)));
        let normals = points(&arrays, ArrayType::NORMAL, vec3);
        let uvs = points(&arrays, ArrayType::TEX_UV, vec2);
        let indices = packed::<i32>(&arrays, ArrayType::INDEX);
        let indices = bytemuck::cast_slice(indices.as_slice());
        builder.add_surface(Surface {
            topology,
            positions: &positions,
            normals: &normals,
            uvs: &uvs,
            indices,
            ..Surface::default()
        })?;
    }
    Ok(builder.finish(&blobs::CACHE, lifespan))
}

/// Empty unless the array is there with this very type: left to itself, Godot converts between packed arrays.
fn packed<T: PackedElement>(arrays: &VarArray, kind: ArrayType) -> PackedArray<T> {
    let wanted = PackedArray::<T>::new().to_variant().get_type();
    let array = arrays.get(kind.ord() as usize).filter(|array| array.get_type() == wanted);
    array.and_then(|array| array.try_to().ok()).unwrap_or_default()
}

fn points<T: PackedElement + Copy, U>(arrays: &VarArray, kind: ArrayType, convert: fn(T) -> U) -> Vec<U> {
    packed(arrays, kind).as_slice().iter().copied().map(convert).collect()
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
