//! A frame in which a set of chords runs along Z, and bounds on them there.
//!
//! Each chord has a place `(u, v)` across the beam, and stays within `pad(Z)` of `(u, v) · pitch(Z)`. For a bundle the
//! place is its pixel, which makes the beam nearly a pinhole camera. Other beams are boxes, with a pitch of one.

use fearless_simd::prelude::*;
use glam::{Mat3A, Vec2, Vec3A};

use super::{Chords, RaySet, packets_of};
use crate::lanes::{Bits, F, LANES, Lanes, Lanes3, V3, each, greatest, least, mask};

/// Interpolated rays can stray further than the samples: biquadratic weights sum to at most 1.57 in magnitude.
pub const OVERSHOOT: f32 = 1.6;

/// The most pixels of padding at which projecting still beats a box.
const WIDEST_PAD: f32 = 8.0;

/// Sixteen sample rays' chords, and where they and the tile's packets are, in pixels from the samples' middle.
pub struct Grid<'a> {
    pub samples: &'a Chords,
    pub places: &'a [Lanes; 2],
    /// The lanes at the top left, top right, bottom left and bottom right.
    pub corners: [usize; 4],
    /// The top left pixel of each packet.
    pub packet_places: [Lanes; 2],
}

/// A value for X and one for Y, linear in Z.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub base: Vec2,
    pub slope: Vec2,
}

impl Ramp {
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
    pub pitch: Ramp,
    pub pad: Ramp,
    pub depth: (f32, f32),
    /// The least and greatest place of each packet, by axis.
    pub packet_min: [Lanes; 2],
    pub packet_max: [Lanes; 2],
    /// No chord of each packet starts at a lesser Z.
    pub packet_start: Lanes,
    /// The least and greatest place of all live packets.
    pub min: Vec2,
    pub max: Vec2,
    /// Places are pixel centres, at whole numbers plus a half.
    pub on_grid: bool,
}

/// Chords in a beam's frame: `(X, Y) = base + slope · Z` for `Z` from `start` to `end`.
pub struct Lines<S: Simd> {
    pub base: [F<S>; 2],
    pub slope: [F<S>; 2],
    pub start: F<S>,
    pub end: F<S>,
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    pub fn new(simd: S, chords: &Chords, origin: Vec3A, basis: &Mat3A) -> Self {
        let from = (chords.from.get(simd) - V3::splat(simd, origin)).transformed(basis);
        let along = (chords.to.get(simd) - chords.from.get(simd)).transformed(basis);
        let inverse = along.z.recip();
        let slope = [along.x * inverse, along.y * inverse];
        let base = [slope[0].mul_add(-from.z, from.x), slope[1].mul_add(-from.z, from.y)];
        Self { base, slope, start: from.z, end: from.z + along.z }
    }
}

impl Beam {
    /// `None` where the bundle is too distorted for its pixels to be found by projection.
    #[inline(always)]
    pub fn along_grid<S: Simd>(simd: S, grid: &Grid<'_>, packets: Bits) -> Option<Self> {
        let half = grid.places[0].0[grid.corners[3]];
        let (origin, across_start, down_start) = middle_and_slopes(&grid.samples.from, grid.corners, half);
        let (middle_end, across_end, down_end) = middle_and_slopes(&grid.samples.to, grid.corners, half);
        let axes =
            Mat3A::from_cols(across_start.midpoint(across_end), down_start.midpoint(down_end), middle_end - origin);
        let basis = axes.try_inverse()?;
        // The pitch is one at Z = ½.
        let base = Vec2::new((basis * across_start).x, (basis * down_start).y);
        let pitch = Ramp { base, slope: 2.0 * (1.0 - base) };

        let lines = Lines::new(simd, grid.samples, origin, &basis);
        if (lines.end - lines.start).simd_gt(0.5).any_false() {
            return None;
        }
        let slip = lines.start.abs().reduce_max() * OVERSHOOT;
        let depth = (-slip - 1e-3, 1.001 + (lines.end - 1.0).abs().reduce_max() * OVERSHOOT);
        let mut pads = [Vec2::ZERO; 2];
        for (pad, z) in pads.iter_mut().zip([depth.0, depth.1]) {
            let pitch = pitch.at(z);
            for axis in 0..2 {
                let stray = lines.slope[axis].mul_add(z, lines.base[axis]) - grid.places[axis].get(simd) * pitch[axis];
                pad[axis] = stray.abs().reduce_max() * OVERSHOOT;
            }
            // Past a focus the pitch is negative, and the beam's sides swap.
            *pad += 0.01 * pitch.abs() + 2.0 * half * (-pitch).max(Vec2::ZERO);
        }
        if !pads[0].midpoint(pads[1]).cmple(Vec2::splat(WIDEST_PAD)).all() {
            return None;
        }
        let slope = (pads[1] - pads[0]) / (depth.1 - depth.0);

        let live = mask(simd, packets);
        let [left, top] = [grid.packet_places[0].get(simd), grid.packet_places[1].get(simd)];
        Some(Self {
            origin,
            axes,
            basis,
            pitch,
            pad: Ramp { base: pads[0] - slope * depth.0, slope },
            depth,
            packet_min: grid.packet_places,
            packet_max: [Lanes((left + 3.0).to_array()), Lanes((top + 3.0).to_array())],
            packet_start: Lanes([f32::NEG_INFINITY; LANES]),
            min: Vec2::new(least(live, left), least(live, top)),
            max: Vec2::new(greatest(live, left), greatest(live, top)) + 3.0,
            on_grid: true,
        })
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

        let mut beam = Self {
            origin,
            axes,
            basis,
            pitch: Ramp { base: Vec2::ONE, slope: Vec2::ZERO },
            pad: Ramp { base: Vec2::ZERO, slope: Vec2::ZERO },
            depth: (0.0, 0.0),
            packet_min: Default::default(),
            packet_max: Default::default(),
            packet_start: Lanes::default(),
            min: Vec2::INFINITY,
            max: Vec2::NEG_INFINITY,
            on_grid: false,
        };
        for packet in each(packets) {
            let lanes = mask(simd, live[packet]);
            let from = (chords[packet].from.get(simd) - V3::splat(simd, origin)).transformed(&basis);
            let to = (chords[packet].to.get(simd) - V3::splat(simd, origin)).transformed(&basis);
            if (lanes & !(to.z - from.z).simd_gt((to - from).magnitude() * 0.5)).any_true() {
                return None;
            }
            let min = Vec2::new(least(lanes, from.x.min(to.x)), least(lanes, from.y.min(to.y)));
            let max = Vec2::new(greatest(lanes, from.x.max(to.x)), greatest(lanes, from.y.max(to.y)));
            for axis in 0..2 {
                beam.packet_min[axis].0[packet] = min[axis];
                beam.packet_max[axis].0[packet] = max[axis];
            }
            (beam.min, beam.max) = (beam.min.min(min), beam.max.max(max));
            beam.packet_start.0[packet] = least(lanes, from.z);
            beam.depth = (beam.depth.0.min(beam.packet_start.0[packet]), beam.depth.1.max(greatest(lanes, to.z)));
        }
        beam.pad.base = Vec2::splat(1e-6 * (beam.depth.1 - beam.depth.0));
        Some(beam)
    }
}

/// The mean of four corner points, and how they change for each pixel across and down.
#[inline(always)]
fn middle_and_slopes(points: &Lanes3, corners: [usize; 4], half: f32) -> (Vec3A, Vec3A, Vec3A) {
    let [a, b, c, d] =
        [points.lane(corners[0]), points.lane(corners[1]), points.lane(corners[2]), points.lane(corners[3])];
    let scale = 0.25 / half;
    ((a + b + c + d) * 0.25, ((b - a) + (d - c)) * scale, ((c - a) + (d - b)) * scale)
}
