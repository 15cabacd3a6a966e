//! Keeps the editor's configuration warnings current when they depend on other nodes, which emit no signal when they
//! change.

use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

use super::ticker::has_entered_tree;

pub trait PolledWarnings: WithBaseField<Base = Node3D> + Inherits<Node> {
    fn warnings(&self) -> PackedStringArray;

    /// Those that the editor was last told of.
    fn shown_warnings(&mut self) -> &mut PackedStringArray;

    /// Must be given every notification.
    fn poll_warnings(&mut self, what: Node3DNotification) {
        match what {
            _ if has_entered_tree(self, what) && Engine::singleton().is_editor_hint() => {
                self.base_mut().set_process_internal(true);
            }
            Node3DNotification::INTERNAL_PROCESS if Engine::singleton().is_editor_hint() => {
                let now = self.warnings();
                if std::mem::replace(self.shown_warnings(), now.clone()) != now {
                    self.base_mut().update_configuration_warnings();
                }
            }
            _ => {}
        }
    }
}
