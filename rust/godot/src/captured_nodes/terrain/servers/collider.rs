//! A terrain's shapes on the physics server.

use std::collections::BTreeMap;
use std::sync::Arc;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_geometry::Aabb3;
use geodesic_terrain::{Ground, Heightfield, Patch, PatchGrid, Region};
use glam::Vec3;
use godot::classes::{PhysicsServer3D, World3D};
use godot::prelude::*;

use super::bodies::{Change, FAR, PendingChanges};
use super::near_bodies::{BodyPlace, EARLY_REACH, KEPT_REACH};
use super::static_bodies::{BodySettings, StaticBodies};
use crate::captured_nodes::terrain::frame_budget;
use crate::engine::convert::transform;

/// The engine's copy of a sample, and its share of the engine's own structures.
const SAMPLE_BYTES: usize = 12;
/// Bodies this near to changed ground may rest on it, in metres.
const CONTACT_MARGIN: f32 = 0.25;

pub struct Collider {
    /// First, so that they are freed before their shapes.
    bodies: StaticBodies,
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
        if let Some((ground, settings)) = self.ground.clone().zip(self.bodies.settings()) {
            self.wake_bodies(bounds_of(&ground, None), settings.layer, ground, None);
        }
    }
}

impl Collider {
    /// Queries name `owner` as what they hit.
    pub fn new(owner: InstanceId, world: &Gd<World3D>, is_whole: bool) -> Self {
        Self {
            bodies: StaticBodies::new(owner, world.get_space()),
            world: world.instance_id(),
            is_whole,
            shapes: BTreeMap::new(),
            made_from: None,
            ground: None,
            wanted: None,
            changes: PendingChanges::default(),
        }
    }

    pub fn bodies(&self) -> Vec<Rid> {
        self.bodies.rids()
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
            (self.made_from.clone(), self.ground.clone(), self.bodies.settings())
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
        let missing =
            |distance| patches_within(distance).into_values().filter(|it| !self.shapes.contains_key(&key_of(it)));
        let mut wanted: Vec<Region> = missing(distance).collect();
        if wanted.is_empty() && frame_budget::has_time() {
            wanted.extend(missing(distance * EARLY_REACH).next());
        }
        self.make_patches(&heightfield, grid, wanted)
    }

    pub fn ground(&self) -> Option<&Ground> {
        self.ground.as_deref()
    }

    /// With no heightfield the ground is a plane. If the memory runs out, the shapes stay as they were.
    pub fn update(&mut self, ground: &Arc<Ground>, settings: BodySettings) -> Result<(), OutOfMemory> {
        let old_settings = self.bodies.set_settings(settings).filter(|old| *old != settings);
        if let Some((old, old_settings)) = self.ground.clone().zip(old_settings) {
            self.wake_bodies(bounds_of(&old, None), settings.layer | old_settings.layer, old.clone(), Some(old));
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
            self.bodies.set_transform(transform(&PatchGrid::world_from_body(ground.pose())));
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
                own: self.bodies.rids(),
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
                self.replace_shapes([([0, 0], [0, 0], Some(Shape::plane()))]);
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
                    all.iter()
                        .map(|&it| (key_of(&it), grid.group_of(it), grid.patch(heightfield, it).map(Shape::of_patch))),
                );
            }
        }
        Ok(None)
    }

    fn edit(&mut self, heightfield: &Heightfield, changes: &[Region], grid: PatchGrid) -> Result<(), OutOfMemory> {
        let patches = changes.iter().flat_map(|&change| grid.regions_in(change)).map(|patch| (key_of(&patch), patch));
        let patches: BTreeMap<_, _> = patches.filter(|(key, _)| self.shapes.contains_key(key)).collect();
        self.make_patches(heightfield, grid, patches.into_values().collect())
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
                    slot.iter()
                        .for_each(|shape| self.bodies.add_shape(grid.group_of(region), shape.rid, shape.transform));
                }
            }
        }
        self.bodies.enter_space();
        Ok(())
    }

    /// Each comes with its key and its group.
    fn replace_shapes(&mut self, shapes: impl IntoIterator<Item = (PatchKey, [u32; 2], Option<Shape>)>) {
        self.bodies.clear();
        self.shapes.clear();
        for (key, group, shape) in shapes {
            shape.iter().for_each(|shape| self.bodies.add_shape(group, shape.rid, shape.transform));
            self.shapes.insert(key, shape);
        }
        self.bodies.enter_space();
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
