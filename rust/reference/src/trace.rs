use std::ops::RangeInclusive;

use geodesic_scene::bvh::Nodes;
use geodesic_scene::field::{Field, MetricModel};
use geodesic_scene::{NodeId, SceneSnapshot, Status};
use glam::DVec3;

use crate::boundary::next_crossing;
use crate::chord::{Hit, first_hit};
use crate::integrate::{self, State};

const STEP_BUDGET: u32 = 50_000;

/// The bend is infinite on a horizon, so a falling ray is absorbed at this multiple of its radius.
const HORIZON_MARGIN: f64 = 1.001;

#[derive(Clone, Debug)]
pub struct Query<'a> {
    pub origin: DVec3,
    /// Of unit length.
    pub direction: DVec3,
    pub max_length: f64,
    /// The lengths along the path at which geometry is there to be hit.
    pub visible: RangeInclusive<f64>,
    pub layer_mask: u32,
    pub exclude: &'a [NodeId],
}

impl Query<'_> {
    /// A ray that may go any distance and hit anything.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self {
            origin,
            direction: direction.normalize(),
            max_length: f64::INFINITY,
            visible: 0.0..=f64::INFINITY,
            layer_mask: u32::MAX,
            exclude: &[],
        }
    }
}

/// A ray's ending. One that escapes ends where it left the last field, and goes straight from there.
#[derive(Clone, Debug)]
pub struct Trace {
    pub status: Status,
    pub position: DVec3,
    pub direction: DVec3,
    pub length: f64,
    pub hit: Option<Hit>,
    /// From the origin to `position`.
    pub path: Vec<DVec3>,
}

pub fn trace(scene: &SceneSnapshot, query: &Query<'_>) -> Trace {
    let mut ray = Trace {
        status: Status::Exhausted,
        position: query.origin,
        direction: query.direction,
        length: 0.0,
        hit: None,
        path: vec![query.origin],
    };
    let mut trial = f64::INFINITY;
    let mut acting = Vec::new();
    for _ in 0..STEP_BUDGET {
        let start = State { position: ray.position, direction: ray.direction };
        let nudge = 1e-9 * (1.0 + start.position.abs().max_element());
        let boundary = survey(scene, start, nudge, &mut acting);
        if acting.iter().any(|field| absorbs(field, start)) {
            ray.status = Status::Absorbed;
            break;
        }
        let remaining = query.max_length - ray.length;
        if remaining <= 0.0 {
            break;
        }

        let mut length = boundary.min(remaining);
        let mut end = State { position: start.position + start.direction * length, ..start };
        let mut along = start.direction;
        if !acting.is_empty() {
            let longest = acting.iter().map(|field| longest_step(field, start.position)).fold(trial, f64::min);
            let step = integrate::step(&acting, start, length.min(longest.max(nudge)), ray.length, nudge);
            (end, length, trial) = (step.end, step.length, step.next);
            along = (end.position - start.position) / length;
        }

        let visible = (query.visible.start() - ray.length).max(0.0)..=(query.visible.end() - ray.length).min(length);
        if let Some((t, hit)) = first_hit(scene, query, start.position, along, visible) {
            let direction = start.direction.lerp(end.direction, t / length).normalize();
            ray.advance(State { position: start.position + along * t, direction }, t.max(0.0));
            (ray.status, ray.hit) = (Status::Hit, Some(hit));
            break;
        }
        if length.is_infinite() {
            ray.status = Status::Escaped;
            break;
        }
        ray.advance(end, length);
    }
    ray
}

impl Trace {
    fn advance(&mut self, to: State, length: f64) {
        (self.position, self.direction) = (to.position, to.direction);
        self.length += length;
        self.path.push(to.position);
    }
}

/// Finds the fields that act just ahead of a ray, and returns the straight distance to where that changes.
fn survey<'a>(scene: &'a SceneSnapshot, ray: State, nudge: f64, acting: &mut Vec<&'a Field>) -> f64 {
    acting.clear();
    let mut boundary = f64::INFINITY;
    scene.field_tlas().query_ray(ray.position, ray.direction, f64::INFINITY, nudge, &mut |index| {
        let field = &scene.fields.rows[index];
        let crossing = next_crossing(field, ray.position, ray.direction, nudge);
        // Halfway to the crossing is clear of the rounding at both ends.
        if crossing.is_finite() && field.acts_at(ray.position + ray.direction * (crossing + nudge) / 2.0) {
            acting.push(field);
        }
        boundary = boundary.min(crossing);
    });
    boundary
}

fn absorbs(field: &Field, ray: State) -> bool {
    field.horizon().is_some_and(|horizon| {
        let local = field.local_point(ray.position);
        let falling = local.dot(field.to_local(ray.direction)) < 0.0;
        local.length() <= horizon * if falling { HORIZON_MARGIN } else { 1.0 }
    })
}

/// Error control sees only what it samples: this keeps a step from passing over a horizon, a centre or a spike.
fn longest_step(field: &Field, position: DVec3) -> f64 {
    let settings = &field.settings;
    let r = field.local_point(position).length();
    let local = match field.horizon() {
        Some(horizon) => (r - horizon) / 2.0,
        None if settings.model == MetricModel::BlackHole => f64::INFINITY,
        None => (r / 2.0).max(1e-4 * f64::from(settings.r_outer)).min(f64::from(settings.curve_resolution()) / 8.0),
    };
    local * f64::from(field.stretch.0)
}
