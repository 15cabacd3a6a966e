//! The back end that needs no physics engine.

use std::convert::Infallible;

use glam::DVec3;

use crate::convex::{Convex, StartInside};
use crate::heightfield::TooManyShapes;
use crate::query_cache::{MaySplit, PrimitiveRef};
use crate::shape::TransformedShape;
use crate::world::Collider;
use crate::{
    BodyKey, BodyRole, Bounds, Capsule, Contact, Exclude, Hit, MotionType, Platform, QueryCache, SpatialQueries,
    Terrains,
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
    fn accepts(&self, collider: &Collider, excluded: Exclude) -> bool {
        collider.layer & self.mask != 0
            && collider.body != self.own_body
            && !excluded.contains(collider.body, collider.motion_type)
    }
}

pub struct BuiltInQueries<'a> {
    terrains: Terrains<'a>,
    filter: QueryFilter,
    excluded: Exclude,
    /// The greatest power of two that is at most two thirds of the radius.
    sample_spacing: f64,
    query_cache: &'a mut QueryCache,
}

#[derive(Clone, Copy)]
struct Cast {
    capsule: Capsule,
    motion: DVec3,
    start_inside: StartInside,
}

impl<'a> BuiltInQueries<'a> {
    pub fn new(terrains: Terrains<'a>, filter: QueryFilter, query_cache: &'a mut QueryCache) -> Self {
        query_cache.clear();
        const EXPONENT: u64 = 0x7ff << 52;
        let sample_spacing = f64::from_bits((filter.radius.max(1e-3) / 1.5).to_bits() & EXPONENT);
        Self { terrains, filter, excluded: Exclude::Nothing, sample_spacing, query_cache }
    }

    #[inline]
    fn gather(&mut self, region: &Bounds, split: MaySplit) -> Result<(), TooManyShapes> {
        if self.query_cache.region.contains(region) { Ok(()) } else { self.regather(region, split) }
    }

    fn regather(&mut self, region: &Bounds, split: MaySplit) -> Result<(), TooManyShapes> {
        let Self { terrains, filter, excluded, sample_spacing, ref mut query_cache } = *self;
        query_cache.clear();
        if excluded != Exclude::Terrain {
            query_cache.add_terrains(terrains, excluded, region, sample_spacing, split)?;
            if filter.default_ground && terrains.is_empty() {
                query_cache.primitives.push(PrimitiveRef::DefaultGround);
            }
        }
        terrains.world.colliders_in(BodyRole::Solid, region, |slot, collider| {
            if filter.accepts(collider, excluded) {
                query_cache.add_collider(slot, collider, region, split)
            } else {
                Ok(())
            }
        })?;
        query_cache.region = *region;
        Ok(())
    }

    /// Halves an interval of a motion until few shapes are near each part, and returns the first hit in it.
    #[inline]
    fn cast_interval(&mut self, cast: &Cast, (start, end): (f64, f64)) -> Option<Hit> {
        let motion = cast.motion * (end - start);
        let for_shapes = motion.length_squared() > MIN_SPLIT_LENGTH * MIN_SPLIT_LENGTH;
        let split = MaySplit { for_shapes, for_samples: for_shapes && end - start > MIN_SAMPLED_FRACTION };
        match self.gather(&cast.capsule.moved(cast.motion * start).bounds().swept(motion).expand(1e-6), split) {
            Ok(()) => self.first_hit(cast, end),
            Err(TooManyShapes) => {
                let middle = (start + end) * 0.5;
                self.cast_interval(cast, (start, middle)).or_else(|| self.cast_interval(cast, (middle, end)))
            }
        }
    }

    fn first_hit(&self, cast: &Cast, mut limit: f64) -> Option<Hit> {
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
            if let Some(found) = triangle.sweep(capsule, *motion, limit, *start_inside) {
                limit = offer(found, triangle.body, triangle as &dyn Convex);
            }
        }
        for (primitive, body) in
            self.query_cache.primitives.iter().filter_map(|primitive| primitive.get(self.terrains.world))
        {
            if let Some(found) = primitive.sweep(capsule, *motion, limit, *start_inside) {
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
        self.cast_interval(&Cast { capsule: *capsule, motion, start_inside: StartInside::Hit }, (0.0, 1.0))
    }

    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.cast_interval(
            &Cast { capsule: Capsule::sphere(from, RAY_RADIUS), motion, start_inside: StartInside::Ignore },
            (0.0, 1.0),
        )
    }

    fn overlap(&mut self, capsule: &Capsule, mut visit: impl FnMut(Contact)) {
        self.gather(&capsule.bounds(), MaySplit::default()).ok();
        for triangle in self.query_cache.triangles(capsule, DVec3::ZERO) {
            if let Some((depth, normal)) = triangle.contact(capsule) {
                visit(Contact { depth, normal, body: triangle.body });
            }
        }
        for (primitive, body) in
            self.query_cache.primitives.iter().filter_map(|primitive| primitive.get(self.terrains.world))
        {
            if let Some((depth, normal)) = primitive.contact(capsule) {
                visit(Contact { depth, normal, body });
            }
        }
    }

    /// Never downwards, where a mesh rests on the floor.
    fn exit_from_mesh(&mut self, point: DVec3) -> Option<DVec3> {
        let region = Capsule::sphere(point, 0.0).bounds();
        if self.query_cache.region.contains(&region) && !self.query_cache.has_meshes {
            return None;
        }
        let (rank, mut shortest) = (|exit: DVec3| (exit.length_squared(), exit.to_array()), None);
        let Ok(()) = self.terrains.world.colliders_in(BodyRole::Solid, &region, |_, collider| {
            if let Some(TransformedShape::Mesh(mesh)) = &collider.transformed
                && self.filter.accepts(collider, self.excluded)
            {
                shortest = mesh.exits(point).into_iter().flatten().chain(shortest).fold(None, |best, exit| {
                    let is_down = exit.y < -0.7 * exit.length();
                    if is_down || best.is_some_and(|best| rank(best) <= rank(exit)) { best } else { Some(exit) }
                });
            }
            Ok::<_, Infallible>(())
        });
        shortest
    }

    fn triggers(&mut self, capsule: &Capsule, mut visit: impl FnMut(BodyKey)) {
        let (world, region, mask, query_cache) =
            (self.terrains.world, capsule.bounds(), self.filter.mask, &mut *self.query_cache);
        let touches = |convex: &dyn Convex| {
            convex.separation(capsule).is_none_or(|separation| separation.distance < capsule.radius)
        };
        let found = world.colliders_in(BodyRole::Trigger, &region, |slot, collider| {
            if collider.layer & mask != 0 {
                query_cache.clear();
                query_cache.add_collider(slot, collider, &region, MaySplit::default())?;
                let mut primitives = query_cache.primitives.iter().filter_map(|primitive| primitive.get(world));
                if primitives.any(|(primitive, _)| touches(primitive))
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
    fn platform(&mut self, body: BodyKey) -> Option<Platform> {
        self.terrains.world.platform(body)
    }

    #[inline]
    fn motion_type(&self, body: BodyKey) -> MotionType {
        self.terrains.world.motion_type(body)
    }
}
