//! The curved path within one step: the cubic that has the right place and direction at both ends.

use fearless_simd::prelude::*;
use geodesic_simd::{F, V3, splat};

use crate::rays::Rays;

/// `from + t (start + t (bow + t · twist))`, for `t` from 0 to 1.
pub struct StepCurves<S: Simd> {
    pub from: V3<S>,
    pub to: V3<S>,
    pub start: V3<S>,
    pub bow: V3<S>,
    pub twist: V3<S>,
    /// The path length at `from`, and from there to `to`.
    pub travelled: F<S>,
    pub length: F<S>,
}

impl<S: Simd> StepCurves<S> {
    #[inline(always)]
    pub fn between(before: &Rays<S>, after: &Rays<S>) -> Self {
        let (length, chord) = (after.length - before.length, after.position - before.position);
        let (start, end) = (before.direction * length, after.direction * length);
        let twist = (start - chord) + (end - chord);
        Self {
            from: before.position,
            to: after.position,
            start,
            bow: chord - start - twist,
            twist,
            travelled: before.length,
            length,
        }
    }

    #[inline(always)]
    pub fn position(&self, t: F<S>) -> V3<S> {
        self.from.add_scaled(self.start.add_scaled(self.bow.add_scaled(self.twist, t), t), t)
    }

    #[inline(always)]
    pub fn direction(&self, t: F<S>) -> V3<S> {
        self.start.add_scaled(self.bow.add_scaled(self.twist, t * 1.5), t + t).normalize()
    }
}

/// Cuts a step into chords that keep close to it.
pub struct StepChords<'a, S: Simd> {
    after: &'a Rays<S>,
    /// With the roots of one ray's path length at the two ends, if there is more than one piece.
    curves: Option<(StepCurves<S>, [f32; 2])>,
    pub count: u32,
}

impl<'a, S: Simd> StepChords<'a, S> {
    /// `lane` is a ray that moved.
    #[inline(always)]
    pub fn new(before: &Rays<S>, after: &'a Rays<S>, extra: u32, lane: usize) -> Self {
        let mut curves = None;
        if extra > 0 {
            curves =
                Some((StepCurves::between(before, after), [before.length[lane].sqrt(), after.length[lane].sqrt()]));
        }
        Self { after, curves, count: extra + 1 }
    }

    /// The rays at the end of a piece, counted from one.
    #[inline(always)]
    pub fn end(&self, piece: u32) -> Rays<S> {
        let Some((curves, [first, last])) = self.curves.as_ref().filter(|_| piece < self.count) else {
            return *self.after;
        };
        let share = piece as f32 / self.count as f32;
        let t = splat(curves.length.simd, share * (2.0 * first + share * (last - first)) / (first + last));
        let mut rays = Rays::new(curves.position(t), curves.direction(t));
        rays.length = curves.length.mul_add(t, curves.travelled);
        rays
    }
}
