//! Reads the nodes of a listing into a snapshot.

use std::sync::{Arc, Weak};

use geodesic_capture::ListedNode;

use geodesic_material::Lighting;
use geodesic_scene::{SceneId, SnapshotBuilder};
use glam::Vec3;
use godot::classes::{Camera3D, CameraAttributes, Environment, Texture2D, Viewport, World3D};
use godot::prelude::*;

use super::effects::EffectReader;
use super::environment;
use super::geometry::{MeshCache, SceneWriter};
use super::listing::{Drawn, Effect, Entry, Kind, Listing};
use super::materials::MaterialCache;
use super::node_reader::{NodeReader, Worlds};
use super::node_rows::{NodeRowCache, NodeRows};
use super::object_cache::ObjectCache;
use super::omissions::Omissions;
use super::read_context::ReadContext;
use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::shader_time;

use crate::engine::convert::world_id;

use crate::engine::wait_mode::WaitMode;
use crate::resources::snapshot::SceneSnapshot;

/// What has been read, kept from one capture to the next.
#[derive(Default)]
pub struct SceneReader {
    context: ReadContext,
    mesh_cache: MeshCache,
    materials: MaterialCache,
    nodes: NodeReader,
    pub effects: EffectReader,
    /// By the world that was captured: the effects in each scene of the latest snapshot that a film may show.
    effect_entries: ObjectCache<Vec<Vec<Entry>>>,
    /// By the world that was captured, with those beyond its wormholes.
    omissions: ObjectCache<Omissions>,
    /// The worlds that each world's wormholes lead to, in the latest snapshot that a film may show.
    children: ObjectCache<Vec<InstanceId>>,
    /// By the world that was captured.
    world_caches: ObjectCache<WorldCache>,
    /// The wait mode of the camera that last asked for a capture.
    film: Option<WaitMode>,
}

/// A world's last published snapshot, and a row cache for each of its scenes.
#[derive(Clone, Default)]
struct WorldCache {
    /// It does not keep the snapshot's meshes and textures alive.
    scene: Weak<geodesic_scene::SceneSnapshot>,
    row_caches: Vec<NodeRowCache>,
    /// Its nodes have omissions that have not been reported.
    has_unreported: bool,
}

/// How a capture uses the row caches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CacheUse {
    /// It reads every node, static or not.
    Off,
    /// It keeps what is unchanged since the world's last published snapshot.
    Read,
    /// The same, and it updates the caches, because it is to be published.
    Update,
}

/// One capture's arguments.
#[derive(Clone, Copy)]
pub struct Request {
    pub center: Vec3,
    pub wait_mode: WaitMode,
    pub cache_use: CacheUse,
}

impl SceneReader {
    /// Reads a world, and every world that its wormholes lead to.
    pub fn read(&mut self, listing: &Listing, world: &Gd<World3D>, request: Request) -> SceneSnapshot {
        let _span = tracing::info_span!("capture").entered();
        self.refresh();
        self.context.omissions = std::mem::take(self.omissions.of(world));
        self.context.omissions.forget_pending();
        let WorldCache { scene: previous, mut row_caches, has_unreported } = match request.cache_use {
            CacheUse::Off => WorldCache::default(),
            CacheUse::Read => self.world_caches.of(world).clone(),
            CacheUse::Update => std::mem::take(self.world_caches.of(world)),
        };
        let is_for_film = self.context.is_for_film;
        let previous = previous.upgrade().filter(|_| !(has_unreported && is_for_film));
        row_caches.truncate(previous.as_ref().map_or(0, |previous| previous.children.len() + 1));

        let (mut worlds, mut scenes): (Worlds, _) = (vec![(world.clone(), None)], Vec::new());
        let mut effect_entries = Vec::new();
        while let Some((_, viewport)) = worlds.get(scenes.len()) {
            let id = scenes.len();
            // One that is outside the captured root has paths from its own viewport.
            let outside = viewport.as_ref().filter(|it| it.is_instance_valid() && !listing.viewports.contains(it));
            let own = outside.map(|viewport| Listing::walk(&viewport.clone().upcast()));
            let before = previous.iter().chain(previous.iter().flat_map(|it| &it.children)).nth(id).cloned();
            row_caches.resize_with(row_caches.len().max(id + 1), NodeRowCache::default);
            let past = (before, &mut row_caches[id]);
            scenes.push(self.read_world(own.as_ref().unwrap_or(listing), &mut worlds, id, past, request));
            effect_entries.push(std::mem::take(&mut self.nodes.effect_entries));
        }
        let mut root = scenes.remove(0);
        root.children = scenes.into_iter().map(Arc::new).collect();
        let snapshot = SceneSnapshot::new(root, worlds.iter().map(|(world, _)| world_id(world)).collect());
        if is_for_film || request.cache_use == CacheUse::Update {
            *self.effect_entries.of(world) = effect_entries;
            *self.children.of(world) = worlds[1..].iter().map(|(child, _)| child.instance_id()).collect();
        }
        if request.cache_use == CacheUse::Update {
            let has_unreported = !is_for_film && (has_unreported || self.context.omissions.has_pending());
            *self.world_caches.of(world) =
                WorldCache { scene: Arc::downgrade(&snapshot.scene), row_caches, has_unreported };
        }
        *self.omissions.of(world) = std::mem::take(&mut self.context.omissions);
        snapshot
    }

    fn read_world(
        &mut self,
        listing: &Listing,
        worlds: &mut Worlds,
        id: usize,
        (previous, row_cache): (Option<Arc<geodesic_scene::SceneSnapshot>>, &mut NodeRowCache),
        Request { center, wait_mode, cache_use }: Request,
    ) -> geodesic_scene::SceneSnapshot {
        let world = &worlds[id].0.clone();
        let shows_it = |view: &Gd<Viewport>| view.is_instance_valid() && view.find_world_3d().as_ref() == Some(world);
        row_cache.sync(&listing.nodes, listing.viewports.iter().map(shows_it).collect());
        // These come first: each terrain is shaded with its neighbours' heights, and a skeleton moves other nodes.
        for entry in row_cache.uncached(&listing.nodes) {
            match &entry.kind {
                Kind::Drawn(Drawn::Terrain(node)) if node.is_instance_valid() => {
                    TerrainProvider3D::refresh(node, wait_mode)
                }
                Kind::Skeleton(node) if entry.is_visible() => self.nodes.geometry.skeletons.update(node),
                _ => {}
            }
        }
        let mut writer = SceneWriter::new(
            &mut self.context,
            &mut self.mesh_cache,
            &mut self.materials,
            wait_mode,
            SnapshotBuilder::after(previous),
        );
        writer.is_cached = cache_use == CacheUse::Update;
        let read_node = |writer: &mut SceneWriter, entry: &Entry| {
            self.nodes.read(writer, worlds, entry).inspect_err(|error| self.nodes.report(entry, error)).is_ok()
        };
        let mut rows = NodeRows { writer, read_node };
        row_cache.fill(&listing.nodes, &mut rows);
        let mut scene = rows.writer.builder.finish(Lighting::default(), center);
        scene.scene_id = SceneId(id as u32);
        scene.time = shader_time::now();
        // A camera reads the first world's environment again, or its own, and reports those omissions then.
        let kept = (id == 0).then(|| std::mem::replace(&mut self.context.omissions, Omissions::silent()));
        let wait_mode = self.film.filter(|_| self.context.is_for_film && id > 0);
        scene.lighting = self.read_lighting(world, None, None, wait_mode);
        if let Some(kept) = kept {
            self.context.omissions = kept;
        }
        scene
    }

    pub fn has_unread_globals(&self) -> bool {
        self.context.globals.has_unread()
    }

    pub fn textures(&self) -> Array<Gd<Texture2D>> {
        self.context.textures.all()
    }

    /// Must come before a film asks for a capture.
    pub fn begin_film(&mut self, wait_mode: WaitMode) {
        self.film = Some(wait_mode);
        self.context.begin_film(wait_mode);
    }

    /// Reports what the latest capture of the camera's world left out, unless that has been reported before.
    pub fn end_film(&mut self, world: &Gd<World3D>) {
        self.context.is_for_film = false;
        self.omissions.of(world).report();
    }

    /// The beams that a film's latest capture has listed.
    pub fn beams(&mut self, world: &Gd<World3D>) -> Vec<Gd<Node>> {
        let entries = self.effect_entries.of(world).iter().flatten();
        let beams = entries.filter(|entry| matches!(entry.kind, Kind::Effect(Effect::Beam(_))) && entry.is_visible());
        beams.map(|entry| entry.node.clone().upcast()).collect()
    }

    /// A film's snapshot with its effects. What is left out of them is reported at once.
    pub fn with_effects(
        &mut self,
        camera: &Gd<Camera3D>,
        world: &Gd<World3D>,
        root: Arc<geodesic_scene::SceneSnapshot>,
    ) -> Arc<geodesic_scene::SceneSnapshot> {
        let _span = tracing::info_span!("capture_effects").entered();
        let (entries, wait_mode) = (&*self.effect_entries.of(world), self.film.unwrap_or(WaitMode::Wait));
        if entries.iter().all(Vec::is_empty) {
            return root;
        }
        (self.context.omissions, self.context.is_for_film) = (std::mem::take(self.omissions.of(world)), true);
        self.effects.begin(camera, entries.iter().flatten(), wait_mode);
        let read = |(scene, entries): (&geodesic_scene::SceneSnapshot, &Vec<Entry>)| {
            let builder = SnapshotBuilder::default();
            let writer =
                SceneWriter::new(&mut self.context, &mut self.mesh_cache, &mut self.materials, wait_mode, builder);
            self.effects.read(scene, entries, writer, |entry, error| self.nodes.report(entry, error))
        };
        let none = Vec::new();
        let mut scenes: Vec<_> = root.scenes().zip(entries.iter().chain(std::iter::repeat(&none))).map(read).collect();
        self.context.omissions.report();
        (*self.omissions.of(world), self.context.is_for_film) = (std::mem::take(&mut self.context.omissions), false);
        Arc::new(scenes.remove(0).with_children(scenes.into_iter().map(Arc::new).collect()))
    }

    /// A camera's sky, ambient light and fog. What is left out of them is reported at once.
    pub fn lighting(&mut self, camera: &Gd<Camera3D>, world: &Gd<World3D>) -> Lighting {
        self.context.omissions = std::mem::take(self.omissions.of(world));
        self.context.omissions.forget_pending();
        let attributes = camera.get_attributes();
        let mut lighting = self.read_lighting(world, camera.get_environment(), attributes.clone(), self.film);
        if attributes.is_some() {
            for child in self.children.of(world).clone() {
                let Ok(child) = Gd::try_from_instance_id(child) else { break };
                lighting.children.push(self.read_lighting(&child, None, attributes.clone(), self.film));
            }
        }
        if camera.is_instance_valid() && has_compositor(camera, world) {
            self.context.omissions.note_ignored("the effects of a Compositor", camera);
        }
        self.context.omissions.report();
        *self.omissions.of(world) = std::mem::take(&mut self.context.omissions);
        lighting
    }

    /// A camera's `environment` and `attributes` override the world's. `wait_mode` is that of the film that they are
    /// for, if any.
    fn read_lighting(
        &mut self,
        world: &Gd<World3D>,
        environment: Option<Gd<Environment>>,
        attributes: Option<Gd<CameraAttributes>>,
        wait_mode: Option<WaitMode>,
    ) -> Lighting {
        let environment = environment.or_else(|| world.get_environment()).or_else(|| world.get_fallback_environment());
        let attributes = attributes.or_else(|| world.get_camera_attributes());
        environment::lighting(environment, attributes, wait_mode, &mut self.context)
    }

    fn refresh(&mut self) {
        if self.context.refresh() {
            self.materials.clear();
        }
        self.materials.forget_freed();
        self.mesh_cache.refresh();
        self.omissions.forget_freed();
        self.children.forget_freed();
        self.effect_entries.forget_freed();
        self.effects.forget_freed();
        self.world_caches.forget_freed();
        self.nodes.refresh();
    }
}

/// A world does not say whether it has one, but the WorldEnvironment that gives it one joins a group.
fn has_compositor(camera: &Gd<Camera3D>, world: &Gd<World3D>) -> bool {
    let group = format!("_world_compositor_{}", world.get_scenario().to_u64());
    camera.get("compositor").booleanize() || (camera.is_inside_tree() && camera.get_tree().has_group(&group))
}
