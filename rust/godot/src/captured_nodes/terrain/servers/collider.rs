//! A terrain's static body on the physics server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_geometry::Aabb3;
use geodesic_terrain::{Ground, Heightfield, Patch, PatchGrid, Region};
use glam::Vec3;
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsMaterial, PhysicsServer3D, World3D};
use godot::prelude::*;

use super::bodies::{Change, FAR, PendingChanges};
use super::near_bodies::BodyPlace;
use crate::engine::convert::transform;

/// The engine's copy of a sample, and its share of the engine's own structures.
const SAMPLE_BYTES: usize = 12;
/// Bodies this near to changed ground may rest on it, in metres.
const CONTACT_MARGIN: f32 = 0.25;

/// A patch that was made for a body stays until that is this many times as far away.
const KEPT_REACH: f64 = 1.5;

/// The body's properties.
#[derive(Clone, Copy, PartialEq)]
pub struct BodySettings {
    layer: u32,
    mask: u32,
    friction: f32,
    bounce: f32,
}

impl BodySettings {
    pub fn new(layer: u32, mask: u32, material: Option<&Gd<PhysicsMaterial>>) -> Self {
        // The server takes a negative value for a rough or absorbent material.
        let signed = |value: f32, is_negative: bool| if is_negative { -value } else { value };
        let friction = material.map_or(1.0, |it| signed(it.get_friction(), it.is_rough()));
        let bounce = material.map_or(0.0, |it| signed(it.get_bounce(), it.is_absorbent()));
        Self { layer, mask, friction, bounce }
    }
}

pub struct Collider {
    body: Rid,
    space: Rid,
    world: InstanceId,
    /// It has every patch, and not only those near bodies.
    is_whole: bool,
    /// For patches of the grid, or for flat ground the one plane. `None` for a patch that is all holes.
    shapes: BTreeMap<PatchKey, Option<Shape>>,
    /// What the shapes were made from.
    made_from: Option<(Heightfield, PatchGrid)>,
    /// What the body stands for.
    ground: Option<Arc<Ground>>,
    /// The latest that it was asked to stand for, which differs if the memory ran out.
    wanted: Option<Arc<Ground>>,
    settings: Option<BodySettings>,
    changes: PendingChanges,
}

/// The row and the column of a patch's first sample.
type PatchKey = [u32; 2];

fn key_of(patch: &Region) -> PatchKey {
    [patch.first.y, patch.first.x]
}

struct Shape {
    rid: Rid,
    transform: Transform3D,
}

impl Drop for Shape {
    /// Freeing a shape also takes it off the body.
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.rid);
    }
}

impl Drop for Collider {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.body);
        if let Some((ground, settings)) = self.ground.clone().zip(self.settings) {
            self.wake_bodies(bounds_of(&ground, None), settings.layer, ground, None);
        }
    }
}

impl Collider {
    /// Queries name `owner` as what they hit.
    pub fn new(owner: InstanceId, world: &Gd<World3D>, is_whole: bool) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, owner.to_i64() as u64);
        Self {
            body,
            space: world.get_space(),
            world: world.instance_id(),
            is_whole,
            shapes: BTreeMap::new(),
            made_from: None,
            ground: None,
            wanted: None,
            settings: None,
            changes: PendingChanges::default(),
        }
    }

    pub fn body(&self) -> Rid {
        self.body
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// How many patches or planes it has.
    pub fn shape_count(&self) -> usize {
        self.shapes.values().flatten().count()
    }

    /// Whether it is not whole, and [`update`](Self::update) has taken all its patches away.
    pub fn is_bare(&self) -> bool {
        !self.is_whole && self.shapes.is_empty()
    }

    /// Makes the patches within `distance` of the bodies that collide with it, and frees those that are far from all.
    pub fn follow_bodies(&mut self, bodies: &[BodyPlace], distance: f64) -> Result<(), OutOfMemory> {
        let (Some((heightfield, grid)), Some(ground), Some(settings)) =
            (self.made_from.clone(), self.ground.clone(), self.settings)
        else {
            return Ok(());
        };
        let world = self.world;
        let patches_within = |distance: f64| {
            let near = bodies.iter().filter(|body| body.world == world && body.mask & settings.layer != 0);
            let samples =
                near.map(|body| body.surroundings(distance)).filter_map(|(min, max)| ground.samples_around(min, max));
            samples
                .flat_map(|samples| grid.regions_in(samples))
                .map(|patch| (key_of(&patch), patch))
                .collect::<BTreeMap<_, _>>()
        };
        if !self.shapes.is_empty() {
            let kept = patches_within(distance * KEPT_REACH);
            self.shapes.retain(|key, _| kept.contains_key(key));
        }
        let mut wanted = patches_within(distance);
        wanted.retain(|key, _| !self.shapes.contains_key(key));
        self.make_patches(&heightfield, grid, wanted.into_values().collect())
    }

    pub fn ground(&self) -> Option<&Ground> {
        self.ground.as_deref()
    }

    /// With no heightfield the ground is a plane. If the memory runs out, the shapes stay as they were.
    pub fn update(&mut self, ground: &Arc<Ground>, settings: BodySettings) -> Result<(), OutOfMemory> {
        let mut server = PhysicsServer3D::singleton();
        let old_settings = self.settings.replace(settings);
        if old_settings != Some(settings) {
            server.body_set_collision_layer(self.body, settings.layer);
            server.body_set_collision_mask(self.body, settings.mask);
            server.body_set_param(self.body, BodyParameter::FRICTION, &settings.friction.to_variant());
            server.body_set_param(self.body, BodyParameter::BOUNCE, &settings.bounce.to_variant());
            if let Some((old, old_settings)) = self.ground.clone().zip(old_settings) {
                self.wake_bodies(bounds_of(&old, None), settings.layer | old_settings.layer, old.clone(), Some(old));
            }
        }
        let last_wanted = self.wanted.replace(ground.clone());
        if last_wanted.as_ref().is_some_and(|last| Arc::ptr_eq(last, ground)) {
            return Ok(());
        }
        let has_moved = self.ground.as_ref().is_none_or(|old| old.pose() != ground.pose());
        let changed = match self.update_shapes(ground) {
            Ok(changed) => changed,
            Err(_) if last_wanted.is_some_and(|last| last.heightfield() == ground.heightfield()) => return Ok(()),
            Err(error) => return Err(error),
        };
        if has_moved {
            let place = transform(&PatchGrid::world_from_body(ground.pose()));
            server.body_set_state(self.body, BodyState::TRANSFORM, &place.to_variant());
        }
        let Some(old) = self.ground.replace(ground.clone()) else { return Ok(()) };
        let around = |region| bounds_of(&old, region).union(&bounds_of(ground, region));
        let bounds = match changed.filter(|_| !has_moved) {
            Some(regions) => regions.into_iter().map(|region| around(Some(region))).reduce(|a, b| a.union(&b)),
            None => Some(around(None)),
        };
        bounds.inspect(|&bounds| self.wake_bodies(bounds, settings.layer, old.clone(), Some(ground.clone())));
        Ok(())
    }

    fn wake_bodies(&self, bounds: Aabb3, layers: u32, before: Arc<Ground>, after: Option<Arc<Ground>>) {
        if !bounds.is_empty() {
            self.changes.add(Change {
                world: self.world,
                own: self.body,
                layers,
                bounds,
                before,
                after,
                characters: Vec::new(),
            });
        }
    }

    /// Returns the regions of samples that changed, or `None` if the whole did.
    fn update_shapes(&mut self, ground: &Ground) -> Result<Option<Vec<Region>>, OutOfMemory> {
        let heightfield = ground.heightfield();
        match (
            heightfield.map(|heightfield| (heightfield, PatchGrid::new(heightfield, ground.pose(), self.is_whole))),
            self.made_from.clone(),
        ) {
            (None, None) if !self.shapes.is_empty() => return Ok(Some(Vec::new())),
            (None, _) => {
                self.made_from = None;
                self.replace_shapes([([0, 0], Some(Shape::plane()))].into());
            }
            (Some((heightfield, grid)), Some((old, old_grid))) if old_grid.is_compatible_with(&grid) => {
                let changes = heightfield.position_changes_from(&old);
                self.edit(heightfield, &changes, old_grid)?;
                self.made_from = Some((heightfield.clone(), old_grid));
                return Ok(Some(changes).filter(|_| heightfield.cell_size == old.cell_size));
            }
            (Some((heightfield, grid)), _) => {
                let all = Vec::from_iter(grid.regions_in(heightfield.map.whole()).take_while(|_| self.is_whole));
                check_memory(&all)?;
                self.made_from = Some((heightfield.clone(), grid));
                self.replace_shapes(
                    all.iter().map(|&it| (key_of(&it), grid.patch(heightfield, it).map(Shape::of_patch))).collect(),
                );
            }
        }
        Ok(None)
    }

    fn edit(&mut self, heightfield: &Heightfield, changes: &[Region], grid: PatchGrid) -> Result<(), OutOfMemory> {
        let mut seen = BTreeSet::new();
        let patches = changes.iter().flat_map(|&change| grid.regions_in(change));
        let patches =
            patches.filter(|patch| self.shapes.contains_key(&key_of(patch)) && seen.insert(key_of(patch))).collect();
        self.make_patches(heightfield, grid, patches)
    }

    fn make_patches(
        &mut self,
        heightfield: &Heightfield,
        grid: PatchGrid,
        patches: Vec<Region>,
    ) -> Result<(), OutOfMemory> {
        check_memory(&patches)?;
        for region in patches {
            match (self.shapes.entry(key_of(&region)).or_default(), grid.patch(heightfield, region)) {
                (Some(shape), Some(patch)) if shape.transform == transform(&patch.body_from_patch) => shape.fill(patch),
                (slot, patch) => {
                    *slot = patch.map(Shape::of_patch);
                    if let Some(shape) = slot {
                        PhysicsServer3D::singleton()
                            .body_add_shape_ex(self.body, shape.rid)
                            .transform(shape.transform)
                            .done();
                    }
                }
            }
        }
        Ok(())
    }

    /// Out of its space, where an engine does not rebuild the body for each shape.
    fn replace_shapes(&mut self, shapes: BTreeMap<PatchKey, Option<Shape>>) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_space(self.body, Rid::Invalid);
        server.body_clear_shapes(self.body);
        self.shapes = shapes;
        for shape in self.shapes.values().flatten() {
            server.body_add_shape_ex(self.body, shape.rid).transform(shape.transform).done();
        }
        server.body_set_space(self.body, self.space);
    }
}

/// For the patches of these regions, each of which is padded to a square.
fn check_memory(regions: &[Region]) -> Result<(), OutOfMemory> {
    memory::check_available(
        regions.iter().map(|region| (region.size().max_element() as usize).pow(2) * SAMPLE_BYTES).sum(),
    )
}

/// In the world, around the triangles that touch a region of samples, or around all of them.
fn bounds_of(ground: &Ground, samples: Option<Region>) -> Aabb3 {
    let world_from_local = ground.pose().world_from_local();
    let Some(heightfield) = ground.heightfield() else {
        let (centre, reach) = (Vec3::from(world_from_local.translation), Vec3::new(FAR, CONTACT_MARGIN, FAR));
        return Aabb3 { min: centre - reach, max: centre + reach };
    };
    let Some((min, max)) = heightfield.bounds_around(samples.unwrap_or(heightfield.map.whole())) else {
        return Aabb3::EMPTY;
    };
    let Aabb3 { min, max } = Aabb3 { min, max }.transformed(world_from_local);
    Aabb3 { min: min - CONTACT_MARGIN, max: max + CONTACT_MARGIN }
}

impl Shape {
    fn of_patch(patch: Patch) -> Self {
        let shape = Self {
            rid: PhysicsServer3D::singleton().heightmap_shape_create(),
            transform: transform(&patch.body_from_patch),
        };
        shape.fill(patch);
        shape
    }

    fn fill(&self, patch: Patch) {
        let _span = tracing::info_span!("build_patch").entered();
        let data = vdict! {
            "width" => patch.side,
            "depth" => patch.side,
            "heights" => &PackedFloat32Array::from(patch.heights.as_slice()),
            "min_height" => patch.range.0,
            "max_height" => patch.range.1,
        };
        PhysicsServer3D::singleton().shape_set_data(self.rid, &data.to_variant());
    }

    fn plane() -> Self {
        let mut server = PhysicsServer3D::singleton();
        let rid = server.world_boundary_shape_create();
        server.shape_set_data(rid, &Plane::new(Vector3::UP, 0.0).to_variant());
        Self { rid, transform: Transform3D::IDENTITY }
    }
}
