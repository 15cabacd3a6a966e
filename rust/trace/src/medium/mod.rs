//! The fields of one world in one frame.

mod accuracy;
mod clocks;
mod field_set;
mod holes;
mod neighbourhood;

use std::sync::OnceLock;

use accuracy::Accuracy;
use clocks::Clocks;
use fearless_simd::prelude::*;
use field_set::FieldSet;
use geodesic_gas::PlacedGas;
use geodesic_geometry::Aabb3;
use geodesic_optics::StepLimit;
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{F, SimdLevel, V3};
use glam::{Vec3, Vec3A};
use holes::{capture_radius, empty_radius};
pub use neighbourhood::{Neighbourhood, may_touch};

use crate::field::{PreparedField, Termination};
use crate::field_octree::FieldOctree;
use crate::field_sum::FieldSum;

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
    pub cull_mask: u32,
    pub simd: SimdLevel,
}

/// A field is small if its radius is less than this many pixels.
const SMALL_RADIUS: f32 = 48.0;

/// A step must not pass a flat mouth by more than this, in metres, or it would meet the wall behind it.
const FLAT_MOUTH_SLACK: f32 = 2e-4;

/// With more fields than this, only the large ones are tracked, and with more of those none is.
const MAX_TRACKED: usize = 16;

#[derive(Default)]
pub struct Medium {
    pub(crate) fields: FieldSet,
    /// One for each of those.
    pub(crate) sources: Vec<PreparedField>,
    neighbourhoods: Vec<OnceLock<Neighbourhood>>,
    /// Those that are not small.
    pub(crate) large: Vec<usize>,
    has_compact: bool,
    pub(crate) has_refraction: bool,
    /// Orbit steps avoid these one by one, and for the rest as one box, which is relative to the eye.
    pub(crate) tracked: Vec<usize>,
    pub(crate) untracked_bounds: Aabb3,
    pub(crate) octree: FieldOctree,
    pub(crate) clocks: Clocks,
    /// Those that are seen.
    pub(crate) gases: Vec<PlacedGas>,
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
        self.clocks.prepare(scene, eye);
        let gases = scene.effects.seen_gases(viewpoint.cull_mask);
        self.gases = gases.map(|gas| PlacedGas::new(gas, eye, tolerance)).filter(|gas| gas.radius > 0.0).collect();
        self.extent = ((bounds.center() - eye).into(), bounds.extents().length());
        self.octree.prepare(&fields.rows, fields.tlas(scene), tolerance, allows_grid);
        self.sources.clear();
        self.sources.extend(fields.rows.iter().enumerate().map(|(index, field)| {
            let mut source = PreparedField::new(field, eye, tolerance);
            if let Some(&row) = fields.scene_rows.get(index) {
                if let Termination::Horizon(hole) = &mut source.termination
                    && !fields.is_summed(row)
                {
                    hole.capture = capture_radius(scene, row).unwrap_or_default().max(hole.no_return);
                }
                if let Some(wormhole) = scene.wormhole_of(row) {
                    let chart = scene.wormholes[wormhole].mouth.chart;
                    source.termination = Termination::Throat(wormhole, chart);
                    source.slack = source.slack.min(if chart.is_flat() { FLAT_MOUTH_SLACK } else { f32::INFINITY });
                }
            } else if let Some((sum, _)) = &fields.sum {
                source.hints.resolution = sum.resolution() / source.stretch.0;
                (source.hints.step_limit, source.hints.error_factor) =
                    (StepLimit::ResolutionAlongRay, sum.error_factor());
                source.hints.extra_steps = sum.extra_steps();
            }
            let (gap, widest) = (source.center.length() - source.reach, self.octree.least_reach());
            // Only ordinary steps look for a surface that refracts.
            source.is_small =
                !source.refracts && gap > 0.0 && source.reach < (SMALL_RADIUS * (pixel.0 + pixel.1 * gap)).min(widest);
            source.is_compact =
                source.is_small || (!source.refracts && fields.rows.len() > 1 && source.reach < self.extent.1 / 16.0);
            source
        }));
        self.neighbourhoods.clear();
        self.neighbourhoods.resize_with(self.sources.len(), OnceLock::new);
        self.has_compact = self.sources.iter().any(|source| source.is_compact);
        self.has_refraction = self.sources.iter().any(|source| source.refracts);
        self.large.clear();
        self.large.extend((0..self.sources.len()).filter(|&index| !self.sources[index].is_small));
        self.choose_tracked(scene);
        // A step ends at each surface, and a ray may cross those of every field.
        let surfaces = 4 * self.sources.len().saturating_sub(1);
        let extra_steps = self.sources.iter().map(PreparedField::extra_steps).sum::<f32>() + surfaces as f32;
        self.accuracy = Accuracy::new(tolerance, !scene.instances.discs.is_empty(), extra_steps);
        if scene.effects.seen_star_fields(viewpoint.cull_mask).next().is_some() {
            self.accuracy = self.accuracy.with_stars(pixel.1);
        }
    }

    fn choose_tracked(&mut self, scene: &SceneSnapshot) {
        let (are_few, are_few_large) = (self.sources.len() <= MAX_TRACKED, self.large.len() <= MAX_TRACKED);
        self.tracked.clear();
        self.untracked_bounds = Aabb3::EMPTY;
        for (index, source) in self.sources.iter_mut().enumerate() {
            if !(are_few || are_few_large && !source.is_small) {
                let reach = Vec3::splat(source.reach + 1e-5 * source.center.length());
                self.untracked_bounds = self.untracked_bounds.union(&Aabb3::around(source.center.into(), reach));
                continue;
            }
            self.tracked.push(index);
            let is_round = source.round_hole_mass().is_some() && source.frame.uniform_scale.is_some();
            if let Termination::Horizon(hole) = &mut source.termination
                && is_round
                && source.fade_start.is_none()
            {
                hole.empty = empty_radius(scene, self.fields.scene_rows[index]).unwrap_or_default();
                source.may_be_orbited = true;
            }
        }
    }

    #[inline(always)]
    pub fn source(&self, field: usize) -> &PreparedField {
        &self.sources[field]
    }

    /// The sum of many fields, if this row is its box.
    #[inline(always)]
    pub(crate) fn sum_at(&self, field: usize) -> Option<&FieldSum> {
        if field < self.fields.scene_rows.len() { None } else { self.fields.sum.as_ref().map(|(sum, _)| sum) }
    }

    /// See [`PreparedField::bend`].
    #[inline(always)]
    pub(crate) fn bend<S: Simd>(&self, field: usize, offset: V3<S>, direction: V3<S>) -> V3<S> {
        match self.sum_at(field) {
            Some(sum) => sum.bend(offset.x.simd, offset),
            None => self.sources[field].bend(offset, direction),
        }
    }

    /// See [`PreparedField::longest_step`].
    #[inline(always)]
    pub(crate) fn longest_step<S: Simd>(&self, field: usize, local: V3<S>, distance: F<S>, direction: V3<S>) -> F<S> {
        match self.sum_at(field) {
            Some(sum) => sum.longest_step(distance.simd, local),
            None => self.sources[field].longest_step(local, distance, direction),
        }
    }

    #[inline(always)]
    pub fn has_small_fields(&self) -> bool {
        self.large.len() < self.sources.len()
    }

    /// Whether steps inside a compact field should look no further than its neighbourhood.
    #[inline(always)]
    pub fn has_neighbourhoods(&self) -> bool {
        self.has_compact && !self.octree.is_in_use()
    }
}
