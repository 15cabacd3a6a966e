//! The shapes in a GridMap's cells.

use geodesic_collision::{BodyKey, ShapeError, World};
use godot::classes::{GridMap, MeshLibrary, Shape3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::shapes::{ShapeCache, SharedShape};
use crate::engine::convert::daffine;
use crate::engine::grid_cells::{self, Cell, Layout};

type ItemShapes = Vec<(SharedShape, Transform3D)>;

#[derive(Default)]
pub struct Cells {
    saved: PackedInt32Array,
    layout: Layout,
    /// Of the items in use.
    items: FxHashMap<i32, ItemShapes>,
    /// By place: the saved item and orientation, and how many parts it has.
    cells: FxHashMap<u64, (i32, u64)>,
}

impl Cells {
    /// Places again only the cells that changed.
    pub fn read(
        &mut self,
        map: &Gd<GridMap>,
        body: BodyKey,
        world: &mut World,
        shapes: &mut ShapeCache,
    ) -> Result<(), ShapeError> {
        let library = map.get_mesh_library();
        let layout = grid_cells::layout(map);
        let is_all_stale = std::mem::replace(&mut self.layout, layout) != layout
            || self.items.iter().any(|(&item, known)| *known != shapes_of(library.as_ref(), item, shapes));
        let saved = grid_cells::saved(map);
        if !is_all_stale && saved.as_slice() == self.saved.as_slice() {
            return Ok(());
        }
        if is_all_stale {
            self.items.clear();
        }

        let (mut old, mut result) = (std::mem::take(&mut self.cells), Ok(()));
        for cell @ Cell { coords, key, packed_item } in grid_cells::cells(&saved) {
            let before = old.remove(&key);
            if let Some(same) = before.filter(|before| before.0 == packed_item && !is_all_stale) {
                self.cells.insert(key, same);
                continue;
            }
            remove_parts(key, before.map_or(0, |before| before.1), body, world);
            let item = map.get_cell_item(coords);
            let parts = self.items.entry(item).or_insert_with(|| shapes_of(library.as_ref(), item, shapes));
            let frame = cell.transform(map, &layout);
            for ((shape_result, offset), part) in parts.iter().zip(key << 16..) {
                let placed = (*shape_result.0)
                    .clone()
                    .and_then(|it| world.set_collider(body, part, &it, daffine(frame * *offset)));
                result = result.and(placed);
            }
            self.cells.insert(key, (packed_item, parts.len() as u64));
        }
        old.into_iter().for_each(|(key, (_, count))| remove_parts(key, count, body, world));
        self.saved = saved;
        result
    }
}

fn remove_parts(key: u64, count: u64, body: BodyKey, world: &mut World) {
    (0..count).for_each(|part| world.remove_collider(body, (key << 16) + part));
}

fn shapes_of(library: Option<&Gd<MeshLibrary>>, item: i32, shapes: &mut ShapeCache) -> ItemShapes {
    let library = library.filter(|library| library.get_item_list().as_slice().contains(&item));
    let list: Vec<Variant> = library.map(|it| it.get_item_shapes(item).iter_shared().collect()).unwrap_or_default();
    let read = |[shape, offset]: &[Variant; 2]| {
        Some((shapes.read(&shape.try_to::<Gd<Shape3D>>().ok()?), offset.try_to().ok()?))
    };
    list.as_chunks().0.iter().filter_map(read).take(1 << 16).collect()
}
