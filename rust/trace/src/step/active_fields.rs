//! The fields round sixteen rays, and their summed bend.

use fearless_simd::prelude::*;
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{ALL, Bits, F, Lanes, V3, mask, splat};
use glam::Vec3A;

use super::field_search::{FieldSearch, Paths, SearchKind};
use super::scope::Scope;
use crate::field_octree::Cell;
use crate::medium::Medium;
use crate::rays::Rays;

#[derive(Default)]
pub struct ActiveFields {
    /// The fields that the next step may touch.
    pub(super) nearby: Vec<usize>,
    /// Those that act now, each with the rays it acts on.
    pub(super) acting: Vec<(usize, Bits)>,
    /// The round ones whose surfaces the next step may cross, each with the rays that are in it.
    pub(super) close: Vec<(usize, Bits)>,
    pub(super) last_step: Option<LastStep>,
    pub(super) search: FieldSearch,
}

/// What the last step leaves for the next.
#[derive(Clone, Copy)]
pub struct LastStep {
    /// The rays for which the fields that are nearby and acting still hold.
    pub rays: Bits,
    pub scope: Scope,
    pub per_error: f32,
    /// Each ray's distance from the nearest hole or singular centre. Steps shrink and grow with it.
    pub distance: Lanes,
    /// Some holes were far enough not to count in `per_error`.
    pub ignores_far_holes: bool,
    /// The nearby fields are all that the rays can meet, however far they go.
    pub may_reuse_fields: bool,
    pub may_take_orbit_steps: bool,
    /// No step has been taken among these fields, so the rays' strides are only bounds.
    pub is_fresh: bool,
}

impl LastStep {
    #[inline(always)]
    pub fn serves(&self, live: Bits, scope: Scope) -> bool {
        live & self.rays != 0 && self.scope == scope
    }
}

impl ActiveFields {
    /// Call this before other rays use it, or the same ones in another world.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.last_step = None;
        self.nearby.clear();
        self.acting.clear();
    }

    #[inline(always)]
    pub(super) fn acted_on(&self, field: usize) -> Bits {
        self.acting.iter().find(|(acting, _)| *acting == field).map_or(0, |(_, rays)| *rays)
    }

    /// Whether a field that acts has features that are finer than the longest of some offsets.
    #[inline(always)]
    pub fn has_detail_within<S: Simd>(&self, medium: &Medium, offsets: V3<S>) -> bool {
        let sources = self.acting.iter().map(|&(field, _)| &medium.sources[field]);
        let finest = sources.map(|source| source.hints.resolution * source.stretch.0).fold(f32::INFINITY, f32::min);
        offsets.dot(offsets).simd_gt(finest * finest).any_true()
    }

    /// Whether a black hole that is part of a sum may lie between a bundle's samples, where they would not feel it.
    #[inline(always)]
    pub fn may_straddle_hole<S: Simd>(&self, medium: &Medium, positions: V3<S>, middle: usize) -> bool {
        for &(field, _) in &self.acting {
            if let Some(sum) = medium.sum_at(field) {
                return sum.may_straddle_hole(positions.x.simd, medium.eye, positions, middle);
            }
        }
        false
    }

    /// Turns those of `lanes` whose last step has ended on a surface that refracts. Returns them, and whether any of
    /// them took another way than the rest.
    #[inline(always)]
    pub fn refract<S: Simd>(
        &mut self,
        medium: &Medium,
        before: &Rays<S>,
        rays: &mut Rays<S>,
        lanes: Bits,
    ) -> (Bits, bool) {
        let (mut turned, mut is_mixed) = (0, false);
        for source in self.nearby.iter().map(|&field| &medium.sources[field]).filter(|it| it.refracts) {
            let (crossed, reflected) = source.refract(rays.length.simd, before, rays, lanes);
            turned |= crossed;
            is_mixed |= (crossed != 0 && crossed != lanes) || (reflected != 0 && reflected != lanes);
        }
        self.last_step.take_if(|_| turned != 0);
        (turned, is_mixed)
    }

    /// Whether the bend depends on direction.
    #[inline(always)]
    pub(super) fn has_spin(&self, medium: &Medium) -> bool {
        self.acting.iter().any(|&(field, _)| medium.sources[field].spinning_hole().is_some())
    }

    /// The summed bend `a`, at `position + further`. That is not rounded until it is measured from a field's centre.
    #[inline(always)]
    pub(super) fn bend<S: Simd>(
        &self,
        medium: &Medium,
        cell: Option<&Cell>,
        [position, further]: [V3<S>; 2],
        direction: V3<S>,
    ) -> V3<S> {
        let simd = position.x.simd;
        let mut sum = match cell {
            Some(cell) => cell.bend(simd, medium.eye, position + further),
            None => V3::splat(simd, Vec3A::ZERO),
        };
        for &(field, acted_on) in &self.acting {
            let offset = position - V3::splat(simd, medium.sources[field].center) + further;
            let with_field = sum + medium.bend(field, offset, direction);
            sum = if acted_on == ALL { with_field } else { V3::select(mask(simd, acted_on), with_field, sum) };
        }
        sum
    }

    /// How far along `heading` each ray's next field surface is, if that is within `reach`.
    #[inline(always)]
    pub(super) fn next_surface<S: Simd>(
        &self,
        medium: &Medium,
        rays: &Rays<S>,
        heading: V3<S>,
        reach: F<S>,
        live: Bits,
    ) -> F<S> {
        let mut nearest = splat(reach.simd, f32::INFINITY);
        for &field in &self.nearby {
            nearest = nearest.min(medium.sources[field].next_surface(rays, heading, reach, live));
        }
        nearest
    }

    /// The compact fields that the last step may have led into.
    #[inline(always)]
    pub fn compact_fields<'a>(&'a self, medium: &'a Medium) -> impl Iterator<Item = usize> + 'a {
        self.nearby.iter().copied().filter(|&field| medium.sources[field].is_compact)
    }

    /// Finds the small fields near a bundle's step.
    #[inline(always)]
    pub fn gather_small<S: Simd>(
        &mut self,
        scene: &SceneSnapshot,
        medium: &Medium,
        [rays, after]: [&Rays<S>; 2],
        found: &mut Vec<usize>,
    ) {
        found.clear();
        if medium.has_small_fields() {
            let (reach, bow) =
                (after.length - rays.length, 0.7 * (after.direction - rays.direction).length().reduce_max());
            let paths = Paths { rays, reach, live: ALL, bow, kind: SearchKind::SmallFields };
            self.search.gather(reach.simd, medium.fields.tlas(scene), medium, paths, found);
        }
    }
}
