//! The beam's script API.

use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_pool::Panicked;
use geodesic_reference::{BeamRays, Trace, TubeMesh};
use geodesic_scene::{NodeId, SceneSnapshot};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ArrayMesh, GeometryInstance3D, IGeometryInstance3D, StandardMaterial3D};
use godot::prelude::*;

use crate::capture::{self, Capture};
use crate::engine::convert::placement;
use crate::engine::describe::describe;
use crate::engine::error::{AnyError, ErrorMessage};
use crate::engine::property::{ok_or_report, set_in_range};
use crate::engine::ticker::{TickOrder, Ticker};
use crate::nodes::tube_mesh::{flat_material, write_tubes};
use crate::resources::snapshot::rays::{describe_ray, hit_node, node_id};

const LIMIT: f64 = Placement::LIMIT as f64;
const RED: Color = Color::from_rgb(1.0, 0.15, 0.1);

/// Casts one or more curved rays along its local -Z axis, draws them, and reports what they hit.
///
/// It is like a [RayCast3D] that fields can bend. Godot's own renderer draws it, also in the editor, and so does the
/// beauty view of a [FilmCamera3D]. No ray ends on it.
#[derive(GodotClass)]
#[class(init, tool, base = GeometryInstance3D)]
pub struct RayBeam3D {
    /// The number of rays.
    #[export(range = (1.0, 1024.0))]
    #[var(set)]
    #[init(val = 1)]
    ray_count: i64,

    /// The angle from the first ray to the last. They fan out in the local XZ plane, from -X to +X.
    #[export(range = (0.0, 360.0, 0.1, degrees))]
    #[var(set)]
    spread_deg: f64,

    /// The distance from the first ray's start to the last's, along local X.
    #[export(range = (0.0, 20.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    width: f64,

    /// The length at which a ray ends if it hits nothing.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 100.0)]
    max_length: f64,

    /// The render layers that stop its rays.
    #[export_group(name = "Hits")]
    #[export(flags_3d_render)]
    #[init(val = u32::MAX)]
    hit_mask: u32,

    /// If `true`, the rays pass through this node's parent.
    #[export]
    #[init(val = true)]
    exclude_parent: bool,

    /// The colour of the tubes that show the rays.
    #[export_group(name = "Drawing")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = RED)]
    color: Color,

    /// The diameter of the tubes that show the rays.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.02)]
    thickness: f64,

    /// What the rays were last traced from, and the thickness that they were drawn with.
    traced: Option<(Arc<SceneSnapshot>, BeamRays, f64)>,
    rays: Vec<Trace>,
    #[init(val = ArrayMesh::new_gd())]
    mesh: Gd<ArrayMesh>,
    #[init(val = flat_material(RED))]
    material: Gd<StandardMaterial3D>,
    base: Base<GeometryInstance3D>,
}

#[godot_api]
impl IGeometryInstance3D for RayBeam3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::attach(self, what, TickOrder::Probes, Self::tick) {
            let mesh = self.mesh.get_rid();
            self.base_mut().set_base(mesh);
        }
    }

    fn get_aabb(&self) -> Aabb {
        self.mesh.get_aabb()
    }
}

#[godot_api]
impl RayBeam3D {
    /// Emitted when the ray at `index` hits a different node than before. `node` is `null` if it now hits nothing.
    #[signal]
    fn hit_changed(index: i64, node: Option<Gd<Node>>);

    /// Reads the world and traces the rays now. Otherwise that happens after this frame's scripts have run.
    #[func(gd_self)]
    pub fn force_update(this: Gd<Self>) {
        let result = Self::update(&this, capture::now_for_probe(&this.clone().upcast()));
        ok_or_report(&this, "force_update", result);
    }

    /// Returns the result of one ray, in the same form as [method SceneSnapshot.trace_ray]. It is empty until the ray
    /// has been traced.
    #[func]
    fn get_result(&self, #[opt(default = 0)] index: i64) -> VarDictionary {
        self.ray(index).map(|(scene, ray)| describe_ray(scene, ray)).unwrap_or_default()
    }

    /// Returns [method get_result] for every ray.
    #[func]
    fn get_results(&self) -> Array<VarDictionary> {
        self.traced.iter().flat_map(|(scene, ..)| self.rays.iter().map(|ray| describe_ray(scene, ray))).collect()
    }

    /// Returns `true` if the ray hits a surface.
    #[func]
    fn is_hitting(&self, #[opt(default = 0)] index: i64) -> bool {
        self.ray(index).is_some_and(|(_, ray)| ray.hit.is_some())
    }

    /// Returns the node that the ray hits, or `null`.
    #[func]
    fn get_hit_node(&self, #[opt(default = 0)] index: i64) -> Option<Gd<Node>> {
        self.ray(index).and_then(|(scene, ray)| hit_node(node_id(scene, ray)))
    }

    /// Returns the mesh of the tubes, in local space.
    #[func]
    fn get_mesh(&self) -> Gd<ArrayMesh> {
        self.mesh.clone()
    }

    #[func]
    fn set_ray_count(&mut self, value: i64) {
        set_in_range(self, "ray_count", value, 1..=1024, |beam| &mut beam.ray_count);
    }

    #[func]
    fn set_spread_deg(&mut self, value: f64) {
        set_in_range(self, "spread_deg", value, 0.0..=360.0, |beam| &mut beam.spread_deg);
    }

    #[func]
    fn set_width(&mut self, value: f64) {
        set_in_range(self, "width", value, 0.0..=LIMIT, |beam| &mut beam.width);
    }

    #[func]
    fn set_max_length(&mut self, value: f64) {
        set_in_range(self, "max_length", value, 0.0..=LIMIT, |beam| &mut beam.max_length);
    }

    #[func]
    fn set_thickness(&mut self, value: f64) {
        set_in_range(self, "thickness", value, 0.0..=LIMIT, |beam| &mut beam.thickness);
    }

    #[func]
    fn set_color(&mut self, value: Color) {
        self.color = value;
        self.material.set_albedo(value);
    }
}

impl RayBeam3D {
    fn ray(&self, index: i64) -> Option<(&SceneSnapshot, &Trace)> {
        let count = self.ray_count.max(self.rays.len() as i64);
        if !(0..count).contains(&index) {
            godot_error!(
                "{}: a ray's index must be from 0 to {}, not {index}.",
                describe(&self.to_gd().upcast()),
                count - 1
            );
        }
        Some((&self.traced.as_ref()?.0, self.rays.get(usize::try_from(index).ok()?)?))
    }

    fn tick(beam: Gd<Node>) {
        let beam = beam.cast::<Self>();
        if beam.is_visible_in_tree() {
            // With no world, or a transform that gives no direction, it keeps what it had.
            let error = Self::update(&beam, capture::shared_for_probe(&beam.clone().upcast())).err();
            if let Some(panic) = error.filter(|error| error.is::<Panicked>()) {
                ok_or_report(&beam, "tracing", Err::<(), _>(panic));
            }
        }
    }

    fn update(this: &Gd<Self>, capture: Result<Capture, ErrorMessage>) -> Result<(), AnyError> {
        let scene = capture?.scene;
        if !(this.is_instance_valid() && this.is_inside_tree()) {
            return Ok(());
        }
        let changes = this.clone().bind_mut().retrace(scene)?;
        for (index, node) in changes.into_iter().take_while(|_| this.is_instance_valid()) {
            this.signals().hit_changed().emit(index as i64, hit_node(node).as_ref());
        }
        Ok(())
    }

    /// Returns the rays that end on another node than before.
    fn retrace(&mut self, scene: Arc<SceneSnapshot>) -> Result<Vec<(usize, Option<NodeId>)>, AnyError> {
        let fan = BeamRays {
            placement: placement(self.base().get_global_transform())?,
            count: self.ray_count as usize,
            spread: self.spread_deg.to_radians(),
            width: self.width,
            max_length: self.max_length,
            mask: self.hit_mask,
            excluded: self
                .base()
                .get_parent()
                .filter(|_| self.exclude_parent)
                .map(|parent| NodeId(parent.instance_id().to_i64())),
        };
        let is_known = |(old, old_fan, thickness): &(Arc<SceneSnapshot>, BeamRays, f64)| {
            (*old_fan, *thickness) == (fan, self.thickness) && old.traces_like(&scene)
        };
        let rays = if self.traced.as_ref().is_some_and(is_known) { None } else { Some(fan.trace(&scene.for_rays())?) };
        let before = self.traced.replace((scene.clone(), fan, self.thickness));
        let Some(old_rays) = rays.map(|rays| std::mem::replace(&mut self.rays, rays)) else { return Ok(Vec::new()) };
        let tubes = TubeMesh::along(&self.rays, self.thickness as f32 / 2.0);
        write_tubes(&tubes, &mut self.mesh, fan.placement.local_from_world(), &self.material);
        let was =
            |index: usize| before.as_ref().zip(old_rays.get(index)).and_then(|((old, ..), ray)| node_id(old, ray));
        Ok(self
            .rays
            .iter()
            .map(|ray| node_id(&scene, ray))
            .enumerate()
            .filter(|&(index, node)| node != was(index))
            .collect())
    }
}
