//! Moves a character out of solids, terrain and blocked ground, and lets it grow where there is room.

use arrayvec::ArrayVec;
use geodesic_collision::{Capsule, Exclude, SpatialQueries, at_height};
use glam::{DVec2, DVec3};

use super::Mover;
use crate::NumericSetting;
use crate::character::Flag;
use crate::plane_solver::{MAX_PLANES, Plane, solve_planes};

/// How often planes are gathered and solved. Half the rounds ask for a skin, and the rest only for no overlap.
const MAX_ITERATIONS: usize = 12;
/// How far a free place is looked for, in metres.
const SEARCH_RADIUS: f64 = 64.0;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Resolves any overlap that the world or a script has caused since the last step.
    #[inline]
    pub(super) fn depenetrate(&mut self) {
        let was_placed = !self.character.has(Flag::PositionFromStep);
        let before = self.feet;
        self.lift_onto_terrain(was_placed);
        let way_out = self.queries.exit_from_mesh(self.capsule(self.feet).center());
        if let Some(way) = way_out {
            let motion = way + way.normalize_or_zero() * self.shape.radius * 0.5;
            if was_placed { self.feet += motion } else { self.slide(motion, Self::sweep) }
        }
        if self.barriers.terrains.is_blocked(self.feet.as_vec3().as_dvec3()) {
            self.move_to_free_position();
        }
        let start = self.feet;
        let is_in_mesh = |this: &mut Self| this.queries.exit_from_mesh(this.capsule(this.feet).center()).is_some();
        if !self.push_out() || ((way_out.is_some() || self.feet != start) && is_in_mesh(self)) {
            self.feet = start;
            self.move_to_free_position();
            self.events.was_crushed = !was_placed;
        }
        if was_placed {
            self.floor = None;
            if self.vertical_speed <= 0.0 {
                self.snap_to_floor(self.feet.y, 0.02, DVec2::ZERO);
                self.update_on_terrain();
            }
        } else if let Some(floor) = &mut self.floor {
            floor.elevation += self.feet.y - before.y;
        }
    }

    /// Rises to its settings' height once all of that fits. Grown as far as a roof, it would jam under the next bump.
    #[inline]
    pub(super) fn grow(&mut self) {
        let (height, wanted) = (self.character.height(&self.context.settings), self.setting(NumericSetting::Height));
        self.character.height = height as f32;
        if height < wanted && self.sweep_solids(self.feet, DVec3::Y * (wanted - height)).is_none() {
            let radius = self.shape.radius;
            self.character.height = wanted as f32;
            self.shape = Capsule::standing(DVec3::ZERO, self.setting(NumericSetting::Radius), wanted);
            if self.shape.radius > radius {
                self.depenetrate();
            }
        }
    }

    /// A surface that is known only by samples may be a little above the triangles made from them. Where there is no
    /// room on it, the substep from `start` is undone.
    #[inline]
    pub(super) fn keep_above_terrain(&mut self, start: DVec3) {
        let above = self.barriers.terrains.surface_above(self.feet);
        let is_under_terrain = above.is_some_and(|surface| self.is_overhead(surface));
        if let Some(surface) = above.filter(|_| !is_under_terrain) {
            self.feet.y = surface + self.skin;
            let is_in_body = self.contacts(self.feet, 0.0).iter().any(|it| !self.barriers.terrains.is_terrain(it.body));
            if is_in_body {
                self.feet = start;
            }
        }
        self.character.set(Flag::UnderTerrain, is_under_terrain);
    }

    /// After its floor has moved it from `start`: a train may have taken it into a tunnel.
    pub(super) fn update_under_terrain(&mut self, start: DVec3) {
        let terrains = self.barriers.terrains;
        if terrains.surface_above(self.feet).is_some_and(|it| self.is_overhead(it))
            && terrains.surface_above(start).is_none()
        {
            self.character.set(Flag::UnderTerrain, true);
        }
    }

    fn is_overhead(&self, surface: f64) -> bool {
        surface > self.capsule(self.feet).high().y
    }

    /// Under a terrain it is either in a cave or buried. If it came through an opening it is in a cave, with or without
    /// a floor.
    #[inline]
    fn lift_onto_terrain(&mut self, was_placed: bool) {
        let Some(surface) = self.barriers.terrains.surface_above(self.feet) else {
            return self.character.set(Flag::UnderTerrain, false);
        };
        let has_headroom = self.is_overhead(surface - self.shape.radius);
        let is_in_cave = self.is_overhead(surface)
            && (self.character.has(Flag::UnderTerrain)
                || (was_placed && has_headroom && self.barriers.has_floor(self.queries, self.feet, Exclude::Nothing)));
        if !is_in_cave {
            self.set_on_terrain(true);
            self.feet.y = surface + self.skin;
        }
        self.character.set(Flag::UnderTerrain, is_in_cave);
    }

    /// Solves the planes of all that it overlaps together. Returns whether that freed it without taking it through
    /// anything.
    #[inline]
    pub(super) fn push_out(&mut self) -> bool {
        let start = self.capsule(self.feet).center();
        for round in 0..=MAX_ITERATIONS {
            let (gap, slack) = (if round < MAX_ITERATIONS / 2 { self.skin } else { 0.0 }, self.skin * 0.25);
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
                let (normal, min_distance) = (contact.normal, contact.depth + slack);
                let way = if round < 2 { self.push_direction(normal, min_distance) } else { normal };
                Plane { normal: way, min_distance: min_distance / way.dot(normal) }
            });
            self.slide(solve_planes(&planes.collect::<ArrayVec<_, MAX_PLANES>>()), Self::sweep_barriers);
        }
        false
    }

    /// Straight up out of a floor, so that it does not creep down a slope. Horizontally out of a steep slope that it
    /// barely overlaps, so that it does not creep up.
    fn push_direction(&self, normal: DVec3, depth: f64) -> DVec3 {
        match self.is_walkable(normal) {
            true if normal.y > 0.5 => DVec3::Y,
            false if normal.y > 0.0 && normal.y < 0.95 && depth < self.skin => normal.with_y(0.0).normalize(),
            _ => normal,
        }
    }

    /// Goes to the nearest free place that it finds, if there is one: by a clear line if it can.
    #[cold]
    fn move_to_free_position(&mut self) {
        const SIXTEENTH_TURN: DVec2 = DVec2::new(0.923_879_532_511_286_7, 0.382_683_432_365_089_8);
        let round = std::iter::successors(Some(DVec2::X), |way| Some(SIXTEENTH_TURN.rotate(*way))).take(16);
        let directions: ArrayVec<DVec3, 17> =
            [DVec3::Y].into_iter().chain(round.map(|way| at_height(way, 0.0))).collect();
        for needs_clear_line in [true, false] {
            let (mut near, mut far) = (0.0, self.shape.radius * 0.25);
            while near < SEARCH_RADIUS {
                let found = directions.iter().filter_map(|&way| self.nearest_free(way, (near, far), needs_clear_line));
                if let Some((_, position)) = found.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    self.feet = position;
                    return;
                }
                (near, far) = (far, (far * 1.5).min(SEARCH_RADIUS));
            }
        }
    }

    /// If the position at `far` along a direction is free, returns a free one as close to `near` as it finds, with its
    /// distance.
    fn nearest_free(
        &mut self,
        way: DVec3,
        (mut near, far): (f64, f64),
        needs_clear_line: bool,
    ) -> Option<(f64, DVec3)> {
        let mut best = (far, self.free_position(self.feet + way * far, needs_clear_line)?);
        for _ in 0..5 {
            let middle = (near + best.0) * 0.5;
            match self.free_position(self.feet + way * middle, needs_clear_line) {
                Some(position) => best = (middle, position),
                None => near = middle,
            }
        }
        Some(best)
    }

    /// The place, or one on the floor just above it, if the capsule fits there.
    fn free_position(&mut self, mut feet: DVec3, needs_clear_line: bool) -> Option<DVec3> {
        if let Some(surface) =
            self.barriers.terrains.surface_above(feet).filter(|_| !self.character.has(Flag::UnderTerrain))
        {
            feet.y = surface;
        }
        if !self.barriers.allows(self.queries, feet) {
            return None;
        }
        let floors = self.contacts(feet, self.skin).into_iter().filter(|it| it.normal.y > 0.5);
        feet.y += floors.map(|it| it.depth / it.normal.y).fold(0.0, f64::max).min(self.shape.radius);
        let (from, to) = (self.capsule(self.feet).center(), self.capsule(feet).center());
        let is_free = self.contacts(feet, self.skin * 0.5).is_empty()
            && !(needs_clear_line && self.queries.cast_ray(from, to - from).is_some())
            && self.queries.exit_from_mesh(to).is_none();
        is_free.then_some(feet)
    }
}
