//! Frames that are rendered in the background, one after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use geodesic_develop::{Developer, Grade};
use geodesic_pool::{Pool, guard};
use glam::UVec2;

use crate::budget::scaled;
use crate::film::Canvas;
use crate::{Background, Budget, Film, Pixel, RenderError, Settings, Shot, Stats, View};

/// Renders one frame at a time in the background. Dropping it abandons that frame within a tile's time.
pub struct LiveFilm {
    pool: Pool,
    cancelled: Arc<AtomicBool>,
    /// Here between frames, and with the pool during one.
    reel: Option<Box<Reel>>,
    pending: Option<Receiver<Finished>>,
}

/// With whether there is a new picture.
type Finished = (Box<Reel>, Result<bool, RenderError>);

/// What is wanted of a live frame.
#[derive(Clone)]
pub struct Order {
    pub shot: Shot,
    /// Only the rays that meet a field are traced. The shot [must allow it](Shot::can_be_hybrid).
    pub is_hybrid: bool,
    /// While nothing changes, frames add to the picture until it has this many samples. Zero renders each afresh.
    pub progressive_samples: u32,
    pub budget: Option<Budget>,
    /// The game waits for it, so the budget holds even while nothing changes.
    pub is_awaited: bool,
    pub grade: Grade,
}

/// The picture, and what the next frame needs to know of it.
#[derive(Default)]
struct Reel {
    film: Film,
    pixels: Vec<Pixel>,
    guide: Vec<Pixel>,
    developer: Developer,
    codes: Vec<[u8; 4]>,
    untoned: Vec<f32>,
    /// What the picture was made for, and at what share of that size.
    shown: Option<(Order, f32)>,
    stats: Stats,
    /// The scale at which the budget expects the next frame to fit.
    affordable: Option<f32>,
}

pub struct LiveFrame<'a> {
    pub order: &'a Order,
    /// Those of `stats.region`, in a film of `size`, which is `scale` of the ordered one.
    pub pixels: &'a [Pixel],
    pub size: UVec2,
    pub scale: f32,
    pub stats: Stats,
    /// The picture as it is to be shown, in sRGB, where its grade changes it.
    pub developed: Option<&'a [[u8; 4]]>,
    pub overlay: Option<Overlay<'a>>,
}

/// What it takes to lay a hybrid frame over Godot's picture. Each pixel's alpha is its [`Verdict`](crate::Verdict).
pub struct Overlay<'a> {
    /// For each pixel: from it to where a straight ray sees the same thing, as shares of the film's sides; the depth of
    /// that thing, or 0 for the sky; and the depth at which its ray enters a field, or −1.
    pub guide: &'a [Pixel],
    /// The depth of the field that covers most.
    pub focus: f32,
    /// For each 8-bit code, the grey that the grade's exposure and tone mapping make into it.
    pub untoned: &'a [f32],
}

impl LiveFilm {
    pub fn new(pool: Pool) -> Self {
        Self { pool, cancelled: Arc::default(), reel: None, pending: None }
    }

    pub fn thread_count(&self) -> usize {
        self.pool.thread_count()
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Returns at once. Does nothing while the last frame has not been [collected](Self::collect).
    pub fn start(&mut self, order: Order) {
        if self.is_busy() {
            return;
        }
        let (sender, receiver) = sync_channel(1);
        let (mut reel, cancelled) = (self.reel.take().unwrap_or_default(), self.cancelled.clone());
        self.pool.spawn(move || {
            let result = order
                .shot
                .check()
                .and_then(|()| guard(|| reel.advance(order, &cancelled)).inspect_err(|_| *reel = Reel::default())?);
            // Nobody listens once the film is dropped.
            sender.send((reel, result)).ok();
        });
        self.pending = Some(receiver);
    }

    /// The frame, once it is finished, unless the picture was complete already. It waits only if told to.
    pub fn collect(&mut self, waits: bool) -> Result<Option<LiveFrame<'_>>, RenderError> {
        let finish = |pending: &Receiver<_>| if waits { pending.recv().ok() } else { pending.try_recv().ok() };
        let Some((reel, result)) = self.pending.as_ref().and_then(finish) else { return Ok(None) };
        self.pending = None;
        let reel = self.reel.insert(reel);
        Ok(if result? { reel.frame() } else { None })
    }
}

impl Drop for LiveFilm {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl From<Shot> for Order {
    /// The whole picture, afresh and as it is.
    fn from(shot: Shot) -> Self {
        Self {
            shot,
            is_hybrid: false,
            progressive_samples: 0,
            budget: None,
            is_awaited: false,
            grade: Grade::default(),
        }
    }
}

impl Order {
    /// A picture that is laid over another is graded together with that.
    fn is_developed(&self) -> bool {
        let Settings { view, background, .. } = self.shot.settings;
        view == View::Beauty && !self.is_hybrid && background != Background::Canvas && !self.grade.is_neutral()
    }

    fn shows_the_same_as(&self, other: &Self) -> bool {
        self.is_hybrid == other.is_hybrid && self.shot.shows_the_same_as(&other.shot)
    }
}

impl Reel {
    /// Returns whether the picture has changed.
    fn advance(&mut self, order: Order, cancelled: &AtomicBool) -> Result<bool, RenderError> {
        let (started, settings, before) = (Instant::now(), order.shot.settings, self.shown.take());
        let is_regraded = before.as_ref().is_none_or(|(before, _)| before.grade != order.grade);
        let kept = before.filter(|(before, _)| order.progressive_samples > 0 && before.shows_the_same_as(&order));
        let scale = match (order.budget, &kept) {
            (Some(budget), None) => self.affordable.unwrap_or(1.0).max(budget.least_scale),
            (Some(_), Some((_, scale))) if order.is_awaited => *scale,
            _ => 1.0,
        };
        let size = scaled(settings.size, scale);
        let wanted = if settings.view.is_averaged() { order.progressive_samples } else { 1 };
        let taken = self.stats.samples;
        let more = kept.filter(|(_, before)| *before == scale).map(|_| taken..wanted.min(taken + settings.passes()));
        let (is_fresh, is_complete) = (more.is_none(), more.as_ref().is_some_and(|more| more.is_empty()));

        if !is_complete {
            let shot = Shot { settings: Settings { size, ..settings }, ..order.shot.clone() };
            let canvas = if order.is_hybrid {
                Canvas::Hybrid(&mut self.pixels, &mut self.guide)
            } else {
                self.pixels.resize(shot.settings.pixel_count(), [0.0; 4]);
                Canvas::Whole(&mut self.pixels)
            };
            self.stats = self.film.render_in_pool(&shot, canvas, more, cancelled)?;
        }
        let is_new = !is_complete || is_regraded;
        if is_new && order.is_developed() {
            self.codes.resize(self.pixels.len(), [0; 4]);
            self.developer.develop(&order.grade, size, &self.pixels, &mut self.codes);
        }
        if is_regraded {
            self.untoned.clear();
        }
        if order.is_hybrid && self.untoned.is_empty() {
            self.untoned = untoned(&order.grade);
        }
        if is_new {
            self.stats.render_ms = started.elapsed().as_secs_f64() * 1e3;
        }
        if is_fresh {
            self.affordable = order.budget.map(|budget| budget.next_scale(scale, self.stats.render_ms as f32));
        }
        self.shown = Some((order, scale));
        Ok(is_new)
    }

    fn frame(&self) -> Option<LiveFrame<'_>> {
        let (order, scale) = self.shown.as_ref()?;
        let overlay = Overlay { guide: &self.guide, focus: self.film.coverings.focus, untoned: &self.untoned };
        Some(LiveFrame {
            order,
            pixels: &self.pixels,
            size: scaled(order.shot.settings.size, *scale),
            scale: *scale,
            stats: self.stats,
            developed: order.is_developed().then_some(&self.codes),
            overlay: order.is_hybrid.then_some(overlay),
        })
    }
}

/// See [`Overlay::untoned`].
fn untoned(grade: &Grade) -> Vec<f32> {
    const STEPS: u32 = 4096;
    let grey = |step: usize| (step as f32 / STEPS as f32 * 24.0 - 16.0).exp2();
    let greys: Vec<Pixel> = (0..STEPS as usize).map(|step| [grey(step); 4]).collect();
    let (tone, mut codes) = (
        Grade { exposure: grade.exposure, tone_mapper: grade.tone_mapper, ..Grade::default() },
        vec![[0; 4]; greys.len()],
    );
    Developer::default().develop(&tone, UVec2::new(STEPS, 1), &greys, &mut codes);
    let first = |code: u8| codes.partition_point(|it| it[1] < code);
    (0..=255).map(|code: u8| grey(first(code).midpoint(first(code.saturating_add(1))))).collect()
}
