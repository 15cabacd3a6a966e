//! A crowd's step.

use geodesic_character::StepContext;
use geodesic_collision::BodyKey;
use geodesic_pool::{Pool, WorkerThreads, guard};
use godot::prelude::*;

use super::CharacterCrowd3D;
use crate::captured_nodes::wormhole::{Link, Region, has_flat_mouths, open_links};
use crate::engine::describe::describe;
use crate::engine::error::AnyError;
use crate::engine::property::ok_or_report;
use crate::nodes::character::collision_scene::TerrainScripts;
use crate::nodes::character::server_sync::IN_MID_STEP;

#[godot_api(secondary)]
impl CharacterCrowd3D {
    /// Moves every member by one tick of `delta` seconds, from 0 to 1. It may be called many times in a frame.
    #[func(gd_self)]
    fn step(this: Gd<Self>, delta: f64) {
        let result = Self::advance(this.clone(), delta);
        ok_or_report(&this, "step", result);
    }

    /// Reads the world's colliders again now. Most changes are otherwise seen by the next physics frame.
    #[func(gd_self)]
    fn refresh_world(mut this: Gd<Self>) {
        let node = this.clone().upcast::<Node3D>();
        let mask = this.bind().shared_settings.collision_mask;
        let scene = this.bind_mut().server_sync.scene(&node);
        let result = scene.and_then(|scene| scene.borrow_mut().map(|mut scene| scene.refresh(mask)));
        ok_or_report(&this, "refresh_world", result);
    }
}

impl CharacterCrowd3D {
    fn advance(mut this: Gd<Self>, delta: f64) -> Result<(), AnyError> {
        let node = this.clone().upcast::<Node3D>();
        let mut bound = this.bind_mut();
        let (step_context, shared) =
            (StepContext::new(&bound.shared_settings, delta)?, bound.server_sync.scene(&node)?);
        let mut scene = shared.borrow_mut()?;
        if let Some(mismatch) = bound.mismatch().filter(|_| !std::mem::replace(&mut bound.has_warned, true)) {
            tracing::warn!("{}: {mismatch}", describe(&node.clone().upcast()));
        }
        scene.update(bound.shared_settings.collision_mask);
        scene
            .require(bound.shared_settings.collision_mask, || bound.members().iter().map(|it| step_context.region(it)));
        scene.follow_movers(bound.shared_settings.collision_mask);
        scene.note_step();
        scene.follow_floors(bound.members().iter().filter_map(|member| member.platform()));
        let own = scene.keys.key(node.instance_id()).unwrap_or(BodyKey::NONE);

        if let Some(crowd) = &mut bound.crowd {
            let links = has_flat_mouths().then(|| open_links(Some(&node), Region::EVERYWHERE, |is_flat| is_flat));
            crowd.portals.clear();
            crowd.portals.extend(links.iter().flatten().filter_map(Link::portal).filter(|it| it.is_exit_in_same_world));
        }

        if scene.world.has_scripts() {
            let mut crowd = bound.crowd.take().ok_or(IN_MID_STEP)?;
            drop(bound);
            crowd.step(&step_context, &scene.world, own, Some(&TerrainScripts::new(&scene.keys)));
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
                Some(workers) => crowd.step_in_parallel(&step_context, &scene.world, own, workers),
                None => crowd.step(&step_context, &scene.world, own, None),
            })?;
        }
        drop(scene);
        bound.sync_members();
        Ok(())
    }
}
