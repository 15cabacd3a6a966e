//! What nodes do just before Godot draws a frame.

use godot::classes::RenderingServer;
use godot::prelude::*;

pub const BEFORE_DRAW: &str = "frame_pre_draw";

/// The method by which a `CPUParticles3D` or a `SoftBody3D` sends its state to the renderer. It is connected only while
/// the node is active.
pub fn listener_of(node: &Gd<impl Inherits<Object>>) -> Option<Callable> {
    let from_server = Signal::from_object_signal(&RenderingServer::singleton(), BEFORE_DRAW).to_variant();
    let connections = node.upcast_ref::<Object>().get_incoming_connections();
    let own = connections.iter_shared().filter(|it| it.get("signal").as_ref() == Some(&from_server));
    // A script on the node may listen too, by a method or a lambda.
    own.filter_map(|it| it.get("callable")?.try_to::<Callable>().ok()).find(is_native)
}

fn is_native(callable: &Callable) -> bool {
    callable.is_custom() && callable.method_name().is_none_or(|name| name.is_empty() || name.contains("::"))
}
