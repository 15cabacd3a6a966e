//! The plants of one sector on the rendering server, as a multimesh.

use std::sync::Arc;

use geodesic_geometry::Aabb3;
use glam::{Affine3A, Vec3};
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::classes::{Material, Mesh, RenderingServer};
use godot::prelude::*;

use crate::engine::convert::aabb;

/// A sector goes back to a finer mesh only when it is this much nearer than where it changed.
const HYSTERESIS: f32 = 0.95;

/// All that decides how the plants are drawn.
#[derive(Clone, Default, PartialEq)]
pub struct Look {
    /// The finest first, each with the distance at which it starts.
    pub meshes: Vec<(Gd<Mesh>, f32)>,
    /// How far from its origin any of them reaches.
    pub reach: f32,
    pub material: Option<Gd<Material>>,
    pub layers: u32,
    pub casts_shadows: bool,
    /// Invalid while the plants are hidden.
    pub scenario: Option<Rid>,
}

impl Look {
    fn level_at(&self, distance: f32) -> usize {
        self.meshes.iter().rposition(|(_, start)| distance >= *start).unwrap_or(0)
    }
}

pub struct PlacedSector {
    /// In the world.
    pub plants: Arc<[Affine3A]>,
    /// Of their origins.
    pub bounds: Aabb3,
    largest_scale: f32,
    drawn: Option<Drawn>,
}

struct Drawn {
    instance: Rid,
    multimesh: Rid,
    level: usize,
}

impl Drop for Drawn {
    fn drop(&mut self) {
        [self.instance, self.multimesh].into_iter().for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}

impl PlacedSector {
    pub fn new(plants: Vec<Affine3A>) -> Self {
        let origins = plants.iter().map(|plant| Vec3::from(plant.translation));
        let bounds = origins.fold(Aabb3::EMPTY, |bounds, at| bounds.union(&Aabb3 { min: at, max: at }));
        let largest_scale = plants.iter().map(|plant| plant.matrix3.y_axis.length()).fold(0.0, f32::max);
        Self { plants: plants.into(), bounds, largest_scale, drawn: None }
    }

    /// Into [`Look::meshes`], while it is drawn.
    pub fn level(&self) -> Option<usize> {
        self.drawn.as_ref().map(|drawn| drawn.level)
    }

    /// Must come before a new look, whose meshes take the place of the old ones.
    pub fn hide(&mut self) {
        self.drawn = None;
    }

    /// Draws it with the mesh for the nearest viewer.
    pub fn draw(&mut self, look: &Look, viewers: &[Vec3]) {
        let Some(scenario) =
            look.scenario.filter(|_| !(self.plants.is_empty() || look.meshes.is_empty() || viewers.is_empty()))
        else {
            return;
        };
        let distances = viewers.iter().map(|viewer| viewer.distance(viewer.clamp(self.bounds.min, self.bounds.max)));
        let distance = distances.fold(f32::INFINITY, f32::min);
        let levels = look.level_at(distance)..=look.level_at(distance / HYSTERESIS);
        let (level, mesh) = (*levels.start(), &look.meshes[*levels.start()].0);
        match &mut self.drawn {
            Some(drawn) if levels.contains(&drawn.level) => {}
            Some(drawn) => {
                drawn.level = level;
                RenderingServer::singleton().multimesh_set_mesh(drawn.multimesh, mesh.get_rid());
            }
            None => self.drawn = Some(self.upload(look, scenario, level)),
        }
    }

    fn upload(&self, look: &Look, scenario: Rid, level: usize) -> Drawn {
        let mut server = RenderingServer::singleton();
        let (multimesh, reach) = (server.multimesh_create(), look.reach * self.largest_scale);
        server.multimesh_allocate_data(multimesh, self.plants.len() as i32, MultimeshTransformFormat::TRANSFORM_3D);
        // Or the renderer would read the buffer back to work that out.
        server.multimesh_set_custom_aabb(
            multimesh,
            aabb(&Aabb3 { min: self.bounds.min - reach, max: self.bounds.max + reach }),
        );
        server.multimesh_set_mesh(multimesh, look.meshes[level].0.get_rid());
        let rows =
            |plant: &Affine3A| [0, 1, 2].map(|row| plant.matrix3.row(row).extend(plant.translation[row]).to_array());
        let buffer: Vec<[[f32; 4]; 3]> = self.plants.iter().map(rows).collect();
        server.multimesh_set_buffer(multimesh, &buffer.as_flattened().as_flattened().into());

        let instance = server.instance_create2(multimesh, scenario);
        let shadows = if look.casts_shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
        server.instance_set_layer_mask(instance, look.layers);
        server.instance_geometry_set_cast_shadows_setting(instance, shadows);
        look.material
            .iter()
            .for_each(|material| server.instance_geometry_set_material_override(instance, material.get_rid()));
        Drawn { instance, multimesh, level }
    }
}
