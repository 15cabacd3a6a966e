//! The fields of one frame, worked into the constants that stepping needs.

use geodesic_scene::Aabb3;
use geodesic_scene::SceneSnapshot;
use geodesic_scene::field::{Field, FieldSettings, black_hole_pull};
use glam::{Mat3A, Vec3, Vec3A};

/// How the tolerance is shared among the sources of error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    pub tolerance: f32,
    /// How far a path may stray from a chord, as a share of its length. A grazing hit magnifies this.
    pub sag: f32,
    /// The largest error estimate for one step's turn, in radians.
    pub step_error: f32,
    /// The largest turn of a step that ends on a field's surface, so that it lands close to it.
    pub landing_turn: f32,
    /// The steps after which a ray is given up.
    pub budget: u32,
}

impl Accuracy {
    fn new(tolerance: f32) -> Self {
        Self {
            tolerance,
            sag: 0.06 * tolerance,
            step_error: 0.1 * tolerance,
            landing_turn: (2.0 * tolerance).sqrt(),
            // The sag makes the number of steps grow as one over the root of the tolerance.
            budget: 256 + (32.0 / tolerance.sqrt()) as u32,
        }
    }
}

pub struct Source {
    pub settings: FieldSettings,
    pub center: Vec3A,
    pub to_local: Mat3A,
    /// The least and greatest world length of a local metre.
    pub stretch: (f32, f32),
    /// A ray this close to the surface counts as having crossed it.
    pub slack: f32,
    pub hole: Option<Hole>,
    /// The mass in world metres of a black hole that is scaled evenly, whose bend then needs no transform.
    pub round_mass: Option<f32>,
}

/// Local radii.
#[derive(Clone, Copy)]
pub struct Hole {
    pub horizon: f32,
    /// A ray that is falling inside this radius is sure to reach the horizon and meet nothing on the way.
    pub capture: f32,
}

#[derive(Default)]
pub struct Medium {
    /// One for each of the snapshot's fields.
    pub sources: Vec<Source>,
    pub accuracy: Accuracy,
    pub eye: Vec3,
    /// The centre and radius of a sphere that holds every field.
    pub extent: (Vec3A, f32),
}

impl Medium {
    pub fn prepare(&mut self, scene: &SceneSnapshot, eye: Vec3, tolerance: f32) {
        let bounds = scene.field_tlas().bounds;
        self.accuracy = Accuracy::new(tolerance);
        self.eye = eye;
        self.extent = ((bounds.center() - eye).into(), bounds.extents().length());
        self.sources.clear();
        self.sources.extend(scene.fields.rows.iter().enumerate().map(|(index, field)| {
            Source {
                settings: field.settings.clone(),
                center: (field.center() - eye).into(),
                to_local: field.placement.local_from_world().matrix3,
                stretch: field.stretch,
                round_mass: (field.horizon().is_some() && field.stretch.1 < field.stretch.0 * (1.0 + 1e-6))
                    .then_some(field.settings.mass * field.stretch.0),
                slack: slack(field, tolerance),
                hole: field
                    .horizon()
                    .map(|horizon| Hole { horizon: horizon as f32, capture: capture_radius(scene, index) }),
            }
        }));
    }
}

/// A length over which the bend at the field's surface turns a ray by a small part of the tolerance.
fn slack(field: &Field, tolerance: f32) -> f32 {
    let settings = &field.settings;
    let bend = match field.horizon() {
        Some(horizon) => {
            black_hole_pull(2.0 * horizon, f64::from(settings.r_outer).max(1.1 * horizon)) as f32 / field.stretch.0
        }
        None => settings.amp.abs() * settings.curve_peak() as f32,
    };
    (0.05 * tolerance / bend).min(0.01 * settings.r_outer * field.stretch.0)
}

/// A falling ray keeps falling where the hole bends it more sharply than the surface of constant radius curves.
/// For a lone round hole that is inside the photon sphere, at 1.87 M.
fn capture_radius(scene: &SceneSnapshot, index: usize) -> f32 {
    let field = &scene.fields.rows[index];
    let (mass, (least, greatest)) = (field.settings.mass, field.stretch);
    let is_safe = |radius: &f32| {
        let region = Aabb3::around(field.center(), Vec3::splat(radius * greatest));
        let (mut other_bends, mut holds_geometry) = (0.0, false);
        scene.field_tlas().overlapping(&region, |other| {
            other_bends += if other == index { 0.0 } else { scene.fields.rows[other].bound_over(&region) };
        });
        scene.instance_tlas().overlapping(&region, |instance| {
            let local = region.transformed(&scene.instances.object_from_world[instance]);
            holds_geometry |= scene.mesh_of(instance).may_touch(&local);
        });
        let pull = black_hole_pull(mass.into(), (*radius).into()) as f32;
        !holds_geometry && (pull - other_bends * greatest) * radius > (greatest / least).powi(2)
    };
    [1.8, 1.4, 1.0, 0.7].map(|share| share * mass).into_iter().find(is_safe).unwrap_or(0.51 * mass)
}
