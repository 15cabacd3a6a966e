//! Radiative transfer along sixteen rays, from the eye outward.
//!
//! Each ray is cut into segments of its own, whatever its steps through the fields are. The gas is taken to be even
//! along a segment, as it is at the middle, and for that the transfer equation is solved exactly.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_gas::{Crossing, PlacedGas};
use geodesic_optics::BlackBody;
use geodesic_simd::{Bits, F, V3, approximate_recip, bits, exp, map3, mask, rsqrt, splat};
use glam::Vec3A;

use crate::ray_packet::RayPacket;
use crate::step_curve::StepCurves;
use crate::world::World;

/// A ray ends where less than this shows of what lies behind.
const LEAST_TRANSMITTANCE: f32 = 1e-4;
/// A segment has about this optical depth at most, but is shortened for that by no more than `MOST_SHORTENING`.
const MOST_DEPTH: f32 = 0.5;
const MOST_SHORTENING: f32 = 8.0;
/// Rays are captured no further than this many masses from a hole.
const FURTHEST_CAPTURE: f32 = 3.5;
const MOST_PLUNGE_STEPS: u32 = 2048;

/// One step of the rays through the fields.
pub struct Stretch<S: Simd> {
    pub curves: StepCurves<S>,
    pub shift: F<S>,
    /// How long before the gases' clocks the light was at the step's start.
    pub delay: F<S>,
    /// The slowness of light at the start, and half of how much that grows in a metre.
    pub slowness: [F<S>; 2],
}

impl<S: Simd> Stretch<S> {
    /// That which light takes for the first `length` of it.
    #[inline(always)]
    pub fn time_of(&self, length: F<S>) -> F<S> {
        self.slowness[1].mul_add(length, self.slowness[0]) * length
    }
}

pub struct GasMarch<S: Simd> {
    /// The path length at which each ray's next segment starts, the length of that, and where the ray ends.
    edge: F<S>,
    width: F<S>,
    limit: F<S>,
    is_white: bool,
    pub light: V3<S>,
    pub transmittance: F<S>,
    /// See [`Walked`](super::walk::Walked).
    pub finest_detail: F<S>,
    pub has_met_gas: bool,
}

/// What all the gases do to one segment.
struct Segment<S: Simd> {
    emitted: V3<S>,
    optical_depth: F<S>,
}

impl<S: Simd> Segment<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self { emitted: V3::splat(simd, Vec3A::ZERO), optical_depth: splat(simd, 0.0) }
    }
}

/// Where a gas is sampled, and for how much of the path's parameter.
struct Sample<S: Simd> {
    at: Crossing<S>,
    shift: F<S>,
    delay: F<S>,
    weight: F<S>,
    lanes: Bits,
}

impl<S: Simd> GasMarch<S> {
    #[inline(always)]
    pub fn new(limit: F<S>, is_white: bool) -> Self {
        let zero = splat(limit.simd, 0.0);
        Self {
            edge: zero,
            width: zero,
            limit,
            is_white,
            light: V3::broadcast(zero),
            transmittance: zero + 1.0,
            finest_detail: zero + f32::INFINITY,
            has_met_gas: false,
        }
    }

    /// For rays that have come into another place.
    #[inline(always)]
    pub fn restart(&mut self, length: F<S>, lanes: Bits) {
        let chosen = mask(length.simd, lanes);
        (self.edge, self.width) =
            (chosen.select(length, self.edge), chosen.select(splat(length.simd, 0.0), self.width));
    }

    #[inline(always)]
    pub fn opaque(&self) -> Bits {
        bits(self.transmittance.simd_lt(LEAST_TRANSMITTANCE))
    }

    /// Adds the segments whose middles are on a step.
    #[inline(never)]
    #[simd]
    pub fn follow(&mut self, simd: S, world: &World<'_>, stretch: &Stretch<S>, lanes: Bits) {
        let (curves, cone) = (&stretch.curves, &world.options.cone);
        let (end, per_length) = (curves.travelled + curves.length, curves.length.max(1e-20).recip());
        while !world.is_cancelled() {
            let (half, is_open) =
                (self.width * 0.5, self.edge.simd_lt(self.limit) & mask(simd, lanes & !self.opaque()));
            let middle = self.edge + half;
            let is_due = is_open & middle.simd_le(end);
            if is_due.all_false() {
                return;
            }
            let along = is_due.select(middle - curves.travelled, curves.length);
            let position = curves.position(along * per_length);
            let direction = curves.direction(along * per_length);
            let (mut segment, mut next, mut detail) = (Segment::empty(simd), end + f32::INFINITY, end + f32::INFINITY);
            let mut is_in_gas = 0;
            for gas in &world.medium.gases {
                let [local, heading] = gas.to_local(position, direction);
                let square = local.dot(local);
                let step = gas.step(square.min(gas.radius * gas.radius)) * gas.scale;
                let gap = (square * rsqrt(square.max(1e-30)) - gas.radius) * gas.scale;
                (next, detail) = (next.min(step.max(gap - half)), detail.min(step.max(gap)));
                if (is_due & gap.simd_lt(half)).all_false() {
                    continue;
                }
                // The part of the segment that is in the ball.
                let per_square = heading.dot(heading).recip();
                let nearest = -local.dot(heading) * per_square;
                let reach = (-square + gas.radius * gas.radius).mul_add(per_square, nearest * nearest).max(0.0).sqrt();
                let (first, last) = ((nearest - reach).max(-half), (nearest + reach).min(half));
                let inside = bits(is_due & last.simd_gt(first));
                if inside != 0 {
                    let offset = mask(simd, inside).select((first + last) * 0.5, splat(simd, 0.0));
                    let point = position.add_scaled(direction, offset);
                    let (shift, delay) =
                        (shift_in(world, gas, point, stretch.shift), stretch.delay + stretch.time_of(along + offset));
                    let at = gas.crossing(point, direction);
                    self.add(&mut segment, gas, &Sample { at, shift, delay, weight: last - first, lanes: inside });
                    is_in_gas |= inside;
                }
            }
            if is_in_gas != 0 {
                self.transfer(&segment);
                let by_depth = self.width * MOST_DEPTH * approximate_recip(segment.optical_depth.max(1e-20));
                next = mask(simd, is_in_gas).select(by_depth.max(next * MOST_SHORTENING.recip()).min(next), next);
            }
            let in_pixels = detail * approximate_recip(middle.mul_add(cone.growth, cone.width).max(1e-20));
            self.finest_detail = is_due.select(self.finest_detail.min(in_pixels), self.finest_detail);
            let edge = self.edge + self.width;
            // A shorter segment would be lost in the rounding of the length.
            let width = next.min(self.limit - edge).max_precise(edge.mul_add(1e-6, 1e-12));
            (self.edge, self.width) = (is_due.select(edge, self.edge), is_due.select(width, self.width));
        }
    }

    /// Makes the segments of rays that have `stopped` end where they are, and follows those that were `absorbed` down
    /// to the horizon.
    #[inline(never)]
    #[simd]
    pub fn end_at(
        &mut self,
        simd: S,
        world: &World<'_>,
        packet: &RayPacket<S>,
        delay: F<S>,
        [stopped, absorbed]: [Bits; 2],
    ) {
        let (rays, gases, mut segment) = (&packet.rays, &world.medium.gases, Segment::empty(simd));
        for gas in gases {
            let [local, _] = gas.to_local(rays.position, rays.direction);
            let lanes = stopped & !self.opaque() & bits(local.dot(local).simd_lt(gas.radius * gas.radius));
            if lanes != 0 {
                let (at, shift) =
                    (gas.crossing(rays.position, rays.direction), shift_in(world, gas, rays.position, packet.shift));
                // It is negative if the last segment went too far.
                self.add(&mut segment, gas, &Sample { at, shift, delay, weight: rays.length - self.edge, lanes });
            }
        }
        self.transfer(&segment);
        let holes = gases.iter().enumerate().filter(|(_, gas)| gas.hole.is_some() && absorbed != 0);
        for (index, gas) in holes {
            if !gases[..index].iter().any(|other| other.hole.is_some() && other.center == gas.center) {
                self.plunge(world, gas, packet, delay, absorbed);
            }
        }
    }

    /// Through all the gases that are round the hole of this one.
    #[inline(always)]
    fn plunge(&mut self, world: &World<'_>, first: &PlacedGas, packet: &RayPacket<S>, mut delay: F<S>, lanes: Bits) {
        let (Some((kerr, mass)), rays, simd) = (&first.hole, &packet.rays, delay.simd) else { return };
        let offset = rays.position - V3::splat(simd, first.center);
        let [local, heading] = first.to_local(rays.position, rays.direction);
        let (mut r, shift) = (local.length(), shift_in(world, first, rays.position, packet.shift));
        let is_here = r.simd_gt(1.003 * kerr.horizon() * mass) & r.simd_lt(FURTHEST_CAPTURE * mass);
        let (mut plunge, lanes) =
            (kerr.plunge(offset, rays.direction), lanes & bits(is_here & local.dot(heading).simd_lt(0.0)));
        let gases = world.medium.gases.iter().filter(|gas| gas.hole.is_some() && gas.center == first.center);
        for _ in 0..MOST_PLUNGE_STEPS {
            let open = lanes & bits(plunge.is_outside()) & !self.opaque();
            if open == 0 {
                return;
            }
            let mut step = r;
            for gas in gases.clone() {
                step = step.min(gas.step(r * r));
            }
            let (light, weight) = plunge.step(step / r);
            let (mut segment, half_time) =
                (Segment::empty(simd), light.time_rate * weight * (0.5 * mass * first.scale));
            r = light.r * *mass;
            for gas in gases.clone() {
                let (at, lanes) =
                    (Crossing::near_hole(&light, kerr.reversed_spin(), *mass), open & bits(r.simd_lt(gas.radius)));
                self.add(&mut segment, gas, &Sample { at, shift, delay: delay + half_time, weight, lanes });
            }
            self.transfer(&segment);
            delay = half_time.mul_add(2.0, delay);
        }
    }

    #[inline(always)]
    fn add(&mut self, segment: &mut Segment<S>, gas: &PlacedGas, sample: &Sample<S>) {
        let (simd, Sample { at, shift, delay, weight, lanes }) = (sample.weight.simd, sample);
        let found = gas.volume.model.coefficients(at, *shift, gas.time(*delay), *lanes);
        let weight = (mask(simd, *lanes) & weight.is_finite()).select(*weight, splat(simd, 0.0));
        let color = match self.is_white {
            true => V3::splat(simd, Vec3A::ONE),
            false => BlackBody::hues(found.kelvin) * V3::splat(simd, gas.volume.color),
        };
        segment.emitted = segment.emitted.add_scaled(color, found.emitted * weight);
        segment.optical_depth = found.optical_depth.mul_add(weight, segment.optical_depth);
        self.has_met_gas = true;
    }

    #[inline(always)]
    fn transfer(&mut self, segment: &Segment<S>) {
        let depth = segment.optical_depth.max(-MOST_DEPTH);
        let through = exp(-depth.min(40.0));
        // The share of its own light that leaves it.
        let leaving =
            depth.abs().simd_lt(0.02).select(depth.mul_add(-0.5, 1.0), (-through + 1.0) * approximate_recip(depth));
        let light = self.light.add_scaled(segment.emitted, leaving * self.transmittance);
        self.light = map3!(light, |it| it.max_precise(0.0).min(1e30));
        self.transmittance = (self.transmittance * through).min(1.0);
    }
}

/// The frequency at the eye, over that far from a gas's own hole but as near to the others.
#[inline(always)]
fn shift_in<S: Simd>(world: &World<'_>, gas: &PlacedGas, points: V3<S>, shift: F<S>) -> F<S> {
    shift * world.medium.clocks.lapse(points, gas.hole.as_ref().map(|_| gas.center))
}
