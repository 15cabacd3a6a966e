//! A world's fields as the tracer takes them.
//!
//! They differ from the snapshot's in two ways. Those with no boundary reach only as far as the picture can tell, and
//! one [`FieldSum`] takes the place of many that overlap.

use std::borrow::Cow;

use geodesic_geometry::{Aabb3, Placement, Tlas};
use geodesic_optics::{Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::SceneSnapshot;
use glam::{Affine3A, Quat, Vec3};

use super::Viewpoint;
use crate::field_sum::{FieldSum, near_part};
use crate::median::median;

/// The share of the tolerance that may be lost by leaving out the far part of the fields that have no boundary.
const TRUNCATION_SHARE: f32 = 0.1;

/// Fields are summed if a typical one overlaps this many others.
const LEAST_NEIGHBOURS: f32 = 8.0;

/// A field that is this many times as strong, as large or as small as the typical one would spoil the sum for the rest.
const MOST_CONTRAST: f32 = 8.0;

#[derive(Default)]
pub struct FieldSet {
    pub rows: Vec<Field>,
    pub bounds: Vec<Aabb3>,
    /// Each one's row in the snapshot. A last one that has none is the box of `sum`.
    pub scene_rows: Vec<usize>,
    /// With the indices, among `members`, of the fields that it holds.
    pub sum: Option<(FieldSum, Vec<usize>)>,
    /// The snapshot's rows that `sum` holds, in order.
    summed: Vec<usize>,
    /// `None` where the snapshot's serves.
    tlas: Option<Tlas>,
    /// The fields and the tolerance for which `sum` was made, or could not be.
    members: (Vec<Field>, f32),
}

impl FieldSet {
    pub fn prepare(&mut self, scene: &SceneSnapshot, viewpoint: Viewpoint) {
        let fields = truncated(scene, viewpoint);
        let overlapping = if viewpoint.allows_grid { overlapping_rows(scene, viewpoint.tolerance) } else { Vec::new() };
        let members = overlapping.iter().map(|&row| &fields[row]);
        if self.members.1 != viewpoint.tolerance || !members.clone().eq(&self.members.0) {
            self.members = (members.cloned().collect(), viewpoint.tolerance);
            self.sum = FieldSum::new(&self.members.0, viewpoint.tolerance, viewpoint.simd.level);
        }
        let outline = self.sum.as_ref().and_then(|(sum, _)| box_field(sum.bounds()));
        let held = self.sum.iter().filter(|_| outline.is_some()).flat_map(|(_, held)| held);
        self.summed = held.map(|&member| overlapping[member]).collect();
        self.scene_rows.clear();
        self.rows.clear();
        for (row, field) in fields.iter().enumerate() {
            if let Some(kept) = if self.is_summed(row) { near_part(field) } else { Some(field.clone()) } {
                self.scene_rows.push(row);
                self.rows.push(kept);
            }
        }
        self.rows.extend(outline);
        self.bounds.clear();
        self.bounds.extend(self.rows.iter().map(Field::world_bounds));
        self.tlas = (self.bounds != scene.fields.world_bounds).then(|| Tlas::new(&self.bounds));
    }

    pub fn is_summed(&self, scene_row: usize) -> bool {
        self.summed.binary_search(&scene_row).is_ok()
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

/// The rows, in order, of the fields that a sum may take the place of: those that end no rays, or else black holes.
fn overlapping_rows(scene: &SceneSnapshot, tolerance: f32) -> Vec<usize> {
    let (rows, bounds) = (&scene.fields.rows, &scene.fields.world_bounds);
    if rows.len() < FieldSum::LEAST_FIELDS {
        return Vec::new();
    }
    let measures = |row: usize| (row, rows[row].bound_over(&bounds[row]), bounds[row].extents().length());
    let mut plain: Vec<_> = (0..rows.len()).filter(|&row| rows[row].domain().bends).map(measures).collect();
    // A field whose bend has no bound has a horizon or a singularity.
    let is_plain = |row: usize| rows[row].step_hints(tolerance).can_be_summed;
    plain.retain(|&(row, strength, _)| strength.is_finite() && is_plain(row));
    if plain.len() >= FieldSum::LEAST_FIELDS {
        let strength = median(plain.iter().map(|it| it.1).collect());
        let size = median(plain.iter().map(|it| it.2).collect());
        let sizes = size / MOST_CONTRAST..=size * MOST_CONTRAST;
        plain.retain(|it| it.1 <= strength * MOST_CONTRAST && sizes.contains(&it.2));
    }
    let plain: Vec<_> = plain.into_iter().map(|(row, ..)| row).collect();
    let holes = (0..rows.len()).filter(|&row| near_part(&rows[row]).is_some()).collect();
    [plain, holes].into_iter().find(|found| overlap_much(scene, found)).unwrap_or_default()
}

fn overlap_much(scene: &SceneSnapshot, rows: &[usize]) -> bool {
    let neighbours = rows.iter().step_by(rows.len() / 16 + 1).map(|&row| {
        let mut count = 0.0;
        scene.field_tlas().overlapping(&scene.fields.world_bounds[row], |other| count += f32::from(other != row));
        count
    });
    rows.len() >= FieldSum::LEAST_FIELDS && median(neighbours.collect()) >= LEAST_NEIGHBOURS
}

/// A field that has this shape, and no bend of its own.
fn box_field(bounds: &Aabb3) -> Option<Field> {
    let transform = Affine3A::from_scale_rotation_translation(bounds.extents(), Quat::IDENTITY, bounds.center());
    let settings =
        FieldSettings { model: MetricModel::Sampled, shape: ShapeType::Box, r_outer: 1.0, ..Default::default() };
    Some(Field::new(settings, Placement::new(transform).ok()?))
}
