//! A frame in which a set of chords runs along Z, and bounds on them there.
//!
//! Each chord has a place `(u, v)` across the beam, and stays within `pad(Z)` of `(u, v) · pitch(Z)`. For a bundle the
//! place is its pixel, which makes the beam nearly a pinhole camera. Other beams are boxes, with a pitch of one.

use fearless_simd::prelude::*;
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, each_bit, mask, max_where, min_where, splat};
use glam::{Mat3A, UVec2, Vec2, Vec3A};

use crate::chord::Chords;
use crate::ray_set::{RaySet, packets_of};

/// Interpolated rays can stray further than the samples: biquadratic weights sum to at most 1.57 in magnitude.
pub const OVERSHOOT: f32 = 1.6;

/// The same for what is left once a plane is fitted to the samples. That is nearly of degree two, whose bound is 1.25.
const RESIDUAL_OVERSHOOT: f32 = 1.3;

/// The most pixels of padding at which projecting still beats a box.
const WIDEST_PAD: f32 = 8.0;

/// The pixels by which a projected triangle is grown, for rounding.
pub const ROUNDING_PAD: f32 = 0.01;

/// Sixteen sample rays' chords, and where they are in the picture.
pub struct SampleGrid<'a> {
    pub samples: &'a Chords,
    /// In pixels from their middle, which is in pixels from the tile's top left ray.
    pub places: &'a [Lanes; 2],
    pub middle: Vec2,
    /// The lanes at the top left, top right, bottom left and bottom right; and two whose mean is in the middle.
    pub corners: [usize; 4],
    pub inner: [usize; 2],
}

/// A value for X and one for Y, linear in Z.
#[derive(Clone, Copy)]
pub struct LinearInZ {
    pub base: Vec2,
    pub slope: Vec2,
}

impl LinearInZ {
    #[inline(always)]
    pub fn at(&self, z: f32) -> Vec2 {
        self.base + self.slope * z
    }
}

pub struct Beam {
    pub origin: Vec3A,
    /// The frame's axes in the world, and their inverse, which takes a world offset into the frame.
    pub axes: Mat3A,
    pub basis: Mat3A,
    pub pitch: LinearInZ,
    pub pad: LinearInZ,
    /// A closer bound than `pad`, which is linear in `|Z − ½|`. It holds where the pitch is positive.
    pub deviation: LinearInZ,
    pub depth: (f32, f32),
    /// The least and greatest place of all live rays.
    pub min: Vec2,
    pub max: Vec2,
    /// The pitch is not one throughout.
    pub tapers: bool,
    /// From a place to its pixel in the tile, if the rays are at whole pixels.
    pub pixels: Option<Vec2>,
    /// Where the packets are, if there are several and they are not at whole pixels.
    pub boxes: Option<Boxes>,
}

/// The least and greatest place of each packet, by axis, and the least Z at which one of its chords starts.
#[derive(Default)]
pub struct Boxes {
    pub min: [Lanes; 2],
    pub max: [Lanes; 2],
    pub start: Lanes,
}

/// Chords in a beam's frame: `(X, Y) = base + slope · Z` for `Z` from `start` to `end`.
pub struct Lines<S: Simd> {
    pub base: [F<S>; 2],
    pub slope: [F<S>; 2],
    pub start: F<S>,
    pub end: F<S>,
    pub inverse_span: F<S>,
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    pub fn new(simd: S, chords: &Chords, origin: Vec3A, basis: &Mat3A) -> Self {
        let from = (chords.from.get(simd) - V3::splat(simd, origin)).transformed(basis);
        let along = (chords.to.get(simd) - chords.from.get(simd)).transformed(basis);
        let inverse = along.z.recip();
        let slope = [along.x * inverse, along.y * inverse];
        let base = [slope[0].mul_add(-from.z, from.x), slope[1].mul_add(-from.z, from.y)];
        Self { base, slope, start: from.z, end: from.z + along.z, inverse_span: inverse }
    }
}

impl Beam {
    /// Round the rays of some packets, or else round the whole grid. `None` where the bundle is too distorted for its
    /// pixels to be found by projection.
    #[inline(always)]
    pub fn along_grid<S: Simd>(simd: S, grid: &SampleGrid<'_>, packets: Option<Bits>) -> Option<Self> {
        let half = grid.places[0].0[grid.corners[3]];
        let (origin, across_start, down_start) = middle_and_slopes(&grid.samples.from, grid, half);
        let (middle_end, across_end, down_end) = middle_and_slopes(&grid.samples.to, grid, half);
        let axes =
            Mat3A::from_cols(across_start.midpoint(across_end), down_start.midpoint(down_end), middle_end - origin);
        let basis = axes.try_inverse()?;
        // The pitch is one at Z = ½.
        let base = Vec2::new((basis * across_start).x, (basis * down_start).y);
        let pitch = LinearInZ { base, slope: 2.0 * (1.0 - base) };

        let lines = Lines::new(simd, grid.samples, origin, &basis);
        if (lines.end - lines.start).simd_gt(0.5).any_false() {
            return None;
        }
        let slip = lines.start.abs().reduce_max() * OVERSHOOT;
        let depth = (-slip - 1e-3, 1.001 + (lines.end - 1.0).abs().reduce_max() * OVERSHOOT);
        let mut deviation = LinearInZ { base: Vec2::ZERO, slope: Vec2::ZERO };
        for axis in 0..2 {
            let (place, slope) = (grid.places[axis].get(simd), lines.slope[axis]);
            deviation.base[axis] =
                (slope.mul_add(0.5, lines.base[axis]) - place).abs().reduce_max() * RESIDUAL_OVERSHOOT;
            deviation.slope[axis] = place.mul_add(-pitch.slope[axis], slope).abs().reduce_max() * RESIDUAL_OVERSHOOT;
        }
        // Past a focus the pitch is negative, and the beam's sides swap.
        let pad_at = |z: f32| {
            deviation.at((z - 0.5).abs())
                + ROUNDING_PAD * pitch.at(z).abs()
                + 2.0 * half * (-pitch.at(z)).max(Vec2::ZERO)
        };
        let pads = [pad_at(depth.0), pad_at(depth.1)];
        if !pads[0].midpoint(pads[1]).cmple(Vec2::splat(WIDEST_PAD.max(half))).all() {
            return None;
        }
        let slope = (pads[1] - pads[0]) / (depth.1 - depth.0);
        let [min, max] = packets.map_or([Vec2::splat(-half), Vec2::splat(half)], |it| places_of(it, grid.middle));
        let (pad, pixels) = (LinearInZ { base: pads[0] - slope * depth.0, slope }, packets.map(|_| grid.middle));
        Some(Self { origin, axes, basis, pitch, pad, deviation, depth, min, max, tapers: true, pixels, boxes: None })
    }

    /// The least and greatest place of some of its packets.
    #[inline(always)]
    pub fn window<S: Simd>(&self, simd: S, packets: Bits) -> [Vec2; 2] {
        match (self.pixels, &self.boxes) {
            (Some(middle), _) => places_of(packets, middle),
            (_, Some(boxes)) => boxes.window(simd, packets),
            _ => [self.min, self.max],
        }
    }

    /// A box along the first live chord. `None` if another heads too far from that way.
    #[inline(always)]
    pub fn around<S: Simd>(simd: S, chords: &[Chords], live: &RaySet) -> Option<Self> {
        let packets = packets_of(live);
        let (first, last) = (packets.trailing_zeros() as usize, packets.ilog2() as usize);
        let (first_lane, last_lane) = (live[first].trailing_zeros() as usize, live[last].ilog2() as usize);
        let origin = chords[first].from.lane(first_lane);
        let forward = (chords[first].to.lane(first_lane) - origin).try_normalize()?;
        // The rays tend to be strung out between the first and the last, and the box is tightest along that line.
        let spread = chords[last].to.lane(last_lane) - chords[first].to.lane(first_lane);
        let (a, b) = forward.any_orthonormal_pair();
        let lean = Vec2::new(spread.dot(a), spread.dot(b)).normalize_or(Vec2::X);
        let axes = Mat3A::from_cols(a * lean.x + b * lean.y, b * lean.x - a * lean.y, forward);
        let basis = axes.transpose();

        let (mut boxes, mut furthest) = (Boxes::default(), splat(simd, 0.0));
        for packet in each_bit(packets) {
            let lanes = mask(simd, live[packet]);
            let from = (chords[packet].from.get(simd) - V3::splat(simd, origin)).transformed(&basis);
            let to = (chords[packet].to.get(simd) - V3::splat(simd, origin)).transformed(&basis);
            if (lanes & !(to.z - from.z).simd_gt((to - from).max_abs() * 0.5)).any_true() {
                return None;
            }
            for (axis, (from, to)) in [(from.x, to.x), (from.y, to.y)].into_iter().enumerate() {
                boxes.min[axis].0[packet] = min_where(lanes, from.min(to));
                boxes.max[axis].0[packet] = max_where(lanes, from.max(to));
            }
            boxes.start.0[packet] = min_where(lanes, from.z);
            furthest = lanes.select(furthest.max(to.z), furthest);
        }
        let [min, max] = boxes.window(simd, packets);
        let depth = (min_where(mask(simd, packets), boxes.start.get(simd)).min(0.0), furthest.reduce_max());
        let pad = LinearInZ { base: Vec2::splat(1e-6 * (depth.1 - depth.0)), slope: Vec2::ZERO };
        Some(Self {
            origin,
            axes,
            basis,
            pitch: LinearInZ { base: Vec2::ONE, slope: Vec2::ZERO },
            pad,
            deviation: pad,
            depth,
            min,
            max,
            tapers: false,
            pixels: None,
            boxes: (first != last).then_some(boxes),
        })
    }
}

impl Boxes {
    #[inline(always)]
    fn window<S: Simd>(&self, simd: S, packets: Bits) -> [Vec2; 2] {
        let (Self { min, max, .. }, used) = (self, mask(simd, packets));
        [
            Vec2::new(min_where(used, min[0].get(simd)), min_where(used, min[1].get(simd))),
            Vec2::new(max_where(used, max[0].get(simd)), max_where(used, max[1].get(simd))),
        ]
    }
}

/// The first and last pixel of a rectangle round some packets, from `middle`.
#[inline(always)]
fn places_of(packets: Bits, middle: Vec2) -> [Vec2; 2] {
    let columns = (packets | packets >> 4 | packets >> 8 | packets >> 12) & 15;
    let first = UVec2::new(columns.trailing_zeros(), packets.trailing_zeros() / 4);
    let last = UVec2::new(columns.ilog2(), packets.ilog2() / 4);
    [(first * 4).as_vec2() - middle, (last * 4 + 3).as_vec2() - middle]
}

/// The plane that is nearest to some points: its middle, and how it changes for each pixel across and down.
#[inline(always)]
fn middle_and_slopes(points: &Lanes3, grid: &SampleGrid<'_>, half: f32) -> (Vec3A, Vec3A, Vec3A) {
    let (corners, inner) = (grid.corners, points.lane(grid.inner[0]) + points.lane(grid.inner[1]));
    let [a, b, c, d] =
        [points.lane(corners[0]), points.lane(corners[1]), points.lane(corners[2]), points.lane(corners[3])];
    let scale = 0.25 / half;
    ((a + b + c + d) * 0.125 + inner * 0.25, ((b - a) + (d - c)) * scale, ((c - a) + (d - b)) * scale)
}
