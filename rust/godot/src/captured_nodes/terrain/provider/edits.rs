//! Changes to the heights and the walkability, and rolling them back.

use geodesic_blob::{Blob, BlobId, Stored, memory};
use geodesic_terrain::{Heightmap, Recipe, Region, State, Walkability};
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
    /// walkable.
    #[func(gd_self)]
    fn set_walkability(mut this: Gd<Self>, size: Vector2i, cells: PackedByteArray) {
        let grid = Walkability::new(&CACHE, size.x.into(), size.y.into(), cells.as_slice());
        if let Some(grid) = ok_or_report(&this, "set_walkability", grid) {
            this.bind_mut().use_walkability(Some(grid));
        }
    }

    /// As [method set_walkability], with a cell for each pixel. One whose red is below a half is walkable.
    #[func(gd_self)]
    fn set_walkability_image(mut this: Gd<Self>, image: Option<Gd<Image>>) {
        if let Some(grid) = ok_or_report(&this, "set_walkability_image", walkability_of(image)) {
            this.bind_mut().use_walkability(Some(grid));
        }
    }

    /// Removes the walkability grid.
    #[func]
    fn clear_walkability(&mut self) {
        self.use_walkability(None);
    }

    /// Returns the cells of the walkability grid, or `null`. They stay in memory while you keep the result.
    #[func]
    fn get_walkability(&self) -> Option<Gd<SharedBlob>> {
        self.walkability.as_ref().map(|grid| SharedBlob::of(grid.cells()))
    }

    /// Returns a state for rollback. It holds the ids of the heights and the walkability grid, and their scale, so it
    /// is small for any size of terrain.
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
        let loaded =
            self.source.loaded.clone().ok_or("there are no heights to edit; set heightmap or descriptor first")?;
        let Rect2i { position, size } = region;
        if position.x.min(position.y) < 0 || size.x.min(size.y) < 1 {
            return Err(format!("the region {region} must start within the heightmap, and hold a sample").into());
        }
        let [first, size] = [position, size].map(|vector| UVec2::new(vector.x as u32, vector.y as u32));
        let edited = Heightmap::edited(&CACHE, &loaded.heights, Region { first, last: first + size - 1 }, samples)?;
        if edited != loaded.heights {
            let is_from_descriptor = loaded.is_descriptor || self.edited_recipe.is_some();
            self.use_heights(Some(edited), self.scale(), is_from_descriptor);
        }
        Ok(())
    }

    pub(super) fn use_walkability(&mut self, grid: Option<Walkability>) {
        (self.walkability, self.unread_walkability) = (grid, PackedByteArray::new());
        self.ground_changed();
    }

    /// With no `rollback_window` set, the provider chooses which states stay within reach.
    fn keep_in_history(&mut self) {
        if self.rollback_window == 0 {
            self.history.keep(self.source.loaded.as_ref().map(|loaded| &loaded.heights), self.walkability.as_ref());
        }
    }

    fn save(&mut self) -> State {
        self.keep_in_history();
        let (loaded, grid) = (self.source.loaded.as_ref(), self.walkability.as_ref());
        let (heights, cells) = (loaded.map(|loaded| loaded.heights.anchor()), grid.map(|grid| grid.cells().anchor()));
        self.saved_blobs.push(heights.into_iter().chain(cells.clone()), self.rollback_window.max(0) as usize);
        cells.into_iter().for_each(|cells| self.saved_grids.push_distinct(cells, SAVED_GRIDS));
        let (cell_size, height_scale) = self.scale();
        State {
            heightmap: loaded.map(|loaded| loaded.heights.id()),
            is_from_descriptor: self.edited_recipe.is_some() || loaded.is_some_and(|loaded| loaded.is_descriptor),
            walkability: grid.map(|grid| (grid.size(), grid.cells().id())),
            cell_size,
            height_scale,
        }
    }

    fn load(&mut self, state: State) -> Result<(), AnyError> {
        let heights = state.heightmap.map(|id| find::<Heightmap>(id, "heightmap")).transpose()?;
        let grid = |(size, id)| Ok::<_, AnyError>(Walkability::of_blob(size, find(id, "walkability grid")?)?);
        self.walkability = state.walkability.map(grid).transpose()?;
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
        let loaded = self.source.loaded.as_ref().filter(|loaded| Some(&loaded.heights) == heights.as_ref());
        self.heightmap = match &heights {
            Some(heights) if Some(heights.id()) == unedited => None,
            Some(heights) => {
                Some(loaded.map_or_else(|| HeightmapData::of_heights(heights.clone()), |loaded| loaded.data.clone()))
            }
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
    let advice = "hold its HeightmapData or SharedBlob, or set a larger rollback_window";
    CACHE.try_get(id).ok_or_else(|| format!("the state's {what}, blob {id}, is gone; to keep it, {advice}"))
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
