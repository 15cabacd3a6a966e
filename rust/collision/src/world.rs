//! The bodies, areas and terrains of one world.

use std::collections::BTreeMap;
use std::convert::Infallible;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::riders::Riders;
use crate::shape::Placed;
use crate::tree::{Leaf, Tree};
use crate::{Belt, Bounds, Key, Mobility, Platform, Rider, Shape, ShapeError, Terrain};

/// The room that a part which has moved is given in the tree, so that its next moves change nothing there.
const LEEWAY: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Solid,
    Trigger,
}

struct Body {
    role: Role,
    mobility: Mobility,
    layer: u32,
    transform: DAffine3,
    platform: Option<Platform>,
    /// From the caller's numbers to those in [`World::parts`].
    parts: BTreeMap<u64, usize>,
}

/// One of a body's shapes.
pub(crate) struct Part {
    pub body: Key,
    pub mobility: Mobility,
    pub layer: u32,
    /// `None` while there is nothing to touch.
    pub placed: Option<Placed>,
    pub bounds: Bounds,
    shape: Shape,
    body_from_shape: DAffine3,
    leaf: Option<Leaf>,
}

/// Finds the parts that have one role.
#[derive(Default)]
struct Index {
    tree: Tree,
    boundless: Vec<usize>,
}

/// A call that names a body which is not there does nothing.
#[derive(Default)]
pub struct World {
    bodies: FxHashMap<Key, Body>,
    pub(crate) parts: Slab<Part>,
    /// By [`Role`].
    indices: [Index; 2],
    riders: Riders,
    /// In order of their keys.
    pub(crate) terrains: Vec<Terrain>,
    /// Whether any of them has blocked cells, or a script that says where one may walk.
    pub(crate) has_blocked_ground: bool,
}

impl World {
    /// It starts at the origin, on no layer and with no shapes. It replaces any body that had the key.
    pub fn add_body(&mut self, key: Key, role: Role, mobility: Mobility) {
        self.remove(key);
        let (transform, parts) = (DAffine3::IDENTITY, BTreeMap::new());
        let platform = Platform::new(transform, Belt::default());
        self.bodies.insert(key, Body { role, mobility, layer: 0, transform, platform, parts });
    }

    /// Takes out a body, and the terrain that has its key.
    pub fn remove(&mut self, key: Key) {
        self.set_terrain(key, None);
        let Some(body) = self.bodies.remove(&key) else { return };
        for slot in body.parts.into_values() {
            self.riders.set(slot, None);
            self.indices[body.role as usize].forget(slot, &mut self.parts.remove(slot));
        }
    }

    pub fn set_layer(&mut self, key: Key, layer: u32) {
        let Some(body) = self.bodies.get_mut(&key) else { return };
        body.layer = layer;
        body.parts.values().for_each(|&slot| self.parts[slot].layer = layer);
    }

    /// Shapes that cannot be put there are left out until it moves again.
    pub fn place_body(&mut self, key: Key, transform: DAffine3, belt: Belt) -> Result<(), ShapeError> {
        let Some(body) = self.bodies.get_mut(&key) else { return Ok(()) };
        (body.transform, body.platform) = (transform, Platform::new(transform, belt));
        let mut result = Ok(());
        for &slot in body.parts.values() {
            result = result.and(self.indices[body.role as usize].place(slot, &mut self.parts[slot], transform));
        }
        if let Some(floor) = &body.platform {
            for (slot, rider) in self.riders.on(key) {
                let part = &mut self.parts[slot];
                part.body_from_shape.translation = rider.center_on(floor);
                self.indices[Role::Solid as usize].place(slot, part, DAffine3::IDENTITY).ok();
            }
        }
        result
    }

    /// Adds, changes or moves the shape that a body has under a number of the caller's choosing.
    pub fn set_part(&mut self, key: Key, id: u64, shape: &Shape, body_from_shape: DAffine3) -> Result<(), ShapeError> {
        let Some(body) = self.bodies.get_mut(&key) else { return Ok(()) };
        let slot = *body.parts.entry(id).or_insert_with(|| {
            let (mobility, layer, bounds, shape) = (body.mobility, body.layer, Bounds::EMPTY, Shape::NOTHING);
            self.parts.insert(Part {
                body: key,
                mobility,
                layer,
                placed: None,
                bounds,
                shape,
                body_from_shape,
                leaf: None,
            })
        });
        let part = &mut self.parts[slot];
        (part.shape, part.body_from_shape) = (shape.clone(), body_from_shape);
        self.indices[body.role as usize].place(slot, part, body.transform)
    }

    /// [`Self::set_part`] for a character's capsule, whose body is a solid at the origin. On a movable floor it goes
    /// with that until it is set again.
    pub fn set_rider(&mut self, key: Key, id: u64, shape: &Shape, rider: Rider) -> Result<(), ShapeError> {
        let floor = self.bodies.get(&rider.floor).filter(|floor| floor.mobility == Mobility::Movable);
        let (is_riding, platform) = (floor.is_some(), floor.and_then(|floor| floor.platform));
        let center = platform.map_or(rider.feet + DVec3::Y * rider.lift, |floor| rider.center_on(&floor));
        let result = self.set_part(key, id, shape, DAffine3::from_translation(center));
        if let Some(&slot) = self.bodies.get(&key).and_then(|body| body.parts.get(&id)) {
            self.riders.set(slot, is_riding.then_some(rider));
        }
        result
    }

    pub fn remove_part(&mut self, key: Key, id: u64) {
        if let Some(body) = self.bodies.get_mut(&key)
            && let Some(slot) = body.parts.remove(&id)
        {
            self.riders.set(slot, None);
            self.indices[body.role as usize].forget(slot, &mut self.parts.remove(slot));
        }
    }

    /// A terrain carries what stands on it if a body, which needs no shapes, has the same key.
    pub fn set_terrain(&mut self, key: Key, terrain: Option<Terrain>) {
        let found = self.terrains.binary_search_by_key(&key, |terrain| terrain.key);
        let (start, end) = found.map_or_else(|at| (at, at), |at| (at, at + 1));
        self.terrains.splice(start..end, terrain.map(|terrain| terrain.with_key(key)));
        if found.is_ok() || self.is_terrain(key) {
            self.has_blocked_ground = self.terrains.iter().any(Terrain::may_block);
        }
    }

    #[inline]
    pub fn is_terrain(&self, key: Key) -> bool {
        self.terrains.binary_search_by_key(&key, |terrain| terrain.key).is_ok()
    }

    /// Whether a query may have to ask a script.
    pub fn has_scripts(&self) -> bool {
        self.terrains.iter().any(Terrain::has_script)
    }

    #[inline]
    pub fn platform(&self, key: Key) -> Option<Platform> {
        self.bodies.get(&key)?.platform
    }

    #[inline]
    pub fn mobility(&self, key: Key) -> Mobility {
        self.bodies.get(&key).map(|body| body.mobility).unwrap_or_default()
    }

    /// Visits the bodies and areas on some layers, once for each of their shapes whose bounds overlap a region.
    pub fn bodies_in(&self, region: &Bounds, mask: u32, mut visit: impl FnMut(Key)) {
        for role in [Role::Solid, Role::Trigger] {
            let Ok(()) = self.parts_in(role, region, |_, part| {
                if part.layer & mask != 0 {
                    visit(part.body);
                }
                Ok::<_, Infallible>(())
            });
        }
    }

    /// Visits the parts whose own bounds overlap a region, with their numbers, until `visit` fails.
    #[inline]
    pub(crate) fn parts_in<E>(
        &self,
        role: Role,
        region: &Bounds,
        mut visit: impl FnMut(usize, &Part) -> Result<(), E>,
    ) -> Result<(), E> {
        let index = &self.indices[role as usize];
        let mut offer = |slot: usize| {
            let part = &self.parts[slot];
            if part.bounds.overlaps(region) { visit(slot, part) } else { Ok(()) }
        };
        index.boundless.iter().try_for_each(|&slot| offer(slot))?;
        index.tree.overlapping(region, offer)
    }
}

impl Index {
    fn place(&mut self, slot: usize, part: &mut Part, world_from_body: DAffine3) -> Result<(), ShapeError> {
        let result = part.shape.place(world_from_body * part.body_from_shape);
        let Ok(Some((placed, bounds))) = result else {
            self.forget(slot, part);
            return result.map(drop);
        };
        let is_boundless = bounds == Bounds::EVERYTHING;
        // A leaf that is much too large, after a shape has shrunk, would be visited for nothing.
        let fits = |room: &Bounds| room.contains(&bounds) && bounds.expand(4.0 * LEEWAY).contains(room);
        if !part.leaf.is_some_and(|leaf| fits(self.tree.bounds(leaf))) {
            let leeway = if part.leaf.is_some() { LEEWAY } else { 0.0 };
            self.forget(slot, part);
            part.leaf = (!is_boundless).then(|| self.tree.insert(bounds.expand(leeway), slot));
            self.boundless.extend(is_boundless.then_some(slot));
        }
        (part.placed, part.bounds) = (Some(placed), bounds);
        Ok(())
    }

    fn forget(&mut self, slot: usize, part: &mut Part) {
        match part.leaf.take() {
            Some(leaf) => self.tree.remove(leaf),
            None => self.boundless.retain(|&other| other != slot),
        }
        part.placed = None;
    }
}
