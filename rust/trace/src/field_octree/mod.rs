//! An octree that stands in for many overlapping fields which a [`FieldSum`](crate::field_sum::FieldSum) cannot hold,
//! such as lenses.
//!
//! Its cells are made by the first ray to need them. Each holds one cubic for the sum of the fields
//! that are smooth enough there, and lists the rest. A cell depends only on the fields and the tolerance, so no picture
//! depends on which cells were already made.

mod cell;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use cell::Cell;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::{Aabb3, Tlas};
use geodesic_optics::Field;
use geodesic_simd::{Bits, F, V3, mask, max_where};
use glam::{Vec3, Vec3A};

use crate::field::PreparedField;
use crate::median::median;
use crate::rays::Rays;

/// A cell's cubic costs as much as a few fields, so it must stand in for this many.
const LEAST_OVERLAP: usize = 8;
/// A grid is made only where a typical field's centre is in this many.
const TYPICAL_OVERLAP: usize = 16;

/// The frames after which the cells are dropped, so that those a moving camera has left do not pile up.
const MAX_AGE: u32 = 240;
/// They are dropped sooner once there are this many.
const MOST_CELLS: usize = 1 << 17;

/// What the cells are made from.
struct OctreeInputs {
    fields: Vec<Field>,
    /// The same, relative to `origin`.
    sources: Vec<PreparedField>,
    origin: Vec3,
    tolerance: f32,
    /// Half the side of the root cell, and of the smallest.
    half: f32,
    least_half: f32,
    /// A field with a smaller radius is never in a cubic.
    least_reach: f32,
    cells: AtomicUsize,
}

#[derive(Default)]
pub struct FieldOctree {
    tree: Option<(OctreeInputs, Cell)>,
    age: u32,
}

impl FieldOctree {
    /// Starts again at once if the fields have changed, and otherwise on a cadence.
    pub fn prepare(&mut self, fields: &[Field], tlas: &Tlas, tolerance: f32, is_allowed: bool) {
        self.age += 1;
        let is_current = |(inputs, _): &(OctreeInputs, Cell)| {
            let is_fresh = self.age < MAX_AGE && inputs.cells.load(Ordering::Relaxed) < MOST_CELLS;
            is_fresh && inputs.tolerance == tolerance && inputs.fields == fields
        };
        if !(is_allowed && self.tree.as_ref().is_some_and(is_current)) {
            let inputs = is_allowed.then(|| OctreeInputs::new(fields, tlas, tolerance)).flatten();
            self.tree = inputs.map(|inputs| (Cell::root(&inputs), inputs)).map(|(root, inputs)| (inputs, root));
            self.age = 0;
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.tree.is_some()
    }

    /// Only a field with at least this radius can be in a cell's cubic.
    pub fn least_reach(&self) -> f32 {
        self.tree.as_ref().map_or(f32::INFINITY, |(inputs, _)| inputs.least_reach)
    }

    /// A cell that serves all the live rays, if one is quicker than the sum, and how far each may step in it.
    #[inline(always)]
    pub fn cell_for<S: Simd>(&self, eye: Vec3, rays: &Rays<S>, live: Bits) -> Option<(&Cell, F<S>)> {
        let (inputs, root) = self.tree.as_ref()?;
        inputs.descend(rays.length.simd, root, eye, rays, live)
    }
}

impl OctreeInputs {
    /// `None` unless many fields overlap.
    fn new(rows: &[Field], tlas: &Tlas, tolerance: f32) -> Option<Self> {
        if rows.len() < TYPICAL_OVERLAP {
            return None;
        }
        // Round the centres of some fields: how many others act, how near the nearest is, and how large they are.
        let (mut overlaps, mut spacings, mut reaches) = (Vec::new(), Vec::new(), Vec::new());
        for (index, field) in rows.iter().enumerate().step_by(rows.len().div_ceil(16)) {
            let mut others = Vec::new();
            tlas.overlapping(&Aabb3::around(field.center(), Vec3::ZERO), |other| others.push(other));
            others.retain(|&other| other != index && rows[other].acts_at(field.center().as_dvec3()));
            let distances = others.iter().map(|&other| rows[other].center().distance(field.center()));
            overlaps.push(others.len() as f32);
            spacings.push(distances.fold(f32::INFINITY, f32::min));
            reaches.extend(others.iter().map(|&other| rows[other].settings().r_outer * rows[other].stretch.0));
        }
        if median(overlaps) < TYPICAL_OVERLAP as f32 {
            return None;
        }
        let (bounds, reach) = (tlas.bounds, median(reaches));
        Some(Self {
            fields: rows.to_vec(),
            sources: rows.iter().map(|field| PreparedField::new(field, bounds.center(), tolerance)).collect(),
            origin: bounds.center(),
            tolerance,
            half: bounds.extents().max_element(),
            least_half: (median(spacings) / 8.0).clamp(reach / 2048.0, reach / 32.0),
            least_reach: reach / 4.0,
            cells: AtomicUsize::new(0),
        })
    }

    #[simd]
    fn descend<'a, S: Simd>(
        &self,
        simd: S,
        root: &'a Cell,
        eye: Vec3,
        rays: &Rays<S>,
        live: Bits,
    ) -> Option<(&'a Cell, F<S>)> {
        let lane = live.trailing_zeros() as usize;
        let spread = max_where(mask(simd, live), rays.position.relative_to(lane).max_abs());
        let point = rays.position.lane(lane) + Vec3A::from(eye - self.origin);
        if !point.abs().cmple(Vec3A::splat(self.half)).all() {
            return None;
        }
        let mut cell = root;
        while cell.needs_split && cell.half >= 2.0 * self.least_half.max(2.0 * spread) {
            cell = cell.child(simd, self, point);
        }
        if cell.summed < LEAST_OVERLAP || cell.half < 2.0 * spread {
            return None;
        }
        let offset = rays.position - V3::splat(simd, cell.center + Vec3A::from(self.origin - eye));
        Some((cell, cell.room(offset, rays.direction)))
    }
}
