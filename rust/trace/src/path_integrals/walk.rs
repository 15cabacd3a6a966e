//! Follows sixteen rays to given lengths, and sums along each step.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, bits, first_lane, mask, splat};
use glam::Vec2;

use super::gas_march::{GasMarch, Stretch};
use super::sums::{GasOutput, Integrands, PathIntegrals};
use crate::ray_batch::RayGrid;
use crate::ray_packet::{RayPacket, lanes_in};
use crate::rays::Rays;
use crate::step::{ActiveFields, Scope, advance};
use crate::step_curve::StepCurves;
use crate::world::World;

/// The two nodes of Gauss–Legendre quadrature, from the middle of a step.
const NODE: f32 = 0.288_675_13;

pub struct Start<S: Simd> {
    pub packet: RayPacket<S>,
    pub open: Bits,
    /// The time that light takes from their origins to the eye.
    pub delay: F<S>,
}

impl<S: Simd> Start<S> {
    #[inline(always)]
    pub fn of_grid(simd: S, worlds: &[World<'_>], grid: &dyn RayGrid, middle: Vec2, places: &[Lanes; 2]) -> Self {
        let given = grid.rays(middle, places);
        let (packet, blocked) = RayPacket::from_grid_rays(simd, worlds, grid, &given);
        Self { packet, open: !blocked, delay: given.delay.get(simd) }
    }
}

#[derive(Clone, Copy)]
pub struct Walked {
    pub sums: PathIntegrals,
    /// The width in pixels of the finest thing that the gas near these rays may hold.
    pub finest_detail: f32,
    pub has_met_gas: bool,
    pub absorbed: Bits,
}

#[inline(never)]
#[simd]
pub fn walk<S: Simd>(
    simd: S,
    worlds: &[World<'_>],
    active: &mut ActiveFields,
    (integrands, lead): (Integrands, f32),
    Start { mut packet, mut open, delay: mut time }: Start<S>,
    limit: &Lanes,
) -> Walked {
    let (limit, zero, wants_time) = (limit.get(simd), splat(simd, 0.0), integrands.time.is_some());
    let is_animated = worlds.iter().flat_map(|it| &it.medium.gases).any(|gas| gas.volume.model.reads_time());
    let keeps_time = wants_time || (is_animated && integrands.gas.is_some());
    let mut march = GasMarch::new(limit, integrands.gas == Some(GasOutput::Intensity));
    let (mut last_world, mut steps, mut absorbed) = (None, 0.0, 0);
    while open != 0 {
        let scene_id = packet.scene_id[first_lane(open)];
        let (world, live) = (&worlds[usize::from(scene_id)], open & lanes_in(&packet.scene_id, scene_id));
        if last_world.replace(scene_id) != Some(scene_id) {
            active.clear();
            steps = 0.0;
        }
        let (medium, before) = (world.medium, packet.rays);
        let ended =
            advance(simd, world.scene, medium, active, &mut packet.rays, live, Scope::Anywhere).unwrap_or_default();
        let is_sound = bits((packet.rays.position.dot(packet.rays.direction) + packet.rays.length).is_finite());
        let (moved, escaped) = (live & is_sound & !ended.all(), live & is_sound & ended.escaped);
        let after = if escaped == 0 { packet.rays } else { straight_on(world, &packet.rays, escaped, limit) };
        let has_gas = integrands.gas.is_some() && world.has_gas();
        if moved | escaped != 0 {
            let curves = StepCurves::between(&before, &after);
            let mut stretch = Stretch { curves, shift: packet.shift, delay: time - lead, slowness: [zero; 2] };
            if keeps_time {
                let length = after.length.min(limit) - before.length;
                stretch.slowness = slowness(world, &stretch.curves, length, moved | escaped);
                time = mask(simd, moved | escaped).select(time + stretch.time_of(length), time);
            }
            if has_gas {
                march.follow(simd, world, &stretch, moved | escaped);
            }
        }
        absorbed |= live & ended.absorbed;
        let stopped = live & is_sound & (ended.absorbed | ended.crossing);
        if stopped != 0 && has_gas {
            march.end_at(simd, world, &packet, time - lead, [stopped, stopped & ended.absorbed]);
        }
        open &=
            is_sound & !(ended.escaped | ended.absorbed | ended.exhausted) & bits(packet.rays.length.simd_lt(limit));
        if medium.has_refraction {
            active.refract(medium, &before, &mut packet.rays, moved);
        }
        if ended.crossing != 0 {
            open &= !packet.cross(worlds, ended.crossing, ended.wormhole);
            march.restart(packet.rays.length, ended.crossing);
            last_world = None;
        }
        if !wants_time {
            open &= !(march.opaque() | live & has_left_gas(world, &packet.rays));
        }
        steps += 1.0;
        if steps >= medium.accuracy.budget || world.is_cancelled() {
            open &= !live;
        }
    }
    let (light, transmittance) = (Lanes3::of(march.light), Lanes::of(march.transmittance));
    let time = Lanes::of(if wants_time { time.is_finite().select(time, zero) } else { zero });
    Walked {
        sums: PathIntegrals { light, transmittance, time },
        finest_detail: march.finest_detail.reduce_min(),
        has_met_gas: march.has_met_gas,
        absorbed,
    }
}

/// Escaped rays go on to their limits, or else past all the gas.
#[inline(always)]
fn straight_on<S: Simd>(world: &World<'_>, rays: &Rays<S>, escaped: Bits, limit: F<S>) -> Rays<S> {
    let (simd, mut after) = (limit.simd, *rays);
    let mut past = splat(simd, 1e-6);
    for gas in &world.medium.gases {
        past = past.max((V3::splat(simd, gas.center) - rays.position).dot(rays.direction) + 1.5 * gas.reach);
    }
    let length = mask(simd, escaped).select(limit.is_finite().select(limit - rays.length, past), splat(simd, 0.0));
    (after.position, after.length) = (rays.position.add_scaled(rays.direction, length), rays.length + length);
    after
}

/// For [`Stretch::slowness`], over the first `length` of a step.
#[inline(always)]
fn slowness<S: Simd>(world: &World<'_>, curves: &StepCurves<S>, length: F<S>, lanes: Bits) -> [F<S>; 2] {
    let (share, mut values) = (length / curves.length.max(1e-20), [length; 2]);
    for (value, node) in values.iter_mut().zip([0.5 - NODE, 0.5 + NODE]) {
        let (position, direction) = (curves.position(share * node), curves.direction(share * node));
        let found = world.medium.clocks.slowness(world.scene, position, direction, lanes);
        *value = found.is_finite().select(found, splat(length.simd, 1.0));
    }
    let rise = (values[1] - values[0]) * (0.25 / NODE);
    [(values[0] + values[1]).mul_add(0.5, -rise), rise / length.max(1e-20)]
}

/// The rays that cannot come back to any gas: it is all round the one hole, and they are leaving that.
#[inline(always)]
fn has_left_gas<S: Simd>(world: &World<'_>, rays: &Rays<S>) -> Bits {
    let [source] = &world.medium.sources[..] else { return 0 };
    let mut radius = 0.0f32;
    for gas in &world.medium.gases {
        let Some((_, mass)) = gas.hole.as_ref().filter(|_| gas.center == source.center) else { return 0 };
        // No light turns back that is leaving from further out than this.
        radius = radius.max(1.2 * gas.reach).max(4.0 * mass * source.stretch.1);
    }
    let offset = rays.position - V3::splat(rays.length.simd, source.center);
    let is_leaving = offset.dot(rays.direction).simd_gt(0.0) & offset.dot(offset).simd_gt(radius * radius);
    if radius > 0.0 { bits(is_leaving) } else { 0 }
}
