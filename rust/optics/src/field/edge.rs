//! Where a field ends: at its surface, by fading towards it, or nowhere.

use geodesic_geometry::Placement;
use glam::DVec3;

use super::Field;
use crate::model::{Falloff, FieldSettings};
use crate::shape_type::ShapeType;

/// A field with no boundary is followed until it has less than this many radians left to turn any ray by.
const NEGLIGIBLE_TURN: f32 = 1e-8;

/// The square of a radius must fit in `f32`.
const LARGEST_RADIUS: f32 = 1e17;

/// Where a wormhole's bend stops. See [`FieldSettings::r_outer`] and [`FieldSettings::edge_fade`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub radius: f32,
    pub fade: f32,
}

impl Edge {
    pub fn sharp(radius: f32) -> Self {
        Self { radius, fade: 0.0 }
    }
}

impl Field {
    /// The local radius from which the bend fades, if it does.
    #[inline]
    pub fn fade_start(&self) -> Option<f32> {
        let FieldSettings { r_outer, edge_fade, .. } = self.settings;
        Some((r_outer * (1.0 - edge_fade)).max(self.domain.least_fade_start)).filter(|&start| start < r_outer)
    }

    /// The factor on the bend at a local point: a smoothstep from 1 at the start of the fade to 0 at the surface.
    pub fn fade_at(&self, local: DVec3) -> f64 {
        let Some(start) = self.fade_start() else { return 1.0 };
        let outer = f64::from(self.settings.r_outer);
        let t = ((outer - self.settings.shape.radius(local)) / (outer - f64::from(start))).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// The same field with a finite `r_outer`, so far out that no ray can tell.
    pub(super) fn with_far_boundary(self) -> Self {
        let radius = match self.domain.falloff {
            Some(Falloff::InverseSquare { mass }) => mass / NEGLIGIBLE_TURN,
            Some(Falloff::InverseCube { throat }) => throat / NEGLIGIBLE_TURN.sqrt(),
            None => Placement::LIMIT,
        };
        let r_outer = radius.clamp(1e-6, LARGEST_RADIUS / self.stretch.1.max(1.0));
        let settings = FieldSettings { r_outer, shape: ShapeType::Sphere, edge_fade: 0.0, ..self.settings };
        Self::of(settings, self.placement, self.stretch, self.domain.falloff.is_some())
    }

    /// A field that turns rays as this unbounded one does, to within `turn` radians, if they start within a world
    /// `distance` of its centre. Its radius is a power of two, so it seldom changes as that distance does.
    #[must_use]
    pub fn truncated(&self, turn: f32, distance: f32) -> Self {
        let Some(falloff) = self.domain.falloff else { return self.clone() };
        let (Falloff::InverseSquare { mass: size } | Falloff::InverseCube { throat: size }) = falloff;
        // A ray that starts close by may leave with the impact parameter of the shadow's edge, or a little more.
        let impact = (distance / self.stretch.0).max(8.0 * size);
        let negligible_from = match falloff {
            Falloff::InverseSquare { mass } => mass.sqrt() * (impact / turn).sqrt(),
            Falloff::InverseCube { throat } => throat * (impact / (throat * turn)).cbrt(),
        };
        let radius = negligible_from.max(1.5 * impact).log2().ceil().exp2();
        let settings = FieldSettings { r_outer: radius.min(self.settings.r_outer), ..self.settings.clone() };
        Self::of(settings, self.placement, self.stretch, self.is_unbounded)
    }
}
