//! For nodes whose time runs with the game.

use std::ops::RangeInclusive;

use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

use super::ticker::has_entered_tree;

/// In metres of light, and in those for each second.
pub const TIMES: RangeInclusive<f64> = -1e15..=1e15;
pub const TIME_SCALES: RangeInclusive<f64> = -1e12..=1e12;

/// Must be given every notification. Once in each frame it gives the seconds that have passed: none in the editor,
/// which would save the time with the scene.
pub fn elapsed<N>(node: &mut N, what: Node3DNotification) -> Option<f64>
where
    N: WithBaseField<Base = Node3D> + Inherits<Node>,
{
    if has_entered_tree(node, what) {
        node.base_mut().set_process_internal(true);
    }
    let seconds = || if Engine::singleton().is_editor_hint() { 0.0 } else { node.base().get_process_delta_time() };
    (what == Node3DNotification::INTERNAL_PROCESS).then(seconds)
}
