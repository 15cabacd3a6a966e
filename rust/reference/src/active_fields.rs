//! What the fields mean for a ray's next step.

use geodesic_geometry::Nodes;
use geodesic_optics::{Field, FieldModel, Model, RayStatus};
use geodesic_scene::SceneSnapshot;
use glam::DVec3;

use crate::boundary::next_crossing;
use crate::integrate::{State, quadrature};

#[derive(Default)]
pub struct ActiveFields<'a> {
    /// The fields that act just ahead of the ray.
    pub acting: Vec<&'a Field>,
    /// The straight distance to where that changes.
    pub boundary: f64,
    /// The wormhole whose throat the ray is falling into.
    pub throat: Option<usize>,
    /// The fields that refract, and that the ray is in or may enter. Each says which.
    refracting: Vec<(&'a Field, bool)>,
}

impl<'a> ActiveFields<'a> {
    /// Surfaces within `epsilon` count as passed.
    pub fn find(&mut self, scene: &'a SceneSnapshot, ray: State, epsilon: f64) {
        self.acting.clear();
        self.refracting.clear();
        (self.boundary, self.throat) = (f64::INFINITY, None);
        scene.field_tlas().query_ray(ray.position, ray.direction, f64::INFINITY, epsilon, &mut |index| {
            let field = &scene.fields.rows[index];
            let crossing = next_crossing(field, ray.position, ray.direction, epsilon);
            self.boundary = self.boundary.min(crossing);
            if crossing.is_infinite() {
                return;
            }
            // Halfway to the crossing is clear of the rounding at both ends.
            let ahead = ray.position + ray.direction * (crossing + epsilon) / 2.0;
            self.refracting.extend(field.domain().refracts.then(|| (field, field.acts_at(ahead))));
            if field.acts_at(ahead) {
                self.acting.push(field);
            } else if let Some(wormhole) = scene.wormhole_of(index)
                && match &scene.wormholes[wormhole].mouth {
                    mouth if mouth.chart.is_flat() => mouth.is_at_front(ray.position, ray.direction),
                    _ => field.local_point(ahead).length() < field.settings().r_inner.into() && is_falling(field, ray),
                }
            {
                self.throat = Some(wormhole);
            }
        });
    }

    /// The direction in which a ray goes on, from the end of its step.
    pub fn refracted(&self, ray: State, epsilon: f64) -> DVec3 {
        let has_crossed = |&&(field, was_inside): &&(&Field, bool)| {
            let crossing = next_crossing(field, ray.position, ray.direction, epsilon);
            was_inside
                != (crossing.is_finite() && field.acts_at(ray.position + ray.direction * (crossing + epsilon) / 2.0))
        };
        let crossed = self.refracting.iter().filter(has_crossed);
        crossed.fold(ray.direction, |direction, (field, _)| field.refracted(ray.position, direction))
    }

    /// How the ray ends here, if a field ends it.
    pub fn final_status(&self, ray: State) -> Option<RayStatus> {
        self.acting.iter().find_map(|field| {
            let local = field.local_point(ray.position);
            let edge = if is_falling(field, ray) { field.point_of_no_return() } else { field.horizon() };

            if edge.is_some_and(|edge| local.length() <= edge) {
                Some(RayStatus::Absorbed)
            } else {
                (field.domain().bends && field.model().is_singular_at(local)).then_some(RayStatus::Exhausted)
            }
        })
    }

    /// Error control sees only what it samples: this keeps a step from passing over a horizon, a centre or a spike.
    pub fn longest_step(&self, ray: State) -> f64 {
        self.acting.iter().map(|field| longest_step(field, ray)).fold(f64::INFINITY, f64::min)
    }

    /// The coordinate time of a step, along the cubic between its ends.
    pub fn time(&self, [start, end]: [State; 2], length: f64, is_backward: bool) -> f64 {
        if self.acting.is_empty() || length == 0.0 {
            return length;
        }
        let (chord, first) = (end.position - start.position, start.direction * length);
        let twist = first + end.direction * length - 2.0 * chord;
        let bow = chord - first - twist;
        let slowness = |t: f64| {
            let position = start.position + (first + (bow + twist * t) * t) * t;
            let direction = first + (2.0 * bow + 3.0 * twist * t) * t;
            self.acting.iter().map(|field| field.slowness(position, direction, is_backward)).product::<f64>()
        };
        length * quadrature(&slowness, 0.0, 1.0)
    }

    pub fn bend(&self, position: DVec3, direction: DVec3, is_backward: bool) -> DVec3 {
        self.acting.iter().map(|field| field.bend_along(position, direction, is_backward)).sum()
    }
}

fn is_falling(field: &Field, ray: State) -> bool {
    field.local_point(ray.position).dot(field.to_local(ray.direction)) < 0.0
}

fn longest_step(field: &Field, ray: State) -> f64 {
    let (settings, local) = (field.settings(), field.local_point(ray.position));
    let (r, outer) = (local.length(), f64::from(settings.r_outer));
    let toward_center = || {
        let is_leaving = field.is_unbounded && !is_falling(field, ray);
        (r - field.horizon().unwrap_or(0.0)) * if is_leaving { 4.0 } else { 0.5 }
    };
    let length = match field.model() {
        Model::Repel(model) | Model::Attract(model) => {
            (r / 2.0).max(1e-4 * outer).min(f64::from(model.resolution()) / 8.0)
        }
        Model::BlackHole(_) | Model::Eaton(_) | Model::Mouth(_) => toward_center(),
        Model::Luneburg(_) | Model::FishEye(_) => outer / 8.0,
        Model::Rod(rod) => 0.25 / f64::from(rod.amp.abs()),
        Model::Mirage(mirage) => {
            let descent = -field.to_local(ray.direction).normalize().y;
            (local.y.max(0.0) + f64::from(mirage.depth)) / (2.0 * descent.max(1e-9))
        }
        Model::Sampled(model) => model.grid.as_ref().map_or(outer, |grid| outer * f64::from(grid.cell_size())),
        Model::Formula(model) => f64::from(model.resolution()) / 4.0,
        Model::Turbulence(model) => model.waves.as_ref().map_or(outer, |it| f64::from(it.shortest_wavelength) / 2.0),
    };
    let length = if field.domain().bends { length } else { f64::INFINITY };
    // A step may end on the surface, where a faded bend is zero, and sample nothing of a thin fade before it.
    let by_fade = field.fade_start().map_or(f64::INFINITY, |start| {
        (f64::from(start) - settings.shape.radius(local)).max((outer - f64::from(start)) / 4.0)
    });
    length.min(by_fade) / field.to_local(ray.direction).length()
}
