//! The blob cache, as scripts see it.

mod shared_blob;
mod variant_digest;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{BlobError, BlobId, Digester, Disk};
use geodesic_terrain::Heightmap;
use godot::classes::ProjectSettings;
use godot::prelude::*;
pub use shared_blob::SharedBlob;
pub use variant_digest::{RecipeError, digest_value};

use crate::engine::blob_cache::CACHE;
use crate::engine::log;
use crate::engine::property::check_range;
use crate::engine::scene_tree::scene_tree;

static FOLDER: Mutex<Folder> = Mutex::new(Folder { directory: String::new(), limit: Disk::DEFAULT_LIMIT });

/// As scripts set it.
struct Folder {
    directory: String,
    limit: u64,
}

#[derive(Debug, thiserror::Error)]
enum BuildError {
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error(transparent)]
    Blob(#[from] BlobError),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("the factory is not a valid Callable")]
    Factory,
    #[error("the factory returned {0}, and must return a PackedByteArray")]
    Product(GString),
    #[error("the id is empty")]
    Id,
}

pub fn use_default_directory() {
    change_folder(|folder| folder.directory = "user://geodesic/blobs".into());
    // There is no scene tree yet.
    BlobCache::singleton().call_deferred("_follow_frames", &[]);
}

fn copy_of(bytes: &PackedByteArray) -> Result<Vec<u8>, BuildError> {
    memory::check_available(bytes.len())?;
    Ok(bytes.to_vec())
}

fn folder() -> MutexGuard<'static, Folder> {
    FOLDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn change_folder(change: impl FnOnce(&mut Folder)) {
    let mut folder = folder();
    change(&mut folder);
    let path = || ProjectSettings::singleton().globalize_path(&folder.directory).to_string().into();
    CACHE.set_disk((!folder.directory.is_empty()).then(|| Disk::new(path(), folder.limit)));
}

/// A cache of blobs, in memory and on disk. A blob is read-only data, such as a heightmap. It is stored once, under the
/// hash of its recipe: the values that it is built from. The cache may be used from any thread.
#[derive(GodotClass)]
#[class(init, singleton, tool, base = Object)]
pub struct BlobCache {
    /// The folder in which blobs are kept between runs. An empty path turns the disk cache off.
    #[var(get, set)]
    directory: PhantomVar<GString>,

    /// Once [member directory] holds more than this, the files that were used longest ago are deleted.
    #[var(get, set)]
    max_disk_bytes: PhantomVar<i64>,

    last_frame: Option<Instant>,
    /// The thread that writes the blobs which had to wait for a file.
    writer: Option<JoinHandle<()>>,
    base: Base<Object>,
}

impl Drop for BlobCache {
    fn drop(&mut self) {
        self.writer.take().map(JoinHandle::join);
    }
}

#[godot_api]
impl BlobCache {
    /// Returns the blob whose id is the hash of `recipe`. If it is not in memory or on disk, this calls `factory`,
    /// which must return a [PackedByteArray]. It is called only once, even if many threads ask.
    #[func(gd_self)]
    fn get_or_build(_this: Gd<Self>, recipe: Variant, factory: Callable) -> Option<Gd<SharedBlob>> {
        let build = || {
            if !factory.is_valid() {
                return Err(BuildError::Factory);
            }
            let product = factory.call(&[]);
            match product.get_type() {
                VariantType::PACKED_BYTE_ARRAY => copy_of(&product.to()),
                other => Err(BuildError::Product(godot::global::type_string(other.ord().into()))),
            }
        };
        let id = digest_value(&recipe).map(|digest| Digester::recipe("script", 1).digest(Some(digest)).id());
        let blob = id.map_err(BuildError::from).and_then(|id| CACHE.get_or_build(id, build));
        log::ok_or_report("BlobCache.get_or_build", blob).map(|blob| SharedBlob::of(&blob))
    }

    /// The blob with this id if it is in memory or on disk, and otherwise null.
    #[func(gd_self)]
    fn try_get(_this: Gd<Self>, id: GString) -> Option<Gd<SharedBlob>> {
        let key = BlobId::named(&id.to_string());
        let bytes = CACHE.try_get::<Vec<u8>>(key).map(|blob| blob.anchor());
        let anchor = bytes.or_else(|| CACHE.try_get::<Heightmap>(key).map(|blob| blob.anchor()))?;
        Some(SharedBlob::named(id, anchor))
    }

    /// Stores `bytes` under an id that you choose. If a blob in memory has that id and other content, it prints an
    /// error and returns `null`.
    #[func(gd_self)]
    fn put(_this: Gd<Self>, id: GString, bytes: PackedByteArray) -> Option<Gd<SharedBlob>> {
        let put = || Ok(CACHE.put(BlobId::named(&id.to_string()), copy_of(&bytes)?)?);
        let blob = log::ok_or_report(
            format_args!("BlobCache.put(\"{id}\")"),
            if id.is_empty() { Err(BuildError::Id) } else { put() },
        );
        blob.map(|blob| SharedBlob::named(id, blob.anchor()))
    }

    /// Returns the totals `builds`, `memory_hits` and `disk_hits`, and the current `live_blobs` and `live_bytes` in
    /// memory.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let stats = CACHE.stats();
        vdict! {
            "builds" => stats.builds as i64,
            "memory_hits" => stats.memory_hits as i64,
            "disk_hits" => stats.disk_hits as i64,
            "live_blobs" => stats.live_blobs as i64,
            "live_bytes" => stats.live_bytes as i64,
        }
    }

    #[func]
    fn _follow_frames(&self) {
        if let Some(mut tree) = scene_tree() {
            tree.connect("process_frame", &self.base().callable("_advance_frame"));
        }
    }

    #[func]
    fn _advance_frame(&mut self) {
        // The game's time runs ahead of the clock at a fixed frame rate, and stands still at a time scale of zero.
        let real = self.last_frame.replace(Instant::now()).map(|last| last.elapsed()).unwrap_or_default();
        let delta = scene_tree().and_then(|tree| tree.get_root()).map_or(0.0, |root| root.get_process_delta_time());
        let elapsed = Duration::try_from_secs_f64(delta).unwrap_or_default().max(real);
        if let Some(pending) = CACHE.advance_frame(elapsed) {
            let earlier = self.writer.take();
            let write = move || {
                earlier.map(JoinHandle::join);
                pending.write();
            };
            self.writer = thread::Builder::new().name("geodesic-blobs".into()).spawn(write).ok();
        }
    }

    #[func]
    fn get_directory(&self) -> GString {
        GString::from(&folder().directory)
    }

    #[func]
    fn set_directory(&mut self, value: GString) {
        change_folder(|folder| folder.directory = value.to_string());
    }

    #[func]
    fn get_max_disk_bytes(&self) -> i64 {
        folder().limit as i64
    }

    #[func]
    fn set_max_disk_bytes(&mut self, value: i64) {
        if check_range(self.to_gd().upcast(), "max_disk_bytes", value, 1..=i64::MAX) {
            change_folder(|folder| folder.limit = value as u64);
        }
    }
}
