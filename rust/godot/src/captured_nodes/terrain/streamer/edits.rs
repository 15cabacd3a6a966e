//! Keeps what was changed in a region while it is not loaded.

use godot::prelude::*;

use super::TerrainStreamer3D;
use super::regions::{Key, Region, RegionState};
use crate::captured_nodes::terrain::provider::TerrainProvider3D;
use crate::engine::convert::field;
use crate::resources::heightmap::HeightmapData;

/// A region's entry in `edits` has those of these properties of its provider that have been changed.
const HEIGHTS: &str = "heightmap";
const PAINT: [&str; 2] = ["layer_paint", "walkability_paint"];
const GRID: &str = "_walkability";

impl TerrainStreamer3D {
    pub(super) fn current_edits(&self) -> VarDictionary {
        let mut edits = self.stored_edits.duplicate_shallow();
        self.regions.all.iter().for_each(|(&key, region)| update(&mut edits, key, entry_of(region)));
        edits
    }

    pub(super) fn replace_edits(&mut self, edits: &VarDictionary) {
        self.stored_edits = edits.duplicate_shallow();
        for key in Vec::from_iter(self.regions.all.keys().copied()) {
            let (Some(region), edited) = (self.regions.all.get(&key), self.edited_heights(key)) else { continue };
            match (&region.state, region.provider().cloned()) {
                (RegionState::Loaded(_, unedited), Some(mut provider)) if edited.is_some() || unedited.is_some() => {
                    edited
                        .as_ref()
                        .or(unedited.as_ref())
                        .inspect(|heights| self.restore_edits(key, &mut provider, heights));
                }
                // Its unedited heights are not at hand.
                (_, provider) => {
                    self.regions.all.remove(&key).inspect(|region| self.discard(key, region));
                    provider.inspect(|_| self.load_now(&[key]));
                }
            }
        }
    }

    pub(super) fn edited_heights(&self, key: Key) -> Option<Gd<HeightmapData>> {
        field(&self.entry(key), HEIGHTS)
    }

    /// Gives a provider these heights, and the rest of what was changed in its region.
    pub(super) fn restore_edits(&self, key: Key, provider: &mut Gd<TerrainProvider3D>, heights: &Gd<HeightmapData>) {
        let entry = self.entry(key);
        let grid = entry.get(GRID).unwrap_or_else(|| PackedByteArray::new().to_variant());
        let paint = PAINT.map(|name| (name, entry.get(name).unwrap_or_default()));
        for (name, value) in [(HEIGHTS, heights.to_variant()), (GRID, grid)].into_iter().chain(paint) {
            if provider.get(name) != value {
                provider.set(name, &value);
            }
        }
    }

    /// For a region that is being unloaded. Of its heights, only the changed tiles stay in memory.
    pub(super) fn store_edits(&mut self, key: Key, region: &Region) {
        let mut entry = entry_of(region);
        if let Some(entry) = &mut entry
            && let Some(unloaded) =
                field::<Gd<HeightmapData>>(entry, HEIGHTS).and_then(|mut data| data.bind_mut().unloaded())
        {
            entry.set(HEIGHTS, &unloaded);
        }
        update(&mut self.stored_edits, key, entry);
    }

    fn entry(&self, key: Key) -> VarDictionary {
        self.stored_edits.get(Vector2i::from_array(key)).and_then(|entry| entry.try_to().ok()).unwrap_or_default()
    }
}

/// `None` if it is not loaded.
fn entry_of(region: &Region) -> Option<VarDictionary> {
    let (RegionState::Loaded(_, unedited), Some(provider)) = (&region.state, region.provider()) else { return None };
    let mut entry = VarDictionary::new();
    for name in [HEIGHTS, GRID].into_iter().chain(PAINT) {
        let value = provider.get(name);
        if value.booleanize() && value != unedited.to_variant() {
            entry.set(name, &value);
        }
    }
    Some(entry)
}

fn update(edits: &mut VarDictionary, key: Key, entry: Option<VarDictionary>) {
    match entry {
        Some(entry) if entry.is_empty() => _ = edits.remove(Vector2i::from_array(key)),
        Some(entry) => edits.set(Vector2i::from_array(key), &entry),
        None => {}
    }
}
