use geodesic_blob::{Anchor, Blob, Payload};
use geodesic_terrain::Heightmap;
use godot::prelude::*;

use crate::engine::{log, packed_arrays};

/// A reference to read-only data in [BlobCache]. The data stays in memory while any reference to it exists.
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
    /// Returns the id to give to [method BlobCache.try_get].
    #[func]
    fn get_id(&self) -> GString {
        GString::from(&self.id)
    }

    /// Returns a copy of the data. For a heightmap, that is its samples as 32-bit floats, row by row.
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        let bytes = self.anchor.handle::<Vec<u8>>().map(|bytes| packed_arrays::copy_of(&bytes));
        let heights = || self.anchor.handle::<Heightmap>().map(|map| packed_arrays::samples_of(&map));
        bytes.or_else(heights).and_then(|copy| log::ok_or_report("SharedBlob.get_bytes", copy)).unwrap_or_default()
    }
}
