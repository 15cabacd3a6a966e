//! Takes a character through a wormhole.

use geodesic_character::{Character, Settings};
use glam::DVec3;
use godot::prelude::*;

use super::KinematicCharacterController3D;
use super::asking::Asker;
use crate::character::Fault;
use crate::optics::wormhole::{Link, first_entered};

impl KinematicCharacterController3D {
    /// After a step from `start`, where its feet were. Returns the link that it went through. Scripts may run meanwhile.
    #[inline]
    pub(super) fn pass(
        this: &Gd<Self>,
        asker: &mut Asker,
        start: DVec3,
        (character, settings): (&Character, &Settings),
    ) -> Result<Option<Link>, Fault> {
        let lift = DVec3::Y * (character.height(settings) / 2.0);
        let way = [start + lift, character.position() + lift];
        let Some((link, share)) = first_entered(&asker.node, way[0], way[1]).filter(|_| this.bind().uses_wormholes)
        else {
            return Ok(None);
        };
        let arrival = link.passage.walk(way, share, lift.y, character.is_on_floor());
        let mut character = *character;
        character.carry(arrival.middle - lift, arrival.velocity_turn, arrival.heading_turn)?;
        if !link.adopt(&asker.node) {
            return Ok(None);
        }
        let mut core = asker.core.lock();
        core.character = character;
        let wanted = core.upright_transform(asker.node.get_global_transform());
        drop(core);
        asker.core.move_node(|| {
            asker.node.set_global_transform(wanted);
            asker.node.get_global_transform()
        });
        this.clone().bind_mut().stand_in();
        Asker::of(this)?.level.open()?.follow_carried(this.instance_id());
        Ok(Some(link))
    }
}
