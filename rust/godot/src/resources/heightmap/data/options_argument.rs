use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

/// The options of `load_file`, as a type that can have a default.
#[derive(Clone, Debug)]
pub struct OptionsArgument(pub(super) AnyDictionary);

impl Default for OptionsArgument {
    fn default() -> Self {
        Self(VarDictionary::new().into_read_only().upcast_any_dictionary())
    }
}

impl GodotConvert for OptionsArgument {
    type Via = AnyDictionary;

    fn godot_shape() -> GodotShape {
        AnyDictionary::godot_shape()
    }
}

impl ToGodot for OptionsArgument {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyDictionary {
        self.0.clone()
    }
}

impl FromGodot for OptionsArgument {
    fn try_from_godot(options: AnyDictionary) -> Result<Self, ConvertError> {
        Ok(Self(options))
    }
}

// SAFETY: the default is empty and read-only.
unsafe impl GodotImmutable for OptionsArgument {}
