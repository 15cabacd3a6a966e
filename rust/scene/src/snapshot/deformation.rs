//! Gives each instance whose shader moves its vertices a mesh of those, unless it has one from an earlier frame.

use std::sync::{Arc, Mutex, PoisonError};

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::{Deformed, Mesh, Posed, Shape};
use geodesic_material::{VertexResults, VertexShader};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::SceneSnapshot;
use crate::tables::MeshId;

/// The most vertices that are moved for one frame of one world. Later instances keep their own.
const MOST_VERTICES: usize = 1 << 23;
/// The vertices that one thread takes at a time.
const RUN: usize = 4096;
/// A mesh is kept for this many frames after its last, since a world may have several cameras.
const KEPT_FRAMES: u32 = 3;

/// A mesh, unless it has no vertex left, and the frames since it was last used.
type Kept = (Option<Arc<Deformed>>, u32);

/// By the hash of all that each was made from.
#[derive(Default)]
pub struct Deformations(Mutex<FxHashMap<Digest, Kept>>);

/// Maps on the threads of the caller's pool, if it is in one.
fn map_all<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    match rayon::current_thread_index() {
        Some(_) if items.len() > 1 => items.into_par_iter().map(work).collect(),
        _ => items.into_iter().map(work).collect(),
    }
}

impl SceneSnapshot {
    pub(super) fn move_vertices(&mut self) {
        let _span = tracing::info_span!("move_vertices").entered();
        let materials = self.materials.iter().map(|it| it.shader_surface.as_deref()).collect();
        let shaders = map_all(materials, |surface| surface?.vertex_shader());
        let shaders_of = |row: usize| self.material_ids_of(row).iter().map(|id| shaders[id.0 as usize]);
        let is_moved = |&row: &usize| {
            self.instances.layers[row] != 0
                && self.mesh_of(row).at_rest().is_some()
                && shaders_of(row).any(|it| it.is_some())
        };
        let count = if shaders.iter().any(Option::is_some) { self.instances.mesh.len() } else { 0 };
        let keys = map_all((0..count).filter(is_moved).collect(), |row| {
            let mut digester = Digester::new("deformed mesh");
            digester.digest(Some(self.mesh_of(row).digest()));
            for shader in shaders_of(row) {
                shader.inspect(|it| it.hash_inputs(&self.shape_instance(row), &mut digester));
                digester.slice(&[shader.is_some()]);
            }
            (row, digester.finish())
        });

        // Each row that is the first with its key, and for each row the number of that key.
        let (mut firsts, mut numbers, mut vertices) = (Vec::new(), FxHashMap::<Digest, Option<usize>>::default(), 0);
        let number_of = |(row, key): (usize, Digest)| {
            let number = numbers.entry(key).or_insert_with(|| {
                vertices += self.mesh_of(row).at_rest().map_or(0, |it| it.positions.len());
                firsts.extend((vertices <= MOST_VERTICES).then_some((row, key)));
                (vertices <= MOST_VERTICES).then(|| firsts.len() - 1)
            });
            Some((row, (*number)?))
        };
        let rows: Vec<(usize, usize)> = keys.into_iter().filter_map(number_of).collect();
        let cache = || self.derived.deformations.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = std::mem::take(&mut *cache());
        let meshes = map_all(firsts, |(row, key)| match known.get(&key) {
            Some((mesh, _)) => (key, mesh.clone()),
            None => (key, self.deformed(row, shaders_of(row), key).map(Arc::new)),
        });
        let kept = known
            .into_iter()
            .filter(|(_, (_, age))| *age < KEPT_FRAMES)
            .map(|(key, (mesh, age))| (key, (mesh, age + 1)));
        cache().extend(kept.chain(meshes.iter().map(|(key, mesh)| (*key, (mesh.clone(), 0)))));
        self.replace_meshes(&rows, meshes.into_iter().map(|(_, mesh)| mesh));
    }

    /// Gives each row the mesh with its number.
    fn replace_meshes(&mut self, rows: &[(usize, usize)], meshes: impl Iterator<Item = Option<Arc<Deformed>>>) {
        let add = |mesh: Option<Arc<Deformed>>| {
            self.meshes.push(Shape::Deformed(mesh?));
            Some(self.meshes.len() - 1)
        };
        let (ids, table): (Vec<_>, _) = (meshes.map(add).collect(), &mut self.instances);
        for &(row, number) in rows {
            match ids[number] {
                Some(id) => {
                    table.mesh[row] = MeshId(id as u32);
                    table.world_bounds[row] = self.meshes[id].bounds().transformed(&table.world_from_object[row]);
                }
                None => table.layers[row] = 0,
            }
        }
        if !rows.is_empty() {
            self.derived.instance_tlas = Arc::default();
        }
    }

    /// There is a shader, or none, for each surface.
    fn deformed<'a>(
        &self,
        row: usize,
        shaders: impl Iterator<Item = Option<VertexShader<'a>>>,
        key: Digest,
    ) -> Option<Deformed> {
        let instance = self.shape_instance(row);
        let (rest, posed) = match instance.shape {
            Shape::Mesh(mesh) => (mesh.clone(), None),
            Shape::Posed(posed) => (posed.rest().clone(), Some(posed.clone())),
            _ => return None,
        };
        let mesh: &Mesh = posed.as_deref().map_or(&rest, Posed::mesh);
        let (mut positions, mut normals, mut varyings) = (mesh.positions.clone(), mesh.normals.clone(), Vec::new());
        for (surface, shader) in shaders.enumerate() {
            let range = mesh.vertices_of(surface);
            let mut numbers = vec![0.0; shader.map_or(0, |it| it.stride * range.len())];
            if let Some(shader) = shader {
                let (own, mut rest) = (range.start as usize..range.end as usize, &mut numbers[..]);
                let runs = positions[own.clone()].chunks_mut(RUN).zip(normals[own].chunks_mut(RUN)).map(
                    |(positions, normals)| {
                        let varyings = rest.split_off_mut(..positions.len() * shader.stride).unwrap_or_default();
                        VertexResults { positions, normals, varyings }
                    },
                );
                map_all(range.clone().step_by(RUN).zip(runs).collect(), |(start, results)| {
                    shader.run(&instance, mesh, (start, range.start), results);
                });
            }
            varyings.push(numbers);
        }
        Deformed::new((rest, posed), positions, normals, varyings, key)
    }
}
