//! A whole frame: hands tiles to threads, and gathers their pixels.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use fearless_simd::dispatch;
use geodesic_pool::{Pool, PoolError};
use geodesic_scene::{Camera, Lighting, SceneSnapshot};
use glam::UVec2;
use tracing::info_span;

use crate::Settings;
use crate::stage::Stage;
use crate::tile::{TILE, Tile};
use crate::transport::Medium;

/// Tiles that a thread takes at once, side by side.
const RUN: u32 = 4;

pub type Pixel = [f32; 4];

/// Everything that decides a picture.
#[derive(Clone)]
pub struct Shot {
    pub scene: Arc<SceneSnapshot>,
    pub camera: Camera,
    /// That of scene 0: its own, unless the camera has another.
    pub lighting: Lighting,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub render_ms: f64,
    /// Samples, whether integrated or interpolated.
    pub rays: u64,
    /// The steps along all of those.
    pub steps: u64,
    pub threads: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    #[error("a film of {}×{} is refused: each side must be 1 to {}", .0.x, .0.y, Settings::MAX_SIDE)]
    Size(UVec2),
    #[error("its tolerance or number of samples is out of range")]
    Quality,
    #[error("its field of view, size or offset is not a finite number")]
    Camera,
    #[error(transparent)]
    Threads(#[from] PoolError),
    #[error("a rendering thread panicked: {0}")]
    Panicked(String),
    #[error("the frame was cancelled")]
    Cancelled,
}

impl Shot {
    /// Call this before allocating the picture.
    pub fn check(&self) -> Result<(), RenderError> {
        let Self { settings, camera, .. } = self;
        if settings.size.min_element() == 0 || settings.size.max_element() > Settings::MAX_SIDE {
            return Err(RenderError::Size(settings.size));
        }
        if !Settings::TOLERANCES.contains(&settings.tolerance) || !Settings::SAMPLES.contains(&settings.samples) {
            return Err(RenderError::Quality);
        }
        let window = camera.window_size.abs() + camera.window_center.abs();
        if !(camera.eye.is_finite() && window.length_squared().is_finite()) {
            return Err(RenderError::Camera);
        }
        Ok(())
    }
}

/// The working memory of a renderer, kept from frame to frame. No picture depends on what it held before.
#[derive(Default)]
pub struct Film {
    /// One for each thread.
    tiles: Vec<Mutex<Box<Tile>>>,
    /// One for each world.
    media: Vec<Medium>,
}

impl Film {
    /// Renders rows from the top into `pixels`, which must have the size in the shot's settings.
    pub fn render(&mut self, pool: &Pool, shot: &Shot, pixels: &mut [Pixel]) -> Result<Stats, RenderError> {
        shot.check()?;
        pool.install(|| self.render_in_pool(shot, pixels, &AtomicBool::new(false)))
    }

    pub(crate) fn render_in_pool(
        &mut self,
        shot: &Shot,
        pixels: &mut [Pixel],
        cancelled: &AtomicBool,
    ) -> Result<Stats, RenderError> {
        let _span = info_span!("render").entered();
        let started = Instant::now();
        let steps = catch_unwind(AssertUnwindSafe(|| self.expose(shot, pixels, cancelled))).map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            RenderError::Panicked(message.unwrap_or("no message").to_owned())
        })?;
        if cancelled.load(Ordering::Relaxed) {
            return Err(RenderError::Cancelled);
        }
        Ok(Stats {
            render_ms: started.elapsed().as_secs_f64() * 1e3,
            rays: pixels.len() as u64 * u64::from(shot.settings.passes()),
            steps,
            threads: self.tiles.len(),
        })
    }

    /// Returns the number of steps taken.
    fn expose(&mut self, shot: &Shot, pixels: &mut [Pixel], cancelled: &AtomicBool) -> u64 {
        let settings = &shot.settings;
        assert_eq!(pixels.len(), settings.pixel_count(), "the picture must have the film's size");
        let level = settings.simd.level;
        let stages = info_span!("prepare").in_scope(|| Stage::set(shot, &mut self.media, cancelled));
        self.tiles.resize_with(rayon::current_num_threads(), Mutex::default);

        let width = settings.size.x as usize;
        let bands: Vec<Mutex<&mut [Pixel]>> = pixels.chunks_mut(width * TILE as usize).map(Mutex::new).collect();
        let runs = bands.len() * settings.size.x.div_ceil(TILE * RUN) as usize;
        let next_run = AtomicUsize::new(0);
        let steps = rayon::broadcast(|thread| {
            let _span = info_span!("tiles").entered();
            let mut tile = self.tiles[thread.index()].lock().unwrap_or_else(PoisonError::into_inner);
            let mut steps = 0;
            loop {
                let run = next_run.fetch_add(1, Ordering::Relaxed);
                if run >= runs || cancelled.load(Ordering::Relaxed) {
                    return steps;
                }
                // Consecutive runs lie in different bands, so that threads seldom want the same lock.
                let (band, left) = (run % bands.len(), (run / bands.len()) as u32 * TILE * RUN);
                for x in (left..settings.size.x.min(left + TILE * RUN)).step_by(TILE as usize) {
                    steps += dispatch!(level, simd => tile.render(simd, &stages, UVec2::new(x, band as u32 * TILE)));
                    let mut rows = bands[band].lock().unwrap_or_else(PoisonError::into_inner);
                    dispatch!(level, simd => tile.resolve(simd, &mut rows, width, x as usize));
                }
            }
        });
        steps.into_iter().sum()
    }
}
