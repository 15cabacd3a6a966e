//! Finds what a chord of each ray in a tile hits, with one walk of the hierarchies for all of them.
//!
//! A tile is sixteen packets of sixteen rays. Their chords are enclosed in a [`beam`], the hierarchies are culled
//! against that ([`cull`]), and each triangle left is tested against the packets that it overlaps ([`packet`]).
//! Where one beam would be too loose, each packet gets its own, and in the end each [`ray`] goes alone.

mod batch;
mod beam;
mod chord;
mod cull;
mod dense;
mod frustum;
mod obstacle;
mod packet;
mod precision;
mod probe;
mod ray;
mod stack;
mod walk;

pub use beam::Grid;
use beam::{Beam, OVERSHOOT};
pub use chord::{Chords, Interpolation, interpolate};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{Aabb3, SceneSnapshot, Shadows};
use glam::Vec3A;
pub use obstacle::{Purpose, Veil};
pub use packet::Hits;
use packet::Packet;
pub use precision::{HIT_ERROR, most_magnitude};

use crate::lanes::{ALL, Bits, LANES, V3, each, greatest, mask};
use crate::surface::PixelCone;

/// For each packet of a tile, some of its rays.
pub type RaySet = [Bits; LANES];

/// The packets that have a ray in the set.
#[inline(always)]
pub fn packets_of(rays: &RaySet) -> Bits {
    rays.iter().enumerate().fold(0, |packets, (packet, &lanes)| packets | Bits::from(lanes != 0) << packet)
}

/// What chords can hit.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub scene: &'a SceneSnapshot,
    pub eye: Vec3A,
    pub cull_mask: u32,
    /// The path lengths between which geometry is there.
    pub near: f32,
    pub far: f32,
    pub purpose: Purpose,
    pub cone: &'a PixelCone,
    pub casters: Casters,
    /// No instance counts as having a greater [magnitude](precision).
    pub magnitude: f32,
    /// For shadow rays, if some instance may exceed it: the [`most_magnitude`] at their starts.
    pub most_magnitude: Option<f32>,
}

/// The instances that shadow rays look for.
#[derive(Clone, Copy)]
pub enum Casters {
    All,
    Only(usize),
    AllBut(usize),
}

impl Target<'_> {
    #[inline(always)]
    fn includes(&self, instance: usize) -> bool {
        let instances = &self.scene.instances;
        if self.purpose == Purpose::Shadow {
            let is_wanted = match self.casters {
                Casters::All => true,
                Casters::Only(wanted) => instance == wanted,
                Casters::AllBut(unwanted) => instance != unwanted,
            };
            is_wanted && instances.layers[instance] & self.cull_mask != 0 && instances.shadows[instance] != Shadows::Off
        } else {
            self.scene.is_seen(instance, self.cull_mask)
        }
    }

    /// Whether these chords, and any interpolated between them, lie `gap` to one side of all geometry.
    #[inline(always)]
    pub fn is_missed_by<S: Simd>(&self, from: V3<S>, to: V3<S>, lanes: Bits, gap: f32) -> bool {
        let (simd, bounds) = (from.x.simd, self.scene.instance_tlas().bounds);
        let lane = lanes.trailing_zeros() as usize;
        let spread = from.relative_to(lane).magnitude().max(to.relative_to(lane).magnitude());
        let middle = Aabb3::from_segment((from.lane(lane) + self.eye).into(), (to.lane(lane) + self.eye).into());
        let margin = OVERSHOOT * greatest(mask(simd, lanes), spread) + 1e-5 * middle.magnitude().max_element();
        !middle.expand(margin + gap).overlaps(&bounds)
    }

    /// The centre and radius of a sphere that holds all geometry.
    #[inline(always)]
    pub fn extent(&self) -> Option<(Vec3A, f32)> {
        let bounds = self.scene.instance_tlas().bounds;
        (!bounds.is_empty()).then(|| (Vec3A::from(bounds.center()) - self.eye, bounds.extents().length() * 1.001))
    }
}

/// A tile's chords, and what they hit.
#[derive(Default)]
pub struct Caster {
    pub chords: [Chords; LANES],
    /// The rays that hit something. Only these have valid `hits`, and only their packets surely have `chords`.
    pub found: RaySet,
    pub hits: [Hits; LANES],
    /// The blended surfaces that rays have passed, some of them perhaps beyond their hits. Whoever casts takes them.
    pub veils: Vec<Veil>,
    /// The lanes of each packet whose chords are valid, once it has any.
    pub peers: RaySet,
    packets: [Packet; LANES],
    /// The packets whose `chords` are filled in.
    filled: Bits,
    stack: stack::Stack,
    batch: batch::Batch,
    crossings: batch::Crossings,
}

/// The nodes, leaves and triangles that a beam may test for each of its rays before narrower beams would be quicker.
const BUNDLE_WORK: u32 = 40;
const GRID_WORK: u32 = 8;
const PACKET_WORK: u32 = 8;
const TILE_WORK: u32 = 6;

/// Up to this many rays are quicker one by one than in any beam.
const FEW_RAYS: u32 = 3;

impl Caster {
    /// Casts the chords of `live`, which come from `interpolation` or are already in `self.chords`.
    /// `grid` says where in the picture they are, if they are neighbours there.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        live: &RaySet,
        grid: Option<&Grid<'_>>,
        interpolation: Option<&Interpolation<'_>>,
    ) {
        self.search(simd, target, live, grid, interpolation);
        for packet in each(if target.purpose == Purpose::Shadow { 0 } else { packets_of(&self.found) }) {
            target.refine(simd, &self.chords[packet], self.found[packet], &mut self.hits[packet]);
        }
    }

    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        live: &RaySet,
        grid: Option<&Grid<'_>>,
        interpolation: Option<&Interpolation<'_>>,
    ) {
        let packets = packets_of(live);
        let ray_count: u32 = live.iter().map(|lanes| lanes.count_ones()).sum();
        self.found = [0; LANES];
        self.peers = if interpolation.is_some() { [ALL; LANES] } else { *live };
        self.filled = if interpolation.is_some() { 0 } else { packets };
        if let Some(grid) = grid
            && let Some(beam) = Beam::along_grid(simd, grid, Some(packets))
            && self.walk(
                simd,
                target,
                &beam,
                live,
                interpolation,
                ray_count * if interpolation.is_some() { BUNDLE_WORK } else { GRID_WORK },
            )
        {
            return;
        }

        for packet in each(packets) {
            self.fill(simd, packet, interpolation);
        }
        if packets.count_ones() > 1 && self.cast_in_box(simd, target, live, ray_count * TILE_WORK) {
            return;
        }
        for packet in each(packets) {
            let mut part = [0; LANES];
            part[packet] = live[packet] & !self.found[packet];
            let count = part[packet].count_ones();
            if count <= FEW_RAYS
                || self.chords[packet].fan_out(simd, part[packet])
                || !self.cast_in_box(simd, target, &part, count * PACKET_WORK)
            {
                self.cast_singly(simd, target, packet, part[packet] & !self.found[packet]);
            }
        }
    }

    #[simd]
    fn cast_in_box<S: Simd>(&mut self, simd: S, target: &Target<'_>, live: &RaySet, budget: u32) -> bool {
        match Beam::around(simd, &self.chords, live) {
            Some(beam) => self.walk(simd, target, &beam, live, None, budget),
            None => false,
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, packet: usize, interpolation: Option<&Interpolation<'_>>) {
        if self.filled & 1 << packet == 0
            && let Some(interpolation) = interpolation
        {
            interpolation.fill(simd, packet, &mut self.chords[packet]);
            self.filled |= 1 << packet;
        }
    }
}
