use geodesic_optics::{MAX_CROSSINGS, RayStatus};
use geodesic_scene::{RayStart, SceneId, SceneSnapshot};
use glam::DVec3;

use crate::active_fields::ActiveFields;
use crate::chord::{Hit, first_hit};
use crate::integrate::{State, adaptive_step, runge_kutta};
use crate::query::Query;

const STEP_BUDGET: u32 = 50_000;

/// A ray has left the fields that have no boundary when they have less than this many radians left to turn it by.
const LAST_TURN: f64 = 1e-6;

/// Where a path comes out of a wormhole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// The index in the path of its first point there.
    pub point: usize,
    pub scene: SceneId,
}

/// How a ray ended. One that escapes ends where it left the last field, and goes straight from there.
#[derive(Clone, Debug)]
pub struct Trace {
    pub status: RayStatus,
    /// The world that it ends in, whose instance `hit` names.
    pub scene: SceneId,
    pub position: DVec3,
    pub direction: DVec3,
    pub length: f64,
    /// The coordinate time of flight, in metres of light.
    pub time: f64,
    pub hit: Option<Hit>,
    /// Received over emitted frequency. Zero unless it hit or escaped.
    pub redshift: f64,
    /// From the origin to `position`.
    pub path: Vec<DVec3>,
    pub crossings: Vec<Crossing>,
}

/// `root` is scene 0 of a capture.
pub fn trace(root: &SceneSnapshot, query: &Query<'_>) -> Trace {
    let mut ray = Trace {
        status: RayStatus::Exhausted,
        scene: query.scene,
        position: query.origin,
        direction: query.direction,
        length: 0.0,
        time: 0.0,
        hit: None,
        redshift: 0.0,
        path: vec![query.origin],
        crossings: Vec::new(),
    };
    let mut scene = root.scene(query.scene);
    let start = match query.shift {
        Some(_) => RayStart::From(query.origin),
        None => scene.ray_start(query.origin, query.direction, query.approach),
    };
    let mut throat = match start {
        RayStart::From(start) => {
            (ray.position, ray.path[0]) = (start, start);
            None
        }
        RayStart::Through(wormhole) => Some(wormhole),
        RayStart::Never => return ray,
    };
    // The frequency that a clock at rest at the origin measures, over that far from this world's holes.
    let mut shift = query.shift.unwrap_or_else(|| scene.lapse_at(ray.position).recip());
    let mut steps = 0..STEP_BUDGET;
    while let Some(wormhole) = throat.take().or_else(|| ray.follow(scene, query, &mut steps)) {
        let mouth_pair =
            scene.wormholes[wormhole].mouth_pair().filter(|_| ray.crossings.len() < MAX_CROSSINGS as usize);
        let Some((beyond, mouth_pair)) = mouth_pair else { break };
        let (position, direction) = mouth_pair.ray(ray.position, ray.direction);
        shift *= scene.lapse_at(ray.position) / root.scene(beyond).lapse_at(position);
        ray.crossings.push(Crossing { point: ray.path.len(), scene: beyond });
        ray.advance(State { position, direction }, 0.0, 0.0);
        (ray.scene, scene) = (beyond, root.scene(beyond));
    }
    shift *= match ray.hit {
        Some(hit) => scene.lapse_on(hit.instance, ray.position, ray.direction, query.is_backward),
        None => f64::from(ray.status == RayStatus::Escaped),
    };
    if shift.is_normal() {
        ray.redshift = if query.is_backward { shift } else { shift.recip() };
    }
    ray
}

/// Surfaces that are nearer to a point than this count as passed.
fn epsilon_at(point: DVec3) -> f64 {
    1e-9 * (1.0 + point.abs().max_element())
}

impl Trace {
    /// Goes on through one world, to its end or to the throat of the wormhole that is returned.
    fn follow(&mut self, scene: &SceneSnapshot, query: &Query<'_>, steps: impl Iterator) -> Option<usize> {
        let mut trial = f64::INFINITY;
        let mut active_fields = ActiveFields::default();
        // The direction, length and time at each of the path's last points, since it was in a field with a boundary.
        let mut tail = vec![(self.direction, self.length, self.time)];
        for _ in steps {
            let start = State { position: self.position, direction: self.direction };
            let epsilon = epsilon_at(start.position);
            active_fields.find(scene, start, epsilon);
            if let Some(status) = active_fields.final_status(start) {
                self.status = status;
                break;
            }
            let remaining = query.max_length - self.length;
            if remaining <= 0.0 {
                break;
            }
            if active_fields.throat.is_some() {
                return active_fields.throat;
            }

            let mut length = active_fields.boundary.min(remaining);
            let mut end = State { position: start.position + start.direction * length, ..start };
            let mut along = start.direction;
            if !active_fields.acting.is_empty() {
                // The surface was found along a straight line, so close in on it until the path is as good as one.
                let approach = (0.9 * active_fields.boundary).max(1e4 * epsilon);
                let longest = active_fields.longest_step(start).min(trial).min(approach).max(epsilon);
                let bend = |position, direction| active_fields.bend(position, direction, query.is_backward);
                let step = adaptive_step(&bend, start, length.min(longest), self.length, epsilon);
                if !step.end.position.is_finite() {
                    break;
                }
                (end, length, trial) = (step.end, step.length, step.next);
                along = (end.position - start.position) / length;
            }

            let visible =
                (query.visible.start() - self.length).max(0.0)..=(query.visible.end() - self.length).min(length);
            if let Some((t, hit)) = first_hit(scene, query, start.position, along, visible) {
                // From the chord to the curve: in an ergosphere, a disc's redshift is very sensitive to the gap.
                let bend = |position, direction| active_fields.bend(position, direction, query.is_backward);
                let (met, near) = (start.position + along * t, runge_kutta(&bend, start, t));
                let slide = (met - near.position).dot(hit.normal) / near.direction.dot(hit.normal);
                let on_surface = if slide.abs() < 0.01 * t {
                    runge_kutta(&bend, near, slide)
                } else {
                    State { position: met, ..near }
                };
                self.advance(
                    on_surface,
                    t.max(0.0),
                    active_fields.time([start, on_surface], t.max(0.0), query.is_backward),
                );
                (self.status, self.hit) = (RayStatus::Hit, Some(hit));
                break;
            }
            if length.is_infinite() {
                self.escape(&tail);
                break;
            }
            let direction = active_fields.refracted(end, epsilon_at(end.position));
            self.advance(
                State { direction, ..end },
                length,
                active_fields.time([start, end], length, query.is_backward),
            );
            if direction != end.direction || active_fields.acting.iter().any(|field| !field.is_unbounded) {
                tail.clear();
            }
            tail.push((self.direction, self.length, self.time));
        }
        None
    }

    /// Drops the end of the path from where it is as good as straight.
    fn escape(&mut self, tail: &[(DVec3, f64, f64)]) {
        let straight = tail.iter().rev().take_while(|(direction, ..)| direction.distance(self.direction) < LAST_TURN);
        let dropped = straight.count() - 1;
        self.path.truncate(self.path.len() - dropped);
        (self.position, (_, self.length, self.time)) = (self.path[self.path.len() - 1], tail[tail.len() - 1 - dropped]);
        self.status = RayStatus::Escaped;
    }

    fn advance(&mut self, to: State, length: f64, time: f64) {
        (self.position, self.direction) = (to.position, to.direction);
        (self.length, self.time) = (self.length + length, self.time + time);
        self.path.push(to.position);
    }
}
