//! Lets the engine-free material rules ask for Godot's textures.

use std::sync::Arc;

use geodesic_capture::material::{MaterialDesc, TexelMeaning, TextureLoader};
use geodesic_material::Texture;
use godot::prelude::*;

use crate::capture::read_context::Supplies;

/// It names its textures by id, so that it does not keep them alive.
pub type Coat = MaterialDesc<InstanceId>;

pub struct Loader<'a> {
    /// The node that warnings name.
    pub user: &'a Gd<Node3D>,
    pub supplies: &'a mut Supplies,
}

impl TextureLoader<InstanceId> for Loader<'_> {
    fn load(&mut self, texture: InstanceId, meaning: TexelMeaning) -> Option<Arc<Texture>> {
        self.supplies.texture(&Gd::try_from_instance_id(texture).ok()?, meaning, self.user)
    }
}
