//! The meshes in a GridMap's cells.

use std::collections::BTreeMap;

use geodesic_capture::Memo;
use geodesic_geometry::{Persistence, Placement, Pose};
use geodesic_scene::Shadows;
use glam::{Affine3A, Vec4};
use godot::classes::{GridMap, Mesh};
use godot::prelude::*;

use super::SceneWriter;
use super::draw_settings::{DrawSettings, shadows};
use crate::capture::listing::Entry;
use crate::capture::object_cache::ObjectCache;
use crate::engine::convert::affine;
use crate::engine::enums::read_enum;
use crate::engine::error::AnyError;
use crate::engine::grid_cells::{self, Cell, Layout};

#[derive(Default)]
pub struct Grids {
    maps: ObjectCache<Grid>,
}

#[derive(Default)]
struct Grid {
    saved: PackedInt32Array,
    layout: Layout,
    items: BTreeMap<i32, Item>,
}

#[derive(Default)]
struct Item {
    /// From the item's space to the map's, in order of place, so that the order of setting cells does not show.
    transforms: Vec<Affine3A>,
    /// For the map's placement and the item's mesh transform.
    placements: Memo<(Placement, Affine3A), Vec<(Placement, Vec4)>>,
}

impl Grids {
    pub fn read(&mut self, writer: &mut SceneWriter, entry: &Entry, map: &Gd<GridMap>) -> Result<(), AnyError> {
        let origin = writer.placement(&entry.node)?;
        let baked = map.get("baked_meshes").try_to::<VarArray>().unwrap_or_default();
        if !baked.is_empty() {
            // Godot then draws these in place of the cells, and a lightmap refers to them by number.
            let mut meshes = baked.iter_shared().filter_map(|mesh| mesh.try_to::<Gd<Mesh>>().ok());
            return meshes.try_for_each(|mesh| draw(writer, entry, &mesh, Shadows::On, &[(origin, Vec4::ONE)]));
        }
        let Some(library) = map.get_mesh_library() else { return Ok(()) };
        writer.resource_version(&library);
        let (saved, layout, grid) = (grid_cells::saved(map), grid_cells::layout(map), self.maps.of(map));
        writer.check_capacity(saved.len() / 3)?;
        if saved.as_slice() != grid.saved.as_slice() || layout != grid.layout {
            *grid = Grid { items: items(map, &saved, &layout), saved, layout };
        }
        let item_ids = library.get_item_list();
        for (&id, Item { transforms, placements }) in
            grid.items.iter_mut().filter(|(id, _)| item_ids.as_slice().contains(id))
        {
            let Some(resource) = library.get_item_mesh(id) else { continue };

            let placements = placements.get((origin, affine(library.get_item_mesh_transform(id))), |(origin, own)| {
                let placement = |frame: &Affine3A| Placement::new(*origin.world_from_local() * *frame * *own).ok();
                transforms.iter().filter_map(placement).map(|placement| (placement, Vec4::ONE)).collect()
            });
            let setting = read_enum(&library, "mesh_cast_shadow", || library.get_item_mesh_cast_shadow(id));
            draw(writer, entry, &resource, shadows(setting.ord()), placements)?;
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.maps.forget_freed();
    }
}

fn draw(
    writer: &mut SceneWriter,
    entry: &Entry,
    resource: &Gd<Mesh>,
    shadows: Shadows,
    placements: &[(Placement, Vec4)],
) -> Result<(), AnyError> {
    let mesh = writer.mesh(resource, Persistence::OnDisk, &entry.node)?;
    writer.set_materials(&entry.node, mesh.surface_count(), |surface| resource.surface_get_material(surface));
    // A GridMap is always on the first layer.
    writer.draw_mesh(entry, &DrawSettings::plain(1, shadows), (&mesh, &Pose::default()), placements)
}

fn items(map: &Gd<GridMap>, saved: &PackedInt32Array, layout: &Layout) -> BTreeMap<i32, Item> {
    let mut cells: Vec<Cell> = grid_cells::cells(saved).collect();
    cells.sort_unstable_by_key(|cell| cell.key);
    let mut items = BTreeMap::<i32, Item>::new();
    for cell in cells {
        items.entry(map.get_cell_item(cell.coords)).or_default().transforms.push(affine(cell.transform(map, layout)));
    }
    items
}
