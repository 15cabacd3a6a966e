//! The shapes of a scatter's plants, which are put into the world as characters come near them.

use std::ops::Range;

use geodesic_collision::{BodyKey, Bounds, World};
use geodesic_scatter::Sectors;
use glam::Vec3Swizzles;
use godot::prelude::*;

use super::shapes::{ShapeCache, SharedShape};
use crate::captured_nodes::terrain::{PlantShape, TerrainScatter3D};
use crate::engine::error::AnyError;
use crate::engine::shape_bounds::local_bounds;
use crate::engine::wait_mode::WaitMode;
use crate::resources::heightmap::revision;

/// A sector that no character has come near for this many physics frames is taken out.
const KEPT_FRAMES: u64 = 600;

#[derive(Default)]
pub struct PlantColliders {
    /// The ids of each sector's colliders, and the physics frame in which it was last needed.
    sectors: Option<Sectors<(Range<u64>, u64)>>,
    shape: Option<(PlantShape, SharedShape)>,
    /// How far from a plant's origin its shape reaches, at a scale of 1.
    reach: f64,
    next_id: u64,
    /// The terrain version and the physics frame at which the scatter was last read.
    read_at: Option<(u64, u64)>,
}

impl PlantColliders {
    /// Adds the plants that may reach into some regions.
    pub fn require(
        &mut self,
        (scatter, key): (&mut Gd<TerrainScatter3D>, BodyKey),
        regions: impl Iterator<Item = Bounds>,
        frame: u64,
        (world, shapes): (&mut World, &mut ShapeCache),
    ) -> Result<(), AnyError> {
        let now = Some((revision::terrain_version(), frame));
        if std::mem::replace(&mut self.read_at, now) != now {
            self.read(&mut scatter.bind_mut(), key, frame, (world, shapes));
        }
        let (Some(sectors), Some((plant_shape, shape))) = (&mut self.sectors, &self.shape) else { return Ok(()) };
        let (planter, shape) = (sectors.planter().clone(), (*shape.0).as_ref().map_err(Clone::clone)?);
        let reach = self.reach * planter.largest_scale();
        for region in regions {
            for sector in planter.sectors_in(Some((region.min.xz() - reach, region.max.xz() + reach)))? {
                if let Some((_, needed_in)) = sectors.get_mut(sector) {
                    *needed_in = frame;
                    continue;
                }
                let plants = planter.place(sector);
                let ids = self.next_id..self.next_id + plants.len() as u64;
                self.next_id = ids.end;
                sectors.insert(sector, (ids.clone(), frame));
                ids.zip(&plants).try_for_each(|(id, plant)| {
                    world.set_collider(key, id, shape, plant_shape.placed(plant).as_daffine3())
                })?;
            }
        }
        Ok(())
    }

    /// Takes out the sectors that have changed, or that are no longer needed.
    fn read(
        &mut self,
        scatter: &mut TerrainScatter3D,
        key: BodyKey,
        frame: u64,
        (world, shapes): (&mut World, &mut ShapeCache),
    ) {
        let shape = scatter.plant_shape().map(|it| (it.clone(), shapes.read(&it.shape)));
        let planter = shape.as_ref().and_then(|_| scatter.planter(WaitMode::Wait));
        let is_same = planter.is_some() && shape == self.shape;
        if let Some(sectors) = &mut self.sectors {
            let mut gone = planter.as_ref().and_then(|planter| sectors.follow(planter)).unwrap_or_default();
            gone.extend(
                sectors.take_if(|_, ((_, needed_in), is_current)| {
                    !is_same || !is_current || frame > needed_in + KEPT_FRAMES
                }),
            );
            gone.into_iter().flat_map(|(_, (ids, _))| ids).for_each(|id| world.remove_collider(key, id));
        }
        if !is_same || self.sectors.is_none() {
            let reach = |(it, _): &(PlantShape, _)| {
                let bounds = local_bounds(&it.shape);
                (bounds.min.abs().max(bounds.max.abs()).length() + it.offset.length()).into()
            };
            self.reach = shape.as_ref().map(reach).filter(|reach: &f64| reach.is_finite()).unwrap_or(0.0);
            (self.sectors, self.shape) = (planter.map(Sectors::new), shape);
        }
    }
}
