//! How rays ended.

use fearless_simd::prelude::*;
use geodesic_material::Footprints;
use geodesic_optics::RayStatus;
use geodesic_raycast::{Chords, Hits};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, each_bit, first_lane, mask, splat};

/// The rays of a packet that hit, escaped and were absorbed. The others are exhausted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct StatusMasks {
    pub hit: Bits,
    /// Those of them that hit a disc.
    pub on_disc: Bits,
    pub escaped: Bits,
    pub absorbed: Bits,
}

impl StatusMasks {
    #[inline(always)]
    pub fn among(self, rays: Bits) -> Self {
        Self {
            hit: self.hit & rays,
            on_disc: self.on_disc & rays,
            escaped: self.escaped & rays,
            absorbed: self.absorbed & rays,
        }
    }
}

/// How each ray of a packet ended.
#[derive(Clone, Copy, Default)]
pub struct RayResults {
    pub statuses: StatusMasks,
    /// The scene id of the world that it ended in.
    pub scene_id: [u8; LANES],
    /// The hit position or the exit direction.
    pub vector: Lanes3,
    pub length: Lanes,
    pub steps: Lanes,
    pub hits: Hits,
    /// As in [`RayPacket`](crate::ray_packet::RayPacket).
    pub shift: Lanes,
    /// Of a hit, in a view that is shaded. A disc's has only a heading.
    pub footprint: Footprints,
}

impl RayResults {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.statuses, self.scene_id) = Default::default();
    }

    #[inline(always)]
    pub fn record_world<S: Simd>(&mut self, rays: Bits, scene_id: u8, shift: F<S>) {
        self.shift.set_where(mask(shift.simd, rays), shift);
        each_bit(rays).for_each(|lane| self.scene_id[lane] = scene_id);
    }

    #[inline(always)]
    pub fn record<S: Simd>(&mut self, rays: Bits, status: RayStatus, vector: V3<S>, length: F<S>, steps: F<S>) {
        match status {
            RayStatus::Hit => self.statuses.hit |= rays,
            RayStatus::Escaped => self.statuses.escaped |= rays,
            RayStatus::Absorbed => self.statuses.absorbed |= rays,
            RayStatus::Exhausted => {}
        }
        let chosen = mask(length.simd, rays);
        self.vector.set_where(chosen, vector);
        self.length.set_where(chosen, length);
        self.steps.set_where(chosen, steps);
    }

    #[inline(always)]
    pub fn record_hits<S: Simd>(&mut self, rays: Bits, chords: &Chords, hits: &Hits, steps: F<S>) {
        let simd = steps.simd;
        let (from, t) = (chords.from.get(simd), hits.t.get(simd));
        self.record(rays, RayStatus::Hit, from.add_scaled(chords.to.get(simd) - from, t), chords.length_at(t), steps);
        self.hits.merge(mask(simd, rays), hits);
    }

    /// Takes some of the hits of another.
    #[inline(always)]
    pub fn take_hits<S: Simd>(&mut self, simd: S, rays: Bits, other: &Self) {
        self.record(rays, RayStatus::Hit, other.vector.get(simd), other.length.get(simd), other.steps.get(simd));
        self.record_world(rays, other.scene_id[first_lane(rays)], other.shift.get(simd));
        self.hits.merge(mask(simd, rays), &other.hits);
        self.footprint.set_where(mask(simd, rays), &other.footprint.get(simd));
    }

    #[inline(always)]
    pub fn status<S: Simd>(&self, simd: S) -> F<S> {
        let mut codes = splat(simd, RayStatus::Exhausted as u8 as f32);
        let StatusMasks { hit, escaped, absorbed, .. } = self.statuses;
        for (rays, status) in [(hit, RayStatus::Hit), (escaped, RayStatus::Escaped), (absorbed, RayStatus::Absorbed)] {
            codes = mask(simd, rays).select(splat(simd, status as u8 as f32), codes);
        }
        codes
    }
}
