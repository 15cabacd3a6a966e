//! What the tracers must know of a formula over a field's shape: how steep it is, how fine, and where it has no value.
//!
//! The shape is cut into boxes, and the one with the highest bound on its bend is cut again and again. That closes in on
//! the steepest places, however narrow they are. The boxes' middles are then where the formula is tried.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_shader::{Instruction, Op};
use geodesic_simd::{LANES, Lanes3, SimdLevel, V3, map3, max_where, splat};
use glam::{BVec3, DVec3, Vec3A};

use super::index::IndexFormula;
use super::interval::bounds;
use crate::shape_type::ShapeType;

/// A ray is given up where the index is not among these.
pub const INDICES: RangeInclusive<f64> = 1e-3..=1e6;
/// The bounds are kept for this many shells round the centre.
const SHELLS: usize = 8;
/// How often the whole cube is cut in eight, how many boxes are cut after that, and how often at most.
const EVEN_CUTS: u32 = 2;
const MORE_CUTS: usize = 48;
const DEEPEST_CUT: u32 = 8;
/// The longest step is from half of `r_outer` down to that over 2 to this power.
const HALVINGS: i32 = 6;
/// A peak of the bend is a feature if it is this share of the steepest, and turns a ray by this many radians.
const FEATURE_SHARE: f32 = 0.1;
const FEATURE_TURN: f32 = 1e-4;
/// An index at the surface that is nearer to 1 than this refracts nothing.
const LEAST_JUMP: f64 = 2e-6;
const SURFACE_POINTS: u32 = 192;

#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// True bounds on `|∇ ln n|`, from the centre out to the shape's corners.
    steepest: [f32; SHELLS],
    corner_radius: f64,
    /// The longest step that passes over no feature that was found.
    pub resolution: f32,
    /// The index may be too small somewhere, and a point where it is.
    pub may_end: bool,
    pub end: Option<DVec3>,
    pub refracts: bool,
    pub has_kinks: bool,
}

struct Cell {
    middle: DVec3,
    half: f64,
    cuts: u32,
    steepest: f32,
    may_end: bool,
}

pub fn has_value(index: f64) -> bool {
    INDICES.contains(&index)
}

impl Cell {
    fn new(formula: &IndexFormula, middle: DVec3, half: f64, cuts: u32) -> Self {
        let mut outputs = bounds(&formula.program, [middle - half, middle + half]);
        let (least, most) = outputs.next().unwrap_or_default();
        let slope = outputs.map(|(least, most)| most.max(-least).powi(2)).sum::<f64>().sqrt();
        let steepest = if least > 0.0 { (slope / least) as f32 } else { f32::INFINITY };
        Self { middle, half, cuts, steepest, may_end: !(has_value(least) && has_value(most)) }
    }

    /// Its nearest point to the centre.
    fn nearest(&self) -> DVec3 {
        (self.middle.abs() - self.half).max(DVec3::ZERO)
    }
}

impl Survey {
    pub fn new(formula: &IndexFormula, shape: ShapeType, r_outer: f32) -> Self {
        let outer = f64::from(r_outer);
        let (cells, corner_radius) =
            (cells(formula, shape, outer), if shape == ShapeType::Box { outer * 3f64.sqrt() } else { outer });
        let points = cells.iter().map(|cell| cell.middle).chain([DVec3::ZERO]).filter(|it| shape.radius(*it) <= outer);
        let (points, surface): (Vec<DVec3>, Vec<DVec3>) = (points.collect(), surface_points(shape, outer).collect());
        let may_end = cells.iter().any(|cell| cell.may_end);
        let is_kink = |it: &Instruction| {
            matches!(
                it,
                Instruction::Apply(
                    Op::Select | Op::Abs | Op::Min | Op::Max | Op::Clamp | Op::Floor | Op::Trunc | Op::Round,
                    _
                )
            )
        };
        let mut this = Self {
            steepest: [0.0; SHELLS],
            corner_radius,
            resolution: dispatch!(SimdLevel::chosen().level, simd => resolution(simd, formula, &points, shape, r_outer)),
            may_end,
            end: surface.iter().chain(&points).copied().filter(|_| may_end).find(|&it| !has_value(formula.at(it).0)),
            refracts: surface.iter().any(|&it| (formula.at(it).0 - 1.0).abs() > LEAST_JUMP),
            has_kinks: formula.program.keeping([0]).instructions.iter().any(is_kink),
        };
        for cell in &cells {
            let shells = this.shell(cell.nearest().length())..=this.shell((cell.middle.abs() + cell.half).length());
            this.steepest[shells].iter_mut().for_each(|it| *it = it.max(cell.steepest));
        }
        this
    }

    fn shell(&self, radius: f64) -> usize {
        ((radius / self.corner_radius * SHELLS as f64) as usize).min(SHELLS - 1)
    }

    /// A true bound on `|∇ ln n|` between two distances from the centre.
    pub fn steepest_between(&self, nearest: f64, furthest: f64) -> f32 {
        self.steepest[self.shell(nearest.min(furthest))..=self.shell(furthest)].iter().copied().fold(0.0, f32::max)
    }
}

/// Boxes that cover the shape.
fn cells(formula: &IndexFormula, shape: ShapeType, outer: f64) -> Vec<Cell> {
    let (mut cells, mut queue) =
        (vec![Some(Cell::new(formula, DVec3::ZERO, outer, 0))], BinaryHeap::from([(true, 0, 0)]));
    let mut cuts_left = MORE_CUTS;
    while let Some((is_even, _, index)) = queue.pop().filter(|(is_even, ..)| *is_even || cuts_left > 0) {
        let Some(Cell { middle, half, cuts, .. }) = cells[index].take() else { continue };
        cuts_left -= usize::from(!is_even);
        for corner in 0..8 {
            let side = DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), DVec3::ONE, DVec3::NEG_ONE);
            let cell = Cell::new(formula, middle + side * (half / 2.0), half / 2.0, cuts + 1);
            if shape.radius(cell.nearest()) <= outer {
                // Of equal bounds, the largest box goes first.
                let rank = (u64::from(cell.steepest.to_bits()) << 8) + u64::from(DEEPEST_CUT - cell.cuts);
                queue.extend((cell.cuts < DEEPEST_CUT).then_some((cell.cuts < EVEN_CUTS, rank, cells.len())));
                cells.push(Some(cell));
            }
        }
    }
    cells.into_iter().flatten().collect()
}

/// A Fibonacci lattice, and the six points on the axes.
fn surface_points(shape: ShapeType, outer: f64) -> impl Iterator<Item = DVec3> {
    let lattice = (0..SURFACE_POINTS).map(|index| {
        let height = 1.0 - f64::from(2 * index + 1) / f64::from(SURFACE_POINTS);
        let (sin, cos) = (f64::from(index) * std::f64::consts::TAU * std::f64::consts::GOLDEN_RATIO).sin_cos();
        (DVec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt()).with_y(height)
    });
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(lattice).map(move |it| it * (outer / shape.radius(it)))
}

/// The longest step in whose middle, at any of `points`, the bend has no peak that its ends do not show.
#[simd]
fn resolution<S: Simd>(simd: S, formula: &IndexFormula, points: &[DVec3], shape: ShapeType, r_outer: f32) -> f32 {
    let (mut steepest, mut peaks) = (0.0f32, [0.0f32; HALVINGS as usize]);
    let length = |halvings: usize| r_outer * (-1.0 - halvings as f32).exp2();
    for points in points.chunks(LANES) {
        let mut middles = Lanes3::default();
        (0..LANES).for_each(|lane| middles.set_lane(lane, points[lane % points.len()].as_vec3a()));
        let middles = middles.get(simd);
        let own = bend_inside(simd, formula, middles, shape, r_outer);
        steepest = steepest.max(max_where(own.max_abs().is_finite(), own.max_abs()));
        for (halvings, peak) in peaks.iter_mut().enumerate() {
            for axis in Vec3A::AXES {
                let half = V3::splat(simd, axis * (length(halvings) / 2.0));
                let before = own - bend_inside(simd, formula, middles - half, shape, r_outer);
                let after = own - bend_inside(simd, formula, middles + half, shape, r_outer);
                // Each coordinate peaks where it differs from both ends in the same way.
                let squares = before * after;
                let height = map3!(squares, |it| it.max(0.0).sqrt()).max_abs();
                *peak = peak.max(max_where((squares.x + squares.y + squares.z).is_finite(), height));
            }
        }
    }
    let is_missed =
        |&halvings: &usize| peaks[halvings] > (FEATURE_SHARE * steepest).max(FEATURE_TURN / length(halvings));
    length((0..peaks.len()).rev().find(is_missed).map_or(0, |halvings| halvings + 1))
}

/// `∇ ln n`, or NaN outside the shape.
#[inline(never)]
#[simd]
fn bend_inside<S: Simd>(simd: S, formula: &IndexFormula, points: V3<S>, shape: ShapeType, r_outer: f32) -> V3<S> {
    let (index, gradient) = formula.lanes(points);
    let radius = if shape == ShapeType::Box { points.max_abs() } else { points.length() };
    gradient * (radius.simd_le(r_outer) & index.simd_gt(0.0)).select(index.recip(), splat(simd, f32::NAN))
}
