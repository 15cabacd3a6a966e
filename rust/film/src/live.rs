use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};

use geodesic_pool::Pool;

use crate::{Film, Pixel, RenderError, Shot, Stats};

/// Renders one frame at a time in the background. Dropping it abandons that frame within a tile's time.
pub struct LiveFilm {
    pool: Pool,
    cancelled: Arc<AtomicBool>,
    /// Here between frames, and with the pool during one.
    buffers: Option<Buffers>,
    pending: Option<Receiver<Finished>>,
}

type Finished = (Buffers, Shot, Result<Stats, RenderError>);

#[derive(Default)]
struct Buffers {
    film: Film,
    pixels: Vec<Pixel>,
}

pub struct LiveFrame<'a> {
    pub shot: Shot,
    pub pixels: &'a [Pixel],
    pub stats: Stats,
}

impl LiveFilm {
    pub fn new(pool: Pool) -> Self {
        Self { pool, cancelled: Arc::default(), buffers: None, pending: None }
    }

    pub fn thread_count(&self) -> usize {
        self.pool.thread_count()
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Returns at once. Does nothing while the last frame has not been collected by [`poll`](Self::poll).
    pub fn start(&mut self, shot: Shot) {
        if self.is_busy() {
            return;
        }
        let (sender, receiver) = sync_channel(1);
        let mut buffers = self.buffers.take().unwrap_or_default();
        let cancelled = self.cancelled.clone();
        self.pool.spawn(move || {
            let result = shot.check().and_then(|()| {
                buffers.pixels.resize(shot.settings.pixel_count(), [0.0; 4]);
                buffers.film.render_in_pool(&shot, &mut buffers.pixels, &cancelled)
            });
            // Nobody listens once the film is dropped.
            sender.send((buffers, shot, result)).ok();
        });
        self.pending = Some(receiver);
    }

    /// The frame, once it is finished. Never waits.
    pub fn poll(&mut self) -> Option<Result<LiveFrame<'_>, RenderError>> {
        let (buffers, shot, result) = self.pending.as_ref()?.try_recv().ok()?;
        self.pending = None;
        let pixels = &self.buffers.insert(buffers).pixels;
        Some(result.map(|stats| LiveFrame { shot, pixels, stats }))
    }
}

impl Drop for LiveFilm {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
