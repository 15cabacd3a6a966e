//! A substep over the floor: up slopes and steps, along walls, and down onto the floor again.

use arrayvec::ArrayVec;
use geodesic_collision::{Capsule, Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::steer::move_toward;
use super::{Floor, MAX_SLIDES, MAX_SUBSTEP_TIME, Mover, clip_horizontal};
use crate::NumericSetting;
use crate::character::Flag;
use crate::terrain_barriers::BARRIER_MARGIN;

type Walls = ArrayVec<Hit, MAX_SLIDES>;

impl<Q: SpatialQueries> Mover<'_, Q> {
    #[inline]
    pub(super) fn walk(&mut self, time: f64) {
        let Some(floor) = self.floor else { return };
        self.begin_walk();
        let (start, motion) = (self.feet, self.horizontal_velocity() * time);
        let mut walls = Walls::new();
        for may_step in [true, false] {
            let (elevation, has_stepped) = self.slide_over(floor, motion, may_step, &mut walls);
            // Queries see the floor beyond a flat portal, but not beyond a sphere.
            if self.events.crossing.is_some_and(|it| it.portal.is_none()) {
                break;
            }
            let reach = self.setting(NumericSetting::FloorSnapLength) + (self.feet.y - start.y).max(0.0);
            self.snap_to_floor(elevation, reach, (self.feet - start).xz());
            if self.floor.is_some() || !has_stepped || self.events.crossing.is_some() {
                break;
            }
            // The step led to no floor, so it is a wall.
            self.feet = start;
            walls.clear();
        }
        if !walls.is_empty() {
            let normals = horizontal_normals(&walls, floor.normal);
            (self.steer_velocity, self.knockback) =
                (clip_horizontal(self.steer_velocity, &normals), clip_horizontal(self.knockback, &normals));
            walls.iter().for_each(|wall| self.record_collision(wall));
        }
        self.slow_knockback(time);
    }

    /// The same for a whole step over terrain where nothing is in the way, as most of a crowd's steps are. Returns
    /// false, and changes nothing, if this step is not one of those.
    #[inline]
    pub(super) fn walk_in_the_open(&mut self) -> bool {
        let Some(floor) = self.floor else { return false };
        let (time, min_normal_y, terrains) =
            (self.context.delta, self.context.min_floor_normal_y, self.barriers.terrains);
        let motion = at_height((self.steer_velocity + self.knockback) * time, 0.0);
        let (distance, capsule) = (motion.length(), self.capsule(self.feet).grown(self.skin));
        let most_rise = distance / min_normal_y + self.skin;
        let mut region = capsule.bounds().swept(motion);
        (region.min.y, region.max.y) = (region.min.y - most_rise, region.max.y + most_rise);
        let is_blocked = || {
            terrains.is_blocked(self.feet)
                || terrains.cast_at_blocked_cells(self.feet, motion, BARRIER_MARGIN * 0.5).is_some()
                || terrains.is_blocked((self.feet + motion).as_vec3().as_dvec3())
        };
        if distance > self.shape.radius || time > MAX_SUBSTEP_TIME || self.throats.is_some() || is_blocked() {
            return false;
        }
        let sphere = Capsule::sphere(capsule.low + motion, capsule.radius);
        let Some(rest) = self.queries.rest_on_open_terrain(floor.body, &sphere, &region, min_normal_y) else {
            return false;
        };
        let (rise, on_plane) = (rest.height - capsule.low.y, -floor.normal.dot(motion) / floor.normal.y);
        // The terrain may have been edited, or may fall away by more than the character snaps.
        if rise.abs() > most_rise
            || on_plane.min(0.0) - rise > self.setting(NumericSetting::FloorSnapLength) + self.skin
        {
            return false;
        }
        self.begin_walk();
        self.feet += motion.with_y(rise);
        self.floor =
            Some(Floor { normal: rest.normal, elevation: rest.height - rest.normal.y * capsule.radius, ..floor });
        self.slow_knockback(time);
        true
    }

    #[inline]
    fn begin_walk(&mut self) {
        (self.slide_velocity, self.inherited_velocity, self.vertical_speed) = Default::default();
        self.character.set(Flag::OnSteepSlope, false);
    }

    #[inline]
    fn slow_knockback(&mut self, time: f64) {
        self.knockback =
            move_toward(self.knockback, DVec2::ZERO, self.setting(NumericSetting::KnockbackFriction) * time);
    }

    /// Makes a horizontal motion, rising and falling with the floor. Returns the height of the highest floor that it
    /// touched, and whether it stepped up.
    #[inline]
    fn slide_over(&mut self, floor: Floor, motion: DVec2, may_step: bool, walls: &mut Walls) -> (f64, bool) {
        let Floor { normal: mut slope, mut elevation, .. } = floor;
        let (mut remaining, mut nudge, mut has_stepped) = (1.0, DVec3::ZERO, false);
        for _ in 0..MAX_SLIDES {
            let across =
                if walls.is_empty() { motion } else { clip_horizontal(motion, &horizontal_normals(walls, slope)) }
                    * remaining;
            if across.length_squared() < 1e-18 {
                break;
            }
            let path = at_height(across, -slope.xz().dot(across) / slope.y) + std::mem::take(&mut nudge);
            let solid = self.sweep_solids(self.feet, path);
            let hit = self.barriers.first_hit(solid, self.queries, self.feet, path);
            let Some(hit) = self.advance(path, hit) else { break };
            remaining *= 1.0 - hit.fraction;
            if self.is_walkable(hit.normal) {
                nudge = self.nudge(hit.normal, [slope].into_iter());
                (slope, elevation) = (hit.normal, elevation.max(hit.point.y));
            } else if may_step
                && solid == Some(hit)
                && let Some(step_top) = self.step_up(&hit, slope, elevation)
            {
                (slope, elevation, has_stepped) = (DVec3::Y, elevation.max(step_top), true);
            } else {
                nudge = self.nudge(hit.normal, walls.iter().map(|wall| wall.normal)).with_y(0.0);
                if walls.try_push(hit).is_err() {
                    break;
                }
                if walls.len() == 1 && solid == Some(hit) {
                    self.add_corner(walls, slope, motion * remaining);
                }
            }
        }
        (elevation, has_stepped)
    }

    /// In a wide corner a slide along one wall can be too short to reach the other through the skin, and it would shake
    /// between the two.
    fn add_corner(&mut self, walls: &mut Walls, slope: DVec3, motion: DVec2) {
        let slide = clip_horizontal(motion, &horizontal_normals(walls, slope));
        if slide.length() > 8.0 * self.skin {
            return;
        }
        let contacts = self.filtered_contacts(self.feet, 1.5 * self.skin);
        let is_ahead = |normal: DVec3| normal.y.abs() < 0.5 && normal.xz().dot(slide) < -0.01 * slide.length();
        let other = contacts.into_iter().find(|it| !self.is_walkable(it.normal) && is_ahead(it.normal));
        let first = walls[0];
        walls.extend(other.map(|it| Hit { normal: it.normal, body: it.body, ..first }));
    }

    /// Rises just enough to clear an obstacle that is a step, so that a low door above it does not block it. Returns
    /// the height of the step's top.
    fn step_up(&mut self, hit: &Hit, slope: DVec3, elevation: f64) -> Option<f64> {
        let step_top = self.find_step_top_on_slope(hit, slope, elevation)?;
        let lift = DVec3::Y * (step_top.elevation.max(self.height_of(self.feet, hit)) + self.skin - self.feet.y);
        if lift.y < self.skin * 0.25 {
            return None;
        }
        let rise = lift.y * self.sweep_solids(self.feet, lift).map_or(1.0, |ceiling| ceiling.fraction);
        (rise >= self.skin * 0.25).then(|| {
            self.feet.y += rise;
            step_top.elevation
        })
    }
}

/// The horizontal direction that each wall blocks, for a character that stays on a slope.
fn horizontal_normals(walls: &Walls, slope: DVec3) -> ArrayVec<DVec3, MAX_SLIDES> {
    let horizontal = |wall: &Hit| (wall.normal - slope * (wall.normal.y / slope.y)).with_y(0.0).try_normalize();
    walls.iter().filter_map(horizontal).collect()
}
