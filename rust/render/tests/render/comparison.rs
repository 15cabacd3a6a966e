//! Compares pixels with the reference tracer's rays.

use geodesic_optics::RayStatus;
use geodesic_reference::{Trace, pick};
use geodesic_render::{Pixel, RenderRequest};
use geodesic_scene::Projection;
use geodesic_shade::View;
use glam::{UVec2, Vec2, Vec3};

use crate::requests::{render, render_view};

/// The ray of a pixel, moved by a share of the picture.
fn ray_near(request: &RenderRequest, index: usize, offset: Vec2) -> Trace {
    let (size, camera) = (request.settings.size, &request.camera);
    let pixel = UVec2::new(index as u32 % size.x, index as u32 / size.x);
    pick(&request.scene, camera, (pixel.as_vec2() + 0.5) / size.as_vec2() + offset)
}

pub fn ray_of(request: &RenderRequest, index: usize) -> Trace {
    ray_near(request, index, Vec2::ZERO)
}

/// The rays a little to each side of a pixel's: by half the tolerance, in radians or orthogonal windows.
pub fn rays_round(request: &RenderRequest, index: usize) -> [Trace; 4] {
    let window =
        if request.camera.projection == Projection::Perspective { request.camera.window_size } else { Vec2::ONE };
    let reach = 0.5 * request.settings.tolerance / window;
    [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|side| ray_near(request, index, side * reach))
}

/// In the tolerance's units. Infinite if they ended in different ways.
pub fn distance(ray: &Trace, [x, y, z, status]: Pixel) -> f64 {
    let got = Vec3::new(x, y, z).as_dvec3();
    match ray.status {
        _ if status != ray.status as u8 as f32 || !got.is_finite() => f64::INFINITY,
        RayStatus::Hit => got.distance(ray.position) / ray.length,
        RayStatus::Escaped => got.distance(ray.direction),
        _ => 0.0,
    }
}

fn as_pixel(ray: &Trace) -> Pixel {
    let vector = if ray.status == RayStatus::Hit { ray.position } else { ray.direction };
    vector.as_vec3().extend(ray.status as u8 as f32).into()
}

/// A pixel's distance from the reference.
pub fn error(request: &RenderRequest, pixels: &[Pixel], index: usize) -> f64 {
    distance(&ray_of(request, index), pixels[index])
}

/// The share of every `stride`th pixel that is within tolerance.
pub fn agreement(request: &RenderRequest, stride: usize) -> f64 {
    let pixels = render(request, 2);
    let sampled = (0..pixels.len()).step_by(stride);
    let agreeing = sampled.clone().filter(|&index| error(request, &pixels, index) <= request.settings.tolerance.into());
    agreeing.count() as f64 / sampled.count() as f64
}

/// What was found in one or more pictures.
#[derive(Default)]
pub struct Comparison {
    compared: usize,
    within_tolerance: usize,
    /// Rays that passed a wormhole.
    pub crossed: usize,
    /// Pixels that are off by over twice the tolerance, beyond the spread of the rays round them. That spread is wide
    /// next to an outline or a photon ring, where the least error is magnified.
    wrong: Vec<String>,
}

impl Comparison {
    /// Compares every `stride`th pixel of a picture, and returns them all.
    pub fn compare(&mut self, name: &str, request: &RenderRequest, stride: usize) -> Vec<Pixel> {
        let (pixels, tolerance) = (render(request, 2), f64::from(request.settings.tolerance));
        assert!(pixels.as_flattened().iter().all(|value| value.is_finite()), "{name}");
        let worlds = (!request.scene.children.is_empty()).then(|| render_view(request, View::Instance));
        for (index, &pixel) in pixels.iter().enumerate().step_by(stride) {
            let ray = ray_of(request, index);
            let is_elsewhere = worlds.as_ref().is_some_and(|worlds| worlds[index][1] != ray.scene.0 as f32);
            let error = if is_elsewhere { f64::INFINITY } else { distance(&ray, pixel) };
            self.compared += 1;
            self.within_tolerance += usize::from(error <= tolerance);
            self.crossed += usize::from(!ray.crossings.is_empty());
            let explains = |other: &Trace| {
                // With a spread of a radian, or of the whole length, any result could be right.
                other.scene != ray.scene || error.min(1.0) <= 2.0 * tolerance + distance(&ray, as_pixel(other))
            };
            if error > 2.0 * tolerance && !rays_round(request, index).iter().any(explains) {
                self.wrong.push(format!("{name}, pixel {index}: {pixel:?} is {error:.1e} from {:?}", as_pixel(&ray)));
            }
        }
        pixels
    }

    /// At least one share of the pixels is within tolerance, and at most another is wrong.
    #[track_caller]
    pub fn require(&self, within_tolerance: f64, wrong: f64) {
        let share = |count: usize| count as f64 / self.compared as f64;
        assert!(
            share(self.within_tolerance) >= within_tolerance && share(self.wrong.len()) <= wrong,
            "of {} pixels, {:.4} are within tolerance, and {} are wrong:\n{}",
            self.compared,
            share(self.within_tolerance),
            self.wrong.len(),
            self.wrong.iter().step_by(self.wrong.len() / 12 + 1).cloned().collect::<Vec<_>>().join("\n")
        );
    }
}
