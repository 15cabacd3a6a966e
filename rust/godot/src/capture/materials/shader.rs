//! Reads the parameters of a ShaderMaterial, for a guess at how it looks.

use std::sync::Arc;

use geodesic_capture::material::{ShaderParameters, TexelMeaning, TextureLoader, guess_material};
use geodesic_material::Texture;
use glam::Vec4;
use godot::classes::{Shader, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::loader::{Loader, MaterialDesc};
use crate::capture::read_context::ReadContext;
use crate::engine::convert::{rgba, vec3};

/// All that a guess came from, but for the pictures of its textures.
pub struct Parameters {
    shader: InstanceId,
    /// A hash of it.
    pub code: u64,
    priority: i32,
    values: Vec<(StringName, Variant)>,
}

impl Parameters {
    /// The material must still have the same shader.
    pub fn are_unchanged(&self, material: &Gd<ShaderMaterial>, context: &ReadContext) -> bool {
        context.known_shader(self.shader).is_some_and(|text| text.hash == self.code)
            && material.get_render_priority() == self.priority
            && self.values.iter().all(|(name, value)| comparable(&material.get_shader_parameter(name)) == *value)
    }
}

/// An object becomes its id, so as not to keep it alive.
fn comparable(value: &Variant) -> Variant {
    match value.get_type() {
        VariantType::OBJECT => value.object_id().map_or_else(Variant::nil, |id| id.to_i64().to_variant()),
        _ => value.clone(),
    }
}

pub fn guess(
    material: &Gd<ShaderMaterial>,
    shader: &Gd<Shader>,
    user: &Gd<Node3D>,
    context: &mut ReadContext,
) -> (MaterialDesc, Parameters) {
    let (text, priority) = (context.shader(shader), material.get_render_priority());
    let mut reader = ParameterReader { material, values: Vec::new(), loader: Loader { user, context } };
    let desc = guess_material(&text, priority, &mut reader);
    (desc, Parameters { shader: shader.instance_id(), code: text.hash, priority, values: reader.values })
}

/// Records each value that it reads.
struct ParameterReader<'a> {
    material: &'a Gd<ShaderMaterial>,
    values: Vec<(StringName, Variant)>,
    loader: Loader<'a>,
}

impl ParameterReader<'_> {
    fn parameter(&mut self, name: &str) -> Variant {
        let name = StringName::from(name);
        let value = self.material.get_shader_parameter(&name);
        self.values.push((name, comparable(&value)));
        value
    }
}

impl TextureLoader<InstanceId> for ParameterReader<'_> {
    fn load(&mut self, texture: InstanceId, meaning: TexelMeaning) -> Option<Arc<Texture>> {
        self.loader.load(texture, meaning)
    }
}

impl ShaderParameters<InstanceId> for ParameterReader<'_> {
    fn texture(&mut self, name: &str) -> Option<InstanceId> {
        self.parameter(name).try_to::<Gd<Texture2D>>().ok().map(|texture| texture.instance_id_unchecked())
    }

    fn numbers(&mut self, name: &str) -> Option<Vec4> {
        let value = self.parameter(name);
        match value.get_type() {
            VariantType::FLOAT | VariantType::INT => value.try_to_relaxed().map(Vec4::splat).ok(),
            VariantType::VECTOR2 => value.try_to().map(|it: Vector2| Vec4::new(it.x, it.y, 0.0, 1.0)).ok(),
            VariantType::VECTOR3 => value.try_to().map(|it: Vector3| vec3(it).extend(1.0)).ok(),
            VariantType::VECTOR4 => value.try_to().map(|it: Vector4| Vec4::new(it.x, it.y, it.z, it.w)).ok(),
            VariantType::PLANE => value.try_to().map(|it: Plane| vec3(it.normal).extend(it.d)).ok(),
            VariantType::COLOR => value.try_to().map(rgba).ok(),
            _ => None,
        }
    }
}
