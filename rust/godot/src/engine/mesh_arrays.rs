use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::prelude::*;

pub fn add_triangle_surface(mesh: &mut Gd<ArrayMesh>, attributes: &[(ArrayType, Variant)]) {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    attributes.iter().for_each(|(slot, array)| arrays.set(slot.ord() as usize, array));
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
}
