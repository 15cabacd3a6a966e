//! From Godot's shape resources to the built-in back end's.

use std::fmt::Display;
use std::rc::Rc;

use geodesic_collision::{Shape, ShapeError};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, HeightMapShape3D,
    Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;

use crate::engine::blob_cache::CACHE;
use crate::engine::convert::{as_vec3s, dvec3};
use crate::engine::describe::describe;
use crate::engine::watch::ResourceCache;

/// A converted shape resource. Two are equal only if they come from the same conversion.
#[derive(Clone)]
pub struct SharedShape(pub Rc<Result<Shape, ShapeError>>);

impl PartialEq for SharedShape {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Default)]
pub struct ShapeCache {
    cache: ResourceCache<SharedShape>,
    /// Conversions made since the freed resources were last forgotten, and how many may be.
    new_count: usize,
    new_limit: usize,
}

impl ShapeCache {
    pub fn read(&mut self, shape: &Gd<Shape3D>) -> SharedShape {
        if self.new_count > self.new_limit {
            self.forget_freed();
        }
        self.cache.get(shape, || {
            self.new_count += 1;
            SharedShape(Rc::new(convert(shape.clone())))
        })
    }

    /// While this stays the same, so does the conversion of every resource.
    pub fn changes(&self) -> u64 {
        self.cache.changes()
    }

    pub fn forget_freed(&mut self) {
        self.cache.forget_freed();
        (self.new_count, self.new_limit) = (0, self.cache.len());
    }
}

pub fn convert(shape: Gd<Shape3D>) -> Result<Shape, ShapeError> {
    match_class! { shape,
        it @ BoxShape3D => Shape::cuboid(dvec3(it.get_size())),
        it @ SphereShape3D => Shape::sphere(it.get_radius().into()),
        it @ CapsuleShape3D => Shape::capsule(it.get_radius().into(), it.get_height().into()),
        it @ CylinderShape3D => Shape::cylinder(it.get_radius().into(), it.get_height().into()),
        it @ ConvexPolygonShape3D => Shape::hull(as_vec3s(it.get_points().as_slice())),
        it @ ConcavePolygonShape3D => {
            Shape::mesh(&CACHE, as_vec3s(it.get_faces().as_slice()), it.is_backface_collision_enabled())
        },
        it @ HeightMapShape3D => {
            Shape::heightfield(&CACHE, it.get_map_width().into(), it.get_map_depth().into(), it.get_map_data().as_slice())
        },
        it @ WorldBoundaryShape3D => Shape::half_space(dvec3(it.get_plane().normal), it.get_plane().d.into()),
        other => Err(ShapeError::Data(format!("a {} is not supported", other.get_class()))),
    }
}

/// Says once that characters leave a node out.
#[derive(Default)]
pub struct OnceWarning {
    is_given: bool,
}

impl OnceWarning {
    /// The message waits in the log's queue.
    pub fn warn_on_error(&mut self, node: &Gd<impl Inherits<Node>>, result: Result<(), impl Display>) {
        if let Err(cause) = result
            && !std::mem::replace(&mut self.is_given, true)
        {
            tracing::warn!("{}: characters pass through it: {cause}.", describe(&node.clone().upcast()));
        }
    }
}
