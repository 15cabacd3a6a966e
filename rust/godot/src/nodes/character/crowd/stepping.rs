//! A crowd's step.

use geodesic_character::StepContext;
use geodesic_collision::BodyKey;
use geodesic_pool::{Pool, WorkerThreads, guard};
use godot::prelude::*;

use super::CharacterCrowd3D;
use crate::engine::property::{describe, reported};
use crate::nodes::character::Fault;
use crate::nodes::character::collision_scene::Scripts;
use crate::nodes::character::server_sync::IN_MID_STEP;

#[godot_api(secondary)]
impl CharacterCrowd3D {
    /// Moves every member by one tick, of 0 to 1 s. It may be called many times in a frame.
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f64) {
        let result = Self::advance(this.clone(), delta);
        reported(&this, "step", result);
    }

    /// Reads the world's colliders again now. Most changes are otherwise seen by the next physics frame.
    #[func(gd_self)]
    fn refresh_world(mut this: Gd<Self>) {
        let node = this.clone().upcast::<Node3D>();
        let mask = this.bind().shared_settings.collision_mask;
        let level = this.bind_mut().presence.level(&node);
        let result = level.and_then(|level| level.open().map(|mut level| level.refresh(mask)));
        reported(&this, "refresh_world", result);
    }
}

impl CharacterCrowd3D {
    fn advance(mut this: Gd<Self>, delta: f64) -> Result<(), Fault> {
        let node = this.clone().upcast::<Node3D>();
        let mut bound = this.bind_mut();
        let (tick, shared) = (StepContext::new(&bound.shared_settings, delta)?, bound.presence.level(&node)?);
        let mut level = shared.open()?;
        if let Some(mismatch) = bound.mismatch().filter(|_| !std::mem::replace(&mut bound.has_warned, true)) {
            tracing::warn!("{}: {mismatch}", describe(&node.clone().upcast()));
        }
        level.update(bound.shared_settings.collision_mask);
        level.follow_movers(bound.shared_settings.collision_mask);
        level.note_step();
        level.follow_floors(bound.members().iter().filter_map(|member| member.platform()));
        let own = level.names.key(node.instance_id()).unwrap_or(BodyKey::NONE);

        if level.world.has_scripts() {
            let mut crowd = bound.crowd.take().ok_or(IN_MID_STEP)?;
            drop(bound);
            crowd.step(&tick, &level.world, own, Some(&Scripts::new(&level.names)));
            if !node.is_instance_valid() {
                return Ok(());
            }
            bound = this.bind_mut();
            bound.crowd = Some(crowd);
        } else {
            let Self { crowd, workers, thread_count, .. } = &mut *bound;
            let crowd = crowd.as_mut().ok_or(IN_MID_STEP)?;
            if workers.is_none() && crowd.benefits_from_threads() {
                *workers = Some(WorkerThreads::new(if *thread_count > 0 {
                    *thread_count as usize
                } else {
                    Pool::machine_threads()
                })?);
            }
            guard(|| match workers.as_mut().filter(|_| crowd.benefits_from_threads()) {
                Some(workers) => crowd.step_in_parallel(&tick, &level.world, own, workers),
                None => crowd.step(&tick, &level.world, own, None),
            })?;
        }
        drop(level);
        bound.show();
        Ok(())
    }
}
