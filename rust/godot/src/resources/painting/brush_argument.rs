use geodesic_terrain_edit::{Brush, Dab};
use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

use super::brush::TerrainBrush;
use crate::engine::convert::dvec3;
use crate::engine::error::AnyError;

/// A brush or null, as a type that can have a default.
#[derive(Clone, Debug, Default)]
pub struct BrushArgument(Option<Gd<TerrainBrush>>);

impl BrushArgument {
    /// With no brush it is round, and fades over its whole radius.
    pub fn dab(self, ends: [Vector3; 2], radius: f64, strength: f64) -> Result<Dab, AnyError> {
        let brush = self.0.map_or_else(|| Ok(Brush::default()), |mut brush| brush.bind_mut().brush())?;
        Ok(Dab::new(ends.map(dvec3), radius, strength, brush)?)
    }
}

impl GodotConvert for BrushArgument {
    type Via = Option<Gd<TerrainBrush>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl ToGodot for BrushArgument {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

impl FromGodot for BrushArgument {
    fn try_from_godot(brush: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(brush))
    }
}

// SAFETY: the default is null.
unsafe impl GodotImmutable for BrushArgument {}
