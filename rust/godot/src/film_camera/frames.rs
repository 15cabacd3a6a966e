//! From the scene to a frame. Capturing and signalling run scripts, which may use or free the camera, so these
//! functions take it by handle and borrow it only between those.

use geodesic_film::Shot;
use geodesic_reference::{Query, trace};
use geodesic_scene::Camera;
use glam::Vec3;
use godot::classes::Image;
use godot::prelude::*;

use super::screen::Screen;
use super::{Fault, FilmCamera3D, lens};
use crate::capture::{self, Capture, Refusal};
use crate::convert::vec2;
use crate::log;
use crate::property::describe;
use crate::rays::describe_ray;
use crate::terrain::Patience;

type Capturing = fn(&Gd<Node3D>, Vec3) -> Result<Capture, Refusal>;

impl FilmCamera3D {
    pub(super) fn render_still(mut this: Gd<Self>) -> Result<Gd<Image>, Fault> {
        let (shot, capture) = Self::shoot(&this, capture::publish_world)?;
        let camera = &mut *this.bind_mut();
        let image = camera.darkroom.render(&shot, &capture, camera.thread_count as usize)?;
        camera.last_fault = None;
        Ok(image)
    }

    pub(super) fn trace_pixel(this: &Gd<Self>, pixel: Vector2) -> Result<VarDictionary, Fault> {
        let camera = Self::camera(this)?;
        let ray = camera.ray(vec2(pixel) / this.bind().size().as_vec2());
        let Some((origin, direction)) =
            ray.filter(|(origin, direction)| origin.is_finite() && direction.is_normalized())
        else {
            return Err(format!("no ray goes through the position {pixel}").into());
        };
        let snapshot = capture::whole_world(&this.clone().upcast(), camera.eye, Patience::GoOn)?;
        let query = Query {
            visible: camera.near.into()..=camera.far.into(),
            layer_mask: camera.cull_mask,
            is_backward: true,
            divide: camera.divide,
            ..Query::new(origin.as_dvec3(), direction.as_dvec3())
        };
        Ok(describe_ray(&snapshot.scene, &trace(&snapshot.scene, &query)))
    }

    /// Collects the finished live frame, and starts the next.
    pub(super) fn tick(mut this: Gd<Self>) {
        if !this.bind().live {
            let mut camera = this.bind_mut();
            camera.voyage.last = None;
            camera.darkroom.stop_live();
            camera.screen.iter_mut().for_each(Screen::hide);
            return;
        }
        let collected = this.bind_mut().darkroom.collect_live();
        let finished = Self::reporting(&this, collected).flatten();
        if finished.is_some() {
            this.bind_mut().last_fault = None;
        }
        Self::travel(&mut this);
        if !(this.is_instance_valid() && this.is_inside_tree()) {
            return;
        }
        if crate::prints::is_rendering_files() {
            // This keeps track of the portal that it is in, whether or not the frame is rendered.
            Self::camera(&this).ok();
            return;
        }
        this.bind_mut().present();
        if !this.bind().darkroom.is_busy() {
            Self::reporting(&this, Self::start_live(this.clone()));
        }
        if let Some(frame_id) = finished.filter(|_| this.is_instance_valid()) {
            this.signals().frame_rendered().emit(frame_id);
        }
    }

    /// Sends a fault to Godot's output, unless it is the one already there.
    pub(super) fn reporting<T>(this: &Gd<Self>, result: Result<T, Fault>) -> Option<T> {
        if let Err(fault) = &result
            && this.is_instance_valid()
            && this.clone().bind_mut().last_fault.replace(fault.to_string()) != Some(fault.to_string())
        {
            tracing::error!("{} has no picture: {fault}.", describe(&this.clone().upcast()));
        }
        log::flush();
        result.ok()
    }

    fn start_live(mut this: Gd<Self>) -> Result<(), Fault> {
        let (shot, capture) = Self::shoot(&this, capture::shared_world)?;
        let camera = &mut *this.bind_mut();
        camera.darkroom.start_live(shot, &capture, camera.thread_count as usize)
    }

    fn present(&mut self) {
        let viewport = self.viewport().filter(|_| self.base().is_current());
        match (viewport, &self.darkroom.latest, &mut self.ticker) {
            (Some(viewport), Some((texture, view)), Some(ticker)) => {
                self.screen.get_or_insert_with(|| Screen::new(ticker)).show(viewport, texture, *view);
            }
            _ => self.screen.iter_mut().for_each(Screen::hide),
        }
    }

    fn camera(this: &Gd<Self>) -> Result<Camera, Fault> {
        if !godot::sys::is_main_thread() {
            return Err("it can be used only on the main thread".into());
        }
        if !this.is_inside_tree() {
            return Err("it is not in the scene tree".into());
        }
        let size = this.bind().size();
        let camera = lens::camera(this.upcast_ref(), size)?;
        Ok(Camera { divide: Self::divide(this, camera.eye.as_dvec3()), ..camera })
    }

    fn shoot(this: &Gd<Self>, capturing: Capturing) -> Result<(Shot, Capture), Fault> {
        let camera = Self::camera(this)?;
        let settings = this.bind().settings();
        let node = this.clone().upcast();
        let lighting = capture::lighting(&this.clone().upcast())?;
        if !this.is_instance_valid() {
            return Err("it was freed while its world was captured".into());
        }
        let capture = capturing(&node, camera.eye)?;
        if !(this.is_instance_valid() && this.is_inside_tree()) {
            return Err("it left the scene tree while its world was captured".into());
        }
        Ok((Shot { scene: capture.scene.clone(), camera, lighting, settings }, capture))
    }
}
