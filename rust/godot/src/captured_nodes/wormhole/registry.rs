//! The mouths in the tree, and which of them a node is near or has moved into.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use godot::prelude::*;

use super::{Link, Wormhole3D};
use crate::engine::convert::dvec3;

/// A mouth of any world, with what is needed to pass over it without borrowing it.
struct Entry {
    id: InstanceId,
    /// Of a local sphere round its throat.
    radius: f32,
    is_flat: bool,
}

static MOUTHS: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
/// So that a step costs nothing more in a game with no wormholes. The second is for flat mouths.
static HAS_MOUTHS: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

/// A sphere in which mouths are looked for.
#[derive(Clone, Copy)]
pub struct Region {
    pub center: DVec3,
    pub radius: f64,
}

impl Region {
    pub const EVERYWHERE: Self = Self { center: DVec3::ZERO, radius: f64::INFINITY };
}

fn mouths() -> MutexGuard<'static, Vec<Entry>> {
    MOUTHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A mouth that is in the tree has a radius, and is flat or not.
pub(super) fn register(id: InstanceId, shape: Option<(f32, bool)>) {
    let mut mouths = mouths();
    mouths.retain(|known| known.id != id);
    mouths.extend(shape.map(|(radius, is_flat)| Entry { id, radius, is_flat }));
    for is_flat in [false, true] {
        HAS_MOUTHS[usize::from(is_flat)].store(mouths.iter().any(|it| it.is_flat == is_flat), Ordering::Relaxed);
    }
}

#[inline]
pub fn has_spherical_mouths() -> bool {
    HAS_MOUTHS[0].load(Ordering::Relaxed)
}

#[inline]
pub fn has_flat_mouths() -> bool {
    HAS_MOUTHS[1].load(Ordering::Relaxed)
}

/// The open mouths that may reach into a region, of a node's world or of all. `is_wanted` is asked whether flat ones
/// are wanted, and spheres.
pub fn open_links(node: Option<&Gd<Node3D>>, region: Region, is_wanted: impl Fn(bool) -> bool) -> Vec<Link> {
    let link = |entry: &Entry| {
        let entrance = Gd::<Wormhole3D>::try_from_instance_id(entry.id).ok()?;
        let place = entrance.get_global_transform();
        let scale = place.basis.rows.iter().map(|row| row.length_squared()).sum::<f32>().sqrt();
        let is_near = dvec3(place.origin).distance(region.center) <= region.radius + f64::from(entry.radius * scale);
        let is_here = || node.is_none_or(|node| entrance.get_world_3d() == node.get_world_3d());
        (is_near && entrance.is_visible_in_tree() && is_here()).then(|| entrance.bind().link().ok())?
    };
    mouths().iter().filter(|entry| is_wanted(entry.is_flat)).filter_map(link).collect()
}

/// The first open mouth that a straight move goes into, and the fraction of the move that comes before it.
pub fn first_entered(
    node: &Gd<Node3D>,
    [from, to]: [DVec3; 2],
    is_wanted: impl Fn(bool) -> bool,
) -> Option<(Link, f64)> {
    let links = open_links(Some(node), Region { center: from, radius: from.distance(to) }, is_wanted).into_iter();
    let entered = links.filter_map(|link| link.mouth_pair.from.entry(from, to).map(|share| (link, share)));
    // Ties go by place, which is the same on every machine.
    let order = |(link, share): &(Link, f64)| (*share, link.mouth_pair.from.center().to_array());
    let usable = entered.filter(|(link, _)| link.can_carry(node));
    usable.min_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal))
}
