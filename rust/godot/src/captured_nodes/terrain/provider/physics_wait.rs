//! Makes physics wait for a terrain that is still being built, but only once a body would fall through it.

use geodesic_geometry::Aabb3;
use glam::{Vec2, Vec3};
use godot::classes::Engine;
use godot::prelude::*;

use super::TerrainProvider3D;
use crate::captured_nodes::terrain::servers::bodies::{self, Body, FAR};
use crate::captured_nodes::terrain::servers::collider::Collider;
use crate::engine::convert::{affine, vec2};
use crate::engine::log;
use crate::engine::wait_mode::WaitMode;

/// More than a body moves in one step, in metres.
const MARGIN: f32 = 10.0;

impl TerrainProvider3D {
    /// Starts to look for such bodies, before and after the scripts of every physics frame, until the build is over.
    pub(super) fn watch_bodies_during_build(&mut self) {
        if !self.is_collider_late() || Engine::singleton().is_editor_hint() || self.is_watching_bodies {
            return;
        }
        self.is_watching_bodies = true;
        let id = self.base().instance_id();
        if Engine::singleton().is_in_physics_frame() {
            bodies::before_next_step(move || Self::wait_if_needed(id));
        }
        bodies::at_next_physics_frame(move || {
            Self::wait_if_needed(id);
            if let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) {
                let mut terrain = this.bind_mut();
                terrain.is_watching_bodies = false;
                terrain.watch_bodies_during_build();
            }
        });
    }

    fn is_collider_late(&self) -> bool {
        self.collision_enabled && self.server_sync.is_in_world() && self.source.is_waiting()
    }

    fn wait_if_needed(id: InstanceId) {
        let Ok(this) = Gd::<Self>::try_from_instance_id(id) else { return };
        Self::refresh(&this, WaitMode::NoWait);
        let is_needed = this.bind().has_unsupported_body().unwrap_or(false);
        if is_needed {
            Self::refresh(&this, WaitMode::Wait);
        }
        log::flush();
    }

    /// Whether a body is over or under the coming ground, with no old ground below it.
    fn has_unsupported_body(&self) -> Option<bool> {
        let (cells, own_cell_size) = self.source.footprint().filter(|_| self.is_collider_late())?;
        let chosen = if self.heightmap.is_some() { vec2(self.cell_size) } else { Vec2::ZERO };
        let half = cells.as_vec2() * Vec2::select(chosen.cmpeq(Vec2::ZERO), own_cell_size, chosen) * 0.5;
        let corner = Vec3::new(half.x, 0.0, half.y);
        let plan = Aabb3 { min: -corner, max: corner }.transformed(&affine(self.base().get_global_transform()));
        let reach = Vec3::new(MARGIN, FAR, MARGIN);
        let bounds =
            Some(Aabb3 { min: plan.min - reach, max: plan.max + reach }).filter(|it| (it.max - it.min).is_finite())?;

        let old = self.server_sync.collider.as_ref().and_then(Collider::ground);
        let bodies =
            Body::all_within(&self.base().get_world_3d()?, bounds, self.collision_layer, &self.collider_bodies());
        Some(bodies.iter().any(|body| old.is_none_or(|old| body.height_below(old).is_none())))
    }
}
