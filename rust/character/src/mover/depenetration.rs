//! Getting out of solids, terrain and blocked ground, and growing into free room.

use arrayvec::ArrayVec;
use geodesic_collision::{Capsule, LeaveOut, SpatialQueries, at_height};
use glam::{DVec2, DVec3};

use super::Mover;
use crate::Number;
use crate::character::Flag;
use crate::planes::{MAX_PLANES, Plane, shortest_move};

/// How often planes are gathered and solved. Half the rounds ask for a skin, and the rest only for no overlap.
const ROUNDS: usize = 12;
/// How far a free place is looked for, in metres.
const SEARCH: f64 = 64.0;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Answers whatever the world or a script has done to it since the last step.
    #[inline]
    pub(super) fn settle(&mut self) {
        let was_placed = !self.character.has(Flag::Settled);
        let before = self.feet;
        self.come_to_surface(was_placed);
        let way_out = self.queries.way_out_of_mesh(self.capsule(self.feet).center());
        if let Some(way) = way_out {
            let motion = way + way.normalize_or_zero() * self.shape.radius * 0.5;
            if was_placed { self.feet += motion } else { self.shift(motion, Self::sweep) }
        }
        if self.barriers.land.is_blocked(self.feet.as_vec3().as_dvec3()) {
            self.escape();
        }
        let start = self.feet;
        let is_in_mesh = |this: &mut Self| this.queries.way_out_of_mesh(this.capsule(this.feet).center()).is_some();
        if !self.push_out() || ((way_out.is_some() || self.feet != start) && is_in_mesh(self)) {
            self.feet = start;
            self.escape();
            self.events.was_crushed = !was_placed;
        }
        if was_placed {
            self.floor = None;
            if self.rise <= 0.0 {
                self.snap(self.feet.y, 0.02, DVec2::ZERO);
                self.note_floor();
            }
        } else if let Some(floor) = &mut self.floor {
            floor.level += self.feet.y - before.y;
        }
    }

    /// Rises to its settings' height once all of that fits. Grown as far as a roof, it would jam under the next bump.
    #[inline]
    pub(super) fn grow(&mut self) {
        let (height, wanted) = (self.character.height(&self.tick.settings), self.setting(Number::Height));
        self.character.height = height as f32;
        if height < wanted && self.sweep_solids(self.feet, DVec3::Y * (wanted - height)).is_none() {
            let radius = self.shape.radius;
            self.character.height = wanted as f32;
            self.shape = Capsule::standing(DVec3::ZERO, self.setting(Number::Radius), wanted);
            if self.shape.radius > radius {
                self.settle();
            }
        }
    }

    /// A surface that is known only by samples may be a little above the triangles made from them. Where there is no
    /// room on it, the stride from `start` is undone.
    #[inline]
    pub(super) fn keep_above_terrain(&mut self, start: DVec3) {
        let above = self.barriers.land.surface_above(self.feet);
        let is_sheltered = above.is_some_and(|surface| self.is_overhead(surface));
        if let Some(surface) = above.filter(|_| !is_sheltered) {
            self.feet.y = surface + self.skin;
            let is_in_body = self.contacts(self.feet, 0.0).iter().any(|it| !self.barriers.land.is_terrain(it.body));
            if is_in_body {
                self.feet = start;
            }
        }
        self.character.set(Flag::Sheltered, is_sheltered);
    }

    /// After its floor has moved it from `start`: a train may have taken it into a tunnel.
    pub(super) fn note_shelter(&mut self, start: DVec3) {
        let land = self.barriers.land;
        if land.surface_above(self.feet).is_some_and(|it| self.is_overhead(it)) && land.surface_above(start).is_none() {
            self.character.set(Flag::Sheltered, true);
        }
    }

    fn is_overhead(&self, surface: f64) -> bool {
        surface > self.capsule(self.feet).high().y
    }

    /// Under a terrain it is either in a cave or buried. One who came by an open way is in a cave, floor or no floor.
    #[inline]
    fn come_to_surface(&mut self, was_placed: bool) {
        let Some(surface) = self.barriers.land.surface_above(self.feet) else {
            return self.character.set(Flag::Sheltered, false);
        };
        let has_headroom = self.is_overhead(surface - self.shape.radius);
        let is_in_cave = self.is_overhead(surface)
            && (self.character.has(Flag::Sheltered)
                || (was_placed && has_headroom && self.barriers.has_floor(self.queries, self.feet, LeaveOut::Nothing)));
        if !is_in_cave {
            self.set_on_terrain(true);
            self.feet.y = surface + self.skin;
        }
        self.character.set(Flag::Sheltered, is_in_cave);
    }

    /// Solves the planes of all that it overlaps together. Returns whether that freed it without taking it through
    /// anything.
    #[inline]
    pub(super) fn push_out(&mut self) -> bool {
        let start = self.capsule(self.feet).center();
        for round in 0..=ROUNDS {
            let (gap, slack) = (if round < ROUNDS / 2 { self.skin } else { 0.0 }, self.skin * 0.25);
            let mut contacts = self.contacts(self.feet, gap - slack);
            // A slow walk must be left to come as near to a wall as a sweep lets it, or it would never reach a step.
            contacts.retain(|it| self.is_walkable(it.normal) || it.depth + slack > gap * 0.55);
            let Some(deepest) = contacts.first() else {
                let moved = self.capsule(self.feet).center() - start;
                return moved.length() < self.shape.radius * 0.5 || self.queries.cast_ray(start, moved).is_none();
            };
            // Deep in a mesh, the neighbouring triangles' edges give normals that lean, so only the deepest is used.
            let count = if deepest.depth > self.shape.radius * 0.5 { 1 } else { MAX_PLANES };
            let planes = contacts.iter().take(count).map(|contact| {
                let (normal, least) = (contact.normal, contact.depth + slack);
                let way = if round < 2 { self.way_off(normal, least) } else { normal };
                Plane { normal: way, least: least / way.dot(normal) }
            });
            self.shift(shortest_move(&planes.collect::<ArrayVec<_, MAX_PLANES>>()), Self::sweep_barriers);
        }
        false
    }

    /// Straight up out of a floor, so that it does not creep down a slope, and level out of a steep one that it has
    /// grazed, so that it does not creep up.
    fn way_off(&self, normal: DVec3, depth: f64) -> DVec3 {
        match self.is_walkable(normal) {
            true if normal.y > 0.5 => DVec3::Y,
            false if normal.y > 0.0 && normal.y < 0.95 && depth < self.skin => normal.with_y(0.0).normalize(),
            _ => normal,
        }
    }

    /// Goes to the nearest free place that it finds, if there is one: by a clear line if it can.
    #[cold]
    fn escape(&mut self) {
        const SIXTEENTH_TURN: DVec2 = DVec2::new(0.923_879_532_511_286_7, 0.382_683_432_365_089_8);
        let round = std::iter::successors(Some(DVec2::X), |way| Some(SIXTEENTH_TURN.rotate(*way))).take(16);
        let ways: ArrayVec<DVec3, 17> = [DVec3::Y].into_iter().chain(round.map(|way| at_height(way, 0.0))).collect();
        for needs_clear_line in [true, false] {
            let (mut near, mut far) = (0.0, self.shape.radius * 0.25);
            while near < SEARCH {
                let found = ways.iter().filter_map(|&way| self.nearest_free(way, (near, far), needs_clear_line));
                if let Some((_, place)) = found.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    self.feet = place;
                    return;
                }
                (near, far) = (far, (far * 1.5).min(SEARCH));
            }
        }
    }

    /// If the place at `far` along a way is free, one that is free and nearer to `near`, with its distance.
    fn nearest_free(
        &mut self,
        way: DVec3,
        (mut near, far): (f64, f64),
        needs_clear_line: bool,
    ) -> Option<(f64, DVec3)> {
        let mut best = (far, self.free_place(self.feet + way * far, needs_clear_line)?);
        for _ in 0..5 {
            let middle = (near + best.0) * 0.5;
            match self.free_place(self.feet + way * middle, needs_clear_line) {
                Some(place) => best = (middle, place),
                None => near = middle,
            }
        }
        Some(best)
    }

    /// The place, or one on the floor just above it, if the capsule fits there.
    fn free_place(&mut self, mut feet: DVec3, needs_clear_line: bool) -> Option<DVec3> {
        if let Some(surface) = self.barriers.land.surface_above(feet).filter(|_| !self.character.has(Flag::Sheltered)) {
            feet.y = surface;
        }
        if !self.barriers.allow(self.queries, feet) {
            return None;
        }
        let floors = self.contacts(feet, self.skin).into_iter().filter(|it| it.normal.y > 0.5);
        feet.y += floors.map(|it| it.depth / it.normal.y).fold(0.0, f64::max).min(self.shape.radius);
        let (from, to) = (self.capsule(self.feet).center(), self.capsule(feet).center());
        let is_free = self.contacts(feet, self.skin * 0.5).is_empty()
            && !(needs_clear_line && self.queries.cast_ray(from, to - from).is_some())
            && self.queries.way_out_of_mesh(to).is_none();
        is_free.then_some(feet)
    }
}
