//! Answers the shaders that read the screen or its depths, by following rays on to the opaque surfaces and the sky.
//!
//! Rays are traced for a whole tile at once. So a shader first gets a provisional answer, and is run again once the rays
//! that it asked for have been traced.

use std::array::from_fn;
use std::cell::{Cell, RefCell};

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::Screen;
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_shade::{FilterGuide, Pass, TileShader, filter_windows, interleaved, rotation};
use geodesic_simd::{Bits, LANES, Lanes, Lanes3, V3, bits, each_bit, exp2, mask, splat};
use geodesic_trace::{RayResults, RayStarts, Tracer};

use crate::frame_context::FrameContext;

/// The most times that a lookup's place may depend on an earlier lookup, and the most lookups for one packet.
const MOST_ROUNDS: usize = 3;
const MOST_LOOKUPS: usize = 96;
/// The radius in pixels over which a mip level blurs, over 2 to the power of that level.
const BLUR: f32 = 1.5;
/// A ray starts this many times as far before the surface as it is from the hit, so as not to start under the ground.
const SETBACK: f32 = 8.0;
const DEPTH_SOURCE: u32 = 2;

/// The results of [`Screen::follow_ray`]: colour, distance, normal and roughness.
type RayEnds = [Lanes; 8];

/// A packet's rays, as a shader asked for them: their offset, direction and mip level.
struct Lookup {
    ray: [Lanes; 7],
    lanes: Bits,
    ends: Option<RayEnds>,
}

impl Lookup {
    fn covers(&self, arguments: &[Lanes], lanes: Bits) -> bool {
        let is_same = |(a, b): (&Lanes, &Lanes)| each_bit(lanes).all(|lane| a.0[lane].to_bits() == b.0[lane].to_bits());
        lanes & !self.lanes == 0 && self.ray.iter().zip(arguments).all(is_same)
    }
}

#[derive(Default)]
pub struct ScreenRays {
    lookups: [RefCell<Vec<Lookup>>; LANES],
    /// The ends of the tile's own rays, once a shader has needed more than their distance.
    own: Option<[RayEnds; LANES]>,
    tracer: Tracer,
    shader: TileShader,
}

/// One run of the shaders on one layer of blended surfaces.
struct Round<'a> {
    rays: &'a ScreenRays,
    layer: &'a [RayResults; LANES],
    ends: &'a [RayResults; LANES],
    is_last: bool,
    wants_own: Cell<bool>,
    wants_others: Cell<bool>,
}

impl Screen for Round<'_> {
    fn follow_ray(&self, packet: usize, arguments: &[Lanes], lanes: Bits, results: &mut [Lanes]) {
        let is_zero = |word: &Lanes| each_bit(lanes).all(|lane| word.0[lane] == 0.0);
        if !arguments[..3].iter().all(is_zero) || !is_zero(&arguments[6]) {
            let lookups = &mut *self.rays.lookups[packet].borrow_mut();
            match lookups.iter().find(|it| it.covers(arguments, lanes)) {
                Some(Lookup { ends: Some(ends), .. }) => return results.copy_from_slice(ends),
                Some(_) => {}
                None if self.is_last || lookups.len() >= MOST_LOOKUPS => {}
                None => {
                    lookups.push(Lookup { ray: from_fn(|word| arguments[word]), lanes, ends: None });
                    self.wants_others.set(true);
                }
            }
            if self.wants_others.get() && !self.is_last && lookups.len() < MOST_LOOKUPS {
                return results[3] = Lanes([f32::INFINITY; LANES]);
            }
        }
        match &self.rays.own {
            Some(own) => results.copy_from_slice(&own[packet]),
            None if each_bit(lanes).all(|lane| arguments[7].0[lane].to_bits() == DEPTH_SOURCE) => {}
            None => self.wants_own.set(true),
        }
        let (end, hit) = (&self.ends[packet], &self.layer[packet]);
        let reach = |lane: usize| {
            if end.statuses.escaped >> lane & 1 != 0 { f32::INFINITY } else { end.length.0[lane] - hit.length.0[lane] }
        };
        results[3] = Lanes(from_fn(reach));
    }

    fn is_waiting(&self) -> bool {
        self.wants_own.get() || self.wants_others.get()
    }
}

impl ScreenRays {
    pub fn begin_tile(&mut self) {
        self.own = None;
    }

    /// Calls `prepare`, which runs the shaders of `layer`, until they have had all their answers.
    #[inline(never)]
    #[simd]
    pub fn answer<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        pass: &Pass<'_>,
        layer: &[RayResults; LANES],
        prepare: &mut dyn FnMut(&Pass<'_>),
    ) {
        let Some(ends) = pass.ends else { return prepare(pass) };
        let opaque = &Pass { ends: None, follows_mirrors: false, ..*pass };
        self.lookups.iter_mut().for_each(|lookups| lookups.get_mut().clear());
        for count in 0.. {
            let (wants_own, wants_others) = Default::default();
            let round = Round { rays: self, layer, ends, is_last: count >= MOST_ROUNDS, wants_own, wants_others };
            prepare(&Pass { screen: Some(&round), ..*pass });
            if !round.is_waiting() {
                return;
            }
            if round.wants_own.get() {
                let rays = from_fn(|packet| {
                    ends[packet].statuses.hit | ends[packet].statuses.escaped | ends[packet].statuses.absorbed
                });
                self.own = Some(shade_ends(
                    simd,
                    frame,
                    opaque,
                    (ends, &rays),
                    (&mut self.shader, &mut self.tracer.tile.caster),
                ));
            }
            while self.trace_next(simd, frame, opaque, layer) {}
        }
    }

    /// Traces one waiting lookup of each packet. Returns whether there was any.
    #[simd]
    fn trace_next<S: Simd>(
        &mut self,
        simd: S,
        frame: &FrameContext<'_>,
        pass: &Pass<'_>,
        layer: &[RayResults; LANES],
    ) -> bool {
        let mut waiting =
            self.lookups.each_mut().map(|lookups| lookups.get_mut().iter_mut().find(|it| it.ends.is_none()));
        let (mut starts, mut setbacks, mut guides) =
            ([RayStarts::default(); LANES], [Lanes::default(); LANES], [FilterGuide::default(); LANES]);
        let (mut rays, mut blurred, cone) = ([0; LANES], [0; LANES], &frame.worlds[0].options.cone);
        let pattern = interleaved().get(simd).transformed(&rotation(pass.sample));
        for (packet, lookup) in waiting.iter().enumerate().filter_map(|(packet, it)| Some((packet, it.as_ref()?))) {
            let ([x, y, z, u, v, w, level], hit) = (lookup.ray, &layer[packet]);
            let (direction, length) = (Lanes3([u, v, w]).get(simd), hit.length.get(simd));
            let jitter = pattern.add_scaled(direction, -pattern.dot(direction))
                * (exp2(level.get(simd) * 2.0) - 1.0).max(0.0).sqrt();
            let offset = Lanes3([x, y, z]).get(simd).add_scaled(jitter, length.mul_add(cone.growth, cone.width) * BLUR);
            let direction = direction.add_scaled(jitter, splat(simd, cone.growth * BLUR)).normalize();
            let setback = (offset.length() * SETBACK).min(length * 0.9);
            let origin = (hit.vector.get(simd) + offset).add_scaled(direction, -setback);
            starts[packet] =
                RayStarts { origins: Lanes3::of(origin), directions: Lanes3::of(direction), worlds: hit.scene_id };
            setbacks[packet].set(setback);
            guides[packet] = FilterGuide { position: hit.vector, normal: hit.footprint.heading };
            rays[packet] = lookup.lanes & bits((origin.dot(origin) + direction.dot(direction)).simd_lt(1e18));
            blurred[packet] = rays[packet] & bits(level.get(simd).simd_gt(0.0));
        }
        if waiting.iter().all(Option::is_none) {
            return false;
        }
        self.tracer.trace_secondary(&frame.worlds, &starts, &rays);
        let (tile, mut reaches) = (&mut self.tracer.tile, [Lanes::default(); LANES]);
        for (packet, results) in tile.results.iter_mut().enumerate() {
            let reach = results.length.get(simd) - setbacks[packet].get(simd);
            reaches[packet].set(mask(simd, results.statuses.escaped).select(splat(simd, f32::INFINITY), reach));
            results.length.set(layer[packet].length.get(simd) + reach);
        }
        let mut ends = shade_ends(simd, frame, pass, (&tile.results, &rays), (&mut self.shader, &mut tile.caster));
        let mut colors = ends.each_ref().map(|[red, green, blue, ..]| Lanes3([*red, *green, *blue]));
        if packets_of(&blurred) != 0 {
            filter_windows(simd.level(), &guides, &blurred, &mut colors);
        }
        for (packet, lookup) in waiting.iter_mut().enumerate().filter_map(|(packet, it)| Some((packet, it.as_mut()?))) {
            ends[packet][..3].copy_from_slice(&colors[packet].0);
            ends[packet][3] = reaches[packet];
            lookup.ends = Some(ends[packet]);
        }
        true
    }
}

/// All but their distances.
#[simd]
fn shade_ends<S: Simd>(
    simd: S,
    frame: &FrameContext<'_>,
    pass: &Pass<'_>,
    (results, rays): (&[RayResults; LANES], &RaySet),
    (shader, caster): (&mut TileShader, &mut RayCaster),
) -> [RayEnds; LANES] {
    let mut ends = [RayEnds::default(); LANES];
    for (context, here) in frame.by_world(results, rays) {
        shader.prepare(&context, pass, results, &here, caster);
        for packet in each_bit(packets_of(&here)) {
            let [red, green, blue, _] = shader.values(simd, &context, pass, &results[packet], packet);
            let ((normal, roughness), hit) =
                (shader.normals_and_roughness(packet), mask(simd, results[packet].statuses.hit));
            let zero = splat(simd, 0.0);
            let V3 { x, y, z } = V3::select(hit, normal.get(simd), V3::broadcast(zero));
            for (end, word) in
                ends[packet].iter_mut().zip([red, green, blue, zero, x, y, z, hit.select(roughness.get(simd), zero)])
            {
                end.set_where(mask(simd, here[packet]), word);
            }
        }
    }
    ends
}
