//! Finds the terrains beside a terrain, and reads its border from them.

use glam::DVec2;

use crate::border::sample_on;
use crate::{Border, Ground};

/// More terrains than this cannot all be beside one, and are stacked instead.
const MAX_NEIGHBOURS: usize = 32;

/// Two terrains join where their heights differ by less than this fraction of a cell's width.
const JOIN_TOLERANCE: f64 = 0.01;

impl Border {
    /// `None` if none of `others` continues from an edge of `ground`.
    pub fn new<'a>(ground: &Ground, others: impl IntoIterator<Item = &'a Ground>) -> Option<Self> {
        let heightfield = ground.heightfield()?;
        let cells = heightfield.map.cells();
        let neighbours: Vec<&Ground> =
            others.into_iter().filter(|other| ground.may_be_beside(other)).take(MAX_NEIGHBOURS).collect();
        if neighbours.is_empty() {
            return None;
        }

        let side = |axis: usize, is_far: bool| -> Vec<f32> {
            let outward = DVec2::AXES[axis] * if is_far { 1.0 } else { -1.0 };
            let height_beyond = |along| {
                let at = sample_on(axis, is_far, along, cells).as_dvec2();
                let (edge, beyond) = (ground.world_from_grid(at), ground.world_from_grid(at + outward));
                let joins = |other: &&&Ground| {
                    let gap = || f64::from(other.height(edge) - ground.height(edge)).abs();
                    other.covers(beyond) && gap() <= JOIN_TOLERANCE * edge.distance(beyond)
                };
                neighbours.iter().find(joins).map_or(f32::NAN, |other| ground.local_height(other.height(beyond)))
            };
            (0..=cells[1 - axis])
                .map(height_beyond)
                .map(|height| if height.is_nan() { f32::NAN } else { height })
                .collect()
        };
        Self::from_sides([0, 1].map(|axis| [false, true].map(|is_far| side(axis, is_far))))
    }
}
