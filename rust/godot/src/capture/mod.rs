//! Turns the scene tree into snapshots, on the main thread. Nothing else reads the scene.

mod effects;
mod environment;
mod fingerprint;
mod geometry;
pub mod grade;
pub mod interpolation;
mod lights;
mod listing;
mod materials;
mod node_reader;
mod node_rows;
mod object_cache;
mod omissions;
mod particles;
mod read_context;
mod reader;
mod script_api;
mod shader_binding;
mod shaders;
mod sky;
mod stand_in;
mod textures;

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Weak};
use std::time::Instant;

use geodesic_material::Lighting;
use geodesic_scene::WorldId;
use glam::Vec3;
use godot::classes::{Camera3D, Engine, Texture2D, Time, World3D};
use godot::prelude::*;
use listing::{Listing, TreeIndex};
use reader::{CacheUse, Request, SceneReader};

use crate::captured_nodes::terrain;
use crate::engine::convert::{vec3, world_id};
use crate::engine::error::ErrorMessage;
use crate::engine::wait_mode::WaitMode;
use crate::engine::{batch_mode, log, monitors};
use crate::resources::snapshot::SceneSnapshot;
use crate::resources::snapshot::bus::FrameSnapshotBus;

/// How often the edited scene is read for probes, beams and the preview.
const EDITOR_PERIOD_MS: u64 = 100;

/// A whole world's snapshot, as it was published.
#[derive(Clone)]
pub struct Capture {
    pub scene: Arc<geodesic_scene::SceneSnapshot>,
    pub frame_id: i64,
    pub milliseconds: f64,
}

#[derive(Default)]
struct Capturer {
    reader: SceneReader,
    tree_index: Option<TreeIndex>,
    /// Each world's capture for the live films and probes of one frame: the snapshot, frame id and time taken.
    shared: HashMap<WorldId, (Weak<geodesic_scene::SceneSnapshot>, i64, f64)>,
    /// The frame that those are for, or in the editor the period.
    period: i64,
}

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static CAPTURER: ManuallyDrop<RefCell<Option<Capturer>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Disconnects from the engine, which must happen before the library is unloaded.
pub fn release() {
    CAPTURER.with(|capturer| capturer.take());
    grade::release();
}

/// The nodes at and under `root`.
pub fn subtree(root: Option<Gd<Node>>, center: Vec3) -> Result<SceneSnapshot, ErrorMessage> {
    root.iter().for_each(|root| finish_terrain(root, None));
    with_capturer(|capturer| {
        let root = root.filter(Gd::is_instance_valid).ok_or("the root is null")?;
        let world = world_of(&root)?;
        let request = Request { center, wait_mode: WaitMode::Wait, cache_use: CacheUse::Off };
        Ok(capturer.reader.read(&Listing::walk(&root), &world, request))
    })
}

/// The whole of a node's world as it is now, with paths from the tree's root. It is not published.
pub fn whole_world(node: &Gd<Node3D>, center: Vec3, wait_mode: WaitMode) -> Result<SceneSnapshot, ErrorMessage> {
    if wait_mode == WaitMode::Wait {
        finish_terrain(node.upcast_ref(), None);
    }
    read_tree(node, Request { center, wait_mode, cache_use: CacheUse::Read })
}

/// Before a capture that waits, has streamers and scatters catch up.
fn finish_terrain(node: &Node, eye: Option<Vec3>) {
    if let Ok(world) = with_capturer(|_| world_of(node)) {
        terrain::finish_loading(&world, eye);
    }
}

fn read_tree(node: &Gd<Node3D>, request: Request) -> Result<SceneSnapshot, ErrorMessage> {
    with_capturer(|capturer| {
        let (world, tree) = (world_of(node.upcast_ref())?, node.get_tree());
        if Engine::singleton().is_editor_hint() {
            let listing = Listing::walk(&root_in_editor(node, &world).ok_or("no scene is open")?);
            return Ok(capturer.reader.read(&listing, &world, Request { cache_use: CacheUse::Off, ..request }));
        }
        let root = tree.get_root().ok_or("the tree has no root")?.upcast();
        let tree_index = match &mut capturer.tree_index {
            Some(tree_index) if tree_index.is_of(&tree) => tree_index,
            stale => stale.insert(TreeIndex::of(&tree)),
        };
        // A frame's file must not depend on which frames were rendered before it.
        let cache_use = if batch_mode::is_rendering_files() { CacheUse::Off } else { request.cache_use };
        Ok(capturer.reader.read(tree_index.listing(&tree, &root), &world, Request { cache_use, ..request }))
    })
}

/// Has the next capture read a node and all under it again, even if they are static.
pub fn refresh(node: Option<Gd<Node>>) -> Result<(), ErrorMessage> {
    with_capturer(|capturer| {
        let node = node.ok_or("the node is null")?;
        capturer.tree_index.iter().for_each(|tree_index| tree_index.refresh(node.instance_id()));
        Ok(())
    })
}

/// Every texture that a capture has met, unless it has been freed.
pub fn textures() -> Result<Array<Gd<Texture2D>>, ErrorMessage> {
    with_capturer(|capturer| Ok(capturer.reader.textures()))
}

/// Captures a film's world, publishes it, and reports what it leaves out. Scripts run meanwhile, so the caller must
/// hold no borrow.
pub fn publish_world(node: &Gd<Node3D>, center: Vec3) -> Result<Capture, ErrorMessage> {
    finish_terrain(node.upcast_ref(), Some(center));
    for_film(node, WaitMode::Wait, || publish(node, center, WaitMode::Wait))
}

fn for_film(
    node: &Gd<Node3D>,
    wait_mode: WaitMode,
    capture: impl FnOnce() -> Result<Capture, ErrorMessage>,
) -> Result<Capture, ErrorMessage> {
    let world =
        with_capturer(|capturer| world_of(node.upcast_ref()).inspect(|_| capturer.reader.begin_film(wait_mode)))?;
    let capture = capture();
    with_capturer(|capturer| {
        capturer.reader.end_film(&world);
        capture
    })
}

fn publish(node: &Gd<Node3D>, center: Vec3, wait_mode: WaitMode) -> Result<Capture, ErrorMessage> {
    let (snapshot, capture) = timed(|| read_tree(node, Request { center, wait_mode, cache_use: CacheUse::Update }))?;
    monitors::note_snapshot(&capture.scene, capture.milliseconds);
    FrameSnapshotBus::publish(FrameSnapshotBus::singleton(), Some(Gd::from_object(snapshot)), capture.frame_id);
    Ok(capture)
}

/// As [`publish_world`], but once a frame for each world, however many ask, and with no wait for terrain.
pub fn shared_world(node: &Gd<Node3D>, center: Vec3) -> Result<Capture, ErrorMessage> {
    for_film(node, WaitMode::NoWait, || publish_shared(node, center))
}

/// This frame's snapshot for a probe or a beam, with its curvature grid around the camera if there is one.
pub fn shared_for_probe(node: &Gd<Node3D>) -> Result<Capture, ErrorMessage> {
    publish_shared(node, probe_grid_center(node)?)
}

/// The same as it is now, which is not published.
pub fn now_for_probe(node: &Gd<Node3D>) -> Result<Capture, ErrorMessage> {
    timed(|| whole_world(node, probe_grid_center(node)?, WaitMode::Wait)).map(|(_, capture)| capture)
}

fn probe_grid_center(node: &Gd<Node3D>) -> Result<Vec3, ErrorMessage> {
    world_of(node.upcast_ref())?;
    let camera = node.get_viewport().and_then(|viewport| viewport.get_camera_3d());
    Ok(vec3(camera.map_or_else(|| node.get_global_position(), |camera| camera.get_global_position())))
}

/// The editor's tree is mostly the editor, so only the open scene is read, or else a tool's own viewport.
fn root_in_editor(node: &Gd<Node3D>, world: &Gd<World3D>) -> Option<Gd<Node>> {
    let is_seen = |root: &Gd<Node>| root.is_ancestor_of(node) || world_of(root).as_ref() == Ok(world);
    node.get_tree().get_edited_scene_root().filter(is_seen).or_else(|| node.get_viewport().map(Gd::upcast))
}

/// Publishes a node's world, unless that has been done in this frame.
fn publish_shared(node: &Gd<Node3D>, center: Vec3) -> Result<Capture, ErrorMessage> {
    let world = world_id(&world_of(node.upcast_ref())?);
    let period = match Engine::singleton().is_editor_hint() {
        true => (Time::singleton().get_ticks_msec() / EDITOR_PERIOD_MS) as i64,
        false => frame_id(),
    };
    let known = with_capturer(|capturer| {
        if std::mem::replace(&mut capturer.period, period) != period {
            capturer.shared.clear();
        }
        Ok(capturer.shared.get(&world).and_then(|&(ref scene, frame_id, milliseconds)| {
            Some(Capture { scene: scene.upgrade()?, frame_id, milliseconds })
        }))
    })?;
    if let Some(capture) = known {
        return Ok(capture);
    }
    let capture = publish(node, center, WaitMode::NoWait)?;
    let shared = (Arc::downgrade(&capture.scene), capture.frame_id, capture.milliseconds);
    with_capturer(|capturer| Ok(capturer.shared.insert(world, shared)))?;
    Ok(capture)
}

/// The lighting for a camera, from its own environment and attributes, or else its world's. It must come after the
/// film's capture, and may run scripts as that does.
pub fn lighting(camera: &Gd<Camera3D>) -> Result<Lighting, ErrorMessage> {
    with_capturer(|capturer| Ok(capturer.reader.lighting(camera, &world_of(camera.upcast_ref())?)))
}

/// A film's snapshot with its particles, decals and other effects. It must come straight after the film's capture, and
/// may run scripts as that does.
pub fn with_effects(
    camera: &Gd<Camera3D>,
    scene: Arc<geodesic_scene::SceneSnapshot>,
) -> Result<Arc<geodesic_scene::SceneSnapshot>, ErrorMessage> {
    with_capturer(|capturer| Ok(capturer.reader.with_effects(camera, &world_of(camera.upcast_ref())?, scene)))
}

/// Whether a film's capture has met a global uniform whose value only a later one can have.
pub fn has_unread_globals() -> bool {
    with_capturer(|capturer| Ok(capturer.reader.has_unread_globals())).unwrap_or(false)
}

/// The `RayBeam3D`s that a film shows. It must come straight after the film's capture.
pub fn beams(camera: &Gd<Node3D>) -> Result<Vec<Gd<Node>>, ErrorMessage> {
    with_capturer(|capturer| Ok(capturer.reader.beams(&world_of(camera)?)))
}

/// Keeps track of the `GPUParticles3D`s that may have to be simulated. A film calls it in every frame.
pub fn follow_emitters(film: &Gd<Node>) {
    // It fails only inside a capture, which no frame ends in.
    _ = with_capturer(|capturer| {
        capturer.reader.effects.particles.follow_emitters(film);
        Ok(())
    });
}

fn timed(read: impl FnOnce() -> Result<SceneSnapshot, ErrorMessage>) -> Result<(SceneSnapshot, Capture), ErrorMessage> {
    let started = Instant::now();
    let snapshot = read()?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    let capture = Capture { scene: snapshot.scene.clone(), frame_id: frame_id(), milliseconds };
    Ok((snapshot, capture))
}

fn frame_id() -> i64 {
    Engine::singleton().get_process_frames() as i64
}

fn world_of(node: &Node) -> Result<Gd<World3D>, ErrorMessage> {
    let viewport = node.is_inside_tree().then(|| node.get_viewport()).flatten();
    viewport.ok_or("the node is not in the scene tree")?.find_world_3d().ok_or("the node has no 3D world")
}

fn with_capturer<T>(work: impl FnOnce(&mut Capturer) -> Result<T, ErrorMessage>) -> Result<T, ErrorMessage> {
    if !godot::sys::is_main_thread() {
        return Err("the scene can be captured only on the main thread");
    }
    let result = CAPTURER.with(|capturer| {
        let mut capturer = capturer.try_borrow_mut().map_err(|_| "a capture cannot start inside another")?;
        work(capturer.get_or_insert_default())
    });
    log::flush();
    result
}
