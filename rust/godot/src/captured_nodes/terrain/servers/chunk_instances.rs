//! A terrain's chunks on the rendering server. They are not nodes, since each new one would outdate the tree's listing.
//!
//! Chunks fit only the neighbours that they were chosen with. So a new choice is prepared a little each frame, and then
//! shown all at once.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_terrain::{Chunk, select_chunks};
use glam::Vec3;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::{Appearance, material, meshes};
use crate::engine::convert::{transform, vector2i};
use crate::engine::wait_mode::WaitMode;

/// What a terrain may spend in a frame on preparing chunks.
const BUDGET: Duration = Duration::from_millis(3);
/// New ground that needs no more chunks than this is shown in its first frame. Larger ground starts as one chunk.
const MAX_CHUNKS_AT_ONCE: usize = 96;
/// A chunk's mesh, where the renderer keeps it in the same memory as the game.
const CHUNK_BYTES: usize = 320 << 10;

pub struct ChunkInstances {
    /// First, so that instances are freed before their materials.
    shown: HashMap<Chunk, Option<Instance>>,
    scenario: Rid,
    appearance: Appearance,
    default_material: Gd<ShaderMaterial>,
    /// They match the appearance's heightfield. `None` for a chunk that is all holes.
    meshes: HashMap<Chunk, Option<Gd<ArrayMesh>>>,
    /// The choice that is being prepared.
    next: Option<Vec<Chunk>>,
    /// The viewers and `lod_distance` of the latest choice.
    chosen_for: Option<(Vec<Vec3>, f32)>,
    /// The latest choice did not fit in memory.
    has_run_out: bool,
}

struct Instance {
    rid: Rid,
    mesh: Gd<ArrayMesh>,
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

impl ChunkInstances {
    pub fn new(scenario: Rid, appearance: Appearance) -> Self {
        let mut default_material = material::create();
        material::fit(&mut default_material, appearance.color_range);
        let (meshes, shown) = Default::default();
        Self { scenario, appearance, default_material, meshes, shown, next: None, chosen_for: None, has_run_out: false }
    }

    /// Follows a change of anything but the viewers.
    pub fn set_appearance(&mut self, appearance: Appearance) {
        if appearance == self.appearance {
            return;
        }
        let old = std::mem::replace(&mut self.appearance, appearance);
        let heightfield = &self.appearance.heightfield;
        self.chosen_for = None;
        material::fit(&mut self.default_material, self.appearance.color_range);
        if (Appearance { heightfield: heightfield.clone(), color_range: self.appearance.color_range, ..old.clone() })
            != self.appearance
        {
            self.shown.values().flatten().for_each(|instance| self.configure_instance(instance.rid));
        }
        if *heightfield != old.heightfield {
            let changes = heightfield.shading_changes_from(&old.heightfield);
            self.meshes.retain(|chunk, _| !changes.iter().any(|change| change.overlaps(&chunk.region(heightfield))));
            let shown: Vec<Chunk> = self.shown.keys().copied().collect();
            if heightfield.map.cells() == old.heightfield.map.cells()
                && self.missing(&shown) <= MAX_CHUNKS_AT_ONCE
                && self.check_memory(&shown).is_ok()
            {
                self.show(&shown);
            } else {
                (self.meshes, self.shown, self.next) = Default::default();
            }
        }
    }

    /// Does one frame's part of following the viewers, or all of it with [`WaitMode::Wait`]. If the memory runs out it
    /// shows what it did before, and gives one error until it has caught up again.
    pub fn follow(&mut self, viewers: Vec<Vec3>, lod_distance: f32, wait_mode: WaitMode) -> Result<(), OutOfMemory> {
        let request = (viewers, lod_distance);
        let choose = |appearance: &Appearance, viewers: &[Vec3]| {
            select_chunks(&appearance.heightfield, &appearance.pose, viewers, lod_distance)
        };
        // A choice is always finished, or a camera that never stops would never get one.
        if (self.next.is_none() || wait_mode == WaitMode::Wait) && self.chosen_for.as_ref() != Some(&request) {
            self.next = Some(choose(&self.appearance, &request.0));
            self.chosen_for = Some(request);
        }
        let Some(next) = self.next.take() else { return Ok(()) };
        if let Err(error) = self.check_memory(&next) {
            self.meshes.retain(|chunk, _| self.shown.contains_key(chunk));
            let coarsest = choose(&self.appearance, &[]);
            if self.shown.is_empty() && self.check_memory(&coarsest).is_ok() {
                self.show(&coarsest);
            }
            return if std::mem::replace(&mut self.has_run_out, true) { Ok(()) } else { Err(error) };
        }
        if wait_mode == WaitMode::NoWait && !(self.shown.is_empty() && self.missing(&next) <= MAX_CHUNKS_AT_ONCE) {
            if self.shown.is_empty() {
                self.show(&choose(&self.appearance, &[]));
            }
            let started = Instant::now();
            for &chunk in &next {
                if !self.meshes.contains_key(&chunk) && started.elapsed() > BUDGET {
                    self.next = Some(next);
                    return Ok(());
                }
                self.mesh(chunk);
            }
        }
        self.show(&next);
        self.meshes.retain(|chunk, _| self.shown.contains_key(chunk));
        self.has_run_out = false;
        Ok(())
    }

    /// What is drawn, finest first.
    pub fn describe(&self) -> Array<VarDictionary> {
        let mut shown: Vec<_> = self.shown.iter().filter_map(|(chunk, it)| Some((chunk, it.as_ref()?))).collect();
        shown.sort_by_key(|(chunk, _)| (chunk.level, chunk.square.y, chunk.square.x));
        let entry = |(chunk, instance): (&Chunk, &Instance)| {
            let region = chunk.region(&self.appearance.heightfield);
            vdict! {
                "mesh" => &instance.mesh,
                "transform" => transform(self.appearance.pose.world_from_local()),
                "level" => chunk.level,
                "region" => Rect2i::new(vector2i(region.first), vector2i(region.last - region.first)),
            }
        };
        shown.into_iter().map(entry).collect()
    }

    fn check_memory(&self, chunks: &[Chunk]) -> Result<(), OutOfMemory> {
        memory::check_available(self.missing(chunks) * CHUNK_BYTES)
    }

    fn missing(&self, chunks: &[Chunk]) -> usize {
        chunks.iter().filter(|chunk| !self.meshes.contains_key(chunk)).count()
    }

    fn mesh(&mut self, chunk: Chunk) -> Option<Gd<ArrayMesh>> {
        self.meshes.entry(chunk).or_insert_with(|| meshes::mesh_of(&self.appearance.heightfield, chunk)).clone()
    }

    /// Shows these chunks and no others.
    fn show(&mut self, chunks: &[Chunk]) {
        let wanted: HashSet<&Chunk> = chunks.iter().collect();
        self.shown.retain(|chunk, _| wanted.contains(chunk));
        for &chunk in chunks {
            let mesh = self.mesh(chunk);
            if self.shown.get(&chunk).is_none_or(|shown| shown.as_ref().map(|shown| &shown.mesh) != mesh.as_ref()) {
                let instance = mesh.map(|mesh| {
                    let rid = RenderingServer::singleton().instance_create2(mesh.get_rid(), self.scenario);
                    self.configure_instance(rid);
                    Instance { rid, mesh }
                });
                self.shown.insert(chunk, instance);
            }
        }
    }

    fn configure_instance(&self, instance: Rid) {
        let (mut server, appearance) = (RenderingServer::singleton(), &self.appearance);
        let material =
            appearance.material.as_ref().map_or_else(|| self.default_material.get_rid(), |own| own.get_rid());
        let shadows = if appearance.casts_shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
        server.instance_set_transform(instance, transform(appearance.pose.world_from_local()));
        server.instance_set_layer_mask(instance, appearance.layers);
        server.instance_geometry_set_material_override(instance, material);
        server.instance_geometry_set_cast_shadows_setting(instance, shadows);
    }
}
