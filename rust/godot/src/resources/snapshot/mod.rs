//! Snapshots, the bus and traced rays, as scripts see them.

pub mod bus;
pub mod rays;

use std::sync::{Arc, OnceLock};

use geodesic_optics::{Chart, RayStatus};
use geodesic_reference::{Query, QueryBatch, checked_query, trace};
use geodesic_scene::{NodeId, WorldId};
use glam::DVec3;
use godot::prelude::*;
use rays::{describe_ray, trace_batch};

use crate::engine::convert::{aabb, as_vec3s, rounded, strings, vec3, vector3};

/// A read-only copy of a 3D world in one frame: its meshes, materials, lights and fields.
///
/// Its lists are sorted by node path, by character code. Every method except [method capture] and
/// [method refresh_static] may be called from any thread.
#[derive(GodotClass)]
#[class(no_init, tool, base = RefCounted)]
pub struct SceneSnapshot {
    pub scene: Arc<geodesic_scene::SceneSnapshot>,
    /// Scene 0 of its capture, which holds the others, and each one's world.
    root: Arc<geodesic_scene::SceneSnapshot>,
    worlds: Arc<[WorldId]>,
    /// That scene as rays meet it, once one has been traced.
    traced: OnceLock<Arc<geodesic_scene::SceneSnapshot>>,
}

#[godot_api]
impl SceneSnapshot {
    /// The ray hit a surface.
    #[constant]
    const STATUS_HIT: i32 = RayStatus::Hit as i32;
    /// The ray hit nothing, and sees the sky.
    #[constant]
    const STATUS_ESCAPED: i32 = RayStatus::Escaped as i32;
    /// The ray fell into a black hole.
    #[constant]
    const STATUS_ABSORBED: i32 = RayStatus::Absorbed as i32;
    /// The ray reached its length or step limit, or could not continue.
    #[constant]
    const STATUS_EXHAUSTED: i32 = RayStatus::Exhausted as i32;

    /// Returns the BLAKE3 hash of the content. The same scene gives the same hash in every run. Instance ids and
    /// Godot's automatic node names are not part of it.
    #[func]
    fn get_hash(&self) -> GString {
        GString::from(&self.scene.hash().to_string())
    }

    /// Returns the paths of the fields, relative to the captured root.
    #[func]
    fn get_field_paths(&self) -> PackedStringArray {
        strings(&self.scene.fields.paths[..self.scene.fields.source_count()])
    }

    /// Returns the paths of this world's wormhole mouths.
    #[func]
    fn get_wormhole_paths(&self) -> PackedStringArray {
        strings(&self.scene.fields.paths[self.scene.fields.source_count()..])
    }

    /// Returns a dictionary for each path in [method get_wormhole_paths], with `center`, `throat_radius`, `chart` and
    /// `scene_id`. The last is the world that the mouth leads to, or -1 if it is closed. A flat mouth also has its
    /// `size` in the world, and a `throat_radius` of 0.
    #[func]
    fn get_wormholes(&self) -> Array<VarDictionary> {
        let row = |geodesic_scene::Wormhole { mouth, exit }: &geodesic_scene::Wormhole| {
            let mut row = vdict! {
                "center" => rounded(mouth.center()),
                "throat_radius" => if mouth.chart.is_flat() { 0.0 } else { 2.0 * mouth.throat },
                "chart" => (if mouth.chart.is_flat() { Chart::Portal } else { mouth.chart }) as i32,
                "scene_id" => exit.map_or(-1, |(id, _)| i64::from(id.0)),
            };
            if mouth.chart.is_flat() {
                let axes = mouth.placement.world_from_local().matrix3;
                row.set("size", Vector2::new(axes.x_axis.length(), axes.y_axis.length()) * 2.0);
            }
            row
        };
        self.scene.wormholes.iter().map(row).collect()
    }

    /// Returns the number of this snapshot's world. The captured root's world is 0, and the worlds behind wormholes
    /// follow.
    #[func]
    fn get_scene_id(&self) -> u32 {
        self.scene.scene_id.0
    }

    /// Returns the number of worlds that were captured together: the root's, and those that wormholes lead to.
    #[func]
    fn get_scene_count(&self) -> i64 {
        self.worlds.len() as i64
    }

    /// Returns the snapshot of one of the worlds that were captured together. If there is no such world, it prints an
    /// error and returns `null`.
    #[func]
    fn get_scene(&self, id: i64) -> Option<Gd<SceneSnapshot>> {
        let found =
            usize::try_from(id).ok().and_then(|id| std::iter::once(&self.root).chain(&self.root.children).nth(id));
        if found.is_none() {
            godot_error!("SceneSnapshot.get_scene: id must be from 0 to {}, not {id}.", self.worlds.len() - 1);
        }
        Some(Gd::from_object(Self {
            scene: found?.clone(),
            root: self.root.clone(),
            worlds: self.worlds.clone(),
            traced: self.traced.clone(),
        }))
    }

    /// Returns the paths of the nodes that are drawn or have a collision shape.
    #[func]
    fn get_geometry_paths(&self) -> PackedStringArray {
        strings(&self.scene.geometry.paths)
    }

    /// Returns the path of each drawn instance. [constant FilmCamera3D.VIEW_INSTANCE] holds indices into this array.
    #[func]
    fn get_instance_paths(&self) -> PackedStringArray {
        strings(self.scene.instance_paths())
    }

    /// Returns eight floats for each field: `r_inner, r_outer, amp, curve_a, curve_b, curve_c`, and two that are
    /// reserved.
    #[func]
    fn get_field_params(&self) -> PackedFloat32Array {
        self.scene.fields.params.as_slice().into()
    }

    /// The instance id of each node in [method get_geometry_paths].
    #[func]
    fn get_geometry_instance_ids(&self) -> PackedInt64Array {
        self.scene.geometry.nodes.iter().map(|node| node.0).collect()
    }

    /// The world bounds of each node in [method get_geometry_paths].
    #[func]
    fn get_geometry_bounds(&self) -> Array<Aabb> {
        self.scene.geometry.world_bounds.iter().map(aabb).collect()
    }

    /// The number of meshes with different content.
    #[func]
    fn get_mesh_count(&self) -> i64 {
        self.scene.meshes.len() as i64
    }

    /// The number of materials with different content.
    #[func]
    fn get_material_count(&self) -> i64 {
        self.scene.materials.len() as i64
    }

    /// Returns the total bend of all fields and wormhole mouths at a point: the direction in which rays turn, with a
    /// length in radians per metre. It leaves out the effect of a black hole's spin.
    #[func]
    fn accel_at(&self, point: Vector3) -> Vector3 {
        vector3(self.scene.accel_at(vec3(point)))
    }

    /// Returns an upper limit of the bend near a point. It comes from the curvature grid, which stores one limit for
    /// each of its cells. It is 0 outside the grid, and `INF` in a cell where the bend has no limit, as at a black
    /// hole.
    #[func]
    fn kmax_at(&self, point: Vector3) -> f32 {
        self.scene.curvature_grid().kmax_at(vec3(point))
    }

    /// Traces one curved ray in double precision. It hits only the render layers in `layer_mask`, and passes through
    /// the nodes whose instance ids are in `exclude`. With `backward` it follows light back in time, as a
    /// [FilmCamera3D] does, which matters only near a spinning black hole.
    ///
    /// Returns `status`, `position`, `direction`, `normal`, `node`, `length`, `time`, `scene_id`, `redshift`, `path`,
    /// `crossings` and `crossing_scene_ids`. `time` is the time of flight on a distant clock, in metres of light. A ray
    /// that hits nothing ends where it left the last field. Bad arguments give an error and an empty dictionary.
    #[func]
    fn trace_ray(
        &self,
        origin: Vector3,
        direction: Vector3,
        #[opt(default = f64::INFINITY)] max_length: f64,
        #[opt(default = 0xFFFF_FFFF_i64)] layer_mask: i64,
        #[opt(default = &PackedInt64Array::new())] exclude: PackedInt64Array,
        #[opt(default = false)] backward: bool,
    ) -> VarDictionary {
        let exclude = node_ids(&exclude);
        let query =
            checked_query(&self.options(max_length, layer_mask, &exclude, backward), vec3(origin), vec3(direction));
        let query = query.inspect_err(|error| godot_error!("SceneSnapshot.trace_ray: {error}."));
        query.map(|query| describe_ray(&self.root, &trace(self.traced(), &query))).unwrap_or_default()
    }

    /// Like [method trace_ray], for many rays, on all CPU cores. `origins` may hold one origin for all the directions.
    ///
    /// Returns a dictionary of packed arrays: `status`, `position`, `direction`, `normal`, `length`, `time`, `scene_id`,
    /// `redshift` and `node_id`. The last holds instance ids, or 0 for no hit.
    #[func]
    fn trace_rays(
        &self,
        origins: PackedVector3Array,
        directions: PackedVector3Array,
        #[opt(default = f64::INFINITY)] max_length: f64,
        #[opt(default = 0xFFFF_FFFF_i64)] layer_mask: i64,
        #[opt(default = &PackedInt64Array::new())] exclude: PackedInt64Array,
        #[opt(default = false)] backward: bool,
    ) -> VarDictionary {
        let exclude = node_ids(&exclude);
        let options = self.options(max_length, layer_mask, &exclude, backward);
        let results = QueryBatch::new(&options, as_vec3s(origins.as_slice()), as_vec3s(directions.as_slice()))
            .and_then(|batch| trace_batch(self.traced(), &batch).map_err(|panic| panic.to_string()));
        results.inspect_err(|error| godot_error!("SceneSnapshot.trace_rays: {error}.")).unwrap_or_default()
    }
}

impl SceneSnapshot {
    /// Scene 0 of a capture.
    pub fn new(root: geodesic_scene::SceneSnapshot, worlds: Vec<WorldId>) -> Self {
        let root = Arc::new(root);
        Self { scene: root.clone(), root, worlds: worlds.into(), traced: OnceLock::new() }
    }

    fn traced(&self) -> &geodesic_scene::SceneSnapshot {
        self.traced.get_or_init(|| self.root.for_rays())
    }

    pub fn world(&self) -> WorldId {
        self.worlds[self.scene.scene_id.0 as usize]
    }

    fn options<'a>(&self, max_length: f64, layer_mask: i64, exclude: &'a [NodeId], is_backward: bool) -> Query<'a> {
        let (scene, layer_mask) = (self.scene.scene_id, layer_mask as u32);
        Query { scene, max_length, layer_mask, exclude, is_backward, ..Query::new(DVec3::ZERO, DVec3::NEG_Z) }
    }
}

fn node_ids(ids: &PackedInt64Array) -> Vec<NodeId> {
    ids.as_slice().iter().copied().map(NodeId).collect()
}
