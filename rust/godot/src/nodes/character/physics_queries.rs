//! The physics back end: Godot's engine answers for bodies and areas, and the built-in one for terrain.

use geodesic_collision::{
    BodyKey, Bounds, BuiltInQueries, Capsule, Contact, Exclude, Frame, Hit, MotionType, Platform, SpatialQueries,
    SurfaceVelocity,
};
use glam::DVec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    PhysicsBody3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, StaticBody3D,
};
use godot::prelude::*;

use super::collision_scene::{NodeKeys, surface_velocity_of};
use super::server_capsule::ServerCapsule;
use crate::engine::convert::{daffine, dvec3, field, rounded};
use crate::nodes::character::collision_scene::node_of;

/// How finely a cast's end is found, in metres.
const PRECISION: f64 = 2e-4;
/// How many sizes of capsule are kept. A step uses a few, and resizing one makes Jolt build it again.
const KEPT_SHAPES: usize = 16;
/// How often a cast goes on past a stop at which nothing is found, before it takes that as a wall.
const MAX_RETRIES: usize = 8;
/// How many bodies of a kind that is left out one cast passes.
const MAX_PASSED: usize = 32;
const MAX_TRIGGERS: i32 = 256;

/// What queries are made with, kept from step to step.
#[derive(Default)]
pub struct QueryParameters {
    shape_query: Gd<PhysicsShapeQueryParameters3D>,
    ray_query: Gd<PhysicsRayQueryParameters3D>,
    shapes: Vec<ServerCapsule>,
}

pub struct PhysicsQueries<'a> {
    terrain: BuiltInQueries<'a>,
    space: Gd<PhysicsDirectSpaceState3D>,
    parameters: &'a mut QueryParameters,
    keys: &'a NodeKeys,
    /// Its own body, the terrains', and the exceptions that are known so far.
    excluded: Array<Rid>,
    is_exception: &'a dyn Fn(BodyKey) -> bool,
    frame: Frame,
    exclusion: Exclude,
    /// The body of the latest overlap.
    touched: (BodyKey, Rid),
}

impl<'a> PhysicsQueries<'a> {
    /// `terrain` must meet no bodies.
    pub fn new(
        terrain: BuiltInQueries<'a>,
        space: Gd<PhysicsDirectSpaceState3D>,
        (parameters, keys): (&'a mut QueryParameters, &'a NodeKeys),
        mask: u32,
        (excluded, is_exception): (Array<Rid>, &'a dyn Fn(BodyKey) -> bool),
    ) -> Self {
        parameters.shape_query.set_collision_mask(mask);
        parameters.ray_query.set_collision_mask(mask);
        parameters.ray_query.set_hit_back_faces(false);
        let mut queries = Self {
            terrain,
            space,
            parameters,
            keys,
            excluded,
            is_exception,
            frame: Frame::IDENTITY,
            exclusion: Exclude::Nothing,
            touched: (BodyKey::NONE, Rid::Invalid),
        };
        queries.exclude(Exclude::Nothing);
        queries
    }

    fn shape_query_for(&mut self, capsule: &Capsule, motion: DVec3) -> Gd<PhysicsShapeQueryParameters3D> {
        let QueryParameters { shape_query: query, shapes, .. } = self.parameters;
        // The latest is last.
        let known =
            shapes.iter().position(|shape| shape.is_sized_as(capsule)).or((shapes.len() == KEPT_SHAPES).then_some(0));
        let mut shape = known.map_or_else(ServerCapsule::new, |index| shapes.remove(index));
        shape.size_as(capsule);
        query.set_shape_rid(shape.rid);
        shapes.push(shape);
        query.set_transform(ServerCapsule::transform(capsule, &self.frame));
        query.set_motion(rounded(self.frame.axes * motion));
        query.clone()
    }

    fn key_of(&self, found: &VarDictionary) -> BodyKey {
        let id = found.get("collider_id").and_then(|id| InstanceId::try_from_i64(id.try_to().ok()?));
        id.and_then(|id| self.keys.key(id)).unwrap_or(BodyKey::NONE)
    }

    /// Makes a query again while it finds a body that has a collision exception with the character.
    fn find(&mut self, query: impl Fn(&mut Self) -> VarDictionary) -> VarDictionary {
        for _ in 0..MAX_PASSED {
            let found = query(self);
            let Some(rid) = field::<Rid>(&found, "rid").filter(|_| (self.is_exception)(self.key_of(&found))) else {
                return found;
            };
            self.excluded.push(rid);
            self.exclude(self.exclusion);
        }
        VarDictionary::new()
    }

    /// The point under one name in a result, and the normal.
    fn surface_in(&self, found: &VarDictionary, point: &str) -> Option<(DVec3, DVec3)> {
        let normal = self.frame.vector_to_local(vector_in(found, "normal")?).try_normalize()?;
        Some((self.frame.to_local(vector_in(found, point)?), normal))
    }

    fn deepest_overlap(&mut self, capsule: &Capsule) -> Option<Hit> {
        let query = self.shape_query_for(capsule, DVec3::ZERO);
        let found = self.find(|this| this.space.get_rest_info(&query));
        let ((point, normal), body) = (self.surface_in(&found, "point")?, self.key_of(&found));
        if self.exclusion != Exclude::Nothing {
            self.touched = (body, found.get("rid").and_then(|rid| rid.try_to().ok()).unwrap_or(Rid::Invalid));
        }
        Some(Hit { fraction: 0.0, normal, point, body })
    }

    /// The engines leave out bodies only by name, so those of a kind are added to the list as they are met.
    fn cast_past_excluded(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        for _ in 0..MAX_PASSED {
            let hit = self.cast_at_bodies(capsule, motion)?;
            let is_excluded =
                self.exclusion != Exclude::Nothing && self.exclusion.contains(hit.body, self.motion_type(hit.body));
            let named = || self.physics_body(hit.body).map(|body| body.get_rid());
            let rid = is_excluded.then(|| (self.touched.0 == hit.body).then_some(self.touched.1).or_else(named));
            let Some(rid) = rid.flatten() else { return Some(hit) };
            let mut excluded = self.parameters.shape_query.get_exclude();
            excluded.push(rid);
            self.parameters.shape_query.set_exclude(&excluded);
        }
        None
    }

    /// The deepest overlap, if a motion goes further into it.
    fn blocking_overlap(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        self.deepest_overlap(capsule).filter(|hit| hit.normal.dot(motion) < -1e-3 * motion.length())
    }

    /// The engines' sweeps pass through whatever they start in, and Godot Physics' now and then stop short or go too
    /// far. Their overlaps are reliable, so those confirm each answer.
    fn cast_at_bodies(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        let (mut start, length) = (0.0, motion.length());
        // After a short motion it would still overlap what it started in, and that is checked anyway.
        if let Some(hit) = (length > capsule.radius * 0.5).then(|| self.blocking_overlap(capsule, motion)).flatten() {
            return Some(hit);
        }
        for _ in 0..MAX_RETRIES {
            let stop = self.sweep(capsule, motion, start);
            let (free, blocked) = stop.unwrap_or((1.0, 1.0));
            if let Some(hit) = self.blocking_overlap(&capsule.moved(motion * free), motion) {
                return Some(self.bisect(capsule, motion, start, Hit { fraction: free, ..hit }));
            }
            stop?;
            let there = capsule.moved(motion * blocked);
            if let Some(hit) = [0.001, 0.003].into_iter().find_map(|it| self.blocking_overlap(&there.grown(it), motion))
            {
                return Some(Hit { fraction: free, ..hit });
            }
            start = (blocked + 0.003 / length).min(1.0);
        }
        let (normal, there) = (-motion / length, capsule.moved(motion * start));
        Some(Hit {
            fraction: start,
            normal,
            point: there.end_towards(motion) - normal * there.radius,
            body: BodyKey::NONE,
        })
    }

    /// From a fraction of the motion on: the last fraction that the engine finds free, and the first that it does not.
    /// It halves the motion a fixed number of times, so a long one is swept again over what is left in doubt.
    fn sweep(&mut self, capsule: &Capsule, motion: DVec3, start: f64) -> Option<(f64, f64)> {
        let mut found = None;
        for _ in 0..4 {
            let (free, blocked) = found.unwrap_or((start, 1.0));
            if (blocked - free) * motion.length() < PRECISION {
                break;
            }
            let query = self.shape_query_for(&capsule.moved(motion * free), motion * (blocked - free));
            let share = |of_rest: f32| free + (blocked - free) * f64::from(of_rest);
            match *self.space.cast_motion(&query).as_slice() {
                [safe, touching] if safe < 1.0 => found = Some((share(safe), share(touching))),
                _ => break,
            }
        }
        found
    }

    /// By overlaps alone, between a fraction of the motion that is free and a hit that is too far along it.
    fn bisect(&mut self, capsule: &Capsule, motion: DVec3, mut free: f64, mut hit: Hit) -> Hit {
        while (hit.fraction - free) * motion.length() > PRECISION {
            let fraction = (free + hit.fraction) * 0.5;
            match self.blocking_overlap(&capsule.moved(motion * fraction), motion) {
                Some(sooner) => hit = Hit { fraction, ..sooner },
                None => free = fraction,
            }
        }
        Hit { fraction: free, ..hit }
    }

    fn platform_in_world(&self, body: BodyKey) -> Option<Platform> {
        let Some(object) = self.physics_body(body) else {
            let node: Gd<Node3D> = node_of(self.keys, body).filter(|node: &Gd<Node3D>| node.is_inside_tree())?;
            return Platform::new(daffine(node.get_global_transform()), SurfaceVelocity::default());
        };
        let transform = PhysicsServer3D::singleton().body_get_state(object.get_rid(), BodyState::TRANSFORM);
        let surface_velocity = object.try_cast::<StaticBody3D>().map(|body| surface_velocity_of(&body));
        Platform::new(daffine(transform.try_to().ok()?), surface_velocity.unwrap_or_default())
    }

    fn physics_body(&self, body: BodyKey) -> Option<Gd<PhysicsBody3D>> {
        node_of(self.keys, body)
    }
}

impl SpatialQueries for PhysicsQueries<'_> {
    const ARE_CASTS_EXACT: bool = false;

    fn skin(&self) -> f64 {
        0.01
    }

    fn use_frame(&mut self, frame: Option<Frame>) {
        self.terrain.use_frame(frame);
        self.frame = frame.unwrap_or(Frame::IDENTITY);
    }

    fn prefetch(&mut self, capsule: &Capsule, region: &Bounds) {
        self.terrain.prefetch(capsule, region);
    }

    fn exclude(&mut self, what: Exclude) {
        self.terrain.exclude(what);
        self.exclusion = what;
        let mut excluded = self.excluded.duplicate_shallow();
        if let Some(body) = what.body() {
            excluded.extend(self.physics_body(body).map(|body| body.get_rid()));
        }
        self.parameters.shape_query.set_exclude(&excluded);
        self.parameters.ray_query.set_exclude(&excluded);
    }

    fn use_default_ground(&mut self, is_used: bool) {
        self.terrain.use_default_ground(is_used);
    }

    fn cast_capsule(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
        let on_bodies = (motion.length() > 1e-7).then(|| self.cast_past_excluded(capsule, motion)).flatten();
        first(self.terrain.cast_capsule(capsule, motion), on_bodies)
    }

    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        let (start, end) = (rounded(self.frame.to_world(from)), rounded(self.frame.to_world(from + motion)));
        self.parameters.ray_query.set_from(start);
        self.parameters.ray_query.set_to(end);
        let found = (start != end).then(|| self.find(|this| this.space.intersect_ray(&this.parameters.ray_query)));
        let on_bodies = found.and_then(|found| {
            let (point, normal) = self.surface_in(&found, "position")?;
            let fraction = (point.distance(from) / motion.length()).min(1.0);
            Some(Hit { fraction, normal, point, body: self.key_of(&found) })
        });
        first(self.terrain.cast_ray(from, motion), on_bodies)
    }

    fn overlap(&mut self, capsule: &Capsule, mut visit: impl FnMut(Contact)) {
        self.terrain.overlap(capsule, &mut visit);
        let Some(deepest) = self.deepest_overlap(capsule) else { return };
        let query = self.shape_query_for(capsule, DVec3::ZERO);
        let points: Vec<DVec3> =
            self.space.collide_shape(&query).iter_shared().map(|it| self.frame.to_local(dvec3(it))).collect();
        for [on_capsule, on_body] in points.as_chunks().0 {
            let way = *on_body - *on_capsule;
            // The points are rounded, so a very short way between them has no direction.
            if way.length() > PRECISION {
                // Only the deepest comes with its body.
                let (normal, reach) = (way.normalize(), capsule.radius * 0.25);
                let is_other = normal.dot(deepest.normal) < 0.999;
                let other = is_other.then(|| self.cast_ray(*on_body + normal * reach, normal * (-2.0 * reach)));
                visit(Contact { depth: way.length(), normal, body: other.flatten().unwrap_or(deepest).body });
            }
        }
    }

    /// The engines give no way to tell a face's back from its front.
    fn exit_from_mesh(&mut self, _point: DVec3) -> Option<DVec3> {
        None
    }

    fn triggers(&mut self, capsule: &Capsule, visit: impl FnMut(BodyKey)) {
        let mut query = self.shape_query_for(capsule, DVec3::ZERO);
        let mut look_for_areas = |is_for_areas: bool| {
            query.set_collide_with_areas(is_for_areas);
            query.set_collide_with_bodies(!is_for_areas);
        };
        look_for_areas(true);
        let found = self.space.intersect_shape_ex(&self.parameters.shape_query).max_results(MAX_TRIGGERS).done();
        look_for_areas(false);
        found.iter_shared().map(|area| self.key_of(&area)).filter(|&key| key != BodyKey::NONE).for_each(visit);
    }

    /// Where the engine has it, which may be a frame behind its node.
    fn platform(&mut self, body: BodyKey) -> Option<Platform> {
        self.platform_in_world(body).map(|platform| platform.in_frame(&self.frame))
    }

    fn motion_type(&self, body: BodyKey) -> MotionType {
        self.terrain.motion_type(body)
    }
}

fn vector_in(found: &VarDictionary, key: &str) -> Option<DVec3> {
    found.get(key)?.try_to().ok().map(dvec3).filter(|vector| vector.is_finite())
}

fn first(a: Option<Hit>, b: Option<Hit>) -> Option<Hit> {
    a.into_iter().chain(b).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}
