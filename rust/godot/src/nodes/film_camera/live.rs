//! What a live camera does in each frame. As in `frames`, it is borrowed only while no script can run.

use geodesic_postprocess::{Alpha, Grade};
use geodesic_render::{Background, Budget, LiveRequest};
use geodesic_shade::View;
use godot::classes::Engine;
use godot::prelude::*;

use super::over_canvas::OverCanvas;
use super::screen::Screen;
use super::{FilmCamera3D, rendering_method, viewport};
use crate::capture::{self, grade::grade_of};
use crate::engine::batch_mode;
use crate::engine::display::is_server;
use crate::engine::error::AnyError;
use crate::engine::wait_mode::WaitMode;

impl FilmCamera3D {
    /// Collects the finished frame, and starts the next.
    pub(super) fn tick(mut this: Gd<Self>) {
        capture::follow_emitters(&this.clone().upcast());
        // The editor previews a copy, since a picture here would cover the scene that is being edited.
        if !this.bind().live || this.is_part_of_edited_scene() {
            Self::is_live_paused(&this);
            return this.bind_mut().stop_live();
        }
        let waits = this.bind().is_awaited();
        let mut finished = Self::collect(&mut this, waits);
        if this.is_instance_valid() {
            Self::cross_wormhole(&mut this);
        }
        if !(this.is_instance_valid() && this.is_inside_tree()) {
            return;
        }
        if Self::is_live_paused(&this) {
            return;
        }
        if !this.bind().renderer_state.is_busy() {
            Self::ok_or_report(&this, Self::start_live(this.clone()));
        }
        if waits && this.is_instance_valid() {
            finished = Self::collect(&mut this, true).or(finished);
        }
        // The editor draws only when something is changed, which presenting would count as.
        let is_due = finished.is_some() || !Engine::singleton().is_editor_hint();
        if is_due && this.is_instance_valid() && this.is_inside_tree() {
            this.bind_mut().present();
        }
        if let Some(frame_id) = finished.filter(|_| this.is_instance_valid()) {
            this.signals().frame_rendered().emit(frame_id);
        }
    }

    /// A viewport that is drawn only once would never show a late frame.
    fn is_awaited(&self) -> bool {
        self.finish_in_frame
            || self.viewport().is_some_and(|it| self.base().is_current() && viewport::is_drawn_once(&it))
    }

    /// On a server, and while frames are rendered to files, it only keeps track of the portal that it is in.
    fn is_live_paused(this: &Gd<Self>) -> bool {
        (batch_mode::is_rendering_files() || is_server()).then(|| Self::camera(this)).is_some()
    }

    /// Abandons the live frame, and gives the viewport back to Godot.
    pub(super) fn stop_live(&mut self) {
        self.wormhole_travel.last = None;
        self.hide_full_picture();
        let node = self.base().clone();
        self.renderer_state.overlay.iter_mut().for_each(|overlay| overlay.hide(&node));
        self.renderer_state.stop_live();
    }

    fn collect(this: &mut Gd<Self>, waits: bool) -> Option<i64> {
        let collected = this.bind_mut().renderer_state.collect_live(waits);
        if let Ok(Some(_)) = collected {
            this.bind_mut().last_error = None;
        }
        Self::ok_or_report(this, collected).flatten()
    }

    fn start_live(mut this: Gd<Self>) -> Result<(), AnyError> {
        let (mut request, capture) = Self::build_request(&this, WaitMode::NoWait)?;
        let grade =
            if request.settings.view == View::Beauty { grade_of(&this.clone().upcast()) } else { Grade::default() };
        if !this.is_instance_valid() {
            return Err("it was freed while its environment was read".into());
        }
        let film = &mut *this.bind_mut();
        let is_hybrid = film.hybrid && request.can_be_hybrid() && film.viewport() == film.base().get_viewport();
        if is_hybrid {
            rendering_method::leave_out_unsupported(&mut request);
        }

        let grade = Grade {
            shown_size: Some(film.shown_size().round().as_uvec2()),
            layout: film.layout(),
            alpha: if film.is_transparent() { Alpha::Premultiplied } else { Alpha::Opaque },
            ..grade
        };
        let budget =
            Budget { milliseconds: film.frame_budget_ms as f32, least_scale: film.min_resolution_scale as f32 };
        let live_request = LiveRequest {
            is_hybrid,
            request,
            progressive_samples: film.progressive_samples as u32,
            budget: (budget.milliseconds > 0.0).then_some(budget),
            is_awaited: film.finish_in_frame,
            is_recorded: !Engine::singleton().get_write_movie_path().is_empty(),
            grade,
        };
        film.renderer_state.start_live(live_request, &capture, film.thread_count as usize)
    }

    fn present(&mut self) {
        let node = self.base().clone();
        let viewport = self.viewport().filter(|viewport| node.is_current() && !viewport.is_3d_disabled());
        if let Some(overlay) = &mut self.renderer_state.overlay {
            if viewport.is_some() && self.renderer_state.full_picture.is_none() {
                overlay.show(&node)
            } else {
                overlay.hide(&node)
            }
        }
        match viewport.zip(self.renderer_state.full_picture.as_ref()) {
            Some((viewport, picture)) if picture.background == Background::Canvas && OverCanvas::is_available() => {
                self.screen.iter_mut().for_each(Screen::hide);
                self.over_canvas.get_or_insert_with(OverCanvas::new).show(&node, viewport, picture);
            }
            Some((viewport, picture)) => {
                self.over_canvas.iter_mut().for_each(OverCanvas::hide);
                self.screen.get_or_insert_with(Screen::new).show(viewport, picture);
            }
            None => self.hide_full_picture(),
        }
    }

    fn hide_full_picture(&mut self) {
        self.screen.iter_mut().for_each(Screen::hide);
        self.over_canvas.iter_mut().for_each(OverCanvas::hide);
    }
}
