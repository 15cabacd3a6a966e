//! The capsule's size and place in its node: fitted to the node's collision shapes, or else given to the physics server
//! as the node's own shape.

use std::f32::consts::FRAC_PI_6;

use geodesic_character::NumericSetting;
use geodesic_geometry::Aabb3;
use glam::{DAffine3, DVec3, Mat3, Vec3};
use godot::builtin::math::ApproxEq;
use godot::classes::{
    CapsuleShape3D, CharacterBody3D, CollisionShape3D, ConvexPolygonShape3D, SeparationRayShape3D, Shape3D,
};
use godot::prelude::*;

use super::ControllerState;
use super::pose::tidy_length;
use crate::engine::convert::{affine, daffine, dvec3, mat3, transform, vec3, vector3};
use crate::engine::shape_bounds::local_bounds;

pub struct CapsuleShape {
    pub fits_shapes: bool,
    /// Its `CollisionShape3D` children.
    shape_nodes: Vec<InstanceId>,
    /// The last fit: the capsule's centre in the node's space, its radius and its height.
    fit: Option<(Vec3, f32, f32)>,
    /// What the server's capsule was last made for: its size and up direction, the node's basis, and whether it is on.
    on_server: Option<([f64; 2], Vec3, Basis, bool)>,
}

impl Default for CapsuleShape {
    fn default() -> Self {
        Self { fits_shapes: true, shape_nodes: Vec::new(), fit: None, on_server: None }
    }
}

impl CapsuleShape {
    pub fn find_shape_nodes(&mut self, node: &Node) {
        let id_of_shape = |child: Gd<Node>| Some(child.try_cast::<CollisionShape3D>().ok()?.instance_id());
        self.shape_nodes = node.get_children().iter_shared().filter_map(id_of_shape).collect();
        if self.shape_nodes.is_empty() {
            self.forget_fit();
        }
    }

    /// The feet are then at the node's origin, until the next fit.
    pub fn forget_fit(&mut self) {
        (self.fit, self.on_server) = (None, None);
    }

    pub fn is_fitted(&self) -> bool {
        self.fits_shapes && self.fit.is_some()
    }

    fn bounds(&self) -> Aabb3 {
        let bounds_of = |&id: &InstanceId| {
            let node = Gd::<CollisionShape3D>::try_from_instance_id(id).ok().filter(|node| !node.is_disabled())?;
            let bounds = match node.get_shape()?.try_cast::<CapsuleShape3D>() {
                Ok(it) => Aabb3::around(Vec3::ZERO, Vec3::splat(it.get_radius()).with_y(it.get_height() / 2.0)),
                Err(other) => local_bounds(&other.try_cast::<SeparationRayShape3D>().err()?),
            };
            Some(bounds).filter(|it| !it.is_empty()).map(|it| it.transformed(&affine(node.get_transform())))
        };
        self.shape_nodes.iter().filter_map(bounds_of).fold(Aabb3::EMPTY, |all, it| all.union(&it))
    }
}

impl ControllerState {
    /// Gives the capsule the height of the shapes' bounding box, and the lesser of its width and depth.
    #[inline]
    pub(super) fn fit_capsule(&mut self, basis: Basis) {
        if self.capsule.shape_nodes.is_empty() || !self.capsule.fits_shapes {
            return;
        }
        let bounds = self.capsule.bounds();
        let half = bounds.extents() * Vec3::from(basis.to_cols().map(|axis| tidy_length(axis.length())));
        // So that a size which was typed reads back as it was typed.
        let tidy = |length: f32| ((f64::from(length) * 1e4).round() / 1e4) as f32;
        let (radius, height) = (tidy(half.min_element()), tidy(2.0 * half.y));
        let fit = Some((bounds.center(), radius, height));
        let sizes = [(NumericSetting::Radius, radius), (NumericSetting::Height, height)];
        if fit != self.capsule.fit
            && bounds.center().is_finite()
            && sizes.iter().all(|(it, size)| it.range().contains(size))
        {
            self.capsule.fit = fit;
            sizes.into_iter().for_each(|(number, size)| _ = self.settings.set(number, size));
        }
    }

    /// From the origin of a node with this basis to the feet.
    #[inline]
    pub(super) fn feet_offset(&self, basis: Basis) -> DVec3 {
        let offset = |(center, _, height): (Vec3, f32, f32)| {
            (vec3(basis * vector3(center)) - self.character.up() * (height / 2.0)).as_dvec3()
        };
        self.capsule.fit.map(offset).filter(|it| it.is_finite()).unwrap_or(DVec3::ZERO)
    }

    /// Unless its shapes stand for it, gives the node's body the capsule, whatever the node's scale and tilt are.
    #[inline]
    pub(super) fn show_capsule(&mut self, node: &Gd<CharacterBody3D>, basis: Basis) {
        let (capsule, up) = (self.character.capsule(&self.settings), self.character.up());
        let is_on = !self.capsule.is_fitted();
        let now = ([capsule.radius, capsule.length + 2.0 * capsule.radius], up, basis, is_on);
        if self.capsule.on_server == Some(now) {
            return;
        }
        let local = |basis: Basis, up: DVec3| {
            let right =
                dvec3(basis.col_a()).reject_from_normalized(up).try_normalize().unwrap_or(up.any_orthonormal_vector());
            let place =
                DAffine3::from_cols(right, up, right.cross(up), self.feet_offset(basis) + up * (now.0[1] / 2.0));
            transform(&(daffine(Transform3D::new(basis, Vector3::ZERO)).inverse() * place).as_affine3a())
        };
        let place = local(basis, up.as_dvec3());
        let is_same = |(size, up, basis, was_on): ([f64; 2], Vec3, Basis, bool)| {
            (size, was_on) == (now.0, is_on) && (!is_on || local(basis, up.as_dvec3()).approx_eq(&place))
        };
        // A small change is not noted, so that such changes add up until they matter.
        if self.capsule.on_server.is_some_and(is_same) {
            return;
        }
        self.capsule.on_server = Some(now);
        let node = &mut node.clone();
        let (owner, [radius, height]) = (own_shape_owner(node), now.0.map(|it| it as f32));
        let known =
            (node.shape_owner_get_shape_count(owner) > 0).then(|| node.shape_owner_get_shape(owner, 0)).flatten();
        // Jolt cannot scale a capsule unevenly.
        let (shape, place): (Gd<Shape3D>, _) = if is_even(place.basis) || !place.is_finite() {
            let mut shape = known.clone().and_then(|it| it.try_cast().ok()).unwrap_or_else(CapsuleShape3D::new_gd);
            if (shape.get_radius(), shape.get_height()) != (radius, height) {
                shape.set_radius(radius);
                shape.set_height(height);
            }
            (shape.upcast(), if place.is_finite() { place } else { Transform3D::IDENTITY })
        } else {
            (capsule_hull(radius, height, place).upcast(), Transform3D::IDENTITY)
        };
        if known.as_ref() != Some(&shape) {
            node.shape_owner_clear_shapes(owner);
            node.shape_owner_set_transform(owner, place);
            node.shape_owner_add_shape(owner, &shape);
        }
        node.shape_owner_set_transform(owner, place);
        node.shape_owner_set_disabled(owner, !is_on);
    }
}

/// The owner of the shape that is the node's own. It outlasts a reload of the library.
fn own_shape_owner(node: &mut Gd<CharacterBody3D>) -> u32 {
    let is_own =
        |owner: &u32| node.shape_owner_get_owner(*owner).is_some_and(|it| it.instance_id() == node.instance_id());
    let known = node.get_shape_owners().as_slice().iter().map(|&owner| owner as u32).find(is_own);
    known.unwrap_or_else(|| node.clone().create_shape_owner(&*node))
}

/// A capsule under any transform, to within 4% of its radius.
fn capsule_hull(radius: f32, height: f32, place: Transform3D) -> Gd<ConvexPolygonShape3D> {
    let point = |around: u8, above: u8| {
        let direction = Vector3::RIGHT
            .rotated(Vector3::BACK, f32::from(above) * FRAC_PI_6)
            .rotated(Vector3::UP, f32::from(around) * FRAC_PI_6);
        direction * radius + Vector3::UP * (height / 2.0 - radius)
    };
    let upper = (0..12).flat_map(|around| (0..4).map(move |above| point(around, above)));
    let mut hull = ConvexPolygonShape3D::new_gd();
    hull.set_points(&upper.flat_map(|it| [place * it, place * -it]).collect());
    hull
}

/// Whether it scales alike in every direction.
fn is_even(basis: Basis) -> bool {
    let squares = mat3(basis).transpose() * mat3(basis);
    squares.abs_diff_eq(Mat3::IDENTITY * squares.x_axis.x, 1e-4 * squares.x_axis.x)
}
