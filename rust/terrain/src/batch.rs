//! Many queries at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use geodesic_pool::Pool;
use glam::{UVec2, Vec2, Vec3};

use crate::ground::Spot;
use crate::{Ground, Heightmap, Interpolation};

/// The fewest places that are worth waking a thread for.
const PLACES_A_THREAD: usize = 8192;
/// Places that a thread takes at once.
const RUN: usize = 2048;
/// Places that go through each stage together.
const GROUP: usize = 64;

impl Ground {
    /// [`height`](Self::height) at each place, to the bit. A pool helps with a large batch, if `pool` gives one.
    /// Returns whether every place was finite.
    pub fn heights(&self, places: &[Vec2], out: &mut [f32], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        let level = Level::new();
        in_runs(places, out, pool, |places, out| {
            let mut done = 0;
            if let Some(relief) = self.relief() {
                for (places, out) in places.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
                    dispatch!(level, _ => self.group(&relief.map, places, out));
                    done += GROUP;
                }
            }
            places[done..].iter().zip(&mut out[done..]).for_each(|(place, out)| *out = self.height(place.as_dvec2()));
        })
    }

    pub fn normals(&self, places: &[Vec2], out: &mut [Vec3], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        in_runs(places, out, pool, |places, out| {
            places.iter().zip(out).for_each(|(place, out)| *out = self.normal(place.as_dvec2()));
        })
    }

    /// The arithmetic is in loops that the compiler makes vectors of, and the reads of samples are in a loop so short
    /// that the CPU waits for many of them at once: at random places nearly all miss its caches.
    #[inline(always)]
    fn group(&self, map: &Heightmap, places: &[Vec2; GROUP], out: &mut [f32; GROUP]) {
        let (mut columns, mut rows, mut across, mut down) = ([0; GROUP], [0; GROUP], [0.0; GROUP], [0.0; GROUP]);
        for i in 0..GROUP {
            let (cell, within) = self.locate(map, places[i].as_dvec2());
            (columns[i], rows[i], across[i], down[i]) = (cell.x, cell.y, within.x, within.y);
        }
        let mut cells = [map.cell(UVec2::ZERO); GROUP];
        for i in 0..GROUP {
            cells[i] = map.cell(UVec2::new(columns[i], rows[i]));
        }
        let mut corners = [[0.0; 4]; GROUP];
        for i in 0..GROUP {
            corners[i] = cells[i].corners();
        }

        let spot = |i: usize| Spot { corners: corners[i].map(f64::from), within: [across[i], down[i]].into() };
        match self.interpolation() {
            Interpolation::Triangles => (0..GROUP).for_each(|i| out[i] = self.world_height(spot(i).on_triangle())),
            Interpolation::Bilinear => (0..GROUP).for_each(|i| out[i] = self.world_height(spot(i).bilinear())),
        }
        let is_odd = |i: usize| out[i].is_nan() | !places[i].x.is_finite() | !places[i].y.is_finite();
        if (0..GROUP).fold(false, |any, i| any | is_odd(i)) {
            for (place, out) in places.iter().zip(out).filter(|(place, out)| out.is_nan() || !place.is_finite()) {
                *out = self.height(place.as_dvec2());
            }
        }
    }
}

/// Returns whether every place was finite.
fn in_runs<T: Send>(
    places: &[Vec2],
    out: &mut [T],
    pool: impl FnOnce() -> Option<Arc<Pool>>,
    answer: impl Fn(&[Vec2], &mut [T]) + Sync,
) -> bool {
    assert_eq!(places.len(), out.len(), "each place needs room for its answer");
    let (runs, are_finite) = (Mutex::new(places.chunks(RUN).zip(out.chunks_mut(RUN))), AtomicBool::new(true));
    let next_run = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((places, out)) = next_run() {
            geodesic_pool::fault_injection::point();
            answer(places, out);
            let numbers: &[f32] = bytemuck::cast_slice(places);
            are_finite.fetch_and(numbers.iter().fold(true, |all, number| all & number.is_finite()), Ordering::Relaxed);
        }
    };
    let helpers = (places.len() / PLACES_A_THREAD).saturating_sub(1);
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
