//! The bodies, areas and terrains of one world.

use std::collections::BTreeMap;
use std::convert::Infallible;

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::aabb_tree::{AabbTree, Leaf};
use crate::platform_attachments::PlatformAttachments;
use crate::shape::TransformedShape;
use crate::terrain_collider::TerrainSurface;
use crate::{
    BodyKey, Bounds, MotionType, Platform, PlatformAttachment, Shape, ShapeError, SurfaceVelocity, TerrainCollider,
};

/// How much the box of a collider that has moved is enlarged in the tree, in metres, so that its next moves change
/// nothing there.
const TREE_MARGIN: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyRole {
    Solid,
    Trigger,
}

struct Body {
    role: BodyRole,
    motion_type: MotionType,
    layer: u32,
    transform: DAffine3,
    platform: Option<Platform>,
    /// From the caller's numbers to those in [`World::colliders`].
    colliders: BTreeMap<u64, usize>,
}

/// One of a body's shapes.
pub(crate) struct Collider {
    pub body: BodyKey,
    pub motion_type: MotionType,
    pub layer: u32,
    /// `None` while there is nothing to touch.
    pub transformed: Option<TransformedShape>,
    pub bounds: Bounds,
    shape: Shape,
    body_from_shape: DAffine3,
    leaf: Option<Leaf>,
}

/// Finds the colliders that have one role near a region.
#[derive(Default)]
struct BroadPhase {
    tree: AabbTree,
    unbounded: Vec<usize>,
}

/// A call that names a body which is not there does nothing.
#[derive(Default)]
pub struct World {
    bodies: FxHashMap<BodyKey, Body>,
    pub(crate) colliders: Slab<Collider>,
    /// By [`BodyRole`].
    broad_phases: [BroadPhase; 2],
    attachments: PlatformAttachments,
    /// In order of their keys.
    pub(crate) terrains: Vec<TerrainCollider>,
    /// Whether any of them has blocked cells, or a script that says where one may walk.
    pub(crate) has_blocked_ground: bool,
}

impl World {
    /// It starts at the origin, on no layer and with no shapes. It replaces any body that had the key.
    pub fn add_body(&mut self, key: BodyKey, role: BodyRole, motion_type: MotionType) {
        self.remove(key);
        let (transform, colliders) = (DAffine3::IDENTITY, BTreeMap::new());
        let platform = Platform::new(transform, SurfaceVelocity::default());
        self.bodies.insert(key, Body { role, motion_type, layer: 0, transform, platform, colliders });
    }

    /// Takes out a body, and the terrain that has its key.
    pub fn remove(&mut self, key: BodyKey) {
        self.set_terrain(key, None);
        let Some(body) = self.bodies.remove(&key) else { return };
        for slot in body.colliders.into_values() {
            self.attachments.set(slot, None);
            self.broad_phases[body.role as usize].remove(slot, &mut self.colliders.remove(slot));
        }
    }

    pub fn set_layer(&mut self, key: BodyKey, layer: u32) {
        let Some(body) = self.bodies.get_mut(&key) else { return };
        body.layer = layer;
        body.colliders.values().for_each(|&slot| self.colliders[slot].layer = layer);
    }

    /// Shapes that cannot be put there are left out until it moves again.
    pub fn place_body(
        &mut self,
        key: BodyKey,
        transform: DAffine3,
        surface_velocity: SurfaceVelocity,
    ) -> Result<(), ShapeError> {
        let Some(body) = self.bodies.get_mut(&key) else { return Ok(()) };
        (body.transform, body.platform) = (transform, Platform::new(transform, surface_velocity));
        let mut result = Ok(());
        for &slot in body.colliders.values() {
            result =
                result.and(self.broad_phases[body.role as usize].place(slot, &mut self.colliders[slot], transform));
        }
        if let Some(floor) = &body.platform {
            for (slot, attachment) in self.attachments.on(key) {
                let collider = &mut self.colliders[slot];
                collider.body_from_shape.translation = attachment.center_on(floor);
                self.broad_phases[BodyRole::Solid as usize].place(slot, collider, DAffine3::IDENTITY).ok();
            }
        }
        result
    }

    /// Adds, changes or moves the shape that a body has under a number of the caller's choosing.
    pub fn set_collider(
        &mut self,
        key: BodyKey,
        id: u64,
        shape: &Shape,
        body_from_shape: DAffine3,
    ) -> Result<(), ShapeError> {
        let Some(body) = self.bodies.get_mut(&key) else { return Ok(()) };
        let slot = *body.colliders.entry(id).or_insert_with(|| {
            let (motion_type, layer, bounds, shape) = (body.motion_type, body.layer, Bounds::EMPTY, Shape::EMPTY);
            self.colliders.insert(Collider {
                body: key,
                motion_type,
                layer,
                transformed: None,
                bounds,
                shape,
                body_from_shape,
                leaf: None,
            })
        });
        let collider = &mut self.colliders[slot];
        (collider.shape, collider.body_from_shape) = (shape.clone(), body_from_shape);
        self.broad_phases[body.role as usize].place(slot, collider, body.transform)
    }

    /// [`Self::set_collider`] for a character's capsule, whose body is a solid at the origin. On a movable floor it
    /// goes with that until it is set again.
    pub fn set_character_collider(
        &mut self,
        key: BodyKey,
        id: u64,
        (shape, axes): (&Shape, DMat3),
        attachment: PlatformAttachment,
    ) -> Result<(), ShapeError> {
        let floor = self.bodies.get(&attachment.floor).filter(|floor| floor.motion_type.is_movable());
        let (is_attached, platform) = (floor.is_some(), floor.and_then(|floor| floor.platform));
        let center = platform.map_or(attachment.feet + attachment.center, |floor| attachment.center_on(&floor));
        let result = self.set_collider(key, id, shape, DAffine3::from_mat3_translation(axes, center));
        if let Some(&slot) = self.bodies.get(&key).and_then(|body| body.colliders.get(&id)) {
            self.attachments.set(slot, is_attached.then_some(attachment));
        }
        result
    }

    pub fn remove_collider(&mut self, key: BodyKey, id: u64) {
        if let Some(body) = self.bodies.get_mut(&key)
            && let Some(slot) = body.colliders.remove(&id)
        {
            self.attachments.set(slot, None);
            self.broad_phases[body.role as usize].remove(slot, &mut self.colliders.remove(slot));
        }
    }

    /// A terrain carries what stands on it if a body, which needs no shapes, has the same key.
    pub fn set_terrain(&mut self, key: BodyKey, terrain: Option<TerrainCollider>) {
        let found = self.terrains.binary_search_by_key(&key, |terrain| terrain.key);
        let (start, end) = found.map_or_else(|at| (at, at), |at| (at, at + 1));
        self.terrains.splice(start..end, terrain.map(|terrain| terrain.with_key(key)));
        if found.is_ok() || self.is_terrain(key) {
            self.has_blocked_ground = self.terrains.iter().any(TerrainCollider::may_block);
        }
    }

    #[inline]
    pub fn is_terrain(&self, key: BodyKey) -> bool {
        self.terrains.binary_search_by_key(&key, |terrain| terrain.key).is_ok()
    }

    /// A hint that a character on this body will soon step at a point. Walkers are far apart, so the heights under each
    /// are seldom in the CPU's cache, and waiting for them would take a fifth of a step.
    #[inline]
    pub fn prefetch_floor(&self, key: Option<BodyKey>, point: DVec3) {
        let terrain =
            self.terrains.binary_search_by_key(&key, |terrain| Some(terrain.key)).map(|at| &self.terrains[at]);
        if let Ok(TerrainCollider { surface: TerrainSurface::Triangles(heightfield), .. }) = terrain {
            heightfield.prefetch(point);
        }
    }

    /// Whether a query may have to ask a script.
    pub fn has_scripts(&self) -> bool {
        self.terrains.iter().any(TerrainCollider::has_script)
    }

    #[inline]
    pub fn platform(&self, key: BodyKey) -> Option<Platform> {
        self.bodies.get(&key)?.platform
    }

    #[inline]
    pub fn motion_type(&self, key: BodyKey) -> MotionType {
        self.bodies.get(&key).map(|body| body.motion_type).unwrap_or_default()
    }

    /// Visits the bodies and areas on some layers, once for each of their shapes whose bounds overlap a region.
    pub fn bodies_in(&self, region: &Bounds, mask: u32, mut visit: impl FnMut(BodyKey)) {
        for role in [BodyRole::Solid, BodyRole::Trigger] {
            let Ok(()) = self.colliders_in(role, region, |_, collider| {
                if collider.layer & mask != 0 {
                    visit(collider.body);
                }
                Ok::<_, Infallible>(())
            });
        }
    }

    /// Visits the colliders whose own bounds overlap a region, with their slots, until `visit` fails.
    #[inline]
    pub(crate) fn colliders_in<E>(
        &self,
        role: BodyRole,
        region: &Bounds,
        mut visit: impl FnMut(usize, &Collider) -> Result<(), E>,
    ) -> Result<(), E> {
        let broad_phase = &self.broad_phases[role as usize];
        let mut offer = |slot: usize| {
            let collider = &self.colliders[slot];
            if collider.bounds.overlaps(region) { visit(slot, collider) } else { Ok(()) }
        };
        broad_phase.unbounded.iter().try_for_each(|&slot| offer(slot))?;
        broad_phase.tree.overlapping(region, offer)
    }
}

impl BroadPhase {
    fn place(&mut self, slot: usize, collider: &mut Collider, world_from_body: DAffine3) -> Result<(), ShapeError> {
        let result = collider.shape.place(world_from_body * collider.body_from_shape);
        let Ok(Some((transformed, bounds))) = result else {
            self.remove(slot, collider);
            return result.map(drop);
        };
        let is_unbounded = bounds == Bounds::EVERYTHING;
        // A leaf that is much too large, after a shape has shrunk, would be visited for nothing.
        let fits = |leaf_bounds: &Bounds| {
            leaf_bounds.contains(&bounds) && bounds.expand(4.0 * TREE_MARGIN).contains(leaf_bounds)
        };
        if !collider.leaf.is_some_and(|leaf| fits(self.tree.bounds(leaf))) {
            let margin = if collider.leaf.is_some() { TREE_MARGIN } else { 0.0 };
            self.remove(slot, collider);
            collider.leaf = (!is_unbounded).then(|| self.tree.insert(bounds.expand(margin), slot));
            self.unbounded.extend(is_unbounded.then_some(slot));
        }
        (collider.transformed, collider.bounds) = (Some(transformed), bounds);
        Ok(())
    }

    fn remove(&mut self, slot: usize, collider: &mut Collider) {
        match collider.leaf.take() {
            Some(leaf) => self.tree.remove(leaf),
            None => self.unbounded.retain(|&other| other != slot),
        }
        collider.transformed = None;
    }
}
