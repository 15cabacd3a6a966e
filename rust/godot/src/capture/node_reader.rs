//! Adds one node of any kind to a snapshot.

use std::collections::HashSet;

use geodesic_geometry::{Aabb3, PlacementError};
use geodesic_optics::{CurveTable, Field};
use geodesic_scene::{NodeId, SceneId, SnapshotBuilder};
use godot::classes::{CollisionShape3D, Viewport, World3D};
use godot::prelude::*;

use super::geometry::{self, Geometry, SceneWriter};
use super::lights;
use super::listing::{Entry, Kind};
use crate::captured_nodes::wormhole::Wormhole3D;
use crate::engine::describe::describe;
use crate::engine::error::AnyError;
use crate::engine::watch::ResourceCache;
use crate::engine::{batch_mode, shape_bounds};

/// The worlds found so far, by scene id, each with the viewport of the mouth that led to it.
pub type Worlds = Vec<(Gd<World3D>, Option<Gd<Viewport>>)>;

#[derive(Default)]
pub struct NodeReader {
    pub geometry: Geometry,
    curves: ResourceCache<CurveTable>,
    colliders: ResourceCache<Aabb3>,
    /// The effects that have been met, for the caller to take.
    pub effect_entries: Vec<Entry>,
    /// The errors reported for each object, so that each is reported once.
    pub reported: HashSet<(InstanceId, String)>,
}

impl NodeReader {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.geometry.refresh();
        self.curves.forget_freed();
        self.colliders.forget_freed();
        self.reported.retain(|(id, _)| id.lookup_validity());
    }

    pub fn read(&mut self, writer: &mut SceneWriter, worlds: &mut Worlds, entry: &Entry) -> Result<(), AnyError> {
        match &entry.kind {
            Kind::Drawn(drawn) => self.geometry.read(writer, entry, drawn)?,
            Kind::Untraced { node, class } => geometry::read_untraced(writer, node, class),
            Kind::Collider(node) => {
                let placement = writer.placement(&entry.node)?;
                if entry.is_static
                    && let Some(shape) = node.get_shape()
                {
                    writer.resource_version(&shape);
                }
                if let Some(bounds) = self.collider_bounds(node) {
                    writer.builder.add_geometry(&entry.entity, bounds.transformed(placement.world_from_local()));
                }
            }
            Kind::Field(node) => {
                let node = node.bind();
                let curve = node.custom_curve.as_ref();
                let table = curve.map(|curve| self.curves.get(curve, || CurveTable::sampling(|u| curve.sample(u))));
                writer
                    .builder
                    .add_field(&entry.entity.path, Field::new(node.settings(table), writer.placement(&entry.node)?));
            }
            Kind::Sun(light) if lights::is_on(light) => {
                writer.builder.add_sun(lights::sun(light, &writer.placement(&entry.node)?, writer.context));
            }
            Kind::Lamp { light, is_spot } if lights::is_on(light) => {
                writer.builder.add_lamp(lights::lamp(light, *is_spot, &writer.placement(&entry.node)?, writer.context));
            }
            Kind::Effect(_) => self.effect_entries.extend(entry.as_effect()),
            Kind::Sun(_) | Kind::Lamp { .. } | Kind::Skeleton(_) => {}
            Kind::Mouth(node) => self.read_mouth(&mut writer.builder, worlds, entry, &node.bind())?,
            Kind::Disc(node) => {
                let node = node.bind();
                let is_here =
                    |hole: &Gd<Node3D>| hole.is_visible_in_tree() && hole.get_world_3d() == entry.node.get_world_3d();
                if let Some((hole, disc)) = node.disc().filter(|(hole, _)| is_here(&hole.clone().upcast())) {
                    let placement = writer.placement(&hole.upcast())?;
                    writer.builder.add_disc(&entry.entity, disc, placement, node.layers);
                }
            }
        }
        Ok(())
    }

    /// Says that a node is left out, unless that has been said before.
    pub fn report(&mut self, entry: &Entry, error: &AnyError) {
        let message = || format!("{} is left out of the snapshot: {error}.", describe(&entry.node.clone().upcast()));
        // Godot draws nothing at such a transform either.
        if !error.is::<PlacementError>() {
            batch_mode::note_missing_content(message);
        }
        if self.reported.insert((entry.node.instance_id_unchecked(), error.to_string())) {
            tracing::error!("{}", message());
        }
    }

    fn read_mouth(
        &mut self,
        builder: &mut SnapshotBuilder,
        worlds: &mut Worlds,
        entry: &Entry,
        node: &Wormhole3D,
    ) -> Result<(), AnyError> {
        let mouth = node.mouth()?;
        let exit = node.link().ok().and_then(|link| {
            let world = link.exit.get_world_3d()?;
            let id = worlds.iter().position(|(known, _)| *known == world).unwrap_or(worlds.len());
            if id == SceneId::LIMIT {
                if self.reported.insert((entry.node.instance_id(), String::new())) {
                    let name = describe(&entry.node.clone().upcast());
                    tracing::warn!("{name} is closed to light: a snapshot holds at most {id} worlds.");
                }
                return None;
            }
            worlds.extend((id == worlds.len()).then(|| (world, link.exit.get_viewport())));
            Some((SceneId(id as u32), link.mouth_pair.to))
        });
        builder.add_wormhole(&entry.entity.path, geodesic_scene::Wormhole { mouth, exit }, node.edge());
        node.drawn_travellers().into_iter().for_each(|id| builder.add_traveller(NodeId(id.to_i64())));
        Ok(())
    }

    fn collider_bounds(&mut self, node: &Gd<CollisionShape3D>) -> Option<Aabb3> {
        let shape = node.get_shape().filter(|_| !node.is_disabled())?;
        Some(self.colliders.get(&shape, || shape_bounds::local_bounds(&shape)))
            .filter(|bounds| bounds.extents().is_finite())
    }
}
