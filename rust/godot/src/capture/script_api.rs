//! The methods of `SceneSnapshot` that read the scene.

use godot::prelude::*;

use crate::capture;
use crate::engine::convert::vec3;
use crate::resources::snapshot::SceneSnapshot;

#[godot_api(secondary)]
impl SceneSnapshot {
    /// The visible nodes at and under `root`, as they are now. `center` centres the curvature grid.
    /// Returns null, with an error, unless `root` is in the scene tree and this is the main thread.
    #[func]
    fn capture(root: Option<Gd<Node>>, #[opt(default = Vector3::ZERO)] center: Vector3) -> Option<Gd<SceneSnapshot>> {
        let captured = capture::subtree(root, vec3(center));
        captured.inspect_err(|why| godot_error!("SceneSnapshot.capture: {why}.")).ok().map(Gd::from_object)
    }

    /// Has films, probes and beams read `node` and all under it again. Call it after changing anything that is in the
    /// group `geodesic_static`, or under a member of it.
    #[func]
    fn refresh_static(node: Option<Gd<Node>>) {
        if let Err(why) = capture::refresh(node) {
            godot_error!("SceneSnapshot.refresh_static: {why}.");
        }
    }
}
