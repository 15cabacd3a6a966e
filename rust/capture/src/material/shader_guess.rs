//! What is drawn in place of a ShaderMaterial, whose code the film cannot run.

use std::cell::RefCell;

use geodesic_material::{
    Blend, Coverage, Cull, Diffuse, Map, Mapping, Material, ShaderText, StandardSurface, VertexColor,
};
use glam::{Vec3, Vec4};
use godot::classes::{Shader, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::standard::PRE_PASS_SHADOW;
use super::textures::Reading;
use super::{Coat, Supplies};
use crate::bridge::convert::{finite, finite_linear};

/// The metadata that holds a stand-in.
pub const KEY: &str = "geodesic_stand_in";

/// [`KEY`], ready for the engine.
pub struct Key(pub StringName);

impl Default for Key {
    fn default() -> Self {
        Self(KEY.into())
    }
}

/// The stand-in that the user has set on a material or node, if it is of the class wanted.
pub fn chosen<T: Inherits<Object>>(owner: &Object) -> Option<Gd<T>> {
    chosen_under(owner, &KEY.into())
}

pub fn chosen_under<T: Inherits<Object>>(owner: &Object, key: &StringName) -> Option<Gd<T>> {
    owner.has_meta(key).then(|| owner.get_meta(key).try_to().ok())?
}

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
    pub fn are_unchanged(&self, material: &Gd<ShaderMaterial>, supplies: &Supplies) -> bool {
        supplies.known_shader(self.shader).is_some_and(|text| text.hash == self.code)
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

struct Uniforms<'a> {
    material: &'a Gd<ShaderMaterial>,
    text: &'a ShaderText,
    values: RefCell<Vec<(StringName, Variant)>>,
}

/// From the render modes, and the uniforms that have the names given by Godot's "Convert to ShaderMaterial".
pub fn guess(
    material: &Gd<ShaderMaterial>,
    shader: &Gd<Shader>,
    user: &Gd<Node3D>,
    supplies: &mut Supplies,
) -> (Coat, Parameters) {
    let text = supplies.shader(shader);
    let uniforms = Uniforms { material, text: &text, values: RefCell::default() };
    let (coat, priority) = (coat(&uniforms, user, supplies), material.get_render_priority());
    (coat, Parameters { shader: shader.instance_id(), code: text.hash, priority, values: uniforms.values.take() })
}

fn coat(uniforms: &Uniforms, user: &Gd<Node3D>, supplies: &mut Supplies) -> Coat {
    let text = uniforms.text;
    // Its mesh is not where it is drawn: most often it covers the screen.
    if text.writes("POSITION") {
        return Coat::of(Material::invisible());
    }
    let picture = uniforms.texture("texture_albedo").or_else(|| uniforms.texture("albedo_texture"));
    let albedo = uniforms.color("albedo").or_else(|| uniforms.color("albedo_color"));
    let albedo = albedo.or(picture.is_some().then_some(Color::WHITE));
    let mut coat = Coat::of(match albedo {
        Some(albedo) => Material::from(StandardSurface {
            alpha: albedo.a,
            specular: 0.5,
            ..StandardSurface::matte(finite_linear(albedo))
        }),
        None => Material::default(),
    });
    if let Some(picture) = picture {
        coat.set_picture(picture, false, user, supplies);
    }
    uniforms.finish(&mut coat.material, user, supplies);
    uniforms.place(&mut coat.material);

    let blend = text.blend();
    let shadow_from = text.has_mode("depth_prepass_alpha").then_some(PRE_PASS_SHADOW);
    if text.writes("ALPHA_SCISSOR_THRESHOLD") {
        coat.material.coverage = Coverage::Cutout(uniforms.number("alpha_scissor_threshold").unwrap_or(0.5));
    } else if text.writes("ALPHA") {
        coat.material.coverage = Coverage::Blended { blend, shadow_from };
    } else if blend != Blend::Mix {
        coat.material = coat.as_blended(Coverage::Blended { blend, shadow_from: None }, user, supplies);
    }
    coat.material.is_stand_in = true;
    coat
}

impl Uniforms<'_> {
    fn finish(&self, into: &mut Material, user: &Gd<Node3D>, supplies: &mut Supplies) {
        let mut map = |name, reading, weights: Vec4| {
            Some(Map { texture: supplies.texture(&self.texture(name)?, reading, user)?, weights })
        };
        into.surface.roughness = self.number("roughness").unwrap_or(into.surface.roughness);
        into.surface.metallic = self.number("metallic").unwrap_or(into.surface.metallic);
        into.surface.specular = self.number("specular").unwrap_or(into.surface.specular);
        into.surface.roughness_map = map("texture_roughness", Reading::Data, Vec4::X);
        into.surface.metallic_map =
            map("texture_metallic", Reading::Data, self.numbers("metallic_texture_channel").unwrap_or(Vec4::X));
        if let Some(packed) = map("texture_orm", Reading::Data, Vec4::Y) {
            (into.surface.roughness, into.surface.metallic) = (1.0, 1.0);
            (into.surface.metallic_map, into.surface.roughness_map) =
                (Some(Map { weights: Vec4::Z, ..packed.clone() }), Some(packed));
        }
        into.surface.normal_map = map("texture_normal", Reading::Data, Vec4::ONE)
            .map(|map| Map { texture: map.texture, weights: self.number("normal_scale").unwrap_or(1.0) });
        let energy = self.number("emission_energy").unwrap_or(1.0);
        into.surface.emission = self.color("emission").map_or(Vec3::ZERO, finite_linear) * energy;
        into.surface.emission_map = map("texture_emission", Reading::COLOR, Vec4::ONE)
            .map(|map| Map { texture: map.texture, weights: Vec3::splat(energy) });

        let has = |mode| self.text.has_mode(mode);
        into.unshaded = has("unshaded");
        into.diffuse = if has("diffuse_burley") { Diffuse::Burley } else { Diffuse::Lambert };
        (into.takes_shadows, into.takes_fog) = (!has("shadows_disabled"), !has("fog_disabled"));
        into.takes_ambient = !has("ambient_light_disabled");
        into.surface.vertex_color = if self.text.reads_color { VertexColor::Linear } else { VertexColor::Ignored };
    }

    fn place(&self, into: &mut Material) {
        into.surface.uv_scale = self.numbers("uv1_scale").map_or(Vec3::ONE, Vec4::truncate);
        into.surface.uv_offset = self.numbers("uv1_offset").map_or(Vec3::ZERO, Vec4::truncate);
        if let Some(sharpness) = self.number("uv1_blend_sharpness") {
            into.surface.mapping = Mapping::Triplanar { sharpness, is_in_world: false };
        }
        into.cull = match ["cull_disabled", "cull_front"].map(|mode| self.text.has_mode(mode)) {
            [true, _] => Cull::Disabled,
            [_, true] => Cull::Front,
            _ => Cull::Back,
        };
        into.rank = self.material.get_render_priority();
    }

    fn texture(&self, name: &str) -> Option<Gd<Texture2D>> {
        self.text.uniforms.get(name)?;
        self.parameter(name).try_to().ok()
    }

    fn parameter(&self, name: &str) -> Variant {
        let name = StringName::from(name);
        let value = self.material.get_shader_parameter(&name);
        self.values.borrow_mut().push((name, comparable(&value)));
        value
    }

    /// A uniform's value, or else its default. One number fills every place, and a missing fourth is 1.
    fn numbers(&self, name: &str) -> Option<Vec4> {
        let (default, value) = (self.text.uniforms.get(name)?, self.parameter(name));
        let numbers = match value.get_type() {
            VariantType::FLOAT | VariantType::INT => Vec4::splat(value.try_to_relaxed().ok()?),
            VariantType::VECTOR2 => value.try_to().map(|it: Vector2| Vec4::new(it.x, it.y, 0.0, 1.0)).ok()?,
            VariantType::VECTOR3 => value.try_to().map(|it: Vector3| Vec4::new(it.x, it.y, it.z, 1.0)).ok()?,
            VariantType::VECTOR4 => value.try_to().map(|it: Vector4| Vec4::new(it.x, it.y, it.z, it.w)).ok()?,
            VariantType::PLANE => {
                value.try_to().map(|it: Plane| crate::bridge::convert::vec3(it.normal).extend(it.d)).ok()?
            }
            VariantType::COLOR => value.try_to().map(crate::bridge::convert::rgba).ok()?,
            _ => match default[..] {
                [all] => Vec4::splat(all),
                [x, y] => Vec4::new(x, y, 0.0, 1.0),
                [x, y, z] => Vec4::new(x, y, z, 1.0),
                [x, y, z, w] => Vec4::new(x, y, z, w),
                _ => return None,
            },
        };
        Some(numbers.map(finite))
    }

    fn number(&self, name: &str) -> Option<f32> {
        self.numbers(name).map(|numbers| numbers.x)
    }

    fn color(&self, name: &str) -> Option<Color> {
        self.numbers(name).map(|it| Color::from_rgba(it.x, it.y, it.z, it.w))
    }
}
