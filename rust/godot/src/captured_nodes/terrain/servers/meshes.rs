//! Chunks as Godot meshes, which terrains with equal heightfields share.
//!
//! They are given to Godot in the form in which it saves a mesh, which it passes to the renderer unchanged. Letting
//! it convert arrays takes several times as long.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use geodesic_blob::Digest;
use geodesic_geometry::Aabb3;
use geodesic_terrain::{BlendedChunk, Heightfield};
use glam::{Vec2, Vec3};
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayFormat, BlendShapeMode, PrimitiveType};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::engine::convert::aabb;

/// The version of the saved form that is written here.
const FORMAT_VERSION_2: u64 = 1 << 35;

type Key = (Digest, BlendedChunk);

/// Keeps no mesh alive.
static KNOWN: LazyLock<Mutex<HashMap<Key, InstanceId>>> = LazyLock::new(Mutex::default);

/// `None` where it is all holes. One that changes lies on its new surface, and has a blend shape for the old one.
pub fn mesh_of(heightfield: &Heightfield, chunk: BlendedChunk) -> Option<Gd<ArrayMesh>> {
    let (mut known, key) = (KNOWN.lock().unwrap_or_else(PoisonError::into_inner), (heightfield.digest(), chunk));
    if let Some(mesh) = known.get(&key).and_then(|&id| Gd::try_from_instance_id(id).ok()) {
        return Some(mesh);
    }
    if known.len() == known.capacity() {
        known.retain(|_, id| id.lookup_validity());
    }
    let _span = tracing::info_span!("build_chunk").entered();
    build(heightfield, chunk).inspect(|mesh| _ = known.insert(key, mesh.instance_id()))
}

fn build(heightfield: &Heightfield, BlendedChunk { chunk, ends }: BlendedChunk) -> Option<Gd<ArrayMesh>> {
    let own = Some(chunk.mesh(heightfield)).filter(|mesh| !mesh.indices.is_empty())?;
    let mut bounds = Aabb3::EMPTY;
    let mut vertex_data = |cover| {
        let laid = (cover != chunk).then(|| own.laid_on(cover, heightfield));
        let (positions, slopes) = laid.as_ref().map_or((&own.positions, &own.slopes), |laid| (&laid.0, &laid.1));
        bounds =
            positions.iter().fold(bounds, |bounds, &at| Aabb3 { min: bounds.min.min(at), max: bounds.max.max(at) });
        let frames: Vec<[u16; 4]> = slopes.iter().map(|&slope| normal_and_tangent(slope)).collect();
        PackedByteArray::from(
            [bytemuck::cast_slice::<_, u8>(positions), bytemuck::cast_slice(&frames)].concat().as_slice(),
        )
    };
    let (vertices, old_vertices) =
        (vertex_data(ends.map_or(chunk, |ends| ends[1])), ends.map(|ends| vertex_data(ends[0])));
    let uvs: Vec<Vec2> = own.samples.iter().map(|&at| heightfield.uv(at)).collect();
    let indices = match own.samples.len() <= 1 << 16 {
        true => bytes(&Vec::from_iter(own.indices.iter().map(|&index| index as u16))),
        false => bytes(&own.indices),
    };
    let format =
        ArrayFormat::VERTEX | ArrayFormat::NORMAL | ArrayFormat::TANGENT | ArrayFormat::TEX_UV | ArrayFormat::INDEX;
    let mut surface = vdict! {
        "format" => (format.ord() | FORMAT_VERSION_2) as i64,
        "primitive" => PrimitiveType::TRIANGLES,
        "vertex_data" => &vertices,
        "vertex_count" => own.samples.len() as i64,
        "attribute_data" => &bytes(&uvs),
        "index_data" => &indices,
        "index_count" => own.indices.len() as i64,
        "aabb" => aabb(&bounds),
    };
    let mut mesh = ArrayMesh::new_gd();
    if let Some(old_vertices) = old_vertices {
        mesh.add_blend_shape("before");
        mesh.set_blend_shape_mode(BlendShapeMode::NORMALIZED);
        surface.set("blend_shapes", &old_vertices);
    }
    mesh.set("_surfaces", &varray![&surface].to_variant());
    Some(mesh)
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> PackedByteArray {
    bytemuck::cast_slice::<T, u8>(values).into()
}

/// Each as a point of an unfolded octahedron. The upper half of the tangent's range says that its sign is positive.
fn normal_and_tangent(slope: Vec2) -> [u16; 4] {
    let unfolded = |direction: Vec3| {
        let Vec3 { x, y, z } = direction / direction.abs().element_sum();
        let point =
            if z < 0.0 { Vec2::new((1.0 - y.abs()).copysign(x), (1.0 - x.abs()).copysign(y)) } else { Vec2::new(x, y) };
        point * 0.5 + 0.5
    };
    let (normal, tangent) = (unfolded(Vec3::new(-slope.x, 1.0, -slope.y)), unfolded(Vec3::new(1.0, slope.x, 0.0)));
    [normal.x, normal.y, tangent.x, tangent.y * 0.5 + 0.5].map(|share| (share * 65535.0 + 0.5) as u16)
}
