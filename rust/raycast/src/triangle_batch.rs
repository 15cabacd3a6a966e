//! The triangles of a few leaves, tested against a tile's packets in loops that take no branch on any one result.
//!
//! Such a branch is often mistaken, and is settled only at the end of a long chain of arithmetic.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use geodesic_material::Cull;
use geodesic_simd::{Bits, LANES, Lanes, bits, mask};
use glam::{Vec2, Vec3};

use crate::beam::Boxes;
use crate::local_beam::ProjectedTriangles;
use crate::packet::{BeamPacket, BeamTriangle, EdgeTest};
use crate::query::FaceTest;

const LEAVES: usize = 4;
const SLOTS: usize = LEAVES * LANES;

/// How many crossings are found before any is followed up.
const MAX_EDGE_TESTS: usize = 32;

/// A value for each triangle.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Slots<T>([[T; LANES]; LEAVES]);

impl<T: Copy> Slots<T> {
    #[inline(always)]
    fn at(&self, slot: usize) -> T {
        self.0.as_flattened()[slot % SLOTS]
    }

    #[inline(always)]
    fn set(&mut self, slot: usize, value: T) {
        self.0.as_flattened_mut()[slot % SLOTS] = value;
    }
}

#[derive(Default)]
pub struct TriangleBatch {
    /// In the beam's frame, by corner and axis.
    corners: [[Slots<f32>; 3]; 3],
    /// The least and greatest Z, and the same of the places across a beam of boxes.
    depths: [Slots<f32>; 2],
    places: [[Slots<f32>; 2]; 2],
    triangles: Slots<u32>,
    /// The packets that each may cover.
    packets: Slots<u32>,
    /// See [`BeamTriangle::side`].
    sides: Slots<f32>,
    alpha_tested: u64,
    /// The slots that are yet to be tested.
    pub waiting: u64,
    pub leaves: usize,
}

/// The pairs of a slot and a packet in which some ray's line passes through the triangle.
#[derive(Default)]
pub struct EdgeTests {
    pairs: [(u8, u8, Bits); MAX_EDGE_TESTS],
    edges: [[Lanes; 3]; MAX_EDGE_TESTS],
}

impl TriangleBatch {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.alpha_tested, self.waiting, self.leaves) = (0, 0, 0);
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.leaves >= LEAVES
    }

    /// Adds a leaf, which only the `open` packets can meet. `offset` is the beam's
    /// [`pixels`](crate::beam::Beam::pixels).
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        triangles: &[u32; LANES],
        projected: &ProjectedTriangles<S>,
        offset: Option<Vec2>,
        open: Bits,
    ) {
        let (leaf, simd) = (self.leaves % LEAVES, projected.nearest.simd);
        for (stored, corner) in self.corners.iter_mut().zip(projected.corners) {
            corner.x.store_array(&mut stored[0].0[leaf]);
            corner.y.store_array(&mut stored[1].0[leaf]);
            corner.z.store_array(&mut stored[2].0[leaf]);
        }
        projected.nearest.store_array(&mut self.depths[0].0[leaf]);
        self.triangles.0[leaf] = *triangles;
        let mut packets = u32x16::splat(simd, open.into());
        if let Some(offset) = offset {
            // Packets are four pixels wide, and their bits are in rows of four.
            let mut ends = [[packets; 2]; 2];
            for axis in 0..2 {
                for (end, place) in [projected.low[axis], projected.high[axis]].into_iter().enumerate() {
                    ends[axis][end] = (place + offset[axis]).to_int::<i32x16<S>>().bitcast::<u32x16<S>>() & 12;
                }
            }
            let columns =
                (u32x16::splat(simd, 0x2222) << (ends[0][1] >> 2)) - (u32x16::splat(simd, 0x1111) << (ends[0][0] >> 2));
            packets &= columns & ((u32x16::splat(simd, 16) << ends[1][1]) - (u32x16::splat(simd, 1) << ends[1][0]));
        } else {
            projected.furthest.store_array(&mut self.depths[1].0[leaf]);
            for axis in 0..2 {
                projected.low[axis].store_array(&mut self.places[0][axis].0[leaf]);
                projected.high[axis].store_array(&mut self.places[1][axis].0[leaf]);
            }
        }
        packets.store_array(&mut self.packets.0[leaf]);
        self.waiting |= u64::from(bits(projected.covers & packets.simd_ne(0))) << (leaf * LANES);
        self.leaves += 1;
    }

    /// Says what every triangle does to rays.
    #[inline(always)]
    pub fn set_all(&mut self, face_test: FaceTest, is_mirrored: bool) {
        self.sides.0 = [[side(face_test.cull, is_mirrored); LANES]; LEAVES];
        self.alpha_tested = if face_test.has_alpha_test { u64::MAX } else { 0 };
    }

    /// The same for each by its number.
    #[inline(always)]
    pub fn set_each(&mut self, face_test: impl Fn(u32) -> Option<FaceTest>, is_mirrored: bool) {
        for slot in slots(self.waiting) {
            match face_test(self.triangles.at(slot)) {
                Some(FaceTest { cull, has_alpha_test }) => {
                    self.sides.set(slot, side(cull, is_mirrored));
                    self.alpha_tested |= u64::from(has_alpha_test) << slot;
                }
                None => self.waiting ^= 1 << slot,
            }
        }
    }

    /// Narrows each triangle to the packets whose boxes it overlaps. Chords reach back by `overlap`.
    #[inline(always)]
    pub fn sort_into<S: Simd>(&mut self, simd: S, boxes: &Boxes, overlap: f32) {
        let start = boxes.start.get(simd) - overlap;
        for slot in slots(self.waiting) {
            let mut overlaps = start.simd_le(self.depths[1].at(slot));
            for axis in 0..2 {
                overlaps &= boxes.max[axis].get(simd).simd_ge(self.places[0][axis].at(slot))
                    & boxes.min[axis].get(simd).simd_le(self.places[1][axis].at(slot));
            }
            let packets = self.packets.at(slot) & u32::from(bits(overlaps));
            self.packets.set(slot, packets);
            self.waiting ^= u64::from(packets == 0) << slot;
        }
    }

    /// The packets that any triangle may cover.
    #[inline(always)]
    pub fn packets<S: Simd>(&self, simd: S) -> Bits {
        let mut all = u32x16::splat(simd, 0);
        for (leaf, packets) in self.packets.0.iter().enumerate() {
            let waiting = mask(simd, (self.waiting >> (leaf * LANES)) as Bits);
            all = waiting.select(all | u32x16::load_array_ref(simd, packets), all);
        }
        all.to_array().into_iter().fold(0, |all, packets| all | packets) as Bits
    }

    /// Tests waiting triangles until `found` is full, and returns how many it holds. Rays that have a hit more than
    /// `slack` in front of a triangle do not count.
    #[inline(always)]
    pub fn cross<S: Simd>(
        &mut self,
        simd: S,
        packets: &[BeamPacket; LANES],
        slack: f32,
        found: &mut EdgeTests,
    ) -> usize {
        let (mut waiting, mut count) = (self.waiting, 0);
        let mut slot = waiting.trailing_zeros() as usize;
        let mut rest = self.packets.at(slot);
        while waiting != 0 && count < MAX_EDGE_TESTS {
            let later = waiting & (waiting - 1);
            let next = later.trailing_zeros() as usize;
            let packet = rest.trailing_zeros() as usize % LANES;
            let corners = [self.corner(0, slot), self.corner(1, slot), self.corner(2, slot)];
            let EdgeTest { rays, edges } = packets[packet].cross(simd, corners, self.depths[0].at(slot) - slack);
            found.pairs[count] = (slot as u8, packet as u8, rays);
            for (stored, edge) in found.edges[count].iter_mut().zip(edges) {
                stored.set(edge);
            }
            count += usize::from(rays != 0);

            rest &= rest.wrapping_sub(1);
            let is_done = rest == 0;
            waiting = select_unpredictable(is_done, later, waiting);
            slot = select_unpredictable(is_done, next, slot);
            rest = select_unpredictable(is_done, self.packets.at(next), rest);
        }
        self.waiting = waiting;
        self.packets.set(slot, rest);
        count
    }

    #[inline(always)]
    pub fn triangle(&self, slot: usize) -> BeamTriangle {
        let corners = [self.corner(0, slot), self.corner(1, slot), self.corner(2, slot)];
        let has_alpha_test = self.alpha_tested >> (slot % SLOTS) & 1 != 0;
        BeamTriangle { corners, index: self.triangles.at(slot), side: self.sides.at(slot), has_alpha_test }
    }

    #[inline(always)]
    fn corner(&self, corner: usize, slot: usize) -> Vec3 {
        let [x, y, z] = &self.corners[corner];
        Vec3::new(x.at(slot), y.at(slot), z.at(slot))
    }
}

impl EdgeTests {
    /// With its slot and its packet.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> (usize, usize, EdgeTest<S>) {
        let ((slot, packet, rays), [a, b, c]) =
            (self.pairs[index % MAX_EDGE_TESTS], &self.edges[index % MAX_EDGE_TESTS]);
        (slot.into(), usize::from(packet) % LANES, EdgeTest { rays, edges: [a.get(simd), b.get(simd), c.get(simd)] })
    }
}

#[inline(always)]
fn side(cull: Cull, is_mirrored: bool) -> f32 {
    let side = match cull {
        Cull::Back => -1.0,
        Cull::Front => 1.0,
        Cull::Disabled => 0.0,
    };
    if is_mirrored { -side } else { side }
}

#[inline(always)]
fn slots(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        slot
    })
}
