//! Snell's law at the surface of a field whose index is not 1 there.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::{Model, ShapeType};
use geodesic_simd::{Bits, V3, bits, map3, splat};

use super::PreparedField;
use crate::rays::Rays;

impl PreparedField {
    /// Turns those of `lanes` whose step has ended on its surface. Returns them, and those that it reflects.
    #[inline(never)]
    #[simd]
    pub fn refract<S: Simd>(&self, simd: S, before: &Rays<S>, rays: &mut Rays<S>, lanes: Bits) -> (Bits, Bits) {
        let (was_inside, is_inside) = (self.holds(before).0, self.holds(rays).0);
        let crossed = (bits(was_inside) ^ bits(is_inside)) & lanes;
        let Some(model) = self.model.as_ref().filter(|_| crossed != 0) else { return (0, 0) };
        let limit = splat(simd, 0.01 * self.core);
        let rest = self.nearest_crossing(rays.position, rays.direction, limit);
        let rest = rest.abs().simd_lt(limit).select(rest, splat(simd, 0.0));
        let position = rays.position.add_scaled(rays.direction, rest);
        let (local, side) = (self.local(position), was_inside.select(splat(simd, 1.0), splat(simd, -1.0)));
        let largest = local.max_abs();
        let outward = match self.frame.shape {
            ShapeType::Sphere => local,
            ShapeType::Box => map3!(local, |it| it.abs().simd_eq(largest).select(it, splat(simd, 0.0))),
        };
        // It points the way that the ray is going.
        let normal = self.frame.gradient_to_world(outward).normalize() * side;
        let index = model.surface_index_lanes(local, crossed);
        let (ratio, cosine) = (was_inside.select(index, index.recip()), rays.direction.dot(normal).max(0.0));
        let square = (ratio * ratio).mul_add(cosine.mul_add(cosine, -1.0), 1.0);
        let (passes, along_surface) = (square.simd_ge(0.0), rays.direction.add_scaled(normal, -cosine));
        let direction = V3::select(
            passes,
            (along_surface * ratio).add_scaled(normal, square.sqrt()),
            along_surface.add_scaled(normal, -cosine),
        );
        // It goes on from just clear of the surface, so that rounding cannot put it on the wrong side.
        let gap = (position.max_abs() + self.reach) * 1e-6;
        let mut after = Rays::new(position.add_scaled(normal, passes.select(gap, -gap)), direction.normalize());
        after.length = rays.length + rest;
        rays.take(crossed, &after);
        (crossed, crossed & !bits(passes))
    }

    /// The points at which its formula has no value.
    #[inline(always)]
    pub fn lacks_value<S: Simd>(&self, local: V3<S>) -> Bits {
        if let Some(Model::Formula(formula)) = &self.model { !formula.index_lanes(local.x.simd, local).1 } else { 0 }
    }
}
