//! A substep with no floor and no gravity, as in flight or under water.

use arrayvec::ArrayVec;
use geodesic_collision::{SpatialQueries, at_height};
use glam::{DVec3, Vec3Swizzles};

use super::{MAX_SLIDES, Mover};
use crate::Collision;
use crate::plane_solver::clip;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Returns the time that is left for walking, which is none.
    pub(super) fn float(&mut self, time: f64) -> f64 {
        let velocity = at_height(self.steer_velocity, self.vertical_speed);
        let (mut normals, mut remaining, mut nudge) = (ArrayVec::<DVec3, MAX_SLIDES>::new(), time, DVec3::ZERO);
        while !normals.is_full() {
            let path = clip(velocity, &normals) * remaining + nudge;
            let hit = self.sweep(self.feet, path);
            let Some(hit) = self.advance(path, hit) else { break };
            (remaining, nudge) = (remaining * (1.0 - hit.fraction), self.nudge(hit.normal, normals.iter().copied()));
            normals.push(hit.normal);
            self.events.collide(Collision { body: hit.body, normal: hit.normal, point: hit.point });
            self.character.wall_normal = hit.normal.as_vec3() + 0.0;
        }
        let velocity = clip(velocity, &normals);
        (self.steer_velocity, self.vertical_speed) = (velocity.xz(), velocity.y);
        0.0
    }
}
