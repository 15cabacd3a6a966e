//! Finds the fields that lie along the next step of sixteen rays.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::{Child, Tlas};
use geodesic_simd::{Bits, F, Lanes, V3, bits, each_bit, load, mask, max_where, splat};
use glam::Vec3A;

use super::scope::MIDDLE;
use crate::medium::Medium;
use crate::rays::Rays;

/// Steps may be stretched to land on a field, so the search goes this many times their length.
const OVERRUN: f32 = 1.4;

/// Rays that end further apart than this share of their step are searched one at a time.
const DIVERGENCE: f32 = 0.07;

/// Whose step it is, which decides the fields that count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchKind {
    /// All fields, along each ray.
    Rays,
    /// The large fields or the small ones, and between the rays too.
    Bundle,
    SmallFields,
}

pub struct Paths<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub reach: F<S>,
    pub live: Bits,
    /// The most that a ray may leave its tangent by, as a share of `reach`, beyond the sag of one chord.
    pub bow: f32,
    pub kind: SearchKind,
}

/// A cone round `from + t · direction`, for `t` from 0 to `length`. Its radius is `width + t · flare`.
struct Cone {
    from: Vec3A,
    direction: Vec3A,
    length: f32,
    width: f32,
    flare: f32,
}

#[derive(Default)]
pub struct FieldSearch {
    stack: Vec<(Child, f32)>,
    /// Fields, each with the least distance at which it could be met.
    met: Vec<(usize, f32)>,
    /// The same for each ray.
    earliest: Vec<Lanes>,
}

impl FieldSearch {
    /// Adds the fields to `found`, in ascending order. It leaves out those behind a surface that ends the step.
    #[simd]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        tlas: &Tlas,
        medium: &Medium,
        paths: Paths<'_, S>,
        found: &mut Vec<usize>,
    ) {
        let Paths { rays, reach, live, bow, kind } = paths;
        let (first, lanes) = (live.trailing_zeros() as usize, mask(simd, live));
        // A ray leaves its tangent by four times its chord's sag. This is generous for that, and covers rounding.
        let flare = if medium.large.is_empty() { 1e-6 } else { 8.0 * medium.accuracy.sag };
        let width = rays.length.mul_add(flare, (rays.position.max_abs() + medium.eye.abs().max_element()) * 2e-6);
        let flare = flare + bow;

        let middle = if kind == SearchKind::Rays { first } else { MIDDLE };
        let turn = max_where(lanes, rays.direction.relative_to(middle).length());
        let spread = max_where(lanes, rays.position.relative_to(middle).length() + width);
        let length = max_where(lanes, reach) * OVERRUN;
        if kind != SearchKind::Rays || (turn * length + spread) < DIVERGENCE * length {
            let (from, direction) = (rays.position.lane(middle), rays.direction.lane(middle));
            let cone = Cone { from, direction, length, width: 1.1 * spread, flare: 1.1 * turn + flare };
            self.sweep(simd, tlas, medium, &cone, kind, found);
            if kind == SearchKind::Rays && found.len() > 2 {
                self.keep_first_met(medium, rays, live, width + reach * (flare * OVERRUN), found);
            }
        } else {
            for lane in each_bit(live) {
                let (from, direction) = (rays.position.lane(lane), rays.direction.lane(lane));
                let cone = Cone { from, direction, length: reach[lane] * OVERRUN, width: width[lane], flare };
                self.sweep(simd, tlas, medium, &cone, kind, found);
            }
        }
        found.sort_unstable();
        found.dedup();
    }

    /// Of the fields in a cone, keeps those that a ray may meet before it surely meets another. Each ray is within
    /// `width` of its tangent.
    #[inline(always)]
    fn keep_first_met<S: Simd>(
        &mut self,
        medium: &Medium,
        rays: &Rays<S>,
        live: Bits,
        width: F<S>,
        found: &mut Vec<usize>,
    ) {
        let (simd, lanes) = (width.simd, mask(width.simd, live));
        let never = splat(simd, f32::INFINITY);
        let mut far = never;
        self.earliest.clear();
        for &field in found.iter() {
            let source = &medium.sources[field];
            let to_center = V3::splat(simd, source.center) - rays.position;
            let along = to_center.dot(rays.direction);
            let miss = to_center.add_scaled(rays.direction, -along);
            let (miss, width) = (miss.dot(miss), along.abs().mul_add(2e-6, width + source.slack));
            let (outer, inner) = (width + source.reach, (-width + source.core).max(0.0));
            let may_meet = lanes & miss.simd_le(outer * outer) & along.simd_ge(-outer);
            far = (miss.simd_lt(inner * inner) & along.simd_gt(outer)).select(far.min(along), far);
            self.earliest.push(Lanes(may_meet.select(along - outer, never).to_array()));
        }
        let mut kept = 0;
        for (index, earliest) in self.earliest.iter().enumerate() {
            if earliest.get(simd).simd_lt(far).any_true() {
                found[kept] = found[index];
                kept += 1;
            }
        }
        found.truncate(kept);
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        tlas: &Tlas,
        medium: &Medium,
        cone: &Cone,
        kind: SearchKind,
        found: &mut Vec<usize>,
    ) {
        // The cone is within a pyramid whose low and high faces move at different rates. Where one moves away from a
        // box's face it bounds `t` from above, and where it moves toward it, from below.
        let from = cone.from + Vec3A::from(medium.eye);
        let [low, high] = [-cone.flare, cone.flare]
            .map(|flare| (cone.direction + flare).recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18)));
        let mut far = cone.length;
        self.met.clear();
        self.stack.push((Child::ROOT, 0.0));
        while let Some((parent, distance)) = self.stack.pop() {
            if distance > far {
                continue;
            }
            let node = &tlas.nodes[parent.index()];
            let (mut enter, mut leave) = (splat(simd, 0.0), splat(simd, far));
            for axis in 0..3 {
                let by_min = (load(simd, &node.bounds[0][axis]) - (from[axis] + cone.width)) * high[axis];
                let by_max = (load(simd, &node.bounds[1][axis]) - (from[axis] - cone.width)) * low[axis];
                if high[axis] > 0.0 {
                    enter = enter.max(by_min)
                } else {
                    leave = leave.min(by_min)
                }
                if low[axis] > 0.0 { leave = leave.min(by_max) } else { enter = enter.max(by_max) }
            }
            let floor = self.stack.len();
            for slot in each_bit(bits(enter.simd_le(leave)) & node.occupied as Bits) {
                let child = node.children[slot];
                if !child.is_leaf() {
                    // With the nearest on top.
                    self.stack.push((child, enter[slot]));
                    let top = self.stack.len() - 1;
                    if top > floor && self.stack[top - 1].1 < enter[slot] {
                        self.stack.swap(top - 1, top);
                    }
                    continue;
                }
                let source = &medium.sources[child.index()];
                if kind != SearchKind::Rays && source.is_small != (kind == SearchKind::SmallFields) {
                    continue;
                }
                let to_center = source.center - cone.from;
                let along = to_center.dot(cone.direction);
                let miss = (to_center - cone.direction * along).length_squared();
                let width = cone.width + cone.flare * (along.abs() + source.reach) + 1e-6 * along.abs() + source.slack;
                if miss > (source.reach + width).powi(2) {
                    continue;
                }
                self.met.push((child.index(), enter[slot]));
                let core = source.core - width;
                if core > 0.0
                    && miss < core * core
                    && to_center.length_squared() > (source.reach + width).powi(2)
                    && along > 0.0
                {
                    far = far.min(along + width + cone.width);
                }
            }
        }
        found.extend(self.met.iter().filter(|(_, distance)| *distance <= far).map(|(field, _)| field));
    }
}
