//! A world's terrains, as surfaces and as rules for where one may walk.

use std::sync::Arc;

use geodesic_terrain::{Ground, Interpolation, MAX_HEIGHT};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::blocked::BlockedCells;
use crate::field::Field;
use crate::piece::Solid;
use crate::{Bounds, Hit, Key, World, at_height};

/// How far apart a script is asked whether a path is walkable, in metres.
const SCRIPT_SPACING: f64 = 0.05;

/// Which of a terrain's answers come from a [`Script`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub height: bool,
    pub normal: bool,
    pub walkable: bool,
}

/// Supplies the answers that terrains override.
pub trait Script {
    /// NaN over a hole.
    fn height(&self, terrain: Key, place: DVec2) -> f64;
    fn normal(&self, terrain: Key, place: DVec2) -> DVec3;
    fn is_walkable(&self, terrain: Key, point: DVec3) -> bool;
}

#[derive(Clone)]
pub struct Terrain {
    pub(crate) key: Key,
    pub(crate) surface: SurfaceArrays,
    /// Endless up and down.
    pub(crate) bounds: Bounds,
    ground: Arc<Ground>,
    overrides: Overrides,
    blocked: Option<BlockedCells>,
    /// How far apart a path must be sampled to miss no hole or scripted wall, in metres.
    spacing: f64,
}

#[derive(Clone)]
pub(crate) enum SurfaceArrays {
    Triangles(Field),
    Endless(Solid),
    /// Flat, with these corners.
    Cell([DVec3; 4]),
    /// Known only by its height at each place.
    Sampled,
}

impl Terrain {
    pub fn new(ground: Arc<Ground>, overrides: Overrides) -> Self {
        let frame = ground.grid_frame();
        let corners = ground.cells().map(|cells| {
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|at| frame.transform_point3(at_height(at * cells, 0.0)))
        });
        let surface = match (ground.relief(), corners) {
            _ if overrides.height => SurfaceArrays::Sampled,
            (Some(_), _) if ground.interpolation() == Interpolation::Bilinear => SurfaceArrays::Sampled,
            (Some(relief), _) => SurfaceArrays::Triangles(Field::new(relief.map.clone(), ground.rise(), frame)),
            (None, Some(corners)) => SurfaceArrays::Cell(corners),
            (None, None) => SurfaceArrays::Endless(Solid::HalfSpace { normal: DVec3::Y, offset: frame.translation.y }),
        };
        let bounds = corners.map_or(Bounds::EVERYTHING, |[a, b, c, d]| {
            let (min, max) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            // `Ground::covers` reaches a little beyond the corners.
            Bounds { min: min.with_y(f64::NEG_INFINITY), max: max.with_y(f64::INFINITY) }
                .expand(min.distance(max) * 1e-3)
        });
        let cell = frame.matrix3.x_axis.length().min(frame.matrix3.z_axis.length());
        let spacing = if overrides.height || overrides.walkable { SCRIPT_SPACING } else { (cell * 0.5).max(0.01) };
        let blocked = BlockedCells::of(&ground).filter(|_| !overrides.walkable);
        Self { key: Key::NONE, surface, bounds, ground, overrides, blocked, spacing }
    }

    pub(crate) fn with_key(self, key: Key) -> Self {
        Self { key, ..self }
    }

    pub(crate) fn may_block(&self) -> bool {
        self.blocked.is_some() || self.overrides.walkable
    }

    pub(crate) fn has_script(&self) -> bool {
        self.overrides != Overrides::default()
    }

    #[inline]
    fn covers(&self, place: DVec2) -> bool {
        (self.bounds.min.xz().cmple(place) & place.cmple(self.bounds.max.xz())).all() && self.ground.covers(place)
    }
}

#[derive(Clone, Copy)]
pub struct Land<'a> {
    pub(crate) world: &'a World,
    /// Without one, overrides are ignored.
    script: Option<&'a dyn Script>,
}

impl<'a> Land<'a> {
    pub fn new(world: &'a World, script: Option<&'a dyn Script>) -> Self {
        Self { world, script }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.world.terrains.is_empty()
    }

    #[inline]
    pub fn is_terrain(&self, key: Key) -> bool {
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
        let place = point.xz();
        self.world.terrains.iter().any(|terrain| match self.script.filter(|_| terrain.overrides.walkable) {
            Some(script) => {
                terrain.covers(place)
                    && !script.is_walkable(terrain.key, point)
                    && !self.height(terrain, place).is_nan()
            }
            None => terrain.blocked.is_some() && terrain.covers(place) && !terrain.ground.is_open(place),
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

    /// The terrain at a place, or else one whose bounds are nearest.
    pub fn nearest(&self, place: DVec2) -> Key {
        let distance = |terrain: &&Terrain| {
            let off = (terrain.bounds.min.xz() - place).max(place - terrain.bounds.max.xz()).max(DVec2::ZERO);
            if terrain.covers(place) { -1.0 } else { off.length_squared() }
        };
        let nearest = self.world.terrains.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(Key::NONE, |terrain| terrain.key)
    }

    /// A terrain's own normal, where that is not simply its triangles'.
    #[inline]
    pub fn smooth_normal(&self, key: Key, place: DVec2) -> Option<DVec3> {
        let terrain = self.world.terrains.iter().find(|terrain| terrain.key == key)?;
        match self.script.filter(|_| terrain.overrides.normal || terrain.overrides.height) {
            Some(script) => script.normal(key, place).try_normalize(),
            None => matches!(terrain.surface, SurfaceArrays::Sampled).then(|| terrain.ground.normal(place).as_dvec3()),
        }
    }

    /// NaN off the terrain and over a hole.
    #[inline]
    pub(crate) fn height(&self, terrain: &Terrain, place: DVec2) -> f64 {
        match self.script.filter(|_| terrain.overrides.height) {
            _ if !terrain.covers(place) => f64::NAN,
            Some(script) => {
                let height = script.height(terrain.key, place);
                if height.abs() <= MAX_HEIGHT.into() { height } else { f64::NAN }
            }
            None => terrain.ground.height(place).into(),
        }
    }
}
