//! Edited heights as the tiles that differ from those of a recipe or a file.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use geodesic_blob::BlobId;
use geodesic_terrain::{Build, HeightTile, Heightmap, HeightmapInfo, TileKey};
use glam::UVec2;

use crate::{ReadFile, StoredTile, TileError, TileList};

/// What edits are compared with. It keeps no tile alive.
#[derive(Clone, Default)]
pub struct Baseline {
    /// Of the unedited heights, if there are any: their layout, the id of their content, and those of their tiles.
    base: Option<(HeightmapInfo, BlobId, Vec<BlobId>)>,
    /// Saved tiles that could not be read. Each is saved again for as long as its place has the tile with this id,
    /// which stood in for it.
    unread: Vec<(TileKey, StoredTile, BlobId)>,
    folders: Vec<String>,
}

/// What became of saved edits.
pub struct Applied {
    pub baseline: Arc<Baseline>,
    pub errors: Vec<TileError>,
}

impl Baseline {
    pub fn of(base: &Heightmap) -> Self {
        let ids = base.tiles().map(|(_, tile)| tile.id()).collect();
        Self { base: Some((base.info(), base.content_id(), ids)), ..Self::default() }
    }

    pub fn content_id(&self) -> Option<BlobId> {
        self.base.as_ref().map(|base| base.1)
    }

    /// Whether these heights can be saved as edits of it.
    pub fn fits(&self, heights: &Heightmap) -> bool {
        self.base.as_ref().is_none_or(|base| base.0 == heights.info())
    }

    /// For heights that it [`fits`](Self::fits).
    pub fn changes(&self, heights: &Heightmap) -> TileList {
        let mut unread = self.unread.iter().peekable();
        let stored = |(index, (place, tile)): (usize, (UVec2, HeightTile))| {
            let key = TileKey::new(place, 0);
            match unread.next_if(|(other, ..)| *other == key) {
                Some((_, saved, stand_in)) if *stand_in == tile.id() => Some((key, saved.clone())),
                _ if self.base.as_ref().is_some_and(|base| base.2[index] == tile.id()) => None,
                _ => Some((key, StoredTile::of_content(tile))),
            }
        };
        TileList { tiles: heights.tiles().enumerate().filter_map(stored).collect(), folders: self.folders.clone() }
    }

    /// `base` with saved edits over it. The second result is set by the time that the build has succeeded.
    pub fn apply(base: Build, edits: TileList, read: ReadFile) -> (Build, Arc<OnceLock<Applied>>) {
        let applied = Arc::<OnceLock<Applied>>::default();
        let result = applied.clone();
        let build = base.then(move |cache, progress, base| {
            let is_inside =
                |(key, _): &(&TileKey, _)| key.channel == 0 && key.place().cmplt(base.info().tile_counts()).all();
            let tiles: Vec<(&TileKey, &StoredTile)> = edits.tiles.iter().filter(is_inside).collect();
            let (places, failures) = (Vec::from_iter(tiles.iter().map(|(key, _)| key.place())), Mutex::new(Vec::new()));
            let heights = Heightmap::with_tiles(cache, &base, &places, progress, |which| {
                let fail = |error| failures.lock().unwrap_or_else(PoisonError::into_inner).push((which, error));
                edits.content(tiles[which].1, read, HeightTile::accepts).map_err(fail).ok()
            })?;
            let mut failures = failures.into_inner().unwrap_or_else(PoisonError::into_inner);
            failures.sort_by_key(|(which, _)| *which);

            let ids: Vec<BlobId> = heights.tiles().map(|(_, tile)| tile.id()).collect();
            let unread = failures.iter().map(|&(which, _)| tiles[which]).map(|(key, tile)| {
                (*key, tile.clone(), ids[(key.row * base.info().tile_counts().x + key.column) as usize])
            });
            let baseline = Self { unread: unread.collect(), folders: edits.folders.clone(), ..Self::of(&base) };
            let errors = failures.into_iter().map(|(_, error)| error).collect();
            applied.get_or_init(|| Applied { baseline: Arc::new(baseline), errors });
            Ok(heights)
        });
        (build, result)
    }
}
