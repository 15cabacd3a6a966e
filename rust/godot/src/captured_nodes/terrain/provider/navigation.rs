//! Gives navigation bakes the faces of terrains.
//!
//! The navigation classes are called by name: the binding leaves them out as experimental, and an engine may be built
//! without them.

use std::sync::atomic::{AtomicU64, Ordering};

use geodesic_blob::memory;
use godot::classes::Engine;
use godot::prelude::*;

use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::property::ok_or_report;

/// NavigationMesh's `PARSED_GEOMETRY_STATIC_COLLIDERS`. The other two kinds take meshes.
const COLLIDERS: i64 = 1;

/// The RID of the one parser, or zero.
static PARSER: AtomicU64 = AtomicU64::new(0);

pub fn install() {
    if PARSER.load(Ordering::Relaxed) == 0
        && let Some(mut server) = server()
        && let Ok(parser) = server.call("source_geometry_parser_create", &[]).try_to::<Rid>()
    {
        PARSER.store(parser.to_u64(), Ordering::Relaxed);
        let callback = Callable::from_fn("geodesic_parse_terrain", |arguments| _ = parse(arguments));
        server.call("source_geometry_parser_set_callback", vslice![parser, callback]);
    }
}

pub fn release() {
    let parser = Rid::new(PARSER.swap(0, Ordering::Relaxed));
    if parser.is_valid()
        && let Some(mut server) = server()
    {
        server.call("free_rid", vslice![parser]);
    }
}

fn server() -> Option<Gd<Object>> {
    let engine = Engine::singleton();
    engine.has_singleton("NavigationServer3D").then(|| engine.get_singleton("NavigationServer3D"))?
}

/// Called for every node of a bake.
fn parse(arguments: &[&Variant]) -> Option<()> {
    let [mesh, geometry, node] = arguments else { return None };
    let terrain = node.try_to::<Gd<TerrainProvider3D>>().ok()?;
    let (mesh, mut geometry) = (mesh.try_to::<Gd<Object>>().ok()?, geometry.try_to::<Gd<Object>>().ok()?);
    let kind: i64 = mesh.get("geometry_parsed_geometry_type").try_to().ok()?;
    let collides = terrain.bind().collides_on(mesh.get("geometry_collision_mask").try_to().ok()?);
    if kind != COLLIDERS || collides {
        let faces = TerrainProvider3D::get_faces(terrain.clone(), bake_bounds(&mesh, &terrain).unwrap_or_default());
        // The bake keeps corners and indices, in arrays that it may round up.
        let room = memory::check_available(2 * faces.len() * (size_of::<Vector3>() + size_of::<i32>()));
        if ok_or_report(&terrain, "the navigation bake", room).is_some() && !faces.is_empty() {
            geometry.call("add_faces", vslice![faces, Transform3D::IDENTITY]);
        }
    }
    Some(())
}

/// The mesh's filter, in the world. It is given in the space of the bake's root, which Godot does not tell a parser:
/// that is taken to be the region above the terrain that has this mesh, or else the world.
fn bake_bounds(mesh: &Gd<Object>, terrain: &Gd<TerrainProvider3D>) -> Option<Aabb> {
    let filter = mesh.get("filter_baking_aabb").try_to::<Aabb>().ok().filter(|filter| filter.has_volume())?;
    let offset: Vector3 = mesh.get("filter_baking_aabb_offset").try_to().ok()?;
    let filter = Aabb::new(filter.position + offset, filter.size);
    let mut above = std::iter::successors(terrain.get_parent(), |node| node.get_parent());
    let region =
        above.find(|node| node.is_class("NavigationRegion3D") && node.get("navigation_mesh") == mesh.to_variant());
    Some(region.map_or(filter, |region| region.cast::<Node3D>().get_global_transform() * filter))
}
