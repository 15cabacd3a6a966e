use geodesic_blob::{Anchor, Blob, Payload};
use geodesic_terrain::Heightmap;
use godot::prelude::*;

use crate::engine::{log, packed_arrays};

/// A handle to immutable data in [BlobCache]. The data stays in memory for as long as any handle does.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct SharedBlob {
    id: String,
    anchor: Anchor,
}

impl SharedBlob {
    pub fn of<T: Payload>(blob: &Blob<T>) -> Gd<Self> {
        Gd::from_object(Self { id: blob.id().to_string(), anchor: blob.anchor() })
    }

    pub fn named(id: GString, anchor: Anchor) -> Gd<Self> {
        Gd::from_object(Self { id: id.to_string(), anchor })
    }
}

#[godot_api]
impl SharedBlob {
    /// What [method BlobCache.try_get] finds it by.
    #[func]
    fn get_id(&self) -> GString {
        GString::from(&self.id)
    }

    /// A copy of the data. A heightmap's is its samples by rows, as 32-bit floats.
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        let bytes = self.anchor.handle::<Vec<u8>>().map(|bytes| packed_arrays::copy_of(&bytes));
        let heights = || self.anchor.handle::<Heightmap>().map(|map| packed_arrays::samples_of(&map));
        bytes.or_else(heights).and_then(|copy| log::reported("SharedBlob.get_bytes", copy)).unwrap_or_default()
    }
}
