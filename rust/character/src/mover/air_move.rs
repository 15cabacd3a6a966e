//! A substep through the air, or down ground that is too steep to stand on.
//!
//! Steering treats a steep slope as a vertical wall, so that it can never climb one. The rest of the velocity, the
//! ballistic part, hits the true slope and slides along it.

use arrayvec::ArrayVec;
use geodesic_collision::{Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::steer::move_toward;
use super::{CEILING_NORMAL_Y, Hits, MAX_SLIDES, Mover, WALL_NORMAL_Y, clip_horizontal};
use crate::character::Flag;
use crate::plane_solver::{MAX_PLANES, clip};
use crate::{Collision, NumericSetting};

/// How fast the sideways speed that a slope gave it dies away once it is off that slope, in m/s².
const SLIDE_DRAG: f64 = 60.0;

type Normals = ArrayVec<DVec3, { 2 * (MAX_SLIDES + MAX_PLANES) }>;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Returns the time that is left if it lands.
    pub(super) fn move_in_air(&mut self, time: f64) -> f64 {
        let fastest = -self.setting(NumericSetting::MaxFallSpeed);
        let first = self.vertical_speed.max(fastest);
        self.vertical_speed = (first - self.setting(NumericSetting::Gravity) * time).max(fastest);
        // The mean speed gives the true parabola at any length of step.
        let ballistic = at_height(
            self.knockback + self.slide_velocity + self.inherited_velocity,
            (first + self.vertical_speed) * 0.5,
        );

        let mut hits = self.supporting_slopes(ballistic);
        let (mut remaining, mut nudge, mut checked) = (1.0, DVec3::ZERO, 0);
        for slide in 0..=MAX_SLIDES {
            if self.vertical_speed <= 0.0 && hits[checked..].iter().any(|hit| self.land_on(hit)) {
                let vertical_speed = self.vertical_speed + (first - self.vertical_speed) * remaining;
                self.events.landed = Some((-self.land_in_frame(vertical_speed)).max(0.0));
                break;
            } else if slide == MAX_SLIDES {
                break;
            }
            checked = hits.len();
            let (true_normals, walls) = (normals(&hits), self.walls(&hits));
            let both: Normals = walls.into_iter().chain(true_normals.iter().copied()).collect();
            let path = (clip(at_height(self.steer_velocity, 0.0), &both) + clip(ballistic, &true_normals))
                * (time * remaining)
                + nudge;
            let hit = self.sweep(self.feet, path);
            let Some(hit) = self.advance(path, hit) else { break };
            remaining *= 1.0 - hit.fraction;
            nudge = self.nudge(hit.normal, true_normals.into_iter());
            hits.push(hit);
        }
        self.clip_velocity(&hits, time);
        time * remaining
    }

    /// While it slides, the slopes that it presses on. One substep's fall can be too short to reach them through the
    /// skin.
    fn supporting_slopes(&mut self, ballistic: DVec3) -> Hits {
        if !self.character.has(Flag::OnSteepSlope) {
            return Hits::new();
        }
        let (low, reach) = (self.capsule(self.feet).low, self.shape.radius + 1.5 * self.skin);
        let contacts = self.filtered_contacts(self.feet, 1.5 * self.skin).into_iter();
        let pressed = contacts.filter(|it| it.normal.y > WALL_NORMAL_Y && it.normal.dot(ballistic) < 0.0);
        pressed
            .map(|it| Hit {
                fraction: 0.0,
                normal: it.normal,
                point: low - it.normal * (reach - it.depth),
                body: it.body,
            })
            .collect()
    }

    /// It lands on an edge only if it is steering towards it.
    fn land_on(&mut self, hit: &Hit) -> bool {
        let is_leaving = self.desired_velocity.dot(hit.normal.xz()) >= 0.0;
        self.floor = self.floor_from_hit(self.feet, hit, self.feet.y, || is_leaving);
        if let Some(floor) = self.floor {
            self.events.collide(Collision { body: floor.body, normal: floor.normal, point: hit.point });
        }
        self.floor.is_some()
    }

    /// The normals of the steep hits, made horizontal.
    fn walls(&self, hits: &[Hit]) -> Normals {
        let steep = hits.iter().filter(|hit| hit.normal.y >= CEILING_NORMAL_Y && !self.is_walkable(hit.normal));
        steep.filter_map(|hit| hit.normal.with_y(0.0).try_normalize()).collect()
    }

    fn clip_velocity(&mut self, hits: &[Hit], time: f64) {
        // What it landed on is last, or was found among slopes that are now its floor.
        let is_obstacle = |hit: &&Hit| self.floor.is_none() || hit.normal.y <= WALL_NORMAL_Y;
        let hits: Hits = hits.iter().filter(is_obstacle).copied().collect();
        let is_sliding = hits.iter().any(|hit| hit.normal.y > WALL_NORMAL_Y && !self.is_walkable(hit.normal));
        self.character.set(Flag::OnSteepSlope, is_sliding);
        if self.floor.is_none()
            && hits.iter().any(|hit| hit.normal.y > WALL_NORMAL_Y && self.barriers.terrains.is_terrain(hit.body))
        {
            self.set_on_terrain(true);
        }
        if !hits.is_empty() {
            let shift = self.frame_velocity_against(&hits);
            (self.inherited_velocity, self.vertical_speed) =
                (self.inherited_velocity + shift.xz(), self.vertical_speed + shift.y);
            let ballistic = clip(
                at_height(self.knockback + self.slide_velocity + self.inherited_velocity, self.vertical_speed),
                &normals(&hits),
            );
            let walls = self.walls(&hits);
            [self.steer_velocity, self.knockback, self.inherited_velocity] =
                [self.steer_velocity, self.knockback, self.inherited_velocity].map(|it| clip_horizontal(it, &walls));
            (self.slide_velocity, self.vertical_speed) =
                (ballistic.xz() - self.knockback - self.inherited_velocity, ballistic.y - shift.y);
            self.inherited_velocity -= shift.xz();
            hits.iter().for_each(|hit| self.record_collision(hit));
        }
        if !is_sliding {
            self.slide_velocity = move_toward(self.slide_velocity, DVec2::ZERO, SLIDE_DRAG * time);
        }
    }
}

fn normals(hits: &[Hit]) -> Normals {
    hits.iter().map(|hit| hit.normal).collect()
}
