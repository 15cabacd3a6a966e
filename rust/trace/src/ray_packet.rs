//! A packet of sixteen rays: how they start, and how they pass from world to world.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::{Approach, MAX_CROSSINGS};
use geodesic_scene::RayStart;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, splat};
use glam::{Vec2, Vec3A};

use crate::ray_batch::{GridRays, RayGrid, RayStarts};
use crate::rays::Rays;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct RayPacket<S: Simd> {
    pub rays: Rays<S>,
    /// The frequency at the eye, over that far from the holes of the ray's present world.
    pub shift: F<S>,
    pub steps: F<S>,
    /// Scene ids, and the wormholes passed.
    pub scene_id: [u8; LANES],
    pub crossings: [u8; LANES],
}

/// A [`RayPacket`] in memory.
#[derive(Clone, Copy, Default)]
pub struct StoredPacket {
    position: Lanes3,
    direction: Lanes3,
    length: Lanes,
    shift: Lanes,
    steps: Lanes,
    scene_id: [u8; LANES],
    crossings: [u8; LANES],
}

#[inline(always)]
pub fn lanes_in(ids: &[u8; LANES], scene_id: u8) -> Bits {
    ids.iter().enumerate().fold(0, |lanes, (lane, &id)| lanes | Bits::from(id == scene_id) << lane)
}

impl<S: Simd> RayPacket<S> {
    /// A grid's rays at `places` round `middle`, and those of them that cannot start.
    #[inline(always)]
    pub fn from_grid(
        simd: S,
        worlds: &[World<'_>],
        grid: &dyn RayGrid,
        middle: Vec2,
        places: &[Lanes; 2],
    ) -> (Self, Bits) {
        Self::from_grid_rays(simd, worlds, grid, &grid.rays(middle, places))
    }

    /// The same for rays that the grid has given.
    #[inline(always)]
    pub fn from_grid_rays(simd: S, worlds: &[World<'_>], grid: &dyn RayGrid, given: &GridRays) -> (Self, Bits) {
        let (rays, lapse) = (Rays::new(given.origins.get(simd), given.directions.get(simd)), grid.common_lapse());
        let shift = given.shift.get(simd) * lapse.unwrap_or(1.0).recip();
        let mut ray_packet = Self { rays, shift, steps: splat(simd, 0.0), scene_id: [0; LANES], crossings: [0; LANES] };
        let blocked = if lapse.is_some() { 0 } else { start_rays(simd, &mut ray_packet, worlds, ALL, grid.approach()) };
        (ray_packet, blocked)
    }

    /// Some of these rays, and those of them that cannot start, as those cannot that are not finite or in no world.
    #[inline(always)]
    pub fn from_starts(simd: S, worlds: &[World<'_>], starts: &RayStarts, lanes: Bits) -> (Self, Bits) {
        let (origins, directions) = (starts.origins.get(simd), starts.directions.get(simd));
        let mut usable =
            lanes & bits(origins.dot(origins).is_finite() & (directions.dot(directions) - 1.0).abs().simd_lt(1e-3));
        each_bit(usable)
            .for_each(|lane| usable ^= Bits::from(usize::from(starts.worlds[lane]) >= worlds.len()) << lane);
        let (chosen, any) = (mask(simd, usable), V3::splat(simd, Vec3A::X));
        let rays = Rays::new(V3::select(chosen, origins, any), V3::select(chosen, directions, any));
        let scene_id = std::array::from_fn(|lane| if usable & 1 << lane != 0 { starts.worlds[lane] } else { 0 });
        let mut ray_packet =
            Self { rays, shift: splat(simd, 1.0), steps: splat(simd, 0.0), scene_id, crossings: [0; LANES] };
        let blocked = start_rays(simd, &mut ray_packet, worlds, usable, Approach::default());
        (ray_packet, blocked | lanes & !usable)
    }

    /// Takes rays through a wormhole of their world, and returns those that it does not let through.
    #[inline(always)]
    pub fn cross(&mut self, worlds: &[World<'_>], lanes: Bits, wormhole: usize) -> Bits {
        cross(self.shift.simd, self, worlds, lanes, wormhole)
    }
}

/// Starts rays that may be in a throat or near a hole. Returns those that cannot start.
#[simd]
fn start_rays<S: Simd>(
    simd: S,
    ray_packet: &mut RayPacket<S>,
    worlds: &[World<'_>],
    lanes: Bits,
    approach: Approach,
) -> Bits {
    let mut blocked = 0;
    for lane in each_bit(lanes) {
        let world = &worlds[usize::from(ray_packet.scene_id[lane])];
        let (mut origin, direction) =
            (world.to_absolute(ray_packet.rays.position.lane(lane)), ray_packet.rays.direction.lane(lane));
        let start_of_ray = world.scene.ray_start(origin, direction.as_dvec3(), approach);
        if let RayStart::From(start) = start_of_ray {
            origin = start;
            ray_packet.rays.relocate(lane, world.to_relative(start), direction);
        }
        ray_packet.shift[lane] *= world.scene.lapse_at(origin).max(1e-9).recip() as f32;
        blocked |= match start_of_ray {
            RayStart::From(_) => 0,
            RayStart::Through(wormhole) => cross(simd, ray_packet, worlds, 1 << lane, wormhole),
            RayStart::Never => 1 << lane,
        };
    }
    blocked
}

#[simd]
fn cross<S: Simd>(_simd: S, ray_packet: &mut RayPacket<S>, worlds: &[World<'_>], lanes: Bits, wormhole: usize) -> Bits {
    let from = &worlds[usize::from(ray_packet.scene_id[lanes.trailing_zeros() as usize])];
    let Some((id, mouth_pair)) = from.scene.wormholes[wormhole].mouth_pair() else { return lanes };
    let (to, mut blocked) = (&worlds[id.0 as usize], 0);
    for lane in each_bit(lanes) {
        if u32::from(ray_packet.crossings[lane]) == MAX_CROSSINGS {
            blocked |= 1 << lane;
            continue;
        }
        let entry = from.to_absolute(ray_packet.rays.position.lane(lane));
        let (exit, direction) = mouth_pair.ray(entry, ray_packet.rays.direction.lane(lane).as_dvec3());
        ray_packet.rays.relocate(lane, to.to_relative(exit), direction.as_vec3a());
        if from.options.tracks_shift {
            ray_packet.shift[lane] *= (from.scene.lapse_at(entry) / to.scene.lapse_at(exit).max(1e-9)) as f32;
        }
        (ray_packet.scene_id[lane], ray_packet.crossings[lane]) = (id.0 as u8, ray_packet.crossings[lane] + 1);
    }
    blocked
}

impl StoredPacket {
    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, lanes: Bits, ray_packet: &RayPacket<S>) {
        let chosen = mask(ray_packet.shift.simd, lanes);
        self.position.set_where(chosen, ray_packet.rays.position);
        self.direction.set_where(chosen, ray_packet.rays.direction);
        self.length.set_where(chosen, ray_packet.rays.length);
        self.shift.set_where(chosen, ray_packet.shift);
        self.steps.set_where(chosen, ray_packet.steps);
        for lane in each_bit(lanes) {
            (self.scene_id[lane], self.crossings[lane]) = (ray_packet.scene_id[lane], ray_packet.crossings[lane]);
        }
    }

    /// The lanes that are not `live` hold a live ray, so that nothing left from another tile can slow or change them.
    #[inline(always)]
    pub fn resume<S: Simd>(&self, simd: S, live: Bits) -> RayPacket<S> {
        let (chosen, first) = (mask(simd, live), live.trailing_zeros() as usize);
        let mut rays = Rays::new(
            V3::select(chosen, self.position.get(simd), V3::splat(simd, self.position.lane(first))),
            V3::select(chosen, self.direction.get(simd), V3::splat(simd, self.direction.lane(first))),
        );
        rays.length = chosen.select(self.length.get(simd), splat(simd, self.length.0[first]));
        RayPacket {
            rays,
            shift: self.shift.get(simd),
            steps: self.steps.get(simd),
            scene_id: self.scene_id,
            crossings: self.crossings,
        }
    }
}
