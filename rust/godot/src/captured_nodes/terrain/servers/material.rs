//! The default material, which colours terrain by height and slope.

use std::sync::atomic::{AtomicI64, Ordering};

use geodesic_terrain::palette;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Shader, ShaderMaterial};
use godot::prelude::*;

static SHADER: AtomicI64 = AtomicI64::new(0);

/// Terrains share a shader for as long as any holds it. `known` has its instance id.
pub fn shared_shader(known: &AtomicI64, compile: fn() -> Gd<Shader>) -> Gd<Shader> {
    let id = InstanceId::try_from_i64(known.load(Ordering::Relaxed));
    let shader = id.and_then(|id| Gd::try_from_instance_id(id).ok()).unwrap_or_else(compile);
    known.store(shader.instance_id().to_i64(), Ordering::Relaxed);
    shader
}

pub fn create() -> Gd<ShaderMaterial> {
    let shader = shared_shader(&SHADER, compile);
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shader);
    material.set_shader_parameter("palette", &shader.get_meta("palette"));
    material
}

/// Spreads the colours over a range of local heights.
pub fn fit(material: &mut Gd<ShaderMaterial>, range: (f32, f32)) {
    material.set_shader_parameter("across", &Vector2::from_tuple(palette::across(range)).to_variant());
}

fn compile() -> Gd<Shader> {
    let (side, texels) = (palette::SIDE as i32, PackedByteArray::from(palette::texels().as_flattened()));
    let image = Image::create_from_data(side, side, false, Format::RGBA8, &texels);
    let mut shader = Shader::new_gd();
    shader.set_code(include_str!("terrain.gdshader"));
    shader.set_meta("palette", &ImageTexture::create_from_image(image.as_ref()).to_variant());
    shader
}
