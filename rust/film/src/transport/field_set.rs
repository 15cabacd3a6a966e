//! A world's fields as the film takes them.
//!
//! They differ from the snapshot's in two ways. Those with no boundary reach only as far as the picture can tell, and
//! one [`UniformGrid`] takes the place of many that overlap.

use std::borrow::Cow;
use std::sync::Arc;

use geodesic_scene::bvh::Tlas;
use geodesic_scene::field::{Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{Aabb3, Placement, SceneSnapshot};
use glam::{Affine3A, Quat, Vec3};

use super::Viewpoint;
use super::grid::{UniformGrid, median};

/// The share of the tolerance that may be lost by leaving out the far part of the fields that have no boundary.
const TRUNCATION_SHARE: f32 = 0.1;

/// A uniform grid is made for at least this many fields, if a typical one overlaps this many others.
const LEAST_MEMBERS: usize = 16;
const LEAST_NEIGHBOURS: f32 = 8.0;

/// A field that is this many times as strong, as large or as small as the typical one would spoil the grid for the rest.
const MOST_CONTRAST: f32 = 8.0;

#[derive(Default)]
pub struct FieldSet {
    pub rows: Vec<Field>,
    pub bounds: Vec<Aabb3>,
    /// Each one's row in the snapshot. A last one that has none is the box of `uniform`.
    pub scene_rows: Vec<usize>,
    pub uniform: Option<Arc<UniformGrid>>,
    /// `None` where the snapshot's serves.
    tlas: Option<Tlas>,
    /// The fields and the tolerance for which `uniform` was made, or could not be.
    members: (Vec<Field>, f32),
}

impl FieldSet {
    pub fn prepare(&mut self, scene: &SceneSnapshot, viewpoint: Viewpoint) {
        let fields = truncated(scene, viewpoint);
        let mut summed = if viewpoint.allows_grid { overlapping_rows(scene) } else { Vec::new() };
        let members = summed.iter().map(|&row| &fields[row]);
        if self.members.1 != viewpoint.tolerance || !members.clone().eq(&self.members.0) {
            self.members = (members.cloned().collect(), viewpoint.tolerance);
            let grid = || UniformGrid::new(&self.members.0, viewpoint.tolerance, viewpoint.simd.level);
            self.uniform = if summed.is_empty() { None } else { grid().map(Arc::new) };
        }
        let outline = self.uniform.as_ref().and_then(|grid| box_field(&grid.bounds));
        if outline.is_none() {
            summed.clear();
        }
        self.scene_rows.clear();
        self.scene_rows.extend((0..fields.len()).filter(|row| summed.binary_search(row).is_err()));
        self.rows.clear();
        self.rows.extend(self.scene_rows.iter().map(|&row| fields[row].clone()).chain(outline));
        self.bounds.clear();
        self.bounds.extend(self.rows.iter().map(Field::world_bounds));
        self.tlas = (self.bounds != scene.fields.world_bounds).then(|| Tlas::new(&self.bounds));
    }

    #[inline(always)]
    pub fn tlas<'a>(&'a self, scene: &'a SceneSnapshot) -> &'a Tlas {
        self.tlas.as_ref().unwrap_or_else(|| scene.field_tlas())
    }
}

fn truncated(scene: &SceneSnapshot, Viewpoint { eye, aperture, tolerance, .. }: Viewpoint) -> Cow<'_, [Field]> {
    let rows = &scene.fields.rows;
    let count = rows.iter().filter(|field| field.is_unbounded).count();
    if count == 0 {
        return Cow::Borrowed(rows);
    }
    // Rays start at the eye, and any field may send them off in a new direction.
    let starts = rows.iter().zip(&scene.fields.world_bounds).map(|(field, bounds)| match field.is_unbounded {
        true => Aabb3::around(field.center(), Vec3::ZERO),
        false => *bounds,
    });
    let starts = starts.fold(Aabb3::around(eye, Vec3::splat(aperture)), |all, bounds| all.union(&bounds));
    let turn = TRUNCATION_SHARE * tolerance / count as f32;
    let distance = |center: Vec3| (starts.max - center).max(center - starts.min).length();
    let cut = |field: &Field| match field.is_unbounded {
        true => field.truncated(turn, distance(field.center())),
        false => field.clone(),
    };
    rows.iter().map(cut).collect()
}

/// The rows, in order, of the fields that a uniform grid may take the place of. They are alike, and end no rays.
fn overlapping_rows(scene: &SceneSnapshot) -> Vec<usize> {
    let (rows, bounds) = (&scene.fields.rows, &scene.fields.world_bounds);
    if rows.len() < LEAST_MEMBERS {
        return Vec::new();
    }
    let measures = |row: usize| (row, rows[row].bound_over(&bounds[row]), bounds[row].extents().length());
    let mut found: Vec<_> = (0..rows.len()).filter(|&row| rows[row].settings.bends()).map(measures).collect();
    // A field whose bend has no bound has a horizon or a void. A mirage's layer is too thin for a grid.
    let is_plain = |row: usize| !matches!(rows[row].settings.model, MetricModel::Mouth | MetricModel::Mirage);
    found.retain(|&(row, strength, _)| strength.is_finite() && is_plain(row));
    if found.len() < LEAST_MEMBERS {
        return Vec::new();
    }
    let strength = median(found.iter().map(|it| it.1).collect());
    let size = median(found.iter().map(|it| it.2).collect());
    let sizes = size / MOST_CONTRAST..=size * MOST_CONTRAST;
    found.retain(|it| it.1 <= strength * MOST_CONTRAST && sizes.contains(&it.2));
    let neighbours = found.iter().step_by(found.len() / 16 + 1).map(|&(row, ..)| {
        let mut count = 0.0;
        scene.field_tlas().overlapping(&bounds[row], |other| count += f32::from(other != row));
        count
    });
    if found.len() < LEAST_MEMBERS || median(neighbours.collect()) < LEAST_NEIGHBOURS {
        return Vec::new();
    }
    found.into_iter().map(|(row, ..)| row).collect()
}

/// A field that has this shape, and no bend of its own.
fn box_field(bounds: &Aabb3) -> Option<Field> {
    let transform = Affine3A::from_scale_rotation_translation(bounds.extents(), Quat::IDENTITY, bounds.center());
    let settings =
        FieldSettings { model: MetricModel::Sampled, shape: ShapeType::Box, r_outer: 1.0, ..Default::default() };
    Some(Field::new(settings, Placement::new(transform).ok()?))
}
