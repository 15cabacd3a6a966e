//! Changes to the heights and the walkability, and rolling them back.

use geodesic_blob::{Blob, BlobId, Stored, memory};
use geodesic_terrain::{Heightmap, Recipe, Region, State, StateBlobs, Walkability};
use glam::UVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use super::TerrainProvider3D;
use crate::engine::blob_cache::CACHE;
use crate::engine::convert::{uncompressed_copy, vector2};
use crate::engine::error::AnyError;
use crate::engine::property::ok_or_report;
use crate::resources::blobs::SharedBlob;
use crate::resources::heightmap::HeightmapData;
use crate::resources::painting::TerrainPaint;

pub(super) const NO_HEIGHTS: &str = "there are no heights to edit; set heightmap or descriptor first";

/// Scripts give a grid as bytes and get no handle back, so the provider itself keeps this many for rollback.
const SAVED_GRIDS: usize = 16;

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Replaces a rectangle of samples, given row by row, and puts the result in [member heightmap]. Only the tiles
    /// that change are copied. Other users of the old heightmap keep the old heights.
    #[func(gd_self)]
    fn set_heights(mut this: Gd<Self>, region: Rect2i, samples: PackedFloat32Array) {
        Self::wait_for_heights(&this);
        let result = this.bind_mut().edit(region, samples.as_slice());
        ok_or_report(&this, "set_heights", result);
    }

    /// Sets where characters can walk. The grid covers the whole terrain, and is given row by row. A cell of 0 is
    /// walkable. It replaces [member walkability_paint] too.
    #[func(gd_self)]
    fn set_walkability(mut this: Gd<Self>, size: Vector2i, cells: PackedByteArray) {
        let grid = Walkability::new(&CACHE, size.x.into(), size.y.into(), cells.as_slice());
        if let Some(grid) = ok_or_report(&this, "set_walkability", grid) {
            this.bind_mut().use_walkability(Some(grid), None);
        }
    }

    /// As [method set_walkability], with a cell for each pixel. One whose red is below a half is walkable.
    #[func(gd_self)]
    fn set_walkability_image(mut this: Gd<Self>, image: Option<Gd<Image>>) {
        if let Some(grid) = ok_or_report(&this, "set_walkability_image", walkability_of(image)) {
            this.bind_mut().use_walkability(Some(grid), None);
        }
    }

    /// Removes the walkability grid and its paint.
    #[func]
    fn clear_walkability(&mut self) {
        self.use_walkability(None, None);
    }

    /// Returns the cells of the walkability grid with their paint, or `null`. They stay in memory while you keep the
    /// result.
    #[func(gd_self)]
    fn get_walkability(this: Gd<Self>) -> Option<Gd<SharedBlob>> {
        let cells = this.bind().painted_walkability()?.cells(&CACHE);
        ok_or_report(&this, "get_walkability", cells).as_ref().map(SharedBlob::of)
    }

    /// Returns a state for rollback. It holds the ids of the heights, the paint and the walkability grid, and their
    /// scale, so it is small for any size of terrain.
    #[func(gd_self)]
    fn save_state(mut this: Gd<Self>) -> PackedByteArray {
        Self::wait_for_heights(&this);
        this.bind_mut().save().to_bytes().into()
    }

    /// Restores a saved state. If its data is no longer in [BlobCache], it returns `false` and changes nothing.
    #[func(gd_self)]
    fn load_state(mut this: Gd<Self>, bytes: PackedByteArray) -> bool {
        let result =
            State::from_bytes(bytes.as_slice()).map_err(AnyError::from).and_then(|state| this.bind_mut().load(state));
        ok_or_report(&this, "load_state", result).is_some()
    }
}

impl TerrainProvider3D {
    fn edit(&mut self, region: Rect2i, samples: &[f32]) -> Result<(), AnyError> {
        let loaded = self.source.loaded.clone().ok_or(NO_HEIGHTS)?;
        let Rect2i { position, size } = region;
        if position.x.min(position.y) < 0 || size.x.min(size.y) < 1 {
            return Err(format!("the region {region} must start within the heightmap, and hold a sample").into());
        }
        let [first, size] = [position, size].map(|vector| UVec2::new(vector.x as u32, vector.y as u32));
        let edited = Heightmap::edited(&CACHE, &loaded.heights, Region { first, last: first + size - 1 }, samples)?;
        self.use_edit(edited);
        Ok(())
    }

    /// For heights that were made from those in use.
    pub(super) fn use_edit(&mut self, edited: Blob<Heightmap>) {
        if let Some(loaded) = self.source.loaded.as_ref().filter(|loaded| loaded.heights != edited) {
            let is_from_descriptor = loaded.is_descriptor || self.edited_recipe.is_some();
            self.use_heights(Some(edited), self.scale(), is_from_descriptor);
        }
    }

    pub(super) fn use_walkability(&mut self, grid: Option<Walkability>, paint: Option<Gd<TerrainPaint>>) {
        (self.walkability, self.walkability_paint, self.unread_walkability) = (grid, paint, PackedByteArray::new());
        self.ground_changed();
    }

    pub(super) fn painted_walkability(&self) -> Option<Walkability> {
        Walkability::painted(self.walkability.as_ref(), TerrainPaint::map_of(self.walkability_paint.as_ref()))
    }

    pub(super) fn blobs(&self) -> StateBlobs {
        StateBlobs {
            heights: self.source.loaded.as_ref().map(|loaded| loaded.heights.clone()),
            walkability: self.walkability.as_ref().and_then(|it| Some(it.grid()?.1.clone())),
            paint: [&self.layer_paint, &self.walkability_paint].map(|paint| TerrainPaint::map_of(paint.as_ref())),
        }
    }

    /// What [`save`](Self::save) gives, without keeping anything.
    pub(super) fn state(&self) -> State {
        let (blobs, (cell_size, height_scale)) = (self.blobs(), self.scale());
        State {
            heightmap: blobs.heights.as_ref().map(Blob::id),
            is_from_descriptor: self.edited_recipe.is_some()
                || self.source.loaded.as_ref().is_some_and(|it| it.is_descriptor),
            walkability: self.walkability.as_ref().and_then(Walkability::grid).map(|(size, cells)| (size, cells.id())),
            paint: Some(blobs.paint.map(|paint| paint.as_ref().map(Blob::id))),
            cell_size,
            height_scale,
        }
    }

    /// With no `rollback_window` set, the provider chooses which states stay within reach.
    fn keep_in_history(&mut self) {
        if self.rollback_window == 0 {
            self.history.keep(self.blobs());
        }
    }

    fn save(&mut self) -> State {
        self.keep_in_history();
        let blobs = self.blobs();
        self.saved_blobs.push(blobs.anchors(), self.rollback_window.max(0) as usize);
        blobs.walkability.iter().for_each(|cells| self.saved_grids.push_distinct(cells.anchor(), SAVED_GRIDS));
        self.state()
    }

    fn load(&mut self, state: State) -> Result<(), AnyError> {
        // Paint is read when it is first needed, and its blobs are found only after that.
        let own = self.blobs();
        let heights = state.heightmap.map(|id| find::<Heightmap>(id, "heightmap")).transpose()?;
        let grid = |(size, id)| Ok::<_, AnyError>(Walkability::of_blob(size, find(id, "walkability grid")?)?);
        let find_paint =
            |id: BlobId| CACHE.anchor(id).and_then(|it| it.handle()).ok_or_else(|| gone(id, "paint", "TerrainPaint"));
        let [layers, walkability] =
            state.paint.map_or(own.paint.map(Ok), |ids| ids.map(|id| id.map(find_paint).transpose()));
        let (layers, walkability) = (layers?, walkability?);
        self.walkability = state.walkability.map(grid).transpose()?;
        self.layer_paint = TerrainPaint::after(self.layer_paint.as_ref(), layers);
        self.walkability_paint = TerrainPaint::after(self.walkability_paint.as_ref(), walkability);
        self.ground().ok();
        let scale = (state.cell_size, state.height_scale);
        let is_loaded =
            self.source.loaded.as_ref().map(|loaded| &loaded.heights) == heights.as_ref() && !self.source.is_waiting();
        if is_loaded && self.scale() == scale {
            self.ground_changed();
        } else {
            self.use_heights(heights, scale, state.is_from_descriptor);
        }
        // Outside the tree, nothing has taken the new heights yet.
        self.ground().ok();
        self.keep_in_history();
        Ok(())
    }

    /// Sets the properties so that they give these heights at this scale.
    fn use_heights(&mut self, heights: Option<Blob<Heightmap>>, scale: (glam::Vec2, f64), is_from_descriptor: bool) {
        (self.cell_size, self.height_scale) = (vector2(scale.0), scale.1);
        let descriptor = self.descriptor.as_ref().filter(|_| is_from_descriptor);
        let recipe = descriptor.and_then(|descriptor| descriptor.bind().recipe().ok());
        let unedited = recipe.as_ref().map(Recipe::id);
        let edited_recipe = recipe.filter(|_| heights.as_ref().map(Blob::id) != unedited).map(|it| it.heights_id());
        let loaded = self.source.loaded.as_ref();
        self.heightmap = match &heights {
            Some(heights) if Some(heights.id()) == unedited => None,
            Some(heights) => Some(match loaded {
                Some(loaded) if loaded.heights == *heights => loaded.data.clone(),
                _ => HeightmapData::of_edit(loaded.map(|loaded| loaded.data.bind()).as_deref(), heights.clone()),
            }),
            None => {
                (self.descriptor, self.descriptor_changes) = (None, None);
                None
            }
        };
        // `heights` is still alive here, so a descriptor finds its blob without building.
        self.edited_recipe = None;
        self.follow_source();
        self.edited_recipe = edited_recipe;
    }
}

fn find<T: Stored>(id: BlobId, what: &str) -> Result<Blob<T>, String> {
    CACHE.try_get(id).ok_or_else(|| gone(id, what, "HeightmapData or SharedBlob"))
}

fn gone(id: BlobId, what: &str, holder: &str) -> String {
    format!("the state's {what}, blob {id}, is gone; to keep it, hold its {holder}, or set a larger rollback_window")
}

fn walkability_of(original: Option<Gd<Image>>) -> Result<Walkability, AnyError> {
    let original = original.filter(|image| !image.is_empty()).ok_or("the image is null or empty")?;
    // Its copy, the reds as floats in an allocation that may be rounded up, and the cells.
    memory::check_available(
        original.get_data_size() as usize + 9 * original.get_width() as usize * original.get_height() as usize,
    )?;
    let mut image = uncompressed_copy(&original).ok_or("the image cannot be decompressed")?;
    image.convert(Format::RF);
    let cells: Vec<u8> =
        image.get_data().as_slice().as_chunks().0.iter().map(|&red| u8::from(f32::from_le_bytes(red) >= 0.5)).collect();
    Ok(Walkability::new(&CACHE, image.get_width().into(), image.get_height().into(), &cells)?)
}
