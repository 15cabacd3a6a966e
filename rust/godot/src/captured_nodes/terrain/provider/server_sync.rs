//! Keeps the servers up to date with the provider's ground, and tells scripts of its changes.

use std::sync::Arc;

use geodesic_blob::memory::OutOfMemory;
use geodesic_terrain::{Border, State};
use godot::classes::{Engine, World3D};
use godot::prelude::*;

use super::script_overrides::Override;
use super::streamed::{SharedViewers, Streamed};
use super::{TerrainProvider3D, navigation};
use crate::captured_nodes::terrain::frame_budget;
use crate::captured_nodes::terrain::servers::chunk_instances::{ChunkInstances, Pace};
use crate::captured_nodes::terrain::servers::collider::Collider;
use crate::captured_nodes::terrain::servers::layer_material::LayerMaterial;
use crate::captured_nodes::terrain::servers::near_bodies::{self, BodyPlace};
use crate::captured_nodes::terrain::servers::neighbours::NeighbourEntry;
use crate::captured_nodes::terrain::servers::static_bodies::BodySettings;
use crate::captured_nodes::terrain::servers::{Appearance, viewers};
use crate::engine::convert::world_id;
use crate::engine::describe::describe;
use crate::engine::display::has_display;
use crate::engine::log;
use crate::engine::wait_mode::WaitMode;
use crate::resources::heightmap::revision;

/// A frame moves a blend on by at least this much, so that slow motion does not hold up the next choice of chunks.
const MIN_BLEND_SECONDS: f32 = 1.0 / 500.0;

#[derive(Default)]
pub struct ServerSync {
    chunk_instances: Option<ChunkInstances>,
    /// While it has texture layers and no other material.
    layer_material: Option<LayerMaterial>,
    pub collider: Option<Collider>,
    /// While it is visible.
    neighbour_entry: Option<NeighbourEntry>,
    /// Last, so that what is in it goes first.
    world: Option<Gd<World3D>>,
    was_building: bool,
    /// As of the last `terrain_changed`.
    last_emitted: Option<State>,
    warnings: PackedStringArray,
    streamed: Option<Streamed>,
}

impl ServerSync {
    pub fn is_in_world(&self) -> bool {
        self.world.is_some()
    }

    pub fn leave_world(&mut self) {
        revision::invalidate_terrains();
        (self.chunk_instances, self.collider, self.neighbour_entry, self.world) = (None, None, None, None);
    }
}

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Whether a heightmap is being built off the main thread. A query would wait for it.
    #[func]
    fn is_building(&mut self) -> bool {
        self.ground().ok();
        self.source.running().is_some()
    }

    /// Builds and shows at once the chunks that the viewers need. Call it after a teleport.
    #[func(gd_self)]
    pub fn update_chunks(mut this: Gd<Self>) {
        Self::refresh(&this, WaitMode::Wait);
        this.bind_mut().draw(WaitMode::Wait);
        log::flush();
    }

    /// Returns the chunks that are drawn. Each has a `mesh`, its `transform`, a `level` that is 0 for the most detail,
    /// and a `region` of cells.
    #[func]
    fn get_chunks(&self) -> Array<VarDictionary> {
        self.server_sync.chunk_instances.as_ref().map(ChunkInstances::describe).unwrap_or_default()
    }

    /// Returns the number of shapes that it has on the physics server.
    #[func]
    fn get_collision_shape_count(&self) -> i64 {
        self.server_sync.collider.as_ref().map_or(0, Collider::shape_count) as i64
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func(gd_self)]
    fn get_warnings(mut this: Gd<Self>) -> PackedStringArray {
        this.bind_mut().ground().ok();
        log::flush();
        this.bind().warnings()
    }
}

impl TerrainProvider3D {
    /// Brings the ground, and the neighbours' view of it, up to date. Errors wait in the log's queue.
    pub fn refresh(this: &Gd<Self>, wait_mode: WaitMode) {
        if wait_mode == WaitMode::Wait {
            Self::wait_for_ground(this).ok();
        }
        let mut this = this.clone();
        let mut terrain = this.bind_mut();
        terrain.update_world();
        terrain.update_layers();
    }

    /// Makes it a streamer's region, which is seen from there.
    pub fn stream_for(&mut self, viewers: SharedViewers) {
        self.server_sync.streamed = Some(Streamed::new(viewers));
    }

    /// What [`appearance`](Self::appearance) has as its material, if that is made of texture layers.
    pub fn layer_material(&self) -> Option<&LayerMaterial> {
        self.server_sync.layer_material.as_ref().filter(|_| self.material.is_none())
    }

    /// As of the last [`refresh`](Self::refresh). `None` while there is nothing to see.
    pub fn appearance(&self) -> Option<Appearance> {
        self.appearance_with(self.server_sync.neighbour_entry.as_ref()?.border())
    }

    /// What Godot's renderer gets.
    fn drawn_appearance(&self) -> Option<Appearance> {
        self.server_sync
            .streamed
            .as_ref()
            .map_or_else(|| self.appearance(), |it| self.appearance_with(it.border.clone()))
    }

    fn appearance_with(&self, border: Option<Arc<Border>>) -> Option<Appearance> {
        let neighbour_entry = self.server_sync.neighbour_entry.as_ref()?;
        let mut heightfield = neighbour_entry.ground().heightfield()?.clone();
        heightfield.border = border;
        let material = self.material.clone().or_else(|| Some(self.layer_material()?.material.clone().upcast()));
        let (layers, casts_shadows) = (self.layers, self.cast_shadows);
        let chosen = Some(self.color_range.to_tuple()).filter(|(lowest, highest)| lowest != highest);
        let in_world = chosen.or_else(|| heightfield.border.as_ref().and_then(|_| neighbour_entry.range_of_joined()));
        let color_range = match in_world {
            Some((lowest, highest)) => {
                (neighbour_entry.ground().local_height(lowest), neighbour_entry.ground().local_height(highest))
            }
            None => heightfield.bounds().map(|(min, max)| (min.y, max.y))?,
        };
        Some(Appearance {
            heightfield,
            pose: *neighbour_entry.ground().pose(),
            material,
            color_range,
            layers,
            casts_shadows,
        })
    }

    pub fn collides_on(&self, mask: u32) -> bool {
        self.collision_enabled && self.collision_layer & mask != 0
    }

    /// Those on the physics server.
    pub fn collider_bodies(&self) -> Vec<Rid> {
        self.server_sync.collider.as_ref().map(Collider::bodies).unwrap_or_default()
    }

    pub(super) fn enter_world(&mut self) {
        navigation::install();
        self.server_sync.world = self.base().get_world_3d();
        self.update_world();
    }

    /// Does at once what cannot wait for the frame's end: physics may step, or another terrain look at this one.
    pub(super) fn update_world(&mut self) {
        let Some(world) = self.server_sync.world.clone().filter(|_| godot::sys::is_main_thread()) else { return };
        let (id, ground) = (self.base().instance_id(), self.ground().ok());

        let seen = ground.as_ref().filter(|ground| ground.heightfield().is_some() && self.base().is_visible_in_tree());
        if self.server_sync.neighbour_entry.as_ref().map(|neighbour_entry| Arc::as_ptr(neighbour_entry.ground()))
            != seen.map(Arc::as_ptr)
        {
            // The old one goes first, since both have the same key.
            self.server_sync.neighbour_entry = None;
            self.server_sync.neighbour_entry =
                seen.map(|ground| NeighbourEntry::new(id, world_id(&world), ground.clone()));
        }

        // A plane would be wrong for ground that is yet to be built, or that a script supplies.
        let is_flat = || self.heightmap.is_none() && self.descriptor.is_none() && !Override::Height.is_on(&self.base());
        match ground.filter(|ground| self.collision_enabled && (ground.heightfield().is_some() || is_flat())) {
            Some(ground) => {
                let settings =
                    BodySettings::new(self.collision_layer, self.collision_mask, self.physics_material.as_ref());
                let is_whole = self.collision_distance == 0.0;
                self.server_sync.collider.take_if(|collider| collider.is_whole() != is_whole);
                let collider = self.server_sync.collider.get_or_insert_with(|| Collider::new(id, &world, is_whole));
                let is_new = collider.ground().is_none_or(|old| !std::ptr::eq(old, &*ground));
                let result = collider.update(&ground, settings);
                if is_new && collider.is_bare() {
                    // A streamer tells only the regions that bodies are near.
                    if self.server_sync.streamed.is_none() {
                        near_bodies::watch(id, |node, bodies| node.cast::<Self>().bind_mut().follow_bodies(bodies));
                    }
                    self.follow_bodies(&near_bodies::places());
                }
                self.report_collider(result);
            }
            None => self.server_sync.collider = None,
        }
        self.watch_bodies_during_build();
    }

    /// Returns whether it has a collider that is not whole.
    pub fn follow_bodies(&mut self, bodies: &[BodyPlace]) -> bool {
        let Some(collider) = self.server_sync.collider.as_mut().filter(|collider| !collider.is_whole()) else {
            return false;
        };
        let result = collider.follow_bodies(bodies, self.collision_distance);
        self.report_collider(result);
        true
    }

    fn report_collider(&self, result: Result<(), OutOfMemory>) {
        if let Err(error) = result {
            tracing::error!("{}: its collider cannot be made: {error}.", describe(&self.to_gd().upcast()));
        }
    }

    fn update_layers(&mut self) {
        if self.texture_layers.is_empty() || self.material.is_some() || self.server_sync.neighbour_entry.is_none() {
            self.server_sync.layer_material = None;
        } else {
            let paint = self.cover().paint;
            self.server_sync
                .layer_material
                .get_or_insert_with(LayerMaterial::new)
                .follow(&self.layer_stack, paint.as_ref());
        }
    }

    pub(super) fn update_appearance(&mut self) {
        match (
            self.server_sync.chunk_instances.as_ref().and_then(|_| self.drawn_appearance()),
            &mut self.server_sync.chunk_instances,
        ) {
            (Some(appearance), Some(chunk_instances)) => {
                chunk_instances.set_appearance(appearance, self.server_sync.streamed.is_some())
            }
            _ => self.server_sync.chunk_instances = None,
        }
    }

    /// Unborrowed while it emits, since the handlers may do anything to the provider.
    pub(super) fn tick(mut this: Gd<Self>) {
        let mut terrain = this.bind_mut();
        if terrain.can_rest() {
            return;
        }
        terrain.update_world();
        terrain.draw(WaitMode::NoWait);
        let (progress, has_changed) = terrain.poll_changes();
        drop(terrain);
        log::flush();
        if let Some(fraction) = progress.filter(|_| this.is_instance_valid()) {
            this.signals().build_progress().emit(fraction);
        }
        if has_changed && this.is_instance_valid() {
            this.signals().terrain_changed().emit();
        }
    }

    /// Notes a build that may be over by the next frame, so that its end is still reported.
    pub(super) fn note_build(&mut self) {
        self.server_sync.was_building |= self.source.running().is_some();
    }

    /// Whether it is a streamer's region that has nothing to do in this frame.
    fn can_rest(&mut self) -> bool {
        let ServerSync { streamed: Some(streamed), neighbour_entry: Some(entry), chunk_instances, .. } =
            &mut self.server_sync
        else {
            return false;
        };
        let is_busy = self.source.is_waiting() || chunk_instances.as_ref().is_some_and(ChunkInstances::is_busy);
        !streamed.is_due(entry.ground(), self.layer_paint.as_ref().map(Gd::instance_id_unchecked), is_busy)
    }

    fn draw(&mut self, wait_mode: WaitMode) {
        self.update_layers();
        if let ServerSync { streamed: Some(streamed), neighbour_entry: Some(entry), .. } = &mut self.server_sync {
            frame_budget::spend_or_wait(wait_mode, || streamed.border = entry.border());
        }
        self.update_appearance();
        let Some(world) = self.server_sync.world.clone().filter(|_| self.server_sync.neighbour_entry.is_some()) else {
            return;
        };
        let own_viewers = || viewers::of(&self.to_gd().upcast(), &self.lod_viewers);
        let Some(viewers) = self.server_sync.streamed.as_ref().map_or_else(own_viewers, Streamed::viewers) else {
            return;
        };
        if let Some(material) = self.server_sync.layer_material.as_mut().filter(|_| has_display()) {
            frame_budget::charge(|| material.upload());
        }
        // A blend also ends while the game's time stands still.
        let seconds = Some(self.base().get_process_delta_time() as f32).filter(|&it| it > 0.0).unwrap_or(1.0 / 60.0);
        let pace = match wait_mode {
            WaitMode::Wait => Pace::AtOnce,
            WaitMode::NoWait => Pace::Gradual {
                blend_step: seconds.max(MIN_BLEND_SECONDS) / self.lod_blend_time,
                may_start_whole: self.server_sync.streamed.is_none(),
            },
        };
        if self.server_sync.chunk_instances.is_none() {
            self.server_sync.chunk_instances =
                self.drawn_appearance().map(|appearance| ChunkInstances::new(world.get_scenario(), appearance));
        }
        if let Some(chunk_instances) = &mut self.server_sync.chunk_instances
            && let Err(error) = chunk_instances.follow(viewers, self.lod_distance, pace)
        {
            tracing::error!("{}: it cannot be drawn in more detail: {error}.", describe(&self.to_gd().upcast()));
        }
    }

    /// The build's progress, and whether the content has changed, since the last frame.
    fn poll_changes(&mut self) -> (Option<f64>, bool) {
        if Engine::singleton().is_editor_hint() {
            let warnings = self.warnings();
            if std::mem::replace(&mut self.server_sync.warnings, warnings) != self.server_sync.warnings {
                self.base_mut().update_configuration_warnings();
            }
        }
        self.note_build();
        let progress = match self.source.is_waiting() {
            true => self.source.running().map(|job| job.fraction()),
            false => std::mem::take(&mut self.server_sync.was_building).then_some(1.0),
        };
        let state = State { is_from_descriptor: false, ..self.state() };
        let has_content = state.heightmap.is_some() || state.walkability.is_some() || state.paint != Some([None; 2]);
        let content = has_content.then_some(state);
        (progress, std::mem::replace(&mut self.server_sync.last_emitted, content) != self.server_sync.last_emitted)
    }
}
