//! The tiles that a scene names, and their files.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use geodesic_blob::memory::OutOfMemory;
use geodesic_blob::{Blob, BlobCache};
use geodesic_pool::Panicked;
use geodesic_terrain::{PaintBytes, PaintMap, PaintTile, TileKey};
use glam::UVec2;

use crate::tile_file::{self, EXTENSION, TileError, TileFault};
use crate::write_atomically;

/// The fewest files that are worth starting a thread for.
const FILES_PER_THREAD: usize = 16;

/// Gives a file's bytes, or `None` if it is not there. An exported game's files are in a pack.
pub type ReadFile = fn(&str) -> Option<Vec<u8>>;

/// It has a file, or its content, or both.
#[derive(Clone)]
pub struct StoredTile {
    /// Without the folder and the extension.
    pub name: Option<String>,
    pub content: Option<Arc<dyn AsRef<[u8]> + Send + Sync>>,
}

impl StoredTile {
    pub fn of_content(content: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: None, content: Some(Arc::new(content)) }
    }

    /// `None` unless it is a tile's name.
    pub fn of_name(name: String) -> Option<Self> {
        tile_file::is_name(&name).then_some(Self { name: Some(name), content: None })
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.content.as_deref().map(AsRef::as_ref)
    }
}

#[derive(Clone, Default)]
pub struct TileList {
    pub tiles: BTreeMap<TileKey, StoredTile>,
    /// Where its files may be. A file with the right name has the right content, whichever it is in.
    pub folders: Vec<String>,
}

impl TileList {
    pub fn path_in(folder: &str, name: &str) -> String {
        format!("{folder}/{name}.{EXTENSION}")
    }

    /// One of its tiles, if `accepts` takes its content.
    pub fn content(&self, tile: &StoredTile, read: ReadFile, accepts: fn(&[u8]) -> bool) -> Result<Vec<u8>, TileError> {
        let name = tile.name.as_deref().unwrap_or_default();
        let checked = |content: Vec<u8>| if accepts(&content) { Ok(content) } else { Err(TileFault::Damaged) };
        if let Some(bytes) = tile.bytes() {
            return checked(bytes.to_vec()).map_err(|fault| TileError { path: "in the scene itself".into(), fault });
        }
        let mut error = TileError {
            path: Self::path_in(self.folders.first().map_or("", String::as_str), name),
            fault: TileFault::Missing,
        };
        for path in self.folders.iter().map(|folder| Self::path_in(folder, name)) {
            match read(&path).map(|file| tile_file::read(name, &file).and_then(checked)) {
                Some(Ok(content)) => return Ok(content),
                Some(Err(fault)) if error.fault == TileFault::Missing => error = TileError { path, fault },
                _ => {}
            }
        }
        Err(error)
    }

    /// The bytes of a good file for one of its tiles.
    pub fn file_of(&self, tile: &StoredTile, read: ReadFile) -> Result<Vec<u8>, TileError> {
        Ok(tile_file::encode(&self.content(tile, read, |_| true)?))
    }

    /// Gives every tile a file in `folder`, whose place on the disk is `directory`. It changes no file that is there.
    /// A tile that cannot be read keeps its name and its folders. Returns the damaged files that it had to avoid.
    ///
    /// After an error the list is as it was.
    pub fn save(&mut self, folder: &str, directory: &Path, read: ReadFile) -> io::Result<Vec<TileError>> {
        let mut contents = BTreeMap::new();
        let mut named = |tile: &StoredTile| {
            let content = tile.content.clone().or_else(|| Some(Arc::new(self.content(tile, read, |_| true).ok()?)))?;
            let name = tile_file::name_of((*content).as_ref());
            contents.insert(name.clone(), content);
            Some(name)
        };
        let names: Vec<Option<String>> = self.tiles.values().map(&mut named).collect();
        let contents = Vec::from_iter(contents);
        if !contents.is_empty() {
            fs::create_dir_all(directory)?;
        }
        let saved = geodesic_pool::try_map(contents.len(), FILES_PER_THREAD, |index| {
            Ok::<_, Panicked>(save_file(directory, &contents[index].0, (*contents[index].1).as_ref()))
        });
        let saved: Vec<_> = saved.map_err(io::Error::other)?.into_iter().collect::<io::Result<_>>()?;

        if names.iter().all(Option::is_some) {
            self.folders.clear();
        }
        self.folders.retain(|other| other != folder);
        self.folders.insert(0, folder.into());
        for (tile, name) in self.tiles.values_mut().zip(names) {
            if let Some(Ok(index)) = name.map(|name| contents.binary_search_by(|(other, _)| other.cmp(&name))) {
                tile.name = Some(saved[index].0.clone());
            }
        }
        let avoided = contents.iter().zip(saved).filter_map(|((name, _), (_, fault))| Some((name, fault?)));
        Ok(avoided.map(|(name, fault)| TileError { path: Self::path_in(folder, name), fault }).collect())
    }

    /// The bytes of the tiles that have no file yet.
    pub fn unsaved_bytes(&self) -> usize {
        self.tiles.values().filter(|tile| tile.name.is_none()).filter_map(StoredTile::bytes).map(<[u8]>::len).sum()
    }

    /// The tiles of `map`, over those of this list.
    #[must_use]
    pub fn with_paint(&self, map: &PaintMap) -> Self {
        let mut list = self.clone();
        list.tiles.extend(map.tiles().map(|(key, tile)| (*key, StoredTile::of_content(PaintContent(tile.clone())))));
        list
    }

    /// The paint that it holds, a list of the tiles that could not be read, and why.
    pub fn to_paint(
        &self,
        cache: &BlobCache,
        size: UVec2,
        read: ReadFile,
    ) -> Result<(Blob<PaintMap>, Self, Vec<TileError>), OutOfMemory> {
        let (empty, mut errors) = (PaintMap::empty(cache, size), Vec::new());
        let mut unread = Self { tiles: BTreeMap::new(), folders: self.folders.clone() };
        let read_tile = |(&key, tile): (&TileKey, &StoredTile)| {
            let content = self.content(tile, read, |content| content.len() == size_of::<PaintBytes>());
            let bytes = content.map_err(|error| errors.push(error)).ok().and_then(|content| content.try_into().ok());
            unread.tiles.extend(bytes.is_none().then(|| (key, tile.clone())));
            Some((key, bytes?))
        };
        let map = empty
            .with_tiles(cache, self.tiles.iter().filter(|(key, _)| empty.has_place_for(**key)).filter_map(read_tile))?;
        Ok((map, unread, errors))
    }
}

struct PaintContent(PaintTile);

impl AsRef<[u8]> for PaintContent {
    fn as_ref(&self) -> &[u8] {
        &self.0.0
    }
}

/// The name of a good file with this content, and what is wrong with the file that has `name` itself, if anything.
fn save_file(directory: &Path, name: &str, content: &[u8]) -> io::Result<(String, Option<TileFault>)> {
    let (mut candidate, mut fault, mut number) = (name.to_owned(), None, 0);
    loop {
        let path = directory.join(&candidate).with_extension(EXTENSION);
        match fs::read(&path).map(|file| tile_file::read(name, &file)) {
            Ok(Ok(_)) => return Ok((candidate, fault)),
            Ok(Err(found)) => fault = fault.or(Some(found)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return write_atomically(&path, |file| file.write_all(&tile_file::encode(content)))
                    .map(|()| (candidate, fault));
            }
            Err(error) => return Err(error),
        }
        number += 1;
        candidate = format!("{name}-{number}");
    }
}
