//! One camera's renderers, their buffers, and what they last measured.

use geodesic_film::{Film, LiveFilm, Shot, SimdLevel, Stats, TimingWindow, View};
use geodesic_pool::Pool;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;

use super::Fault;
use super::picture::Picture;
use crate::capture::Capture;
use crate::display::has_display;

#[derive(Default)]
pub struct Darkroom {
    film: Film,
    pool: Option<Pool>,
    still: Picture,
    /// Live frames have their own threads and buffers, so that a still never waits for one to end.
    live: Option<LiveFilm>,
    live_picture: Picture,
    /// The frame id and capture time of the live frame under way.
    pending: (i64, f64),
    /// The latest live picture, and what it shows.
    pub latest: Option<(Gd<ImageTexture>, View)>,
    stats: Stats,
    snapshot_ms: f64,
    render_times: TimingWindow,
}

impl Darkroom {
    /// A `thread_count` of 0 picks for the machine.
    pub fn render(&mut self, shot: &Shot, capture: &Capture, thread_count: usize) -> Result<Gd<Image>, Fault> {
        shot.check()?;
        let threads = if thread_count == 0 { Pool::machine_threads() } else { thread_count };
        let pool = match &mut self.pool {
            Some(pool) if pool.thread_count() == threads => pool,
            stale => stale.insert(Pool::new(threads)?),
        };
        let stats = self.film.render(pool, shot, self.still.pixels(shot.settings.size)?)?;
        self.record(stats, capture.milliseconds);
        Ok(self.still.image().ok_or("Godot refused the image")?)
    }

    pub fn is_busy(&self) -> bool {
        self.live.as_ref().is_some_and(LiveFilm::is_busy)
    }

    pub fn start_live(&mut self, shot: Shot, capture: &Capture, thread_count: usize) -> Result<(), Fault> {
        shot.check()?;
        // Leave the game a core, where there are enough to spare one.
        let machine = Pool::machine_threads();
        let threads = if thread_count == 0 { machine - usize::from(machine > 2) } else { thread_count };
        let live = match &mut self.live {
            Some(live) if live.thread_count() == threads => live,
            stale => stale.insert(LiveFilm::new(Pool::new(threads)?)),
        };
        live.start(shot);
        self.pending = (capture.frame_id, capture.milliseconds);
        Ok(())
    }

    /// If a live frame has finished, puts it in the texture and returns its frame id.
    pub fn collect_live(&mut self) -> Result<Option<i64>, Fault> {
        let Some(frame) = self.live.as_mut().and_then(LiveFilm::poll).transpose()? else { return Ok(None) };
        let _span = tracing::info_span!("upload").entered();
        let (settings, stats) = (frame.shot.settings, frame.stats);
        self.live_picture.pixels(settings.size)?.copy_from_slice(frame.pixels);
        let image = self.live_picture.image().ok_or("Godot refused the image")?;
        let mut texture = self.latest.take().map_or_else(ImageTexture::new_gd, |(texture, _)| texture);
        // Without a display `update` does nothing, and the picture could not be read back.
        if texture.get_size() == image.get_size().to_vector2() && has_display() {
            texture.update(&image);
        } else {
            texture.set_image(&image);
        }
        self.latest = Some((texture, settings.view));
        self.record(stats, self.pending.1);
        Ok(Some(self.pending.0))
    }

    /// Abandons the live frame under way.
    pub fn stop_live(&mut self) {
        self.live = None;
    }

    /// Ends every thread.
    pub fn close(&mut self) {
        (self.live, self.pool) = (None, None);
    }

    pub fn stats(&self) -> VarDictionary {
        vdict! {
            "snapshot_ms" => self.snapshot_ms,
            "render_ms" => self.stats.render_ms,
            "mean_render_ms" => self.render_times.mean(),
            "rays" => self.stats.rays as i64,
            "steps" => self.stats.steps as i64,
            "simd" => SimdLevel::chosen().name(),
            "threads" => self.stats.threads as i64,
        }
    }

    fn record(&mut self, stats: Stats, snapshot_ms: f64) {
        (self.stats, self.snapshot_ms) = (stats, snapshot_ms);
        self.render_times.push(stats.render_ms);
    }
}
