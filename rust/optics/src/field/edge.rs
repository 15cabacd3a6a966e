//! Where a field ends: at its surface, by fading towards it, or nowhere.

use glam::DVec3;

use super::{Field, FieldSettings, MetricModel, ShapeType};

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

impl FieldSettings {
    /// The radius from which the bend fades, if it does. A wormhole's bend is whole at its throat.
    pub fn fade_start(&self) -> Option<f32> {
        let least = if self.model == MetricModel::Mouth { self.r_inner } else { 0.0 };
        Some((self.r_outer * (1.0 - self.edge_fade)).max(least)).filter(|&start| start < self.r_outer)
    }

    /// The factor on the bend at a local point: a smoothstep from 1 at the start of the fade to 0 at the surface.
    pub(super) fn fade_at(&self, local: DVec3) -> f64 {
        let Some(start) = self.fade_start() else { return 1.0 };
        let outer = f64::from(self.r_outer);
        let t = ((outer - self.shape.radius(local)) / (outer - f64::from(start))).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// For a hole or a wormhole, the radius beyond which it turns a ray by less than `turn`, if the ray passes within
    /// `impact` of its centre.
    fn radius_for(&self, turn: f32, impact: f32) -> f32 {
        if self.model == MetricModel::Mouth {
            self.r_inner * (impact / (self.r_inner * turn)).cbrt()
        } else {
            self.mass.sqrt() * (impact / turn).sqrt()
        }
    }

    /// The same settings with a finite `r_outer`, so far out that no ray can tell. `stretch` is the node's scale.
    pub(super) fn with_far_boundary(self, stretch: f32) -> Self {
        let radius = match self.model {
            MetricModel::Mouth => self.r_inner / NEGLIGIBLE_TURN.sqrt(),
            _ => self.mass / NEGLIGIBLE_TURN,
        };
        let r_outer = radius.clamp(1e-6, LARGEST_RADIUS / stretch.max(1.0));
        Self { r_outer, shape: ShapeType::Sphere, edge_fade: 0.0, ..self }
    }
}

impl Field {
    /// A field that turns rays as this unbounded one does, to within `turn` radians, if they start within a world
    /// `distance` of its centre. Its radius is a power of two, so it seldom changes as that distance does.
    #[must_use]
    pub fn truncated(&self, turn: f32, distance: f32) -> Self {
        let settings = &self.settings;
        let size = if settings.model == MetricModel::Mouth { settings.r_inner } else { settings.mass };
        // A ray that starts close by may be flung out with the impact parameter of the shadow's edge, or a little more.
        let impact = (distance / self.stretch.0).max(8.0 * size);
        let radius = settings.radius_for(turn, impact).max(1.5 * impact).log2().ceil().exp2();
        Self { settings: FieldSettings { r_outer: radius.min(settings.r_outer), ..settings.clone() }, ..*self }
    }
}
