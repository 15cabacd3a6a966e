//! The fields of one world in one frame.

use geodesic_scene::field::black_hole_pull;
use geodesic_scene::{Aabb3, SceneSnapshot};
use glam::{Vec3, Vec3A};

use super::field_set::FieldSet;
use super::grid::FieldGrid;
use super::source::{Hazard, Law, Source};
use crate::SimdLevel;

/// A disc's edge is a sharp line on a dark sky, where the errors of neighbouring tiles would show as tears.
const DISC_TOLERANCE: f32 = 0.004;

/// The most steps that the fields' number and fine detail may add to a ray's budget.
const MOST_EXTRA_STEPS: f32 = 4096.0;

/// How the tolerance is shared among the sources of error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    /// How far an interpolated ray may be from its place, as a share of its length, and from its exit direction.
    pub position_error: f32,
    pub direction_error: f32,
    /// How far a path may stray from a chord, as a share of its length. A grazing hit magnifies this.
    pub sag: f32,
    /// The largest error estimate for one step's turn, in radians.
    pub step_error: f32,
    /// The largest turn of a step that ends on a field's surface, so that it lands close to it.
    pub landing_turn: f32,
    /// The steps after which a ray is given up. It gets as many again for each wormhole that it passes.
    pub budget: f32,
}

impl Accuracy {
    fn new(tolerance: f32, has_discs: bool, extra_steps: f32) -> Self {
        let strict = if has_discs { tolerance.min(DISC_TOLERANCE) } else { tolerance };
        Self {
            position_error: 0.1 * strict,
            direction_error: 0.3 * strict,
            sag: 0.06 * tolerance,
            step_error: 0.1 * strict,
            landing_turn: (6.0 * tolerance).sqrt(),
            // The sag makes the number of steps grow as one over the root of the tolerance.
            budget: (256.0 + 32.0 / strict.sqrt() + extra_steps.min(MOST_EXTRA_STEPS)).floor(),
        }
    }
}

/// How a world is seen.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    /// What points are held relative to.
    pub eye: Vec3,
    /// The furthest from that at which a ray starts.
    pub aperture: f32,
    pub tolerance: f32,
    /// The width of a pixel at the eye, and how much it grows in a metre.
    pub pixel: (f32, f32),
    pub allows_grid: bool,
    pub simd: SimdLevel,
}

/// A field is small if its radius is less than this many pixels.
const SMALL_RADIUS: f32 = 48.0;

/// With more fields than this, only the large ones are landmarks, and with more of those there are none.
const MOST_LANDMARKS: usize = 16;

#[derive(Default)]
pub struct Medium {
    pub(super) fields: FieldSet,
    /// One for each of those.
    pub(super) sources: Vec<Source>,
    /// Those that are not small.
    pub(super) large: Vec<usize>,
    has_compact: bool,
    /// Rays that coast look out for these one by one, and for the rest as one box, which is relative to the eye.
    pub(super) landmarks: Vec<usize>,
    pub(super) crowd: Aabb3,
    pub(super) grid: FieldGrid,
    pub accuracy: Accuracy,
    pub eye: Vec3,
    /// The centre and radius of a sphere that holds every field.
    pub extent: (Vec3A, f32),
}

impl Medium {
    pub fn prepare(&mut self, scene: &SceneSnapshot, viewpoint: Viewpoint) {
        let Viewpoint { eye, tolerance, pixel, allows_grid, .. } = viewpoint;
        self.fields.prepare(scene, viewpoint);
        let (fields, bounds) = (&self.fields, self.fields.tlas(scene).bounds);
        self.eye = eye;
        self.extent = ((bounds.center() - eye).into(), bounds.extents().length());
        self.grid.prepare(&fields.rows, fields.tlas(scene), tolerance, allows_grid);
        self.sources.clear();
        self.sources.extend(fields.rows.iter().enumerate().map(|(index, field)| {
            let mut source = Source::new(field, eye, tolerance);
            if let Some(&row) = fields.scene_rows.get(index) {
                if let Hazard::Hole(hole) = &mut source.hazard
                    && !fields.is_summed(row)
                {
                    hole.capture = capture_radius(scene, row).unwrap_or_default().max(hole.brink);
                }
                if let Some(wormhole) = scene.wormhole_of(row) {
                    source.hazard = Hazard::Throat(wormhole);
                }
            } else if let Some((sum, _)) = &fields.sum {
                (source.law, source.resolution) = (Law::Summed(sum.clone()), sum.resolution() / source.stretch.0);
                source.leniency = sum.leniency();
            }
            let (gap, widest) = (source.center.length() - source.reach, self.grid.least_reach());
            source.is_small = gap > 0.0 && source.reach < (SMALL_RADIUS * (pixel.0 + pixel.1 * gap)).min(widest);
            source.is_compact = source.is_small || (fields.rows.len() > 1 && source.reach < self.extent.1 / 16.0);
            source
        }));
        self.has_compact = self.sources.iter().any(|source| source.is_compact);
        self.large.clear();
        self.large.extend((0..self.sources.len()).filter(|&index| !self.sources[index].is_small));
        self.choose_landmarks(scene);
        // A step ends at each surface, and a ray may cross those of every field.
        let surfaces = 4 * self.sources.len().saturating_sub(1);
        let extra_steps = self.sources.iter().map(Source::extra_steps).sum::<f32>() + surfaces as f32;
        self.accuracy = Accuracy::new(tolerance, !scene.instances.discs.is_empty(), extra_steps);
    }

    fn choose_landmarks(&mut self, scene: &SceneSnapshot) {
        let (are_few, are_few_large) = (self.sources.len() <= MOST_LANDMARKS, self.large.len() <= MOST_LANDMARKS);
        self.landmarks.clear();
        self.crowd = Aabb3::EMPTY;
        for (index, source) in self.sources.iter_mut().enumerate() {
            if !(are_few || are_few_large && !source.is_small) {
                let reach = Vec3::splat(source.reach + 1e-5 * source.center.length());
                self.crowd = self.crowd.union(&Aabb3::around(source.center.into(), reach));
                continue;
            }
            self.landmarks.push(index);
            if let (Hazard::Hole(hole), Law::RoundHole(_), Some(_)) = (&mut source.hazard, &source.law, source.shrink)
                && source.fade_start.is_none()
            {
                hole.empty = empty_radius(scene, self.fields.scene_rows[index]).unwrap_or_default();
                source.may_be_orbited = true;
            }
        }
    }

    #[inline(always)]
    pub fn source(&self, field: usize) -> &Source {
        &self.sources[field]
    }

    #[inline(always)]
    pub fn has_small_fields(&self) -> bool {
        self.large.len() < self.sources.len()
    }

    /// Whether steps inside a compact field should look no further than its neighbourhood.
    #[inline(always)]
    pub fn has_neighbourhoods(&self) -> bool {
        self.has_compact && !self.grid.is_in_use()
    }
}

fn holds_geometry(scene: &SceneSnapshot, region: &Aabb3, counts: impl Fn(usize) -> bool) -> bool {
    let mut is_touched = false;
    scene.instance_tlas().overlapping(region, |instance| {
        let local = || region.transformed(&scene.instances.object_from_world[instance]);
        is_touched = is_touched || (counts(instance) && scene.mesh_of(instance).may_touch(&local()));
    });
    is_touched
}

fn empty_radius(scene: &SceneSnapshot, index: usize) -> Option<f32> {
    let field = &scene.fields.rows[index];
    let is_empty = |radius: &f32| {
        !holds_geometry(scene, &Aabb3::around(field.center(), Vec3::splat(radius * field.stretch.1)), |_| true)
    };
    let radii = [32.0, 16.0, 11.0, 8.0, 5.5, 4.0].map(|share| share * field.settings.mass);
    radii.into_iter().find(is_empty)
}

/// A falling ray keeps falling where the hole bends it more sharply than the surface of constant radius curves.
/// For a lone round hole without spin that is inside the photon sphere, at 1.87 M. With spin, the ray's constants of
/// motion decide, so they must be nearly constant.
fn capture_radius(scene: &SceneSnapshot, index: usize) -> Option<f32> {
    let field = &scene.fields.rows[index];
    let (mass, (least, greatest)) = (field.settings.mass, field.stretch);
    let is_safe = |&radius: &f32| {
        let region = Aabb3::around(field.center(), Vec3::splat(radius * greatest));
        let mut other_bends = 0.0;
        scene.field_tlas().overlapping(&region, |other| {
            other_bends += if other == index { 0.0 } else { scene.fields.rows[other].bound_over(&region) };
        });
        let falls = if field.settings.spin == 0.0 {
            let pull = black_hole_pull(mass.into(), radius.into()) as f32;
            radius > 0.5 * mass && (pull - other_bends * greatest) * radius > (greatest / least).powi(2)
        } else {
            other_bends * greatest * radius < 1e-3
        };
        let surrounds = |instance: usize| {
            scene
                .mesh_of(instance)
                .as_disc()
                .is_some_and(|disc| scene.orbits(instance, field) && disc.radii.0 >= radius)
        };
        falls
            && field.settings.fade_start().is_none_or(|start| radius <= start)
            && !holds_geometry(scene, &region, |instance| !surrounds(instance))
    };
    [3.0, 1.8, 1.4, 1.0, 0.7, 0.45, 0.3, 0.2, 0.14].map(|share| share * mass).into_iter().find(is_safe)
}
