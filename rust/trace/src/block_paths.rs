//! Squares of several tiles that share one course, so that they take its steps, and find its empty chords, once.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{UVec2, Vec2};

use super::course::{Course, Fate};
use super::layout::{BundleLayout, Layout, TILE, Weights};
use crate::intersect::{Caster, Chords};
use crate::stage::Stage;

/// Pixels along the side of a block. Blocks start at the film's top left corner.
pub const BLOCK: u32 = 4 * TILE;

/// The course of the block that was last asked for, and that of a quarter of one.
#[derive(Default)]
pub struct Blocks {
    /// Each with its middle on the film.
    known: [(Option<Vec2>, Course); 2],
}

impl Blocks {
    pub fn forget(&mut self) {
        self.known.iter_mut().for_each(|(middle, _)| *middle = None);
    }

    /// The widest whole course that holds a tile, and the weights that give the tile's own samples. `origin` is where
    /// the tile's top left ray crosses the film.
    #[inline(always)]
    pub fn course_of<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        caster: &mut Caster,
        origin: Vec2,
    ) -> Option<(&Course, Weights)> {
        let center = origin + (TILE - 1) as f32 / 2.0;
        for ((known, course), side) in self.known.iter_mut().zip([BLOCK, BLOCK / 2]) {
            let middle = (center.as_uvec2() / side * side + UVec2::splat(side / 2)).as_vec2();
            if known.replace(middle) != Some(middle) {
                chart(simd, course, stages, caster, middle, Layout::of_block(side));
            }
            if course.fate != Fate::Parted {
                let samples = &BundleLayout::of_side(TILE).samples;
                return Some((course, samples.weights_in(simd, center - middle, side as f32 / 2.0)));
            }
        }
        None
    }
}

/// Flies a course to its end, and keeps only the legs that come near something.
#[inline(never)]
#[simd]
fn chart<S: Simd>(
    simd: S,
    course: &mut Course,
    stages: &[Stage<'_>],
    caster: &mut Caster,
    middle: Vec2,
    layout: &Layout,
) {
    let mut flight = course.launch(simd, stages, middle, layout);
    while course.fate == Fate::Open {
        course.extend(simd, stages, &mut flight);
    }
    if course.fate == Fate::Parted {
        return;
    }
    for leg in course.legs.iter_mut().filter(|leg| leg.has_triangles) {
        let [from, to] = &leg.ends;
        let chords = Chords { from: from.position, to: to.position, start: from.length, end: to.length };
        let target = stages[usize::from(leg.papers.world)].target();
        leg.has_triangles = !caster.is_clear(simd, &target, &layout.grid(Vec2::ZERO, &chords));
    }
}
