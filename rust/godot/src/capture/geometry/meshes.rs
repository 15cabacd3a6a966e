//! The arrays of Mesh resources.

use geodesic_blob::Blob;
use geodesic_capture::particles::TrailSurface;
use geodesic_capture::{LinePrimitive, box_triangles, line_vertices};
use geodesic_geometry::{MeshBuilder, MeshError, Morph, Persistence, SurfaceArrays, Topology};
use geodesic_material::Hashed;
use geodesic_scene::LineVertices;
use glam::{Vec3, Vec4};
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, BlendShapeMode, PrimitiveType};
use godot::classes::{ArrayMesh, ImmediateMesh, Mesh, PlaceholderMesh, PointMesh, PrimitiveMesh, RenderingServer};
use godot::meta::PackedElement;
use godot::prelude::*;

use crate::engine::blob_cache::CACHE;
use crate::engine::convert::{as_vec2s, as_vec3s, rgba, vec2, vec3};
use crate::engine::enums::read_enum;
use crate::engine::watch::ResourceCache;

#[derive(Clone, Default)]
pub struct MeshRead {
    /// `None` if it has none.
    pub triangles: Option<Blob<geodesic_geometry::Mesh>>,
    pub has_bones: bool,
    /// Those of its surfaces that are lines or points, with their numbers.
    pub lines: Vec<(usize, Hashed<LineVertices>)>,
    pub morph_count: usize,
    /// Its triangles are then those of its bounding box.
    pub is_placeholder: bool,
}

/// What may change with no signal: the number of surfaces, how blend shapes are meant, and a placeholder's box.
type MeshSummary = (i32, Option<BlendShapeMode>, Option<Aabb>);

impl MeshRead {
    /// Zero if it has nothing to draw.
    pub fn surface_count(&self) -> usize {
        self.triangles.as_ref().map_or(self.lines.last().map_or(0, |(surface, _)| surface + 1), |it| it.surface_count())
    }
}

#[derive(Default)]
pub struct Meshes {
    cache: ResourceCache<(MeshSummary, Result<MeshRead, MeshError>)>,
}

impl Meshes {
    pub fn get(&mut self, mesh: &Gd<Mesh>, persistence: Persistence) -> Result<MeshRead, MeshError> {
        let arrays = mesh.clone().try_cast::<ArrayMesh>().ok();
        // Asking also makes a PrimitiveMesh apply its pending edits, and emit `changed`.
        let surfaces = mesh.get_surface_count();
        let is_placeholder = surfaces == 0 && mesh.clone().try_cast::<PlaceholderMesh>().is_ok();
        let summary = (
            surfaces,
            arrays.map(|mesh| read_enum(&mesh, "blend_shape_mode", || mesh.get_blend_shape_mode())),
            is_placeholder.then(|| mesh.get_aabb()),
        );
        // An ImmediateMesh may be drawn again without a signal.
        let is_immediate = summary.1.is_none() && mesh.clone().try_cast::<ImmediateMesh>().is_ok();
        // A mesh that has changed once may do so every frame.
        let persistence = if is_immediate || self.cache.has(mesh) { Persistence::InMemory } else { persistence };
        self.cache
            .get_if(mesh, |known| known.0 == summary && !is_immediate, || (summary, read(mesh, summary, persistence)))
            .1
    }

    pub fn forget_freed(&mut self) {
        self.cache.forget_freed();
    }
}

fn read(
    mesh: &Gd<Mesh>,
    (surfaces, mode, placeholder): MeshSummary,
    persistence: Persistence,
) -> Result<MeshRead, MeshError> {
    let _span = tracing::info_span!("read_mesh").entered();
    let (mut builder, mut read) = (MeshBuilder::default(), MeshRead::default());
    let has_morphs = mesh.clone().try_cast::<ArrayMesh>().is_ok_and(|mesh| mesh.get_blend_shape_count() > 0);
    if let Some(bounds) = placeholder {
        let positions = &box_triangles(vec3(bounds.abs().position), vec3(bounds.abs().size));
        builder.add_surface(SurfaceArrays { positions, ..SurfaceArrays::default() })?;
        read.is_placeholder = true;
    }
    for surface in 0..surfaces {
        let primitive = primitive(mesh, surface);
        let arrays = mesh.surface_get_arrays(surface);
        let (positions, normals) = (positions(&arrays), packed(&arrays, ArrayType::NORMAL));
        let normals = as_vec3s(normals.as_slice());
        let tangents = packed::<f32>(&arrays, ArrayType::TANGENT);
        let tangents: Vec<Vec4> = tangents.as_slice().as_chunks().0.iter().copied().map(Vec4::from_array).collect();
        let colors: Vec<Vec4> = packed(&arrays, ArrayType::COLOR).as_slice().iter().copied().map(rgba).collect();
        let bones = packed::<i32>(&arrays, ArrayType::BONES);
        let shapes = if has_morphs { mesh.surface_get_blend_shape_arrays(surface) } else { Array::new() };
        let rest = (mode == Some(BlendShapeMode::NORMALIZED)).then_some((&*positions, normals));
        let morphs: Vec<Morph> = shapes.iter_shared().map(|shape| morph(&shape, rest)).collect();
        let [uvs, uv2s] = [ArrayType::TEX_UV, ArrayType::TEX_UV2].map(|kind| packed(&arrays, kind));
        let (indices, weights) = (packed::<i32>(&arrays, ArrayType::INDEX), packed(&arrays, ArrayType::WEIGHTS));
        let customs = [0, 1, 2, 3].map(|number| custom(&arrays, number, positions.len(), || format_of(mesh, surface)));
        let arrays = SurfaceArrays {
            topology: if primitive == Some(PrimitiveType::TRIANGLE_STRIP) {
                Topology::Strip
            } else {
                Topology::Triangles
            },
            positions: &positions,
            normals,
            uvs: as_vec2s(uvs.as_slice()),
            uv2s: as_vec2s(uv2s.as_slice()),
            tangents: &tangents,
            colors: &colors,
            customs: customs.each_ref().map(Vec::as_slice),
            indices: bytemuck::cast_slice(indices.as_slice()),
            bones: bytemuck::cast_slice(bones.as_slice()),
            weights: weights.as_slice(),
            morphs: &morphs,
        };
        if let Some(primitive) = as_lines(primitive) {
            read.lines.push((surface as usize, Hashed::new(line_vertices(primitive, &arrays))));
            builder.add_surface(SurfaceArrays::default())?;
            continue;
        }
        builder.add_surface(arrays)?;
        read.has_bones |= !bones.is_empty();
        read.morph_count = read.morph_count.max(morphs.len());
    }
    Ok(MeshRead { triangles: builder.finish(&CACHE, persistence), ..read })
}

/// One of the arrays `CUSTOM0` to `CUSTOM3`. `format` is the surface's, which says what its bytes mean.
fn custom(arrays: &VarArray, number: i32, vertices: usize, format: impl FnOnce() -> u64) -> Vec<Vec4> {
    let kind = ArrayType::from_ord(ArrayType::CUSTOM0.ord() + number);
    let (mut floats, bytes) = (packed::<f32>(arrays, kind).to_vec(), packed::<u8>(arrays, kind));
    if !bytes.is_empty() {
        let shift = ArrayFormat::CUSTOM0_SHIFT.ord() + number as u64 * ArrayFormat::CUSTOM_BITS.ord();
        floats = match ArrayCustomFormat::try_from_ord((format() >> shift & ArrayFormat::CUSTOM_MASK.ord()) as i32) {
            Some(ArrayCustomFormat::RGBA8_SNORM) => {
                bytes.as_slice().iter().map(|&it| f32::from(it as i8) / 127.0).collect()
            }
            Some(ArrayCustomFormat::RG_HALF | ArrayCustomFormat::RGBA_HALF) => {
                (0..bytes.len()).step_by(2).map(|offset| bytes.decode_half(offset).unwrap_or(0.0)).collect()
            }
            _ => bytes.as_slice().iter().map(|&it| f32::from(it) / 255.0).collect(),
        };
    }
    let widened =
        |given: &[f32]| Vec4::from_array(std::array::from_fn(|at| given.get(at).copied().unwrap_or(Vec4::W[at])));
    floats.chunks(floats.len().checked_div(vertices).unwrap_or(1).max(1)).map(widened).collect()
}

fn format_of(mesh: &Gd<Mesh>, surface: i32) -> u64 {
    mesh.clone().try_cast::<ArrayMesh>().map_or(0, |mesh| mesh.surface_get_format(surface).ord())
}

/// A normalized shape holds whole positions and normals, from which `rest` is taken. A relative one holds what it adds.
fn morph(shape: &VarArray, rest: Option<(&[Vec3], &[Vec3])>) -> Morph {
    let normals = as_vec3s(packed(shape, ArrayType::NORMAL).as_slice()).to_vec();
    let mut morph = Morph { positions: positions(shape), normals };
    if let Some((positions, normals)) = rest {
        let pairs = morph.positions.iter_mut().zip(positions).chain(morph.normals.iter_mut().zip(normals));
        pairs.for_each(|(whole, rest)| *whole -= rest);
    }
    morph
}

fn positions(arrays: &VarArray) -> Vec<Vec3> {
    let mut positions = as_vec3s(packed(arrays, ArrayType::VERTEX).as_slice()).to_vec();
    positions.extend(packed(arrays, ArrayType::VERTEX).as_slice().iter().map(|&flat| vec2(flat).extend(0.0)));
    positions
}

/// Empty unless the array is there with this very type: left to itself, Godot converts between packed arrays.
fn packed<T: PackedElement>(arrays: &VarArray, kind: ArrayType) -> PackedArray<T> {
    let wanted = PackedArray::<T>::new().to_variant().get_type();
    let array = arrays.get(kind.ord() as usize).filter(|array| array.get_type() == wanted);
    array.and_then(|array| array.try_to().ok()).unwrap_or_default()
}

fn primitive(mesh: &Gd<Mesh>, surface: i32) -> Option<PrimitiveType> {
    let primitive = if let Ok(mesh) = mesh.clone().try_cast::<ArrayMesh>() {
        mesh.surface_get_primitive_type(surface).ord()
    } else if mesh.clone().try_cast::<PrimitiveMesh>().is_ok() {
        mesh.clone().try_cast::<PointMesh>().map_or(PrimitiveType::TRIANGLES, |_| PrimitiveType::POINTS).ord()
    } else if mesh.has_method("_surface_get_primitive_type") {
        mesh.clone().call("_surface_get_primitive_type", vslice![surface]).try_to().ok()?
    } else {
        RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface).get("primitive")?.try_to().ok()?
    };
    PrimitiveType::try_from_ord(primitive)
}

/// `None` for triangles.
fn as_lines(primitive: Option<PrimitiveType>) -> Option<LinePrimitive> {
    match primitive {
        Some(PrimitiveType::TRIANGLES | PrimitiveType::TRIANGLE_STRIP) => None,
        Some(PrimitiveType::LINES) => Some(LinePrimitive::Lines),
        Some(PrimitiveType::LINE_STRIP) => Some(LinePrimitive::Strip),
        _ => Some(LinePrimitive::Points),
    }
}

/// Only surfaces of triangles with four bones for each vertex are bent.
pub fn trail_surfaces(mesh: &Gd<Mesh>) -> Vec<TrailSurface> {
    let read = |arrays: VarArray| {
        let (positions, indices) = (positions(&arrays), packed::<i32>(&arrays, ArrayType::INDEX));
        TrailSurface {
            normals: as_vec3s(packed(&arrays, ArrayType::NORMAL).as_slice()).to_vec(),
            uvs: as_vec2s(packed(&arrays, ArrayType::TEX_UV).as_slice()).to_vec(),
            colors: packed(&arrays, ArrayType::COLOR).as_slice().iter().copied().map(rgba).collect(),
            indices: if indices.is_empty() {
                (0..positions.len() as u32).collect()
            } else {
                bytemuck::cast_slice(indices.as_slice()).to_vec()
            },
            bones: packed(&arrays, ArrayType::BONES).as_slice().as_chunks().0.to_vec(),
            weights: packed(&arrays, ArrayType::WEIGHTS).as_slice().as_chunks().0.to_vec(),
            positions,
        }
    };
    let arrays = |surface| {
        (primitive(mesh, surface) == Some(PrimitiveType::TRIANGLES)).then(|| mesh.surface_get_arrays(surface))
    };
    (0..mesh.get_surface_count()).map(|surface| arrays(surface).map(read).unwrap_or_default()).collect()
}

#[derive(Clone, Copy)]
pub struct FirstPrimitive {
    /// The numbers of its vertices, if it is a triangle.
    pub corners: Option<[i32; 3]>,
    /// That of its first vertex.
    pub color: Vec4,
}

/// The first of a mesh's first surface, whose corners differ. `None` if it has no surface.
pub fn first_primitive(mesh: &Gd<Mesh>) -> Option<FirstPrimitive> {
    let arrays = (mesh.get_surface_count() > 0).then(|| mesh.surface_get_arrays(0))?;
    let indices = packed::<i32>(&arrays, ArrayType::INDEX);
    let corners = indices
        .as_slice()
        .as_chunks()
        .0
        .iter()
        .copied()
        .find(|[a, b, c]| a != b && b != c && c != a)
        .unwrap_or([0, 1, 2]);
    let color = packed(&arrays, ArrayType::COLOR).get(corners[0] as usize).map_or(Vec4::ONE, rgba);
    Some(FirstPrimitive { corners: (primitive(mesh, 0) == Some(PrimitiveType::TRIANGLES)).then_some(corners), color })
}
