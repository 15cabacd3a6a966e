//! Which fields act on each ray, and which it may meet next.

use fearless_simd::prelude::*;
use geodesic_scene::SceneSnapshot;

use super::sweep::{Paths, Sweeper};
use super::{Medium, Rays};
use crate::lanes::{ALL, Bits, F, V3, bits, mask, splat};

/// Up to this many fields, testing them all is quicker than asking the TLAS.
const FEW_FIELDS: usize = 6;

/// The fields round sixteen rays.
#[derive(Default)]
pub struct Surroundings {
    /// The fields that the next step may touch.
    pub(super) nearby: Vec<usize>,
    /// Those that act now, each with the rays it acts on.
    pub(super) acting: Vec<(usize, Bits)>,
    sweeper: Sweeper,
}

pub(super) struct Survey<S: Simd> {
    /// Rays in at least one field.
    pub bent: Bits,
    /// Rays that can only end on a horizon.
    pub captured: Bits,
    pub longest_step: F<S>,
    /// How far each ray can go before it could meet a nearby field's surface or centre.
    pub clearance: F<S>,
}

impl Surroundings {
    /// `clear` is a distance that takes each ray past every field.
    #[inline(always)]
    pub(super) fn survey<S: Simd>(
        &mut self,
        scene: &SceneSnapshot,
        medium: &Medium,
        rays: &Rays<S>,
        clear: F<S>,
        live: Bits,
        is_bundle: bool,
    ) -> Survey<S> {
        let simd = clear.simd;
        let has_few = medium.sources.len() <= FEW_FIELDS;
        let mut reach = rays.stride.min(clear);
        loop {
            self.nearby.clear();
            if has_few {
                self.nearby.extend(0..medium.sources.len());
            } else {
                self.sweeper.gather(
                    simd,
                    scene.field_tlas(),
                    medium,
                    Paths { rays, reach, live, is_bundle },
                    &mut self.nearby,
                );
            }
            let survey = self.classify(medium, rays, live);
            // A ray that has just left its last field goes further than its stride.
            let freed = bits(reach.simd_lt(clear)) & live & !survey.bent;
            if has_few || freed == 0 {
                return Survey { longest_step: survey.longest_step.min(reach), ..survey };
            }
            reach = mask(simd, freed).select(clear, reach);
        }
    }

    #[inline(always)]
    fn classify<S: Simd>(&mut self, medium: &Medium, rays: &Rays<S>, live: Bits) -> Survey<S> {
        let simd = rays.length.simd;
        let far = splat(simd, f32::INFINITY);
        let mut survey = Survey { bent: 0, captured: 0, longest_step: far, clearance: far };
        self.acting.clear();
        for &field in &self.nearby {
            let source = &medium.sources[field];
            let local = source.local(rays.position);
            survey.clearance = survey.clearance.min(source.clearance(local));
            let inside = source.acts_on(rays);
            let acted_on = bits(inside) & live;
            if acted_on == 0 {
                continue;
            }
            self.acting.push((field, acted_on));
            let distance = local.length();
            survey.bent |= acted_on;
            survey.longest_step =
                inside.select(source.longest_step(distance).min(survey.longest_step), survey.longest_step);
            if let Some(hole) = source.hole {
                let is_falling = local.dot(rays.direction.transformed(&source.to_local)).simd_lt(0.0);
                let is_lost = distance.simd_le(hole.horizon) | (is_falling & distance.simd_lt(hole.capture));
                survey.captured |= bits(is_lost) & acted_on;
            }
        }
        survey
    }

    /// `dd/ds = a − (a·d) d`
    #[inline(always)]
    pub(super) fn turn<S: Simd>(&self, medium: &Medium, position: V3<S>, direction: V3<S>) -> V3<S> {
        let simd = position.x.simd;
        let mut sum = V3::splat(simd, glam::Vec3A::ZERO);
        for &(field, acted_on) in &self.acting {
            let with_field = sum + medium.sources[field].bend(position);
            sum = if acted_on == ALL { with_field } else { V3::select(mask(simd, acted_on), with_field, sum) };
        }
        sum.toward(direction, -sum.dot(direction))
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
}
