//! What is known of the rays before a step, and what became of them.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, Bits, Mask, bits};

/// The lane of a bundle's middle sample.
pub const MIDDLE: usize = 4;

/// The rays that did not move, because they are finished or at a throat.
#[derive(Clone, Copy, Default)]
pub struct StepOutcome {
    /// No field lies ahead.
    pub escaped: Bits,
    pub absorbed: Bits,
    /// They are where the index has no value.
    pub exhausted: Bits,
    /// They are falling into the throat of `wormhole`.
    pub crossing: Bits,
    pub wormhole: usize,
    /// They are at another throat, or need more care than the rest. Their turn comes later.
    pub waiting: Bits,
    /// How many chords beyond the first it takes to follow the others' step.
    pub extra_chords: u32,
}

impl StepOutcome {
    #[inline(always)]
    pub fn all(&self) -> Bits {
        self.escaped | self.absorbed | self.exhausted | self.crossing | self.waiting
    }
}

/// What is known of the rays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// They are the samples of a bundle, with its middle one in this lane, and pass through small fields. They must
    /// move alike, for the rays between them to be interpolated.
    Bundle(usize),
    /// This field acts on them all, so no search is needed for the others.
    Within(usize),
    Anywhere,
}

impl Scope {
    #[inline(always)]
    pub(super) fn middle(self) -> Option<usize> {
        if let Self::Bundle(middle) = self { Some(middle) } else { None }
    }

    /// Whether a step may be taken by just these rays.
    #[inline(always)]
    pub(super) fn can_go<S: Simd>(self, rays: Mask<S>) -> bool {
        if self.middle().is_some() { bits(rays) == ALL } else { bits(rays) != 0 }
    }
}
