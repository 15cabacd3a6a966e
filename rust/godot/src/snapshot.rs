use std::sync::Arc;

use geodesic_reference::{Query, trace};
use geodesic_scene::{self as scene, NodeId, Placement, Status, WorldId};
use glam::{DVec3, Vec3};
use godot::prelude::*;

use crate::capture;
use crate::convert::{aabb, strings, vec3, vector3};

/// One frame of a 3D world, which never changes: its meshes, materials, lights and fields.
///
/// Entities are in ordinal order of their paths. Everything but [method capture] may be called from any thread.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct SceneSnapshot {
    pub scene: Arc<scene::SceneSnapshot>,
    pub world: WorldId,
}

#[godot_api]
impl SceneSnapshot {
    /// The ray met a surface.
    #[constant]
    const STATUS_HIT: i32 = Status::Hit as i32;
    /// Nothing lies ahead of the ray.
    #[constant]
    const STATUS_ESCAPED: i32 = Status::Escaped as i32;
    /// The ray fell into a black hole.
    #[constant]
    const STATUS_ABSORBED: i32 = Status::Absorbed as i32;
    /// The length or step budget ran out.
    #[constant]
    const STATUS_EXHAUSTED: i32 = Status::Exhausted as i32;

    /// The visible nodes at and under `root`, as they are now. `center` centres the curvature grid.
    /// Returns null, with an error, unless `root` is in the scene tree and this is the main thread.
    #[func]
    fn capture(root: Option<Gd<Node>>, #[opt(default = Vector3::ZERO)] center: Vector3) -> Option<Gd<SceneSnapshot>> {
        let captured = capture::subtree(root, vec3(center));
        captured.inspect_err(|why| godot_error!("SceneSnapshot.capture: {why}.")).ok().map(Gd::from_object)
    }

    /// The BLAKE3 hash of the content, the same in every process. Instance ids and automatic names are left out.
    #[func]
    fn get_hash(&self) -> GString {
        GString::from(&self.scene.hash().to_string())
    }

    /// The paths of the fields, from the captured root.
    #[func]
    fn get_field_paths(&self) -> PackedStringArray {
        strings(&self.scene.fields.paths)
    }

    /// The paths of the nodes that are drawn or collided with.
    #[func]
    fn get_geometry_paths(&self) -> PackedStringArray {
        strings(&self.scene.geometry.paths)
    }

    /// The path of each drawn instance. The film's instance view holds indices into this.
    #[func]
    fn get_instance_paths(&self) -> PackedStringArray {
        strings(self.scene.instance_paths())
    }

    /// Eight floats a field: `r_inner, r_outer, amp, curve_a, curve_b, curve_c`, and two that are reserved.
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

    /// The summed bend of all fields at a point, in radians a metre.
    #[func]
    fn accel_at(&self, point: Vector3) -> Vector3 {
        vector3(self.scene.accel_at(vec3(point)))
    }

    /// A bound on the bend's size in the curvature grid's cell round a point: 0 outside the grid, INF at a horizon.
    #[func]
    fn kmax_at(&self, point: Vector3) -> f32 {
        self.scene.curvature_grid().kmax_at(vec3(point))
    }

    /// Follows one curved ray in double precision. It meets only the render layers in `layer_mask`, and passes through
    /// the nodes whose instance ids are in `exclude`.
    ///
    /// Returns `status`, `position`, `direction`, `normal`, `node`, `length`, `scene_id` and `path`. A ray that escapes
    /// ends where it left the last field. Bad arguments give an error and an empty dictionary.
    #[func]
    fn trace_ray(
        &self,
        origin: Vector3,
        direction: Vector3,
        #[opt(default = f64::INFINITY)] max_length: f64,
        #[opt(default = 0xFFFF_FFFF_i64)] layer_mask: i64,
        #[opt(default = &PackedInt64Array::new())] exclude: PackedInt64Array,
    ) -> VarDictionary {
        let exclude: &Vec<NodeId> = &exclude.as_slice().iter().copied().map(NodeId).collect();
        let fault = match vec3(direction).as_dvec3().try_normalize() {
            _ if !vec3(origin).abs().cmple(Vec3::splat(Placement::LIMIT)).all() => {
                "origin must be finite and within 1e9"
            }
            _ if max_length.is_nan() || max_length < 0.0 => "max_length must be 0 or more",
            None => "direction must be finite and not zero",
            Some(direction) => {
                let query = Query::new(vec3(origin).as_dvec3(), direction);
                return ray_result(&self.scene, &Query { max_length, layer_mask: layer_mask as u32, exclude, ..query });
            }
        };
        godot_error!("SceneSnapshot.trace_ray: {fault}.");
        VarDictionary::new()
    }
}

/// Traces a ray, and gives its ending as scripts see it.
pub fn ray_result(scene: &scene::SceneSnapshot, query: &Query<'_>) -> VarDictionary {
    let ray = trace(scene, query);
    let narrow = |vector: DVec3| vector3(vector.as_vec3());
    let id = ray.hit.and_then(|hit| InstanceId::try_from_i64(scene.node_of(hit.instance).0));
    let node = id.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
    let path: PackedVector3Array = ray.path.iter().copied().map(narrow).collect();
    vdict! {
        "status" => ray.status as i32,
        "position" => narrow(ray.position),
        "direction" => narrow(ray.direction),
        "normal" => narrow(ray.hit.map_or(DVec3::ZERO, |hit| hit.normal)),
        "node" => &node.to_variant(),
        "length" => ray.length,
        "scene_id" => scene.scene_id.0,
        "path" => &path,
    }
}
