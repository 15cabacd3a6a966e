//! The rules of terrain, for a character in its own frame.

use geodesic_collision::{BodyKey, Frame, Hit, NearPortal, Terrains};
use glam::{DVec3, Vec3Swizzles};

/// Rules that speak of above and below hold while the Y of a character's up direction is at least this. To one that
/// leans further, terrain is a surface like any other.
const LEAST_UP_Y: f64 = 0.7;

/// Points and vectors are in the character's frame. Each method is that of [`Terrains`].
#[derive(Clone, Copy)]
pub struct LocalTerrains<'a> {
    terrains: Terrains<'a>,
    pub frame: Option<&'a Frame>,
    /// Each opens the terrain behind it.
    pub portals: &'a [NearPortal],
}

impl<'a> LocalTerrains<'a> {
    #[inline]
    pub fn new(terrains: Terrains<'a>, frame: Option<&'a Frame>, portals: &'a [NearPortal]) -> Self {
        Self { terrains, frame, portals }
    }

    #[inline(always)]
    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.frame.map_or(point, |frame| frame.axes * point)
    }

    #[inline(always)]
    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.frame.map_or(point, |frame| frame.vector_to_local(point))
    }

    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        self.frame.is_none_or(|frame| frame.axes.y_axis.y >= LEAST_UP_Y)
    }

    /// Whether no rule applies.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.terrains.is_empty() || !self.is_upright()
    }

    #[inline]
    pub fn is_terrain(&self, key: BodyKey) -> bool {
        self.terrains.is_terrain(key)
    }

    #[inline]
    pub fn has_surface_below(&self, point: DVec3) -> bool {
        self.terrains.has_surface_below(self.to_world(point))
    }

    #[inline]
    pub fn surface_above(&self, point: DVec3) -> Option<f64> {
        let place = self.to_world(point);
        let height = self.terrains.surface_above(place).filter(|_| self.is_upright())?;
        let is_open = self.portals.iter().any(|near| near.portal.entrance.is_open_at(place));
        (!is_open).then(|| self.frame.map_or(height, |frame| point.y + (height - place.y) / frame.axes.y_axis.y))
    }

    #[inline(always)]
    pub fn is_blocked(&self, point: DVec3) -> bool {
        self.is_upright() && self.terrains.is_blocked(self.to_world(point))
    }

    #[inline(always)]
    pub fn cast_at_blocked_cells(&self, from: DVec3, motion: DVec3, margin: f64) -> Option<Hit> {
        let hit = self.terrains.cast_at_blocked_cells(self.to_world(from), self.to_world(motion), margin)?;
        Some(Hit { normal: self.to_local(hit.normal), point: self.to_local(hit.point), ..hit })
    }

    #[inline]
    pub fn spacing(&self) -> f64 {
        self.terrains.spacing()
    }

    pub fn nearest(&self, point: DVec3) -> BodyKey {
        self.terrains.nearest(self.to_world(point).xz())
    }

    #[inline]
    pub fn smooth_normal(&self, key: BodyKey, point: DVec3) -> Option<DVec3> {
        self.terrains.smooth_normal(key, self.to_world(point).xz()).map(|normal| self.to_local(normal))
    }
}
