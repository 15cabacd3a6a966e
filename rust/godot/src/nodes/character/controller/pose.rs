//! Keeps a character and its node's transform the same. The character's position is the finer, so the node's is taken
//! only when something else has changed it.

use geodesic_character::{Character, InputError};
use glam::{Vec2, Vec3Swizzles};
use godot::prelude::*;

use super::{ControllerState, SharedState};
use crate::engine::convert::{rounded, vec3};
use crate::nodes::character::transform_of;

/// As it was when the two last agreed.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    transform: Option<Transform3D>,
    facing: Vec2,
    /// The node is being moved to the character, so a transform notification is not a teleport.
    pub is_being_set: bool,
}

impl Pose {
    #[inline]
    fn synced(transform: Transform3D, character: &Character) -> Self {
        Self { transform: Some(transform), facing: character.facing(), is_being_set: false }
    }
}

impl ControllerState {
    /// Takes a move or a turn that a script or a parent has made.
    #[inline]
    pub(super) fn follow(&mut self, node: &Node3D) -> Result<(), InputError> {
        self.follow_transform(transform_of(node))
    }

    #[inline]
    pub(super) fn follow_transform(&mut self, now: Transform3D) -> Result<(), InputError> {
        let known = self.pose.transform;
        if known.is_none_or(|known| known.origin != now.origin) {
            self.character.teleport(vec3(now.origin))?;
        }
        if known.is_none_or(|known| known.basis != now.basis) {
            self.character.set_facing(-vec3(now.basis.col_c()).xz());
        }
        self.pose = Pose::synced(now, &self.character);
        Ok(())
    }

    /// Where the node should now be, given where it is.
    #[inline]
    pub(super) fn wanted_transform(&self, now: Transform3D) -> Transform3D {
        if self.character.facing() != self.pose.facing {
            return self.upright_transform(now);
        }
        Transform3D::new(now.basis, rounded(self.character.position()))
    }

    /// The same, keeping only its scale.
    pub(super) fn upright_transform(&self, now: Transform3D) -> Transform3D {
        Transform3D::new(upright(self.character.facing(), now.basis), rounded(self.character.position()))
    }
}

impl SharedState {
    /// Moves the node with `set`, and notes where it went. Under a parent, rounding makes that differ from where it was
    /// sent.
    #[inline]
    pub(super) fn move_node(&self, set: impl FnOnce() -> Transform3D) {
        self.lock().pose.is_being_set = true;
        let now = set();
        let mut core = self.lock();
        core.pose = Pose::synced(now, &core.character);
    }
}

/// A basis with the same scale whose −Z points that way. A length near 1 is taken as 1, so that no error builds up and
/// a facing that came from a basis gives that basis again.
fn upright(facing: Vec2, old: Basis) -> Basis {
    let length = |length: f32| if (length - 1.0).abs() < 1e-4 || !length.is_normal() { 1.0 } else { length };
    let (facing, [x, y, z]) = (facing / length(facing.length()), old.to_cols().map(|axis| length(axis.length())));
    Basis::from_cols(
        Vector3::new(-facing.y, 0.0, facing.x) * x,
        Vector3::UP * y,
        Vector3::new(-facing.x, 0.0, -facing.y) * z,
    )
}
