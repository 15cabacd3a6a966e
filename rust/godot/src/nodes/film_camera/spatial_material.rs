use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;

/// A shader that is made from a string can include no file, so its include is put in here.
pub fn spatial_material(code: &str) -> Gd<ShaderMaterial> {
    let mut shader = Shader::new_gd();
    shader.set_code(&code.replace("#include \"albedo.gdshaderinc\"", include_str!("albedo.gdshaderinc")));
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shader);
    material
}
