//! Takes a character through a wormhole.

use geodesic_character::{Character, Settings, WormholeCrossing};
use glam::DVec3;
use godot::prelude::*;

use super::KinematicCharacterController3D;
use super::queries::QueryContext;
use crate::captured_nodes::wormhole::{Link, first_entered, has_mouths};
use crate::engine::error::AnyError;

impl KinematicCharacterController3D {
    /// The mouth that a straight move of its middle would take it through, and the fraction of the move before that.
    #[inline]
    pub(super) fn entered_mouth(this: &Gd<Self>, from: DVec3, to: DVec3) -> Option<(Link, f64)> {
        // A terrain's script may have freed it.
        let node = (has_mouths() && this.is_instance_valid()).then(|| this.clone().upcast::<Node3D>())?;
        first_entered(&node, from, to).filter(|_| this.bind().uses_wormholes)
    }

    /// After a step from `start`, where its feet were. Without a crossing, its floor may still have taken it into a
    /// throat. Returns the link that it went through. Scripts may run meanwhile.
    #[inline]
    pub(super) fn cross_wormhole(
        this: &Gd<Self>,
        context: &mut QueryContext,
        (start, crossing): (DVec3, Option<WormholeCrossing>),
        (character, settings): (&Character, &Settings),
    ) -> Result<Option<Link>, AnyError> {
        let lift = DVec3::Y * (character.height(settings) / 2.0);
        let way = crossing.map_or([start + lift, character.position() + lift], |crossing| crossing.segment);
        let Some((link, share)) = Self::entered_mouth(this, way[0], way[1]) else { return Ok(None) };
        let arrival = link.mouth_pair.walk(way, share, lift.y, character.is_on_floor());
        let mut character = *character;
        character.teleport_rotated(arrival.middle - lift, arrival.velocity_turn, arrival.heading_turn)?;
        if link.changes_world() {
            character.allow_default_ground();
        }
        if !link.move_to_exit_world(&context.node) {
            return Ok(None);
        }
        let mut core = context.core.lock();
        core.character = character;
        let wanted = core.upright_transform(context.node.get_global_transform());
        drop(core);
        context.core.move_node(|| {
            context.node.set_global_transform(wanted);
            context.node.get_global_transform()
        });
        this.clone().bind_mut().sync_bodies();
        QueryContext::of(this)?.scene.borrow_mut()?.follow_carried(this.instance_id());
        Ok(Some(link))
    }
}
