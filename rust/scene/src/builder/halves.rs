//! What is half through a flat mouth is cut at the entrance, and its other half is put at the exit.

use std::sync::Arc;

use geodesic_geometry::{Aabb3, Placement};
use geodesic_optics::{Mouth, MouthPair};
use glam::{Affine3A, DAffine3, Vec3, Vec3Swizzles, Vec4};

use super::{InstanceDesc, SnapshotBuilder};
use crate::snapshot::SceneSnapshot;
use crate::tables::{Entity, SceneId};

/// By what share of a mouth's half size a thing in it may stick out of its outline. A crate rests a little in the
/// floor.
const OUTLINE_MARGIN: f32 = 0.02;

/// An instance that reaches behind a mouth.
struct Half {
    world: SceneId,
    row: usize,
    exit_world: SceneId,
    mouths: MouthPair,
}

impl SceneSnapshot {
    /// These worlds with such instances on both sides. Every row keeps its number, and the other halves follow them.
    pub fn with_halves(self: &Arc<Self>) -> Arc<Self> {
        let halves: Vec<Half> = self.scenes().flat_map(Self::halves).collect();
        if halves.is_empty() {
            return self.clone();
        }
        let children = self.children.iter().map(|child| Arc::new(child.split(self, &halves))).collect();
        Arc::new(self.split(self, &halves).with_children(children))
    }

    /// The plane that cuts an instance, if one does.
    #[inline(always)]
    pub fn clip_plane(&self, instance: usize) -> Option<Vec4> {
        self.instances.clipped.iter().find(|(row, _)| *row == instance).map(|(_, plane)| *plane)
    }

    fn halves(&self) -> Vec<Half> {
        let mut halves: Vec<Half> = Vec::new();
        for (index, wormhole) in self.wormholes.iter().enumerate().filter(|(_, it)| it.mouth.chart.is_flat()) {
            let Some((exit_world, mouths)) = wormhole.mouth_pair() else { continue };
            let field = self.fields.source_count() + index;
            let travellers: Vec<_> = self.travellers.iter().filter(|it| it.0 == index).map(|it| it.1).collect();
            for (row, bounds) in self.instances.world_bounds.iter().enumerate() {
                let is_traveller = !travellers.is_empty() && travellers.contains(&self.node_of(row));
                if !(is_traveller || bounds.overlaps(&self.fields.world_bounds[field])) {
                    continue;
                }
                let unit_from_object =
                    *mouths.from.placement.local_from_world() * self.instances.world_from_object[row];
                let unit = self.mesh_of(row).bounds().transformed(&unit_from_object);
                let is_own = self.geometry.paths[self.instances.geometry[row] as usize]
                    .strip_prefix(&*self.fields.paths[field])
                    .is_some_and(|rest| rest.starts_with('/'));
                let is_free = self.disc_of(row).is_none()
                    && self.clip_plane(row).is_none()
                    && halves.iter().all(|it| it.row != row);
                if unit.min.z < 0.0 && (is_traveller || is_within(&mouths.from, &unit) && !is_own) && is_free {
                    halves.push(Half { world: self.scene_id, row, exit_world, mouths });
                }
            }
        }
        halves
    }

    /// This world, with the halves that leave it cut and those that come into it added.
    fn split(&self, root: &Self, halves: &[Half]) -> Self {
        let (mut scene, mut added) = (self.clone(), SnapshotBuilder::default());
        let leaving = halves.iter().filter(|half| half.world == self.scene_id);
        scene.instances.clipped.extend(leaving.map(|half| (half.row, front_of(&half.mouths.from))));
        let mut next_row = self.instances.mesh.len();
        for &Half { world, row, mouths, .. } in halves.iter().filter(|half| half.exit_world == self.scene_id) {
            let (from, center) = (root.scene(world), mouths.from.center());
            let through = DAffine3::from_mat3_translation(mouths.turn(center), mouths.to.center())
                * DAffine3::from_translation(-center);
            let table = &from.instances;
            let Ok(placement) = Placement::new((through * table.world_from_object[row].as_daffine3()).as_affine3a())
            else {
                continue;
            };
            let mesh = added.mesh_id(from.mesh_of(row).clone());
            let materials = from.material_ids_of(row).iter().map(|id| from.materials[id.0 as usize].clone());
            let materials: Vec<_> = materials.map(|material| added.material_id(material)).collect();
            let (layers, shadows, tint) = (table.layers[row], table.shadows[row], table.tint[row]);
            let entity =
                Entity { path: from.geometry.paths[table.geometry[row] as usize].clone(), node: from.node_of(row) };
            added.add_instance(
                &entity,
                InstanceDesc { layers, shadows, tint, ..InstanceDesc::new(mesh, &materials, placement) },
            );
            scene.instances.clipped.push((next_row, front_of(&mouths.to)));
            next_row += 1;
        }
        scene.append(&added.finish(self.lighting.clone(), Vec3::ZERO));
        scene.derived.hash = Default::default();
        scene
    }
}

/// Whether a box of unit space stands in a mouth's opening. The wall round the mouth does not, and nor does a frame.
fn is_within(mouth: &Mouth, unit: &Aabb3) -> bool {
    let widest = unit.min.xy().abs().max(unit.max.xy().abs()).max_element();
    unit.max.z > 0.0 && widest <= 1.0 + OUTLINE_MARGIN && mouth.surrounds(unit.center().as_dvec3())
}

fn front_of(mouth: &Mouth) -> Vec4 {
    let Affine3A { matrix3, translation } = mouth.placement.world_from_local();
    let normal = matrix3.z_axis.normalize();
    normal.extend(-normal.dot(*translation))
}
