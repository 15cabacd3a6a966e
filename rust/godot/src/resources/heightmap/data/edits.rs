//! Edited heights, which are saved as the tiles that differ from a recipe or a file.

use std::sync::{Arc, OnceLock};

use geodesic_blob::{Blob, BlobId};
use geodesic_terrain::{Build, Error, Heightmap, Job};
use geodesic_terrain_edit::{Applied, Baseline, TileList};
use godot::prelude::*;

use super::{HeightmapData, file};
use crate::engine::describe::describe_object;
use crate::resources::heightmap::JOBS;
use crate::resources::saved_tiles::{SavedTiles, describe_errors, read_tile_file};

#[derive(Default)]
pub struct Edits {
    /// While it has edited heights in memory.
    baseline: Option<Arc<Baseline>>,
    /// `None` until it is first saved.
    saved: Option<SavedTiles>,
    /// While `saved` is being applied.
    applied: Option<Arc<OnceLock<Applied>>>,
    /// A list that could not be read, kept so that saving again loses nothing.
    pub unread: VarDictionary,
    /// Why some of them are missing.
    errors: Vec<String>,
}

impl Edits {
    pub fn exist(&self) -> bool {
        self.baseline.is_some() || self.saved.is_some()
    }

    /// A file or a recipe is about to give the heights.
    pub fn cancel(&mut self) {
        self.applied = None;
    }
}

impl HeightmapData {
    /// Heights that are an edit of those of `old`, if there is one.
    pub fn of_edit(old: Option<&Self>, heights: Blob<Heightmap>) -> Gd<Self> {
        let origin = old.and_then(Self::origin).filter(|(_, baseline)| baseline.fits(&heights));
        let errors = old.filter(|_| origin.is_some()).map(|old| old.edits.errors.clone()).unwrap_or_default();
        let (unedited, baseline) = origin.unwrap_or_default();
        Self::new_with(|data| {
            (data.heights, data._unedited) = (Some(heights), unedited);
            data.edits = Edits { baseline: Some(baseline), errors, ..Edits::default() };
        })
    }

    /// The same edits, which keep only their changed tiles in memory until they are used. `None` if it has none.
    pub fn unloaded(&mut self) -> Option<Gd<Self>> {
        let (saved, unedited) = (self.saved_tiles()?.clone(), self._unedited.clone());
        Some(Self::new_with(|data| (data.edits.saved, data._unedited, data.is_stale) = (Some(saved), unedited, true)))
    }

    /// A copy whose heights are being built on another thread. If it has no edits yet, its far edges are taken from
    /// the `neighbours`: see [`Build::joined_to`].
    pub fn streamed(&mut self, neighbours: impl FnOnce() -> [Option<Build>; 3]) -> Gd<Self> {
        let mut copy = self
            .unloaded()
            .unwrap_or_else(|| Self::new_with(|data| data._unedited = Some(self.with_file(self.file.clone()))));
        let mut data = copy.bind_mut();
        let build = match data.build_with_edits() {
            Some(build) => Some(build),
            None => self.build().map(|build| Ok(data.apply(build?, TileList::default()).joined_to(neighbours()))),
        };
        data.job = build.map(|build| build.map_or_else(|error| Job::finished(Err(error)), |build| JOBS.stream(build)));
        data.is_stale = false;
        drop(data);
        copy
    }

    pub fn saved_tiles(&mut self) -> Option<&mut SavedTiles> {
        self.edits.saved = self.current_tiles();
        self.edits.saved.as_mut()
    }

    pub(super) fn current_tiles(&self) -> Option<SavedTiles> {
        let in_memory = self.edits.baseline.as_ref().zip(self.heights.as_ref()).map(|(baseline, heights)| SavedTiles {
            size: heights.size(),
            heights: Some((heights.info(), baseline.content_id())),
            list: baseline.changes(heights),
        });
        SavedTiles::combine(in_memory, self.edits.saved.as_ref(), &self.base().get_path())
    }

    /// Why some of its edits are missing.
    pub fn edit_errors(&self) -> &[String] {
        &self.edits.errors
    }

    /// If it is an edit of a recipe, the id of that recipe's heights.
    pub fn unedited_recipe(&self) -> Option<BlobId> {
        self._unedited.as_ref()?.bind()._recipe.as_ref()?.bind().heights_id()
    }

    /// If it is an edit of a file, that file.
    pub fn unedited_file(&self) -> Option<GString> {
        Some(file::resolve(&self._unedited.as_ref()?.bind().file)).filter(|path| !path.is_empty())
    }

    pub(super) fn take_saved_tiles(&mut self, saved: VarDictionary) {
        match SavedTiles::from_dictionary(&saved)
            .and_then(|it| it.heights.map(|_| it).ok_or("they are not heights".into()))
        {
            Ok(saved) => self.edits = Edits { saved: Some(saved), ..Edits::default() },
            Err(error) => {
                godot_error!("{}: its saved tiles cannot be read: {error}.", describe_object(self.to_gd().upcast()));
                self.edits.unread = saved;
            }
        }
        self.reload();
    }

    /// `None` if it has no edits.
    pub(super) fn build_with_edits(&mut self) -> Option<Result<Build, Error>> {
        let SavedTiles { heights, list, .. } = self.saved_tiles()?.clone();
        let info = heights?.0;
        let base =
            self._unedited.as_ref().and_then(|data| data.bind().build()).unwrap_or_else(|| Ok(Build::of_holes(info)));
        Some(base.and_then(|base| {
            let [now, then] = [base.info, info].map(|info| format!("{}×{}", info.size().x, info.size().y));
            if now != then {
                let name = self.unedited_file().unwrap_or_default().to_string();
                return Err(Error::File {
                    name,
                    cause: format!("it has {now} samples, and its edits were made on {then}"),
                });
            }
            Ok(self.apply(base, list))
        }))
    }

    /// Must follow each job that gave heights.
    pub(super) fn finish_edits(&mut self) {
        let applied = self.edits.applied.take();
        let Some(Applied { baseline, errors }) = applied.as_ref().and_then(|applied| applied.get()) else {
            (self.edits, self._unedited) = Default::default();
            return;
        };
        (self.edits.baseline, self.edits.errors) = (Some(baseline.clone()), describe_errors(errors));
        let name = || describe_object(self.to_gd().upcast());
        self.edits.errors.iter().for_each(|error| tracing::error!("{}: {error}.", name()));
        let then = self.edits.saved.as_ref().and_then(|saved| saved.heights?.1);
        if self._unedited.is_some() && then.is_some_and(|id| Some(id) != baseline.content_id()) {
            let source = self.unedited_file().map_or_else(|| "its recipe".into(), |file| format!("\"{file}\""));
            tracing::warn!(
                "{}: {source} gives other heights than it did when it was edited. The edited tiles keep theirs.",
                name()
            );
        }
    }

    fn apply(&mut self, base: Build, edits: TileList) -> Build {
        let (build, applied) = Baseline::apply(base, edits, read_tile_file);
        self.edits.applied = Some(applied);
        build
    }

    /// What an edit of its heights is compared with. A file outside the project may not be there later.
    fn origin(&self) -> Option<(Option<Gd<Self>>, Arc<Baseline>)> {
        if let Some(baseline) = &self.edits.baseline {
            return Some((self._unedited.clone(), baseline.clone()));
        }
        let stays =
            if self.file.is_empty() { self._recipe.is_some() } else { file::resolve(&self.file).begins_with("res://") };
        let is_current = self.error.is_none() && self.job.is_none() && !self.is_stale && !self.is_original;
        let heights = self.heights.as_ref().filter(|_| stays && is_current)?;
        Some((Some(self.with_file(self.file.clone())), Arc::new(Baseline::of(heights))))
    }
}
