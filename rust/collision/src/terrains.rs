//! A world's terrains, as surfaces and as rules for where one may walk.

use geodesic_terrain::MAX_HEIGHT;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::terrain_collider::TerrainSurface;
use crate::{BodyKey, Hit, TerrainCollider, TerrainScript, World, at_height};

#[derive(Clone, Copy)]
pub struct Terrains<'a> {
    pub(crate) world: &'a World,
    /// Without one, overrides are ignored.
    script: Option<&'a dyn TerrainScript>,
}

impl<'a> Terrains<'a> {
    pub fn new(world: &'a World, script: Option<&'a dyn TerrainScript>) -> Self {
        Self { world, script }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.world.terrains.is_empty()
    }

    #[inline]
    pub fn is_terrain(&self, key: BodyKey) -> bool {
        self.world.is_terrain(key)
    }

    /// Whether a point is over a terrain, and not over one of its holes.
    #[inline]
    pub fn has_surface_below(&self, point: DVec3) -> bool {
        self.world.terrains.iter().any(|terrain| self.height(terrain, point.xz()) <= point.y)
    }

    /// The height of the lowest surface that is above a point.
    #[inline]
    pub fn surface_above(&self, point: DVec3) -> Option<f64> {
        let heights = self.world.terrains.iter().map(|terrain| self.height(terrain, point.xz()));
        heights.filter(|&height| height > point.y).reduce(f64::min)
    }

    /// Whether a point is in a blocked cell, or where a script forbids it. A hole is not blocked.
    #[inline(always)]
    pub fn is_blocked(&self, point: DVec3) -> bool {
        self.world.has_blocked_ground && self.is_blocked_by_any(point)
    }

    fn is_blocked_by_any(&self, point: DVec3) -> bool {
        let xz = point.xz();
        self.world.terrains.iter().any(|terrain| match self.script.filter(|_| terrain.overrides.walkable) {
            Some(script) => {
                terrain.covers(xz) && !script.is_walkable(terrain.key, point) && !self.height(terrain, xz).is_nan()
            }
            None => terrain.blocked.is_some() && terrain.covers(xz) && !terrain.ground.is_open(xz),
        })
    }

    /// Where a point that keeps `margin` from blocked cells first meets one.
    #[inline(always)]
    pub fn cast_at_blocked_cells(&self, from: DVec3, motion: DVec3, margin: f64) -> Option<Hit> {
        if self.world.has_blocked_ground { self.first_blocked_cell(from, motion, margin) } else { None }
    }

    fn first_blocked_cell(&self, from: DVec3, motion: DVec3, margin: f64) -> Option<Hit> {
        let hits = self.world.terrains.iter().filter_map(|terrain| {
            let (fraction, normal) = terrain.blocked.as_ref()?.sweep(from.xz(), motion.xz(), margin)?;
            Some(Hit { fraction, normal: at_height(normal, 0.0), point: from + motion * fraction, body: terrain.key })
        });
        hits.reduce(|first, hit| if hit.fraction < first.fraction { hit } else { first })
    }

    /// How far apart a path must be sampled to miss no hole or scripted wall, in metres.
    #[inline]
    pub fn spacing(&self) -> f64 {
        self.world.terrains.iter().map(|terrain| terrain.spacing).fold(f64::INFINITY, f64::min)
    }

    /// The terrain at a point, or else one whose bounds are nearest.
    pub fn nearest(&self, xz: DVec2) -> BodyKey {
        let distance = |terrain: &&TerrainCollider| {
            let off = (terrain.bounds.min.xz() - xz).max(xz - terrain.bounds.max.xz()).max(DVec2::ZERO);
            if terrain.covers(xz) { -1.0 } else { off.length_squared() }
        };
        let nearest = self.world.terrains.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(BodyKey::NONE, |terrain| terrain.key)
    }

    /// A terrain's own normal, where that is not simply its triangles'.
    #[inline]
    pub fn smooth_normal(&self, key: BodyKey, xz: DVec2) -> Option<DVec3> {
        let terrain = self.world.terrains.iter().find(|terrain| terrain.key == key)?;
        match self.script.filter(|_| terrain.overrides.normal || terrain.overrides.height) {
            Some(script) => script.normal(key, xz).try_normalize(),
            None => matches!(terrain.surface, TerrainSurface::Sampled).then(|| terrain.ground.normal(xz).as_dvec3()),
        }
    }

    /// NaN off the terrain and over a hole.
    #[inline]
    pub(crate) fn height(&self, terrain: &TerrainCollider, xz: DVec2) -> f64 {
        match self.script.filter(|_| terrain.overrides.height) {
            _ if !terrain.covers(xz) => f64::NAN,
            Some(script) => {
                let height = script.height(terrain.key, xz);
                if height.abs() <= MAX_HEIGHT.into() { height } else { f64::NAN }
            }
            None => terrain.ground.height(xz).into(),
        }
    }
}
