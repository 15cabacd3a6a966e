//! One step of one character: follow its platform, leave any solid that it is in, steer, and then move on the floor or
//! in the air.

mod air_move;
mod depenetration;
mod float;
mod floor;
mod moving_platform;
mod reference_frame;
mod steer;
mod walk;

use arrayvec::ArrayVec;
use floor::Floor;
use geodesic_collision::{Capsule, Contact, Hit, SpatialQueries, Terrains, at_height};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use reference_frame::ReferenceFrame;

use crate::character::{Flag, to_stored_position, to_stored_velocity};
use crate::local_terrains::LocalTerrains;
use crate::plane_solver::{MAX_PLANES, Plane, clip};
use crate::terrain_barriers::{TerrainBarriers, backed_off};
use crate::{
    Character, Collision, Events, Movement, NumericSetting, StepContext, ThroatTest, Triggers, WormholeCrossing,
    Wormholes,
};

/// A step is split into substeps of at most this many seconds, and about one radius of motion.
const MAX_SUBSTEP_TIME: f64 = 0.05;
/// Beyond this many, substeps grow longer. They are still swept, so nothing is passed through.
const MAX_SUBSTEPS: f64 = 128.0;
/// How many times one substep's motion may be deflected.
const MAX_SLIDES: usize = 8;
/// A normal whose Y is below this is a ceiling's.
const CEILING_NORMAL_Y: f64 = -0.7;
/// A normal whose Y is within this of zero is an vertical wall's.
const WALL_NORMAL_Y: f64 = 0.01;

type Hits = ArrayVec<Hit, { MAX_SLIDES + MAX_PLANES }>;

impl StepContext {
    /// Moves one character through one step.
    pub fn step(
        &self,
        character: &mut Character,
        queries: &mut impl SpatialQueries,
        terrains: Terrains<'_>,
        wormholes: Wormholes<'_>,
        triggers: &mut Triggers,
    ) -> Events {
        triggers.begin_step();
        let mut events = Events::default();
        if !self.is_empty() {
            let after_substep = |queries: &mut _, capsule: &Capsule| triggers.update(queries, capsule);
            self.move_character(character, (queries, terrains, wormholes), &[], &mut events, after_substep);
        }
        events
    }

    /// Puts a character that is in the air on the floor, if there is one within the snap length.
    pub fn snap_to_floor(&self, character: &mut Character, queries: &mut impl SpatialQueries, terrains: Terrains<'_>) {
        if character.is_on_floor() {
            return;
        }
        let (mut snapped, mut events) = (*character, Events::default());
        snapped.with_frame(queries, (terrains, &[]), |character, queries, terrains| {
            let mut mover = Mover::new(self, character, queries, terrains, None, &mut events);
            mover.snap_to_floor(mover.feet.y, mover.setting(NumericSetting::FloorSnapLength), DVec2::ZERO);
            mover.update_on_terrain();
            mover.finish();
        });
        if snapped.is_on_floor() {
            *character = snapped;
        }
    }

    /// `neighbours` constrain its horizontal velocity. `after_substep` is called with the capsule after each substep.
    #[inline]
    pub(crate) fn move_character<Q: SpatialQueries>(
        &self,
        character: &mut Character,
        (queries, terrains, wormholes): (&mut Q, Terrains<'_>, Wormholes<'_>),
        neighbours: &[Plane],
        events: &mut Events,
        after_substep: impl FnMut(&mut Q, &Capsule),
    ) {
        let start = character.center(&self.settings);
        character.with_frame(queries, (terrains, wormholes.portals), |character, queries, terrains| {
            Mover::new(self, character, queries, terrains, wormholes.spheres, events).step(neighbours, after_substep);
            terrains.frame.into_iter().for_each(|frame| events.take_out_of(frame));
        });
        // Its floor may have taken it through, or a body may have pushed it.
        if !wormholes.portals.is_empty() && events.crossing.is_none() {
            let segment = [start, character.center(&self.settings)];
            let entered = wormholes.portals.iter().find(|near| near.portal.entrance.is_entered(segment[0], segment[1]));
            events.crossing =
                entered.map(|near| WormholeCrossing { segment, time_left: 0.0, portal: Some(near.index) });
        }
    }
}

/// All its points and vectors are in the character's frame.
struct Mover<'a, Q> {
    context: &'a StepContext,
    character: &'a mut Character,
    queries: &'a mut Q,
    barriers: TerrainBarriers<'a>,
    throats: Option<ThroatTest<'a>>,
    events: &'a mut Events,
    /// How far it rests from solids. Sweeps find what comes within half of that, so a floor or wall that it rests on
    /// is not in the way of a move along it, and nor is the seam between two.
    skin: f64,
    /// With the feet at the origin.
    shape: Capsule,
    feet: DVec3,
    floor: Option<Floor>,
    /// The horizontal velocity wanted.
    desired_velocity: DVec2,
    frame: ReferenceFrame,
    // The velocity relative to `frame`, in the parts that behave differently.
    steer_velocity: DVec2,
    knockback: DVec2,
    slide_velocity: DVec2,
    inherited_velocity: DVec2,
    vertical_speed: f64,
}

impl<'a, Q: SpatialQueries> Mover<'a, Q> {
    #[inline]
    fn new(
        context: &'a StepContext,
        character: &'a mut Character,
        queries: &'a mut Q,
        terrains: LocalTerrains<'a>,
        throats: Option<ThroatTest<'a>>,
        events: &'a mut Events,
    ) -> Self {
        let is_steered = context.movement == Movement::Steered;
        character.set(Flag::Sliding, !is_steered);
        if !is_steered {
            character.forget_velocity_parts();
        }
        character.find_ground(&context.settings, queries, terrains);
        let (settings, feet) = (&context.settings, character.position);
        let shape = Capsule::standing(DVec3::ZERO, settings.get(NumericSetting::Radius), character.height(settings));
        let floor = character.floor().map(|body| Floor {
            normal: character.floor_normal.as_dvec3(),
            elevation: feet.y + f64::from(character.floor_offset),
            body,
        });
        let (knockback, slide_velocity) = (character.knockback.as_dvec2(), character.slide_velocity.as_dvec2());
        let inherited_velocity =
            if floor.is_some() { DVec2::ZERO } else { character.platform_velocity.xz().as_dvec2() };
        Self {
            barriers: TerrainBarriers::new(terrains, &shape, character.stops_at_holes(settings)),
            frame: ReferenceFrame::default(),
            throats,
            events,
            skin: queries.skin(),
            desired_velocity: if is_steered {
                character.desired_velocity(settings)
            } else {
                character.velocity.xz().as_dvec2()
            },
            steer_velocity: character.velocity.xz().as_dvec2() - knockback - slide_velocity - inherited_velocity,
            vertical_speed: character.velocity.y.into(),
            context,
            character,
            queries,
            shape,
            feet,
            floor,
            knockback,
            slide_velocity,
            inherited_velocity,
        }
    }

    fn step(&mut self, neighbours: &[Plane], mut after_substep: impl FnMut(&mut Q, &Capsule)) {
        self.character.wall_normal = Vec3::ZERO;
        self.character.set(Flag::OnCeiling, false);
        let is_floating = self.context.movement == Movement::Floating;
        if !is_floating {
            self.follow_platform();
        }
        // One that stands on terrain can steer first, and may then need no other query.
        let is_settled = self.is_settled_on_terrain();
        if !is_settled {
            self.prefetch();
            self.depenetrate();
            self.grow();
        }
        self.steer(neighbours);
        self.floor = self.floor.filter(|_| !is_floating);
        self.events.velocity = at_height(self.horizontal_velocity(), self.vertical_speed);
        self.jump();
        if is_settled {
            if self.walk_in_the_open() {
                let capsule = self.capsule(self.feet);
                after_substep(self.queries, &capsule);
                return self.finish();
            }
            self.prefetch();
            self.depenetrate();
        }

        let delta = self.context.delta;
        let fall = if self.floor.is_some() {
            0.0
        } else {
            self.vertical_speed.abs() + self.setting(NumericSetting::Gravity) * delta
        };
        let radii = at_height(self.horizontal_velocity(), fall).length() * delta / self.shape.radius;
        let substeps = radii.max(delta / MAX_SUBSTEP_TIME).min(MAX_SUBSTEPS - 1.0) as u32 + 1;
        for substep in 1..=substeps {
            let (time, start) = (delta / f64::from(substeps), self.feet);
            let on_foot = match self.floor {
                Some(_) => time,
                None if is_floating => self.float(time),
                None => self.move_in_air(time),
            };
            if self.floor.is_some() {
                self.walk(on_foot);
            }
            if let Some(crossing) = &mut self.events.crossing {
                crossing.time_left = time * f64::from(substeps - substep);
                break;
            }
            if !Q::ARE_CASTS_EXACT && !self.push_out() {
                self.feet = start;
            }
            self.keep_above_terrain(start);
            self.update_on_terrain();
            let capsule = self.capsule(self.feet);
            after_substep(self.queries, &capsule);
        }
        self.finish()
    }

    #[inline]
    fn is_settled_on_terrain(&self) -> bool {
        let character = &*self.character;
        self.floor.is_some()
            && character.has(Flag::OnTerrain)
            && !(character.is_placed() || character.has(Flag::UnderTerrain))
            && f64::from(character.height) == self.setting(NumericSetting::Height)
    }

    /// Tells the back end the region that the queries of a single substep will be in.
    #[inline]
    fn prefetch(&mut self) {
        let (delta, own) = (self.context.delta, self.capsule(self.feet).bounds().expand(2.0 * self.skin));
        let [now, wanted] = [self.steer_velocity, self.desired_velocity].map(|steer_velocity| {
            (steer_velocity + self.knockback + self.slide_velocity + self.inherited_velocity) * delta
        });
        let reach = now.abs().max(wanted.abs()).max_element();
        if reach < self.shape.radius {
            let climb = 2.0 * reach + self.vertical_speed.abs() * delta;
            let below = climb + self.near_floor_depth();
            let region = own.swept(at_height(now, climb)).swept(at_height(DVec2::ZERO, -below));
            self.queries.prefetch(&self.shape.moved(self.feet), &region.union(&own.swept(at_height(wanted, 0.0))));
        }
    }

    /// Writes the result back.
    #[inline]
    fn finish(&mut self) {
        let (start, terrains) = (self.character.position, self.barriers.terrains);
        // Before its anchor is stored, so that the next step finds the same one.
        let stored = terrains.to_local(to_stored_position(terrains.to_world(self.feet)));
        let is_same = self.feet.cmpeq(start);
        self.feet = if terrains.frame.is_none() || is_same.all() {
            DVec3::select(is_same, start, stored) + 0.0
        } else {
            stored
        };
        let platform_velocity = self.leave_frame();
        self.store_anchor();

        let velocity = at_height(self.horizontal_velocity(), self.vertical_speed);
        let Self { ref mut character, floor, feet, barriers, .. } = *self;
        character.position = feet;
        (character.velocity, character.platform_velocity) =
            (to_stored_velocity(velocity), to_stored_velocity(platform_velocity));
        [character.knockback, character.slide_velocity] =
            [self.knockback, self.slide_velocity].map(|speed| to_stored_velocity(at_height(speed, 0.0)).xz());
        character.floor_normal = floor.map_or(Vec3::ZERO, |floor| {
            let smooth = barriers.terrains.smooth_normal(floor.body, feet);
            smooth.filter(|normal| normal.y >= self.context.min_floor_normal_y).unwrap_or(floor.normal).as_vec3() + 0.0
        });
        character.set(Flag::OnFloor, floor.is_some());
        character.set(Flag::PositionFromStep, true);
    }

    #[inline(always)]
    fn setting(&self, number: NumericSetting) -> f64 {
        self.context.settings.get(number)
    }

    #[inline(always)]
    fn capsule(&self, feet: DVec3) -> Capsule {
        self.shape.moved(feet)
    }

    #[inline(always)]
    fn horizontal_velocity(&self) -> DVec2 {
        self.steer_velocity + self.knockback + self.slide_velocity + self.inherited_velocity
    }

    #[inline(always)]
    fn is_walkable(&self, normal: DVec3) -> bool {
        normal.y >= self.context.min_floor_normal_y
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
        self.barriers.first_hit(solid, self.queries, from, motion)
    }

    /// Moves along a path as far as its hit, and returns that. A hit beyond a wormhole's throat is not returned.
    #[inline]
    fn advance(&mut self, path: DVec3, hit: Option<Hit>) -> Option<Hit> {
        let (middle, free) = (self.capsule(self.feet).center(), path * hit.map_or(1.0, |hit| hit.fraction));
        let terrains = self.barriers.terrains;
        if self.throats.is_some() || !terrains.portals.is_empty() {
            let (from, to) = (terrains.to_world(middle), terrains.to_world(middle + free));
            let portal = terrains.portals.iter().find(|near| near.portal.entrance.is_entered(from, to));
            if portal.is_some() || self.throats.is_some_and(|enters| enters(from, to)) {
                // Queries see what is beyond a flat portal.
                let (way, portal) = (if portal.is_some() { free } else { path }, portal.map(|near| near.index));
                self.events.crossing =
                    Some(WormholeCrossing { segment: [middle, middle + way], time_left: 0.0, portal });
                self.feet += way;
                return None;
            }
        }
        self.feet += free;
        hit
    }

    #[inline]
    fn update_on_terrain(&mut self) {
        if let Some(floor) = &self.floor {
            self.set_on_terrain(self.barriers.terrains.is_terrain(floor.body));
        }
    }

    #[inline]
    fn set_on_terrain(&mut self, is_on_terrain: bool) {
        self.character.set(Flag::OnTerrain, is_on_terrain);
        self.barriers.stop_at_holes = self.character.stops_at_holes(&self.context.settings);
    }

    /// Moves by something other than its own velocity, sliding along whatever `sweep` finds.
    fn slide(&mut self, motion: DVec3, sweep: impl Fn(&mut Self, DVec3, DVec3) -> Option<Hit>) {
        let (mut normals, mut remaining) = (ArrayVec::<DVec3, MAX_SLIDES>::new(), 1.0);
        while !normals.is_full() {
            let motion = clip(motion * remaining, &normals);
            let hit = sweep(self, self.feet, motion);
            self.feet += motion * hit.map_or(1.0, |hit| hit.fraction);
            let Some(hit) = hit else { break };
            remaining *= 1.0 - hit.fraction;
            normals.push(hit.normal);
        }
    }

    fn sweep_barriers(&mut self, from: DVec3, motion: DVec3) -> Option<Hit> {
        self.barriers.first_hit(None, self.queries, from, motion)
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

    /// The same without ghost contacts: those behind a deeper contact's plane, which come from the internal edges of a
    /// flat surface and have tilted normals.
    fn filtered_contacts(&mut self, feet: DVec3, margin: f64) -> ArrayVec<Contact, MAX_PLANES> {
        let (reach, mut kept) = (self.shape.radius + margin, ArrayVec::<Contact, MAX_PLANES>::new());
        for contact in self.contacts(feet, margin) {
            let offset = contact.normal * (reach - contact.depth);
            if kept.iter().all(|deeper| deeper.normal.dot(offset) < reach - deeper.depth - self.skin * 0.01) {
                kept.push(contact);
            }
        }
        kept
    }

    /// The same hit twice means that its normal was slightly wrong. This returns a small move away from it.
    fn nudge(&self, normal: DVec3, mut earlier: impl Iterator<Item = DVec3>) -> DVec3 {
        if earlier.any(|known| known.dot(normal) > 0.9999) { normal * (self.skin * 0.25) } else { DVec3::ZERO }
    }

    /// Records a hit on a wall or a ceiling.
    fn record_collision(&mut self, hit: &Hit) {
        self.events.collide(Collision { body: hit.body, normal: hit.normal, point: hit.point });
        if hit.normal.y < CEILING_NORMAL_Y {
            self.character.set(Flag::OnCeiling, true);
        } else if !self.is_walkable(hit.normal) {
            self.character.wall_normal = hit.normal.as_vec3() + 0.0;
        }
    }
}

/// [`clip`], in the XZ plane.
#[inline]
fn clip_horizontal(vector: DVec2, upright_normals: &[DVec3]) -> DVec2 {
    clip(at_height(vector, 0.0), upright_normals).xz()
}
