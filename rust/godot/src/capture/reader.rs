//! Reads the nodes of a listing into a snapshot.

use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use geodesic_capture::ListedNode;
use geodesic_geometry::PlacementError;
use geodesic_material::{Lighting, Sun};
use geodesic_scene::{SceneId, SnapshotBuilder};
use glam::Vec3;
use godot::classes::{Camera3D, CameraAttributes, Environment, Texture2D, Viewport, World3D};
use godot::prelude::*;
use rustc_hash::FxBuildHasher;

use super::environment;
use super::geometry::{Pass, Shapes};
use super::listing::{Drawn, Entry, Kind, Listing};
use super::materials::MaterialCache;
use super::node_reader::{Nodes, Worlds};
use super::node_rows::{Ledger, NodeRows};
use super::object_cache::NodeCache;
use super::omissions::Omissions;
use super::read_context::Supplies;
use super::sky_bake::Sitting;
use crate::captured_nodes::terrain::TerrainProvider3D;
use crate::engine::batch_mode;
use crate::engine::convert::world_id;
use crate::engine::property::describe;
use crate::engine::wait_mode::Patience;
use crate::resources::snapshot::SceneSnapshot;

/// What has been read, kept from one capture to the next.
#[derive(Default)]
pub struct Reader {
    supplies: Supplies,
    shapes: Shapes,
    materials: MaterialCache,
    nodes: Nodes,
    /// By the world that was captured, with those beyond its wormholes.
    omissions: NodeCache<Omissions>,
    /// A hash of each world's suns, as they last were.
    suns: NodeCache<u64>,
    /// The worlds that each world's wormholes lead to, in the latest snapshot that a film may show.
    children: NodeCache<Vec<InstanceId>>,
    /// By the world that was captured.
    memories: NodeCache<Memory>,
    /// That of the film that last asked for a capture.
    film: Option<Patience>,
}

/// A world's last published snapshot, and a ledger for each of its scenes.
#[derive(Clone, Default)]
struct Memory {
    /// It does not keep the snapshot's meshes and textures alive.
    scene: Weak<geodesic_scene::SceneSnapshot>,
    ledgers: Vec<Ledger>,
    /// Its nodes have omissions that no film has named.
    has_unsaid: bool,
}

/// What a capture has to do with those before and after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recall {
    /// It reads every node, static or not.
    Nothing,
    /// It keeps what is unchanged since the world's last published snapshot.
    Borrow,
    /// The same, and it is to be published.
    Succeed,
}

/// One capture's arguments.
#[derive(Clone, Copy)]
pub struct Request {
    pub center: Vec3,
    pub patience: Patience,
    pub recall: Recall,
}

impl Reader {
    /// Reads a world, and every world that its wormholes lead to.
    pub fn read(&mut self, listing: &Listing, world: &Gd<World3D>, request: Request) -> SceneSnapshot {
        let _span = tracing::info_span!("capture").entered();
        self.refresh();
        self.supplies.omissions = std::mem::take(self.omissions.of(world));
        self.supplies.omissions.forget_pending();
        let Memory { scene: previous, mut ledgers, has_unsaid } = match request.recall {
            Recall::Nothing => Memory::default(),
            Recall::Borrow => self.memories.of(world).clone(),
            Recall::Succeed => std::mem::take(self.memories.of(world)),
        };
        let is_for_film = self.supplies.is_for_film;
        let previous = previous.upgrade().filter(|_| !(has_unsaid && is_for_film));
        ledgers.truncate(previous.as_ref().map_or(0, |previous| previous.children.len() + 1));

        let (mut worlds, mut scenes): (Worlds, _) = (vec![(world.clone(), None)], Vec::new());
        while let Some((_, viewport)) = worlds.get(scenes.len()) {
            let id = scenes.len();
            // One that is outside the captured root has paths from its own viewport.
            let outside = viewport.as_ref().filter(|it| it.is_instance_valid() && !listing.viewports.contains(it));
            let own = outside.map(|viewport| Listing::walk(&viewport.clone().upcast()));
            let before = previous.iter().chain(previous.iter().flat_map(|it| &it.children)).nth(id).cloned();
            ledgers.resize_with(ledgers.len().max(id + 1), Ledger::default);
            let past = (before, &mut ledgers[id]);
            scenes.push(self.read_world(own.as_ref().unwrap_or(listing), &mut worlds, id, past, request));
        }
        let mut root = scenes.remove(0);
        root.children = scenes.into_iter().map(Arc::new).collect();
        let snapshot = SceneSnapshot::new(root, worlds.iter().map(|(world, _)| world_id(world)).collect());
        if is_for_film || request.recall == Recall::Succeed {
            *self.children.of(world) = worlds[1..].iter().map(|(child, _)| child.instance_id()).collect();
        }
        if request.recall == Recall::Succeed {
            let has_unsaid = !is_for_film && (has_unsaid || self.supplies.omissions.has_pending());
            *self.memories.of(world) = Memory { scene: Arc::downgrade(&snapshot.scene), ledgers, has_unsaid };
        }
        *self.omissions.of(world) = std::mem::take(&mut self.supplies.omissions);
        snapshot
    }

    fn read_world(
        &mut self,
        listing: &Listing,
        worlds: &mut Worlds,
        id: usize,
        (previous, ledger): (Option<Arc<geodesic_scene::SceneSnapshot>>, &mut Ledger),
        Request { center, patience, recall }: Request,
    ) -> geodesic_scene::SceneSnapshot {
        let world = &worlds[id].0.clone();
        let shows_it = |view: &Gd<Viewport>| view.is_instance_valid() && view.find_world_3d().as_ref() == Some(world);
        ledger.sync(&listing.nodes, listing.viewports.iter().map(shows_it).collect());
        // These come first: each terrain is shaded with its neighbours' heights, and a skeleton moves other nodes.
        for entry in ledger.uncached(&listing.nodes) {
            match &entry.kind {
                Kind::Drawn(Drawn::Terrain(node)) if node.is_instance_valid() => {
                    TerrainProvider3D::refresh(node, patience)
                }
                Kind::Skeleton(node) if entry.is_visible() => self.nodes.geometry.skeletons.update(node),
                _ => {}
            }
        }
        let mut pass = Pass::new(
            &mut self.supplies,
            &mut self.shapes,
            &mut self.materials,
            patience,
            SnapshotBuilder::after(previous),
        );
        pass.is_remembered = recall == Recall::Succeed;
        let read_node = |pass: &mut Pass, entry: &Entry| {
            let Err(fault) = self.nodes.read(pass, worlds, entry) else { return true };
            let message =
                || format!("{} is left out of the snapshot: {fault}.", describe(&entry.node.clone().upcast()));
            // Godot draws nothing at such a transform either.
            if !fault.is::<PlacementError>() {
                batch_mode::note_loss(message);
            }
            if self.nodes.reported.insert((entry.node.instance_id_unchecked(), fault.to_string())) {
                tracing::error!("{}", message());
            }
            false
        };
        let mut rows = NodeRows { pass, read_node };
        ledger.fill(&listing.nodes, &mut rows);
        let mut scene = rows.pass.builder.finish(Lighting::default(), center);
        scene.scene_id = SceneId(id as u32);
        *self.suns.of(world) = FxBuildHasher.hash_one(scene.suns.iter().map(Sun::digest).collect::<Vec<_>>());
        // A film reads the first world's surroundings again, or its own, and names their omissions then.
        let kept = (id == 0).then(|| std::mem::replace(&mut self.supplies.omissions, Omissions::unheard()));
        let patience = self.film.filter(|_| self.supplies.is_for_film && id > 0);
        scene.lighting = self.surroundings(world, None, None, patience);
        if let Some(kept) = kept {
            self.supplies.omissions = kept;
        }
        scene
    }

    pub fn textures(&self) -> Array<Gd<Texture2D>> {
        self.supplies.textures.all()
    }

    /// Must come before a film asks for a capture.
    pub fn begin_film(&mut self, patience: Patience) {
        self.film = Some(patience);
        self.supplies.begin_film();
    }

    /// Names what the latest capture of the film's world left out, unless it has been named before.
    pub fn end_film(&mut self, world: &Gd<World3D>) {
        self.supplies.is_for_film = false;
        self.omissions.of(world).announce();
    }

    /// What surrounds a film's camera. What is left out of that is named at once.
    pub fn lighting(&mut self, camera: &Gd<Camera3D>, world: &Gd<World3D>) -> Lighting {
        self.supplies.omissions = std::mem::take(self.omissions.of(world));
        self.supplies.omissions.forget_pending();
        let attributes = camera.get_attributes();
        let mut lighting = self.surroundings(world, camera.get_environment(), attributes.clone(), self.film);
        if attributes.is_some() {
            for child in self.children.of(world).clone() {
                let Ok(child) = Gd::try_from_instance_id(child) else { break };
                lighting.children.push(self.surroundings(&child, None, attributes.clone(), self.film));
            }
        }
        if camera.is_instance_valid() && has_compositor(camera, world) {
            self.supplies.omissions.ignored("the effects of a Compositor", camera);
        }
        self.supplies.omissions.announce();
        *self.omissions.of(world) = std::mem::take(&mut self.supplies.omissions);
        lighting
    }

    /// A camera's `environment` and `attributes` outrank the world's. `patience` is that of the film that they are for, if any.
    fn surroundings(
        &mut self,
        world: &Gd<World3D>,
        environment: Option<Gd<Environment>>,
        attributes: Option<Gd<CameraAttributes>>,
        patience: Option<Patience>,
    ) -> Lighting {
        let environment = environment.or_else(|| world.get_environment()).or_else(|| world.get_fallback_environment());
        let attributes = attributes.or_else(|| world.get_camera_attributes());
        let sitting = patience.map(|patience| Sitting { world, suns: *self.suns.of(world), patience });
        environment::lighting(environment, attributes, sitting.as_ref(), &mut self.supplies)
    }

    fn refresh(&mut self) {
        if self.supplies.refresh() {
            self.materials.clear();
        }
        self.materials.forget_freed();
        self.shapes.refresh();
        self.omissions.forget_freed();
        self.suns.forget_freed();
        self.children.forget_freed();
        self.memories.forget_freed();
        self.nodes.refresh();
    }
}

/// A world does not say whether it has one, but the WorldEnvironment that gives it one joins a group.
fn has_compositor(camera: &Gd<Camera3D>, world: &Gd<World3D>) -> bool {
    let group = format!("_world_compositor_{}", world.get_scenario().to_u64());
    camera.get("compositor").booleanize() || (camera.is_inside_tree() && camera.get_tree().has_group(&group))
}
