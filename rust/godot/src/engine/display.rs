use godot::classes::{DisplayServer, Os};
use godot::prelude::*;

/// Without one, Godot's renderer keeps little of what it is given.
pub fn has_display() -> bool {
    DisplayServer::singleton().get_name() != "headless"
}

pub fn is_server() -> bool {
    Os::singleton().has_feature("dedicated_server") && !has_display()
}
