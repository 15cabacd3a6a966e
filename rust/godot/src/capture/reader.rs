//! Reads the nodes of a listing into a snapshot.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::sync::Arc;

use geodesic_scene::bvh::Heightfield;
use geodesic_scene::field::{CurveTable, Field};
use geodesic_scene::{
    self as scene, Aabb3, InstanceDesc, Lighting, MaterialId, MeshId, SceneId, Shadows, SnapshotBuilder,
};
use glam::Vec3;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{BaseMaterial3D, CollisionShape3D, Environment, Material, MeshInstance3D, Viewport, World3D};
use godot::prelude::*;

use super::listing::{Entry, Kind, Listing};
use super::materials::{self, Textures};
use super::meshes::Meshes;
use super::{environment, shapes, world_id};
use crate::convert::placement;
use crate::property::describe;
use crate::snapshot::SceneSnapshot;
use crate::terrain::{Patience, TerrainProvider3D};
use crate::watch::ResourceCache;
use crate::wormhole::Wormhole3D;

/// What has been read from resources, kept from one capture to the next.
#[derive(Default)]
pub struct Reader {
    meshes: Meshes,
    textures: Textures,
    curves: ResourceCache<CurveTable>,
    shapes: ResourceCache<Aabb3>,
    /// What has been said of each object, so that it is said once.
    reported: HashSet<(InstanceId, String)>,
}

/// The worlds found so far, by scene id, each with the viewport of the mouth that led to it.
type Worlds = Vec<(Gd<World3D>, Option<Gd<Viewport>>)>;

/// One world's capture under way. It looks at each resource once, however many nodes use it.
#[derive(Default)]
struct Pass {
    builder: SnapshotBuilder,
    /// With the number of surfaces.
    meshes: HashMap<InstanceId, Option<(MeshId, usize)>>,
    materials: HashMap<Option<InstanceId>, MaterialId>,
    surface_materials: Vec<MaterialId>,
}

type Fault = Box<dyn Error>;

impl Reader {
    /// Reads a world, and every world that its wormholes lead to.
    pub fn read(
        &mut self,
        listing: &Listing,
        world: &Gd<World3D>,
        center: Vec3,
        previous: Option<&scene::SceneSnapshot>,
        patience: Patience,
    ) -> SceneSnapshot {
        let _span = tracing::info_span!("capture").entered();
        self.forget_freed();
        let mut worlds = vec![(world.clone(), None)];
        let mut root = self.read_world(listing, &mut worlds, 0, center, previous, patience);
        while let Some((_, viewport)) = worlds.get(root.children.len() + 1) {
            let id = root.children.len() + 1;
            // One that is outside the captured root has paths from its own viewport.
            let outside = viewport.as_ref().filter(|it| it.is_instance_valid() && !listing.viewports.contains(it));
            let own = outside.map(|viewport| Listing::walk(&viewport.clone().upcast()));
            let previous = previous.and_then(|previous| previous.children.get(id - 1)).map(|child| &**child);
            let child = self.read_world(own.as_ref().unwrap_or(listing), &mut worlds, id, center, previous, patience);
            root.children.push(Arc::new(child));
        }
        SceneSnapshot::new(root, worlds.iter().map(|(world, _)| world_id(world)).collect())
    }

    fn read_world(
        &mut self,
        listing: &Listing,
        worlds: &mut Worlds,
        id: usize,
        center: Vec3,
        previous: Option<&scene::SceneSnapshot>,
        patience: Patience,
    ) -> scene::SceneSnapshot {
        let world = &worlds[id].0.clone();
        let shows_it = |view: &Gd<Viewport>| view.is_instance_valid() && view.find_world_3d().as_ref() == Some(world);
        let in_world: Vec<bool> = listing.viewports.iter().map(shows_it).collect();
        // All terrains first, since each is shaded with its neighbours' heights.
        for entry in listing.entries.iter().filter(|entry| in_world[entry.viewport]) {
            if let Kind::Terrain(terrain) = &entry.kind
                && terrain.is_instance_valid()
            {
                TerrainProvider3D::refresh(terrain, patience);
            }
        }
        let mut pass = Pass::default();
        for entry in listing.entries.iter().filter(|entry| in_world[entry.viewport]) {
            // A scripted mesh runs the game's code while it is read, and that may free a node.
            if entry.node.is_instance_valid()
                && entry.node.is_visible_in_tree()
                && let Err(fault) = self.read_entry(&mut pass, worlds, entry)
                && self.reported.insert((entry.node.instance_id_unchecked(), fault.to_string()))
            {
                tracing::error!("{} is left out of the snapshot: {fault}.", describe(&entry.node.clone().upcast()));
            }
        }
        let lighting = self.lighting(world.get_environment().or_else(|| world.get_fallback_environment()));
        let mut scene = pass.builder.finish(lighting, center, previous);
        scene.scene_id = SceneId(id as u32);
        scene
    }

    pub fn lighting(&mut self, environment: Option<Gd<Environment>>) -> Lighting {
        environment::lighting(environment, &mut self.textures)
    }

    fn forget_freed(&mut self) {
        self.meshes.forget_freed();
        self.textures.forget_freed();
        self.curves.forget_freed();
        self.shapes.forget_freed();
        self.reported.retain(|(id, _)| id.lookup_validity());
    }

    fn read_entry(&mut self, pass: &mut Pass, worlds: &mut Worlds, entry: &Entry) -> Result<(), Fault> {
        // Terrain has its own rule: it ignores a tilt, and allows a Y scale of zero.
        let placement = || placement(entry.node.get_global_transform());
        match &entry.kind {
            Kind::Mesh(node) => self.read_mesh_instance(pass, entry, node, placement()?)?,
            Kind::Collider(node) => {
                let placement = placement()?;
                if let Some(bounds) = self.collider_bounds(node) {
                    pass.builder.add_geometry(&entry.entity, bounds.transformed(placement.world_from_local()));
                }
            }
            Kind::Field(node) => {
                let node = node.bind();
                let curve = node.custom_curve.as_ref();
                let table = curve.map(|curve| self.curves.get(curve, || CurveTable::sampling(|u| curve.sample(u))));
                pass.builder.add_field(&entry.entity.path, Field::new(node.settings(table), placement()?));
            }
            Kind::Terrain(node) => self.read_terrain(pass, entry, node)?,
            Kind::Sun(light) => pass.builder.add_sun(environment::sun(light, &placement()?)),
            Kind::Mouth(node) => self.read_mouth(pass, worlds, entry, &node.bind())?,
            Kind::Disc(node) => {
                let node = node.bind();
                let is_here =
                    |hole: &Gd<Node3D>| hole.is_visible_in_tree() && hole.get_world_3d() == entry.node.get_world_3d();
                if let Some((hole, disc)) = node.disc().filter(|(hole, _)| is_here(&hole.clone().upcast())) {
                    let placement = crate::convert::placement(hole.get_global_transform())?;
                    pass.builder.add_disc(&entry.entity, disc, placement, node.layers);
                }
            }
        }
        Ok(())
    }

    fn read_mouth(
        &mut self,
        pass: &mut Pass,
        worlds: &mut Worlds,
        entry: &Entry,
        node: &Wormhole3D,
    ) -> Result<(), Fault> {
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
            Some((SceneId(id as u32), link.passage.to))
        });
        pass.builder.add_wormhole(&entry.entity.path, scene::Wormhole { mouth, exit }, node.r_outer as f32);
        Ok(())
    }

    fn collider_bounds(&mut self, node: &Gd<CollisionShape3D>) -> Option<Aabb3> {
        let shape = node.get_shape().filter(|_| !node.is_disabled())?;
        Some(self.shapes.get(&shape, || shapes::local_bounds(&shape))).filter(|bounds| bounds.extents().is_finite())
    }

    fn read_mesh_instance(
        &mut self,
        pass: &mut Pass,
        entry: &Entry,
        node: &Gd<MeshInstance3D>,
        placement: scene::Placement,
    ) -> Result<(), Fault> {
        let Some(resource) = node.get_mesh() else { return Ok(()) };
        let known = match pass.meshes.get(&resource.instance_id()) {
            Some(&known) => known,
            None => {
                let read =
                    self.meshes.get(&resource)?.map(|mesh| (pass.builder.mesh_id(mesh.clone()), mesh.surface_count()));
                *pass.meshes.entry(resource.instance_id()).or_insert(read)
            }
        };
        let Some((mesh, surfaces)) = known else { return Ok(()) };

        pass.surface_materials.clear();
        for surface in 0..surfaces {
            let id = self.material_id(pass, &entry.node, node.get_active_material(surface as i32));
            pass.surface_materials.push(id);
        }
        let shadows = match node.get_cast_shadows_setting() {
            ShadowCastingSetting::OFF => Shadows::Off,
            ShadowCastingSetting::SHADOWS_ONLY => Shadows::Only,
            _ => Shadows::On,
        };
        let (materials, layers) = (&pass.surface_materials, node.get_layer_mask());
        pass.builder.add_instance(
            &entry.entity,
            InstanceDesc { layers, shadows, ..InstanceDesc::new(mesh, materials, placement) },
        );
        Ok(())
    }

    fn read_terrain(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<TerrainProvider3D>) -> Result<(), Fault> {
        let look = node.bind().look();
        let Some(look) = look else { return node.bind().fault().map_or(Ok(()), |fault| Err(fault.into())) };
        let Some(heightfield) = Heightfield::new(look.relief) else { return Ok(()) };
        let placement = scene::Placement::new(*look.pose.world_from_local())?;
        let materials = &[match look.material {
            Some(material) => self.material_id(pass, &entry.node, Some(material)),
            None => pass.builder.material_id(scene::Material::of_terrain(look.color_range)),
        }];
        let (mesh, layers) = (pass.builder.mesh_id(heightfield), look.layers);
        let shadows = if look.casts_shadows { Shadows::On } else { Shadows::Off };
        pass.builder.add_instance(
            &entry.entity,
            InstanceDesc { layers, shadows, ..InstanceDesc::new(mesh, materials, placement) },
        );
        Ok(())
    }

    fn material_id(&mut self, pass: &mut Pass, user: &Gd<Node3D>, material: Option<Gd<Material>>) -> MaterialId {
        *pass.materials.entry(material.as_ref().map(Gd::instance_id)).or_insert_with(|| {
            let read = match material.map(Gd::try_cast::<BaseMaterial3D>) {
                Some(Ok(material)) => materials::material(&material, &mut self.textures),
                Some(Err(other)) => {
                    if self.reported.insert((other.instance_id(), String::new())) {
                        let (user, class) = (describe(&user.clone().upcast()), other.get_class());
                        tracing::warn!("{user} has a {class}, which the film cannot run. It is drawn plain grey.");
                    }
                    scene::Material::default()
                }
                None => scene::Material::default(),
            };
            pass.builder.material_id(read)
        })
    }
}
