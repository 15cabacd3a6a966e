//! Keeps the servers in step with the provider's ground, and tells scripts of its changes.

use std::sync::Arc;

use geodesic_blob::BlobId;
use glam::{UVec2, Vec2};
use godot::classes::{Engine, World3D};
use godot::prelude::*;

use super::script_overrides::Override;
use super::{TerrainProvider3D, navigation};
use crate::captured_nodes::terrain::servers::chunk_instances::Drawing;
use crate::captured_nodes::terrain::servers::collider::{Collider, Surface};
use crate::captured_nodes::terrain::servers::neighbours::Post;
use crate::captured_nodes::terrain::servers::{Look, viewers};
use crate::engine::convert::world_id;
use crate::engine::log;
use crate::engine::property::describe;
use crate::engine::wait_mode::Patience;
use crate::resources::heightmap::revision;

#[derive(Default)]
pub struct Presence {
    drawing: Option<Drawing>,
    pub collider: Option<Collider>,
    /// While it is visible.
    post: Option<Post>,
    /// Last, so that what is in it goes first.
    world: Option<Gd<World3D>>,
    was_building: bool,
    /// As of the last `terrain_changed`.
    announced: Content,
    warnings: PackedStringArray,
}

#[derive(Default, PartialEq)]
struct Content {
    heights: Option<(BlobId, (Vec2, f64))>,
    walkability: Option<(BlobId, UVec2)>,
}

impl Presence {
    pub fn is_in_world(&self) -> bool {
        self.world.is_some()
    }

    pub fn leave_world(&mut self) {
        revision::forget_all();
        (self.drawing, self.collider, self.post, self.world) = (None, None, None, None);
    }
}

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Whether a heightmap is being built off the main thread. A query would wait for it.
    #[func]
    fn is_building(&mut self) -> bool {
        self.ground().ok();
        self.feed.running().is_some()
    }

    /// Prepares and shows at once the chunks that the viewers need, as after a teleport.
    #[func(gd_self)]
    fn update_chunks(mut this: Gd<Self>) {
        Self::refresh(&this, Patience::Wait);
        this.bind_mut().draw(Patience::Wait);
        log::flush();
    }

    /// What is drawn. Each has a `mesh`, its `transform`, a `level` that is 0 for the finest, and a `region` of cells.
    #[func]
    fn get_chunks(&self) -> Array<VarDictionary> {
        self.presence.drawing.as_ref().map(Drawing::describe).unwrap_or_default()
    }

    /// What is wrong with its settings, as the editor shows it.
    #[func(gd_self)]
    fn get_warnings(mut this: Gd<Self>) -> PackedStringArray {
        this.bind_mut().ground().ok();
        log::flush();
        this.bind().warnings()
    }
}

impl TerrainProvider3D {
    /// Brings the ground, and the neighbours' view of it, up to date. Errors wait in the log's queue.
    pub fn refresh(this: &Gd<Self>, patience: Patience) {
        if patience == Patience::Wait {
            Self::awaited_ground(this).ok();
        }
        this.clone().bind_mut().update_world();
    }

    /// As of the last [`refresh`](Self::refresh). `None` while there is nothing to see.
    pub fn look(&self) -> Option<Look> {
        let post = self.presence.post.as_ref()?;
        let mut heightfield = post.ground().heightfield()?.clone();
        heightfield.border = post.border();
        let (material, layers, casts_shadows) = (self.material.clone(), self.layers, self.cast_shadows);
        let chosen = Some(self.color_range.to_tuple()).filter(|(lowest, highest)| lowest != highest);
        let in_world = chosen.or_else(|| heightfield.border.as_ref().and_then(|_| post.range_of_joined()));
        let color_range = match in_world {
            Some((lowest, highest)) => (post.ground().local_height(lowest), post.ground().local_height(highest)),
            None => heightfield.bounds().map(|(min, max)| (min.y, max.y))?,
        };
        Some(Look { heightfield, pose: *post.ground().pose(), material, color_range, layers, casts_shadows })
    }

    pub fn collides_on(&self, mask: u32) -> bool {
        self.collision_enabled && self.collision_layer & mask != 0
    }

    /// Its body on the physics server.
    pub fn collider(&self) -> Option<Rid> {
        self.presence.collider.as_ref().map(Collider::body)
    }

    pub(super) fn enter_world(&mut self) {
        navigation::install();
        self.presence.world = self.base().get_world_3d();
        self.update_world();
    }

    /// Does at once what cannot wait for the frame's end: physics may step, or another terrain look at this one.
    pub(super) fn update_world(&mut self) {
        let Some(world) = self.presence.world.clone().filter(|_| godot::sys::is_main_thread()) else { return };
        let (id, ground) = (self.base().instance_id(), self.ground().ok());

        let seen = ground.as_ref().filter(|ground| ground.heightfield().is_some() && self.base().is_visible_in_tree());
        if self.presence.post.as_ref().map(|post| Arc::as_ptr(post.ground())) != seen.map(Arc::as_ptr) {
            // The old one goes first, since both have the same key.
            self.presence.post = None;
            self.presence.post = seen.map(|ground| Post::new(id, world_id(&world), ground.clone()));
        }

        // A plane would be wrong for ground that is yet to be built, or that a script supplies.
        let is_flat = || self.heightmap.is_none() && self.descriptor.is_none() && !Override::Height.is_on(&self.base());
        match ground.filter(|ground| self.collision_enabled && (ground.heightfield().is_some() || is_flat())) {
            Some(ground) => {
                let surface = Surface::new(self.collision_layer, self.collision_mask, self.physics_material.as_ref());
                let collider = self.presence.collider.get_or_insert_with(|| Collider::new(id, &world));
                if let Err(error) = collider.update(&ground, surface) {
                    tracing::error!("{}: its collider cannot be made: {error}.", describe(&self.to_gd().upcast()));
                }
            }
            None => self.presence.collider = None,
        }
        self.watch_bodies_during_build();
    }

    pub(super) fn update_look(&mut self) {
        match (self.presence.drawing.as_ref().and_then(|_| self.look()), &mut self.presence.drawing) {
            (Some(look), Some(drawing)) => drawing.set_look(look),
            _ => self.presence.drawing = None,
        }
    }

    /// Unborrowed while it emits, since the handlers may do anything to the provider.
    pub(super) fn tick(mut this: Gd<Self>) {
        let mut terrain = this.bind_mut();
        terrain.update_world();
        terrain.draw(Patience::GoOn);
        let (progress, has_changed) = terrain.news();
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
        self.presence.was_building |= self.feed.running().is_some();
    }

    fn draw(&mut self, patience: Patience) {
        self.update_look();
        let Some(world) = self.presence.world.as_ref().filter(|_| self.presence.post.is_some()) else { return };
        let Some(viewers) = viewers::of(&self.to_gd().upcast(), &self.lod_viewers) else { return };
        if self.presence.drawing.is_none() {
            self.presence.drawing = self.look().map(|look| Drawing::new(world.get_scenario(), look));
        }
        if let Some(drawing) = &mut self.presence.drawing
            && let Err(error) = drawing.follow(viewers, self.lod_distance, patience)
        {
            tracing::error!("{}: it cannot be drawn in more detail: {error}.", describe(&self.to_gd().upcast()));
        }
    }

    /// The build's progress, and whether the content has changed, since the last frame.
    fn news(&mut self) -> (Option<f64>, bool) {
        if Engine::singleton().is_editor_hint() {
            let warnings = self.warnings();
            if std::mem::replace(&mut self.presence.warnings, warnings) != self.presence.warnings {
                self.base_mut().update_configuration_warnings();
            }
        }
        self.note_build();
        let progress = match self.feed.is_waiting() {
            true => self.feed.running().map(|job| job.fraction()),
            false => std::mem::take(&mut self.presence.was_building).then_some(1.0),
        };
        let content = Content {
            heights: self.feed.held.as_ref().map(|held| (held.heights.id(), self.scale())),
            walkability: self.walkability.as_ref().map(|grid| (grid.cells().id(), grid.size())),
        };
        (progress, std::mem::replace(&mut self.presence.announced, content) != self.presence.announced)
    }
}
