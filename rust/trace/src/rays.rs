//! The state of sixteen rays.

use fearless_simd::prelude::*;
use geodesic_raycast::Chords;
use geodesic_simd::{Bits, F, V3, mask, splat};
use glam::Vec3A;

#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub position: V3<S>,
    /// Of unit length.
    pub direction: V3<S>,
    /// The path length so far.
    pub length: F<S>,
    /// What rounding has left out of the position. Near a fast hole that is far from the eye, it decides the path.
    pub residue: V3<S>,
    /// The step to try next.
    pub stride: F<S>,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(position: V3<S>, direction: V3<S>) -> Self {
        let simd = position.x.simd;
        Self {
            position,
            direction,
            length: splat(simd, 0.0),
            residue: V3::splat(simd, Vec3A::ZERO),
            stride: splat(simd, f32::INFINITY),
        }
    }

    #[inline(always)]
    pub fn take(&mut self, lanes: Bits, other: &Self) {
        let chosen = mask(self.length.simd, lanes);
        self.position = V3::select(chosen, other.position, self.position);
        self.direction = V3::select(chosen, other.direction, self.direction);
        self.length = chosen.select(other.length, self.length);
        self.residue = V3::select(chosen, other.residue, self.residue);
        self.stride = chosen.select(other.stride, self.stride);
    }

    /// Moves one ray somewhere else, where its last step says nothing of its next.
    #[inline(always)]
    pub fn relocate(&mut self, lane: usize, position: Vec3A, direction: Vec3A) {
        let simd = self.length.simd;
        let chosen = mask(simd, 1 << lane);
        self.position = V3::select(chosen, V3::splat(simd, position), self.position);
        self.direction = V3::select(chosen, V3::splat(simd, direction), self.direction);
        self.residue = V3::select(chosen, V3::splat(simd, Vec3A::ZERO), self.residue);
        self.stride = chosen.select(splat(simd, f32::INFINITY), self.stride);
    }

    /// The straight lines from these rays to where they are later.
    #[inline(always)]
    pub fn chords_to(&self, later: &Self, chords: &mut Chords) {
        chords.from.set(self.position);
        chords.to.set(later.position);
        chords.start.set(self.length);
        chords.end.set(later.length);
    }
}
