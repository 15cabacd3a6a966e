//! Finds the mouth that a node has moved into, and moves nodes to the other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use glam::{DAffine3, DVec3};
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;

use super::{Link, Wormhole3D};
use crate::engine::convert::{daffine, dvec3, rounded, transform};
use crate::engine::node_hooks::node_hooks;

/// The mouths in the tree, of every world.
static MOUTHS: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
/// So that a step costs nothing more in a game with no wormholes.
static HAS_MOUTHS: AtomicBool = AtomicBool::new(false);

pub(super) fn register(mouth: InstanceId, is_in_tree: bool) {
    let mut mouths = MOUTHS.lock().unwrap_or_else(PoisonError::into_inner);
    mouths.retain(|&known| known != mouth);
    mouths.extend(is_in_tree.then_some(mouth));
    HAS_MOUTHS.store(!mouths.is_empty(), Ordering::Relaxed);
}

#[inline]
pub fn has_mouths() -> bool {
    HAS_MOUTHS.load(Ordering::Relaxed)
}

/// The open mouths of a node's world whose throats pass a test.
#[inline]
pub fn open_links(node: &Gd<Node3D>, is_wanted: impl Fn(&geodesic_optics::Mouth) -> bool) -> Vec<Link> {
    if !has_mouths() {
        return Vec::new();
    }
    let link = |&id: &InstanceId| {
        let entrance = Gd::<Wormhole3D>::try_from_instance_id(id).ok()?;
        let bound = entrance.bind();
        bound.mouth().ok().filter(&is_wanted)?;
        (entrance.is_visible_in_tree() && entrance.get_world_3d() == node.get_world_3d()).then(|| bound.link().ok())?
    };
    MOUTHS.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(link).collect()
}

/// The first open mouth that a straight move goes into, and the fraction of the move that comes before it.
#[inline]
pub fn first_entered(node: &Gd<Node3D>, from: DVec3, to: DVec3) -> Option<(Link, f64)> {
    let links =
        open_links(node, |mouth| mouth.entry(from, to).is_some()).into_iter().filter(|link| link.can_carry(node));
    let entered = links.filter_map(|link| link.mouth_pair.from.entry(from, to).map(|share| (link, share)));
    // Ties go by place, which is the same on every machine.
    let order = |(link, share): &(Link, f64)| (*share, link.mouth_pair.from.center().to_array());
    entered.min_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal))
}

impl Link {
    /// A node would take along a mouth that is under it.
    pub fn can_carry(&self, node: &Gd<Node3D>) -> bool {
        let holds = |mouth: &Gd<Wormhole3D>| mouth.instance_id() == node.instance_id() || node.is_ancestor_of(mouth);
        !holds(&self.entrance) && !holds(&self.exit)
    }

    pub(super) fn carry(&self, mut node: Gd<Node3D>) -> Result<(), &'static str> {
        let pose = daffine(node.get_global_transform());
        if !self.can_carry(&node) {
            return Err("the node is one of the mouths, or holds one");
        }
        if !pose.is_finite() {
            return Err("the node's transform is not finite");
        }
        let turn = self.mouth_pair.turn(pose.translation);
        for name in velocities_of(&node) {
            let velocity = dvec3(node.get(*name).try_to().unwrap_or_default());
            node.set(*name, &rounded((turn * velocity).normalize_or_zero() * velocity.length()).to_variant());
        }
        self.place(node, self.mouth_pair.pose(pose));
        Ok(())
    }

    /// Puts a node in the exit's world at `pose`, and says so. Scripts run meanwhile.
    pub fn place(&self, mut node: Gd<Node3D>, pose: DAffine3) {
        if self.move_to_exit_world(&node) {
            node.set_global_transform(transform(&pose.as_affine3a()));
            self.emit_traversed(&node);
        }
    }

    /// Puts a node in the exit's world. Scripts run meanwhile, and it returns whether they left the node in the tree.
    pub fn move_to_exit_world(&self, node: &Gd<Node3D>) -> bool {
        if node.get_world_3d() != self.exit.get_world_3d()
            && let Some(parent) = self.exit.get_parent()
        {
            (node_hooks().before_world_change)(&node.clone().upcast(), self.exit.get_viewport().as_ref());
            node.clone().reparent(&parent);
        }
        node.is_instance_valid() && node.is_inside_tree()
    }

    pub fn emit_traversed(&self, node: &Gd<Node3D>) {
        node.clone().reset_physics_interpolation();
        if self.entrance.is_instance_valid() {
            self.entrance.signals().traversed().emit(node);
        }
    }
}

fn velocities_of(node: &Gd<Node3D>) -> &'static [&'static str] {
    if node.clone().try_cast::<RigidBody3D>().is_ok() {
        &["linear_velocity", "angular_velocity"]
    } else if node.clone().try_cast::<CharacterBody3D>().is_ok() {
        &["velocity"]
    } else if (node_hooks().is_controller)(&node.clone().upcast()) {
        &["velocity", "move_velocity"]
    } else {
        &[]
    }
}
