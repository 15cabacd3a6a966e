//! From places on the film to the camera's rays.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use geodesic_optics::Approach;
use geodesic_relativity::{EyeFrame, EyeRays};
use geodesic_scene::{Camera, Projection, SceneSnapshot};
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, V3, bits, splat};
use geodesic_trace::{GridRays, RayGrid};
use glam::{Mat3A, Vec2, Vec3, Vec3A};

use crate::settings::Settings;

#[derive(Clone, Copy)]
pub struct CameraRays {
    camera: Camera,
    size: Vec2,
    /// A pixel on the window, whose Y runs up.
    scale: Vec2,
    eye_frame: EyeFrame,
    common_lapse: Option<f32>,
    level: Level,
}

impl RayGrid for CameraRays {
    fn rays(&self, middle: Vec2, [x, y]: &[Lanes; 2]) -> GridRays {
        dispatch!(self.level, simd => {
            let [origins, directions] = self.rays_at(middle, [x.get(simd), y.get(simd)]);
            let EyeRays { origins, directions, shift, delay } = self.eye_frame.launch(origins, directions);
            let (origins, directions) = (Lanes3::of(origins), Lanes3::of(directions));
            GridRays { origins, directions, shift: Lanes::of(shift), delay: Lanes::of(delay) }
        })
    }

    fn common_lapse(&self) -> Option<f32> {
        self.common_lapse
    }

    fn approach(&self) -> Approach {
        self.camera.approach
    }
}

impl CameraRays {
    pub fn new(scene: &SceneSnapshot, camera: &Camera, settings: &Settings, tracks_shift: bool) -> Self {
        let (size, eye_frame) = (settings.size.as_vec2(), scene.eye_frame(camera, settings.tolerance));
        Self {
            common_lapse: eye_frame
                .lapse
                .map(|it| it as f32)
                .or(has_no_lapse(scene, camera, tracks_shift).then_some(1.0)),
            eye_frame,
            level: settings.simd.level,
            camera: Camera { eye: Vec3::ZERO, ..*camera },
            size,
            scale: camera.window_size / size * Vec2::new(1.0, -1.0),
        }
    }

    /// The furthest from the eye that a ray starts.
    pub fn aperture(&self) -> f32 {
        let corner = self.camera.window_center.abs() + self.camera.window_size.abs() / 2.0;
        self.eye_frame.reach(if self.camera.projection == Projection::Orthogonal { corner.length() } else { 0.0 })
    }

    /// The width of a pixel at the eye, and how much it grows in a metre.
    pub fn pixel(&self) -> (f32, f32) {
        let pitch = self.scale.abs().max_element();
        if self.camera.projection == Projection::Orthogonal { (pitch, 0.0) } else { (0.0, pitch) }
    }

    /// `places` are in pixels from `middle`, which is in pixels from the film's top left corner.
    #[inline(always)]
    fn on_window<S: Simd>(&self, middle: Vec2, places: [F<S>; 2]) -> [F<S>; 2] {
        let (middle, center) = (middle - self.size / 2.0, self.camera.window_center);
        [(places[0] + middle.x).mul_add(self.scale.x, center.x), (places[1] + middle.y).mul_add(self.scale.y, center.y)]
    }

    /// Their origins from the eye, and their unit directions, as the observer measures them. A dome's go on beyond its rim.
    #[inline(always)]
    pub fn rays_at<S: Simd>(&self, middle: Vec2, places: [F<S>; 2]) -> [V3<S>; 2] {
        let (simd, axes, [x, y]) = (places[0].simd, Mat3A::from(self.camera.axes), self.on_window(middle, places));
        let on_window = V3 { x, y, z: splat(simd, 0.0) }.transformed(&axes);
        let (eye, forward) = (V3::splat(simd, Vec3A::ZERO), V3::splat(simd, -axes.z_axis));
        match self.camera.projection {
            Projection::Perspective => [eye, (on_window + forward).normalize()],
            Projection::Orthogonal => [on_window, forward],
            _ => [eye, self.round_directions(middle, [places[0].to_array(), places[1].to_array()]).get(simd)],
        }
    }

    fn round_directions(&self, middle: Vec2, [x, y]: [[f32; LANES]; 2]) -> Lanes3 {
        let mut camera = self.camera;
        if let Projection::Dome { rim } = &mut camera.projection {
            *rim = f32::INFINITY;
        }
        let mut directions = Lanes3::default();
        for lane in 0..LANES {
            let ray = camera.ray((middle + Vec2::new(x[lane], y[lane])) / self.size);
            directions.set_lane(lane, ray.map_or(Vec3A::Y, |(_, direction)| direction.into()));
        }
        directions
    }

    pub fn has_rim(&self) -> bool {
        matches!(self.camera.projection, Projection::Dome { .. })
    }

    /// The places that have a ray.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, middle: Vec2, places: [F<S>; 2]) -> Bits {
        let Projection::Dome { rim } = self.camera.projection else { return ALL };
        let [x, y] = self.on_window(middle, places);
        bits(x.mul_add(x, y * y).simd_le(rim * rim))
    }

    /// The depth that each metre of a straight ray gains.
    #[inline(always)]
    pub fn depth_rate<S: Simd>(&self, middle: Vec2, places: [F<S>; 2]) -> F<S> {
        let [x, y] = self.on_window(middle, places);
        match self.camera.projection {
            Projection::Perspective => x.mul_add(x, y.mul_add(y, 1.0)).sqrt().recip(),

            _ => splat(x.simd, 1.0),
        }
    }

    /// Where straight rays see points that are given from the eye, in pixels, and their depths. Not for round films.
    #[inline(always)]
    pub fn project<S: Simd>(&self, points: V3<S>) -> ([F<S>; 2], F<S>) {
        let V3 { x, y, z } = points.transformed(&Mat3A::from(self.camera.axes).transpose());
        let zoom = if self.camera.projection == Projection::Orthogonal { splat(z.simd, 1.0) } else { -z.recip() };
        let (scale, middle) = (self.scale.recip(), self.size / 2.0 - self.camera.window_center / self.scale);
        ([(x * zoom).mul_add(scale.x, middle.x), (y * zoom).mul_add(scale.y, middle.y)], -z)
    }
}

/// Whether the rays are parallel, and nothing depends on where each of them starts.
fn has_no_lapse(scene: &SceneSnapshot, camera: &Camera, tracks_shift: bool) -> bool {
    let matters = |&hole: &usize| tracks_shift || scene.fields.rows[hole].settings().spin != 0.0;
    camera.projection == Projection::Orthogonal && scene.wormholes.is_empty() && !scene.fields.holes.iter().any(matters)
}
