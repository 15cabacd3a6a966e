//! A terrain's static body on the physics server.

use geodesic_terrain::{Patch, PatchGrid, Pose, Relief};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsMaterial, PhysicsServer3D};
use godot::prelude::*;

use crate::bridge::convert::transform;

/// The body's properties.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    layer: u32,
    mask: u32,
    friction: f32,
    bounce: f32,
}

impl Surface {
    pub fn new(layer: u32, mask: u32, material: Option<&Gd<PhysicsMaterial>>) -> Self {
        // The server takes a negative value for a rough or absorbent material.
        let signed = |value: f32, is_negative: bool| if is_negative { -value } else { value };
        let friction = material.map_or(1.0, |it| signed(it.get_friction(), it.is_rough()));
        let bounce = material.map_or(0.0, |it| signed(it.get_bounce(), it.is_absorbent()));
        Self { layer, mask, friction, bounce }
    }
}

pub struct Collider {
    body: Rid,
    space: Rid,
    /// For each patch of the grid, or for flat ground the one plane. `None` for a patch that is all holes.
    shapes: Vec<Option<Shape>>,
    /// What the shapes were made from.
    made_from: Option<(Relief, PatchGrid)>,
    pose: Option<Pose>,
    surface: Option<Surface>,
}

struct Shape {
    rid: Rid,
    transform: Transform3D,
}

impl Drop for Shape {
    /// Freeing a shape also takes it off the body.
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.rid);
    }
}

impl Drop for Collider {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.body);
    }
}

impl Collider {
    /// Queries name `owner` as what they hit.
    pub fn new(owner: InstanceId, space: Rid) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, owner.to_i64() as u64);
        Self { body, space, shapes: Vec::new(), made_from: None, pose: None, surface: None }
    }

    pub fn body(&self) -> Rid {
        self.body
    }

    /// With no relief the ground is a plane.
    pub fn update(&mut self, relief: Option<&Relief>, pose: &Pose, surface: Surface) {
        let mut server = PhysicsServer3D::singleton();
        if self.surface.replace(surface) != Some(surface) {
            server.body_set_collision_layer(self.body, surface.layer);
            server.body_set_collision_mask(self.body, surface.mask);
            server.body_set_param(self.body, BodyParameter::FRICTION, &surface.friction.to_variant());
            server.body_set_param(self.body, BodyParameter::BOUNCE, &surface.bounce.to_variant());
        }
        if self.pose.replace(*pose) != Some(*pose) {
            let place = transform(&PatchGrid::world_from_body(pose));
            server.body_set_state(self.body, BodyState::TRANSFORM, &place.to_variant());
        }
        match (relief.map(|relief| (relief, PatchGrid::new(relief, pose))), self.made_from.clone()) {
            (None, None) if !self.shapes.is_empty() => {}
            (None, _) => {
                self.made_from = None;
                self.replace_shapes(vec![Some(Shape::plane())]);
            }
            (Some((relief, grid)), Some((old, old_grid))) if old_grid.serves_for(&grid) => {
                self.made_from = Some((relief.clone(), old_grid));
                self.edit(relief, &old, old_grid);
            }
            (Some((relief, grid)), _) => {
                self.made_from = Some((relief.clone(), grid));
                self.replace_shapes(
                    grid.regions().map(|region| grid.patch(relief, region).map(Shape::of_patch)).collect(),
                );
            }
        }
    }

    fn edit(&mut self, relief: &Relief, old: &Relief, grid: PatchGrid) {
        let (mut server, changes) = (PhysicsServer3D::singleton(), relief.moved_from(old));
        for (slot, region) in grid.regions().enumerate() {
            if changes.iter().any(|change| change.overlaps(&region)) {
                self.shapes[slot] = grid.patch(relief, region).map(Shape::of_patch);
                if let Some(shape) = &self.shapes[slot] {
                    server.body_add_shape_ex(self.body, shape.rid).transform(shape.transform).done();
                }
            }
        }
    }

    /// Out of its space, where an engine does not rebuild the body for each shape.
    fn replace_shapes(&mut self, shapes: Vec<Option<Shape>>) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_space(self.body, Rid::Invalid);
        server.body_clear_shapes(self.body);
        self.shapes = shapes;
        for shape in self.shapes.iter().flatten() {
            server.body_add_shape_ex(self.body, shape.rid).transform(shape.transform).done();
        }
        server.body_set_space(self.body, self.space);
    }
}

impl Shape {
    fn of_patch(patch: Patch) -> Self {
        let _span = tracing::info_span!("build_patch").entered();
        let mut server = PhysicsServer3D::singleton();
        let rid = server.heightmap_shape_create();
        let data = vdict! {
            "width" => patch.side,
            "depth" => patch.side,
            "heights" => &PackedFloat32Array::from(patch.heights),
            "min_height" => patch.range.0,
            "max_height" => patch.range.1,
        };
        server.shape_set_data(rid, &data.to_variant());
        Self { rid, transform: transform(&patch.body_from_patch) }
    }

    fn plane() -> Self {
        let mut server = PhysicsServer3D::singleton();
        let rid = server.world_boundary_shape_create();
        server.shape_set_data(rid, &Plane::new(Vector3::UP, 0.0).to_variant());
        Self { rid, transform: Transform3D::IDENTITY }
    }
}
