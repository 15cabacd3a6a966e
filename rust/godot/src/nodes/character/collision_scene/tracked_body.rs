//! One node that characters can meet, and what was last read from it.

use std::sync::Arc;

use geodesic_collision::{
    BodyKey, BodyRole, Bounds, MotionType, ScriptOverrides, Shape, ShapeError, SurfaceVelocity, TerrainCollider, World,
};
use geodesic_terrain::Ground;
use glam::DAffine3;
use godot::classes::area_3d::SpaceOverride;
use godot::classes::collision_object_3d::DisableMode;
use godot::classes::node::ProcessMode;
use godot::classes::{
    AnimatableBody3D, Area3D, CollisionObject3D, CsgShape3D, GridMap, PhysicsBody3D, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;

use super::grid_map::Cells;
use super::plants::PlantColliders;
use super::shape_nodes::ShapeNodes;
use super::shapes::{self, OnceWarning, ShapeCache};
use crate::captured_nodes::terrain::{TerrainProvider3D, TerrainScatter3D, TerrainStreamer3D};
use crate::engine::convert::{daffine, dvec3};
use crate::engine::enums::read_enum;
use crate::engine::node_hooks::node_hooks;
use crate::engine::tree_events::STATIC_GROUP;

pub enum Kind {
    /// A body or an area.
    Object {
        node: Gd<CollisionObject3D>,
        surface_velocity: Option<Gd<StaticBody3D>>,
        children: ShapeNodes,
    },
    /// With the mesh that its shape was made from.
    Csg(Gd<CsgShape3D>, Option<InstanceId>),
    Grid(Gd<GridMap>, Cells),
    Terrain(Gd<TerrainProvider3D>, Option<(Arc<Ground>, ScriptOverrides)>),
    /// Its regions are terrains of their own.
    Streamer(Gd<TerrainStreamer3D>),
    Plants(Gd<TerrainScatter3D>, Box<PlantColliders>),
}

/// When a body's transform is read, besides once a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Static,
    /// At every step. It, or a body above it, is made to move.
    Moving,
    /// When this controller, which is above it, has moved. A thousand characters' hit boxes are then not each read at
    /// a thousand steps.
    Carried(InstanceId),
}

pub struct TrackedBody {
    pub node: Gd<Node3D>,
    pub kind: Kind,
    pub motion: Motion,
    pub is_marked_static: bool,
    is_area: bool,
    pub layer: u32,
    /// The physics frame in which it was last seen to move.
    pub moved_in: Option<u64>,
    /// The update in which it was last read as a floor.
    pub followed_in: u64,
    /// Its transform and its surface velocity, once read.
    seen: Option<(Transform3D, SurfaceVelocity)>,
    warning: OnceWarning,
}

impl TrackedBody {
    /// `None` for a node that characters cannot meet.
    pub fn of(node: Gd<Node3D>) -> Option<Self> {
        if (node_hooks().is_controller)(&node.clone().upcast()) {
            return None;
        }
        let kind = match_class! { node.clone(),
            node @ CollisionObject3D => {
                Kind::Object { surface_velocity: node.clone().try_cast().ok(), node, children: ShapeNodes::default() }
            },
            csg @ CsgShape3D => Kind::Csg(csg, None),
            map @ GridMap => Kind::Grid(map, Cells::default()),
            terrain @ TerrainProvider3D => Kind::Terrain(terrain, None),
            streamer @ TerrainStreamer3D => Kind::Streamer(streamer),
            scatter @ TerrainScatter3D => Kind::Plants(scatter, Box::default()),
            _ => return None,
        };
        let lineage = || std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent());
        let motion = lineage().find_map(|node| {
            if (node_hooks().is_controller)(&node) {
                return Some(Motion::Carried(node.instance_id()));
            }
            match_class! { node,
                _ @ AnimatableBody3D => Some(Motion::Moving),
                _ @ StaticBody3D => None,
                _ @ PhysicsBody3D => Some(Motion::Moving),
                _ => None,
            }
        });
        let (motion, is_marked_static) =
            (motion.unwrap_or(Motion::Static), lineage().any(|it| it.is_in_group(STATIC_GROUP)));
        Some(Self {
            is_area: node.clone().try_cast::<Area3D>().is_ok(),
            node,
            kind,
            motion,
            is_marked_static,
            layer: 0,
            moved_in: None,
            followed_in: 0,
            seen: None,
            warning: OnceWarning::default(),
        })
    }

    pub fn role(&self) -> BodyRole {
        if self.is_area { BodyRole::Trigger } else { BodyRole::Solid }
    }

    pub fn motion_type(&self) -> MotionType {
        match self.motion {
            Motion::Static => MotionType::Static,
            _ if self.node.clone().try_cast::<RigidBody3D>().is_ok() => MotionType::Dynamic,
            _ => MotionType::Movable,
        }
    }

    pub fn is_terrain(&self) -> bool {
        matches!(self.kind, Kind::Terrain(..))
    }

    /// Whether it makes its ground or its shapes only where characters are.
    pub fn is_on_demand(&self) -> bool {
        matches!(self.kind, Kind::Streamer(_) | Kind::Plants(..))
    }

    /// If it is a scatter, adds its plants in some regions.
    pub fn require_plants(
        &mut self,
        key: BodyKey,
        regions: impl Iterator<Item = Bounds>,
        frame: u64,
        parts: (&mut World, &mut ShapeCache),
    ) {
        if let Kind::Plants(scatter, colliders) = &mut self.kind {
            self.warning.warn_on_error(&self.node, colliders.require((scatter, key), regions, frame, parts));
        }
    }

    /// Reads its transform. Returns whether that has changed since it was last read.
    #[inline]
    pub fn follow(&mut self, key: BodyKey, world: &mut World) -> bool {
        let Some((old, surface_velocity)) = self.seen else { return false };
        let transform = self.transform();
        if transform != old {
            self.place(key, world, (transform, surface_velocity));
            self.read_terrain(key, world);
        }
        transform != old
    }

    /// Reads its constant velocities, which matter only while a character stands on it.
    #[inline]
    pub fn read_surface_velocity(&mut self, key: BodyKey, world: &mut World) {
        if let (Kind::Object { surface_velocity: Some(body), .. }, Some((transform, old))) = (&self.kind, self.seen) {
            let surface_velocity = surface_velocity_of(body);
            if surface_velocity != old {
                self.place(key, world, (transform, surface_velocity));
            }
        }
    }

    /// Reads its transform, layers and shapes. Returns whether it has moved since it was last read.
    pub fn read(&mut self, key: BodyKey, world: &mut World, shapes: &mut ShapeCache) -> bool {
        let layer = match &self.kind {
            Kind::Object { node, .. } => active_layer(node),
            Kind::Csg(csg, _) if csg.is_using_collision() && csg.is_root_shape() => csg.get_collision_layer(),
            Kind::Csg(..) => 0,
            Kind::Grid(map, _) => map.get_collision_layer(),
            Kind::Terrain(..) => u32::MAX,
            Kind::Streamer(_) => 0,
            Kind::Plants(scatter, _) => scatter.bind().plant_shape().map_or(0, |shape| shape.layer),
        };
        let (old, transform) = (self.seen, self.transform());
        if old.is_none_or(|old| old.0 != transform) {
            self.place(key, world, (transform, old.unwrap_or_default().1));
        }
        if std::mem::replace(&mut self.layer, layer) != layer {
            world.set_layer(key, layer);
        }
        let result = match &mut self.kind {
            // An area gives gravity whatever its layers are.
            _ if layer == 0 && !(self.is_area && has_gravity(&self.node)) => Ok(()),
            Kind::Object { children, .. } => {
                children.read(key, world, shapes);
                Ok(())
            }
            Kind::Csg(csg, mesh) => read_csg(csg, mesh, key, world),
            Kind::Grid(map, cells) => cells.read(map, key, world, shapes),
            Kind::Terrain(..) => {
                self.read_terrain(key, world);
                Ok(())
            }
            Kind::Streamer(_) | Kind::Plants(..) => Ok(()),
        };
        self.warning.warn_on_error(&self.node, result);
        old.is_some_and(|old| old.0 != transform)
    }

    /// Has Godot make a CSG root's mesh now, and not at the end of the frame.
    pub fn finish_csg(&mut self) {
        const UPDATE: &str = "_update_shape";
        if let Kind::Csg(csg, _) = &mut self.kind
            && csg.is_using_collision()
            && csg.is_root_shape()
            && csg.has_method(UPDATE)
        {
            csg.call(UPDATE, &[]);
        }
    }

    /// Waits for heights that are being built.
    fn read_terrain(&mut self, key: BodyKey, world: &mut World) {
        let Kind::Terrain(terrain, seen) = &mut self.kind else { return };
        let now = TerrainProvider3D::finished_ground(terrain).map(|it| (it, TerrainProvider3D::overrides(terrain)));
        let identity = |(ground, overrides): &(Arc<Ground>, ScriptOverrides)| (Arc::as_ptr(ground), *overrides);
        if now.as_ref().map(identity) != seen.as_ref().map(identity) {
            world.set_terrain(key, now.clone().map(|(ground, overrides)| TerrainCollider::new(ground, overrides)));
        }
        if let Some(error) = now.is_none().then(|| terrain.bind().error()).flatten() {
            self.warning.warn_on_error(&self.node, Err(error));
        }
        *seen = now;
    }

    #[inline]
    fn transform(&self) -> Transform3D {
        if matches!(self.kind, Kind::Plants(..)) {
            return Transform3D::IDENTITY;
        }
        Some(self.node.get_global_transform()).filter(Transform3D::is_finite).unwrap_or(super::INVALID_TRANSFORM)
    }

    fn place(
        &mut self,
        key: BodyKey,
        world: &mut World,
        (transform, surface_velocity): (Transform3D, SurfaceVelocity),
    ) {
        self.seen = Some((transform, surface_velocity));
        self.warning.warn_on_error(&self.node, world.place_body(key, daffine(transform), surface_velocity));
    }
}

pub fn surface_velocity_of(body: &StaticBody3D) -> SurfaceVelocity {
    let [linear, angular] = [body.get_constant_linear_velocity(), body.get_constant_angular_velocity()]
        .map(|velocity| Some(dvec3(velocity)).filter(|it| it.is_finite()).unwrap_or_default());
    SurfaceVelocity { linear, angular }
}

fn has_gravity(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<Area3D>().is_ok_and(|area| gravity_mode(&area) != SpaceOverride::DISABLED)
}

pub fn gravity_mode(area: &Gd<Area3D>) -> SpaceOverride {
    read_enum(area, "gravity_space_override", || area.get_gravity_space_override_mode())
}

/// Its layers, or none while it [`is_disabled`].
#[inline]
pub fn active_layer(object: &Gd<CollisionObject3D>) -> u32 {
    // Each use of a `Gd` checks that its object is alive.
    let node: &CollisionObject3D = object;
    Some(node.get_collision_layer()).filter(|&it| it != 0 && (node.can_process() || !is_disabled(object))).unwrap_or(0)
}

/// Whether Godot has taken it out of physics because its processing is disabled. A pause does not.
pub fn is_disabled(object: &Gd<CollisionObject3D>) -> bool {
    let modes = || {
        std::iter::successors(Some(object.clone().upcast::<Node>()), |node| node.get_parent())
            .map(|it| read_enum(&it, "process_mode", || it.get_process_mode()))
    };
    !object.can_process()
        && read_enum(object, "disable_mode", || object.get_disable_mode()) == DisableMode::REMOVE
        && modes().find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}

/// Godot makes a new mesh for each change, at the end of the frame.
fn read_csg(
    csg: &mut Gd<CsgShape3D>,
    seen: &mut Option<InstanceId>,
    key: BodyKey,
    world: &mut World,
) -> Result<(), ShapeError> {
    let mesh = csg.get_meshes().get(1).and_then(|mesh| mesh.object_id());
    if std::mem::replace(seen, mesh) == mesh {
        return Ok(());
    }
    let shape =
        mesh.and_then(|_| csg.bake_collision_shape()).map_or(Ok(Shape::EMPTY), |it| shapes::convert(it.upcast()));
    world.set_collider(key, 0, shape.as_ref().unwrap_or(&Shape::EMPTY), DAffine3::IDENTITY).and(shape.map(drop))
}
