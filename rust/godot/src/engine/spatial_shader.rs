//! The extension's own spatial shaders.

use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;

/// A shader that is made from a string can include no file, so its include is put in here.
pub fn spatial_shader(code: &str) -> Gd<Shader> {
    let mut shader = Shader::new_gd();
    shader.set_code(&code.replace("#include \"albedo.gdshaderinc\"", include_str!("albedo.gdshaderinc")));
    shader
}

pub fn spatial_material(code: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&spatial_shader(code));
    material
}
