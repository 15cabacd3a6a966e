//! Sixteen rays on their way: how they leave the camera, and how they pass from world to world.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{Departure, MAX_CROSSINGS};
use glam::Vec2;

use super::layout::Layout;
use crate::lanes::{Bits, F, LANES, Lanes, Lanes3, V3, each, mask, splat};
use crate::stage::Stage;
use crate::transport::Rays;

#[derive(Clone, Copy)]
pub struct Flight<S: Simd> {
    pub rays: Rays<S>,
    /// The frequency at the eye, over that far from the holes of the ray's present world.
    pub shift: F<S>,
    pub steps: F<S>,
    /// Scene ids, and the wormholes passed.
    pub world: [u8; LANES],
    pub crossings: [u8; LANES],
}

/// A [`Flight`] at rest.
#[derive(Clone, Copy, Default)]
pub struct Parked {
    position: Lanes3,
    direction: Lanes3,
    length: Lanes,
    shift: Lanes,
    steps: Lanes,
    world: [u8; LANES],
    crossings: [u8; LANES],
}

#[inline(always)]
pub fn lanes_in(worlds: &[u8; LANES], world: u8) -> Bits {
    worlds.iter().enumerate().fold(0, |lanes, (lane, &id)| lanes | Bits::from(id == world) << lane)
}

impl<S: Simd> Flight<S> {
    /// The rays at a layout's places round a point of the film, and those of them that cannot start.
    #[inline(always)]
    pub fn launch(simd: S, stages: &[Stage<'_>], middle: Vec2, layout: &Layout) -> (Self, Bits) {
        let places = [layout.places[0].get(simd), layout.places[1].get(simd)];
        let [origins, directions] = stages[0].lens.rays(middle, places);
        let rays = Rays::new(origins, directions);
        let shift = splat(simd, stages[0].common_lapse.unwrap_or(1.0).recip());
        let mut flight = Self { rays, shift, steps: splat(simd, 0.0), world: [0; LANES], crossings: [0; LANES] };
        let stuck = if stages[0].common_lapse.is_some() { 0 } else { depart(simd, &mut flight, stages) };
        (flight, stuck)
    }

    /// Takes rays through a wormhole of their world, and returns those that it does not let through.
    #[inline(always)]
    pub fn cross(&mut self, stages: &[Stage<'_>], lanes: Bits, wormhole: usize) -> Bits {
        cross(self.shift.simd, self, stages, lanes, wormhole)
    }
}

#[simd]
fn depart<S: Simd>(simd: S, flight: &mut Flight<S>, stages: &[Stage<'_>]) -> Bits {
    let (stage, mut stuck) = (&stages[0], 0);
    for lane in 0..LANES {
        let (mut origin, direction) =
            (stage.to_world(flight.rays.position.lane(lane)), flight.rays.direction.lane(lane));
        let departure = stage.scene.departure(origin, direction.as_dvec3(), stage.camera.divide);
        if let Departure::From(start) = departure {
            origin = start;
            flight.rays.relocate(lane, stage.to_stage(start), direction);
        }
        flight.shift[lane] = stage.scene.lapse_at(origin).max(1e-9).recip() as f32;
        stuck |= match departure {
            Departure::From(_) => 0,
            Departure::Through(wormhole) => cross(simd, flight, stages, 1 << lane, wormhole),
            Departure::Never => 1 << lane,
        };
    }
    stuck
}

#[simd]
fn cross<S: Simd>(_simd: S, flight: &mut Flight<S>, stages: &[Stage<'_>], lanes: Bits, wormhole: usize) -> Bits {
    let from = &stages[usize::from(flight.world[lanes.trailing_zeros() as usize])];
    let Some((id, passage)) = from.scene.wormholes[wormhole].passage() else { return lanes };
    let (to, mut stuck) = (&stages[id.0 as usize], 0);
    for lane in each(lanes) {
        if u32::from(flight.crossings[lane]) == MAX_CROSSINGS {
            stuck |= 1 << lane;
            continue;
        }
        let entry = from.to_world(flight.rays.position.lane(lane));
        let (exit, direction) = passage.ray(entry, flight.rays.direction.lane(lane).as_dvec3());
        flight.rays.relocate(lane, to.to_stage(exit), direction.as_vec3a());
        if from.tracks_shift {
            flight.shift[lane] *= (from.scene.lapse_at(entry) / to.scene.lapse_at(exit).max(1e-9)) as f32;
        }
        (flight.world[lane], flight.crossings[lane]) = (id.0 as u8, flight.crossings[lane] + 1);
    }
    stuck
}

impl Parked {
    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, lanes: Bits, flight: &Flight<S>) {
        let chosen = mask(flight.shift.simd, lanes);
        self.position.set_where(chosen, flight.rays.position);
        self.direction.set_where(chosen, flight.rays.direction);
        self.length.set_where(chosen, flight.rays.length);
        self.shift.set_where(chosen, flight.shift);
        self.steps.set_where(chosen, flight.steps);
        for lane in each(lanes) {
            (self.world[lane], self.crossings[lane]) = (flight.world[lane], flight.crossings[lane]);
        }
    }

    /// The lanes that are not `live` hold a live ray, so that nothing left from another tile can slow or sway them.
    #[inline(always)]
    pub fn resume<S: Simd>(&self, simd: S, live: Bits) -> Flight<S> {
        let (chosen, first) = (mask(simd, live), live.trailing_zeros() as usize);
        let mut rays = Rays::new(
            V3::select(chosen, self.position.get(simd), V3::splat(simd, self.position.lane(first))),
            V3::select(chosen, self.direction.get(simd), V3::splat(simd, self.direction.lane(first))),
        );
        rays.length = chosen.select(self.length.get(simd), splat(simd, self.length.0[first]));
        Flight {
            rays,
            shift: self.shift.get(simd),
            steps: self.steps.get(simd),
            world: self.world,
            crossings: self.crossings,
        }
    }
}
