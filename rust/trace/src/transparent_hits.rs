//! The blended surfaces that a tile's rays have passed, and their order along each ray.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use geodesic_material::Coverage;
use geodesic_raycast::{RayCaster, RaySet, interpolate};
use geodesic_scene::{Camera, RANKS_PER_PRIORITY};
use geodesic_simd::{Bits, F, LANES, Lanes, bits, each_bit, first_lane, mask};

use crate::ray_packet::RayPacket;
use crate::results::RayResults;
use crate::world::World;

/// The most pairs of a packet and a triangle that a tile keeps.
const MOST: usize = 16384;

/// Hits that are closer than this share of their path's length lie in one place.
const SAME_PLACE: f32 = 3e-5;

#[derive(Default)]
pub struct TransparentHits {
    /// Each holds one packet's hits on one triangle, with that packet and the material's rank.
    met: Vec<(usize, i32, RayResults)>,
    /// Those that are on top of all others, while the rest are found. Then they are the last of `met`, from this one on.
    on_top: Vec<(usize, i32, RayResults)>,
    first_on_top: Option<usize>,
    /// One of `met` is on a node whose instances are drawn in order.
    has_ordered: bool,
    /// One of those has a render priority or a sorting offset.
    is_resorted: bool,
    /// Ray by ray, from front to back. `next` holds where each ray's remaining ones start and end.
    order: Vec<OrderedHit>,
    next: Vec<(usize, usize)>,
    /// Where the order along the ray is not all: one for each of `met` that a ray still passes.
    keys: Vec<Option<SortKey>>,
    /// For one ray's hits on such nodes: the node, and the hit's place along the ray; and the hits, with their instances.
    slots: Vec<(u64, usize)>,
    in_order: Vec<(u64, u32, OrderedHit)>,
}

/// What Godot sorts a transparent surface by.
struct SortKey {
    scene_id: u8,
    priority: i32,
    offset: f32,
    depth: f32,
    /// It hides what lies behind it, whenever that is drawn.
    writes_depth: bool,
    is_in_order: bool,
}

impl SortKey {
    fn of(worlds: &[World<'_>], camera: &Camera, rank: i32, results: &RayResults, lane: usize) -> Self {
        let (scene_id, instance) = (results.scene_id[lane], results.hits.instance[lane] as usize);
        let World { scene, eye, .. } = worlds[usize::from(scene_id)];
        let (coverage, sorting) =
            (scene.material_of(instance, results.hits.triangle[lane]).coverage, scene.sorting_of(instance));
        Self {
            scene_id,
            priority: rank.div_euclid(RANKS_PER_PRIORITY),
            offset: sorting.offset,
            is_in_order: sorting.is_in_order,
            depth: scene.sorting_depth(instance, &Camera { eye, ..*camera }),
            writes_depth: !matches!(coverage, Coverage::Blended { shadow_from: None, .. }),
        }
    }

    /// Whether a priority or an offset puts it in front of another. Without those, the order along the ray holds.
    fn overtakes(&self, other: &Self) -> bool {
        let is_nearer = self.offset != other.offset && self.depth < other.depth;
        self.scene_id == other.scene_id
            && (self.priority > other.priority || (self.priority == other.priority && is_nearer))
    }
}

#[derive(Clone, Copy)]
struct OrderedHit {
    ray: u8,
    length: f32,
    /// Into `met`.
    index: u32,
}

impl TransparentHits {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.met.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.met.clear();
        (self.is_resorted, self.has_ordered, self.first_on_top) = (false, false, None);
    }

    /// Sets aside all that it has, for [`add_those_on_top`](Self::add_those_on_top).
    pub(crate) fn keep_on_top(&mut self) {
        std::mem::swap(&mut self.met, &mut self.on_top);
    }

    pub(crate) fn add_those_on_top(&mut self) {
        (self.first_on_top, self.is_resorted) = (Some(self.met.len()), self.is_resorted || !self.on_top.is_empty());
        self.met.append(&mut self.on_top);
    }

    /// Takes what a cast has found. `weights` are a bundle's, if `ray_packet` holds a bundle's samples.
    #[simd]
    pub(crate) fn take<S: Simd>(
        &mut self,
        simd: S,
        world: &World<'_>,
        caster: &mut RayCaster,
        ray_packet: &RayPacket<S>,
        weights: Option<&[[Lanes; 9]; LANES]>,
    ) {
        for transparent_hit in caster.transparent_hits.drain(..).take(MOST - self.met.len()) {
            let (chords, hits, lane) =
                (&caster.chords[transparent_hit.packet], &transparent_hit.hits, first_lane(transparent_hit.rays));
            let mut results = RayResults::default();
            results.record_hits(transparent_hit.rays, chords, hits, ray_packet.steps);
            let footprint =
                chords.footprint(hits.t.get(simd), caster.valid_lanes[transparent_hit.packet], &world.options.cone);
            results.footprint.set_where(mask(simd, transparent_hit.rays), &footprint);
            let shift = match weights {
                Some(weights) => interpolate(simd, &weights[transparent_hit.packet], &ray_packet.shift),
                None => ray_packet.shift,
            };
            results.record_world(transparent_hit.rays, world.scene.scene_id.0 as u8, shift);
            let instance = hits.instance[lane] as usize;
            let rank = world.scene.material_of(instance, hits.triangle[lane]).rank;
            let sorting = world.scene.sorting_of(instance);
            self.is_resorted |= rank.div_euclid(RANKS_PER_PRIORITY) != 0 || sorting.offset != 0.0;
            self.has_ordered |= sorting.is_in_order;
            self.met.push((transparent_hit.packet, rank, results));
        }
    }

    /// For rays that leave their chord at these path lengths.
    #[inline(always)]
    pub(crate) fn cut<S: Simd>(&mut self, packet: usize, rays: Bits, length: F<S>) {
        for (_, _, results) in self.met.iter_mut().filter(|(of, ..)| *of == packet) {
            results.statuses.hit &= !(rays & bits(results.length.get(length.simd).simd_gt(length)));
        }
    }

    /// Puts in order those that lie between `starts`, if given, and where their rays ended. Sorting offsets count
    /// from `camera`.
    pub fn sort(
        &mut self,
        worlds: &[World<'_>],
        camera: &Camera,
        ends: &[RayResults; LANES],
        starts: Option<&[Lanes; LANES]>,
    ) {
        let Self { met, first_on_top, has_ordered, is_resorted, order, next, keys, slots, in_order, .. } = self;
        order.clear();
        for (index, &(packet, _, ref results)) in (0..).zip(met.iter()) {
            for lane in each_bit(results.statuses.hit) {
                let (mut length, end) = (results.length.0[lane], &ends[packet]);
                let mut is_hidden =
                    end.statuses.hit & 1 << lane != 0 && length > end.length.0[lane] * (1.0 + SAME_PLACE);
                if is_hidden && first_on_top.is_some_and(|first| index as usize >= first) {
                    // Just in front of what would hide it, and still in order with others like it.
                    (length, is_hidden) = (end.length.0[lane] * (1.0 - 0.01 * end.length.0[lane] / length), false);
                }
                if !is_hidden && starts.is_none_or(|starts| length >= starts[packet].0[lane]) {
                    order.push(OrderedHit { ray: (packet * LANES + lane) as u8, length, index });
                }
            }
        }
        order.sort_unstable_by_key(|it| (it.ray, it.length.max(0.0).to_bits(), it.index));

        let is_same_place =
            |a: &OrderedHit, b: &OrderedHit| a.ray == b.ray && (b.length - a.length).abs() <= SAME_PLACE * b.length;
        let identity = |it: &OrderedHit| {
            let ((_, rank, RayResults { hits, .. }), lane) = (&met[it.index as usize], usize::from(it.ray) % LANES);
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

        keys.clear();
        if *is_resorted || *has_ordered {
            keys.extend(met.iter().map(|(_, rank, results)| {
                each_bit(results.statuses.hit).next().map(|lane| SortKey::of(worlds, camera, *rank, results, lane))
            }));
        }
        for run in order.chunk_by_mut(|a, b| a.ray == b.ray).filter(|_| *has_ordered) {
            // Each such node keeps its places along the ray, and fills them with its last instances first.
            slots.clear();
            in_order.clear();
            for (slot, hit) in run.iter().enumerate() {
                let (results, lane) = (&met[hit.index as usize].2, usize::from(hit.ray) % LANES);
                let (scene, instance) =
                    (worlds[usize::from(results.scene_id[lane])].scene, results.hits.instance[lane]);
                if keys[hit.index as usize].as_ref().is_some_and(|key| key.is_in_order) {
                    let node =
                        u64::from(scene.scene_id.0) << 32 | u64::from(scene.instances.geometry[instance as usize]);
                    slots.push((node, slot));
                    in_order.push((node, !instance, *hit));
                }
            }
            slots.sort_unstable();
            in_order.sort_unstable_by_key(|&(node, instance, hit)| (node, instance, hit.length.to_bits()));
            slots.iter().zip(in_order.iter()).for_each(|(&(_, slot), &(.., hit))| run[slot] = hit);
        }
        if *is_resorted {
            let overtakes =
                |far: &OrderedHit, near: &OrderedHit| match (&keys[far.index as usize], &keys[near.index as usize]) {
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
    pub fn peel(&mut self, level: Level, rays: &RaySet, layer: &mut [RayResults; LANES]) -> RaySet {
        dispatch!(level, simd => self.next_layer(simd, rays, layer))
    }

    #[simd]
    fn next_layer<S: Simd>(&mut self, simd: S, rays: &RaySet, layer: &mut [RayResults; LANES]) -> RaySet {
        layer.iter_mut().for_each(RayResults::clear);
        let mut found = [0; LANES];
        // Neighbours mostly pass the same triangle, and are copied together.
        let mut batch: Option<(u32, Bits)> = None;
        for (start, _) in self.next.iter_mut().filter(|(start, end)| start < end) {
            let OrderedHit { ray, index, .. } = self.order[*start];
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
fn copy<S: Simd>(
    simd: S,
    met: &[(usize, i32, RayResults)],
    batch: Option<(u32, Bits)>,
    layer: &mut [RayResults; LANES],
) {
    if let Some((index, lanes)) = batch {
        let (packet, _, results) = &met[index as usize];
        layer[*packet].take_hits(simd, lanes, results);
    }
}
