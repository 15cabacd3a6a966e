//! Opens the wall behind a flat mouth to rigid bodies.
//!
//! A physics engine cannot cut a hole. So a body in the doorway gets a collision exception with the wall, and meets a
//! stand-in: a tunnel, and the parts of the wall's body that are in front of the mouth, such as a level's floor.

use geodesic_collision::Doorway;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState, ShapeType};
use godot::classes::{
    BoxShape3D, CharacterBody3D, ConcavePolygonShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, RigidBody3D,
    Shape3D, World3D,
};
use godot::prelude::*;

use crate::engine::convert::{daffine, dvec3, field, rounded, transform};

/// How much wider than the mouth the tunnel is, in metres. A body rests a little in the floor, and would catch on a
/// threshold that was level with it.
const CLEARANCE: f64 = 0.025;
const TUNNEL_THICKNESS: f64 = 0.1;
/// How far round the mouth the stand-in has the wall's other parts, beyond the size of what goes through, in metres.
const SURROUNDINGS: f64 = 6.0;
/// An engine may report each triangle of a mesh by itself.
const MAX_RESULTS: i32 = 4096;

/// One shape of one body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FoundShape {
    pub body: Rid,
    pub index: i32,
    pub node: Option<InstanceId>,
}

impl FoundShape {
    fn kind(self) -> ShapeType {
        let server = PhysicsServer3D::singleton();
        server.shape_get_type(server.body_get_shape(self.body, self.index))
    }
}

/// The shapes that overlap a box in a doorway's space: from `-half` to `half` across it, and between two depths.
pub fn shapes_in(world: &Gd<World3D>, doorway: &Doorway, half: DVec2, [back, front]: [f64; 2]) -> Vec<FoundShape> {
    let Some(mut space) = world.get_direct_space_state() else { return Vec::new() };
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    query.set_shape(&box_shape((half * 2.0).extend(front - back)));
    query.set_transform(to_godot(
        doorway.frame.affine() * DAffine3::from_translation(DVec3::Z * ((back + front) / 2.0)),
    ));
    let shape = |found: VarDictionary| {
        let node = field(&found, "collider_id").and_then(InstanceId::try_from_i64);
        Some(FoundShape { body: field(&found, "rid")?, index: field(&found, "shape")?, node })
    };
    let found = space.intersect_shape_ex(&query).max_results(MAX_RESULTS).done();
    let mut found: Vec<FoundShape> = found.iter_shared().filter_map(shape).collect();
    found.sort_unstable();
    found.dedup();
    found
}

pub struct WallOpening {
    pub doorway: Doorway,
    /// How far behind the mouth it is open, in metres.
    pub depth: f64,
    /// The bodies that it stands in for.
    pub walls: Vec<Rid>,
    pub stand_in: Rid,
    /// The server does not own these.
    shapes: Vec<Gd<Shape3D>>,
}

impl WallOpening {
    /// `stand_ins` are those of the other openings.
    pub fn new(world: &Gd<World3D>, mouth: &Gd<Node3D>, doorway: Doorway, depth: f64, stand_ins: &[Rid]) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let mut opening =
            Self { doorway, depth, walls: Vec::new(), stand_in: server.body_create(), shapes: Vec::new() };
        let (inner, margin) = ((doorway.half_size - CLEARANCE).max(DVec2::splat(1e-3)), Doorway::WALL_MARGIN);
        let in_front = shapes_in(world, &doorway, inner, [margin, 2.0 * margin]);
        let mut in_the_way = shapes_in(world, &doorway, inner, [-depth, 0.0]);
        // Godot Physics misses a one-sided mesh with a box that is mostly behind it.
        let level = shapes_in(world, &doorway, inner, [-2.0 * margin, 10.0 * margin]).into_iter();
        in_the_way.extend(level.filter(|shape| shape.kind() == ShapeType::CONCAVE_POLYGON));
        in_the_way.sort_unstable();
        in_the_way.dedup();
        in_the_way.retain(|shape| !stand_ins.contains(&shape.body));
        in_the_way.retain(|shape| {
            let is_wall = match shape.kind() {
                ShapeType::CONCAVE_POLYGON => true,
                ShapeType::HEIGHTMAP => doorway.frame.axes.z_axis.y > 0.7,
                _ => !in_front.contains(shape),
            };
            is_wall && shape.node.is_some_and(|node| !is_traveller(node, mouth))
        });
        opening.walls = in_the_way.iter().map(|shape| shape.body).collect();
        opening.walls.dedup();
        let Some(&first) = in_the_way.first() else { return opening };

        server.body_set_mode(opening.stand_in, BodyMode::STATIC);
        let reach = depth + SURROUNDINGS;
        let mut others = shapes_in(world, &doorway, doorway.half_size + reach, [-depth, reach]);
        others.retain(|shape| opening.walls.contains(&shape.body) && !in_the_way.contains(shape));
        others.into_iter().for_each(|shape| opening.add_part(shape, false, reach));
        in_the_way.iter().for_each(|&shape| opening.add_part(shape, true, reach));
        opening.add_tunnel();
        for parameter in [BodyParameter::FRICTION, BodyParameter::BOUNCE] {
            let value = server.body_get_param(first.body, parameter);
            server.body_set_param(opening.stand_in, parameter, &value);
        }
        server.body_attach_object_instance_id(opening.stand_in, first.node.map_or(0, |id| id.to_i64() as u64));
        server.body_set_collision_mask(opening.stand_in, 0);
        server.body_set_state(opening.stand_in, BodyState::TRANSFORM, &to_godot(doorway.frame.affine()).to_variant());
        let layers = opening.walls.iter().fold(0, |layers, &wall| layers | server.body_get_collision_layer(wall));
        server.body_set_collision_layer(opening.stand_in, layers);
        server.body_set_space(opening.stand_in, world.get_space());
        opening
    }

    /// Of a shape that is in the way, it takes only the triangles that reach out in front.
    fn add_part(&mut self, found: FoundShape, is_in_the_way: bool, reach: f64) {
        let mut server = PhysicsServer3D::singleton();
        let shape = server.body_get_shape(found.body, found.index);
        let body = server.body_get_state(found.body, BodyState::TRANSFORM).try_to::<Transform3D>().unwrap_or_default();
        let place = self.doorway.frame.inverse().affine()
            * daffine(body * server.body_get_shape_transform(found.body, found.index));
        if !is_in_the_way {
            return server.body_add_shape_ex(self.stand_in, shape).transform(to_godot(place)).done();
        }
        let data = server.shape_get_data(shape).try_to::<VarDictionary>().unwrap_or_default();
        let faces: PackedVector3Array = field(&data, "faces").unwrap_or_default();
        let limit = (self.doorway.half_size + reach).extend(reach);
        let triangles =
            faces.as_slice().as_chunks::<3>().0.iter().map(|it| it.map(|at| place.transform_point3(dvec3(at))));
        let kept = triangles.filter(|&[a, b, c]| {
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            max.z > Doorway::WALL_MARGIN && min.cmple(limit).all() && max.cmpge(-limit).all()
        });
        let faces: PackedVector3Array = kept.flatten().map(rounded).collect();
        if !faces.is_empty() {
            let mut mesh = ConcavePolygonShape3D::new_gd();
            mesh.set_backface_collision_enabled(field(&data, "backface_collision").unwrap_or(false));
            mesh.set_faces(&faces);
            self.add_shape(mesh.upcast(), DAffine3::IDENTITY);
        }
    }

    fn add_tunnel(&mut self) {
        let doorway = self.doorway;
        for [start, end] in doorway.sides() {
            let along = (end - start).normalize();
            let center = ((start + end) / 2.0 - along.perp() * (CLEARANCE + TUNNEL_THICKNESS / 2.0))
                .extend(-self.depth / 2.0 - 2e-3);
            let axes = DMat3::from_cols(along.extend(0.0), along.perp().extend(0.0), DVec3::Z);
            let size = DVec3::new(start.distance(end) + 2.0 * CLEARANCE, TUNNEL_THICKNESS, self.depth);
            self.add_shape(box_shape(size), DAffine3::from_mat3_translation(axes, center));
        }
    }

    fn add_shape(&mut self, shape: Gd<Shape3D>, place: DAffine3) {
        PhysicsServer3D::singleton()
            .body_add_shape_ex(self.stand_in, shape.get_rid())
            .transform(to_godot(place))
            .done();
        self.shapes.push(shape);
    }
}

impl Drop for WallOpening {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.stand_in);
    }
}

/// Whether it is a body that may be half through a mouth, and so is no wall.
fn is_traveller(node: InstanceId, mouth: &Gd<Node3D>) -> bool {
    Gd::<Node3D>::try_from_instance_id(node).is_ok_and(|node| {
        let moves_by_itself = match_class! { node.clone(),
            body @ RigidBody3D => !body.is_freeze_enabled(),
            _ @ CharacterBody3D => true,
            _ => false,
        };
        moves_by_itself && !node.is_ancestor_of(mouth)
    })
}

fn box_shape(size: DVec3) -> Gd<Shape3D> {
    let mut shape = BoxShape3D::new_gd();
    shape.set_size(rounded(size));
    shape.upcast()
}

fn to_godot(place: DAffine3) -> Transform3D {
    transform(&place.as_affine3a())
}
