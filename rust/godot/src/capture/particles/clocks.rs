//! Records what each GPUParticles3D does in each frame, for when it is simulated.

use geodesic_capture::particles::EmitterClock;
use geodesic_geometry::finite;
use godot::classes::{Engine, GpuParticles3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::emitter;
use crate::engine::batch_mode;
use crate::engine::tree_events::{TreeChange, TreeEvents};

#[derive(Default)]
pub struct Clocks {
    /// The editor allows none, so there an emitter starts when a film first shows it.
    events: Option<TreeEvents>,
    /// Each with the seed that it was started for.
    clocks: FxHashMap<InstanceId, (EmitterClock, u32)>,
    /// The process frame that was last recorded.
    frame: Option<u64>,
}

impl Clocks {
    /// Records this frame. Doing so again in the same frame takes no time.
    pub fn advance(&mut self, film: &Gd<Node>) {
        let frame = Some(Engine::singleton().get_process_frames());
        let seconds =
            if std::mem::replace(&mut self.frame, frame) == frame { 0.0 } else { film.get_process_delta_time() };
        self.clocks.retain(|&id, (clock, seed)| {
            let Some(node) = Gd::<GpuParticles3D>::try_from_instance_id(id).ok().filter(|it| it.is_inside_tree())
            else {
                return false;
            };
            let frame = emitter::frame(&node);
            // Restarting gives it a new seed.
            let is_fired = node.get_one_shot() && frame.is_emitting && !clock.last().1.is_emitting;
            if node.get_seed() != *seed || is_fired {
                (*clock, *seed) = start(&node, false);
            } else {
                clock.record(
                    if node.can_process() {
                        seconds * f64::from(finite(node.get_speed_scale() as f32).max(0.0))
                    } else {
                        0.0
                    },
                    frame,
                );
            }
            true
        });
        if !Engine::singleton().is_editor_hint() {
            self.find_new(&film.get_tree());
        }
    }

    fn find_new(&mut self, tree: &Gd<SceneTree>) {
        let events = match &mut self.events {
            Some(events) if events.is_of(tree) => events.take(),
            stale => stale.insert(TreeEvents::of(tree)).take(),
        };
        for (change, id) in events {
            let Ok(node) = Gd::<Node>::try_from_instance_id(id) else { continue };
            let found = match change {
                TreeChange::WholeTree => {
                    node.find_children_ex("*").type_("GPUParticles3D").owned(false).done().iter_shared().collect()
                }
                TreeChange::Added => vec![node],
                TreeChange::Removed | TreeChange::Branch => continue,
            };
            let is_old = change == TreeChange::WholeTree && !batch_mode::is_rendering_files();
            for node in
                found.into_iter().filter_map(|it| it.try_cast::<GpuParticles3D>().ok()).filter(|it| it.is_inside_tree())
            {
                self.clocks.entry(node.instance_id()).or_insert_with(|| start(&node, is_old));
            }
        }
    }

    pub fn of(&mut self, node: &Gd<GpuParticles3D>) -> &EmitterClock {
        &self.clocks.entry(node.instance_id()).or_insert_with(|| start(node, true)).0
    }
}

/// One that `is_old` was there before any film. If it keeps emitting, it is taken to have done so for a whole life.
fn start(node: &Gd<GpuParticles3D>, is_old: bool) -> (EmitterClock, u32) {
    let (frame, lifetime) = (emitter::frame(node), finite(node.get_lifetime() as f32));
    let least = match node.get_one_shot() {
        true if !frame.is_emitting => 3.0 * lifetime,
        false if is_old => lifetime,
        _ => 0.0,
    };
    let seconds = finite(node.get_pre_process_time() as f32).max(least).max(0.0);
    (EmitterClock::new(node.get_seed().into(), seconds.into(), frame), node.get_seed())
}
