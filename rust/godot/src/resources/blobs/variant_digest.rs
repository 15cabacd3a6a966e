//! A canonical hash of a script's value: equal values give one hash, in every process.

use geodesic_blob::{Digest, Digester};
use godot::classes::Script;
use godot::global::{type_string, var_to_bytes};
use godot::prelude::*;

use crate::engine::property::stored_properties;

const MAX_DEPTH: usize = 64;
/// Arrays that share their parts can spell more values than could ever be visited.
const MAX_VALUES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum RecipeError {
    #[error("the recipe holds a number that is not finite")]
    NotFinite,
    #[error("the recipe holds a {0}, which is not the same from one run to the next")]
    Unstable(GString),
    #[error("the recipe is nested more than {MAX_DEPTH} deep, or holds itself")]
    Deep,
    #[error("the recipe holds more than the limit of {MAX_VALUES} values; put bulk data in packed arrays")]
    Large,
}

pub fn digest_value(value: &Variant) -> Result<Digest, RecipeError> {
    digest(value, 0, &mut 0)
}

fn digest(value: &Variant, depth: usize, visited: &mut usize) -> Result<Digest, RecipeError> {
    *visited += 1;
    if depth > MAX_DEPTH || *visited > MAX_VALUES {
        return Err(if depth > MAX_DEPTH { RecipeError::Deep } else { RecipeError::Large });
    }
    let mut inner = |value: &Variant| digest(value, depth + 1, visited);
    let kind = match value.get_type() {
        VariantType::STRING_NAME => VariantType::STRING,
        VariantType::OBJECT if !value.booleanize() => VariantType::NIL,
        other => other,
    };
    let mut digester = Digester::new("variant");
    digester.slice(&[kind.ord()]);
    match kind {
        VariantType::NIL => &mut digester,
        VariantType::STRING | VariantType::NODE_PATH => digester.slice(value.stringify().to_string().as_bytes()),
        VariantType::ARRAY => {
            let items = value.to::<AnyArray>();
            digester.slice(&items.iter_shared().map(|item| inner(&item)).collect::<Result<Vec<_>, _>>()?)
        }
        VariantType::DICTIONARY => {
            let entries = value.to::<AnyDictionary>();
            let pairs = entries.iter_shared().map(|(key, value)| Ok([inner(&key)?, inner(&value)?]));
            let mut pairs = pairs.collect::<Result<Vec<_>, RecipeError>>()?;
            pairs.sort_unstable();
            digester.slice(&pairs)
        }
        VariantType::OBJECT => {
            let unstable = |_| {
                RecipeError::Unstable(value.try_to::<Gd<Object>>().map_or("freed object".into(), |it| it.get_class()))
            };
            let resource = value.try_to::<Gd<Resource>>().map_err(unstable)?;
            digester.slice(resource.get_class().to_string().as_bytes());
            if let Ok(script) = resource.clone().try_cast::<Script>() {
                // An exported game has no source code.
                let name = Some(script.get_path()).filter(|path| !path.is_empty()).unwrap_or(script.get_source_code());
                return Ok(digester.slice(name.to_string().as_bytes()).finish());
            }
            for (name, value) in stored_properties(&resource).iter().filter(|(name, _)| !is_bookkeeping(name)) {
                digester.slice(name.as_bytes()).digest(Some(inner(value)?));
            }
            &mut digester
        }
        VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => {
            return Err(RecipeError::Unstable(type_string(kind.ord().into())));
        }
        VariantType::FLOAT => digester.slice(&finite([value.to::<f64>()])?),
        VariantType::PACKED_FLOAT64_ARRAY => digester.slice(&finite(value.to::<PackedFloat64Array>().to_vec())?),
        _ => {
            let bytes = var_to_bytes(value);
            match floats_start(kind) {
                Some(start) => {
                    let words = bytes.as_slice()[start..].as_chunks().0;
                    digester.slice(&finite(words.iter().map(|word| f32::from_le_bytes(*word).into()))?)
                }
                None => digester.slice(bytes.as_slice()),
            }
        }
    };
    Ok(digester.finish())
}

fn is_bookkeeping(property: &str) -> bool {
    matches!(property, "resource_name" | "resource_local_to_scene") || property.starts_with("metadata/_")
}

/// With −0.0 as 0.0.
fn finite(numbers: impl IntoIterator<Item = f64>) -> Result<Vec<f64>, RecipeError> {
    numbers.into_iter().map(|number| number.is_finite().then_some(number + 0.0).ok_or(RecipeError::NotFinite)).collect()
}

/// For the types that Godot encodes as 32-bit floats, the bytes before those: the type, and an array's length.
fn floats_start(kind: VariantType) -> Option<usize> {
    use VariantType as T;
    match kind {
        T::VECTOR2 | T::VECTOR3 | T::VECTOR4 | T::RECT2 | T::PLANE | T::QUATERNION | T::AABB | T::COLOR => Some(4),
        T::BASIS | T::TRANSFORM2D | T::TRANSFORM3D | T::PROJECTION => Some(4),
        T::PACKED_FLOAT32_ARRAY | T::PACKED_COLOR_ARRAY => Some(8),
        T::PACKED_VECTOR2_ARRAY | T::PACKED_VECTOR3_ARRAY | T::PACKED_VECTOR4_ARRAY => Some(8),
        _ => None,
    }
}
