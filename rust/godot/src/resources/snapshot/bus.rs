use std::collections::HashMap;

use geodesic_scene::{Bus, Published, WorldId};
use godot::classes::World3D;
use godot::prelude::*;

use crate::engine::convert::world_id;
use crate::resources::snapshot::SceneSnapshot;

/// Holds the latest [SceneSnapshot] of each world. Each [FilmCamera3D], [FieldProbe3D] and [RayBeam3D] publishes its
/// snapshots here, and any script may read them.
#[derive(GodotClass)]
#[class(init, singleton, tool, base = Object)]
pub struct FrameSnapshotBus {
    pub bus: Bus,
    /// The script objects of the snapshots on the bus, so that scripts get back the very one that was published.
    objects: HashMap<WorldId, Gd<SceneSnapshot>>,
    base: Base<Object>,
}

#[godot_api]
impl FrameSnapshotBus {
    /// Emitted after each [method publish].
    #[signal]
    fn published();

    /// Makes `snapshot` the latest snapshot of its world, and the one that [method get_snapshot] returns.
    #[func(gd_self)]
    pub fn publish(mut this: Gd<Self>, snapshot: Option<Gd<SceneSnapshot>>, frame_id: i64) {
        let Some(snapshot) = snapshot else {
            godot_error!("FrameSnapshotBus.publish: the snapshot is null. Call clear() to empty the bus.");
            return;
        };
        this.bind_mut().store(snapshot, frame_id);
        this.signals().published().emit();
    }

    /// The latest snapshot of any world, or null.
    #[func]
    fn get_snapshot(&self) -> Option<Gd<SceneSnapshot>> {
        self.objects.get(&self.bus.latest()?.world).cloned()
    }

    /// The latest snapshot of one world, or null.
    #[func]
    fn get_world_snapshot(&self, world: Option<Gd<World3D>>) -> Option<Gd<SceneSnapshot>> {
        self.objects.get(&world_id(&world?)).cloned()
    }

    /// The frame id that the latest snapshot was published with, or -1.
    #[func]
    fn get_frame_id(&self) -> i64 {
        self.bus.latest().map_or(-1, |latest| latest.frame_id)
    }

    /// Removes all snapshots.
    #[func]
    fn clear(&mut self) {
        self.bus.clear();
        self.objects.clear();
    }

    fn store(&mut self, snapshot: Gd<SceneSnapshot>, frame_id: i64) {
        let exists = |world: WorldId| InstanceId::try_from_i64(world.0).is_some_and(InstanceId::lookup_validity);
        self.bus.retain_worlds(exists);
        self.objects.retain(|world, _| exists(*world));
        let world = snapshot.bind().world();
        self.bus.publish(Published { snapshot: snapshot.bind().scene.clone(), world, frame_id });
        self.objects.insert(world, snapshot);
    }
}
