//! Takes a character through a wormhole.

use geodesic_character::{Character, NearPortals, StepContext, WormholeCrossing};
use geodesic_collision::Portal;
use glam::{DVec3, Vec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;

use super::queries::QueryContext;
use super::{ControllerState, KinematicCharacterController3D};
use crate::captured_nodes::wormhole::{Link, Region, first_entered, has_flat_mouths, open_links};
use crate::engine::error::AnyError;

/// How far beyond a step's region a flat mouth may matter to it, in metres.
const MOUTH_MARGIN: f64 = 2.0;

/// Those that a step may reach.
pub(super) struct FlatMouths {
    pub portals: NearPortals,
    /// By the portals' indices.
    links: Vec<(Link, Portal)>,
}

impl FlatMouths {
    #[inline]
    pub fn near(context: &QueryContext, step_context: &StepContext, character: &Character) -> Option<Box<Self>> {
        let (node, bounds) =
            has_flat_mouths().then(|| (context.node.clone().upcast(), step_context.region(character)))?;
        let region = Region {
            center: bounds.min.midpoint(bounds.max),
            radius: bounds.min.distance(bounds.max) / 2.0 + MOUTH_MARGIN,
        };
        let links = open_links(Some(&node), region, |is_flat| is_flat).into_iter().filter(|link| link.can_carry(&node));
        let links: Vec<_> = links.filter_map(|link| link.portal().map(|portal| (link, portal))).collect();
        let portals = step_context.near_portals(character, &links.iter().map(|it| it.1).collect::<Vec<_>>());
        (!portals.is_empty()).then(|| Box::new(Self { portals, links }))
    }
}

impl KinematicCharacterController3D {
    /// The sphere that a straight move of its middle would take it through, and the fraction of the move before that.
    #[inline]
    pub(super) fn entered_sphere(this: &Gd<Self>, way: [DVec3; 2]) -> Option<(Link, f64)> {
        // A terrain's script may have freed it.
        first_entered(&this.is_instance_valid().then(|| this.clone().upcast())?, way, |is_flat| !is_flat)
    }

    /// After a step from `start`, where its centre was. Without a crossing, its floor may still have taken it into a
    /// throat. Returns the link that it went through. Scripts may run meanwhile.
    pub(super) fn cross_wormhole(
        this: &Gd<Self>,
        context: &QueryContext,
        (start, crossing): (DVec3, Option<WormholeCrossing>),
        flat_mouths: Option<Box<FlatMouths>>,
    ) -> Result<Option<Link>, AnyError> {
        let (mut character, settings) = context.core.read(&context.node);
        let link = if let Some((index, mut all)) = crossing.and_then(|it| it.portal).zip(flat_mouths) {
            let (link, portal) = all.links.swap_remove(index);
            character.go_through(&portal, &settings)?;
            link
        } else {
            let (center, half_height) = (character.center(&settings), character.height(&settings) / 2.0);
            let way = crossing.map_or([start, center], |crossing| crossing.segment);
            let Some((link, share)) = Self::entered_sphere(this, way) else { return Ok(None) };
            let arrival =
                link.mouth_pair.walk(way, share, half_height, character.is_on_floor() && character.up() == Vec3::Y);
            let feet = arrival.middle - (center - character.position());
            character.teleport_rotated(feet, arrival.velocity_turn, arrival.heading_turn)?;
            link
        };
        if link.changes_world() {
            character.allow_default_ground();
        }
        if !link.move_to_exit_world(&this.clone().upcast()) {
            return Ok(None);
        }
        let context = QueryContext::of(this)?;
        context.core.lock().character = character;
        context.show(
            &mut context.node.clone(),
            context.node.get_global_transform(),
            ControllerState::upright_transform,
        )?;
        // The engine would take the jump of a kinematic body for a velocity, and throw whatever touches it.
        let (mut server, body) = (PhysicsServer3D::singleton(), context.node.get_rid());
        if server.body_get_mode(body) == BodyMode::KINEMATIC {
            server.body_set_mode(body, BodyMode::STATIC);
            server.body_set_state(body, BodyState::TRANSFORM, &context.node.get_global_transform().to_variant());
            server.body_set_mode(body, BodyMode::KINEMATIC);
        }
        Ok(Some(link))
    }
}
