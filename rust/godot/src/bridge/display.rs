use godot::classes::DisplayServer;
use godot::prelude::*;

/// Without one, Godot's renderer keeps little of what it is given.
pub fn has_display() -> bool {
    DisplayServer::singleton().get_name() != "headless"
}
