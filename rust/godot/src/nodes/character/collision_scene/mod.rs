//! Mirrors the colliders and terrains of one world for the built-in back end, reading the nodes and never the physics
//! server.

mod characters;
mod collider_index;
mod exceptions;
mod grid_map;
mod node_keys;
mod plants;
mod shape_nodes;
mod shapes;
mod terrain_scripts;
mod tracked_body;

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};

use characters::WatchedController;
use exceptions::Exceptions;
use geodesic_collision::{BodyKey, Bounds, CallKind, MoverPolling, QueryCache, World};
use glam::Vec3Swizzles;
use godot::classes::{Engine, World3D};
use godot::prelude::*;
use indexmap::IndexMap;
pub use node_keys::{NodeKeys, node_of};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shapes::ShapeCache;
pub use terrain_scripts::TerrainScripts;
use tracked_body::{Kind, Motion, TrackedBody};
pub use tracked_body::{gravity_mode, is_disabled, surface_velocity_of};

use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::tree_events::TreeEvents;
use crate::resources::heightmap::revision;

/// For how many physics frames a node that has moved is read at every step.
const WATCHED_FRAMES: u64 = 600;
/// How far beyond a query's own region bodies are read, in metres. It is about as far as one can move in a tick.
const READ_MARGIN: f64 = 2.0;
/// Up to this many bodies that move are all read at every step.
const FEW_MOVERS: usize = 16;
/// Stands for a transform that is not finite. It has no volume, so nothing can be placed by it either.
const INVALID_TRANSFORM: Transform3D = Transform3D::new(Basis::from_diagonal(0.0, 0.0, 0.0), Vector3::ZERO);

type WeakScene = Weak<RefCell<CollisionScene>>;

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static SCENES: ManuallyDrop<RefCell<Vec<(InstanceId, WeakScene)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

pub struct CollisionScene {
    pub world: World,
    pub keys: NodeKeys,
    pub nearby: QueryCache,
    pub exceptions: Exceptions,
    world_id: InstanceId,
    engine: Gd<Engine>,
    events: TreeEvents,
    shapes: ShapeCache,
    /// In about the order in which the nodes were made, so that reading them all goes through memory in order.
    tracked_bodies: IndexMap<BodyKey, TrackedBody, FxBuildHasher>,
    /// The body of each shape node.
    owners: FxHashMap<InstanceId, BodyKey>,
    /// The layer and the number of capsules of each controller or crowd that has a layer.
    characters: FxHashMap<BodyKey, (u32, u64)>,
    controllers: IndexMap<InstanceId, WatchedController, FxBuildHasher>,
    new_controllers: Vec<InstanceId>,
    /// Bodies whose transform is read at every step.
    movers: FxHashSet<BodyKey>,
    polling: MoverPolling<InstanceId>,
    /// Room for the movers near one controller.
    near: Vec<BodyKey>,
    /// The bodies under each controller.
    carried: FxHashMap<InstanceId, Vec<BodyKey>>,
    terrains: Vec<BodyKey>,
    /// Streamers and scatters.
    on_demand: Vec<BodyKey>,
    /// The viewports that have held bodies of any world, and whether each shows this one.
    viewports: FxHashMap<InstanceId, bool>,
    unread: FxHashSet<BodyKey>,
    has_lost_nodes: bool,
    /// The physics frames in which the terrains, and everything else, were last read.
    frames: [Option<u64>; 2],
    /// The version at which the terrains were last read. `None` once there is a new one.
    terrain_version: Option<u64>,
    updates: u64,
}

impl CollisionScene {
    /// The one collision scene of a world, which lasts while anything holds it.
    pub fn of(world: &Gd<World3D>, tree: &Gd<SceneTree>) -> Rc<RefCell<Self>> {
        SCENES.with(|scenes| {
            let mut scenes = scenes.borrow_mut();
            scenes.retain(|(_, scene)| scene.strong_count() > 0);
            let known = scenes.iter().find(|(id, _)| *id == world.instance_id()).and_then(|(_, scene)| scene.upgrade());
            known.unwrap_or_else(|| {
                let scene = Rc::new(RefCell::new(Self::new(world.instance_id(), tree)));
                scenes.push((world.instance_id(), Rc::downgrade(&scene)));
                scene
            })
        })
    }

    /// Reads whatever may have changed and is due, except the transforms of moving bodies. With no `mask` that is the
    /// terrains alone. Warnings wait in the log's queue.
    pub fn update(&mut self, mask: u32) {
        let frame = self.engine.get_physics_frames();
        let is_new_frame = self.frames[0].replace(frame) != Some(frame);
        if is_new_frame {
            self.check_viewports();
            self.polling.restart();
            self.exceptions.frame = frame;
        }
        self.apply_tree_events();
        self.updates += 1;
        let terrain_version = revision::terrain_version();
        if self.terrain_version.replace(terrain_version) != Some(terrain_version) || is_new_frame {
            (0..self.terrains.len()).for_each(|index| self.read(self.terrains[index], frame));
        }
        if is_new_frame || !self.new_controllers.is_empty() {
            self.read_controllers(is_new_frame.then_some(frame));
        }
        if mask != 0 {
            self.read_colliders(frame);
        }
    }

    /// After an update, has the streamed ground and the plants in some regions made. Scripts may run.
    #[inline]
    pub fn require<I: Iterator<Item = Bounds>>(&mut self, mask: u32, regions: impl Fn() -> I) {
        if !self.on_demand.is_empty() {
            self.require_on_demand(mask, regions);
        }
    }

    #[cold]
    fn require_on_demand<I: Iterator<Item = Bounds>>(&mut self, mask: u32, regions: impl Fn() -> I) {
        let regions = || regions().map(|region| region.expand(READ_MARGIN));
        for key in self.on_demand.clone() {
            if let Some(TrackedBody { kind: Kind::Streamer(streamer), .. }) = self.tracked_bodies.get_mut(&key)
                && streamer.bind_mut().require(regions().map(|region| (region.min.xz(), region.max.xz())))
            {
                self.update(mask);
            }
        }
        let frame = self.frames[0].unwrap_or_default();
        for key in &self.on_demand {
            if let Some(tracked) = self.tracked_bodies.get_mut(key).filter(|tracked| tracked.layer & mask != 0) {
                tracked.require_plants(*key, regions(), frame, (&mut self.world, &mut self.shapes));
            }
        }
    }

    /// After an update, reads the transforms of the movers that a controller needs: among many, those in `region`.
    #[inline]
    pub fn follow_movers_for(
        &mut self,
        (caller, call): (InstanceId, CallKind),
        mask: u32,
        region: impl FnOnce() -> Bounds,
    ) {
        if self.movers.len() <= FEW_MOVERS || self.polling.needs_all(caller, call, mask) {
            return self.follow_movers(mask);
        }
        self.near.clear();
        self.world.bodies_in(&region().expand(READ_MARGIN), mask, |key| {
            self.near.extend(self.movers.contains(&key).then_some(key))
        });
        self.near.sort_unstable();
        self.near.dedup();
        for key in &self.near {
            if let Some(tracked) = self.tracked_bodies.get_mut(key)
                && tracked.follow(*key, &mut self.world)
            {
                tracked.moved_in = self.frames[0];
            }
        }
    }

    /// The same for a query that is neither a step nor a load, on any layer.
    pub fn follow_movers_near(&mut self, caller: InstanceId, region: Bounds) {
        self.follow_movers_for((caller, CallKind::Cast), u32::MAX, || region);
    }

    /// After an update, reads the transforms of all movers on some layers.
    #[inline]
    pub fn follow_movers(&mut self, mask: u32) {
        let mut follow = |key: BodyKey, tracked: &mut TrackedBody| {
            if (tracked.layer & mask != 0 || tracked.is_terrain()) && tracked.follow(key, &mut self.world) {
                tracked.moved_in = self.frames[0];
            }
        };
        if self.movers.len() * 4 > self.tracked_bodies.len() {
            // Through memory in order.
            self.tracked_bodies
                .iter_mut()
                .filter(|(key, _)| self.movers.contains(key))
                .for_each(|(key, it)| follow(*key, it));
        } else {
            self.movers
                .iter()
                .for_each(|key| self.tracked_bodies.get_mut(key).into_iter().for_each(|it| follow(*key, it)));
        }
    }

    #[inline]
    pub fn note_step(&self) {
        if !self.movers.is_empty() {
            super::sync_to_physics::note_step(&self.engine);
        }
    }

    /// After an update, reads the transforms of what characters stand on.
    #[inline]
    pub fn follow_floors(&mut self, floors: impl IntoIterator<Item = BodyKey>) {
        let mut last = BodyKey::NONE;
        for key in floors.into_iter().filter(|&key| std::mem::replace(&mut last, key) != key) {
            if let Some(tracked) = self.tracked_bodies.get_mut(&key)
                && std::mem::replace(&mut tracked.followed_in, self.updates) != self.updates
            {
                tracked.read_surface_velocity(key, &mut self.world);
                if tracked.follow(key, &mut self.world) {
                    note_move(tracked, key, self.frames[0].unwrap_or_default(), &mut self.movers);
                }
            }
        }
    }

    /// Reads everything now, even what is marked as static.
    pub fn refresh(&mut self, mask: u32) {
        self.apply_tree_events();
        self.unread.extend(self.tracked_bodies.keys());
        self.exceptions.read_all_again();
        self.frames[0] = None;
        self.update(mask);
    }

    /// Reads the transforms of what is under a controller, after that has moved.
    #[inline]
    pub fn follow_carried(&mut self, carrier: InstanceId) {
        if !self.carried.is_empty() {
            self.apply_tree_events();
            for key in self.carried.get(&carrier).into_iter().flatten() {
                self.tracked_bodies.get_mut(key).map(|tracked| tracked.follow(*key, &mut self.world));
            }
        }
    }

    /// The bodies that the terrains have on the physics server.
    pub fn terrain_colliders(&self) -> impl Iterator<Item = Rid> {
        self.terrains
            .iter()
            .filter_map(|&key| node_of::<TerrainProvider3D>(&self.keys, key))
            .flat_map(|it| it.bind().collider_bodies())
    }

    fn new(world_id: InstanceId, tree: &Gd<SceneTree>) -> Self {
        Self {
            world: World::default(),
            keys: NodeKeys::default(),
            nearby: QueryCache::default(),
            exceptions: Exceptions::default(),
            controllers: IndexMap::default(),
            new_controllers: Vec::new(),
            world_id,
            engine: Engine::singleton(),
            events: TreeEvents::of(tree),
            shapes: ShapeCache::default(),
            tracked_bodies: IndexMap::default(),
            owners: FxHashMap::default(),
            characters: FxHashMap::default(),
            movers: FxHashSet::default(),
            polling: MoverPolling::default(),
            near: Vec::new(),
            carried: FxHashMap::default(),
            terrains: Vec::new(),
            on_demand: Vec::new(),
            viewports: FxHashMap::default(),
            unread: FxHashSet::default(),
            has_lost_nodes: false,
            frames: [None; 2],
            terrain_version: None,
            updates: 0,
        }
    }

    fn read_colliders(&mut self, frame: u64) {
        if !self.unread.is_empty() {
            // In the order of the bodies, which their shapes then have in memory.
            let mut unread: Vec<BodyKey> = std::mem::take(&mut self.unread).into_iter().collect();
            unread.sort_by_cached_key(|key| self.tracked_bodies.get_index_of(key));
            for key in unread {
                self.tracked_bodies.get_mut(&key).map(TrackedBody::finish_csg);
                self.read(key, frame);
            }
        }
        if self.frames[1].replace(frame) == Some(frame) {
            return;
        }
        for (&key, tracked) in self.tracked_bodies.iter_mut().filter(|(_, it)| !it.is_marked_static && !it.is_terrain())
        {
            if tracked.read(key, &mut self.world, &mut self.shapes) {
                note_move(tracked, key, frame, &mut self.movers);
            }
        }
        let is_watched = |it: &TrackedBody| {
            it.motion == Motion::Moving || it.moved_in.is_some_and(|then| frame < then + WATCHED_FRAMES)
        };
        self.movers.retain(|key| self.tracked_bodies.get(key).is_some_and(is_watched));
        if std::mem::take(&mut self.has_lost_nodes) {
            self.shapes.forget_freed();
        }
    }

    fn read(&mut self, key: BodyKey, frame: u64) {
        if let Some(tracked) = self.tracked_bodies.get_mut(&key)
            && tracked.read(key, &mut self.world, &mut self.shapes)
        {
            note_move(tracked, key, frame, &mut self.movers);
        }
    }
}

fn note_move(tracked: &mut TrackedBody, key: BodyKey, frame: u64, movers: &mut FxHashSet<BodyKey>) {
    if !matches!(tracked.motion, Motion::Carried(_)) {
        tracked.moved_in = Some(frame);
        movers.insert(key);
    }
}
