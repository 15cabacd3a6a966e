//! From the scene to a frame. Capturing and signalling run scripts, which may use or free the camera, so these
//! functions take it by handle and borrow it only between those.

use geodesic_postprocess::Layout;
use geodesic_reference::pick;
use geodesic_render::RenderRequest;
use geodesic_scene::Camera;
use geodesic_shade::View;
use godot::classes::{Camera3D, Image};
use godot::prelude::*;

use super::{FilmCamera3D, projection, viewport};
use crate::capture::grade::depth_of_field;
use crate::capture::{self, Capture, interpolation};
use crate::engine::convert::vec2;
use crate::engine::describe::describe;
use crate::engine::error::AnyError;
use crate::engine::log;
use crate::engine::wait_mode::WaitMode;
use crate::nodes::ray_beam::RayBeam3D;
use crate::resources::snapshot::rays::describe_ray;

impl FilmCamera3D {
    pub(super) fn render_still(mut this: Gd<Self>) -> Result<Gd<Image>, AnyError> {
        loop {
            let (request, capture) = Self::build_request(&this, WaitMode::Wait)?;
            let (camera, failures) = (&mut *this.bind_mut(), request.failed_shaders());
            let image = camera.renderer_state.render(&request, &capture, camera.thread_count as usize)?;
            camera.last_error = None;
            // A shader whose loop does not end is found only by running it. The next capture reports it and leaves it
            // out.
            if request.failed_shaders() == failures {
                return Ok(image);
            }
        }
    }

    pub(super) fn trace_pixel(this: &Gd<Self>, pixel: Vector2) -> Result<VarDictionary, AnyError> {
        let camera = Self::camera(this)?;
        let point = vec2(pixel) / this.bind().size().as_vec2();
        let (origin, direction) = camera.ray(point).unwrap_or((camera.eye, -camera.axes.z_axis));
        if !(pixel.is_finite() && origin.is_finite() && direction.is_normalized()) {
            return Err(format!("no ray goes through the position {pixel}").into());
        }
        let snapshot = capture::whole_world(&this.clone().upcast(), camera.eye, WaitMode::NoWait)?;
        let scene = snapshot.scene.for_camera(&camera).with_halves();
        let (seen, _) = scene.with_shaders(&camera, this.bind().size(), &snapshot.scene.lighting);
        Ok(describe_ray(&scene, &pick(&seen, &camera, point)))
    }

    /// Sends an error to Godot's output, unless it is the one already there.
    pub(super) fn ok_or_report<T>(this: &Gd<Self>, result: Result<T, AnyError>) -> Option<T> {
        if let Err(error) = &result
            && this.is_instance_valid()
            && this.clone().bind_mut().last_error.replace(error.to_string()) != Some(error.to_string())
        {
            tracing::error!("{} has no picture: {error}.", describe(&this.clone().upcast()));
        }
        log::flush();
        result.ok()
    }

    pub(super) fn camera(this: &Gd<Self>) -> Result<Camera, AnyError> {
        Self::camera_at(this, |node| node.get_global_transform())
    }

    fn camera_at(this: &Gd<Self>, pose: fn(&Gd<Node3D>) -> Transform3D) -> Result<Camera, AnyError> {
        if !godot::sys::is_main_thread() {
            return Err("it can be used only on the main thread".into());
        }
        if !this.is_inside_tree() {
            return Err("it is not in the scene tree".into());
        }
        let (size, layout, dome_fov) = {
            let film = this.bind();
            (film.size(), film.layout(), film.dome_fov_deg.to_radians() as f32)
        };
        let observer = Self::observer(this);
        let camera = projection::camera(this.upcast_ref(), pose(&this.clone().upcast()), size, layout, dome_fov)?;
        Ok(Camera { approach: Self::approach(this, camera.eye.as_dvec3()), observer, ..camera })
    }

    /// A still waits, and a live frame does not.
    pub(crate) fn build_request(this: &Gd<Self>, wait_mode: WaitMode) -> Result<(RenderRequest, Capture), AnyError> {
        let first = Self::capture_request(this, wait_mode)?;
        if wait_mode == WaitMode::Wait && capture::has_unread_globals() {
            Self::capture_request(this, wait_mode)
        } else {
            Ok(first)
        }
    }

    fn capture_request(this: &Gd<Self>, wait_mode: WaitMode) -> Result<(RenderRequest, Capture), AnyError> {
        let is_live = wait_mode == WaitMode::NoWait;
        let camera = if is_live && interpolation::is_on() {
            Self::camera_at(this, interpolation::transform)?
        } else {
            Self::camera(this)?
        };
        let capture_world = if is_live { capture::shared_world } else { capture::publish_world };
        let mut settings = this.bind().settings();
        let node = || match this.is_instance_valid() && this.is_inside_tree() {
            true => Ok(this.clone().upcast::<Camera3D>()),
            false => Err("it left the scene tree while its world was captured"),
        };
        let mut capture = capture_world(&node()?.upcast(), camera.eye)?;
        let is_beauty = settings.view == View::Beauty;
        if is_beauty && !is_live && update_beams(capture::beams(&node()?.upcast())?) {
            capture = capture_world(&node()?.upcast(), camera.eye)?;
        }
        let scene = if settings.view.shows_gas() {
            capture::with_effects(&node()?, capture.scene.clone())?
        } else {
            capture.scene.clone()
        };
        let node = node()?;
        if is_beauty && this.bind().layout() == Layout::Camera {
            let rows = if is_live { this.bind().shown_size().y } else { settings.size.y as f32 };
            settings.depth_of_field = depth_of_field(&node, rows);
        }
        let lighting = capture::lighting(&node)?;
        if !this.is_instance_valid() {
            return Err("it was freed while its sky was read".into());
        }
        let mut request = RenderRequest { scene, camera, lighting, settings };
        if let Some(shown_in) = this.bind().viewport() {
            viewport::set_background(&mut request, &this.clone().upcast(), &shown_in, is_live);
        }
        Ok((request, capture))
    }
}

/// A still shows each beam's path through the scene as it is now. Returns whether there are any, since their signals
/// may change the scene.
fn update_beams(beams: Vec<Gd<Node>>) -> bool {
    for beam in beams.iter().filter(|beam| beam.is_instance_valid() && beam.is_inside_tree()) {
        RayBeam3D::force_update(beam.clone().cast());
    }
    !beams.is_empty()
}
