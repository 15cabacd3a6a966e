//! Figures in the debugger's Monitors tab, and for `Performance.get_custom_monitor`.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use geodesic_render::Stats;
use geodesic_scene::SceneSnapshot;
use godot::classes::Performance;
use godot::prelude::*;

use crate::engine::blob_cache::CACHE;

/// Of the latest snapshot that was published, and the latest frame that any film finished.
#[derive(Default)]
struct Latest {
    capture_ms: f64,
    instances: usize,
    fields: usize,
    frame: Stats,
    scale: f32,
}

static LATEST: LazyLock<Mutex<Latest>> = LazyLock::new(Mutex::default);

type Reading = fn() -> f64;

/// The debugger makes a heading of what comes before the slash.
const MONITORS: [(&str, Reading); 12] = [
    ("Geodesic snapshot/Capture ms", || latest().capture_ms),
    ("Geodesic snapshot/Instances", || latest().instances as f64),
    ("Geodesic snapshot/Fields", || latest().fields as f64),
    ("Geodesic film/Render ms", || latest().frame.render_ms),
    ("Geodesic film/Rays", || latest().frame.rays as f64),
    ("Geodesic film/Steps", || latest().frame.steps as f64),
    ("Geodesic film/Resolution scale", || latest().scale.into()),
    ("Geodesic cache/Live blobs", || CACHE.stats().live_blobs as f64),
    ("Geodesic cache/Live MiB", || CACHE.stats().live_bytes as f64 / f64::from(1 << 20)),
    ("Geodesic cache/Builds", || CACHE.stats().builds as f64),
    ("Geodesic cache/Memory hits", || CACHE.stats().memory_hits as f64),
    ("Geodesic cache/Disk hits", || CACHE.stats().disk_hits as f64),
];

pub(super) fn install() {
    for (name, read) in MONITORS {
        Performance::singleton().add_custom_monitor(name, &Callable::from_sync_fn(name, move |_| read()));
    }
}

pub(super) fn release() {
    let mut performance = Performance::singleton();
    for (name, _) in MONITORS {
        if performance.has_custom_monitor(name) {
            performance.remove_custom_monitor(name);
        }
    }
}

pub fn note_snapshot(scene: &SceneSnapshot, milliseconds: f64) {
    let latest = &mut *latest();
    (latest.capture_ms, latest.instances, latest.fields) =
        (milliseconds, scene.instances.mesh.len(), scene.fields.paths.len());
}

pub fn note_frame(frame: Stats, scale: f32) {
    let latest = &mut *latest();
    (latest.frame, latest.scale) = (frame, scale);
}

fn latest() -> MutexGuard<'static, Latest> {
    LATEST.lock().unwrap_or_else(PoisonError::into_inner)
}
