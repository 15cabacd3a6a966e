//! The bakes of VoxelGI nodes.

use geodesic_capture::bakes::decode_voxels;
use geodesic_geometry::{Placement, PlacementError, finite};
use geodesic_material::{Hashed, VoxelGi, Voxels};
use godot::classes::{self, VoxelGiData};
use godot::prelude::*;

use crate::capture::geometry::SceneWriter;
use crate::engine::convert::{affine, vec3};
use crate::engine::watch::ResourceCache;

#[derive(Default)]
pub struct VoxelGis {
    /// With the number of cells at each level, since baking again into the same resource emits no signal.
    bakes: ResourceCache<(PackedInt32Array, Option<Hashed<Voxels>>)>,
}

impl VoxelGis {
    /// `None` if it has no bake that can be read.
    pub fn read(
        &mut self,
        writer: &mut SceneWriter,
        node: &Gd<classes::VoxelGi>,
    ) -> Result<Option<VoxelGi>, PlacementError> {
        let Some(data) = node.get_probe_data() else { return Ok(None) };
        let counts = data.get_level_counts();
        let (_, voxels) =
            self.bakes.get_if(&data, |(known, _)| *known == counts, || (counts.clone(), read_voxels(&data, &counts)));
        let Some(voxels) = voxels else {
            writer.context.omissions.note_unreadable("the voxels", &data, node);
            return Ok(None);
        };
        let to_cells = Placement::new(affine(data.get_to_cell_xform()))?;
        Ok(Some(VoxelGi {
            voxels,
            placement: Placement::new(affine(writer.transform(&node.clone().upcast())) * *to_cells.local_from_world())?,
            energy: finite(data.get_energy()),
            dynamic_range: finite(data.get_dynamic_range()),
            bias: finite(data.get_bias()),
            normal_bias: finite(data.get_normal_bias()),
            propagation: finite(data.get_propagation()),
            has_two_bounces: data.is_using_two_bounces(),
            is_interior: data.is_interior(),
            seen_by: node.get_layer_mask(),
        }))
    }

    pub fn forget_freed(&mut self) {
        self.bakes.forget_freed();
    }
}

fn read_voxels(data: &Gd<VoxelGiData>, counts: &PackedInt32Array) -> Option<Hashed<Voxels>> {
    let leaf_count = usize::try_from(*counts.as_slice().last()?).ok()?;
    decode_voxels(vec3(data.get_octree_size()).as_uvec3(), data.get_data_cells().as_slice(), leaf_count)
        .map(Hashed::new)
}
