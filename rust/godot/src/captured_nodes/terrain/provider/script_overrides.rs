//! Calls a script's own ground.
//!
//! The binding's own dispatch would panic at a result of the wrong type, and could not let an override ask for the
//! built-in answer.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};

use geodesic_collision::ScriptOverrides;
use godot::classes::{Engine, Script};
use godot::prelude::*;

use super::TerrainProvider3D;
use crate::engine::describe::describe;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Override {
    Height,
    Normal,
    Walkable,
}

static FAILURES: AtomicU64 = AtomicU64::new(0);

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static RUNNING: ManuallyDrop<RefCell<Vec<(InstanceId, Override)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

impl TerrainProvider3D {
    /// How often any terrain's override has failed with an error.
    pub fn script_failures() -> u64 {
        FAILURES.load(Ordering::Relaxed)
    }

    /// Which of its queries a script supplies.
    pub fn overrides(this: &Gd<Self>) -> ScriptOverrides {
        let [height, normal, walkable] =
            [Override::Height, Override::Normal, Override::Walkable].map(|it| it.is_on(this));
        ScriptOverrides { height, normal, walkable }
    }
}

impl Override {
    fn method(self) -> &'static str {
        match self {
            Self::Height => "_get_height",
            Self::Normal => "_get_normal",
            Self::Walkable => "_is_walkable",
        }
    }

    /// False inside the override itself, where its query gives the built-in answer.
    pub fn is_on<N: Inherits<Object>>(self, terrain: &Gd<N>) -> bool {
        let object = terrain.upcast_ref::<Object>();
        let runs = |script: Gd<Script>| script.is_tool() || !Engine::singleton().is_editor_hint();
        // Only the main thread may ask a node for its script.
        (!godot::sys::is_main_thread() || object.get_script().is_some_and(runs))
            && object.has_method(self.method())
            && !RUNNING.with(|running| running.borrow().contains(&(terrain.instance_id(), self)))
    }

    /// `None`, with an error, if it fails or returns another type.
    pub fn call<T: FromGodot>(self, terrain: &Gd<TerrainProvider3D>, arguments: &[Variant]) -> Option<T> {
        if !terrain.is_instance_valid() {
            return None;
        }
        RUNNING.with(|running| running.borrow_mut().push((terrain.instance_id(), self)));
        let result = terrain.clone().try_call(self.method(), arguments);
        RUNNING.with(|running| running.borrow_mut().pop());
        let value = result.as_ref().ok().filter(|value| !value.is_nil()).and_then(|value| value.try_to_relaxed().ok());
        if value.is_none() && terrain.is_instance_valid() {
            FAILURES.fetch_add(1, Ordering::Relaxed);
            let (terrain, method) = (describe(&terrain.clone().upcast()), self.method());
            match result {
                Ok(value) => godot_error!("{terrain}: {method} returned {value}, which is of the wrong type."),
                Err(error) => godot_error!("{terrain}: {method} could not be called: {error}"),
            }
        }
        value
    }
}
