//! What a field model must say about itself. Nothing here has a default, so a model that lacks a part does not compile.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::V3;
use glam::{DMat3, DVec3};

use super::frame::FieldFrame;
use super::settings::FieldSettings;

/// A ray is given up where the index falls below this: the bend is infinite where it is zero.
pub const LEAST_INDEX: f64 = 1e-3;

/// A law by which light bends. Lengths are local, and bends are in radians for each world metre.
///
/// Its bend, bound and singular points are asked for only while its [`Domain::bends`] is true.
pub trait FieldModel {
    /// `stretch` is the least and greatest world length of a local metre.
    fn new(settings: &FieldSettings, placement: &Placement, stretch: (f32, f32)) -> Self;

    /// The properties that it reads, besides the shape, `r_outer` and `edge_fade`. The inspector hides the others.
    fn properties(&self) -> Vec<Property>;

    /// The settings that conflict. Each message says what follows, and what to do.
    fn warnings(&self) -> Vec<&'static str>;

    fn domain(&self) -> Domain;

    /// Whether the index is too near zero or infinity there, so that the reference tracer gives a ray up.
    fn is_singular_at(&self, local: DVec3) -> bool;

    /// The refractive index, by which light is delayed. It is 1 for a model that only bends.
    fn index(&self, local: DVec3) -> f64;

    /// The bend `a` in the world, without spin or the fade at the edge. It goes on smoothly past the shape.
    fn bend(&self, point: &FieldPoint) -> DVec3;

    /// The same with spin, at sixteen world offsets from the centre, for light that is followed backward. It must be
    /// finite everywhere, since a step samples a little beyond itself. It is inlined into every step, so a long law
    /// belongs in a function of its own.
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, direction: V3<S>) -> V3<S>;

    /// A true bound on the size of [`bend`](Self::bend). It is infinite if the region holds a singularity.
    fn bound(&self, region: &LocalRegion) -> f32;

    /// `tolerance` is the error that a whole ray may have, in radians.
    fn step_hints(&self, tolerance: f32, stretch: (f32, f32)) -> StepHints;
}

/// A property of `FieldSource3D`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    pub name: &'static str,
    /// Where the model gives it a unit of its own.
    pub unit: Option<&'static str>,
}

impl Property {
    pub fn named(name: &'static str) -> Self {
        Self { name, unit: None }
    }

    pub fn with_unit(name: &'static str, unit: &'static str) -> Self {
        Self { name, unit: Some(unit) }
    }
}

/// The texts whose conditions hold.
pub fn warnings_if<const N: usize>(warnings: [(bool, &'static str); N]) -> Vec<&'static str> {
    warnings.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
}

/// The part of its shape in which a model acts.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    /// False if it lacks what it needs.
    pub bends: bool,
    /// Its index is not 1 at its surface, so light refracts there.
    pub refracts: bool,
    /// It is off inside this radius.
    pub hollow_radius: Option<f32>,
    /// It is off below `y = 0`.
    pub has_floor: bool,
    /// The fade at the edge starts no further in than this.
    pub least_fade_start: f32,
    /// `Some` if it may have no boundary.
    pub falloff: Option<Falloff>,
}

impl Domain {
    pub const WHOLE_SHAPE: Self = Self {
        bends: true,
        refracts: false,
        hollow_radius: None,
        has_floor: false,
        least_fade_start: 0.0,
        falloff: None,
    };
}

/// How a bend falls with the distance, far from the centre.
#[derive(Clone, Copy, Debug)]
pub enum Falloff {
    InverseSquare { mass: f32 },
    InverseCube { throat: f32 },
}

pub struct FieldPoint {
    /// From the centre, in the world.
    pub offset: DVec3,
    pub local: DVec3,
    pub local_from_world: DMat3,
}

impl FieldPoint {
    /// The bend of an index whose local `∇ ln n` is this.
    pub fn gradient_to_world(&self, gradient: DVec3) -> DVec3 {
        self.local_from_world.transpose() * gradient
    }
}

/// The points between two radii and above a height.
pub struct LocalRegion {
    pub nearest: f64,
    pub furthest: f64,
    pub lowest: f64,
    pub least_stretch: f32,
}

impl LocalRegion {
    /// Covers the rounding of `f32` transforms.
    pub const SAFETY: f32 = 1.0 + 1e-5;

    /// A bound on the bend of an index whose local `|∇ ln n|` is at most this.
    pub fn gradient_to_world(&self, steepest: f64) -> f32 {
        steepest as f32 / self.least_stretch * Self::SAFETY
    }
}

/// What the fast tracer must know to step through a model both safely and quickly.
#[derive(Clone, Copy, Debug)]
pub struct StepHints {
    /// The longest step that can pass over none of its features.
    pub resolution: f32,
    pub step_limit: StepLimit,
    /// How far a step's error estimate may exceed the usual. The estimate is near the true error at a kink, and a hole
    /// magnifies errors, so those take 1. In a smooth field it is far too high.
    pub error_factor: f32,
    /// The steps that it may cost a ray, beyond those that its resolution sets.
    pub extra_steps: f32,
    pub singularity: Option<Singularity>,
    /// Its centre is a kink or worse, which a bundle of rays may not straddle.
    pub has_singular_center: bool,
    /// In a sphere, its bend depends on the radius alone.
    pub is_radial: bool,
    /// The furthest from its surface that a step may end and still count as on it.
    pub surface_slack: f32,
    /// The size of its bend at the surface, if that is less than its bound says.
    pub surface_bend: Option<f32>,
    /// The outer share of `r_outer` over which its own law falls to that.
    pub falling_share: f32,
    /// Where many fields overlap, a grid may take its place.
    pub can_be_summed: bool,
}

impl StepHints {
    /// A ray may be reflected inside it many times.
    pub(crate) fn with_refraction(self, r_outer: f32) -> Self {
        Self { surface_slack: 1e-4 * r_outer, extra_steps: self.extra_steps + 128.0, can_be_summed: false, ..self }
    }

    /// For a model that lacks what it needs.
    pub(crate) fn without_bend(self) -> Self {
        Self {
            resolution: f32::INFINITY,
            step_limit: StepLimit::Resolution,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: false,
            can_be_summed: false,
            ..self
        }
    }
}

/// Error control sees only what it samples. This keeps a step from passing over a feature.
#[derive(Clone, Copy, Debug)]
pub enum StepLimit {
    Resolution,
    /// The same, measured along each ray: fine detail is often in a flat slab, which a ray may cross or follow.
    ResolutionAlongRay,
    /// Steps also shrink towards a kink at the centre, to this length.
    TowardCenter {
        least: f32,
    },
    /// Steps shrink towards a layer of this depth over `y = 0`.
    TowardFloor {
        depth: f32,
    },
}

/// Where the index has no usable value, so that the fast tracer gives a ray up.
#[derive(Clone, Copy, Debug)]
pub enum Singularity {
    BeyondRadius(f32),
    BelowHeight(f32),
    WithinRadius(f32),
    /// Wherever a formula has none.
    WithoutValue,
}
