//! The materials that users put in metadata, to be drawn in place of a shader.

use godot::prelude::*;

/// The metadata that holds a stand-in.
pub const STAND_IN_KEY: &str = "geodesic_stand_in";

/// [`STAND_IN_KEY`], ready for the engine.
pub struct StandInKey(pub StringName);

impl Default for StandInKey {
    fn default() -> Self {
        Self(STAND_IN_KEY.into())
    }
}

/// The stand-in that the user has set on a material or node, if it is of the class wanted.
pub fn chosen_stand_in<T: Inherits<Object>>(owner: &Object) -> Option<Gd<T>> {
    chosen_under(owner, &STAND_IN_KEY.into())
}

pub fn chosen_under<T: Inherits<Object>>(owner: &Object, key: &StringName) -> Option<Gd<T>> {
    owner.has_meta(key).then(|| owner.get_meta(key).try_to().ok())?
}
