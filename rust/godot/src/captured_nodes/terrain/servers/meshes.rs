//! Chunks as Godot meshes, which terrains with equal heightfields share.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use geodesic_blob::Digest;
use geodesic_terrain::{Chunk, ChunkMesh, Heightfield};
use godot::classes::ArrayMesh;
use godot::classes::mesh::ArrayType;
use godot::prelude::*;

use crate::engine::convert::{vector2, vector3};
use crate::engine::mesh_arrays::add_triangle_surface;

/// Keeps no mesh alive.
static KNOWN: LazyLock<Mutex<HashMap<(Digest, Chunk), InstanceId>>> = LazyLock::new(Mutex::default);

/// `None` where it is all holes.
pub fn mesh_of(heightfield: &Heightfield, chunk: Chunk) -> Option<Gd<ArrayMesh>> {
    let (mut known, key) = (KNOWN.lock().unwrap_or_else(PoisonError::into_inner), (heightfield.digest(), chunk));
    if let Some(mesh) = known.get(&key).and_then(|&id| Gd::try_from_instance_id(id).ok()) {
        return Some(mesh);
    }
    if known.len() == known.capacity() {
        known.retain(|_, id| id.lookup_validity());
    }
    let _span = tracing::info_span!("build_chunk").entered();
    upload(&chunk.mesh(heightfield)).inspect(|mesh| _ = known.insert(key, mesh.instance_id()))
}

fn upload(chunk: &ChunkMesh) -> Option<Gd<ArrayMesh>> {
    if chunk.indices.is_empty() {
        return None;
    }
    let vectors = |vectors: &[glam::Vec3]| vectors.iter().copied().map(vector3).collect::<PackedVector3Array>();
    let attributes = [
        (ArrayType::VERTEX, vectors(&chunk.positions).to_variant()),
        (ArrayType::NORMAL, vectors(&chunk.normals).to_variant()),
        (ArrayType::TANGENT, PackedFloat32Array::from(bytemuck::cast_slice(&chunk.tangents)).to_variant()),
        (ArrayType::TEX_UV, chunk.uvs.iter().copied().map(vector2).collect::<PackedVector2Array>().to_variant()),
        (ArrayType::INDEX, PackedInt32Array::from(bytemuck::cast_slice(&chunk.indices)).to_variant()),
    ];
    let mut mesh = ArrayMesh::new_gd();
    add_triangle_surface(&mut mesh, &attributes);
    Some(mesh)
}
