//! Queries in front of flat portals. Each is made three times: here without the wall behind the entrance, against the
//! entrance's tunnel, and beyond the exit.

use glam::DVec3;

use super::{BuiltInQueries, Cast, ShapeFilter};
use crate::convex::Convex;
use crate::{BodyKey, Capsule, Contact, Doorway, Frame, Hit, MotionType, NearPortal, SpatialQueries, World};

/// How far a tunnel reaches past a capsule whose centre is in the doorway, in metres. Probes for a step end in it.
const TUNNEL_MARGIN: f64 = 0.5;

impl<'a> BuiltInQueries<'a> {
    #[cold]
    pub(super) fn cast_through_portals(&mut self, cast: &Cast) -> Option<Hit> {
        let Cast { capsule, motion, start_inside } = *cast;
        let open = self.open_portals([capsule.center(), capsule.center() + motion]);
        let mut first = self.cast_interval(cast, (0.0, 1.0), &is_on_this_side(self.terrains.world, open.clone()));
        let mut offer = |hit: Option<Hit>| {
            first = first.into_iter().chain(hit).min_by(|a, b| a.fraction.total_cmp(&b.fraction));
        };
        for (near, entrance) in open {
            for triangle in entrance.tunnel(tunnel_depth(&capsule)) {
                offer(triangle.sweep(&capsule, motion, 1.0, start_inside).map(|(fraction, normal)| {
                    let point = triangle.contact_point(&capsule.moved(motion * fraction), normal);
                    Hit { fraction, normal, point, body: BodyKey::NONE }
                }));
            }
            self.beyond(near, |this, exit| {
                offer(this.cast_interval(cast, (0.0, 1.0), &is_in_front_of(this.terrains.world, exit)));
            });
        }
        first
    }

    #[cold]
    pub(super) fn overlap_through_portals(&mut self, capsule: &Capsule, visit: &mut dyn FnMut(Contact)) {
        let open = self.open_portals([capsule.center(); 2]);
        self.contacts(capsule, &is_on_this_side(self.terrains.world, open.clone()), &mut *visit);
        for (near, entrance) in open {
            for (depth, normal) in entrance.tunnel(tunnel_depth(capsule)).filter_map(|it| it.contact(capsule)) {
                visit(Contact { depth, normal, body: BodyKey::NONE });
            }
            self.beyond(near, |this, exit| {
                this.contacts(capsule, &is_in_front_of(this.terrains.world, exit), &mut *visit)
            });
        }
    }

    /// Those whose outlines surround one of two points, each with its entrance in the queries' frame.
    fn open_portals(&self, points: [DVec3; 2]) -> impl Iterator<Item = (&'a NearPortal, Doorway)> + Clone + use<'a> {
        let frame = self.frame.unwrap_or(Frame::IDENTITY);
        let all = self.portals.iter().map(move |near| (near, near.portal.entrance.in_frame(&frame)));
        all.filter(move |(_, it)| points.iter().any(|&point| it.surrounds(it.frame.to_local(point))))
    }

    /// Runs a query in the space beyond a portal. It gets the exit, in the queries' frame.
    fn beyond(&mut self, near: &NearPortal, query: impl FnOnce(&mut Self, Doorway)) {
        if near.portal.is_exit_in_same_world {
            let (own, beyond) = (self.frame, near.beyond.then(&self.frame.unwrap_or(Frame::IDENTITY)));
            self.use_frame(Some(beyond));
            query(self, near.portal.exit.in_frame(&beyond));
            self.use_frame(own);
        }
    }
}

fn tunnel_depth(capsule: &Capsule) -> f64 {
    capsule.length * 0.5 + capsule.radius + TUNNEL_MARGIN
}

fn is_on_this_side<'a>(
    world: &'a World,
    open: impl Iterator<Item = (&'a NearPortal, Doorway)> + Clone,
) -> impl ShapeFilter {
    move |convex: &dyn Convex, capsule: &Capsule, body| {
        open.clone().map(|(_, entrance)| entrance.contact(convex, capsule)).all(|contact| {
            !contact.is_within_outline || !contact.is_wall && (!contact.is_behind || can_go_through(world, body))
        })
    }
}

fn is_in_front_of(world: &World, exit: Doorway) -> impl ShapeFilter {
    move |convex: &dyn Convex, capsule: &Capsule, body| {
        let contact = exit.contact(convex, capsule);
        !contact.is_wall && (!contact.is_behind || contact.is_within_outline && can_go_through(world, body))
    }
}

/// Such a body may be half through, and is then solid on both sides.
fn can_go_through(world: &World, body: BodyKey) -> bool {
    matches!(world.motion_type(body), MotionType::Dynamic | MotionType::Character)
}
