//! The surfaces at which a field starts or stops: its shape at `r_outer`, and at `r_inner` if it is hollow.
//! A mirage's shape is cut off at its floor.

use fearless_simd::prelude::*;
use geodesic_optics::ShapeType;
use geodesic_simd::{ALL, Bits, F, Mask, V3, bits, splat};

use super::PreparedField;
use crate::rays::Rays;

/// A bundle's edge may bow out between two samples by this share of the gap.
const BUNDLE_BULGE: f32 = 0.15;

/// Where lines enter and leave a shape. A line that misses leaves before it enters.
pub struct Span<S: Simd> {
    pub enter: F<S>,
    pub leave: F<S>,
}

impl PreparedField {
    #[inline(always)]
    pub fn radius<S: Simd>(&self, local: V3<S>) -> F<S> {
        self.frame.radius(local)
    }

    /// The slack, and never less than positions can resolve.
    #[inline(always)]
    fn slack_at<S: Simd>(&self, point: V3<S>) -> F<S> {
        point.max_abs().mul_add(2e-6, self.slack)
    }

    /// How far a local point is outside the shape at `radius`, or less. A floor moves out with the radius.
    #[inline(always)]
    fn outside<S: Simd>(&self, local: V3<S>, radius: f32) -> F<S> {
        let beyond = self.radius(local) - radius;
        if self.has_floor { beyond.max(-local.y + (self.r_outer - radius)) } else { beyond }
    }

    /// The local point a slack ahead of each ray, which decides the side of a surface that it is on.
    #[inline(always)]
    fn ahead<S: Simd>(&self, rays: &Rays<S>) -> V3<S> {
        self.local(rays.position.add_scaled(rays.direction, self.slack_at(rays.position)))
    }

    /// The rays that it acts on, and those in its hollow.
    #[inline(always)]
    pub fn holds<S: Simd>(&self, rays: &Rays<S>) -> (Mask<S>, Mask<S>) {
        let ahead = self.ahead(rays);
        let in_hollow = self.radius(ahead).simd_le(self.hollow.unwrap_or(-1.0));
        (self.outside(ahead, self.r_outer).simd_le(0.0) & !in_hollow, in_hollow)
    }

    /// The rays that are coming nearer to its centre.
    #[inline(always)]
    pub fn is_falling<S: Simd>(&self, local: V3<S>, rays: &Rays<S>) -> Mask<S> {
        local.dot(self.local_vector(rays.direction)).simd_lt(0.0)
    }

    /// The rays that are on its local +Z face, if it is a box, and are going in.
    #[inline(always)]
    pub fn is_at_front<S: Simd>(&self, local: V3<S>, rays: &Rays<S>) -> Mask<S> {
        let depth = (-local.z + self.r_outer) * self.stretch.0;
        depth.simd_le(self.slack_at(rays.position) * 4.0) & self.local_vector(rays.direction).z.simd_lt(0.0)
    }

    /// The radius of its hollow, or zero for a centre that matters.
    #[inline(always)]
    fn inner_radius(&self) -> Option<f32> {
        self.hollow.or(self.hints.has_singular_center.then_some(0.0))
    }

    /// A distance that each ray can go before it meets a surface of the field, or its centre.
    #[inline(always)]
    pub fn clearance<S: Simd>(&self, local: V3<S>) -> F<S> {
        let gap = self.outside(local, self.r_outer).abs().mul_add(self.stretch.0, -self.slack);
        gap.min(self.inner_clearance(local))
    }

    /// The same for its hollow or its centre alone.
    #[inline(always)]
    pub fn inner_clearance<S: Simd>(&self, local: V3<S>) -> F<S> {
        match self.hollow {
            Some(hollow) => (self.radius(local) - hollow).abs().mul_add(self.stretch.0, -self.slack),
            None if self.hints.has_singular_center => self.radius(local) * self.stretch.0,
            None => splat(local.x.simd, f32::INFINITY),
        }
    }

    /// Whether its outer surface is an ellipsoid.
    #[inline(always)]
    pub fn is_round(&self) -> bool {
        self.frame.shape == ShapeType::Sphere && !self.has_floor
    }

    /// For a round field: the squared local radius less the surface's, and its rate along each ray.
    #[inline(always)]
    pub fn level<S: Simd>(&self, position: V3<S>, direction: V3<S>) -> [F<S>; 2] {
        let local = self.local(position);
        [local.dot(local) - self.r_outer.powi(2), local.dot(self.local_vector(direction)) * 2.0]
    }

    /// How far along `heading` each ray's next surface is. Surfaces beyond `reach` may read as infinitely far.
    #[inline(always)]
    pub fn next_surface<S: Simd>(&self, rays: &Rays<S>, heading: V3<S>, reach: F<S>, live: Bits) -> F<S> {
        let never = splat(reach.simd, f32::INFINITY);
        let (ahead, slack) = (self.ahead(rays), self.slack_at(rays.position));
        let mut nearest = never;
        for radius in [Some(self.r_outer), self.hollow].into_iter().flatten() {
            let outside = self.outside(ahead, radius);
            if bits((outside.abs() * self.stretch.0).simd_le(reach + slack)) & live == 0 {
                continue;
            }
            let Span { enter, leave } = self.span(self.local(rays.position), self.local_vector(heading), radius);
            let from_outside = (enter.simd_le(leave) & leave.simd_gt(slack)).select(enter, never);
            nearest = nearest.min(outside.simd_le(0.0).select(leave, from_outside).max(slack));
        }
        nearest
    }

    /// The signed distance along each line to the nearest of its surfaces, or `nearest` if that is less.
    #[inline(always)]
    pub fn nearest_crossing<S: Simd>(&self, from: V3<S>, direction: V3<S>, mut nearest: F<S>) -> F<S> {
        let (origin, along) = (self.local(from), self.local_vector(direction));
        for radius in [Some(self.r_outer), self.hollow].into_iter().flatten() {
            let Span { enter, leave } = self.span(origin, along, radius);
            for crossing in [enter, leave] {
                nearest = (enter.simd_le(leave) & crossing.abs().simd_lt(nearest.abs())).select(crossing, nearest);
            }
        }
        nearest
    }

    /// Whether its one surface is convex, so that a ray inside can only leave by it.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.hollow.is_none() && !self.has_floor
    }

    /// Where lines enter and leave its shape, grown by a world `margin`, in units of `along`.
    #[inline(always)]
    pub fn intersect_lines<S: Simd>(&self, from: V3<S>, along: V3<S>, margin: f32) -> Span<S> {
        self.span(self.local(from), self.local_vector(along), self.r_outer + margin / self.stretch.0)
    }

    /// Whether a bundle's rays may graze this field's outline, or pass its centre, in a way that its samples miss.
    ///
    /// Shapes are convex, so if every sample's line meets one, so does every line between them. Otherwise the bundle
    /// is safe only if its samples clear the shape by more than the gaps between them.
    #[inline(always)]
    pub fn may_hide_in<S: Simd>(&self, from: V3<S>, heading: V3<S>, length: F<S>, middle_lane: usize) -> bool {
        let (origin, along) = (self.local(from), self.local_vector(heading));
        let far_side = (origin.lane(middle_lane).length() + 2.0 * self.r_outer) * self.stretch.1;
        let end = origin.add_scaled(along, length.min(far_side));
        let (start_spread, end_spread) = (origin.relative_to(middle_lane), end.relative_to(middle_lane));
        let gap = 0.6 * start_spread.dot(start_spread).max(end_spread.dot(end_spread)).reduce_max().sqrt();

        for radius in [Some(self.r_outer), self.inner_radius()].into_iter().flatten() {
            let gap = self.margin(radius, gap);
            if ((self.outside(origin, radius).abs() - gap) * self.stretch.0).simd_gt(length).all_true() {
                continue;
            }
            let (exact, grown) = (self.span(origin, along, radius), self.span(origin, along, radius + gap));
            let is_near = grown.enter.max(0.0).simd_le(grown.leave.min(length));
            if bits(exact.enter.simd_lt(exact.leave)) != ALL && is_near.any_true() {
                return true;
            }
        }
        false
    }

    /// How far samples that are up to `gap` from any ray between them must clear its shape, for that ray to. A large
    /// sphere can hardly bulge in between them.
    #[inline(always)]
    pub fn margin(&self, radius: f32, gap: f32) -> f32 {
        if self.is_round() { gap * (gap / (2.0 * radius) + BUNDLE_BULGE).min(1.0) } else { gap }
    }

    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, along: V3<S>, radius: f32) -> Span<S> {
        let simd = origin.x.simd;
        let whole = match self.frame.shape {
            ShapeType::Sphere => {
                // Measured from the closest approach: the quadratic formula cancels badly for a small, far sphere.
                let inverse = along.dot(along).recip();
                let closest = -origin.dot(along) * inverse;
                let miss = origin.add_scaled(along, closest);
                let squared = (-miss.dot(miss) + radius * radius) * inverse;
                let half = squared.simd_ge(0.0).select(squared.sqrt(), splat(simd, f32::NEG_INFINITY));
                Span { enter: closest - half, leave: closest + half }
            }
            ShapeType::Box => {
                let mut span = Span { enter: splat(simd, f32::NEG_INFINITY), leave: splat(simd, f32::INFINITY) };
                for (origin, along) in [(origin.x, along.x), (origin.y, along.y), (origin.z, along.z)] {
                    let inverse = along.abs().max(1e-20).copysign(along).recip();
                    let (a, b) = ((-origin - radius) * inverse, (-origin + radius) * inverse);
                    span = Span { enter: span.enter.max(a.min(b)), leave: span.leave.min(a.max(b)) };
                }
                span
            }
        };
        if !self.has_floor {
            return whole;
        }
        let floor = (-origin.y + (self.r_outer - radius)) / along.y.abs().max(1e-20).copysign(along.y);
        let is_rising = splat(simd, 1.0).copysign(along.y).simd_gt(0.0);
        Span {
            enter: is_rising.select(whole.enter.max(floor), whole.enter),
            leave: is_rising.select(whole.leave, whole.leave.min(floor)),
        }
    }
}
