//! Moves sixteen rays through the fields, one accurate step at a time.
//!
//! A step never crosses the surface of a field: it ends there. So the set of fields that act on a ray is fixed during
//! a step, the integrand is smooth, and a ray outside every field goes straight to the next one in a single step.

mod arcs;
mod bend;
mod coast;
mod crossing;
mod cruise;
mod detail;
mod field_set;
mod grid;
mod kerr;
mod medium;
mod neighbourhood;
mod nystrom;
mod orbit;
mod passage;
mod shell;
mod source;
mod step;
mod survey;
mod sweep;
mod transit;

pub use arcs::{Arcs, Pieces};
pub use coast::coast;
use fearless_simd::prelude::*;
use glam::Vec3A;
pub use medium::{Medium, Viewpoint};
pub use neighbourhood::may_touch;
use nystrom::Step;
pub use source::Source;
pub use step::{Ended, Scope, advance};
pub use survey::Surroundings;
pub use transit::transit;

use crate::lanes::{Bits, F, Mask, V3, mask, splat};

#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub position: V3<S>,
    /// Of unit length.
    pub direction: V3<S>,
    /// The path length so far.
    pub length: F<S>,
    /// What rounding has left out of the position. Near a fast hole that is far from the eye, it decides the path.
    residue: V3<S>,
    /// The step to try next.
    stride: F<S>,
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
    fn take(&mut self, lanes: Bits, other: &Self) {
        let chosen = mask(self.length.simd, lanes);
        self.position = V3::select(chosen, other.position, self.position);
        self.direction = V3::select(chosen, other.direction, self.direction);
        self.length = chosen.select(other.length, self.length);
        self.residue = V3::select(chosen, other.residue, self.residue);
        self.stride = chosen.select(other.stride, self.stride);
    }

    /// Moves some of them to the end of a step of this length.
    #[inline(always)]
    fn go(&mut self, moving: Mask<S>, step: &Step<S>, length: F<S>) {
        self.position = V3::select(moving, step.position, self.position);
        self.direction = V3::select(moving, step.direction, self.direction);
        self.length = moving.select(self.length + length, self.length);
        self.residue = V3::select(moving, step.residue, self.residue);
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
}
