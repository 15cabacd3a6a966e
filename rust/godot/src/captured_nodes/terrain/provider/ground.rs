//! From the provider's properties and transform to the ground that they describe.

use std::sync::Arc;

use geodesic_terrain::{CHANNELS, Ground, Heightfield, Pose, PoseError};
use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;

use super::{INTERPOLATIONS, TerrainProvider3D};
use crate::captured_nodes::terrain::ground_cache;
use crate::engine::convert::{affine, vec2};
use crate::resources::heightmap::revision::{self, RevisionWatch};

pub type GroundResult = Result<Arc<Ground>, PoseError>;

#[derive(Default)]
pub struct CachedGround {
    /// As the main thread last saw it: no other may ask the scene tree.
    transform: Transform3D,
    /// `None` once anything that it was made from has changed.
    ground: Option<GroundResult>,
}

impl TerrainProvider3D {
    /// The ground once any build is over. Errors wait in the log's queue.
    pub fn wait_for_ground(this: &Gd<Self>) -> GroundResult {
        let mut this = this.clone();
        loop {
            let mut terrain = this.bind_mut();
            let ground = terrain.ground();
            if !terrain.source.is_waiting() {
                return ground;
            }
            let job = terrain.source.running().cloned();
            drop(terrain);
            // The next pass of the loop takes its result.
            job.and_then(|job| job.wait().ok());
        }
    }

    /// The ground once any build is over, or `None` if it has a [`error`](Self::error).
    pub fn finished_ground(this: &Gd<Self>) -> Option<Arc<Ground>> {
        ground_cache::ground_of(this.instance_id_unchecked(), this.upcast_ref(), || Self::wait_for_ground(this).ok())
    }

    /// With the last good heights.
    pub(super) fn ground(&mut self) -> GroundResult {
        if self.descriptor_changes.as_mut().is_some_and(RevisionWatch::take)
            && (self.heightmap.is_none() || self.is_edit_outdated())
        {
            self.restart_source();
        }
        if self.source.poll() {
            revision::invalidate_terrains();
            self.cached.ground = None;
        }
        if godot::sys::is_main_thread() || !self.server_sync.is_in_world() {
            let transform = world_transform(&self.base());
            if std::mem::replace(&mut self.cached.transform, transform) != transform {
                self.cached.ground = None;
            }
        }
        match &self.cached.ground {
            Some(known) => known.clone(),
            None => self.cached.ground.insert(self.build_ground()).clone(),
        }
    }

    /// After `heightmap` or `descriptor` is set.
    pub(super) fn follow_source(&mut self) {
        self.restart_source();
        self.ground_changed();
    }

    pub(super) fn ground_changed(&mut self) {
        revision::invalidate_terrains();
        self.cached.ground = None;
        self.update_world();
    }

    /// The cell size and height scale in force.
    pub(super) fn scale(&self) -> (Vec2, f64) {
        if self.source.loaded.as_ref().is_some_and(|loaded| loaded.is_descriptor) {
            (Vec2::ZERO, 1.0)
        } else {
            (vec2(self.cell_size), self.height_scale)
        }
    }

    /// Why there was no ground when it was last asked for.
    pub fn error(&self) -> Option<PoseError> {
        self.cached.ground.as_ref()?.as_ref().err().copied()
    }

    pub(super) fn warnings(&self) -> PackedStringArray {
        let mut warnings = Vec::new();
        if let Some((data, descriptor)) = self.heightmap.as_ref().zip(self.descriptor.as_ref()) {
            match data.bind().unedited_recipe() {
                Some(edited) if Some(edited) == descriptor.bind().heights_id() => {}
                Some(_) => warnings.push(
                    "Its heightmap was sculpted from an earlier descriptor, and is still used. Clear heightmap to use the new descriptor."
                        .into(),
                ),
                None if self.edited_recipe.is_some() => {}
                None => warnings.push("Both heightmap and descriptor are set, and heightmap is used. Clear one of them.".into()),
            }
        }
        let mut tile_errors =
            self.heightmap.as_ref().map(|data| data.bind().edit_errors().to_vec()).unwrap_or_default();
        tile_errors.extend(
            self.layer_paint.iter().chain(&self.walkability_paint).flat_map(|paint| paint.bind().errors.clone()),
        );
        warnings.extend(tile_errors.iter().map(|error| format!("It is not whole: {error}.")));
        if self.texture_layers.len() > CHANNELS {
            warnings.push(format!("Only the first {CHANNELS} texture_layers are used."));
        }
        warnings.extend(self.source.error().map(|error| {
            format!("Its source gives no heights: {error}. Correct heightmap or descriptor, or clear it.")
        }));
        warnings.extend(
            self.error()
                .map(|error| format!("It has no ground: {error}. Correct its transform, cell_size or height_scale.")),
        );
        if Pose::new(affine(world_transform(&self.base()))).is_ok_and(|pose| pose.is_tilted()) {
            warnings.push("Its tilt is ignored. Rotate it only about Y.".into());
        }
        warnings.iter().map(GString::from).collect()
    }

    /// Whether `heightmap` is an edit of other heights than the descriptor now gives. In the editor an edit is the
    /// designer's work, and stays.
    fn is_edit_outdated(&self) -> bool {
        self.edited_recipe.filter(|_| !Engine::singleton().is_editor_hint()).is_some_and(|edited| {
            self.descriptor
                .as_ref()
                .and_then(|descriptor| descriptor.bind().heights_id())
                .is_some_and(|id| id != edited)
        })
    }

    fn restart_source(&mut self) {
        if self.is_edit_outdated() {
            (self.heightmap, self.edited_recipe) = (None, None);
        }
        self.source.follow(self.heightmap.as_ref(), self.descriptor.as_ref());
        self.note_build();
    }

    fn build_ground(&self) -> GroundResult {
        let pose = Pose::new(affine(self.cached.transform))?;
        let (cell_size, height_scale) = self.scale();
        let cell_size_or = |own: Vec2| Vec2::select(cell_size.cmpeq(Vec2::ZERO), own, cell_size);
        let heightfield = self.source.loaded.as_ref().map(|loaded| Heightfield {
            map: loaded.heights.clone(),
            cell_size: cell_size_or(loaded.heights.cell_size()),
            height_scale: height_scale as f32 * pose.height_factor(),
            border: None,
        });
        heightfield.iter().try_for_each(|heightfield| pose.check(heightfield))?;
        let interpolation = INTERPOLATIONS[self.interpolation as usize];
        Ok(Arc::new(Ground::new(pose, heightfield, interpolation, self.painted_walkability(), cell_size_or(Vec2::ONE))))
    }
}

/// Outside the tree Godot has no global transform, and the parents' are put together instead.
fn world_transform(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent =
        node.get_parent().and_then(|parent| parent.try_cast::<Node3D>().ok()).filter(|_| !node.is_set_as_top_level());
    parent.map_or_else(|| node.get_transform(), |parent| world_transform(&parent) * node.get_transform())
}
