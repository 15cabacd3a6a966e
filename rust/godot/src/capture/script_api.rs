//! The methods of `SceneSnapshot` that read the scene.

use godot::prelude::*;

use crate::capture;
use crate::engine::convert::vec3;
use crate::resources::snapshot::SceneSnapshot;

#[godot_api(secondary)]
impl SceneSnapshot {
    /// Makes a snapshot of `root` and the visible nodes under it, as they are now. `center` is the centre of the grid
    /// that [method kmax_at] reads. It prints an error and returns `null` unless `root` is in the scene tree and this
    /// is the main thread.
    #[func]
    fn capture(root: Option<Gd<Node>>, #[opt(default = Vector3::ZERO)] center: Vector3) -> Option<Gd<SceneSnapshot>> {
        let captured = capture::subtree(root, vec3(center));
        captured.inspect_err(|why| godot_error!("SceneSnapshot.capture: {why}.")).ok().map(Gd::from_object)
    }

    /// Makes cameras, probes and beams read `node` and all nodes under it again. Call it after you change a node that
    /// is in the group `geodesic_static`, or is under a member of that group.
    #[func]
    fn refresh_static(node: Option<Gd<Node>>) {
        if let Err(why) = capture::refresh(node) {
            godot_error!("SceneSnapshot.refresh_static: {why}.");
        }
    }
}
