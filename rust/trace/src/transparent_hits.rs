//! The blended surfaces that a tile's rays have passed, and their order along each ray.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use geodesic_scene::{Coverage, RANKS_PER_PRIORITY};

use super::Endings;
use super::flight::Flight;
use crate::intersect::{Caster, RaySet, interpolate};
use crate::lanes::{Bits, F, LANES, Lanes, bits, each, first, mask};
use crate::stage::Stage;

/// The most meetings of a packet with a triangle that a tile keeps.
const MOST: usize = 16384;

/// Hits that are closer than this share of their path's length lie in one place.
const SAME_PLACE: f32 = 3e-5;

#[derive(Default)]
pub struct Veils {
    /// Each holds one packet's hits on one triangle, with that packet and the material's rank.
    met: Vec<(usize, i32, Endings)>,
    /// One of those has a render priority or a sorting offset.
    is_resorted: bool,
    /// Ray by ray, from front to back. `next` holds where each ray's remaining ones start and end.
    order: Vec<Passage>,
    next: Vec<(usize, usize)>,
    /// If so, one for each of `met` that a ray still passes.
    keys: Vec<Option<SortKey>>,
}

/// What Godot sorts a transparent surface by.
struct SortKey {
    world: u8,
    priority: i32,
    offset: f32,
    depth: f32,
    /// It hides what lies behind it, whenever that is drawn.
    writes_depth: bool,
}

impl SortKey {
    fn of(stages: &[Stage<'_>], rank: i32, endings: &Endings, lane: usize) -> Self {
        let (world, instance) = (endings.world[lane], endings.hits.instance[lane] as usize);
        let Stage { scene, camera, .. } = &stages[usize::from(world)];
        let coverage = scene.material_of(instance, endings.hits.triangle[lane]).coverage;
        Self {
            world,
            priority: rank.div_euclid(RANKS_PER_PRIORITY),
            offset: scene.sorting_of(instance).offset,
            depth: scene.sorting_depth(instance, camera),
            writes_depth: !matches!(coverage, Coverage::Blended { shadow_from: None, .. }),
        }
    }

    /// Whether a priority or an offset puts it in front of another. Without those, the order along the ray holds.
    fn overtakes(&self, other: &Self) -> bool {
        let is_nearer = self.offset != other.offset && self.depth < other.depth;
        self.world == other.world && (self.priority > other.priority || (self.priority == other.priority && is_nearer))
    }
}

#[derive(Clone, Copy)]
struct Passage {
    ray: u8,
    length: f32,
    /// Into `met`.
    index: u32,
}

impl Veils {
    pub fn is_empty(&self) -> bool {
        self.met.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.met.clear();
        self.is_resorted = false;
    }

    /// Takes what a cast has found. `weights` are a bundle's, if the flight is one.
    #[simd]
    pub(super) fn take<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        caster: &mut Caster,
        flight: &Flight<S>,
        weights: Option<&[[Lanes; 9]; LANES]>,
    ) {
        for veil in caster.veils.drain(..).take(MOST - self.met.len()) {
            let (chords, hits, lane) = (&caster.chords[veil.packet], &veil.hits, first(veil.rays));
            let mut endings = Endings::default();
            endings.record_hits(veil.rays, chords, hits, flight.steps);
            let footprint = chords.footprint(hits.t.get(simd), caster.peers[veil.packet], &stage.cone);
            endings.footprint.set_where(mask(simd, veil.rays), &footprint);
            let shift = match weights {
                Some(weights) => interpolate(simd, &weights[veil.packet], &flight.shift),
                None => flight.shift,
            };
            endings.record_world(veil.rays, stage.scene.scene_id.0 as u8, shift);
            let instance = hits.instance[lane] as usize;
            let rank = stage.scene.material_of(instance, hits.triangle[lane]).rank;
            self.is_resorted |=
                rank.div_euclid(RANKS_PER_PRIORITY) != 0 || stage.scene.sorting_of(instance).offset != 0.0;
            self.met.push((veil.packet, rank, endings));
        }
    }

    /// For rays that leave their chord at these path lengths.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&mut self, packet: usize, rays: Bits, length: F<S>) {
        for (_, _, endings) in self.met.iter_mut().filter(|(of, ..)| *of == packet) {
            endings.outcomes.hit &= !(rays & bits(endings.length.get(length.simd).simd_gt(length)));
        }
    }

    /// Puts in order those that lie between `starts`, if given, and where their rays ended.
    pub fn sort(&mut self, stages: &[Stage<'_>], ends: &[Endings; LANES], starts: Option<&[Lanes; LANES]>) {
        let Self { met, is_resorted, order, next, keys } = self;
        order.clear();
        for (index, &(packet, _, ref endings)) in (0..).zip(met.iter()) {
            for lane in each(endings.outcomes.hit) {
                let (length, end) = (endings.length.0[lane], &ends[packet]);
                let is_hidden = end.outcomes.hit & 1 << lane != 0 && length > end.length.0[lane] * (1.0 + SAME_PLACE);
                if !is_hidden && starts.is_none_or(|starts| length >= starts[packet].0[lane]) {
                    order.push(Passage { ray: (packet * LANES + lane) as u8, length, index });
                }
            }
        }
        order.sort_unstable_by_key(|it| (it.ray, it.length.max(0.0).to_bits(), it.index));

        let is_same_place =
            |a: &Passage, b: &Passage| a.ray == b.ray && (b.length - a.length).abs() <= SAME_PLACE * b.length;
        let identity = |it: &Passage| {
            let ((_, rank, Endings { hits, .. }), lane) = (&met[it.index as usize], usize::from(it.ray) % LANES);
            let (second, third) = (hits.weights[0].0[lane], hits.weights[1].0[lane]);
            (*rank, hits.instance[lane], hits.triangle[lane], second.min(third).min(1.0 - second - third) < 1e-5)
        };
        // What Godot draws later is in front.
        for stack in order.chunk_by_mut(is_same_place) {
            stack.sort_unstable_by_key(|it| std::cmp::Reverse(identity(it)));
        }
        // Chords overlap, and two triangles both hold the edge that they share.
        order.dedup_by(|b, a| {
            let ((_, instance, triangle, is_on_edge), other) = (identity(a), identity(b));
            is_same_place(a, b) && instance == other.1 && (triangle == other.2 || (is_on_edge && other.3))
        });

        if *is_resorted {
            keys.clear();
            keys.extend(met.iter().map(|(_, rank, endings)| {
                each(endings.outcomes.hit).next().map(|lane| SortKey::of(stages, *rank, endings, lane))
            }));
            let overtakes =
                |far: &Passage, near: &Passage| match (&keys[far.index as usize], &keys[near.index as usize]) {
                    (Some(key), Some(other)) => {
                        key.overtakes(other) && (!other.writes_depth || is_same_place(near, far))
                    }
                    _ => false,
                };
            // By insertion, since this is no total order.
            for run in order.chunk_by_mut(|a, b| a.ray == b.ray) {
                for last in 1..run.len() {
                    let passed = run[..last].iter().rev().take_while(|near| overtakes(&run[last], near)).count();
                    run[last - passed..=last].rotate_right(1);
                }
            }
        }

        next.clear();
        for run in order.chunk_by(|a, b| a.ray == b.ray) {
            let start = next.last().map_or(0, |(_, end)| *end);
            next.push((start, start + run.len()));
        }
    }

    /// Fills `layer` with the next one on each of `rays`, and returns the rays that had one.
    #[simd]
    pub fn peel<S: Simd>(&mut self, simd: S, rays: &RaySet, layer: &mut [Endings; LANES]) -> RaySet {
        layer.iter_mut().for_each(Endings::clear);
        let mut found = [0; LANES];
        // Neighbours mostly pass the same triangle, and are copied together.
        let mut batch: Option<(u32, Bits)> = None;
        for (start, _) in self.next.iter_mut().filter(|(start, end)| start < end) {
            let Passage { ray, index, .. } = self.order[*start];
            let (packet, lane) = (usize::from(ray) / LANES, 1 << (usize::from(ray) % LANES));
            *start += 1;
            if rays[packet] & lane == 0 {
                continue;
            }
            found[packet] |= lane;
            match &mut batch {
                Some((known, lanes)) if *known == index => *lanes |= lane,
                _ => copy(simd, &self.met, batch.replace((index, lane)), layer),
            }
        }
        copy(simd, &self.met, batch, layer);
        found
    }
}

#[inline(always)]
fn copy<S: Simd>(simd: S, met: &[(usize, i32, Endings)], batch: Option<(u32, Bits)>, layer: &mut [Endings; LANES]) {
    if let Some((index, lanes)) = batch {
        let (packet, _, endings) = &met[index as usize];
        layer[*packet].take_hits(simd, lanes, endings);
    }
}
