use std::sync::LazyLock;

use geodesic_blob::BlobCache;

/// The process's one blob cache.
pub static CACHE: LazyLock<BlobCache> = LazyLock::new(BlobCache::default);
