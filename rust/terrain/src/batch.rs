//! Many queries at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use geodesic_pool::Pool;
use glam::{UVec2, Vec2, Vec3};

use crate::ground::CellPoint;
use crate::{Ground, Heightmap, Interpolation};

/// The fewest points that are worth waking a thread for.
const POINTS_PER_THREAD: usize = 8192;
/// How many points a thread takes at once.
const POINTS_PER_TASK: usize = 2048;
/// How many points go through each stage together.
const GROUP_SIZE: usize = 64;

impl Ground {
    /// [`height`](Self::height) at each point, to the bit. A pool helps with a large batch, if `pool` gives one.
    /// Returns whether every point was finite.
    pub fn heights(&self, points: &[Vec2], out: &mut [f32], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        let level = Level::new();
        for_each_task(points, out, pool, |points, out| {
            let mut done = 0;
            if let Some(heightfield) = self.heightfield() {
                for (points, out) in points.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
                    dispatch!(level, _ => self.heights_of_group(&heightfield.map, points, out));
                    done += GROUP_SIZE;
                }
            }
            points[done..].iter().zip(&mut out[done..]).for_each(|(point, out)| *out = self.height(point.as_dvec2()));
        })
    }

    pub fn normals(&self, points: &[Vec2], out: &mut [Vec3], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        for_each_task(points, out, pool, |points, out| {
            points.iter().zip(out).for_each(|(point, out)| *out = self.normal(point.as_dvec2()));
        })
    }

    /// The arithmetic is in loops that the compiler makes vectors of, and the reads of samples are in a loop so short
    /// that the CPU waits for many of them at once: at random points nearly all miss its caches.
    #[inline(always)]
    fn heights_of_group(&self, map: &Heightmap, points: &[Vec2; GROUP_SIZE], out: &mut [f32; GROUP_SIZE]) {
        let (mut columns, mut rows, mut across, mut down) =
            ([0; GROUP_SIZE], [0; GROUP_SIZE], [0.0; GROUP_SIZE], [0.0; GROUP_SIZE]);
        for i in 0..GROUP_SIZE {
            let (cell, within) = self.locate(map, points[i].as_dvec2());
            (columns[i], rows[i], across[i], down[i]) = (cell.x, cell.y, within.x, within.y);
        }
        let mut cells = [map.cell(UVec2::ZERO); GROUP_SIZE];
        for i in 0..GROUP_SIZE {
            cells[i] = map.cell(UVec2::new(columns[i], rows[i]));
        }
        let mut corners = [[0.0; 4]; GROUP_SIZE];
        for i in 0..GROUP_SIZE {
            corners[i] = cells[i].corners();
        }

        let cell_point =
            |i: usize| CellPoint { corners: corners[i].map(f64::from), within: [across[i], down[i]].into() };
        match self.interpolation() {
            Interpolation::Triangles => {
                (0..GROUP_SIZE).for_each(|i| out[i] = self.world_height(cell_point(i).on_triangle()))
            }
            Interpolation::Bilinear => {
                (0..GROUP_SIZE).for_each(|i| out[i] = self.world_height(cell_point(i).bilinear()))
            }
        }
        let needs_fallback = |i: usize| out[i].is_nan() | !points[i].x.is_finite() | !points[i].y.is_finite();
        if (0..GROUP_SIZE).fold(false, |any, i| any | needs_fallback(i)) {
            for (point, out) in points.iter().zip(out).filter(|(point, out)| out.is_nan() || !point.is_finite()) {
                *out = self.height(point.as_dvec2());
            }
        }
    }
}

/// Returns whether every point was finite.
fn for_each_task<T: Send>(
    points: &[Vec2],
    out: &mut [T],
    pool: impl FnOnce() -> Option<Arc<Pool>>,
    answer: impl Fn(&[Vec2], &mut [T]) + Sync,
) -> bool {
    assert_eq!(points.len(), out.len(), "each place needs room for its answer");
    let (tasks, are_finite) =
        (Mutex::new(points.chunks(POINTS_PER_TASK).zip(out.chunks_mut(POINTS_PER_TASK))), AtomicBool::new(true));
    let next_task = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((points, out)) = next_task() {
            geodesic_pool::fault_injection::point();
            answer(points, out);
            let numbers: &[f32] = bytemuck::cast_slice(points);
            are_finite.fetch_and(numbers.iter().fold(true, |all, number| all & number.is_finite()), Ordering::Relaxed);
        }
    };
    let helpers = (points.len() / POINTS_PER_THREAD).saturating_sub(1);
    match (helpers > 0).then(pool).flatten() {
        // The caller works too, and so loses no time while the others wake.
        Some(pool) => pool.in_place_scope(|scope| {
            (0..helpers.min(pool.thread_count())).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
        None => work(),
    }
    are_finite.into_inner()
}
