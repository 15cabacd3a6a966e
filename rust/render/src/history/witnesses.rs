//! Tells whether a change of the environment shows, from the cells that a frame traces anyway.

use geodesic_simd::{Bits, LANES};
use geodesic_trace::{PACKET, cell};
use glam::{UVec2, Vec3};

use super::picture::Picture;

/// A change shows once it is this much in tone, on average.
const LEAST_CHANGE: f32 = 0.004;

/// The top left pixel of each cell, and its tones before it was traced.
pub struct Witnesses(Vec<(UVec2, Vec3)>);

impl Witnesses {
    /// Those of some cells that are not stale.
    pub fn new(picture: &Picture, cells: &[Bits]) -> Self {
        let corners = picture.each_of(cells).filter(|&at| picture.cell(at).staleness < 1.0).map(|at| at * PACKET);
        let whole = corners.filter(|corner| (corner + PACKET).cmple(picture.region.size).all());
        Self(whole.map(|corner| (corner, tones_at(picture, corner))).collect())
    }

    /// It is false if there are none.
    pub fn are_unchanged(&self, picture: &Picture) -> bool {
        let changes = self.0.iter().map(|&(corner, tones)| (tones_at(picture, corner) - tones).abs().max_element());
        changes.sum::<f32>() < LEAST_CHANGE * self.0.len() as f32
    }
}

fn tones_at(picture: &Picture, corner: UVec2) -> Vec3 {
    let pixel = |at: UVec2| Vec3::from_slice(&picture.pixels[(at.y * picture.region.size.x + at.x) as usize]);
    ((0..LANES).map(|lane| pixel(corner + cell(lane))).sum::<Vec3>() / LANES as f32).max(Vec3::ZERO).map(f32::sqrt)
}
