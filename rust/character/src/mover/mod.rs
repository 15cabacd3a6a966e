//! One step of one character: ride the floor, get out of whatever it is in, steer, and then walk or fly.

mod fly;
mod footing;
mod frame;
mod ride;
mod settle;
mod steer;
mod walk;

use arrayvec::ArrayVec;
use footing::Floor;
use frame::Frame;
use geodesic_collision::{Capsule, Contact, Hit, Land, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
pub(crate) use ride::MOVING_STEPS;

use crate::barrier::{Barriers, backed_off};
use crate::character::Flag;
use crate::limits::{MAX_REACH, MAX_SPEED};
use crate::planes::{MAX_PLANES, Plane, clip};
use crate::{Character, Crossing, Events, Number, Throats, Tick};

/// A step is cut into strides of at most this many seconds, and about a radius.
const LONGEST_STRIDE: f64 = 0.05;
/// Beyond this many, strides grow longer. They are still swept, so nothing is passed through.
const MOST_STRIDES: f64 = 128.0;
/// How often one stride's motion may be turned aside.
const MOST_SLIDES: usize = 8;
/// A normal whose Y is below this is a ceiling's.
const CEILING: f64 = -0.7;
/// A normal whose Y is within this of zero is an upright wall's.
const UPRIGHT: f64 = 0.01;

type Hits = ArrayVec<Hit, { MOST_SLIDES + MAX_PLANES }>;

pub struct Mover<'a, Q> {
    tick: &'a Tick,
    character: &'a mut Character,
    queries: &'a mut Q,
    barriers: Barriers<'a>,
    throats: Option<Throats<'a>>,
    events: Events,
    /// How far it rests from solids. Sweeps find what comes within half of that, so a floor or wall that it rests on
    /// is not in the way of a move along it, and nor is the seam between two.
    skin: f64,
    /// With the feet at the origin.
    shape: Capsule,
    feet: DVec3,
    floor: Option<Floor>,
    /// The horizontal velocity wanted.
    wish: DVec2,
    frame: Frame,
    // The velocity relative to `frame`, in the parts that behave differently.
    steer: DVec2,
    push: DVec2,
    slip: DVec2,
    carried: DVec2,
    rise: f64,
}

impl<'a, Q: SpatialQueries> Mover<'a, Q> {
    #[inline]
    pub fn new(
        tick: &'a Tick,
        character: &'a mut Character,
        queries: &'a mut Q,
        land: Land<'a>,
        throats: Option<Throats<'a>>,
    ) -> Self {
        character.find_ground(&tick.settings, queries, land);
        let (settings, feet) = (&tick.settings, character.position);
        let shape = Capsule::standing(DVec3::ZERO, settings.get(Number::Radius), character.height(settings));
        let floor = character.floor().map(|body| Floor {
            normal: character.floor_normal.as_dvec3(),
            level: feet.y + f64::from(character.foothold),
            body,
        });
        let (push, slip) = (character.push.as_dvec2(), character.slip.as_dvec2());
        let carried = if floor.is_some() { DVec2::ZERO } else { character.platform_velocity.xz().as_dvec2() };
        Self {
            barriers: Barriers::new(land, &shape, character.stops_at_holes(settings)),
            frame: Frame::default(),
            throats,
            events: Events::default(),
            skin: queries.skin(),
            wish: character.wish(settings),
            steer: character.velocity.xz().as_dvec2() - push - slip - carried,
            rise: character.velocity.y.into(),
            tick,
            character,
            queries,
            shape,
            feet,
            floor,
            push,
            slip,
            carried,
        }
    }

    /// `neighbours` are demands on its horizontal velocity. `after_stride` is told of each place that it reaches.
    pub fn step(mut self, neighbours: &[Plane], mut after_stride: impl FnMut(&mut Q, &Capsule)) -> Events {
        self.character.wall_normal = Vec3::ZERO;
        self.character.set(Flag::OnCeiling, false);
        self.ride();
        self.focus();
        self.settle();
        self.grow();
        self.steer(neighbours);
        self.jump();

        let delta = self.tick.delta;
        let fall = if self.floor.is_some() { 0.0 } else { self.rise.abs() + self.setting(Number::Gravity) * delta };
        let radii = at_height(self.level_velocity(), fall).length() * delta / self.shape.radius;
        let strides = radii.max(delta / LONGEST_STRIDE).min(MOST_STRIDES - 1.0) as u32 + 1;
        for stride in 1..=strides {
            let (time, start) = (delta / f64::from(strides), self.feet);
            let on_foot = if self.floor.is_some() { time } else { self.fly(time) };
            if self.floor.is_some() {
                self.walk(on_foot);
            }
            if let Some(crossing) = &mut self.events.crossing {
                crossing.time_left = time * f64::from(strides - stride);
                break;
            }
            if !Q::ARE_CASTS_EXACT && !self.push_out() {
                self.feet = start;
            }
            self.keep_above_terrain(start);
            self.note_floor();
            let capsule = self.capsule(self.feet);
            after_stride(self.queries, &capsule);
        }
        self.finish()
    }

    /// Tells the back end where a step of one stride will look.
    #[inline]
    fn focus(&mut self) {
        let (delta, own) = (self.tick.delta, self.capsule(self.feet).bounds().expand(2.0 * self.skin));
        let [now, wanted] = [self.steer, self.wish].map(|steer| (steer + self.push + self.slip + self.carried) * delta);
        let reach = now.abs().max(wanted.abs()).max_element();
        if reach < self.shape.radius {
            let climb = 2.0 * reach + self.rise.abs() * delta;
            let below = climb + self.near_floor();
            let region = own.swept(at_height(now, climb)).swept(at_height(DVec2::ZERO, -below));
            self.queries.focus(&self.shape.moved(self.feet), &region.union(&own.swept(at_height(wanted, 0.0))));
        }
    }

    /// Writes the result back. Adding zero gives every zero one sign, which `min` and `max` leave open.
    #[inline]
    fn finish(mut self) -> Events {
        self.feet = self.feet.clamp(DVec3::splat(-MAX_REACH), DVec3::splat(MAX_REACH)) + 0.0;
        let platform_velocity = self.leave_frame();
        self.drop_anchor();

        let velocity = at_height(self.level_velocity(), self.rise);
        let Self { character, floor, feet, barriers, .. } = self;
        character.position = feet;
        (character.velocity, character.platform_velocity) = (stored(velocity), stored(platform_velocity));
        [character.push, character.slip] = [self.push, self.slip].map(|speed| stored(at_height(speed, 0.0)).xz());
        character.floor_normal = floor.map_or(Vec3::ZERO, |floor| {
            let smooth = barriers.land.smooth_normal(floor.body, feet.xz());
            smooth.filter(|normal| normal.y >= self.tick.least_up).unwrap_or(floor.normal).as_vec3() + 0.0
        });
        character.set(Flag::OnFloor, floor.is_some());
        character.set(Flag::Settled, true);
        self.events
    }

    #[inline(always)]
    fn setting(&self, number: Number) -> f64 {
        self.tick.settings.get(number)
    }

    #[inline(always)]
    fn capsule(&self, feet: DVec3) -> Capsule {
        self.shape.moved(feet)
    }

    #[inline(always)]
    fn level_velocity(&self) -> DVec2 {
        self.steer + self.push + self.slip + self.carried
    }

    #[inline(always)]
    fn is_walkable(&self, normal: DVec3) -> bool {
        normal.y >= self.tick.least_up
    }

    /// The first solid in the way, a skin before it.
    #[inline]
    fn sweep_solids(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        let half = self.skin * 0.5;
        let hit = self.queries.cast_capsule(&self.shape.moved(from).grown(half), motion);
        hit.map(|hit| backed_off(hit, motion, half))
    }

    /// The first solid or barrier in the way.
    #[inline]
    fn sweep(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        let solid = self.sweep_solids(from, motion);
        self.barriers.before(solid, self.queries, from, motion)
    }

    /// Moves along a path as far as its hit, and returns that. A hit beyond a wormhole's throat does not count.
    #[inline]
    fn advance(&mut self, path: DVec3, hit: Option<Hit>) -> Option<Hit> {
        let (middle, free) = (self.capsule(self.feet).center(), path * hit.map_or(1.0, |hit| hit.fraction));
        if self.throats.is_some_and(|enters| enters(middle, middle + free)) {
            self.events.crossing = Some(Crossing { way: [middle, middle + path], time_left: 0.0 });
            self.feet += path;
            return None;
        }
        self.feet += free;
        hit
    }

    #[inline]
    fn note_floor(&mut self) {
        if let Some(floor) = &self.floor {
            self.set_on_terrain(self.barriers.land.is_terrain(floor.body));
        }
    }

    #[inline]
    fn set_on_terrain(&mut self, is_on_terrain: bool) {
        self.character.set(Flag::OnTerrain, is_on_terrain);
        self.barriers.stop_at_holes = self.character.stops_at_holes(&self.tick.settings);
    }

    /// Moves by something other than its own velocity, sliding along whatever `sweep` finds.
    fn shift(&mut self, motion: DVec3, sweep: impl Fn(&mut Self, DVec3, DVec3) -> Option<Hit>) {
        let (mut normals, mut left) = (ArrayVec::<DVec3, MOST_SLIDES>::new(), 1.0);
        while !normals.is_full() {
            let motion = clip(motion * left, &normals);
            let hit = sweep(self, self.feet, motion);
            self.feet += motion * hit.map_or(1.0, |hit| hit.fraction);
            let Some(hit) = hit else { break };
            left *= 1.0 - hit.fraction;
            normals.push(hit.normal);
        }
    }

    fn sweep_barriers(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.barriers.before(None, self.queries, from, motion)
    }

    /// The deepest contacts within `margin` of the capsule, deepest first, in an order that depends only on them.
    #[inline]
    fn contacts(&mut self, feet: DVec3, margin: f64) -> ArrayVec<Contact, MAX_PLANES> {
        let rank = |it: &Contact| (-it.depth, it.normal.y, it.normal.x, it.normal.z, it.body);
        let mut deepest = ArrayVec::<Contact, MAX_PLANES>::new();
        self.queries.overlap(&self.shape.moved(feet).grown(margin), |contact| {
            let place = deepest.partition_point(|known| rank(known) < rank(&contact));
            if place < MAX_PLANES {
                deepest.truncate(MAX_PLANES - 1);
                deepest.insert(place, contact);
            }
        });
        deepest
    }

    /// The same without those that are behind a deeper one's plane: the seams of a flat surface, whose normals lean.
    fn true_contacts(&mut self, feet: DVec3, margin: f64) -> ArrayVec<Contact, MAX_PLANES> {
        let (reach, mut kept) = (self.shape.radius + margin, ArrayVec::<Contact, MAX_PLANES>::new());
        for contact in self.contacts(feet, margin) {
            let offset = contact.normal * (reach - contact.depth);
            if kept.iter().all(|deeper| deeper.normal.dot(offset) < reach - deeper.depth - self.skin * 0.01) {
                kept.push(contact);
            }
        }
        kept
    }

    /// A hit that comes again means that its normal was not quite true. This is a little way off it.
    fn nudge(&self, normal: DVec3, mut earlier: impl Iterator<Item = DVec3>) -> DVec3 {
        if earlier.any(|known| known.dot(normal) > 0.9999) { normal * (self.skin * 0.25) } else { DVec3::ZERO }
    }

    /// Notes a wall or a ceiling.
    fn bump(&mut self, hit: &Hit) {
        self.events.collide(hit.body, hit.normal);
        if hit.normal.y < CEILING {
            self.character.set(Flag::OnCeiling, true);
        } else if !self.is_walkable(hit.normal) {
            self.character.wall_normal = hit.normal.as_vec3() + 0.0;
        }
    }
}

/// A velocity as a state holds it.
#[inline]
fn stored(velocity: DVec3) -> Vec3 {
    velocity.as_vec3().clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED)) + 0.0
}

/// [`clip`], on the map.
#[inline]
fn clip_level(vector: DVec2, upright_normals: &[DVec3]) -> DVec2 {
    clip(at_height(vector, 0.0), upright_normals).xz()
}
