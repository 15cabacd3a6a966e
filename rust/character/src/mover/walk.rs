//! A stride over the floor: up slopes and steps, along walls, and down onto the floor again.

use arrayvec::ArrayVec;
use geodesic_collision::{Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::steer::towards;
use super::{Floor, MOST_SLIDES, Mover, clip_level};
use crate::Number;
use crate::character::Flag;

type Walls = ArrayVec<Hit, MOST_SLIDES>;

impl<Q: SpatialQueries> Mover<'_, Q> {
    #[inline]
    pub(super) fn walk(&mut self, time: f64) {
        let Some(floor) = self.floor else { return };
        (self.slip, self.carried, self.rise) = Default::default();
        self.character.set(Flag::OnSteep, false);
        let (start, motion) = (self.feet, self.level_velocity() * time);
        let mut walls = Walls::new();
        for may_step in [true, false] {
            let (level, has_stepped) = self.slide_over(floor, motion, may_step, &mut walls);
            if self.events.crossing.is_some() {
                break;
            }
            let reach = self.setting(Number::FloorSnapLength) + (self.feet.y - start.y).max(0.0);
            self.snap(level, reach, (self.feet - start).xz());
            if self.floor.is_some() || !has_stepped {
                break;
            }
            // The step led to no floor, so it is a wall.
            self.feet = start;
            walls.clear();
        }
        if !walls.is_empty() {
            let normals = level_normals(&walls, floor.normal);
            (self.steer, self.push) = (clip_level(self.steer, &normals), clip_level(self.push, &normals));
            walls.iter().for_each(|wall| self.bump(wall));
        }
        self.push = towards(self.push, DVec2::ZERO, self.setting(Number::KnockbackFriction) * time);
    }

    /// Makes a horizontal motion, rising and falling with the floor. Returns the level of the highest floor that it
    /// met, and whether it stepped up.
    #[inline]
    fn slide_over(&mut self, floor: Floor, motion: DVec2, may_step: bool, walls: &mut Walls) -> (f64, bool) {
        let Floor { normal: mut slope, mut level, .. } = floor;
        let (mut left, mut nudge, mut has_stepped) = (1.0, DVec3::ZERO, false);
        for _ in 0..MOST_SLIDES {
            let across =
                if walls.is_empty() { motion } else { clip_level(motion, &level_normals(walls, slope)) } * left;
            if across.length_squared() < 1e-18 {
                break;
            }
            let path = at_height(across, -slope.xz().dot(across) / slope.y) + std::mem::take(&mut nudge);
            let solid = self.sweep_solids(self.feet, path);
            let hit = self.barriers.before(solid, self.queries, self.feet, path);
            let Some(hit) = self.advance(path, hit) else { break };
            left *= 1.0 - hit.fraction;
            if self.is_walkable(hit.normal) {
                nudge = self.nudge(hit.normal, [slope].into_iter());
                (slope, level) = (hit.normal, level.max(hit.point.y));
            } else if may_step
                && solid == Some(hit)
                && let Some(tread) = self.step_up(&hit, slope, level)
            {
                (slope, level, has_stepped) = (DVec3::Y, level.max(tread), true);
            } else {
                nudge = self.nudge(hit.normal, walls.iter().map(|wall| wall.normal)).with_y(0.0);
                if walls.try_push(hit).is_err() {
                    break;
                }
                if walls.len() == 1 && solid == Some(hit) {
                    self.add_corner(walls, slope, motion * left);
                }
            }
        }
        (level, has_stepped)
    }

    /// In a wide corner a slide along one wall can be too short to reach the other through the skin, and it would shake
    /// between the two.
    fn add_corner(&mut self, walls: &mut Walls, slope: DVec3, motion: DVec2) {
        let slide = clip_level(motion, &level_normals(walls, slope));
        if slide.length() > 8.0 * self.skin {
            return;
        }
        let contacts = self.true_contacts(self.feet, 1.5 * self.skin);
        let is_ahead = |normal: DVec3| normal.y.abs() < 0.5 && normal.xz().dot(slide) < -0.01 * slide.length();
        let other = contacts.into_iter().find(|it| !self.is_walkable(it.normal) && is_ahead(it.normal));
        let first = walls[0];
        walls.extend(other.map(|it| Hit { normal: it.normal, body: it.body, ..first }));
    }

    /// Rises just enough to clear an obstacle that is a step, so that a low door above it is no hindrance. Returns the
    /// step's level.
    fn step_up(&mut self, hit: &Hit, slope: DVec3, level: f64) -> Option<f64> {
        let tread = self.tread_above_slope(hit, slope, level)?;
        let lift = DVec3::Y * (tread.level.max(self.height_of(self.feet, hit)) + self.skin - self.feet.y);
        if lift.y < self.skin * 0.25 {
            return None;
        }
        let rise = lift.y * self.sweep_solids(self.feet, lift).map_or(1.0, |ceiling| ceiling.fraction);
        (rise >= self.skin * 0.25).then(|| {
            self.feet.y += rise;
            tread.level
        })
    }
}

/// What each wall forbids on the map, to one who keeps to a slope.
fn level_normals(walls: &Walls, slope: DVec3) -> ArrayVec<DVec3, MOST_SLIDES> {
    let on_map = |wall: &Hit| (wall.normal - slope * (wall.normal.y / slope.y)).with_y(0.0).try_normalize();
    walls.iter().filter_map(on_map).collect()
}
