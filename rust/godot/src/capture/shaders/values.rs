//! From the value of a shader parameter to the words of its uniform, by Godot's rules.

use geodesic_shader::{DataType, NumberKind, Uniform};
use glam::{Mat3, Mat4};
use godot::prelude::*;

use crate::engine::convert::{affine, mat3};

/// A `Color` is decoded if `is_linear`. `None` for a value that is not set, and for a sampler.
pub fn words_of(uniform: &Uniform, value: &Variant, is_linear: bool) -> Option<Vec<u32>> {
    let DataType::Numbers { kind, rows, columns } = uniform.data_type else { return None };
    let is_linear = is_linear && !uniform.has_hint("color_conversion_disabled");
    let numbers = |value: &Variant, size: usize| {
        let mut numbers = match (kind, value.get_type()) {
            (NumberKind::Bool, VariantType::INT) if size > 1 => {
                (0..4).map(|bit| (value.to::<i64>() >> bit & 1) as f64).collect()
            }
            _ => numbers_in(value, rows, is_linear),
        };
        numbers.resize(size, 0.0);
        numbers.into_iter().map(move |number| kind.word(number))
    };
    let Some(items) = items_of(value) else {
        return (!value.is_nil()).then(|| numbers(value, rows * columns).collect());
    };
    // A list of plain numbers fills one element after another.
    let is_plain =
        |item: &Variant| matches!(item.get_type(), VariantType::BOOL | VariantType::INT | VariantType::FLOAT);
    Some(
        items.iter_shared().flat_map(|item| numbers(&item, if is_plain(&item) { 1 } else { rows * columns })).collect(),
    )
}

/// A texture, or those of an array.
pub fn objects_in(value: &Variant) -> Vec<Option<Gd<Object>>> {
    match items_of(value) {
        Some(items) => items.iter_shared().map(|item| item.try_to().ok()).collect(),
        None => vec![value.try_to().ok()],
    }
}

fn items_of(value: &Variant) -> Option<AnyArray> {
    (value.get_type().ord() >= VariantType::ARRAY.ord()).then(|| value.try_to_relaxed().ok())?
}

/// A matrix is by columns, each of `rows` numbers.
fn numbers_in(value: &Variant, rows: usize, is_linear: bool) -> Vec<f64> {
    let floats = |numbers: &[f32]| numbers.iter().map(|&it| it.into()).collect();
    let ints = |numbers: &[i32]| numbers.iter().map(|&it| it.into()).collect();
    let matrix = |matrix: Mat4| {
        let columns = matrix.to_cols_array_2d();
        columns.iter().flat_map(|column| &column[..rows]).map(|&it| it.into()).collect()
    };
    match value.get_type() {
        VariantType::BOOL | VariantType::INT | VariantType::FLOAT => vec![value.try_to_relaxed().unwrap_or(0.0)],
        VariantType::VECTOR2 => floats(&value.to::<Vector2>().to_array()),
        VariantType::VECTOR3 => floats(&value.to::<Vector3>().to_array()),
        VariantType::VECTOR4 => floats(&value.to::<Vector4>().to_array()),
        VariantType::VECTOR2I => ints(&value.to::<Vector2i>().to_array()),
        VariantType::VECTOR3I => ints(&value.to::<Vector3i>().to_array()),
        VariantType::VECTOR4I => ints(&value.to::<Vector4i>().to_array()),
        VariantType::COLOR => {
            let Color { r, g, b, a } = if is_linear { value.to::<Color>().srgb_to_linear() } else { value.to() };
            floats(&[r, g, b, a])
        }
        VariantType::PLANE => {
            let Plane { normal, d } = value.to();
            floats(&[normal.x, normal.y, normal.z, d])
        }
        VariantType::QUATERNION => {
            let Quaternion { x, y, z, w } = value.to();
            floats(&[x, y, z, w])
        }
        VariantType::RECT2 | VariantType::RECT2I => {
            let Rect2 { position, size } = value.try_to_relaxed().unwrap_or_default();
            floats(&[position.x, position.y, size.x, size.y])
        }
        VariantType::TRANSFORM2D => {
            let Transform2D { a, b, origin } = value.to();
            matrix(Mat4::from_mat3(Mat3::from_cols_array(&[a.x, a.y, 0.0, b.x, b.y, 0.0, origin.x, origin.y, 1.0])))
        }
        VariantType::BASIS => matrix(Mat4::from_mat3(mat3(value.to()))),
        VariantType::TRANSFORM3D => matrix(affine(value.to()).into()),
        VariantType::PROJECTION => {
            matrix(Mat4::from_cols_array_2d(&value.to::<Projection>().cols.map(|it| it.to_array())))
        }
        _ => Vec::new(),
    }
}
