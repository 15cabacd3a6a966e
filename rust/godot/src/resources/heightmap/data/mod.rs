//! The resource that holds a heightmap, and remembers where it came from so that scenes can save that instead.

mod edits;
pub mod file;
mod options_argument;
mod output;

use std::sync::Arc;

use edits::Edits;
use file::Request;
use geodesic_blob::Blob;
use geodesic_terrain::{Build, Encoding, Error, Heightmap, Job, Size, embedded};
use glam::{UVec2, Vec2};
use godot::classes::FileAccess;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use options_argument::OptionsArgument;

use super::JOBS;
use super::descriptor::HeightmapDescriptor;
use super::revision::Revision;
use crate::engine::blob_cache::CACHE;
use crate::engine::convert::{vector2, vector2i};
use crate::engine::describe::describe_object;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::check_range;
use crate::engine::wait_mode::WaitMode;
use crate::engine::{log, packed_arrays};

/// A read-only heightmap for a [TerrainProvider3D]. Row 0 is at −Z, column 0 is at −X, and a sample of `NAN` is a hole.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct HeightmapData {
    /// The height file. Only its path is saved, and the file is added to exported games. If it cannot be read, the last
    /// good heights stay.
    #[export(file = "*.png,*.exr,*.tif,*.tiff,*.asc,*.hgt,*.r16,*.raw,*.r32")]
    #[var(set)]
    pub file: GString,

    /// How the colours of an image give heights.
    #[export]
    #[var(set, hint = ENUM, hint_string = "Plain,Terrarium,Terrain-RGB")]
    encoding: i64,

    /// The number of columns and rows in a raw file. With zero, the heightmap is assumed to be square.
    #[export]
    #[var(set)]
    raw_size: Vector2i,

    /// If `true`, a raw file stores the most significant byte first.
    #[export]
    #[var(set)]
    big_endian: bool,

    /// What is saved of heights that come from a descriptor.
    #[var(get = _get_recipe, set = _set_recipe, usage_flags = [STORAGE, INTERNAL])]
    _recipe: Option<Gd<HeightmapDescriptor>>,

    /// What is saved of heights that come from no file or descriptor.
    #[var(get = _get_samples, set = _set_samples, usage_flags = [STORAGE, INTERNAL])]
    _samples: PhantomVar<PackedByteArray>,

    /// What is saved of edited heights: the recipe or file that they were made from, if any, and the changed tiles.
    #[var(get = _get_unedited, set = _set_unedited, usage_flags = [STORAGE, INTERNAL])]
    _unedited: Option<Gd<HeightmapData>>,

    /// The changed tiles that are saved.
    #[var(get = _get_tiles, set = _set_tiles, usage_flags = [STORAGE, INTERNAL])]
    _tiles: PhantomVar<VarDictionary>,

    edits: Edits,
    heights: Option<Blob<Heightmap>>,
    /// The heights could not be had again from the file or the recipe.
    is_original: bool,
    /// Saved samples that could not be read, kept so that saving again loses nothing.
    unread: PackedByteArray,
    /// The file or recipe has changed. Its job starts on first use, since scenes set one property at a time.
    is_stale: bool,
    job: Option<Arc<Job>>,
    /// Why the file or recipe gave no heights.
    pub error: Option<String>,
    /// When the file and each of its sidecars was last modified.
    file_times: Vec<u64>,
    pub revision: Revision,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for HeightmapData {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_one_of =
            |kinds: &[&str]| kinds.contains(&&*file::resolve(&self.file).get_extension().to_lower().to_string());
        hide_if(property, |name| match name {
            // One that cannot apply is an error, and so must stay in reach.
            "encoding" => self.encoding == Encoding::Plain as i64 && !is_one_of(&["png", "tif", "tiff"]),
            "raw_size" | "big_endian" => !is_one_of(&["r16", "raw", "r32"]),
            _ => false,
        });
    }
}

#[godot_api]
impl HeightmapData {
    /// The red or grey value of a PNG, from 0 to 1. Other formats give the numbers that they store.
    #[constant]
    const ENCODING_PLAIN: i32 = Encoding::Plain as i32;
    /// `R × 256 + G + B / 256 - 32768` metres.
    #[constant]
    const ENCODING_TERRARIUM: i32 = Encoding::Terrarium as i32;
    /// `(R × 65536 + G × 256 + B) / 10 - 10000` metres.
    #[constant]
    const ENCODING_TERRAIN_RGB: i32 = Encoding::TerrainRgb as i32;

    /// Returns the heightmap that a descriptor describes. It is built only if [BlobCache] does not have it.
    #[func]
    fn from_descriptor(descriptor: Option<Gd<HeightmapDescriptor>>) -> Option<Gd<Self>> {
        let descriptor =
            log::ok_or_report("HeightmapData.from_descriptor", descriptor.ok_or("the descriptor is null"))?;
        let data = Self::of_descriptor(&descriptor);
        Self::wait_for_heights(&data).map(|_| data)
    }

    /// Returns a heightmap with these samples, given row by row.
    #[func]
    fn from_samples(size: Vector2i, samples: PackedFloat32Array) -> Option<Gd<Self>> {
        let size = Size::new(size.x.into(), size.y.into()).map_err(Error::from);
        let heights = size.and_then(|size| Heightmap::from_samples(&CACHE, size, Vec2::ONE, samples.as_slice()));
        log::ok_or_report("HeightmapData.from_samples", heights).map(Self::of_heights)
    }

    /// Reads a PNG, EXR, GeoTIFF, `.asc`, `.hgt`, `.r16`, `.raw` or `.r32` file, or gives null and an error. The
    /// options are `encoding` ("plain", "terrarium" or "terrain_rgb"), and for raw files `size` and `big_endian`.
    #[func]
    fn load_file(
        path: GString,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> Option<Gd<Self>> {
        let named = if path.is_empty() { Err("the path is empty".into()) } else { Ok(path) };
        let request = named.and_then(|path| Request::from_options(path, &options).map_err(|error| error.to_string()));
        let Request { path, encoding, raw_size, big_endian } = log::ok_or_report("HeightmapData.load_file", request)?;
        let data = Self::new_with(|data| {
            (data.file, data.encoding, data.raw_size, data.big_endian) = (path, encoding as i64, raw_size, big_endian);
            data.is_stale = true;
        });
        Self::wait_for_heights(&data).map(|_| data)
    }

    /// Returns the number of columns and rows of samples, or zero if there are none.
    #[func(gd_self)]
    fn get_size(this: Gd<Self>) -> Vector2i {
        Self::wait_for_heights(&this).map_or(Vector2i::ZERO, |heights| vector2i(heights.size()))
    }

    /// Returns one sample, which is `NAN` for a hole.
    #[func(gd_self)]
    fn get_sample(this: Gd<Self>, column: i64, row: i64) -> f32 {
        let heights = Self::wait_for_heights(&this);
        let size = heights.as_ref().map_or(UVec2::ZERO, |heights| heights.size());
        match heights.filter(|_| (0..size.x.into()).contains(&column) && (0..size.y.into()).contains(&row)) {
            Some(heights) => heights.sample(UVec2::new(column as u32, row as u32)),
            None => {
                let (data, UVec2 { x, y }) = (describe_object(this.upcast()), size);
                godot_error!("{data}: get_sample({column}, {row}) is outside its {x}×{y} samples.");
                f32::NAN
            }
        }
    }

    /// A copy of all the samples, by rows.
    #[func(gd_self)]
    fn get_samples(this: Gd<Self>) -> PackedFloat32Array {
        let subject = || format!("{}: get_samples", describe_object(this.clone().upcast()));
        Self::wait_for_heights(&this)
            .and_then(|heights| log::ok_or_report(subject(), packed_arrays::samples_of(&heights)))
            .unwrap_or_default()
    }

    /// Metres between columns and between rows, or (1, 1) where the source does not say.
    #[func(gd_self)]
    fn get_cell_size(this: Gd<Self>) -> Vector2 {
        Self::wait_for_heights(&this).map_or(Vector2::ONE, |heights| vector2(heights.cell_size()))
    }

    /// Returns the lowest and the highest sample, or `NAN` if there are only holes.
    #[func(gd_self)]
    fn get_height_range(this: Gd<Self>) -> Vector2 {
        vector2(Self::wait_for_heights(&this).and_then(|heights| heights.range()).map_or(Vec2::NAN, Vec2::from))
    }

    /// Its id in [BlobCache].
    #[func(gd_self)]
    fn get_blob_id(this: Gd<Self>) -> GString {
        Self::wait_for_heights(&this).map(|heights| GString::from(&heights.id().to_string())).unwrap_or_default()
    }

    /// Reads [member file] again.
    #[func]
    fn reload(&mut self) {
        self.is_stale = true;
        self.revision.advance();
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_file(&mut self, value: GString) {
        if std::mem::replace(&mut self.file, value) != self.file {
            self.reload();
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_encoding(&mut self, value: i64) {
        if check_range(self.to_gd().upcast(), "encoding", value, 0..=Encoding::ALL.len() as i64 - 1) {
            self.encoding = value;
            self.reload();
        }
    }

    #[func]
    fn set_raw_size(&mut self, value: Vector2i) {
        let allowed = 0..=Size::MAX_SIDE as i32;
        if [value.x, value.y]
            .into_iter()
            .all(|side| check_range(self.to_gd().upcast(), "raw_size", side, allowed.clone()))
        {
            self.raw_size = value;
            self.reload();
        }
    }

    #[func]
    fn set_big_endian(&mut self, value: bool) {
        self.big_endian = value;
        self.reload();
    }

    #[func]
    fn _get_recipe(&self) -> Option<Gd<HeightmapDescriptor>> {
        self._recipe.clone()
    }

    #[func]
    fn _set_recipe(&mut self, value: Option<Gd<HeightmapDescriptor>>) {
        self._recipe = value;
        self.reload();
    }

    #[func]
    fn _get_unedited(&self) -> Option<Gd<HeightmapData>> {
        self._unedited.clone()
    }

    #[func]
    fn _set_unedited(&mut self, value: Option<Gd<HeightmapData>>) {
        self._unedited = value.filter(|data| *data != self.to_gd());
    }

    #[func]
    fn _get_tiles(&self) -> VarDictionary {
        self.current_tiles().map(|saved| saved.to_dictionary()).unwrap_or_else(|| self.edits.unread.clone())
    }

    #[func]
    fn _set_tiles(&mut self, saved: VarDictionary) {
        if !saved.is_empty() {
            self.take_saved_tiles(saved);
        }
    }

    #[func]
    fn _get_samples(&self) -> PackedByteArray {
        let Some(heights) = self.heights.as_ref().filter(|_| self.is_original) else { return self.unread.clone() };
        match packed_arrays::packed(embedded::heights_length(heights)) {
            Ok(mut bytes) => {
                embedded::write_heights(heights, bytes.as_mut_slice());
                bytes
            }
            Err(error) => {
                godot_error!("{}: its samples cannot be saved: {error}.", describe_object(self.to_gd().upcast()));
                PackedByteArray::new()
            }
        }
    }

    #[func]
    fn _set_samples(&mut self, bytes: PackedByteArray) {
        if bytes.is_empty() {
            return;
        }
        match embedded::heights_from_bytes(&CACHE, bytes.as_slice()) {
            Ok(heights) => (self.heights, self.is_original) = (Some(heights), true),
            Err(error) => {
                godot_error!("{}: its saved samples cannot be read: {error}.", describe_object(self.to_gd().upcast()));
                self.unread = bytes;
            }
        }
        self.revision.advance();
        self.base_mut().emit_changed();
    }
}

impl HeightmapData {
    fn of_heights(heights: Blob<Heightmap>) -> Gd<Self> {
        Self::new_with(|data| (data.heights, data.is_original) = (Some(heights), true))
    }

    /// Nothing is built until it is used.
    pub fn of_descriptor(descriptor: &Gd<HeightmapDescriptor>) -> Gd<Self> {
        Self::new_with(|data| (data._recipe, data.is_stale) = (Some(descriptor.bind().detached_copy()), true))
    }

    /// The last good heights. Errors wait in the log's queue.
    pub fn heights(&mut self, wait_mode: WaitMode) -> Option<Blob<Heightmap>> {
        if let Some(job) = self.job()
            && (wait_mode == WaitMode::Wait || job.is_finished())
        {
            let outcome = job.wait();
            self.job = None;
            self.error = outcome.as_ref().err().map(Error::to_string);
            match outcome {
                Ok(heights) => {
                    (self.heights, self.is_original) = (Some(heights), false);
                    self.finish_edits();
                }
                Err(error) => tracing::error!("{}: {error}.", describe_object(self.to_gd().upcast())),
            }
        }
        self.heights.clone()
    }

    /// The job whose outcome [`heights`](Self::heights) has yet to take.
    pub fn job(&mut self) -> Option<Arc<Job>> {
        if std::mem::take(&mut self.is_stale) {
            self.error = None;
            // With the file taken away, its heights have to be saved themselves.
            self.job = self.start().map(|started| started.unwrap_or_else(|error| Job::finished(Err(error))));
            self.is_original |= self.job.is_none() && !self.edits.exist();
        }
        self.job.clone()
    }

    /// For the editor, when it comes back from another program.
    pub fn reload_if_modified(&mut self) {
        if !self.file.is_empty() && self.file_times != self.current_file_times() {
            self.reload();
        }
    }

    fn start(&mut self) -> Option<Result<Arc<Job>, Error>> {
        self.file_times = self.current_file_times();
        let build = match self.build() {
            Some(own) => {
                self.edits.cancel();
                own
            }
            None => self.build_with_edits()?,
        };
        Some(build.map(|build| JOBS.start(build)))
    }

    /// Of its file or its recipe. Only a file's header is read.
    pub fn build(&self) -> Option<Result<Build, Error>> {
        if self.file.is_empty() {
            let recipe = self._recipe.as_ref()?.bind().recipe();
            return Some(
                recipe.map_err(|error| Error::Stopped(format!("in its noise, {error}"))).and_then(Build::of_recipe),
            );
        }
        let Self { raw_size, big_endian, .. } = *self;
        let request = Request { path: self.file.clone(), encoding: self.encoding as usize, raw_size, big_endian };
        Some(request.open().map(Build::of_file))
    }

    /// Another with the same recipe, or with the same options and this file. Nothing is read until it is used.
    pub fn with_file(&self, file: GString) -> Gd<Self> {
        Self::new_with(|data| {
            (data.file, data.encoding, data.raw_size, data.big_endian) =
                (file, self.encoding, self.raw_size, self.big_endian);
            (data._recipe, data.is_stale) = (self._recipe.clone(), true);
        })
    }

    fn current_file_times(&self) -> Vec<u64> {
        if self.file.is_empty() {
            return Vec::new();
        }
        let paths = file::with_sidecars(&file::resolve(&self.file).to_string());
        paths.filter(|path| FileAccess::file_exists(path)).map(|path| FileAccess::get_modified_time(&path)).collect()
    }

    fn wait_for_heights(this: &Gd<Self>) -> Option<Blob<Heightmap>> {
        let heights = this.clone().bind_mut().heights(WaitMode::Wait);
        log::flush();
        heights
    }

    fn new_with(fill: impl FnOnce(&mut Self)) -> Gd<Self> {
        let mut data = Self::new_gd();
        fill(&mut data.bind_mut());
        data
    }
}
