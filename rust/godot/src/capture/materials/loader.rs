//! Lets the engine-free material rules ask for Godot's textures.

use std::sync::Arc;

use geodesic_capture::material::{self, TexelMeaning, TextureLoader};
use geodesic_material::Texture;
use godot::prelude::*;

use crate::capture::read_context::ReadContext;

/// It names its textures by id, so that it does not keep them alive.
pub type MaterialDesc = material::MaterialDesc<InstanceId>;

pub struct Loader<'a> {
    /// The node that warnings name.
    pub user: &'a Gd<Node3D>,
    pub context: &'a mut ReadContext,
}

impl TextureLoader<InstanceId> for Loader<'_> {
    fn load(&mut self, texture: InstanceId, meaning: TexelMeaning) -> Option<Arc<Texture>> {
        self.context.texture(&Gd::try_from_instance_id(texture).ok()?, meaning, self.user)
    }
}
