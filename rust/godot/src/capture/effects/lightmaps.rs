//! The lightmaps and light probes of LightmapGI nodes.

use std::rc::Rc;
use std::sync::Arc;

use geodesic_capture::bakes::LightProbes;
use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::{Aabb3, PlacementError, finite};
use geodesic_material::{BakedLight, BakedSource, LightmapPatch, Texture};
use geodesic_scene::{NodeId, SceneSnapshot};
use glam::Vec3;
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::{GeometryInstance3D, LightmapGi, LightmapGiData};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::capture::geometry::SceneWriter;
use crate::capture::textures::{layers_of, read_image};
use crate::engine::convert::{as_vec3s, field, rgba, vec2, vec3};
use crate::engine::enums::read_enum;
use crate::engine::watch::ResourceCache;

#[derive(Default)]
pub struct Lightmaps {
    /// With a hash of its textures and users, which change with no signal.
    bakes: ResourceCache<(u32, Rc<Bake>)>,
}

struct Bake {
    /// The path of each node that has a patch, and for a GridMap the number of one of its meshes.
    users: Option<Vec<(NodePath, Option<usize>, LightmapPatch)>>,
    probes: Option<LightProbes>,
    gain: f32,
}

impl Lightmaps {
    /// Gives its light to those of a scene's instances that it has a patch for, and to dynamic ones among its probes.
    pub fn read(
        &mut self,
        writer: &mut SceneWriter,
        node: &Gd<LightmapGi>,
        scene: &SceneSnapshot,
        lights: &mut Vec<Option<Arc<BakedLight>>>,
    ) -> Result<(), PlacementError> {
        let (placement, Some(data)) = (writer.placement(&node.clone().upcast())?, node.get_light_data()) else {
            return Ok(());
        };
        let hash = varray![&data.get("lightmap_textures"), data.get_user_count()].hash_u32();
        let (_, bake) = self.bakes.get_if(&data, |(known, _)| *known == hash, || (hash, Rc::new(Bake::read(&data))));
        if bake.users.is_none() {
            writer.context.omissions.note_unreadable("the lightmaps", &data, node);
        }
        if node.get("shadowmask_mode").booleanize() {
            writer.context.omissions.note_ignored("shadowmask_mode", node);
        }
        let rotation = placement.unit_axes().transpose();
        let light = |source| Arc::new(BakedLight { source, rotation, gain: bake.gain });
        let find = |(path, part, patch): &(NodePath, Option<usize>, LightmapPatch)| {
            let user = NodeId(node.get_node_or_null(path)?.instance_id().to_i64());
            Some(((user, *part), light(BakedSource::Lightmap(patch.clone()))))
        };
        let patches: FxHashMap<_, _> = bake.users.iter().flatten().filter_map(find).collect();
        lights.resize(scene.instances.mesh.len(), None);
        let mut first = 0;
        for rows in scene.instances.geometry.chunk_by(|a, b| a == b) {
            let (user, own) = (scene.node_of(first), &mut lights[first..first + rows.len()]);
            let mut whole = patches.get(&(user, None)).cloned();
            if whole.is_none() && own[0].is_none() && is_dynamic(user) {
                let middle = placement
                    .local_from_world()
                    .transform_point3(scene.geometry.world_bounds[rows[0] as usize].center());
                whole =
                    bake.probes.as_ref().and_then(|probes| probes.at(middle)).map(|it| light(BakedSource::Probes(it)));
                if bake.probes.is_none() {
                    writer.context.omissions.note_unreadable("the light probes", &data, node);
                }
            }
            for (part, slot) in own.iter_mut().enumerate() {
                *slot = whole.as_ref().or_else(|| patches.get(&(user, Some(part)))).cloned().or(slot.take());
            }
            first += rows.len();
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.bakes.forget_freed();
    }
}

fn is_dynamic(node: NodeId) -> bool {
    let node = InstanceId::try_from_i64(node.0).and_then(|id| Gd::<GeometryInstance3D>::try_from_instance_id(id).ok());
    node.is_some_and(|node| read_enum(&node, "gi_mode", || node.get_gi_mode()) == GiMode::DYNAMIC)
}

impl Bake {
    fn read(data: &Gd<LightmapGiData>) -> Self {
        let probe_data = data.get("probe_data").try_to::<VarDictionary>().unwrap_or_default();
        let exposure = field(&probe_data, "baked_exposure").filter(|it: &f32| *it > 0.0).unwrap_or(1.0);
        Self { users: users(data), probes: probes(&probe_data), gain: finite(exposure.recip()) }
    }
}

fn users(data: &Gd<LightmapGiData>) -> Option<Vec<(NodePath, Option<usize>, LightmapPatch)>> {
    let mut layers: Vec<Arc<Texture>> = Vec::new();
    for texture in data.get("lightmap_textures").try_to::<AnyArray>().ok()?.iter_shared() {
        for image in layers_of(&texture.try_to().ok()?)? {
            layers.push(Arc::new(read_image(&image, TexelMeaning::Data).ok()?));
        }
    }
    let (fields, is_directional) = (
        Vec::from_iter(data.get("user_data").try_to::<VarArray>().ok()?.iter_shared()),
        data.is_using_spherical_harmonics(),
    );
    let user = |[path, rect, slice, part]: &[Variant; 4]| {
        let (rect, count) = (rect.try_to::<Rect2>().ok()?, if is_directional { 4 } else { 1 });
        let (texture, slopes) = layers.chunks_exact(count).nth(slice.try_to::<u32>().ok()? as usize)?.split_first()?;
        let (scale, offset) = (vec2(rect.size).map(finite), vec2(rect.position).map(finite));
        let patch = LightmapPatch { texture: texture.clone(), slopes: slopes.to_vec().try_into().ok(), scale, offset };
        Some((path.try_to().ok()?, part.try_to::<u32>().ok().map(|part| part as usize), patch))
    };
    fields.as_chunks().0.iter().map(user).collect()
}

fn probes(data: &VarDictionary) -> Option<LightProbes> {
    let (bounds, points): (Aabb, PackedVector3Array) = (field(data, "bounds")?, field(data, "points")?);
    let (tetrahedra, tree): (PackedInt32Array, PackedInt32Array) = (field(data, "tetrahedra")?, field(data, "bsp")?);
    let colors: PackedColorArray = field(data, "sh")?;
    (!points.is_empty()).then(|| LightProbes {
        bounds: Aabb3::from_segment(vec3(bounds.position), vec3(bounds.end())),
        points: as_vec3s(points.as_slice()).to_vec(),
        harmonics: colors
            .as_slice()
            .as_chunks()
            .0
            .iter()
            .map(|terms| -> [Vec3; 9] { terms.map(|it| rgba(it).truncate()) })
            .collect(),
        tetrahedra: tetrahedra.as_slice().as_chunks().0.to_vec(),
        tree: tree.as_slice().as_chunks().0.to_vec(),
    })
}
