//! A GridMap's cells, for the capture and for the characters' collision scene.

use godot::classes::GridMap;
use godot::prelude::*;

/// The centres of two cells, and the scale of all.
pub type Layout = (Vector3, Vector3, f32);

#[derive(Clone, Copy)]
pub struct Cell {
    pub coords: Vector3i,
    /// `coords` as one number, of 48 bits.
    pub key: u64,
    /// Its item and orientation as one number.
    pub packed_item: i32,
}

pub fn layout(map: &Gd<GridMap>) -> Layout {
    (map.map_to_local(Vector3i::ZERO), map.map_to_local(Vector3i::ONE), map.get_cell_scale())
}

/// Godot says nothing when a cell is set, so cells are compared in the form in which a scene saves them: for each, two
/// numbers that hold its place, and one that holds its content.
pub fn saved(map: &Gd<GridMap>) -> PackedInt32Array {
    let saved = map.get("data").try_to::<VarDictionary>().ok().and_then(|data| data.get("cells")?.try_to().ok());
    saved.unwrap_or_default()
}

pub fn cells(saved: &PackedInt32Array) -> impl Iterator<Item = Cell> {
    saved.as_slice().as_chunks().0.iter().map(|&[low, high, packed_item]| Cell {
        coords: Vector3i::new((low as i16).into(), low >> 16, (high as i16).into()),
        key: u64::from(low as u32) | u64::from(high as u16) << 32,
        packed_item,
    })
}

impl Cell {
    /// From its item's space to the map's.
    pub fn transform(&self, map: &Gd<GridMap>, layout: &Layout) -> Transform3D {
        Transform3D::new(map.get_cell_item_basis(self.coords) * layout.2, map.map_to_local(self.coords))
    }
}
