//! Moves a camera through wormholes.

use geodesic_optics::{Approach, Chart, PortalAxis};
use glam::DVec3;
use godot::classes::{PhysicsBody3D, Viewport};
use godot::prelude::*;

use super::FilmCamera3D;
use crate::captured_nodes::wormhole::{Link, Region, first_entered, has_flat_mouths, open_links};
use crate::engine::convert::{daffine, dvec3};
use crate::nodes::character::KinematicCharacterController3D;

#[derive(Default)]
pub struct WormholeTravel {
    /// Its global and local positions at the last live frame.
    pub last: Option<(DVec3, Vector3)>,
    /// The portal that it is in.
    portal: Option<(InstanceId, PortalAxis)>,
    /// Where it was when that was last looked for.
    before: Option<DVec3>,
}

impl FilmCamera3D {
    /// Carries the camera, if its last move took it through a wormhole. Scripts run meanwhile.
    pub(super) fn cross_wormhole(this: &mut Gd<Self>) {
        let node = this.clone().upcast::<Node3D>();
        let pose = daffine(node.get_global_transform());
        let last = this.bind_mut().wormhole_travel.last.replace((pose.translation, node.get_position()));
        let Some((start, _)) = last.filter(|(_, local)| *local != node.get_position() && this.bind().uses_wormholes)
        else {
            return;
        };
        let link = match Self::portal_at(this, pose.translation) {
            Some((link, axis)) => {
                let is_through = axis.is_past_middle(link.mouth_pair.from.unit_point(pose.translation));
                Some(link).filter(|link| is_through && link.can_carry(&node))
            }
            // One that was in a portal has only left it.
            None => first_entered(&node, [start, pose.translation], |_| true)
                .filter(|(link, share)| link.mouth_pair.from.chart != Chart::Portal || *share > 0.0)
                .map(|(link, _)| link),
        };
        let Some(link) = link.filter(|_| carrier_of(&node).is_none()) else { return };

        let beyond = link.mouth_pair.pose_after(start, pose);
        let portal = this.bind().wormhole_travel.portal.map(|(_, axis)| (link.exit.instance_id(), axis.reversed()));
        link.place(node.clone(), beyond);
        if this.is_instance_valid() && this.is_inside_tree() {
            this.bind_mut().wormhole_travel = WormholeTravel {
                last: Some((dvec3(node.get_global_position()), node.get_position())),
                portal,
                before: None,
            };
        }
    }

    pub(super) fn approach(this: &Gd<Self>, eye: DVec3) -> Approach {
        let portal = Self::portal_at(&mut this.clone(), eye);
        let carrier = (has_flat_mouths() && this.bind().uses_wormholes).then(|| carrier_of(&this.clone().upcast()));
        let center = |body: Gd<PhysicsBody3D>| {
            KinematicCharacterController3D::center_of(&body.clone().upcast())
                .unwrap_or(dvec3(body.get_global_position()))
        };
        Approach {
            portal_plane: portal.map(|(link, axis)| axis.portal_plane(link.mouth_pair.from.unit_point(eye))),
            carrier: carrier.flatten().map(center),
        }
    }

    /// The open portal that holds a point, and the way by which the camera came into it.
    fn portal_at(this: &mut Gd<Self>, point: DVec3) -> Option<(Link, PortalAxis)> {
        let near = open_links(Some(&this.clone().upcast()), Region { center: point, radius: 0.0 }, |is_flat| !is_flat);
        let link =
            near.into_iter().rfind(|it| it.mouth_pair.from.chart == Chart::Portal && it.mouth_pair.from.holds(point));
        let WormholeTravel { portal, before, .. } = &mut this.bind_mut().wormhole_travel;
        let before = before.replace(point);
        *portal = link.as_ref().map(|link| {
            let (id, mouth) = (link.entrance.instance_id(), &link.mouth_pair.from);
            portal.filter(|(known, _)| *known == id).unwrap_or((
                id,
                PortalAxis::entering_at(mouth.unit_point(point), before.map(|it| mouth.unit_point(it))),
            ))
        });
        link.zip(portal.map(|(_, axis)| axis))
    }

    /// Keeps the current cameras at and under `node` showing in the same viewport, once it has moved to `destination`.
    pub fn keep_on_screen(node: &Gd<Node>, destination: Option<&Gd<Viewport>>) {
        if let Ok(mut camera) = node.clone().try_cast::<Self>()
            && camera.is_current()
        {
            let shown_in = camera.bind().viewport();
            camera.bind_mut().display = shown_in.filter(|it| Some(it) != destination).map(|it| it.instance_id());
        }
        let stays_in_viewport = |child: &Gd<Node>| child.clone().try_cast::<Viewport>().is_err();
        node.get_children()
            .iter_shared()
            .filter(stays_in_viewport)
            .for_each(|child| Self::keep_on_screen(&child, destination));
    }
}

/// The body that it is under. Such a camera goes through with the body, or not at all.
fn carrier_of(camera: &Gd<Node3D>) -> Option<Gd<PhysicsBody3D>> {
    std::iter::successors(camera.get_parent_node_3d(), |node| node.get_parent_node_3d())
        .find_map(|node| node.try_cast().ok())
}
