//! Chunks as Godot meshes, which terrains with equal heightfields share.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use geodesic_blob::Digest;
use geodesic_terrain::{BlendedChunk, Heightfield};
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayFormat, BlendShapeMode, PrimitiveType};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::surface_data::SurfaceData;
use crate::engine::convert::aabb;

/// The version of the saved form that [`SurfaceData`] has.
const FORMAT_VERSION_2: u64 = 1 << 35;

type Known = HashMap<(Digest, BlendedChunk), InstanceId>;

/// The mesh that some terrain already has for a chunk.
pub fn find(heightfield: &Heightfield, chunk: BlendedChunk) -> Option<Gd<ArrayMesh>> {
    let id = *known().get(&(heightfield.digest(), chunk))?;
    Gd::try_from_instance_id(id).ok()
}

/// `None` where it is all holes.
pub fn mesh_of(heightfield: &Heightfield, chunk: BlendedChunk) -> Option<Gd<ArrayMesh>> {
    find(heightfield, chunk).or_else(|| {
        let _span = tracing::info_span!("build_chunk").entered();
        Some(upload(heightfield, chunk, &SurfaceData::new(heightfield, chunk)?))
    })
}

/// A chunk that changes gets a blend shape for its old surface.
pub fn upload(heightfield: &Heightfield, chunk: BlendedChunk, data: &SurfaceData) -> Gd<ArrayMesh> {
    let bytes = |bytes: &[u8]| PackedByteArray::from(bytes);
    let format =
        ArrayFormat::VERTEX | ArrayFormat::NORMAL | ArrayFormat::TANGENT | ArrayFormat::TEX_UV | ArrayFormat::INDEX;
    let mut surface = vdict! {
        "format" => (format.ord() | FORMAT_VERSION_2) as i64,
        "primitive" => PrimitiveType::TRIANGLES,
        "vertex_data" => &bytes(&data.vertices),
        "vertex_count" => data.uvs.len() as i64,
        "attribute_data" => &bytes(bytemuck::cast_slice(&data.uvs)),
        "index_data" => &bytes(&data.indices),
        "index_count" => data.index_count as i64,
        "aabb" => aabb(&data.bounds),
    };
    let mut mesh = ArrayMesh::new_gd();
    if let Some(old_vertices) = &data.old_vertices {
        mesh.add_blend_shape("before");
        mesh.set_blend_shape_mode(BlendShapeMode::NORMALIZED);
        surface.set("blend_shapes", &bytes(old_vertices));
    }
    mesh.set("_surfaces", &varray![&surface].to_variant());

    let mut known = known();
    if known.len() == known.capacity() {
        known.retain(|_, id| id.lookup_validity());
    }
    known.insert((heightfield.digest(), chunk), mesh.instance_id());
    mesh
}

fn known() -> MutexGuard<'static, Known> {
    /// Keeps no mesh alive.
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}
