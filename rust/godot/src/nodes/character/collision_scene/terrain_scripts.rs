//! Asks terrains' scripts, any of which may free any terrain.

use geodesic_collision::{BodyKey, TerrainScript};
use glam::{DVec2, DVec3};
use godot::prelude::*;

use super::{NodeKeys, node_of};
use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::convert::dvec3;

/// For one step. A script that fails is not asked again in it, so it gives one error and not dozens.
pub struct TerrainScripts<'a> {
    keys: &'a NodeKeys,
    failures: u64,
}

impl<'a> TerrainScripts<'a> {
    #[inline]
    pub fn new(keys: &'a NodeKeys) -> Self {
        Self { keys, failures: TerrainProvider3D::script_failures() }
    }

    fn terrain(&self, key: BodyKey) -> Option<Gd<TerrainProvider3D>> {
        node_of(self.keys, key).filter(|_| TerrainProvider3D::script_failures() == self.failures)
    }
}

impl TerrainScript for TerrainScripts<'_> {
    fn height(&self, terrain: BodyKey, place: DVec2) -> f64 {
        self.terrain(terrain).map_or(f64::NAN, |terrain| TerrainProvider3D::get_height(terrain, place.x, place.y))
    }

    fn normal(&self, terrain: BodyKey, place: DVec2) -> DVec3 {
        self.terrain(terrain)
            .map_or(DVec3::Y, |terrain| dvec3(TerrainProvider3D::get_normal(terrain, place.x, place.y)))
    }

    fn is_walkable(&self, terrain: BodyKey, point: DVec3) -> bool {
        self.terrain(terrain).is_some_and(|terrain| TerrainProvider3D::is_walkable(terrain, point.x, point.y, point.z))
    }
}
