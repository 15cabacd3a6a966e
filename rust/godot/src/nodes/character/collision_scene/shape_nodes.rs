//! The shapes of a body or an area: its CollisionShape3D and CollisionPolygon3D children.

use geodesic_collision::{BodyKey, Shape, ShapeError, World};
use glam::Vec3;
use godot::classes::{CollisionPolygon3D, CollisionShape3D, Geometry2D};
use godot::prelude::*;

use super::shapes::{OnceWarning, ShapeCache, SharedShape};
use crate::engine::convert::daffine;

#[derive(Default)]
pub struct ShapeNodes {
    children: Vec<ShapeNode>,
    next_number: u64,
}

struct ShapeNode {
    node: Gd<Node3D>,
    kind: Kind,
    /// Its parts are numbered from this.
    first_part: u64,
    part_count: u64,
    /// `None` while it is disabled or has no shape.
    seen: Option<(Content, Transform3D)>,
    /// Its shape resource, and the count of changes to any, when it was last read. They spare most look-ups.
    resource: (Option<InstanceId>, u64),
    warning: OnceWarning,
}

enum Kind {
    Shape(Gd<CollisionShape3D>),
    Polygon(Gd<CollisionPolygon3D>),
}

#[derive(PartialEq)]
enum Content {
    Shape(SharedShape),
    Polygon(PackedVector2Array, f32),
}

impl ShapeNodes {
    /// Returns false if it is not a kind of child that has a shape.
    pub fn add(&mut self, node: Gd<Node3D>) -> bool {
        let kind = node.clone().try_cast().map(Kind::Shape).or_else(|node| node.try_cast().map(Kind::Polygon));
        let Ok(kind) = kind else { return false };
        self.next_number += 1;
        let first_part = self.next_number << 32;
        self.children.push(ShapeNode {
            node,
            kind,
            first_part,
            part_count: 0,
            seen: None,
            resource: (None, 0),
            warning: OnceWarning::default(),
        });
        true
    }

    pub fn remove(&mut self, node: InstanceId, body: BodyKey, world: &mut World) {
        // Godot takes a node's children out of the tree last first.
        if let Some(index) = self.children.iter().rposition(|child| child.node.instance_id_unchecked() == node) {
            self.children.swap_remove(index).use_shapes(&[], Transform3D::IDENTITY, body, world).ok();
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        self.children.iter().map(|child| child.node.instance_id_unchecked())
    }

    pub fn read(&mut self, body: BodyKey, world: &mut World, shapes: &mut ShapeCache) {
        for child in &mut self.children {
            // A NaN equals nothing, and would be placed again in every frame.
            let transform =
                Some(child.node.get_transform()).filter(Transform3D::is_finite).unwrap_or(super::INVALID_TRANSFORM);
            let content = match &child.kind {
                Kind::Shape(node) => {
                    let node: &CollisionShape3D = node;
                    let shape = (!node.is_disabled()).then(|| node.get_shape()).flatten();
                    let resource = (shape.as_ref().map(Gd::instance_id_unchecked), shapes.changes());
                    let is_in_place = child.seen.as_ref().is_none_or(|seen| seen.1 == transform);
                    if std::mem::replace(&mut child.resource, resource) == resource && is_in_place {
                        continue;
                    }
                    shape.map(|shape| Content::Shape(shapes.read(&shape)))
                }
                Kind::Polygon(node) if node.is_disabled() => None,
                Kind::Polygon(node) => Some(Content::Polygon(node.get_polygon(), node.get_depth())),
            };
            let now = content.map(|content| (content, transform));
            if now != child.seen {
                let (made, error) = match now.as_ref().map(|(content, _)| content.shapes()).transpose() {
                    Ok(made) => (made.unwrap_or_default(), Ok(())),
                    Err(error) => (Vec::new(), Err(error)),
                };
                let result = error.and(child.use_shapes(&made, transform, body, world));
                child.warning.warn_on_error(&child.node, result);
                child.seen = now;
            }
        }
    }
}

impl ShapeNode {
    fn use_shapes(
        &mut self,
        shapes: &[Shape],
        place: Transform3D,
        body: BodyKey,
        world: &mut World,
    ) -> Result<(), ShapeError> {
        let count = std::mem::replace(&mut self.part_count, shapes.len() as u64);
        (self.part_count..count).for_each(|part| world.remove_collider(body, self.first_part + part));
        let results = shapes
            .iter()
            .zip(self.first_part..)
            .map(|(shape, part)| world.set_collider(body, part, shape, daffine(place)));
        results.fold(Ok(()), Result::and)
    }
}

impl Content {
    fn shapes(&self) -> Result<Vec<Shape>, ShapeError> {
        match self {
            Self::Shape(shape_result) => Ok(vec![(*shape_result.0).clone()?]),
            Self::Polygon(outline, _) if outline.len() < 3 => Ok(Vec::new()),
            Self::Polygon(outline, _) if !outline.as_slice().iter().all(|at| at.is_finite()) => Err(ShapeError::Size),
            Self::Polygon(outline, depth) => {
                let prism = |piece: PackedVector2Array| {
                    let ends = |at: &Vector2| [-0.5, 0.5].map(|side| Vec3::new(at.x, at.y, side * depth));
                    Shape::hull(&piece.as_slice().iter().flat_map(ends).collect::<Vec<_>>())
                };
                Geometry2D::singleton().decompose_polygon_in_convex(outline).iter_shared().map(prism).collect()
            }
        }
    }
}
