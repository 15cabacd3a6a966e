//! Regions that bend light. With unit direction `d` and path length `s`, a ray obeys `dd/ds = a − (a·d) d`,
//! where `a` is the sum of every field's bend.

mod bounds;
mod curve;
mod edge;
mod faults;
mod kerr;
mod law;
mod sampled;
mod turbulence;

use std::sync::Arc;

pub use curve::{CurveTable, CurveType};
pub use edge::Edge;
use geodesic_blob::Digester;
use glam::{Affine3A, Vec3};
pub use kerr::{Kerr, MAX_SPIN, Motion, Orbit};
pub use law::{LEAST_INDEX, black_hole_pull};
pub use sampled::{IndexError, IndexGrid};
pub use turbulence::{Turbulence, Wave};

use crate::{Aabb3, Placement};

/// Floats a field in the packed parameters.
pub const PARAM_COUNT: usize = 8;

pub const FLAG_INVERT_SIGN: u32 = 1;
/// No bend where `r < r_inner`.
pub const FLAG_HOLLOW: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricModel {
    Repel = 0,
    Attract = 1,
    /// Schwarzschild in isotropic coordinates: `n = (1 + M/2r)³ / (1 − M/2r)`. With spin, [`Kerr`].
    BlackHole = 2,
    /// `n = √(2 − r²/R²)`
    Luneburg = 3,
    /// `n = 2 / (1 + r²/R²)`
    FishEye = 4,
    /// `n = √(2R/r − 1)`
    Eaton = 5,
    /// `n = sech(amp · √(x² + y²))`
    Rod = 6,
    /// `n = 1 − amp · exp(−max(y, 0) / a)`
    Mirage = 7,
    Sampled = 8,
    Turbulence = 9,
    /// A wormhole's: `n = 1 + r_inner²/r²`, outside the throat at `r_inner`. No field source has it.
    Mouth = 255,
}

impl MetricModel {
    /// Whether its bend comes from a curve, and not from an index.
    pub fn has_curve(self) -> bool {
        matches!(self, Self::Repel | Self::Attract)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeType {
    Sphere = 0,
    Box = 1,
}

/// A field's settings, in its own space.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldSettings {
    pub model: MetricModel,
    pub shape: ShapeType,
    pub curve: CurveType,
    pub r_inner: f32,
    /// Infinite for a black hole or a wormhole that has no boundary. In a [`Field`] it is always finite.
    pub r_outer: f32,
    /// The outer share of `r_outer` over which the bend fades to zero.
    pub edge_fade: f32,
    /// In radians a metre.
    pub amp: f32,
    /// The curve's `a`, `b` and `c`.
    pub coefficients: [f32; 3],
    /// Read by [`CurveType::Custom`], which is zero without it.
    pub custom_curve: Option<CurveTable>,
    pub flags: u32,
    /// In metres.
    pub mass: f32,
    /// `a/M`. It acts as at most [`MAX_SPIN`] either way.
    pub spin: f32,
    /// Read by [`MetricModel::Sampled`], which is zero without it.
    pub indices: Option<Arc<IndexGrid>>,
    /// Likewise, by [`MetricModel::Turbulence`].
    pub turbulence: Option<Arc<Turbulence>>,
}

impl Default for FieldSettings {
    fn default() -> Self {
        Self {
            model: MetricModel::Repel,
            shape: ShapeType::Sphere,
            curve: CurveType::Linear,
            r_inner: 0.0,
            r_outer: 5.0,
            edge_fade: 0.0,
            amp: 0.1,
            coefficients: [1.0, 0.0, 0.0],
            custom_curve: None,
            flags: 0,
            mass: 0.25,
            spin: 0.0,
            indices: None,
            turbulence: None,
        }
    }
}

impl FieldSettings {
    /// The radius inside which the field is switched off.
    pub fn hollow_radius(&self) -> Option<f32> {
        let is_hollow = self.model.has_curve() && self.flags & FLAG_HOLLOW != 0;
        (is_hollow || self.model == MetricModel::Mouth).then_some(self.r_inner)
    }

    /// Whether the field is switched off below local `y = 0`. A mirage with no index there is not, but ends rays.
    #[inline]
    pub fn has_floor(&self) -> bool {
        self.model == MetricModel::Mirage && self.amp <= 1.0 - LEAST_INDEX as f32
    }

    /// False if the model lacks what it needs.
    pub fn bends(&self) -> bool {
        match self.model {
            MetricModel::BlackHole => self.mass > 0.0,
            MetricModel::Mirage => self.coefficients[0] > 0.0,
            MetricModel::Sampled => self.indices.is_some(),
            MetricModel::Turbulence => self.turbulence.is_some(),
            MetricModel::Mouth => self.r_outer > self.r_inner,
            _ => true,
        }
    }

    /// `Some` for a black hole that has a mass, whether or not it spins.
    pub fn kerr(&self) -> Option<Kerr> {
        let spin = self.spin.clamp(-MAX_SPIN, MAX_SPIN).into();
        (self.model == MetricModel::BlackHole && self.bends()).then_some(Kerr { spin })
    }

    /// `amp`, positive when the bend points away from the centre.
    pub fn outward_amp(&self) -> f32 {
        let inward = (self.model == MetricModel::Attract) != (self.flags & FLAG_INVERT_SIGN != 0);
        if inward { -self.amp } else { self.amp }
    }

    /// `du/dr` along the curve. Where `r_inner` leaves the curve no room, `u` stays at 0.
    pub fn ramp(&self) -> f32 {
        if self.r_outer > self.r_inner { (self.r_outer - self.r_inner).recip().min(f32::MAX) } else { 0.0 }
    }
}

/// A field placed in the world: one row of the snapshot's field table.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub settings: FieldSettings,
    pub placement: Placement,
    /// The least and greatest world length of a local metre.
    pub stretch: (f32, f32),
    /// It has no boundary, and its `r_outer` is only where its bend has become too weak to follow.
    pub is_unbounded: bool,
}

impl Field {
    pub fn new(settings: FieldSettings, placement: Placement) -> Self {
        let (stretch, is_unbounded) = (placement.stretch(), settings.r_outer == f32::INFINITY);
        let settings = if is_unbounded { settings.with_far_boundary(stretch.1) } else { settings };
        Self { settings, placement, stretch, is_unbounded }
    }

    /// `r_inner, r_outer, amp, a, b, c`, then two reserved.
    pub(crate) fn packed(&self) -> [f32; PARAM_COUNT] {
        let FieldSettings { r_inner, r_outer, amp, coefficients: [a, b, c], .. } = self.settings;
        [r_inner, if self.is_unbounded { f32::INFINITY } else { r_outer }, amp, a, b, c, 0.0, 0.0]
    }

    pub fn center(&self) -> Vec3 {
        self.placement.world_from_local().translation.into()
    }

    pub fn world_bounds(&self) -> Aabb3 {
        let radius = self.settings.r_outer;
        let transform = self.placement.world_from_local();
        match self.settings.shape {
            ShapeType::Box => Aabb3::around(Vec3::ZERO, Vec3::splat(radius)).transformed(transform),
            ShapeType::Sphere => {
                let extents = Vec3::from_array([0, 1, 2].map(|axis| transform.matrix3.row(axis).length())) * radius;
                Aabb3::around(self.center(), extents).transformed(&Affine3A::IDENTITY)
            }
        }
    }

    pub(crate) fn hash_into(&self, digester: &mut Digester) {
        let settings = &self.settings;
        digester
            .slice(&[settings.model as u32, settings.shape as u32, settings.curve as u32, settings.flags])
            .floats(&self.packed())
            .floats(&[settings.mass])
            .floats(settings.custom_curve.as_ref().map_or(&[][..], |table| table.samples()))
            .floats(&self.placement.world_from_local().to_cols_array());
        if settings.spin != 0.0 {
            digester.floats(&[settings.spin]);
        }
        if settings.edge_fade != 0.0 {
            digester.floats(&[settings.spin, settings.edge_fade]);
        }
        if let Some(grid) = &settings.indices {
            digester.digest(Some(grid.digest()));
        }
        if let Some(waves) = &settings.turbulence {
            waves.hash_into(digester);
        }
    }
}
