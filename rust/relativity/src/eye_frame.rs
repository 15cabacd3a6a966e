//! From the directions that an eye measures to rays in the world's coordinates.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use geodesic_optics::{Field, Kerr};
use geodesic_simd::{V3, splat};
use glam::{DMat4, DVec3, Mat3A, Mat4, Vec3A};

use crate::eye_rays::{EyeRay, EyeRays, arriving};
use crate::hole_frame::HoleFrame;
use crate::lorentz::boost;
use crate::near_eye::NearRays;
use crate::observer::Observer;
use crate::zamo::Zamo;

#[derive(Clone, Copy)]
pub struct EyeFrame {
    eye: DVec3,
    map: RayMap,
    /// The lapse at the eye from the holes that its rays' shifts leave out. `None` if each ray must find its own, and
    /// whether it can start.
    pub lapse: Option<f64>,
}

#[derive(Clone, Copy)]
enum RayMap {
    Identity,
    /// `matrix` takes light's four-momentum to its velocity in the coordinates, and its energy far away. Light that has
    /// none came from the horizon, and starts at the hole's `center`, where the tracer absorbs it.
    Linear {
        matrix: Mat4,
        center: Vec3A,
    },
    NearHorizon(NearRays),
}

impl EyeFrame {
    /// For rays that start at different points. They have no eye in which a hole's spin could change angles.
    pub fn of_scattered_rays(observer: &Observer, eye: DVec3, tolerance: f32) -> Self {
        match observer {
            Observer::Standing => Self { eye, map: RayMap::Identity, lapse: None },
            Observer::Moving { boost, .. } => {
                Self { eye, map: RayMap::Linear { matrix: boost.as_mat4(), center: Vec3A::ZERO }, lapse: None }
            }
            Observer::NearHorizon { eye: near, .. } => {
                Self { eye, map: RayMap::NearHorizon(NearRays::new(near, eye, tolerance)), lapse: Some(1.0) }
            }
        }
    }

    /// For rays that start at one point, among these black holes.
    pub fn new(observer: &Observer, eye: DVec3, holes: &[&Field], tolerance: f32) -> Self {
        let flat = Self::of_scattered_rays(observer, eye, tolerance);
        if flat.lapse.is_some() {
            return flat;
        }
        let lapse_without = |own: Option<usize>| {
            let others = holes.iter().enumerate().filter(|(index, _)| Some(*index) != own);
            Some(others.map(|(_, hole)| hole.lapse(eye)).product::<f64>()).filter(|&lapse| lapse > 0.0)
        };
        let Some((index, hole)) = nearest_spinning(holes, eye) else {
            return Self { lapse: lapse_without(None), ..flat };
        };
        let (x, fade) = (hole.to_unit(eye), holes[index].fade_at(holes[index].local_point(eye)));
        let kerr = Kerr { spin: hole.kerr.spin * fade };
        let (zamo, axes) = (Zamo::at(kerr, x), hole.to_world_axes());
        let motion = match observer {
            Observer::Moving { boost, .. } => Some(axes.transpose() * *boost),
            _ => Some(zamo.standing_velocity()).filter(|it| it.length() < 1.0).map(|it| boost(it) * axes.transpose()),
        };
        let (Some(motion), Some(lapse), true) = (motion, lapse_without(Some(index)), x.length() > kerr.horizon())
        else {
            return flat;
        };
        let mut rows = (axes * zamo.frame).transpose();
        rows.w_axis = zamo.far_energy();
        let matrix: DMat4 = rows.transpose() * motion;
        let center = (hole.world_from_unit.translation - eye).as_vec3a();
        Self { eye, map: RayMap::Linear { matrix: matrix.as_mat4(), center }, lapse: Some(lapse) }
    }

    /// The furthest from the eye that a ray starts, if the camera starts none further than `aperture`.
    pub fn reach(&self, aperture: f32) -> f32 {
        match &self.map {
            RayMap::Identity => aperture,
            RayMap::Linear { matrix, .. } => aperture * matrix.w_axis.w.max(1.0),
            RayMap::NearHorizon(near) => near.reach(),
        }
    }

    /// The origins are from the eye, and the directions are of unit length. Both are as the eye measures them.
    #[inline(always)]
    pub fn launch<S: Simd>(&self, origins: V3<S>, directions: V3<S>) -> EyeRays<S> {
        let simd = origins.x.simd;
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        match &self.map {
            RayMap::Identity => EyeRays { origins, directions, shift: one, delay: zero },
            RayMap::Linear { matrix, center } => {
                let (velocity, energy) = arriving(matrix, directions);
                let is_from_outside = energy.simd_gt(1e-6);
                let origins = origins.transformed(&Mat3A::from_mat4(*matrix));
                EyeRays {
                    origins: V3::select(is_from_outside, origins, V3::splat(simd, *center)),
                    directions: (velocity * -one).normalize_or(directions),
                    shift: is_from_outside.select(energy.recip(), one),
                    delay: zero,
                }
            }
            RayMap::NearHorizon(near) => near.follow(simd, directions),
        }
    }

    /// The same for one ray, whose origin is in the world.
    pub fn launch_one(&self, origin: DVec3, direction: DVec3) -> EyeRay {
        if matches!(self.map, RayMap::Identity) {
            return EyeRay { origin, direction, shift: 1.0, delay: 0.0 };
        }
        dispatch!(Level::baseline(), simd => {
            let rays = self.launch(V3::splat(simd, (origin - self.eye).as_vec3()), V3::splat(simd, direction.as_vec3()));
            EyeRay {
                origin: self.eye + rays.origins.lane(0).as_dvec3(),
                direction: rays.directions.lane(0).as_dvec3(),
                shift: rays.shift[0].into(),
                delay: rays.delay[0].into(),
            }
        })
    }
}

/// Of those that act at a point, the one that is fewest of its masses away, with its index.
fn nearest_spinning(holes: &[&Field], point: DVec3) -> Option<(usize, HoleFrame)> {
    let spinning = holes.iter().enumerate().filter(|(_, hole)| hole.settings().spin != 0.0 && hole.acts_at(point));
    let frames = spinning.filter_map(|(index, hole)| Some((index, HoleFrame::new(hole.settings(), hole.placement())?)));
    frames.min_by(|a, b| a.1.to_unit(point).length().total_cmp(&b.1.to_unit(point).length()))
}
