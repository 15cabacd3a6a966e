//! A stride through the air, or down ground that is too steep to stand on.
//!
//! Steering meets a steep slope as an upright wall, so that it can never climb one. The rest of the velocity, its
//! flight, meets the slope as it is and slides.

use arrayvec::ArrayVec;
use geodesic_collision::{Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::steer::towards;
use super::{CEILING, Hits, MOST_SLIDES, Mover, UPRIGHT, clip_level};
use crate::Number;
use crate::character::Flag;
use crate::planes::{MAX_PLANES, clip};

/// How fast the sideways speed that a slope gave it dies away once it is off that slope, in m/s².
const SLIP_DRAG: f64 = 60.0;

type Normals = ArrayVec<DVec3, { 2 * (MOST_SLIDES + MAX_PLANES) }>;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Returns the time that is left if it lands.
    pub(super) fn fly(&mut self, time: f64) -> f64 {
        let fastest = -self.setting(Number::MaxFallSpeed);
        let first = self.rise.max(fastest);
        self.rise = (first - self.setting(Number::Gravity) * time).max(fastest);
        // The mean speed gives the true parabola at any length of step.
        let flight = at_height(self.push + self.slip + self.carried, (first + self.rise) * 0.5);

        let mut hits = self.slopes_underfoot(flight);
        let (mut left, mut nudge, mut judged) = (1.0, DVec3::ZERO, 0);
        for slide in 0..=MOST_SLIDES {
            if self.rise <= 0.0 && hits[judged..].iter().any(|hit| self.land_on(hit)) {
                let rise = self.rise + (first - self.rise) * left;
                self.events.landed = Some((-self.land_in_frame(rise)).max(0.0));
                break;
            } else if slide == MOST_SLIDES {
                break;
            }
            judged = hits.len();
            let (true_normals, walls) = (normals(&hits), self.walls(&hits));
            let both: Normals = walls.into_iter().chain(true_normals.iter().copied()).collect();
            let path = (clip(at_height(self.steer, 0.0), &both) + clip(flight, &true_normals)) * (time * left) + nudge;
            let hit = self.sweep(self.feet, path);
            let Some(hit) = self.advance(path, hit) else { break };
            left *= 1.0 - hit.fraction;
            nudge = self.nudge(hit.normal, true_normals.into_iter());
            hits.push(hit);
        }
        self.lose_speed_to(&hits, time);
        time * left
    }

    /// While it slides, the slopes that it presses on. One stride's fall can be too short to reach them through the
    /// skin.
    fn slopes_underfoot(&mut self, flight: DVec3) -> Hits {
        if !self.character.has(Flag::OnSteep) {
            return Hits::new();
        }
        let (low, reach) = (self.capsule(self.feet).low, self.shape.radius + 1.5 * self.skin);
        let contacts = self.true_contacts(self.feet, 1.5 * self.skin).into_iter();
        let pressed = contacts.filter(|it| it.normal.y > UPRIGHT && it.normal.dot(flight) < 0.0);
        pressed
            .map(|it| Hit {
                fraction: 0.0,
                normal: it.normal,
                point: low - it.normal * (reach - it.depth),
                body: it.body,
            })
            .collect()
    }

    /// It catches an edge only if it is making for it.
    fn land_on(&mut self, hit: &Hit) -> bool {
        let is_leaving = self.wish.dot(hit.normal.xz()) >= 0.0;
        self.floor = self.footing(self.feet, hit, self.feet.y, || is_leaving);
        if let Some(floor) = self.floor {
            self.events.collide(floor.body, floor.normal);
        }
        self.floor.is_some()
    }

    /// The steep ones, stood upright.
    fn walls(&self, hits: &[Hit]) -> Normals {
        let steep = hits.iter().filter(|hit| hit.normal.y >= CEILING && !self.is_walkable(hit.normal));
        steep.filter_map(|hit| hit.normal.with_y(0.0).try_normalize()).collect()
    }

    fn lose_speed_to(&mut self, hits: &[Hit], time: f64) {
        // What it landed on is last, or was found among slopes that are now its floor.
        let is_obstacle = |hit: &&Hit| self.floor.is_none() || hit.normal.y <= UPRIGHT;
        let hits: Hits = hits.iter().filter(is_obstacle).copied().collect();
        let is_sliding = hits.iter().any(|hit| hit.normal.y > UPRIGHT && !self.is_walkable(hit.normal));
        self.character.set(Flag::OnSteep, is_sliding);
        if self.floor.is_none()
            && hits.iter().any(|hit| hit.normal.y > UPRIGHT && self.barriers.land.is_terrain(hit.body))
        {
            self.set_on_terrain(true);
        }
        if !hits.is_empty() {
            let shift = self.frame_velocity_against(&hits);
            (self.carried, self.rise) = (self.carried + shift.xz(), self.rise + shift.y);
            let flight = clip(at_height(self.push + self.slip + self.carried, self.rise), &normals(&hits));
            let walls = self.walls(&hits);
            [self.steer, self.push, self.carried] =
                [self.steer, self.push, self.carried].map(|it| clip_level(it, &walls));
            (self.slip, self.rise) = (flight.xz() - self.push - self.carried, flight.y - shift.y);
            self.carried -= shift.xz();
            hits.iter().for_each(|hit| self.bump(hit));
        }
        if !is_sliding {
            self.slip = towards(self.slip, DVec2::ZERO, SLIP_DRAG * time);
        }
    }
}

fn normals(hits: &[Hit]) -> Normals {
    hits.iter().map(|hit| hit.normal).collect()
}
