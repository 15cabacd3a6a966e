//! One terrain in a collision world, and the script that may override its answers.

use std::sync::Arc;

use geodesic_terrain::{Ground, Interpolation};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::blocked_cells::BlockedCells;
use crate::convex::Primitive;
use crate::heightfield::TransformedHeightfield;
use crate::{BodyKey, Bounds, at_height};

/// How far apart a script is asked whether a path is walkable, in metres.
const SCRIPT_SPACING: f64 = 0.05;

/// Which of a terrain's answers come from a [`TerrainScript`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptOverrides {
    pub height: bool,
    pub normal: bool,
    pub walkable: bool,
}

/// Gives the answers that a terrain overrides.
pub trait TerrainScript {
    /// NaN over a hole.
    fn height(&self, terrain: BodyKey, xz: DVec2) -> f64;
    fn normal(&self, terrain: BodyKey, xz: DVec2) -> DVec3;
    fn is_walkable(&self, terrain: BodyKey, point: DVec3) -> bool;
}

#[derive(Clone)]
pub struct TerrainCollider {
    pub(crate) key: BodyKey,
    pub(crate) surface: TerrainSurface,
    /// Infinite along Y.
    pub(crate) bounds: Bounds,
    pub(crate) ground: Arc<Ground>,
    pub(crate) overrides: ScriptOverrides,
    pub(crate) blocked: Option<BlockedCells>,
    /// How far apart a path must be sampled to miss no hole or scripted wall, in metres.
    pub(crate) spacing: f64,
}

#[derive(Clone)]
pub(crate) enum TerrainSurface {
    Triangles(TransformedHeightfield),
    Infinite(Primitive),
    /// Flat, with these corners.
    Cell([DVec3; 4]),
    /// Known only by its height at each point.
    Sampled,
}

impl TerrainCollider {
    pub fn new(ground: Arc<Ground>, overrides: ScriptOverrides) -> Self {
        let frame = ground.grid_frame();
        let corners = ground.cells().map(|cells| {
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|at| frame.transform_point3(at_height(at * cells, 0.0)))
        });
        let surface = match (ground.heightfield(), corners) {
            _ if overrides.height => TerrainSurface::Sampled,
            (Some(_), _) if ground.interpolation() == Interpolation::Bilinear => TerrainSurface::Sampled,
            (Some(heightfield), _) => TerrainSurface::Triangles(TransformedHeightfield::new(
                heightfield.map.clone(),
                ground.vertical_scale(),
                frame,
            )),
            (None, Some(corners)) => TerrainSurface::Cell(corners),
            (None, None) => {
                TerrainSurface::Infinite(Primitive::HalfSpace { normal: DVec3::Y, offset: frame.translation.y })
            }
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
        Self { key: BodyKey::NONE, surface, bounds, ground, overrides, blocked, spacing }
    }

    pub(crate) fn with_key(self, key: BodyKey) -> Self {
        Self { key, ..self }
    }

    pub(crate) fn may_block(&self) -> bool {
        self.blocked.is_some() || self.overrides.walkable
    }

    pub(crate) fn has_script(&self) -> bool {
        self.overrides != ScriptOverrides::default()
    }

    #[inline]
    pub(crate) fn covers(&self, xz: DVec2) -> bool {
        (self.bounds.min.xz().cmple(xz) & xz.cmple(self.bounds.max.xz())).all() && self.ground.covers(xz)
    }
}
