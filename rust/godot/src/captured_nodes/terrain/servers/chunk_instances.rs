//! A terrain's chunks on the rendering server. They are not nodes, since each new one would outdate the tree's listing.
//!
//! Chunks fit only the neighbours that they were chosen with. So a new choice is prepared on another thread, given to
//! the renderer a little in each frame, and then all of it is blended in together.

use std::collections::{HashMap, HashSet};
use std::task::Poll;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_terrain::{BlendedChunk, Chunk, select_chunks};
use glam::Vec3;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::mesh_worker::MeshRequest;
use super::{Appearance, material, meshes};
use crate::captured_nodes::terrain::frame_budget;
use crate::engine::convert::{transform, vector2i};

/// New ground that needs no more chunks than this is shown in its first frame. Larger ground starts as one chunk.
const MAX_CHUNKS_AT_ONCE: usize = 96;
/// A chunk's mesh, where the renderer keeps it in the same memory as the game.
const CHUNK_BYTES: usize = 320 << 10;

/// How a new choice of chunks is shown.
#[derive(Clone, Copy)]
pub enum Pace {
    AtOnce,
    /// Within the frame's budget. `blend_step` is the share of a blend that this frame does.
    Gradual {
        blend_step: f32,
        may_start_whole: bool,
    },
}

pub struct ChunkInstances {
    /// First, so that instances are freed before their materials.
    shown: HashMap<BlendedChunk, Option<Instance>>,
    scenario: Rid,
    appearance: Appearance,
    default_material: Gd<ShaderMaterial>,
    /// They match the appearance's heightfield. `None` for a chunk that is all holes.
    meshes: HashMap<BlendedChunk, Option<Gd<ArrayMesh>>>,
    next: Option<Change>,
    /// How much of the old surface the chunks that are being blended still show.
    blend_left: f32,
    /// The viewers and `lod_distance` of the latest choice.
    chosen_for: Option<(Vec<Vec3>, f32)>,
    /// The latest choice did not fit in memory.
    has_run_out: bool,
}

/// A choice that is being prepared or blended in.
struct Change {
    chunks: Vec<BlendedChunk>,
    /// What is drawn during the blend. Empty if there is none.
    between: Vec<BlendedChunk>,
    /// For their meshes, once those have been asked for.
    request: Option<MeshRequest>,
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
        let (meshes, shown, next, chosen_for) = Default::default();
        Self {
            scenario,
            appearance,
            default_material,
            meshes,
            shown,
            next,
            blend_left: 1.0,
            chosen_for,
            has_run_out: false,
        }
    }

    /// Follows a change of anything but the viewers. With `may_wait`, new shading along its edges comes a few frames
    /// later.
    pub fn set_appearance(&mut self, appearance: Appearance, may_wait: bool) {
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
            self.meshes.retain(|chunk, _| !changes.iter().any(|change| change.overlaps(&chunk.sources(heightfield))));
            self.next.iter_mut().flat_map(|next| &mut next.request).for_each(|it| it.outdated.extend(&changes));
            if may_wait && heightfield.position_changes_from(&old.heightfield).is_empty() {
                return;
            }
            let shown: Vec<BlendedChunk> = self.shown.keys().copied().collect();
            if heightfield.map.cells() == old.heightfield.map.cells()
                && self.missing(&shown) <= MAX_CHUNKS_AT_ONCE
                && self.check_memory(&shown).is_ok()
            {
                frame_budget::charge(|| self.show(&shown));
            } else {
                (self.meshes, self.shown, self.next) = Default::default();
            }
        }
    }

    /// Does one frame's part of following the viewers, or all of it. If the memory runs out it shows what it did
    /// before, and gives one error until it has caught up again.
    pub fn follow(&mut self, viewers: Vec<Vec3>, lod_distance: f32, pace: Pace) -> Result<(), OutOfMemory> {
        let choose = |appearance: &Appearance, viewers: &[Vec3]| {
            select_chunks(&appearance.heightfield, &appearance.pose, viewers, lod_distance)
        };
        let (request, is_at_once) = ((viewers, lod_distance), matches!(pace, Pace::AtOnce));
        let coarsest = |this: &Self| Vec::from_iter(choose(&this.appearance, &[]).into_iter().map(BlendedChunk::from));
        // A choice is always finished, or a camera that never stops would never get one.
        if (self.next.is_none() || is_at_once) && self.chosen_for.as_ref() != Some(&request) {
            let starts_coarse = self.shown.is_empty() && matches!(pace, Pace::Gradual { may_start_whole: false, .. });
            self.next = self.plan(&choose(&self.appearance, if starts_coarse { &[] } else { &request.0 }), pace);
            self.chosen_for = (!starts_coarse || self.next.is_none()).then_some(request);
        }
        let Some(mut change) = self.next.take() else { return Ok(()) };
        if let Err(error) = self.check_memory(&[&change.chunks[..], &change.between].concat()) {
            self.meshes.retain(|chunk, _| self.shown.contains_key(chunk));
            if self.shown.is_empty() && self.check_memory(&coarsest(self)).is_ok() {
                self.show(&coarsest(self));
            }
            return if std::mem::replace(&mut self.has_run_out, true) { Ok(()) } else { Err(error) };
        }
        if let Pace::Gradual { blend_step, may_start_whole } = pace {
            if self.shown.is_empty() && may_start_whole {
                if self.missing(&change.chunks) > MAX_CHUNKS_AT_ONCE {
                    // It is planned again from there in the next frame.
                    frame_budget::charge(|| self.show(&coarsest(self)));
                    self.chosen_for = None;
                    return Ok(());
                }
            } else if !self.advance(&mut change, blend_step) {
                self.next = Some(change);
                return Ok(());
            }
        }
        frame_budget::charge(|| {
            self.show(&change.chunks);
            self.meshes.retain(|chunk, _| self.shown.contains_key(chunk));
        });
        self.has_run_out = false;
        Ok(())
    }

    /// Whether it has work left, even if the viewers stay.
    pub fn is_busy(&self) -> bool {
        self.next.is_some() || self.chosen_for.is_none()
    }

    /// `None` if it shows that choice already.
    fn plan(&mut self, choice: &[Chunk], pace: Pace) -> Option<Change> {
        let chunks: Vec<BlendedChunk> = choice.iter().copied().map(BlendedChunk::from).collect();
        if chunks.len() == self.shown.len()
            && chunks.iter().all(|chunk| self.shown.contains_key(chunk) && self.meshes.contains_key(chunk))
        {
            return None;
        }
        let is_blended = matches!(pace, Pace::Gradual { blend_step, .. } if blend_step < 1.0);
        let before: Option<Vec<Chunk>> = self.shown.keys().map(|it| it.ends.is_none().then_some(it.chunk)).collect();
        let before = before.filter(|before| is_blended && !before.is_empty() && !choice.is_empty());
        let cells = self.appearance.heightfield.map.cells();
        self.blend_left = 1.0;
        Some(Change {
            chunks,
            request: None,
            between: before.map(|before| BlendedChunk::between(cells, &before, choice)).unwrap_or_default(),
        })
    }

    /// Prepares meshes, and then blends. Returns whether the new choice can be shown.
    fn advance(&mut self, change: &mut Change, blend_step: f32) -> bool {
        if !self.prepare(change) {
            return false;
        }
        if change.between.iter().all(|chunk| chunk.ends.is_none()) || self.blend_left == 0.0 {
            return frame_budget::has_time();
        }
        if self.blend_left < 1.0 || frame_budget::spend(|| self.show(&change.between)).is_some() {
            self.blend_left = (self.blend_left - blend_step).max(0.0);
            self.shown.iter().for_each(|(chunk, instance)| self.set_blend(chunk, instance.as_ref()));
        }
        false
    }

    /// Returns whether all its chunks have their meshes.
    fn prepare(&mut self, Change { chunks, between, request }: &mut Change) -> bool {
        let heightfield = &self.appearance.heightfield;
        let request = request.get_or_insert_with(|| {
            let missing: HashSet<_> =
                chunks.iter().chain(&*between).copied().filter(|it| !self.meshes.contains_key(it)).collect();
            self.meshes
                .extend(missing.iter().filter_map(|&chunk| Some((chunk, Some(meshes::find(heightfield, chunk)?)))));
            MeshRequest::new(
                heightfield.clone(),
                missing.into_iter().filter(|it| !self.meshes.contains_key(it)).collect(),
            )
        });
        loop {
            let upload = |(chunk, data): (_, Option<_>)| {
                self.meshes.entry(chunk).or_insert_with(|| data.map(|data| meshes::upload(heightfield, chunk, &data)));
            };
            match frame_budget::spend(|| request.poll(heightfield).map(|made| made.map(upload))) {
                Some(Poll::Ready(Some(()))) => {}
                Some(Poll::Ready(None)) => break,
                // A blend that has begun goes on.
                None if self.blend_left < 1.0 => break,
                _ => return false,
            }
        }
        // Those that an edit has outdated meanwhile.
        let mut all = chunks.iter().chain(&*between);
        all.all(|&chunk| self.meshes.contains_key(&chunk) || frame_budget::spend(|| self.mesh(chunk)).is_some())
    }

    /// What is drawn, finest first.
    pub fn describe(&self) -> Array<VarDictionary> {
        let mut shown: Vec<_> = self.shown.iter().filter_map(|(key, it)| Some((&key.chunk, it.as_ref()?))).collect();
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

    fn check_memory(&self, chunks: &[BlendedChunk]) -> Result<(), OutOfMemory> {
        memory::check_available(self.missing(chunks) * CHUNK_BYTES)
    }

    fn missing(&self, chunks: &[BlendedChunk]) -> usize {
        chunks.iter().filter(|chunk| !self.meshes.contains_key(chunk)).count()
    }

    fn mesh(&mut self, chunk: BlendedChunk) -> Option<Gd<ArrayMesh>> {
        self.meshes.entry(chunk).or_insert_with(|| meshes::mesh_of(&self.appearance.heightfield, chunk)).clone()
    }

    /// Shows these chunks and no others.
    fn show(&mut self, chunks: &[BlendedChunk]) {
        let wanted: HashSet<&BlendedChunk> = chunks.iter().collect();
        self.shown.retain(|chunk, _| wanted.contains(chunk));
        for &chunk in chunks {
            let mesh = self.mesh(chunk);
            if self.shown.get(&chunk).is_none_or(|shown| shown.as_ref().map(|shown| &shown.mesh) != mesh.as_ref()) {
                let instance = mesh.map(|mesh| {
                    let rid = RenderingServer::singleton().instance_create2(mesh.get_rid(), self.scenario);
                    self.configure_instance(rid);
                    Instance { rid, mesh }
                });
                self.set_blend(&chunk, instance.as_ref());
                self.shown.insert(chunk, instance);
            }
        }
    }

    fn set_blend(&self, chunk: &BlendedChunk, instance: Option<&Instance>) {
        if let Some(instance) = instance.filter(|_| chunk.ends.is_some()) {
            RenderingServer::singleton().instance_set_blend_shape_weight(instance.rid, 0, self.blend_left);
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
