//! The summed bend of many fields that overlap, and that are too strong for a
//! [`UniformGrid`](super::uniform_grid::UniformGrid).
//!
//! Steps that end at every surface cost the square of the number of fields. These fields fall to zero at their
//! surfaces, so a step may cross those, and error control alone sets its length. Coarse cells say which fields may act
//! where.
//!
//! A black hole ends rays, so its [near part](near_part) stays a field of its own, and the sum has the rest.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_optics::{Field, FieldSettings, ShapeType};
use geodesic_simd::{F, V3, splat};
use glam::{UVec3, Vec3, Vec3A};

use crate::field::{PreparedField, Termination};
use crate::median::median;

/// A typical field's radius, in cells.
const CELLS_IN_RADIUS: f32 = 3.0;

/// The cells are made larger if they would hold more words than this.
const MOST_WORDS: f32 = 1_048_576.0;

/// The share of the tolerance by which a step may miss the turn of one field's rim.
const MISSED_SHARE: f32 = 0.05;

/// A field may need steps this many times as short as a typical one does.
const MOST_DETAIL: f32 = 4.0;

/// A black hole's near part fades out between these radii, in masses.
const NEAR_PART: [f32; 2] = [8.0, 16.0];

pub struct DirectSum {
    /// In the world.
    pub bounds: Aabb3,
    /// The longest step that can pass over none of its features.
    pub resolution: f32,
    /// Relative to the middle of `bounds`.
    sources: Vec<PreparedField>,
    /// The centres of the black holes among those, each with the radius inside which it adds nothing.
    holes: Vec<(Vec3A, f32)>,
    spacing: f32,
    size: UVec3,
    /// For each cell, with X running fastest, one bit for each field that may reach it.
    cells: Vec<u64>,
}

impl DirectSum {
    /// The indices of the fields that it can hold. One with much finer detail than the rest would slow every step.
    pub fn choose(fields: &[Field], tolerance: f32) -> Vec<usize> {
        let continuous = fields.iter().enumerate().filter(|(_, field)| Self::is_continuous(field, tolerance));
        let steps: Vec<_> = continuous.map(|(index, field)| (index, longest_step(field, tolerance))).collect();
        if steps.is_empty() {
            return Vec::new();
        }
        let least = median(steps.iter().map(|&(_, step)| step).collect()) / MOST_DETAIL;
        steps.into_iter().filter(|&(_, step)| step >= least).map(|(index, _)| index).collect()
    }

    /// Whether a field's bend is continuous at its surface, as far as the picture can tell.
    fn is_continuous(field: &Field, tolerance: f32) -> bool {
        let settings = field.settings();
        let is_faded = field.fade_start().is_some_and(|start| start <= 0.9 * settings.r_outer);
        let at_surface = field.step_hints(tolerance).surface_bend.unwrap_or_else(|| field.bound_at_surface());
        let is_weak = at_surface * settings.r_outer * field.stretch.1 <= MISSED_SHARE * tolerance;
        (is_faded || is_weak || field.is_unbounded) && field.domain().hollow_radius.is_none()
    }

    pub fn new(fields: &[Field], tolerance: f32) -> Self {
        let all = fields.iter().fold(Aabb3::EMPTY, |all, field| all.union(&field.world_bounds()));
        let sources: Vec<_> = fields.iter().map(|field| PreparedField::new(field, all.center(), tolerance)).collect();
        let words = sources.len().div_ceil(64);
        let least_spacing = 2.0 * all.extents().max_element() * (words as f32 / MOST_WORDS).cbrt();
        let spacing =
            (median(sources.iter().map(|source| source.reach).collect()) / CELLS_IN_RADIUS).max(least_spacing);
        let size = (2.0 * all.extents() / spacing).ceil().as_uvec3().max(UVec3::ONE);
        let extents = size.as_vec3() * (spacing / 2.0);

        let mut cells = vec![0; size.element_product() as usize * words];
        for (index, (field, source)) in fields.iter().zip(&sources).enumerate() {
            let cell_at = |point: Vec3| ((point - all.center() + extents) / spacing).as_uvec3().min(size - 1);
            let Aabb3 { min, max } = field.world_bounds();
            let (first, last) = (cell_at(min), cell_at(max));
            for z in first.z..=last.z {
                for y in first.y..=last.y {
                    for x in first.x..=last.x {
                        let middle = (UVec3::new(x, y, z).as_vec3() + 0.5) * spacing - extents;
                        let gap = ((Vec3A::from(middle) - source.center).abs() - spacing / 2.0).max(Vec3A::ZERO);
                        if gap.length_squared() <= source.reach * source.reach {
                            cells[((z * size.y + y) * size.x + x) as usize * words + index / 64] |= 1 << (index % 64);
                        }
                    }
                }
            }
        }
        let resolution = fields.iter().map(|field| longest_step(field, tolerance)).fold(f32::INFINITY, f32::min);
        let holes = sources.iter().filter_map(|source| match source.termination {
            Termination::Horizon(hole) => Some((source.center, NEAR_PART[0] * hole.mass * source.stretch.0)),
            _ => None,
        });
        let holes = holes.collect();
        Self { bounds: Aabb3::around(all.center(), extents), resolution, sources, holes, spacing, size, cells }
    }

    /// From offsets from its middle to the nearest black hole, whose bend changes over about that distance.
    #[inline(never)]
    #[simd]
    pub fn distance_to_hole<S: Simd>(&self, simd: S, offset: V3<S>) -> F<S> {
        let mut nearest = splat(simd, f32::INFINITY);
        for &(center, least) in &self.holes {
            let offset = offset - V3::splat(simd, center);
            nearest = nearest.min(offset.dot(offset).max(least * least));
        }
        nearest.sqrt()
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub fn field_count(&self) -> usize {
        self.sources.len()
    }

    /// At offsets from its middle.
    #[inline(never)]
    #[simd]
    pub fn bend<S: Simd>(&self, simd: S, offset: V3<S>) -> V3<S> {
        let (words, mut starts) = (self.sources.len().div_ceil(64), i32x16::splat(simd, 0));
        for (offset, size) in [(offset.z, self.size.z), (offset.y, self.size.y), (offset.x, self.size.x)] {
            let place = offset.mul_add(self.spacing.recip(), size as f32 / 2.0).max_precise(0.0);
            starts = starts * size as i32 + place.min(splat(simd, (size - 1) as f32)).to_int::<i32x16<S>>();
        }
        let (starts, mut sum) = ((starts * words as i32).to_array(), V3::splat(simd, Vec3A::ZERO));
        for (word, sources) in self.sources.chunks(64).enumerate() {
            let mut near = starts.iter().fold(0, |near, &start| near | self.cells[start as usize + word]);
            while near != 0 {
                let source = &sources[near.trailing_zeros() as usize];
                sum = match source.termination {
                    Termination::Horizon(hole) => {
                        sum.add_scaled(source.bend_if_inside(offset), far_share(source, hole.mass, offset))
                    }
                    _ => sum + source.bend_if_inside(offset),
                };
                near &= near - 1;
            }
        }
        sum
    }
}

/// What a sum leaves of a black hole. `None` for other fields, and for a hole that it cannot hold.
pub fn near_part(field: &Field) -> Option<Field> {
    let (settings, [start, end]) = (field.settings(), NEAR_PART);
    let is_still_hole = field.black_hole().is_some_and(|hole| hole.spin == 0.0);
    let r_outer = end * settings.mass;
    (is_still_hole && r_outer < field.fade_start().unwrap_or(settings.r_outer)).then(|| {
        let near =
            FieldSettings { shape: ShapeType::Sphere, r_outer, edge_fade: 1.0 - start / end, ..settings.clone() };
        Field::new(near, *field.placement())
    })
}

/// One less the fade of a hole's near part.
#[inline(always)]
fn far_share<S: Simd>(hole: &PreparedField, mass: f32, point: V3<S>) -> F<S> {
    let [start, end] = NEAR_PART.map(|radius| radius * mass);
    let t = ((hole.local(point).length() - start) * (end - start).recip()).max(0.0).min(1.0);
    t * t * t.mul_add(-2.0, 3.0)
}

/// A ray that grazes a field of radius `R` for a length `L` is turned by about `a L³ / 12 R²`, where the bend `a` falls
/// evenly to zero. A step's samples are half its length apart, so they may miss that much.
fn longest_step(field: &Field, tolerance: f32) -> f32 {
    let (settings, radius) = (field.settings(), field.settings().r_outer * field.stretch.0);
    let hints = field.step_hints(tolerance);
    let rim = if field.fade_start().is_some() { settings.edge_fade } else { hints.falling_share }.max(0.01);
    let is_hole = field.black_hole().is_some();
    let bend = if is_hole { field.bound_at_surface() } else { field.bound_over(&field.world_bounds()) } / rim;
    let unseen = (12.0 * MISSED_SHARE * tolerance * radius * radius / bend).cbrt();
    (2.0 * unseen).min(hints.resolution * field.stretch.0).min(radius)
}
