//! The resource that holds paint, and saves it as tiles.

use geodesic_blob::Blob;
use geodesic_terrain::PaintMap;
use geodesic_terrain_edit::TileList;
use godot::prelude::*;

use crate::engine::blob_cache::CACHE;
use crate::engine::describe::describe_object;
use crate::resources::saved_tiles::{SavedTiles, describe_errors, read_tile_file};

/// What has been painted on a terrain: texture layers, walkability or plants.
///
/// It never changes. Each dab makes a new one, which shares the tiles that the dab did not touch. So to undo painting,
/// keep the old one and assign it again.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct TerrainPaint {
    /// What is saved of it.
    #[var(get = _get_tiles, set = _set_tiles, usage_flags = [STORAGE, INTERNAL])]
    _tiles: PhantomVar<VarDictionary>,

    /// `None` until saved tiles are first needed.
    map: Option<Blob<PaintMap>>,
    /// `None` until it is first saved.
    saved: Option<SavedTiles>,
    /// Saved tiles that could not be read. They are saved again wherever there is no new paint.
    unread_tiles: TileList,
    /// A list that could not be read, kept so that saving again loses nothing.
    unread: VarDictionary,
    /// Why some of it is missing.
    pub errors: Vec<String>,

    base: Base<Resource>,
}

#[godot_api]
impl TerrainPaint {
    #[func]
    fn _get_tiles(&self) -> VarDictionary {
        self.current_tiles().map(|saved| saved.to_dictionary()).unwrap_or_else(|| self.unread.clone())
    }

    #[func]
    fn _set_tiles(&mut self, saved: VarDictionary) {
        match (!saved.is_empty()).then(|| SavedTiles::from_dictionary(&saved)).transpose() {
            Ok(saved) => (self.saved, self.map) = (saved, None),
            Err(error) => {
                godot_error!("{}: its saved tiles cannot be read: {error}.", describe_object(self.to_gd().upcast()));
                (self.unread, self.errors) = (saved, vec![error]);
            }
        }
    }
}

impl TerrainPaint {
    /// What takes the place of `old` for this map. It is `old` if that has the same map.
    pub fn after(old: Option<&Gd<Self>>, map: Option<Blob<PaintMap>>) -> Option<Gd<Self>> {
        if Self::map_of(old) == map {
            return old.cloned();
        }
        let (map, mut paint) = (map?, Self::new_gd());
        if let Some(old) = old.map(Gd::bind).filter(|old| old.map.as_ref().is_some_and(|old| old.size() == map.size()))
        {
            let mut new = paint.bind_mut();
            (new.unread_tiles, new.errors) = (old.unread_tiles.clone(), old.errors.clone());
        }
        paint.bind_mut().map = Some(map);
        Some(paint)
    }

    /// Errors wait in the log's queue.
    pub fn map_of(paint: Option<&Gd<Self>>) -> Option<Blob<PaintMap>> {
        paint?.clone().bind_mut().map()
    }

    pub fn saved_tiles(&mut self) -> Option<&mut SavedTiles> {
        self.saved = self.current_tiles();
        self.saved.as_mut()
    }

    fn current_tiles(&self) -> Option<SavedTiles> {
        let in_memory = |map: &Blob<PaintMap>| SavedTiles {
            size: map.size(),
            heights: None,
            list: self.unread_tiles.with_paint(map),
        };
        SavedTiles::combine(self.map.as_ref().map(in_memory), self.saved.as_ref(), &self.base().get_path())
    }

    fn map(&mut self) -> Option<Blob<PaintMap>> {
        if self.map.is_none() && self.errors.is_empty() {
            let saved = self.saved_tiles()?;
            match saved.list.to_paint(&CACHE, saved.size, read_tile_file) {
                Ok((map, unread, errors)) => {
                    (self.map, self.unread_tiles, self.errors) = (Some(map), unread, describe_errors(&errors))
                }
                Err(error) => self.errors = vec![error.to_string()],
            }
            self.errors
                .iter()
                .for_each(|error| tracing::error!("{}: {error}.", describe_object(self.to_gd().upcast())));
        }
        self.map.clone()
    }
}
