//! The pixels in and round a black hole's shadow. Their rays scatter too much to be interpolated, and cost the most to
//! trace. But they show the whole scene very small, so they move with the hole and change little besides.

use fearless_simd::{Level, dispatch};
use geodesic_geometry::Nodes;
use geodesic_scene::{Camera, Projection, SceneSnapshot};
use geodesic_simd::V3;
use glam::{Vec2, Vec3};

use crate::camera_rays::CameraRays;

/// In masses: the radius of what counts as the ring, and the least distance of the eye.
const RADIUS: f32 = 12.0;
const LEAST_DISTANCE: f32 = 30.0;
/// With more holes than this, none has a ring.
const MOST_HOLES: usize = 16;

/// A scene and how it is seen.
pub type Viewing<'a> = (&'a SceneSnapshot, &'a Camera, &'a CameraRays);

/// Places are in the film's pixels.
pub struct PhotonRing {
    middle: Vec2,
    radius: f32,
    /// Its middle in the last frame, and its size then over that now.
    before: Vec2,
    zoom: f32,
    /// The pixels by which the scene has moved in it, over the square of the distance from its middle.
    slip: f32,
    /// Whatever has a greater nearness than this is in front of it.
    pub nearness: f32,
}

impl PhotonRing {
    /// Those that nothing else bends, in two frames of one size.
    pub fn all(now: Viewing<'_>, before: Viewing<'_>) -> Vec<Self> {
        let holes = &now.0.fields.holes;
        let can_have =
            now.1.projection == Projection::Perspective && holes.len() <= MOST_HOLES && *holes == before.0.fields.holes;
        holes.iter().filter(|_| can_have).filter_map(|&row| Self::new(row, now, before)).collect()
    }

    fn new(row: usize, (scene, camera, rays): Viewing<'_>, before: Viewing<'_>) -> Option<Self> {
        let (hole, old) = (&scene.fields.rows[row], &before.0.fields.rows[row]);
        let (toward, was_toward) = (hole.center() - camera.eye, old.center() - before.1.eye);
        let (mass, distance, pixel) = (hole.settings().mass * hole.stretch.1, toward.length(), rays.pixel().1);
        let mut others = 0;
        let mut count = |other| others += usize::from(other != row);
        scene.field_tlas().query_ray(camera.eye.as_dvec3(), toward.as_dvec3(), 1.0, (RADIUS * mass).into(), &mut count);
        let shape = |field: &geodesic_optics::Field| field.placement().world_from_local().matrix3;
        let is_same = hole.settings() == old.settings() && shape(hole) == shape(old);
        let ((middle, depth), (was_at, old_depth)) = (project(rays, toward), project(before.2, was_toward));
        let is_ahead = depth.min(old_depth) > 0.5 * distance && distance > LEAST_DISTANCE * mass;
        // A lens shrinks what it shows by the square of its Einstein radius over that of the distance from its middle.
        let einstein_square = 4.0 * mass / (distance * pixel * pixel);
        (others == 0 && is_same && is_ahead).then(|| Self {
            middle,
            radius: RADIUS * mass / (depth * pixel),
            before: was_at,
            zoom: (depth * pixel) / (old_depth * before.2.pixel().1),
            slip: toward.distance(was_toward) / (distance * pixel * einstein_square),
            nearness: (distance - RADIUS * mass).recip(),
        })
    }

    #[inline(always)]
    pub fn holds(&self, place: Vec2) -> bool {
        place.distance_squared(self.middle) < self.radius * self.radius
    }

    /// Where a place in it was in the last frame, and the pixels by which what that shows has moved otherwise.
    #[inline(always)]
    pub fn follow(&self, place: Vec2) -> (Vec2, f32) {
        (self.before + (place - self.middle) * self.zoom, self.slip * place.distance_squared(self.middle))
    }
}

fn project(rays: &CameraRays, from_eye: Vec3) -> (Vec2, f32) {
    dispatch!(Level::baseline(), simd => {
        let ([x, y], depth) = rays.project(V3::splat(simd, from_eye));
        (Vec2::new(x[0], y[0]), depth[0])
    })
}
