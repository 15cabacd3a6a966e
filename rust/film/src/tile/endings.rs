use fearless_simd::prelude::*;
use geodesic_scene::Status;

use crate::intersect::{Chords, Hits};
use crate::lanes::{Bits, F, Lanes, Lanes3, V3, mask, splat};

/// How each ray of a packet ended.
#[derive(Clone, Copy, Default)]
pub struct Endings {
    /// The rays that hit, escaped and were absorbed. The others are exhausted.
    pub hit: Bits,
    pub escaped: Bits,
    pub absorbed: Bits,
    /// The hit position or the exit direction.
    pub vector: Lanes3,
    pub length: Lanes,
    pub steps: Lanes,
    pub hits: Hits,
}

impl Endings {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.hit, self.escaped, self.absorbed) = (0, 0, 0);
    }

    #[inline(always)]
    pub fn record<S: Simd>(&mut self, rays: Bits, status: Status, vector: V3<S>, length: F<S>, steps: F<S>) {
        match status {
            Status::Hit => self.hit |= rays,
            Status::Escaped => self.escaped |= rays,
            Status::Absorbed => self.absorbed |= rays,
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
        let (from, start, t) = (chords.from.get(simd), chords.start.get(simd), hits.t.get(simd));
        let length = (chords.end.get(simd) - start).mul_add(t, start);
        self.record(rays, Status::Hit, from.toward(chords.to.get(simd) - from, t), length, steps);
        self.hits.merge(mask(simd, rays), hits);
    }

    #[inline(always)]
    pub fn status<S: Simd>(&self, simd: S) -> F<S> {
        let mut codes = splat(simd, Status::Exhausted as u8 as f32);
        for (rays, status) in
            [(self.hit, Status::Hit), (self.escaped, Status::Escaped), (self.absorbed, Status::Absorbed)]
        {
            codes = mask(simd, rays).select(splat(simd, status as u8 as f32), codes);
        }
        codes
    }
}
