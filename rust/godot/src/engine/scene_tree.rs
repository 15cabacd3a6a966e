use godot::classes::Engine;
use godot::prelude::*;

/// `None` before there is one, and in a game with another kind of main loop.
pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// Callables that stay connected to a tree's signals until this is dropped.
pub struct TreeConnections {
    tree: InstanceId,
    listeners: Vec<(&'static str, Callable)>,
}

impl TreeConnections {
    pub fn new(tree: &Gd<SceneTree>, listeners: impl Into<Vec<(&'static str, Callable)>>) -> Self {
        let listeners = listeners.into();
        for (signal, listener) in &listeners {
            tree.clone().connect(*signal, listener);
        }
        Self { tree: tree.instance_id(), listeners }
    }

    pub fn is_of(&self, tree: &Gd<SceneTree>) -> bool {
        self.tree == tree.instance_id()
    }
}

impl Drop for TreeConnections {
    fn drop(&mut self) {
        let Ok(mut tree) = Gd::<Object>::try_from_instance_id(self.tree) else { return };
        for (signal, listener) in &self.listeners {
            if tree.is_connected(*signal, listener) {
                tree.disconnect(*signal, listener);
            }
        }
    }
}
