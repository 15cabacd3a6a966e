//! Casts a tile's chords, in the widest beams that serve.

mod alpha_test;
mod dense_instance;
mod empty_beam;
mod single_rays;
mod traversal;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use geodesic_simd::{ALL, Bits, LANES, each_bit};

use crate::beam::{Beam, SampleGrid};
use crate::chord::{Chords, Interpolation};
use crate::hits::{Hits, TransparentHit};
use crate::packet::BeamPacket;
use crate::query::{CastMode, CastQuery};
use crate::ray_set::{RaySet, packets_of};
use crate::stack::Stack;
use crate::triangle_batch::{EdgeTests, TriangleBatch};

/// A tile's chords, and what they hit.
#[derive(Default)]
pub struct RayCaster {
    pub chords: [Chords; LANES],
    /// The rays that hit something. Only these have valid `hits`, and only their packets surely have `chords`.
    pub found: RaySet,
    pub hits: [Hits; LANES],
    /// The blended surfaces that rays have passed, some of them perhaps beyond their hits. Whoever casts takes them.
    pub transparent_hits: Vec<TransparentHit>,
    /// The lanes of each packet whose chords are valid, once it has any.
    pub valid_lanes: RaySet,
    packets: [BeamPacket; LANES],
    /// The packets whose `chords` are filled in.
    filled: Bits,
    stack: Stack,
    batch: TriangleBatch,
    edge_tests: EdgeTests,
}

/// The nodes, leaves and triangles that a beam may test for each of its rays before narrower beams would be quicker.
const BUNDLE_WORK: u32 = 40;
const GRID_WORK: u32 = 8;
const PACKET_WORK: u32 = 8;
const TILE_WORK: u32 = 6;

/// Up to this many rays are quicker one by one than in any beam.
const FEW_RAYS: u32 = 3;

impl RayCaster {
    /// Casts the chords of `live`, which come from `interpolation` or are already in `self.chords`.
    /// `grid` says where in the picture they are, if they are neighbours there.
    pub fn cast(
        &mut self,
        level: Level,
        query: &CastQuery<'_>,
        live: &RaySet,
        grid: Option<&SampleGrid<'_>>,
        interpolation: Option<&Interpolation<'_>>,
    ) {
        dispatch!(level, simd => self.cast_and_refine(simd, query, live, grid, interpolation));
    }

    #[simd]
    fn cast_and_refine<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        live: &RaySet,
        grid: Option<&SampleGrid<'_>>,
        interpolation: Option<&Interpolation<'_>>,
    ) {
        self.search(simd, query, live, grid, interpolation);
        for packet in each_bit(if query.mode == CastMode::Shadow { 0 } else { packets_of(&self.found) }) {
            query.refine(simd, &self.chords[packet], self.found[packet], &mut self.hits[packet]);
        }
    }

    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        live: &RaySet,
        grid: Option<&SampleGrid<'_>>,
        interpolation: Option<&Interpolation<'_>>,
    ) {
        let packets = packets_of(live);
        let ray_count: u32 = live.iter().map(|lanes| lanes.count_ones()).sum();
        self.found = [0; LANES];
        self.valid_lanes = if interpolation.is_some() { [ALL; LANES] } else { *live };
        self.filled = if interpolation.is_some() { 0 } else { packets };
        if let Some(grid) = grid
            && let Some(beam) = Beam::along_grid(simd, grid, Some(packets))
            && self.traverse(
                simd,
                query,
                &beam,
                live,
                interpolation,
                ray_count * if interpolation.is_some() { BUNDLE_WORK } else { GRID_WORK },
            )
        {
            return;
        }

        for packet in each_bit(packets) {
            self.fill(simd, packet, interpolation);
        }
        if packets.count_ones() > 1 && self.cast_in_box(simd, query, live, ray_count * TILE_WORK) {
            return;
        }
        for packet in each_bit(packets) {
            let mut part = [0; LANES];
            part[packet] = live[packet] & !self.found[packet];
            let count = part[packet].count_ones();
            if count <= FEW_RAYS
                || self.chords[packet].diverge(simd, part[packet])
                || !self.cast_in_box(simd, query, &part, count * PACKET_WORK)
            {
                self.cast_singly(simd, query, packet, part[packet] & !self.found[packet]);
            }
        }
    }

    #[simd]
    fn cast_in_box<S: Simd>(&mut self, simd: S, query: &CastQuery<'_>, live: &RaySet, budget: u32) -> bool {
        match Beam::around(simd, &self.chords, live) {
            Some(beam) => self.traverse(simd, query, &beam, live, None, budget),
            None => false,
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, packet: usize, interpolation: Option<&Interpolation<'_>>) {
        if self.filled & 1 << packet == 0
            && let Some(interpolation) = interpolation
        {
            interpolation.fill(simd, packet, &mut self.chords[packet]);
            self.filled |= 1 << packet;
        }
    }
}
