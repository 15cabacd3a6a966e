//! What a viewport's settings mean for the 3D picture in it.

use geodesic_geometry::finite;
use geodesic_render::{Background, RenderRequest};
use geodesic_shade::View;
use glam::{Affine2, Vec2, Vec3};
use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::rendering_server::ViewportUpdateMode;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, Environment, RenderingServer, SubViewport, Viewport, Window};
use godot::prelude::*;

use crate::capture::grade::environment_of;
use crate::engine::convert::{finite_linear, vec2};
use crate::engine::display::has_display;
use crate::engine::enums::read_enum;

/// The size at which Godot draws its 3D picture, whatever its 2D size is.
pub fn pixel_size(viewport: &Gd<Viewport>) -> Vec2 {
    match viewport.clone().try_cast::<SubViewport>() {
        Ok(viewport) => vec2(viewport.get_size().to_vector2()),
        Err(window) => (vec2(window.get_visible_rect().size) * stretch(&window)).round(),
    }
}

/// From its 2D coordinates, such as the mouse's, to its pixels.
pub fn pixel_from_canvas(viewport: &Gd<Viewport>) -> Affine2 {
    let Transform2D { a, b, origin } = viewport.get_global_canvas_transform();
    Affine2::from_scale(stretch(viewport)) * Affine2::from_cols(vec2(a), vec2(b), vec2(origin))
}

/// A headless window is tiny, so its 2D size is the better guide.
fn stretch(viewport: &Gd<Viewport>) -> Vec2 {
    let own = |viewport: &Viewport| vec2(viewport.get_stretch_transform().scale());
    match viewport.clone().try_cast::<Window>() {
        Ok(_) if !has_display() => Vec2::ONE,
        // It is drawn as finely as the viewport that it lies in.
        Ok(window) if window.is_embedded() => {
            let mut above = std::iter::successors(Some(viewport.clone()), |it| it.get_parent()?.get_viewport()).skip(1);
            own(viewport) * above.find(|it| it.is_embedding_subwindows()).map_or(1.0, |it| own(&it).min_element())
        }
        _ => own(viewport),
    }
}

/// Whether Godot draws it in this frame and then never again.
pub fn is_drawn_once(viewport: &Gd<Viewport>) -> bool {
    // The node keeps this mode after that frame, and only the server knows.
    viewport.clone().try_cast::<SubViewport>().is_ok_and(|viewport| {
        let on_server = || RenderingServer::singleton().viewport_get_update_mode(viewport.get_viewport_rid());
        read_enum(&viewport, "render_target_update_mode", || viewport.get_update_mode()) == UpdateMode::ONCE
            && has_display()
            && on_server() == ViewportUpdateMode::ONCE
    })
}

/// With a Canvas background: the last 2D layer that lies behind the 3D picture.
pub fn last_background_layer(viewport: &Viewport) -> Option<i32> {
    let environment = viewport.find_world_3d()?.get_environment()?;
    (background_mode(&environment) == BgMode::CANVAS).then(|| environment.get_canvas_max_layer())
}

fn background_mode(environment: &Environment) -> BgMode {
    read_enum(environment, "background_mode", || environment.get_background())
}

/// Leaves a request's background clear, if the viewport is transparent, or if only Godot can draw the background of a
/// live frame.
pub fn set_background(request: &mut RenderRequest, camera: &Gd<Camera3D>, viewport: &Viewport, is_live: bool) {
    let environment = environment_of(camera);
    let mode = environment.as_ref().map_or(BgMode::CLEAR_COLOR, |environment| background_mode(environment));
    let (settings, lighting) = (&mut request.settings, &mut request.lighting);
    settings.background = match settings.view {
        View::Beauty if is_live && [BgMode::CANVAS, BgMode::KEEP, BgMode::CAMERA_FEED].contains(&mode) => {
            Background::Canvas
        }
        View::Beauty if viewport.has_transparent_background() => Background::Transparent,
        _ => return,
    };
    // In a transparent viewport, Godot keeps a background colour where alpha is 0, and it shows through glass.
    let colored = environment.as_ref().filter(|_| is_live && mode == BgMode::COLOR);
    let color = |it: &Gd<Environment>| finite_linear(it.get_bg_color() * finite(it.get_bg_energy_multiplier()));
    lighting.backdrop = Some(colored.map_or(Vec3::ZERO, color));
    if let Some(fog) = &mut lighting.fog {
        fog.sky_affect = 0.0;
    }
    if let Some(fog) = &mut lighting.volumetric_fog {
        fog.sky_affect = 0.0;
    }
    // Such a viewport's clear colour is black, also as ambient light.
    let source = |it: &Gd<Environment>| read_enum(it, "ambient_light_source", || it.get_ambient_source());
    if mode == BgMode::CLEAR_COLOR && environment.as_ref().is_none_or(|it| source(it) == AmbientSource::BG) {
        lighting.ambient.color = Vec3::ZERO;
    }
}
