//! Frames that are rendered in the background, one after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use geodesic_pool::{Pool, guard};
use geodesic_postprocess::{Grade, PostProcessor, ToneTerms};
use geodesic_shade::View;
use glam::UVec2;

use crate::budget::{Budget, scaled};
use crate::history::{History, SMALL_FILM};
use crate::picture::{Pixel, Stats};
use crate::renderer::{RenderTarget, Renderer, blur};
use crate::request::{RenderError, RenderRequest};
use crate::settings::{Background, Settings};

/// Renders one frame at a time in the background. Dropping it abandons that frame within a tile's time.
pub struct LiveRenderer {
    pool: Pool,
    cancelled: Arc<AtomicBool>,
    /// Here between frames, and with the pool during one.
    state: Option<Box<LiveState>>,
    pending: Option<Receiver<Finished>>,
}

/// With whether there is a new picture.
type Finished = (Box<LiveState>, Result<bool, RenderError>);

/// What is wanted of a live frame.
#[derive(Clone)]
pub struct LiveRequest {
    pub request: RenderRequest,
    /// Only the rays that meet a field are traced. The request [must allow it](RenderRequest::can_be_hybrid).
    pub is_hybrid: bool,
    /// While nothing changes, frames add to the picture until it has this many samples. With zero they add none.
    pub progressive_samples: u32,
    pub budget: Option<Budget>,
    /// The game waits for it, so the budget holds even while nothing changes.
    pub is_awaited: bool,
    /// It goes into a file, so it takes nothing from a frame that showed something else.
    pub is_recorded: bool,
    pub grade: Grade,
}

/// The picture, and what the next frame needs to know of it.
#[derive(Default)]
struct LiveState {
    renderer: Renderer,
    history: History,
    /// The picture with its depth of field, or else empty.
    blurred: Vec<Pixel>,
    /// For auto exposure: the luminance that the eye is used to, and since when.
    adapted: Option<(f32, Instant)>,
    post_processor: PostProcessor,
    codes: Vec<[u8; 4]>,
    inverse_tone_map: Vec<f32>,
    /// What the picture was made for, and at what share of that size.
    shown: Option<(LiveRequest, f32)>,
    stats: Stats,
    /// The scale at which the budget expects the next frame to fit.
    next_scale: Option<f32>,
}

pub struct LiveFrame<'a> {
    pub live_request: &'a LiveRequest,
    /// Those of `stats.region`, in a film of `size`, which is `scale` of the requested one.
    pub pixels: &'a [Pixel],
    pub size: UVec2,
    pub scale: f32,
    pub stats: Stats,
    /// The picture as it is to be shown, in sRGB, if its grade takes more than a shader can do to each pixel alone.
    pub post_processed: Option<&'a [[u8; 4]]>,
    /// What such a shader must do otherwise.
    pub tone: ToneTerms,
    pub overlay: Option<Overlay<'a>>,
}

/// What it takes to lay a hybrid frame over Godot's picture. Each pixel's alpha is its
/// [`PixelSource`](crate::PixelSource).
pub struct Overlay<'a> {
    /// For each pixel: from it to where a straight ray sees the same thing, as shares of the film's sides; the depth of
    /// that thing, or 0 for the sky; and the depth at which its ray enters a field, or −1.
    pub guide: &'a [Pixel],
    /// The depth of the field that covers most.
    pub focus: f32,
    /// For each 8-bit code, the grey that the grade's exposure and tone mapping make into it.
    pub inverse_tone_map: &'a [f32],
}

impl LiveRenderer {
    pub fn new(pool: Pool) -> Self {
        Self { pool, cancelled: Arc::default(), state: None, pending: None }
    }

    pub fn thread_count(&self) -> usize {
        self.pool.thread_count()
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Returns at once. Does nothing while the last frame has not been [collected](Self::collect).
    pub fn start(&mut self, live_request: LiveRequest) {
        if self.is_busy() {
            return;
        }
        let (sender, receiver) = sync_channel(1);
        let (mut state, cancelled) = (self.state.take().unwrap_or_default(), self.cancelled.clone());
        self.pool.spawn(move || {
            let result = live_request.request.check().and_then(|()| {
                guard(|| state.advance(live_request, &cancelled)).inspect_err(|_| *state = LiveState::default())?
            });
            // Nobody listens once the renderer is dropped.
            sender.send((state, result)).ok();
        });
        self.pending = Some(receiver);
    }

    /// The frame, once it is finished, unless the picture was complete already. It waits only if told to.
    pub fn collect(&mut self, waits: bool) -> Result<Option<LiveFrame<'_>>, RenderError> {
        let finish = |pending: &Receiver<_>| if waits { pending.recv().ok() } else { pending.try_recv().ok() };
        let Some((state, result)) = self.pending.as_ref().and_then(finish) else { return Ok(None) };
        self.pending = None;
        let state = self.state.insert(state);
        Ok(if result? { state.frame() } else { None })
    }
}

impl Drop for LiveRenderer {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl From<RenderRequest> for LiveRequest {
    /// The whole picture, at its own size and with no grade.
    fn from(request: RenderRequest) -> Self {
        Self {
            request,
            is_hybrid: false,
            progressive_samples: 0,
            budget: None,
            is_awaited: false,
            is_recorded: false,
            grade: Grade::default(),
        }
    }
}

impl LiveRequest {
    /// A picture that is laid over another is graded together with that.
    fn is_graded(&self) -> bool {
        let Settings { view, background, .. } = self.request.settings;
        view == View::Beauty && !self.is_hybrid && background != Background::Canvas
    }

    fn is_post_processed(&self) -> bool {
        self.is_graded() && !self.grade.is_only_toned()
    }

    /// Whether its frame at a budget's scale may be made from the last one.
    fn may_reuse(&self, scale: f32) -> bool {
        let settings = &self.request.settings;
        // Hybrid frames cannot be reused at another size, so their cost would jump with each step of a budget.
        let is_steady = !self.is_hybrid || scale == 1.0;
        let is_movable = settings.view == View::Beauty && self.request.shows_only_surfaces();
        is_movable && settings.pixel_count() > SMALL_FILM && is_steady && !self.is_recorded
    }

    fn shows_the_same_as(&self, other: &Self) -> bool {
        self.is_hybrid == other.is_hybrid && self.request.shows_the_same_as(&other.request)
    }
}

impl LiveState {
    /// Returns whether the picture has changed.
    fn advance(&mut self, live_request: LiveRequest, cancelled: &AtomicBool) -> Result<bool, RenderError> {
        let (started, settings, before) = (Instant::now(), live_request.request.settings, self.shown.take());
        let is_regraded = before.as_ref().is_none_or(|(before, _)| before.grade != live_request.grade);
        let kept = before.filter(|(before, _)| {
            live_request.progressive_samples > 0
                && !self.renderer.is_behind()
                && before.shows_the_same_as(&live_request)
        });
        let scale = match (live_request.budget, &kept) {
            (Some(budget), None) => self.next_scale.unwrap_or(1.0).max(budget.least_scale),
            (Some(_), Some((_, scale))) if live_request.is_awaited => *scale,
            _ => 1.0,
        };
        let size = scaled(settings.size, scale);
        let wanted = if settings.view.is_averaged() { live_request.progressive_samples } else { 1 };
        let taken = self.stats.samples;
        let is_fresh = kept.as_ref().is_none_or(|(_, before)| *before != scale);
        let more = (!is_fresh && self.history.is_exact()).then(|| taken..wanted.min(taken + settings.passes()));
        let is_complete = more.as_ref().is_some_and(|more| more.is_empty());

        if !is_complete {
            let request = RenderRequest { settings: Settings { size, ..settings }, ..live_request.request.clone() };
            let (is_hybrid, may_reuse) = (live_request.is_hybrid, live_request.may_reuse(scale));
            let target = RenderTarget::Live { history: &mut self.history, is_hybrid, may_reuse, more };
            self.stats = self.renderer.render_in_pool(&request, target, cancelled)?;
            self.blurred.clear();
            if settings.blur().is_some() && !live_request.is_hybrid {
                self.blurred.extend_from_slice(&self.history.picture.pixels);
                blur(&request.settings, &mut self.blurred, &self.history.picture.guide);
            }
        }
        let luminance = self.adapted.map(|(luminance, _)| luminance);
        self.adapt(&live_request, size);
        let is_new = !is_complete || is_regraded || luminance != self.adapted.map(|(luminance, _)| luminance);
        if is_new && live_request.is_post_processed() {
            self.codes.resize(self.history.picture.pixels.len(), [0; 4]);
            let grade = self.grade(&live_request);
            let pixels = if self.blurred.is_empty() { &self.history.picture.pixels } else { &self.blurred };
            self.post_processor.apply(&grade, size, pixels, &mut self.codes);
        }
        if is_regraded {
            self.inverse_tone_map.clear();
        }
        if live_request.is_hybrid && self.inverse_tone_map.is_empty() {
            self.inverse_tone_map = inverse_tone_map(&live_request.grade);
        }
        if is_new {
            self.stats.render_ms = started.elapsed().as_secs_f64() * 1e3;
        }
        if is_fresh {
            self.next_scale = live_request.budget.map(|budget| budget.next_scale(scale, self.stats.render_ms as f32));
        }
        self.shown = Some((live_request, scale));
        Ok(is_new)
    }

    /// With its auto exposure as the eye now has it.
    fn grade(&self, live_request: &LiveRequest) -> Grade {
        match live_request.is_graded() {
            true => live_request.grade.adapted_to(self.adapted.map_or(1.0, |(luminance, _)| luminance)),
            false => Grade::default(),
        }
    }

    fn picture(&self) -> &[Pixel] {
        if self.blurred.is_empty() { &self.history.picture.pixels } else { &self.blurred }
    }

    /// Moves auto exposure towards the picture's luminance. The first frame starts there.
    fn adapt(&mut self, live_request: &LiveRequest, size: UVec2) {
        self.adapted = live_request.grade.auto_exposure.filter(|_| live_request.is_graded()).map(|auto| {
            let wanted = live_request.grade.luminance(size, self.picture());
            let adapt = |(before, since): (f32, Instant)| auto.adapt(before, wanted, since.elapsed().as_secs_f32());
            (self.adapted.map_or(wanted, adapt), Instant::now())
        });
    }

    fn frame(&self) -> Option<LiveFrame<'_>> {
        let (live_request, scale) = self.shown.as_ref()?;
        let overlay = Overlay {
            guide: &self.history.picture.guide,
            focus: self.renderer.field_regions.focus,
            inverse_tone_map: &self.inverse_tone_map,
        };
        Some(LiveFrame {
            live_request,
            pixels: self.picture(),
            size: scaled(live_request.request.settings.size, *scale),
            scale: *scale,
            stats: self.stats,
            post_processed: live_request.is_post_processed().then_some(&self.codes),
            tone: ToneTerms::new(&self.grade(live_request)),
            overlay: live_request.is_hybrid.then_some(overlay),
        })
    }
}

/// See [`Overlay::inverse_tone_map`].
fn inverse_tone_map(grade: &Grade) -> Vec<f32> {
    const STEPS: u32 = 4096;
    let grey = |step: usize| (step as f32 / STEPS as f32 * 24.0 - 16.0).exp2();
    let greys: Vec<Pixel> = (0..STEPS as usize).map(|step| [grey(step); 4]).collect();
    let (tone, mut codes) = (
        Grade { exposure: grade.exposure, tone_mapper: grade.tone_mapper, ..Grade::default() },
        vec![[0; 4]; greys.len()],
    );
    PostProcessor::default().apply(&tone, UVec2::new(STEPS, 1), &greys, &mut codes);
    let first = |code: u8| codes.partition_point(|it| it[1] < code);
    (0..=255).map(|code: u8| grey(first(code).midpoint(first(code.saturating_add(1))))).collect()
}
