//! Guesses how a ShaderMaterial looks, since the film cannot run its code.

use geodesic_geometry::finite;
use geodesic_material::{
    Blend, Coverage, Cull, Diffuse, Map, Mapping, Material, ShaderText, StandardSurface, VertexColor, srgb_to_linear,
};
use glam::{Vec3, Vec4};

use super::alpha_mode::PRE_PASS_SHADOW;
use super::{MaterialDesc, TexelMeaning, TextureLoader};

/// The values that a material gives to its shader's uniforms. `T` names a texture.
pub trait ShaderParameters<T>: TextureLoader<T> {
    fn texture(&mut self, name: &str) -> Option<T>;

    /// One number fills every component, and a missing fourth is 1. `None` leaves the uniform at its default.
    fn numbers(&mut self, name: &str) -> Option<Vec4>;
}

/// From the render modes, and the uniforms that have the names given by Godot's "Convert to ShaderMaterial".
pub fn guess_material<T: Copy>(
    text: &ShaderText,
    render_priority: i32,
    parameters: &mut impl ShaderParameters<T>,
) -> MaterialDesc<T> {
    // Its mesh is not where it is drawn: most often it covers the screen.
    if text.writes("POSITION") {
        return MaterialDesc::new(Material::invisible());
    }
    let mut uniforms = Uniforms { text, parameters };
    let texture = uniforms.texture("texture_albedo").or_else(|| uniforms.texture("albedo_texture"));
    let albedo = uniforms.numbers("albedo").or_else(|| uniforms.numbers("albedo_color"));
    let mut desc = MaterialDesc::new(match albedo.or(texture.map(|_| Vec4::ONE)) {
        Some(albedo) => {
            StandardSurface { alpha: albedo.w, specular: 0.5, ..StandardSurface::matte(linear(albedo)) }.into()
        }
        None => Material::default(),
    });
    if let Some(texture) = texture {
        desc.set_albedo_texture(texture, false, uniforms.parameters);
    }
    uniforms.read_surface(&mut desc.material.surface);
    uniforms.read_uv_mapping(&mut desc.material.surface);
    read_render_modes(text, &mut desc.material);
    desc.material.rank = render_priority;
    let blend = text.blend();
    if text.writes("ALPHA_SCISSOR_THRESHOLD") {
        desc.material.coverage = Coverage::Cutout(uniforms.number("alpha_scissor_threshold").unwrap_or(0.5));
    } else if text.writes("ALPHA") {
        let shadow_from = text.has_mode("depth_prepass_alpha").then_some(PRE_PASS_SHADOW);
        desc.material.coverage = Coverage::Blended { blend, shadow_from };
    } else if blend != Blend::Mix {
        desc.material = desc.as_blended(Coverage::Blended { blend, shadow_from: None }, uniforms.parameters);
    }
    desc.material.is_stand_in = true;
    desc
}

fn read_render_modes(text: &ShaderText, into: &mut Material) {
    let has = |mode| text.has_mode(mode);
    into.unshaded = has("unshaded");
    into.diffuse = if has("diffuse_burley") { Diffuse::Burley } else { Diffuse::Lambert };
    (into.takes_shadows, into.takes_fog) = (!has("shadows_disabled"), !has("fog_disabled"));
    into.takes_ambient = !has("ambient_light_disabled");
    into.cull = match ["cull_disabled", "cull_front"].map(has) {
        [true, _] => Cull::Disabled,
        [_, true] => Cull::Front,
        _ => Cull::Back,
    };
}

fn linear(srgb: Vec4) -> Vec3 {
    srgb.truncate().map(srgb_to_linear).map(finite)
}

struct Uniforms<'a, P> {
    text: &'a ShaderText,
    parameters: &'a mut P,
}

impl<P> Uniforms<'_, P> {
    fn read_surface<T>(&mut self, into: &mut StandardSurface)
    where
        P: ShaderParameters<T>,
    {
        into.roughness = self.number("roughness").unwrap_or(into.roughness);
        into.metallic = self.number("metallic").unwrap_or(into.metallic);
        into.specular = self.number("specular").unwrap_or(into.specular);
        into.roughness_map = self.map("texture_roughness", TexelMeaning::Data, |_| Vec4::X);
        let channel = self.numbers("metallic_texture_channel").unwrap_or(Vec4::X);
        into.metallic_map = self.map("texture_metallic", TexelMeaning::Data, |_| channel);
        if let Some(packed) = self.map("texture_orm", TexelMeaning::Data, |_| Vec4::Y) {
            (into.roughness, into.metallic) = (1.0, 1.0);
            (into.metallic_map, into.roughness_map) = (Some(Map { weights: Vec4::Z, ..packed.clone() }), Some(packed));
        }
        into.normal_map = self.map("texture_normal", TexelMeaning::Data, |it| it.number("normal_scale").unwrap_or(1.0));
        let energy = self.number("emission_energy").unwrap_or(1.0);
        into.emission = self.numbers("emission").map_or(Vec3::ZERO, linear) * energy;
        into.emission_map = self.map("texture_emission", TexelMeaning::COLOR, |_| Vec3::splat(energy));
        into.vertex_color = if self.text.reads_color { VertexColor::Linear } else { VertexColor::Ignored };
    }

    fn read_uv_mapping<T>(&mut self, into: &mut StandardSurface)
    where
        P: ShaderParameters<T>,
    {
        into.uv_scale = self.numbers("uv1_scale").map_or(Vec3::ONE, Vec4::truncate);
        into.uv_offset = self.numbers("uv1_offset").map_or(Vec3::ZERO, Vec4::truncate);
        if let Some(sharpness) = self.number("uv1_blend_sharpness") {
            into.mapping = Mapping::Triplanar { sharpness, is_in_world: false };
        }
    }

    fn map<T, W>(&mut self, name: &str, meaning: TexelMeaning, weights: impl FnOnce(&mut Self) -> W) -> Option<Map<W>>
    where
        P: ShaderParameters<T>,
    {
        let texture = self.texture(name)?;
        Some(Map { texture: self.parameters.load(texture, meaning)?, weights: weights(self) })
    }

    fn texture<T>(&mut self, name: &str) -> Option<T>
    where
        P: ShaderParameters<T>,
    {
        self.text.uniforms.get(name)?;
        self.parameters.texture(name)
    }

    /// A uniform's value, or else its default.
    fn numbers<T>(&mut self, name: &str) -> Option<Vec4>
    where
        P: ShaderParameters<T>,
    {
        let default = match self.text.uniforms.get(name)?[..] {
            [all] => Some(Vec4::splat(all)),
            [x, y] => Some(Vec4::new(x, y, 0.0, 1.0)),
            [x, y, z] => Some(Vec4::new(x, y, z, 1.0)),
            [x, y, z, w] => Some(Vec4::new(x, y, z, w)),
            _ => None,
        };
        self.parameters.numbers(name).or(default).map(|numbers| numbers.map(finite))
    }

    fn number<T>(&mut self, name: &str) -> Option<f32>
    where
        P: ShaderParameters<T>,
    {
        self.numbers(name).map(|numbers| numbers.x)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use geodesic_material::Texture;

    use super::*;

    struct Values(&'static [(&'static str, f32)]);

    impl TextureLoader<()> for Values {
        fn load(&mut self, (): (), _: TexelMeaning) -> Option<Arc<Texture>> {
            geodesic_testkit::checker(2)
        }
    }

    impl ShaderParameters<()> for Values {
        fn texture(&mut self, _: &str) -> Option<()> {
            Some(())
        }

        fn numbers(&mut self, name: &str) -> Option<Vec4> {
            self.0.iter().find(|(known, _)| *known == name).map(|&(_, value)| Vec4::splat(value))
        }
    }

    fn guess(code: &str, values: &'static [(&'static str, f32)]) -> Material {
        guess_material(&ShaderText::parse(code), 0, &mut Values(values)).material
    }

    #[test]
    fn a_value_beats_the_default_and_counts_only_if_the_shader_declares_it() {
        let code = "uniform float roughness = 0.25; uniform float specular = 0.75;";
        let surface = guess(code, &[("specular", 0.125), ("metallic", 0.625)]).surface;
        assert_eq!((surface.roughness, surface.specular), (0.25, 0.125));
        assert_eq!(surface.metallic, Material::default().surface.metallic);
    }

    #[test]
    fn an_albedo_texture_with_no_colour_is_not_tinted() {
        let material = guess("uniform sampler2D texture_albedo;", &[]);
        assert!(
            material.surface.albedo == Vec3::ONE && material.surface.albedo_texture.is_some() && material.is_stand_in
        );
    }

    #[test]
    fn an_additive_shader_uses_its_alpha_only_if_it_writes_it() {
        let alpha = |body: &str| {
            guess(
                &format!("render_mode blend_add; uniform vec4 albedo; void fragment() {{ {body} }}"),
                &[("albedo", 0.5)],
            )
            .surface
            .alpha
        };
        assert_eq!((alpha(""), alpha("ALPHA = albedo.a;")), (1.0, 0.5));
    }

    #[test]
    fn a_shader_that_places_its_own_vertices_is_not_drawn() {
        assert_eq!(
            guess("void vertex() { POSITION = vec4(VERTEX, 1.0); }", &[]).digest(),
            Material::invisible().digest()
        );
    }
}
