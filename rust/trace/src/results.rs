use fearless_simd::prelude::*;
use geodesic_scene::Status;

use crate::intersect::{Chords, Hits};
use crate::lanes::{Bits, F, LANES, Lanes, Lanes3, V3, each, first, mask, splat};
use crate::surface::Footprints;

/// The rays of a packet that hit, escaped and were absorbed. The others are exhausted.
#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub hit: Bits,
    /// Those of them that hit a disc.
    pub on_disc: Bits,
    pub escaped: Bits,
    pub absorbed: Bits,
}

impl Outcomes {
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
pub struct Endings {
    pub outcomes: Outcomes,
    /// The scene id of the world that it ended in.
    pub world: [u8; LANES],
    /// The hit position or the exit direction.
    pub vector: Lanes3,
    pub length: Lanes,
    pub steps: Lanes,
    pub hits: Hits,
    /// As in [`Flight`](super::flight::Flight).
    pub shift: Lanes,
    /// Of a hit, in a view that is shaded. A disc's has only a heading.
    pub footprint: Footprints,
}

impl Endings {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.outcomes, self.world) = Default::default();
    }

    #[inline(always)]
    pub fn record_world<S: Simd>(&mut self, rays: Bits, world: u8, shift: F<S>) {
        self.shift.set_where(mask(shift.simd, rays), shift);
        each(rays).for_each(|lane| self.world[lane] = world);
    }

    #[inline(always)]
    pub fn record<S: Simd>(&mut self, rays: Bits, status: Status, vector: V3<S>, length: F<S>, steps: F<S>) {
        match status {
            Status::Hit => self.outcomes.hit |= rays,
            Status::Escaped => self.outcomes.escaped |= rays,
            Status::Absorbed => self.outcomes.absorbed |= rays,
            Status::Exhausted => {}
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
        self.record(rays, Status::Hit, from.toward(chords.to.get(simd) - from, t), chords.length_at(t), steps);
        self.hits.merge(mask(simd, rays), hits);
    }

    /// Takes some of the hits of another.
    #[inline(always)]
    pub fn take_hits<S: Simd>(&mut self, simd: S, rays: Bits, other: &Self) {
        self.record(rays, Status::Hit, other.vector.get(simd), other.length.get(simd), other.steps.get(simd));
        self.record_world(rays, other.world[first(rays)], other.shift.get(simd));
        self.hits.merge(mask(simd, rays), &other.hits);
        self.footprint.set_where(mask(simd, rays), &other.footprint.get(simd));
    }

    #[inline(always)]
    pub fn status<S: Simd>(&self, simd: S) -> F<S> {
        let mut codes = splat(simd, Status::Exhausted as u8 as f32);
        let Outcomes { hit, escaped, absorbed, .. } = self.outcomes;
        for (rays, status) in [(hit, Status::Hit), (escaped, Status::Escaped), (absorbed, Status::Absorbed)] {
            codes = mask(simd, rays).select(splat(simd, status as u8 as f32), codes);
        }
        codes
    }
}
