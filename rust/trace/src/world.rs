//! One world of a snapshot, made ready for a frame's rays.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::Simd;
use geodesic_geometry::{Aabb3, Shape};
use geodesic_material::PixelCone;
use geodesic_raycast::{CastMode, CastQuery, InstanceFilter, RayKind};
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{F, SimdLevel, V3};
use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::medium::{Medium, Viewpoint};

/// What is the same for all the rays of a frame.
#[derive(Clone, Copy)]
pub struct TraceOptions<'a> {
    /// The error aimed for: radians for an escape, and a share of the path length for a hit.
    pub tolerance: f32,
    /// A grid may stand in for many overlapping fields.
    pub allows_grid: bool,
    /// No ray starts further than this from a world's eye, unless it starts in a field that has a boundary.
    pub aperture: f32,
    pub cone: PixelCone,
    pub cull_mask: u32,
    /// Geometry is seen between these lengths along the path.
    pub near: f32,
    pub far: f32,
    pub mode: CastMode,
    /// Rays keep track of their redshift.
    pub tracks_shift: bool,
    pub simd: SimdLevel,
    /// Once this is set, rays are exhausted at their next step.
    pub cancelled: &'a AtomicBool,
}

#[derive(Clone)]
pub struct World<'a> {
    pub scene: &'a SceneSnapshot,
    /// The point that all others are held relative to.
    pub eye: Vec3,
    pub options: TraceOptions<'a>,
    pub(crate) medium: &'a Medium,
    /// A box round all geometry that its rays can hit: in the world, and with a margin from the eye.
    bounds: Aabb3,
    pub(crate) geometry: Aabb3,
    /// See [`CastQuery::magnitude`].
    magnitude: f32,
}

impl<'a> World<'a> {
    /// `medium` is working memory, which is best kept from frame to frame. This must be called in a thread pool.
    pub fn new(scene: &'a SceneSnapshot, eye: Vec3, options: TraceOptions<'a>, medium: &'a mut Medium) -> Self {
        let TraceOptions { tolerance, allows_grid, aperture, cone, cull_mask, simd, .. } = options;
        rayon::join(|| scene.instance_tlas(), || scene.meshes.par_iter().for_each(Shape::prepare));
        medium.prepare(
            scene,
            Viewpoint { eye, aperture, tolerance, pixel: (cone.width, cone.growth), allows_grid, cull_mask, simd },
        );
        let bounds = scene.instance_tlas().bounds;
        let magnitude = (bounds.max_abs() + eye.abs()).max_element();
        Self {
            scene,
            eye,
            options,
            medium,
            bounds,
            geometry: from_eye(bounds, eye, magnitude),
            magnitude: 3.0 * magnitude,
        }
    }

    /// The same, for rays that look only for the surfaces that are on top of all others.
    #[must_use]
    pub fn for_surfaces_on_top(&self) -> Self {
        let rows =
            self.scene.instances.world_bounds.iter().enumerate().filter(|(row, _)| self.scene.has_surface_on_top(*row));
        let bounds = rows.fold(Aabb3::EMPTY, |all, (_, bounds)| all.union(bounds));
        Self { bounds, geometry: from_eye(bounds, self.eye, self.magnitude), ..*self }
    }

    /// What its rays can hit.
    #[inline(always)]
    pub fn query(&self) -> CastQuery<'_> {
        let TraceOptions { cull_mask, near, far, mode, ref cone, .. } = self.options;
        CastQuery {
            scene: self.scene,
            bounds: &self.bounds,
            eye: self.eye.into(),
            cull_mask,
            near,
            far,
            mode,
            ray_kind: RayKind::Primary,
            cone,
            filter: InstanceFilter::All,
            magnitude: self.magnitude,
            most_magnitude: None,
        }
    }

    /// See [`SceneSnapshot::lapse_at`].
    #[inline(always)]
    pub fn lapse_at<S: Simd>(&self, points: V3<S>) -> F<S> {
        self.medium.clocks.lapse(points, None)
    }

    #[inline]
    pub fn has_gas(&self) -> bool {
        !self.medium.gases.is_empty()
    }

    #[inline(always)]
    pub fn is_cancelled(&self) -> bool {
        self.options.cancelled.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn to_absolute(&self, point: Vec3A) -> DVec3 {
        point.as_dvec3() + self.eye.as_dvec3()
    }

    #[inline(always)]
    pub fn to_relative(&self, point: DVec3) -> Vec3A {
        (point - self.eye.as_dvec3()).as_vec3a()
    }
}

fn from_eye(bounds: Aabb3, eye: Vec3, magnitude: f32) -> Aabb3 {
    let margin = if bounds.is_empty() { 0.0 } else { 1e-5 * magnitude };
    Aabb3 { min: bounds.min - eye - margin, max: bounds.max - eye + margin }
}
