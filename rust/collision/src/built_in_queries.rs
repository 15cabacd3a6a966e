//! The back end that needs no physics engine.

use std::convert::Infallible;

use glam::DVec3;

use crate::field::Crowded;
use crate::nearby::{MayCut, SolidAt};
use crate::piece::{Inside, Piece};
use crate::shape::Placed;
use crate::world::Part;
use crate::{Bounds, Capsule, Contact, Hit, Key, Land, LeaveOut, Mobility, Nearby, Platform, Role, SpatialQueries};

/// A ray is a ball this small, which no crack between triangles lets through.
const RAY_RADIUS: f64 = 1e-5;
/// A cast is not cut into lengths below this, in metres.
const SHORTEST_CUT: f64 = 0.5;
/// Nor, for the sake of a surface that must be sampled, into shares below this.
const LEAST_SAMPLED_SHARE: f64 = 1.0 / 256.0;

/// What one character meets.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// The layers of bodies and areas.
    pub mask: u32,
    /// Its own body.
    pub own: Key,
    /// Whether there is ground below Y = 0 in a world with no terrain.
    pub default_ground: bool,
    /// Its radius, which sets how finely a surface with no triangles is sampled.
    pub radius: f64,
}

impl Filter {
    #[inline]
    fn meets(&self, part: &Part, left_out: LeaveOut) -> bool {
        part.layer & self.mask != 0 && part.body != self.own && !left_out.covers(part.body, part.mobility)
    }
}

pub struct BuiltIn<'a> {
    land: Land<'a>,
    filter: Filter,
    left_out: LeaveOut,
    /// The greatest power of two that is at most two thirds of the radius.
    pitch: f64,
    nearby: &'a mut Nearby,
}

#[derive(Clone, Copy)]
struct Cast {
    capsule: Capsule,
    motion: DVec3,
    inside: Inside,
}

impl<'a> BuiltIn<'a> {
    pub fn new(land: Land<'a>, filter: Filter, nearby: &'a mut Nearby) -> Self {
        nearby.clear();
        const EXPONENT: u64 = 0x7ff << 52;
        let pitch = f64::from_bits((filter.radius.max(1e-3) / 1.5).to_bits() & EXPONENT);
        Self { land, filter, left_out: LeaveOut::Nothing, pitch, nearby }
    }

    #[inline]
    fn gather(&mut self, region: &Bounds, cut: MayCut) -> Result<(), Crowded> {
        if self.nearby.region.contains(region) { Ok(()) } else { self.gather_anew(region, cut) }
    }

    fn gather_anew(&mut self, region: &Bounds, cut: MayCut) -> Result<(), Crowded> {
        let Self { land, filter, left_out, pitch, ref mut nearby } = *self;
        nearby.clear();
        if left_out != LeaveOut::Terrain {
            nearby.add_land(land, left_out, region, pitch, cut)?;
            if filter.default_ground && land.is_empty() {
                nearby.solids.push(SolidAt::DefaultGround);
            }
        }
        land.world.parts_in(Role::Solid, region, |slot, part| {
            if filter.meets(part, left_out) { nearby.add_part(slot, part, region, cut) } else { Ok(()) }
        })?;
        nearby.region = *region;
        Ok(())
    }

    /// Halves a stretch of a motion until few pieces are near each part, and gives the first hit along it.
    #[inline]
    fn along(&mut self, cast: &Cast, (start, end): (f64, f64)) -> Option<Hit> {
        let motion = cast.motion * (end - start);
        let for_pieces = motion.length_squared() > SHORTEST_CUT * SHORTEST_CUT;
        let cut = MayCut { for_pieces, for_samples: for_pieces && end - start > LEAST_SAMPLED_SHARE };
        match self.gather(&cast.capsule.moved(cast.motion * start).bounds().swept(motion).expand(1e-6), cut) {
            Ok(()) => self.first_hit(cast, end),
            Err(Crowded) => {
                let middle = (start + end) * 0.5;
                self.along(cast, (start, middle)).or_else(|| self.along(cast, (middle, end)))
            }
        }
    }

    fn first_hit(&self, cast: &Cast, mut limit: f64) -> Option<Hit> {
        let mut first: Option<(Hit, &dyn Piece)> = None;
        let Cast { capsule, motion, inside } = cast;
        // Ties go by content, since pieces come in no fixed order.
        let rank = |hit: &Hit| (hit.fraction, -hit.normal.y, hit.normal.x, hit.normal.z, hit.body);
        let mut offer = |(fraction, normal), body, piece| {
            let hit = Hit { fraction, normal, point: DVec3::ZERO, body };
            if first.is_none_or(|(first, _)| rank(&hit) < rank(&first)) {
                first = Some((hit, piece));
            }
            fraction
        };
        for triangle in self.nearby.triangles(capsule, *motion) {
            if let Some(found) = triangle.sweep(capsule, *motion, limit, *inside) {
                limit = offer(found, triangle.body, triangle as &dyn Piece);
            }
        }
        for (solid, body) in self.nearby.solids.iter().filter_map(|solid| solid.get(self.land.world)) {
            if let Some(found) = solid.sweep(capsule, *motion, limit, *inside) {
                limit = offer(found, body, solid);
            }
        }
        first.map(|(hit, piece)| Hit {
            point: piece.touch_point(&capsule.moved(motion * hit.fraction), hit.normal),
            ..hit
        })
    }
}

impl SpatialQueries for BuiltIn<'_> {
    const ARE_CASTS_EXACT: bool = true;

    #[inline]
    fn skin(&self) -> f64 {
        0.002
    }

    #[inline]
    fn focus(&mut self, capsule: &Capsule, region: &Bounds) {
        // If it is crowded, each query gathers its own smaller region.
        if self.gather_anew(region, MayCut { for_pieces: true, for_samples: true }).is_ok() {
            self.nearby.put_up_fences(capsule.low);
        }
    }

    fn leave_out(&mut self, what: LeaveOut) {
        self.left_out = what;
        self.nearby.clear();
    }

    #[inline]
    fn use_default_ground(&mut self, is_used: bool) {
        if std::mem::replace(&mut self.filter.default_ground, is_used) != is_used {
            self.nearby.clear();
        }
    }

    fn cast_capsule(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        self.along(&Cast { capsule: *capsule, motion, inside: Inside::Stops }, (0.0, 1.0))
    }

    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.along(&Cast { capsule: Capsule::ball(from, RAY_RADIUS), motion, inside: Inside::Passes }, (0.0, 1.0))
    }

    fn overlap(&mut self, capsule: &Capsule, mut visit: impl FnMut(Contact)) {
        self.gather(&capsule.bounds(), MayCut::default()).ok();
        for triangle in self.nearby.triangles(capsule, DVec3::ZERO) {
            if let Some((depth, normal)) = triangle.contact(capsule) {
                visit(Contact { depth, normal, body: triangle.body });
            }
        }
        for (solid, body) in self.nearby.solids.iter().filter_map(|solid| solid.get(self.land.world)) {
            if let Some((depth, normal)) = solid.contact(capsule) {
                visit(Contact { depth, normal, body });
            }
        }
    }

    /// Never downwards, where a mesh rests on the floor.
    fn way_out_of_mesh(&mut self, point: DVec3) -> Option<DVec3> {
        let region = Capsule::ball(point, 0.0).bounds();
        if self.nearby.region.contains(&region) && !self.nearby.has_meshes {
            return None;
        }
        let (rank, mut shortest) = (|way: DVec3| (way.length_squared(), way.to_array()), None);
        let Ok(()) = self.land.world.parts_in(Role::Solid, &region, |_, part| {
            if let Some(Placed::Mesh(mesh)) = &part.placed
                && self.filter.meets(part, self.left_out)
            {
                shortest = mesh.ways_out(point).into_iter().flatten().chain(shortest).fold(None, |best, way| {
                    let is_down = way.y < -0.7 * way.length();
                    if is_down || best.is_some_and(|best| rank(best) <= rank(way)) { best } else { Some(way) }
                });
            }
            Ok::<_, Infallible>(())
        });
        shortest
    }

    fn triggers(&mut self, capsule: &Capsule, mut visit: impl FnMut(Key)) {
        let (world, region, mask, nearby) = (self.land.world, capsule.bounds(), self.filter.mask, &mut *self.nearby);
        let touches = |piece: &dyn Piece| piece.gap(capsule).is_none_or(|gap| gap.distance < capsule.radius);
        let found = world.parts_in(Role::Trigger, &region, |slot, part| {
            if part.layer & mask != 0 {
                nearby.clear();
                nearby.add_part(slot, part, &region, MayCut::default())?;
                let mut solids = nearby.solids.iter().filter_map(|solid| solid.get(world));
                if solids.any(|(solid, _)| touches(solid))
                    || nearby.triangles(capsule, DVec3::ZERO).any(|it| touches(it))
                {
                    visit(part.body);
                }
            }
            Ok::<_, Crowded>(())
        });
        debug_assert!(found.is_ok(), "only a query that may be cut is crowded");
    }

    #[inline]
    fn platform(&mut self, body: Key) -> Option<Platform> {
        self.land.world.platform(body)
    }

    #[inline]
    fn mobility(&self, body: Key) -> Mobility {
        self.land.world.mobility(body)
    }
}
