//! A ShaderMaterial's shader, with the values that its uniforms have now.

use std::sync::Arc;

use geodesic_capture::material::TexelMeaning;
use geodesic_material::{Layers, ShaderBinding, UniformValue};
use geodesic_shader::{DataType, Renderer, SamplerKind, Scope, ShaderError, ShaderType, Uniform};
use godot::classes::{GeometryInstance3D, Shader, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::read_context::ReadContext;
use super::shaders::{Globals, objects_in, words_of};
use super::stand_in::STAND_IN_KEY;
use crate::engine::describe::describe_object;

/// Why a material's shader is not run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ShaderFailure {
    /// It has no shader, or one of another type. Godot draws it as if it had no material.
    Unfit,
    /// With its file, its line and its cause.
    Error(String),
}

impl ShaderFailure {
    fn of(shader: &Gd<Shader>, error: &ShaderError) -> Self {
        let file = match &error.include {
            Some(include) => format!("\"{include}\""),
            None => describe_object(shader.clone().upcast()),
        };
        Self::Error(format!("{file}, {error}"))
    }

    /// `drawn` says what the film draws in its place, and `stand_in` is the class that the user may give it.
    pub fn note(&self, user: &Gd<impl Inherits<Object>>, drawn: &str, stand_in: &str, context: &mut ReadContext) {
        context.omissions.note(self, || {
            let (user, cause) = (
                describe_object(user.clone().upcast()),
                match self {
                    Self::Unfit => "its material has no shader of the right type",
                    Self::Error(error) => error,
                },
            );
            format!(
                "The film cannot run the shader of {user}, and draws {drawn}: {cause}. To choose what it draws, put a \
                 {stand_in} in the material's metadata \"{STAND_IN_KEY}\"."
            )
        });
    }
}

/// It is the same `Arc` for as long as nothing changes.
pub fn binding_of(
    material: &Gd<ShaderMaterial>,
    wanted: ShaderType,
    context: &mut ReadContext,
) -> Result<Arc<ShaderBinding>, ShaderFailure> {
    binding_with(material, wanted, &[], context)
}

/// The same, with `given` textures for the samplers of those names.
pub fn binding_with(
    material: &Gd<ShaderMaterial>,
    wanted: ShaderType,
    given: &[(&str, &Layers)],
    context: &mut ReadContext,
) -> Result<Arc<ShaderBinding>, ShaderFailure> {
    let resource = material.get_shader().ok_or(ShaderFailure::Unfit)?;
    let read = context.shaders.get(&resource).map_err(|error| ShaderFailure::of(&resource, &error))?;
    let (shader, source) = (&read.shader, &read.shader.source);
    if source.shader_type() != wanted {
        return Err(ShaderFailure::Unfit);
    }
    if context.waits_for_shaders
        && shader.compiled().is_none()
        && let Some(error) = shader.error()
    {
        return Err(ShaderFailure::of(&resource, error));
    }
    let is_linear = source.renderer != Renderer::Compatibility;
    let value_of = |(uniform, name): (&Uniform, &StringName)| {
        if let Some(&(_, layers)) = given.iter().find(|(sampler, _)| **sampler == *uniform.name) {
            return UniformValue::Textures(vec![Some(layers.clone())]);
        }
        let given = match (uniform.scope, uniform.data_type) {
            (Scope::Material, _) if uniform.screen_source() == 0 => material.get_shader_parameter(name),
            (Scope::Global, DataType::Sampler(_)) => Globals::texture(uniform),
            (Scope::Global, _) => {
                return context.globals.words(uniform).map_or(UniformValue::Unset, UniformValue::Words);
            }
            _ => return UniformValue::Unset,
        };
        let DataType::Sampler(kind) = uniform.data_type else {
            return words_of(uniform, &given, is_linear).map_or(UniformValue::Unset, UniformValue::Words);
        };
        let meaning =
            if is_linear && uniform.has_hint("source_color") { TexelMeaning::COLOR } else { TexelMeaning::Data };
        let layers = |(index, texture): (i32, Option<Gd<Object>>)| {
            let default = || Some(resource.get_default_texture_parameter_ex(name).index(index).done()?.upcast());
            layers_of(texture.or_else(default)?, kind, meaning, material, context)
        };
        UniformValue::Textures((0..).zip(objects_in(&given)).map(layers).collect())
    };
    let values: Vec<UniformValue> = source.uniforms().iter().zip(&read.names).map(value_of).collect();
    let (anisotropy, known) = (context.anisotropy, context.bindings.of(material));
    known.take_if(|it| !it.is_of(shader, &values, anisotropy));
    Ok(known.get_or_insert_with(|| ShaderBinding::new(shader.clone(), values, anisotropy)).clone())
}

fn layers_of(
    texture: Gd<Object>,
    kind: SamplerKind,
    meaning: TexelMeaning,
    user: &Gd<ShaderMaterial>,
    context: &mut ReadContext,
) -> Option<Layers> {
    match texture.try_cast::<Texture2D>() {
        Ok(flat) => {
            context.texture(&flat, meaning, user).filter(|_| kind == SamplerKind::Flat).map(|it| Layers::from([it]))
        }
        Err(other) => context.layers(&other, meaning, user),
    }
}

/// The instance uniforms that a node sets, by their place among the shader's. `None` if the shader has none.
pub fn instance_uniforms(binding: &ShaderBinding, node: &Gd<Node3D>) -> Option<Vec<(u32, Vec<u32>)>> {
    let source = &binding.shader.source;
    let uniforms = (0..).zip(source.uniforms()).filter(|(_, it)| it.scope == Scope::Instance);
    uniforms.clone().next()?;
    let node = node.clone().try_cast::<GeometryInstance3D>().ok()?;
    let words = |(index, uniform): (u32, &Uniform)| {
        let value = node.get_instance_shader_parameter(&*uniform.name);
        Some((index, words_of(uniform, &value, source.renderer != Renderer::Compatibility)?))
    };
    Some(uniforms.filter_map(words).collect())
}
