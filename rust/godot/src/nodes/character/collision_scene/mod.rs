//! Mirrors the colliders and terrains of one world for the built-in back end, reading the nodes and never the physics
//! server.

mod collider_index;
mod grid_map;
mod node_keys;
mod shape_nodes;
mod shapes;
mod terrain_scripts;
mod tracked_body;

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};

use geodesic_collision::{BodyKey, Bounds, Call, QueryCache, Round, World};
use godot::classes::{Engine, World3D};
use godot::prelude::*;
use indexmap::IndexMap;
pub use node_keys::{Names, node_of};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shapes::Shapes;
pub use terrain_scripts::Scripts;
pub use tracked_body::belt_of;
use tracked_body::{Motion, Source};

use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::tree_events::News;
use crate::resources::heightmap::revision;

/// For how many physics frames a node that has moved is read at every step.
const WATCHED_FRAMES: u64 = 600;
/// Up to this many bodies that move are all read at every step.
const FEW_MOVERS: usize = 16;
/// Stands for a transform that is not finite. It has no volume, so nothing can be placed by it either.
const NOWHERE: Transform3D = Transform3D::new(Basis::from_diagonal(0.0, 0.0, 0.0), Vector3::ZERO);

type WeakLevel = Weak<RefCell<Level>>;

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static LEVELS: ManuallyDrop<RefCell<Vec<(InstanceId, WeakLevel)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

pub struct Level {
    pub world: World,
    pub names: Names,
    pub nearby: QueryCache,
    world_id: InstanceId,
    engine: Gd<Engine>,
    news: News,
    shapes: Shapes,
    /// In about the order in which the nodes were made, so that reading them all goes through memory in order.
    sources: IndexMap<BodyKey, Source, FxBuildHasher>,
    /// The source of each shape node.
    owners: FxHashMap<InstanceId, BodyKey>,
    /// The layer and the number of capsules of each controller or crowd that has a layer.
    stand_ins: FxHashMap<BodyKey, (u32, u64)>,
    /// Sources whose place is read at every step.
    movers: FxHashSet<BodyKey>,
    round: Round<InstanceId>,
    /// Room for the movers near one controller.
    near: Vec<BodyKey>,
    /// The sources under each controller.
    carried: FxHashMap<InstanceId, Vec<BodyKey>>,
    terrains: Vec<BodyKey>,
    /// The viewports that have held sources of any world, and whether each shows this one.
    viewports: FxHashMap<InstanceId, bool>,
    unread: FxHashSet<BodyKey>,
    has_lost_nodes: bool,
    /// The physics frames in which the terrains, and everything else, were last read.
    frames: [Option<u64>; 2],
    /// In which the terrains were last read. `None` once there is a new one.
    terrain_era: Option<u64>,
    updates: u64,
}

impl Level {
    /// The one level of a world, which lasts while anything holds it.
    pub fn of(world: &Gd<World3D>, tree: &Gd<SceneTree>) -> Rc<RefCell<Self>> {
        LEVELS.with(|levels| {
            let mut levels = levels.borrow_mut();
            levels.retain(|(_, level)| level.strong_count() > 0);
            let known = levels.iter().find(|(id, _)| *id == world.instance_id()).and_then(|(_, level)| level.upgrade());
            known.unwrap_or_else(|| {
                let level = Rc::new(RefCell::new(Self::new(world.instance_id(), tree)));
                levels.push((world.instance_id(), Rc::downgrade(&level)));
                level
            })
        })
    }

    /// Reads whatever may have changed and is due, but for the places of movers. With no `mask` that is the terrains alone.
    /// Warnings wait in the log's queue.
    pub fn update(&mut self, mask: u32) {
        let frame = self.engine.get_physics_frames();
        let is_new_frame = self.frames[0].replace(frame) != Some(frame);
        if is_new_frame {
            self.check_viewports();
            self.round.restart();
        }
        self.take_news();
        self.updates += 1;
        let era = revision::era();
        if self.terrain_era.replace(era) != Some(era) || is_new_frame {
            (0..self.terrains.len()).for_each(|index| self.read(self.terrains[index], frame));
        }
        if mask != 0 {
            self.read_colliders(frame);
        }
    }

    /// After an update, reads the places of the movers that a controller needs: among many, those in `region`.
    #[inline]
    pub fn follow_movers_for(
        &mut self,
        (caller, call): (InstanceId, Call),
        mask: u32,
        region: impl FnOnce() -> Bounds,
    ) {
        if self.movers.len() <= FEW_MOVERS || self.round.needs_all(caller, call, mask) {
            return self.follow_movers(mask);
        }
        self.near.clear();
        self.world.bodies_in(&region(), mask, |key| self.near.extend(self.movers.contains(&key).then_some(key)));
        self.near.sort_unstable();
        self.near.dedup();
        for key in &self.near {
            if let Some(source) = self.sources.get_mut(key)
                && source.follow(*key, &mut self.world)
            {
                source.moved_in = self.frames[0];
            }
        }
    }

    /// After an update, reads the places of all movers on some layers.
    #[inline]
    pub fn follow_movers(&mut self, mask: u32) {
        let mut follow = |key: BodyKey, source: &mut Source| {
            if (source.layer & mask != 0 || source.is_terrain()) && source.follow(key, &mut self.world) {
                source.moved_in = self.frames[0];
            }
        };
        if self.movers.len() * 4 > self.sources.len() {
            // Through memory in order.
            self.sources.iter_mut().filter(|(key, _)| self.movers.contains(key)).for_each(|(key, it)| follow(*key, it));
        } else {
            self.movers.iter().for_each(|key| self.sources.get_mut(key).into_iter().for_each(|it| follow(*key, it)));
        }
    }

    #[inline]
    pub fn note_step(&self) {
        if !self.movers.is_empty() {
            super::sync_to_physics::note_step(&self.engine);
        }
    }

    /// After an update, reads the places of what characters stand on.
    #[inline]
    pub fn follow_floors(&mut self, floors: impl IntoIterator<Item = BodyKey>) {
        let mut last = BodyKey::NONE;
        for key in floors.into_iter().filter(|&key| std::mem::replace(&mut last, key) != key) {
            if let Some(source) = self.sources.get_mut(&key)
                && std::mem::replace(&mut source.followed_in, self.updates) != self.updates
            {
                source.read_belt(key, &mut self.world);
                if source.follow(key, &mut self.world) {
                    note_move(source, key, self.frames[0].unwrap_or_default(), &mut self.movers);
                }
            }
        }
    }

    /// Reads everything now, even what is marked as static.
    pub fn refresh(&mut self, mask: u32) {
        self.take_news();
        self.unread.extend(self.sources.keys());
        self.frames[0] = None;
        self.update(mask);
    }

    /// Reads the places of what is under a controller, after that has moved.
    #[inline]
    pub fn follow_carried(&mut self, carrier: InstanceId) {
        if !self.carried.is_empty() {
            self.take_news();
            for key in self.carried.get(&carrier).into_iter().flatten() {
                self.sources.get_mut(key).map(|source| source.follow(*key, &mut self.world));
            }
        }
    }

    /// The bodies that the terrains have on the physics server.
    pub fn terrain_colliders(&self) -> impl Iterator<Item = Rid> {
        self.terrains.iter().filter_map(|&key| node_of::<TerrainProvider3D>(&self.names, key)?.bind().collider())
    }

    fn new(world_id: InstanceId, tree: &Gd<SceneTree>) -> Self {
        Self {
            world: World::default(),
            names: Names::default(),
            nearby: QueryCache::default(),
            world_id,
            engine: Engine::singleton(),
            news: News::of(tree),
            shapes: Shapes::default(),
            sources: IndexMap::default(),
            owners: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            movers: FxHashSet::default(),
            round: Round::default(),
            near: Vec::new(),
            carried: FxHashMap::default(),
            terrains: Vec::new(),
            viewports: FxHashMap::default(),
            unread: FxHashSet::default(),
            has_lost_nodes: false,
            frames: [None; 2],
            terrain_era: None,
            updates: 0,
        }
    }

    fn read_colliders(&mut self, frame: u64) {
        if !self.unread.is_empty() {
            // In the order of the sources, which their shapes then have in memory.
            let mut unread: Vec<BodyKey> = std::mem::take(&mut self.unread).into_iter().collect();
            unread.sort_by_cached_key(|key| self.sources.get_index_of(key));
            for key in unread {
                self.sources.get_mut(&key).map(Source::finish_csg);
                self.read(key, frame);
            }
        }
        if self.frames[1].replace(frame) == Some(frame) {
            return;
        }
        for (&key, source) in self.sources.iter_mut().filter(|(_, it)| !it.is_marked_static && !it.is_terrain()) {
            if source.read(key, &mut self.world, &mut self.shapes) {
                note_move(source, key, frame, &mut self.movers);
            }
        }
        let is_watched =
            |it: &Source| it.motion == Motion::Mobile || it.moved_in.is_some_and(|then| frame < then + WATCHED_FRAMES);
        self.movers.retain(|key| self.sources.get(key).is_some_and(is_watched));
        if std::mem::take(&mut self.has_lost_nodes) {
            self.shapes.forget_freed();
        }
    }

    fn read(&mut self, key: BodyKey, frame: u64) {
        if let Some(source) = self.sources.get_mut(&key)
            && source.read(key, &mut self.world, &mut self.shapes)
        {
            note_move(source, key, frame, &mut self.movers);
        }
    }
}

fn note_move(source: &mut Source, key: BodyKey, frame: u64, movers: &mut FxHashSet<BodyKey>) {
    if !matches!(source.motion, Motion::Carried(_)) {
        source.moved_in = Some(frame);
        movers.insert(key);
    }
}
