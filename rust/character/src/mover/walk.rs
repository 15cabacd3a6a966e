//! A substep over the floor: up slopes and steps, along walls, and down onto the floor again.

use arrayvec::ArrayVec;
use geodesic_collision::{Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::steer::move_toward;
use super::{Floor, MAX_SLIDES, Mover, clip_horizontal};
use crate::NumericSetting;
use crate::character::Flag;

type Walls = ArrayVec<Hit, MAX_SLIDES>;

impl<Q: SpatialQueries> Mover<'_, Q> {
    #[inline]
    pub(super) fn walk(&mut self, time: f64) {
        let Some(floor) = self.floor else { return };
        (self.slide_velocity, self.inherited_velocity, self.vertical_speed) = Default::default();
        self.character.set(Flag::OnSteepSlope, false);
        let (start, motion) = (self.feet, self.horizontal_velocity() * time);
        let mut walls = Walls::new();
        for may_step in [true, false] {
            let (elevation, has_stepped) = self.slide_over(floor, motion, may_step, &mut walls);
            if self.events.crossing.is_some() {
                break;
            }
            let reach = self.setting(NumericSetting::FloorSnapLength) + (self.feet.y - start.y).max(0.0);
            self.snap_to_floor(elevation, reach, (self.feet - start).xz());
            if self.floor.is_some() || !has_stepped {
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
