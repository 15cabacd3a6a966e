//! The back end that needs no physics engine.

mod portals;

use std::convert::Infallible;

use glam::DVec3;

use crate::convex::{Convex, StartInside};
use crate::heightfield::TooManyShapes;
use crate::query_cache::{MaySplit, PrimitiveRef};
use crate::shape::TransformedShape;
use crate::terrain_collider::TerrainSurface;
use crate::world::Collider;
use crate::{
    BodyKey, BodyRole, Bounds, Capsule, Contact, Exclude, Frame, Hit, MotionType, NearPortal, Platform, QueryCache,
    Rest, SpatialQueries, Terrains,
};

/// A ray is cast as a sphere this small, so that it cannot pass through a crack between triangles.
const RAY_RADIUS: f64 = 1e-5;
/// A cast is not split into lengths below this, in metres.
const MIN_SPLIT_LENGTH: f64 = 0.5;
/// A surface that must be sampled does not split a cast into fractions below this.
const MIN_SAMPLED_FRACTION: f64 = 1.0 / 256.0;

/// What one character collides with.
#[derive(Clone, Copy, Debug)]
pub struct QueryFilter {
    /// The layers of bodies and areas.
    pub mask: u32,
    /// Its own body.
    pub own_body: BodyKey,
    /// Whether there is ground below Y = 0 in a world with no terrain.
    pub default_ground: bool,
    /// The character's radius, which sets how finely a surface with no triangles is sampled.
    pub radius: f64,
}

impl QueryFilter {
    #[inline]
    fn accepts(&self, collider: &Collider, excluded: Exclude, is_exception: Option<&dyn Fn(BodyKey) -> bool>) -> bool {
        collider.layer & self.mask != 0
            && collider.body != self.own_body
            && !excluded.contains(collider.body, collider.motion_type)
            && !is_exception.is_some_and(|is_exception| is_exception(collider.body))
    }
}

pub struct BuiltInQueries<'a> {
    terrains: Terrains<'a>,
    filter: QueryFilter,
    excluded: Exclude,
    /// The greatest power of two that is at most two thirds of the radius.
    sample_spacing: f64,
    query_cache: &'a mut QueryCache,
    frame: Option<Frame>,
    is_exception: Option<&'a dyn Fn(BodyKey) -> bool>,
    portals: &'a [NearPortal],
}

/// Says whether a shape counts, given the capsule that touches it.
trait ShapeFilter: Fn(&dyn Convex, &Capsule, BodyKey) -> bool {}

impl<F: Fn(&dyn Convex, &Capsule, BodyKey) -> bool> ShapeFilter for F {}

#[derive(Clone, Copy)]
struct Cast {
    capsule: Capsule,
    motion: DVec3,
    start_inside: StartInside,
}

impl<'a> BuiltInQueries<'a> {
    #[inline]
    pub fn new(terrains: Terrains<'a>, filter: QueryFilter, query_cache: &'a mut QueryCache) -> Self {
        query_cache.clear();
        const EXPONENT: u64 = 0x7ff << 52;
        let sample_spacing = f64::from_bits((filter.radius.max(1e-3) / 1.5).to_bits() & EXPONENT);
        let (frame, is_exception, portals) = Default::default();
        Self { terrains, filter, excluded: Exclude::Nothing, sample_spacing, query_cache, frame, is_exception, portals }
    }

    /// Leaves out the solids that a function names. It is asked only about those that are near.
    #[inline]
    #[must_use]
    pub fn with_exceptions(self, is_exception: &'a dyn Fn(BodyKey) -> bool) -> Self {
        Self { is_exception: Some(is_exception), ..self }
    }

    /// Queries pass through the walls behind these, and meet what is beyond their exits.
    #[inline]
    #[must_use]
    pub fn with_portals(self, portals: &'a [NearPortal]) -> Self {
        Self { portals, ..self }
    }

    /// Visits the areas that a capsule touches and whose layers pass a test, perhaps more than once.
    #[inline]
    pub fn areas(&mut self, capsule: &Capsule, is_wanted: impl Fn(u32) -> bool, mut visit: impl FnMut(BodyKey)) {
        let (world, region, query_cache) =
            (self.terrains.world, self.to_world(&capsule.bounds()), &mut *self.query_cache);
        let touches = |convex: &dyn Convex| {
            convex.separation(capsule).is_none_or(|separation| separation.distance < capsule.radius)
        };
        let found = world.colliders_in(BodyRole::Trigger, &region, |slot, collider| {
            if is_wanted(collider.layer) {
                query_cache.clear();
                query_cache.add_collider(slot, collider, &region, MaySplit::default())?;
                self.frame.iter().for_each(|frame| query_cache.move_into(frame, world));
                if query_cache.primitives(world).any(|(primitive, _)| touches(primitive))
                    || query_cache.triangles(capsule, DVec3::ZERO).any(|it| touches(it))
                {
                    visit(collider.body);
                }
            }
            Ok::<_, TooManyShapes>(())
        });
        debug_assert!(found.is_ok(), "only a query that may be split finds too many shapes");
    }

    #[inline]
    fn to_world(&self, region: &Bounds) -> Bounds {
        self.frame.as_ref().map_or(*region, |frame| frame.bounds_to_world(region))
    }

    #[inline]
    fn gather(&mut self, region: &Bounds, split: MaySplit) -> Result<(), TooManyShapes> {
        if self.query_cache.region.contains(region) { Ok(()) } else { self.regather(region, split) }
    }

    fn regather(&mut self, local_region: &Bounds, split: MaySplit) -> Result<(), TooManyShapes> {
        let region = &self.to_world(local_region);
        let Self { terrains, filter, excluded, sample_spacing, ref mut query_cache, is_exception, .. } = *self;
        query_cache.clear();
        if excluded != Exclude::Terrain {
            query_cache.add_terrains(terrains, excluded, region, sample_spacing, split)?;
            if filter.default_ground && terrains.is_empty() {
                query_cache.primitives.push(PrimitiveRef::DefaultGround);
            }
        }
        terrains.world.colliders_in(BodyRole::Solid, region, |slot, collider| {
            if filter.accepts(collider, excluded, is_exception) {
                query_cache.add_collider(slot, collider, region, split)
            } else {
                Ok(())
            }
        })?;
        self.frame.iter().for_each(|frame| query_cache.move_into(frame, terrains.world));
        query_cache.region = *local_region;
        Ok(())
    }

    #[inline]
    fn cast(&mut self, cast: &Cast) -> Option<Hit> {
        if self.portals.is_empty() || self.excluded == Exclude::Characters {
            self.cast_interval(cast, (0.0, 1.0), &|_, _, _| true)
        } else {
            self.cast_through_portals(cast)
        }
    }

    #[inline]
    fn contacts(&mut self, capsule: &Capsule, counts: &impl ShapeFilter, mut visit: impl FnMut(Contact)) {
        self.gather(&capsule.bounds(), MaySplit::default()).ok();
        for triangle in self.query_cache.triangles(capsule, DVec3::ZERO) {
            if let Some((depth, normal)) =
                triangle.contact(capsule).filter(|_| counts(triangle, capsule, triangle.body))
            {
                visit(Contact { depth, normal, body: triangle.body });
            }
        }
        for (primitive, body) in self.query_cache.primitives(self.terrains.world) {
            if let Some((depth, normal)) = primitive.contact(capsule).filter(|_| counts(primitive, capsule, body)) {
                visit(Contact { depth, normal, body });
            }
        }
    }

    /// Halves an interval of a motion until few shapes are near each part, and returns the first hit in it.
    #[inline]
    fn cast_interval(&mut self, cast: &Cast, (start, end): (f64, f64), counts: &impl ShapeFilter) -> Option<Hit> {
        let motion = cast.motion * (end - start);
        let for_shapes = motion.length_squared() > MIN_SPLIT_LENGTH * MIN_SPLIT_LENGTH;
        let split = MaySplit { for_shapes, for_samples: for_shapes && end - start > MIN_SAMPLED_FRACTION };
        match self.gather(&cast.capsule.moved(cast.motion * start).bounds().swept(motion).expand(1e-6), split) {
            Ok(()) => self.first_hit(cast, end, counts),
            Err(TooManyShapes) => {
                let middle = (start + end) * 0.5;
                self.cast_interval(cast, (start, middle), counts)
                    .or_else(|| self.cast_interval(cast, (middle, end), counts))
            }
        }
    }

    fn first_hit(&self, cast: &Cast, mut limit: f64, counts: &impl ShapeFilter) -> Option<Hit> {
        let mut first: Option<(Hit, &dyn Convex)> = None;
        let Cast { capsule, motion, start_inside } = cast;
        // Ties are broken by the hit's values, since shapes come in no fixed order.
        let rank = |hit: &Hit| (hit.fraction, -hit.normal.y, hit.normal.x, hit.normal.z, hit.body);
        let mut offer = |(fraction, normal), body, convex| {
            let hit = Hit { fraction, normal, point: DVec3::ZERO, body };
            if first.is_none_or(|(first, _)| rank(&hit) < rank(&first)) {
                first = Some((hit, convex));
            }
            fraction
        };
        for triangle in self.query_cache.triangles(capsule, *motion) {
            if let Some(found) = triangle.sweep(capsule, *motion, limit, *start_inside)
                && counts(triangle, &capsule.moved(motion * found.0), triangle.body)
            {
                limit = offer(found, triangle.body, triangle as &dyn Convex);
            }
        }
        for (primitive, body) in self.query_cache.primitives(self.terrains.world) {
            if let Some(found) = primitive.sweep(capsule, *motion, limit, *start_inside)
                && counts(primitive, &capsule.moved(motion * found.0), body)
            {
                limit = offer(found, body, primitive);
            }
        }
        first.map(|(hit, convex)| Hit {
            point: convex.contact_point(&capsule.moved(motion * hit.fraction), hit.normal),
            ..hit
        })
    }
}

impl SpatialQueries for BuiltInQueries<'_> {
    const ARE_CASTS_EXACT: bool = true;

    #[inline]
    fn skin(&self) -> f64 {
        0.002
    }

    fn use_frame(&mut self, frame: Option<Frame>) {
        self.frame = frame;
        self.query_cache.clear();
    }

    #[inline]
    fn prefetch(&mut self, capsule: &Capsule, region: &Bounds) {
        // If the region holds too many shapes, each query gathers its own smaller region.
        if self.regather(region, MaySplit { for_shapes: true, for_samples: true }).is_ok() {
            self.query_cache.build_separating_planes(capsule.low);
        }
    }

    fn exclude(&mut self, what: Exclude) {
        self.excluded = what;
        self.query_cache.clear();
    }

    #[inline]
    fn use_default_ground(&mut self, is_used: bool) {
        if std::mem::replace(&mut self.filter.default_ground, is_used) != is_used {
            self.query_cache.clear();
        }
    }

    fn cast_capsule(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        self.cast(&Cast { capsule: *capsule, motion, start_inside: StartInside::Hit })
    }

    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.cast(&Cast { capsule: Capsule::sphere(from, RAY_RADIUS), motion, start_inside: StartInside::Ignore })
    }

    fn overlap(&mut self, capsule: &Capsule, mut visit: impl FnMut(Contact)) {
        if self.portals.is_empty() {
            self.contacts(capsule, &|_, _, _| true, visit);
        } else {
            self.overlap_through_portals(capsule, &mut visit);
        }
    }

    /// Never downwards, where a mesh rests on the floor.
    fn exit_from_mesh(&mut self, point: DVec3) -> Option<DVec3> {
        let region = Capsule::sphere(point, 0.0).bounds();
        if self.query_cache.region.contains(&region) && !self.query_cache.has_meshes {
            return None;
        }
        let frame = self.frame.unwrap_or(Frame::IDENTITY);
        let (point, region) = (frame.to_world(point), self.to_world(&region));
        if self.portals.iter().any(|near| near.portal.entrance.is_open_at(point)) {
            return None;
        }
        let (rank, mut shortest) = (|exit: DVec3| (exit.length_squared(), exit.to_array()), None);
        let Ok(()) = self.terrains.world.colliders_in(BodyRole::Solid, &region, |_, collider| {
            if let Some(TransformedShape::Mesh(mesh)) = &collider.transformed
                && self.filter.accepts(collider, self.excluded, self.is_exception)
            {
                let exits = mesh.exits(point).into_iter().flatten().map(|exit| frame.vector_to_local(exit));
                shortest = exits.chain(shortest).fold(None, |best, exit| {
                    let is_down = exit.y < -0.7 * exit.length();
                    if is_down || best.is_some_and(|best| rank(best) <= rank(exit)) { best } else { Some(exit) }
                });
            }
            Ok::<_, Infallible>(())
        });
        shortest
    }

    #[inline]
    fn rest_on_open_terrain(
        &mut self,
        terrain: BodyKey,
        sphere: &Capsule,
        region: &Bounds,
        min_normal_y: f64,
    ) -> Option<Rest> {
        let world = self.terrains.world;
        let mut near = world.terrains.iter().filter(|it| it.bounds.overlaps(region));
        let only = near.next().filter(|it| it.key == terrain && near.next().is_none() && !it.overrides.walkable)?;
        let TerrainSurface::Triangles(heightfield) = &only.surface else { return None };
        (self.frame.is_none() && self.portals.is_empty()).then_some(())?;
        let is_in_the_way = |collider: &Collider| self.filter.accepts(collider, self.excluded, self.is_exception);
        world.colliders_in(BodyRole::Solid, region, |_, it| if is_in_the_way(it) { Err(()) } else { Ok(()) }).ok()?;
        heightfield.rest(sphere, region, min_normal_y)
    }

    #[inline]
    fn triggers(&mut self, capsule: &Capsule, visit: impl FnMut(BodyKey)) {
        let mask = self.filter.mask;
        self.areas(capsule, |layer| layer & mask != 0, visit);
    }

    #[inline]
    fn platform(&mut self, body: BodyKey) -> Option<Platform> {
        let platform = self.terrains.world.platform(body)?;
        Some(self.frame.as_ref().map_or(platform, |frame| platform.in_frame(frame)))
    }

    #[inline]
    fn motion_type(&self, body: BodyKey) -> MotionType {
        self.terrains.world.motion_type(body)
    }
}
