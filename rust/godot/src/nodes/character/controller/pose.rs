//! Keeps a character and its node the same. The character's position is the finer, so the node's is taken only when
//! something else has changed it.

use geodesic_character::{Character, InputError, Settings};
use glam::{DVec3, Vec3};
use godot::classes::CharacterBody3D;
use godot::prelude::*;

use super::queries::QueryContext;
use super::{ControllerState, SharedState};
use crate::engine::convert::{dvec3, rounded, vec3, vector3};
use crate::engine::error::ErrorMessage;
use crate::nodes::character::transform_of;

/// As it was when the two last agreed.
#[derive(Clone, Copy)]
pub struct Pose {
    transform: Option<Transform3D>,
    facing: Vec3,
    /// The up direction that the node was last turned to.
    up: Vec3,
    /// From the node's origin to the feet.
    offset: DVec3,
    /// `CharacterBody3D`'s own copy of the velocity.
    velocity: Vector3,
    /// The node is being moved to the character, so a transform notification is not a teleport.
    is_being_set: bool,
}

impl Default for Pose {
    fn default() -> Self {
        let (transform, facing, offset, velocity, is_being_set) = Default::default();
        Self { transform, facing, up: Vec3::Y, offset, velocity, is_being_set }
    }
}

impl ControllerState {
    /// Takes whatever a script or a parent has changed in the node. Returns the node's transform.
    #[inline]
    pub(super) fn follow(&mut self, node: &CharacterBody3D) -> Result<Transform3D, InputError> {
        self.settings.collision_layer = node.get_collision_layer();
        self.follow_velocity(node);
        self.follow_place(node, transform_of(node))
    }

    /// The part of that which every step needs. Each call of the engine takes about a thirtieth of a step.
    #[inline]
    pub(super) fn follow_place(&mut self, node: &CharacterBody3D, now: Transform3D) -> Result<Transform3D, InputError> {
        self.settings.collision_mask = node.get_collision_mask();
        self.fit_capsule(now.basis);
        self.follow_transform(now).map(|()| now)
    }

    /// A script that knows the node only as a `CharacterBody3D` calls that class's methods, which use its own copy.
    #[inline]
    pub(super) fn follow_velocity(&mut self, node: &CharacterBody3D) {
        let velocity = node.get_velocity();
        if std::mem::replace(&mut self.pose.velocity, velocity) != velocity {
            self.character.set_velocity(vec3(velocity)).ok();
        }
    }

    /// Whether something other than the character has moved the node, while others can meet it.
    pub(super) fn has_been_moved(&self, node: impl FnOnce() -> Gd<CharacterBody3D>) -> bool {
        !self.pose.is_being_set
            && self.settings.collision_layer != 0
            && self.pose.transform != Some(transform_of(&node()))
    }

    #[inline]
    pub(super) fn show_velocity(&mut self, node: &mut CharacterBody3D) {
        let velocity = vector3(self.character.velocity());
        if std::mem::replace(&mut self.pose.velocity, velocity) != velocity {
            node.set_velocity(velocity);
        }
    }

    #[inline]
    pub(super) fn follow_transform(&mut self, now: Transform3D) -> Result<(), InputError> {
        let (known, offset) = (self.pose.transform, self.feet_offset(now.basis));
        // Once it has stepped, the capsule stays where it is when its shape or the node's rotation changes.
        if known.is_none_or(|known| known.origin != now.origin)
            || offset != self.pose.offset && self.character.is_placed()
        {
            self.character.teleport((dvec3(now.origin) + offset).as_vec3())?;
        }
        if known.is_none_or(|known| known.basis != now.basis) {
            self.character.set_facing(-vec3(now.basis.col_c()));
        }
        self.note_pose(now);
        Ok(())
    }

    pub(super) fn set_up_direction(&mut self, direction: Vec3) -> Result<(), InputError> {
        let was_placed = self.character.is_placed();
        self.character.set_up(direction, &self.settings)?;
        if let Some(now) = self.pose.transform {
            if self.character.is_sliding() || was_placed {
                self.character.set_facing(-vec3(now.basis.col_c()));
            }
            if was_placed {
                self.follow_transform(now)?;
            }
            self.note_pose(now);
        }
        Ok(())
    }

    /// Where the node should now be, given where it is. As in Godot, `move_and_slide` does not tilt it.
    #[inline]
    pub(super) fn wanted_transform(&mut self, now: Transform3D) -> Transform3D {
        if self.character.facing() != self.pose.facing
            || self.character.up() != self.pose.up && !self.character.is_sliding()
        {
            return self.upright_transform(now);
        }
        self.transform_with(now.basis)
    }

    /// The same, keeping only its scale.
    pub(super) fn upright_transform(&mut self, now: Transform3D) -> Transform3D {
        let up = self.character.up();
        let is_upside_down = self.character.is_sliding() && vec3(now.basis.col_b()).dot(up) < 0.0;
        self.pose.up = if is_upside_down { -up } else { up };
        self.transform_with(upright(self.character.facing(), self.pose.up, now.basis))
    }

    #[inline]
    fn transform_with(&self, basis: Basis) -> Transform3D {
        Transform3D::new(basis, rounded(self.character.position() - self.feet_offset(basis)))
    }

    #[inline]
    fn note_pose(&mut self, now: Transform3D) {
        (self.pose.transform, self.pose.facing, self.pose.offset) =
            (Some(now), self.character.facing(), self.feet_offset(now.basis));
    }
}

impl SharedState {
    /// Moves the node with `set`, which returns where it went. Under a parent, rounding makes that differ from where it
    /// was sent.
    #[inline]
    pub(super) fn move_node(&self, node: &mut CharacterBody3D, set: impl FnOnce(&mut CharacterBody3D) -> Transform3D) {
        let mut core = self.lock();
        core.pose.is_being_set = true;
        // The notification would borrow the node, which takes as long as the rest of a step.
        let is_muted = core.has_asked_for_notifications;
        drop(core);
        if is_muted {
            node.set_notify_local_transform(false);
        }
        let now = set(node);
        if is_muted {
            node.set_notify_local_transform(true);
        }
        let mut core = self.lock();
        core.pose.is_being_set = false;
        core.note_pose(now);
    }

    /// From a place that a step would refuse, it gives the last that was good.
    pub(super) fn read(&self, node: &CharacterBody3D) -> (Character, Settings) {
        let mut core = self.lock();
        core.follow(node).ok();
        (core.character, core.settings)
    }
}

/// Chooses a node's transform from its character and the transform that it has.
pub(super) type Placing = fn(&mut ControllerState, Transform3D) -> Transform3D;

impl QueryContext {
    /// Brings the node, and the capsule that others meet, to the character. `before` is the node's transform.
    #[inline]
    pub(super) fn show(
        &self,
        node: &mut CharacterBody3D,
        before: Transform3D,
        placing: Placing,
    ) -> Result<(), ErrorMessage> {
        self.place(node, before, placing, false)
    }

    /// `is_stale` says that the node may not be at `before`.
    #[inline]
    pub(super) fn place(
        &self,
        node: &mut CharacterBody3D,
        before: Transform3D,
        placing: Placing,
        is_stale: bool,
    ) -> Result<(), ErrorMessage> {
        let mut core = self.core.lock();
        let wanted = placing(&mut core, before);
        core.show_capsule(&self.node, wanted.basis);
        if is_stale || core.character.is_sliding() {
            core.show_velocity(node);
        }
        let published = (is_stale || core.settings.collision_layer != 0).then(|| (core.character, core.settings));
        drop(core);
        if is_stale || wanted != before {
            self.core.move_node(node, |node| {
                node.set_global_transform(wanted);
                node.get_global_transform()
            });
        }
        let mut scene = self.scene.borrow_mut()?;
        scene.follow_carried(self.node.instance_id_unchecked());
        if let Some((character, settings)) = published {
            scene.set_character_capsules(&self.node, &settings, &[character]);
        }
        Ok(())
    }
}

/// A basis with the same scale whose −Z points that way. A length near 1 is taken as 1, so that no error builds up and
/// a facing that came from a basis gives that basis again.
fn upright(facing: Vec3, up: Vec3, old: Basis) -> Basis {
    let (back, [x, y, z]) =
        (-facing / tidy_length(facing.length()) + 0.0, old.to_cols().map(|axis| tidy_length(axis.length())));
    Basis::from_cols(vector3(up.cross(back) * x + 0.0), vector3(up * y), vector3(back * z))
}

pub(super) fn tidy_length(length: f32) -> f32 {
    if (length - 1.0).abs() < 1e-4 || !length.is_normal() { 1.0 } else { length }
}
