//! Whether two snapshots hold the same.

use std::hash::{BuildHasher, Hash, Hasher};

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::Shape;
use geodesic_material::{Cull, Digestible, Lamp, Material, Sun};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::SceneSnapshot;

/// In radians.
const BILLBOARD_STEP: f32 = 0.0625;

impl SceneSnapshot {
    /// Whether every ray would end as it does in another capture, on the same node.
    pub fn traces_like(&self, other: &Self) -> bool {
        let is_alike = |(a, b): (&Self, &Self)| {
            let (ours, theirs) = (&a.instances, &b.instances);
            (&ours.world_from_object, &ours.mesh, &ours.layers)
                == (&theirs.world_from_object, &theirs.mesh, &theirs.layers)
                && (&ours.shadows, &ours.surface_materials) == (&theirs.shadows, &theirs.surface_materials)
                && (0..ours.mesh.len()).all(|instance| a.node_of(instance) == b.node_of(instance))
                && a.meshes.iter().map(Shape::digest).eq(b.meshes.iter().map(Shape::digest))
                && occlusion_keys(a).eq(occlusion_keys(b))
                && (a.time == b.time || !a.materials.iter().any(|it| it.is_animated() && it.may_change_rays()))
                && (&ours.tint, &ours.first_material) == (&theirs.tint, &theirs.first_material)
                && (&a.fields.rows, &a.wormholes) == (&b.fields.rows, &b.wormholes)
        };
        self.children.len() == other.children.len() && self.scenes().zip(other.scenes()).all(is_alike)
    }

    /// Whether a camera would see the same in another capture. It is far quicker than comparing hashes.
    pub fn looks_like(&self, other: &Self) -> bool {
        let is_alike = |(a, b): (&Self, &Self)| {
            (&a.suns, &a.lamps, &a.untraced, &a.instances.view_dependence)
                == (&b.suns, &b.lamps, &b.untraced, &b.instances.view_dependence)
                && (&a.material_digests, a.shown_time()) == (&b.material_digests, b.shown_time())
                && a.effects == b.effects
                && match (&a.intangibles, &b.intangibles) {
                    (Some(ours), Some(theirs)) => ours.looks_like(theirs),
                    (ours, theirs) => ours.is_none() && theirs.is_none(),
                }
                && a.lighting.digest() == b.lighting.digest()
        };
        self.traces_like(other) && self.scenes().zip(other.scenes()).all(is_alike)
    }

    /// For each instance, a quick hash of all that decides its look and its shadow. Its row is no part of that.
    pub fn instance_keys(&self) -> impl Iterator<Item = u64> {
        let meshes: Vec<u64> = self.meshes.iter().map(|mesh| mesh.digest().short()).collect();
        let material = |(material, digest): (&Material, &Digest)| {
            FxBuildHasher.hash_one((digest.short(), material.is_animated().then_some(self.time.to_bits())))
        };
        let materials: Vec<u64> = self.materials.iter().zip(&self.material_digests).map(material).collect();
        let table = &self.instances;
        (0..table.mesh.len()).map(move |row| {
            let mut hasher = FxHasher::default();
            (meshes[table.mesh[row].0 as usize], table.layers[row], table.shadows[row] as u8).hash(&mut hasher);
            let mut transform = &table.world_from_object[row];
            if let Ok(index) = table.turned.binary_search_by_key(&row, |(row, _)| *row) {
                // A billboard looks the same from all sides, until the camera rolls.
                hasher.write_i32((table.roll / BILLBOARD_STEP).round() as i32);
                transform = &table.turned[index].1;
            }
            let numbers = transform.to_cols_array().into_iter().chain(table.tint[row].to_array());
            numbers.chain([self.sorting_of(row).offset]).for_each(|number| hasher.write_u32(number.to_bits()));
            self.material_ids_of(row).iter().for_each(|id| hasher.write_u64(materials[id.0 as usize]));
            self.effects.baked_light_of(row).map(|light| light.digest_as("baked light").short()).hash(&mut hasher);
            hasher.finish()
        })
    }

    /// `None` if no material changes with it.
    fn shown_time(&self) -> Option<f32> {
        self.materials.iter().any(Material::is_animated).then_some(self.time)
    }

    /// The hash of the content, without node ids, automatic names or the curvature grid.
    pub fn hash(&self) -> Digest {
        *self.derived.hash.get_or_init(|| {
            let mut geometry: Vec<Digester> = self.geometry.paths.iter().map(|path| entity("geometry", path)).collect();
            for (digester, bounds) in geometry.iter_mut().zip(&self.geometry.world_bounds) {
                digester.floats(&bounds.min.to_array()).floats(&bounds.max.to_array());
            }
            let instances = &self.instances;
            for (instance, &row) in instances.geometry.iter().enumerate() {
                let digester = geometry[row as usize]
                    .digest(Some(self.mesh_of(instance).digest()))
                    .floats(&instances.world_from_object[instance].to_cols_array())
                    .floats(&instances.tint[instance].to_array())
                    .slice(&[instances.layers[instance], instances.shadows[instance] as u32]);
                if let Some(light) = self.effects.baked_light_of(instance) {
                    light.add_to(digester);
                }
                for id in self.material_ids_of(instance) {
                    digester.digest(Some(self.material_digests[id.0 as usize]));
                }
            }
            for (instance, view_dependence) in &instances.view_dependence {
                geometry[instances.geometry[*instance] as usize].floats(&view_dependence.numbers());
            }

            let mut parts: Vec<Digest> = geometry.iter().map(Digester::finish).collect();
            for (row, (path, field)) in self.fields.paths.iter().zip(&self.fields.rows).enumerate() {
                let mut digester = entity("field", path);
                field.hash_into(&mut digester);
                if let Some(wormhole) = self.wormhole_of(row) {
                    self.wormholes[wormhole].hash_into(&mut digester);
                }
                parts.push(digester.finish());
            }
            parts.extend(self.suns.iter().map(Sun::digest));
            parts.extend(self.lamps.iter().map(Lamp::digest));
            parts.extend(self.effects.digests());
            parts.extend(self.intangibles.iter().flat_map(|it| it.digests()));
            parts.extend(self.children.iter().map(|child| child.hash()));
            // Automatic names hold a counter, so the order that they give is no part of the content.
            parts.sort_unstable();
            let mut whole = Digester::new("snapshot 1");
            whole.digest(Some(self.lighting.digest())).slice(&[self.scene_id.0]);
            self.shown_time().inspect(|time| _ = whole.floats(&[*time]));
            parts.into_iter().fold(&mut whole, |whole, part| whole.digest(Some(part))).finish()
        })
    }
}

/// What decides whether each material stops a ray.
fn occlusion_keys(scene: &SceneSnapshot) -> impl Iterator<Item = (Cull, Option<&Digest>)> {
    let materials = scene.materials.iter().zip(&scene.material_digests);
    materials.map(|(material, digest)| (material.cull, material.may_change_rays().then_some(digest)))
}

fn entity(kind: &str, path: &str) -> Digester {
    let mut digester = Digester::new(kind);
    for name in path.split('/') {
        digester.slice(if name.starts_with('@') { b"@" } else { name.as_bytes() });
    }
    digester.slice::<u8>(&[]);
    digester
}
