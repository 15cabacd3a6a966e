//! Quick tests of a step against the bounds of all geometry.

use fearless_simd::prelude::*;
use geodesic_raycast::CastQuery;
use geodesic_simd::{Bits, V3, bits, mask, max_where, splat};
use glam::Vec3A;

use crate::rays::Rays;
use crate::step_curve::StepCurves;

/// Escaped rays, moved on until they are past all that they could hit, and past `also`, which is a sphere. `None` if
/// they already are.
#[inline(always)]
pub fn leave_scene<S: Simd>(
    query: &CastQuery<'_>,
    rays: &Rays<S>,
    lanes: Bits,
    also: Option<(Vec3A, f32)>,
) -> Option<Rays<S>> {
    let simd = rays.length.simd;
    let mut past = splat(simd, 0.0);
    if let Some((center, radius)) = query.extent() {
        past = ((V3::splat(simd, center) - rays.position).dot(rays.direction) + radius).min(-rays.length + query.far);
    }
    if let Some((center, radius)) = also {
        past = past.max((V3::splat(simd, center) - rays.position).dot(rays.direction) + radius);
    }
    let reach = max_where(mask(simd, lanes), past) * 1.01;
    let mut end = *rays;
    end.position = rays.position.add_scaled(rays.direction, splat(simd, reach));
    end.length += reach;
    (reach > 0.0).then_some(end)
}

/// Whether the chords of `lanes` could hit anything.
#[inline(always)]
pub fn may_hit<S: Simd>(query: &CastQuery<'_>, from: &Rays<S>, to: &Rays<S>, lanes: Bits) -> bool {
    // With a margin, since interpolated rays may be a little ahead of the samples or behind them.
    let in_range = from.length.simd_le(query.far * 1.01) & to.length.simd_ge(query.near * 0.99);
    bits(in_range) & lanes != 0 && !query.is_missed_by(from.position, to.position, lanes, 0.0)
}

/// Whether a step is clear of all geometry, so that it needs no chords. It `bulges` if it would need several.
#[inline(always)]
pub fn is_clear<S: Simd>(query: &CastQuery<'_>, [from, to]: [&Rays<S>; 2], bulges: bool, lanes: Bits) -> bool {
    if !bulges {
        return !may_hit(query, from, to, lanes);
    }
    let curves = StepCurves::between(from, to);
    // The curve is `t (t − 1) (bow + twist (1 + t))` from its chord.
    let bulge = (curves.bow + curves.twist).max_abs().max((curves.bow + curves.twist + curves.twist).max_abs()) * 0.25;
    query.is_missed_by(from.position, to.position, lanes, max_where(mask(bulge.simd, lanes), bulge))
}
