//! A gas's formulas, compiled when they are set.

use std::sync::LazyLock;

use geodesic_gas::{GasFormula, Quantity};
use geodesic_shader::ShaderError;
use godot::classes::Engine;
use godot::prelude::*;

use super::GasVolume3D;
use crate::captured_nodes::field_source::formula::{describe_error, error_warning};
use crate::engine::property::refuse;

/// Both are in the order of [`Quantity::ALL`].
const PROPERTIES: [&str; 5] = [
    "emission_formula",
    "absorption_formula",
    "temperature_formula",
    "angular_momentum_formula",
    "radial_speed_formula",
];
static DEFAULTS: LazyLock<[GasFormula; 5]> =
    LazyLock::new(|| Quantity::ALL.map(|it| GasFormula::new(it, it.default_formula()).expect("it is a number")));

#[derive(Default)]
pub struct CompiledFormulas {
    /// The last of each that was set and had no error.
    good: [Option<GasFormula>; 5],
    errors: [Option<ShaderError>; 5],
}

impl CompiledFormulas {
    pub fn good(&self) -> [GasFormula; 5] {
        std::array::from_fn(|index| self.good[index].as_ref().unwrap_or_else(|| &DEFAULTS[index]).clone())
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        PROPERTIES.iter().zip(&self.errors).filter_map(|(name, error)| Some(error_warning(name, error.as_ref()?)))
    }
}

impl GasVolume3D {
    pub(super) fn text(&self, quantity: Quantity) -> &GString {
        [
            &self.emission_formula,
            &self.absorption_formula,
            &self.temperature_formula,
            &self.angular_momentum_formula,
            &self.radial_speed_formula,
        ][quantity as usize]
    }

    pub(super) fn set_formula(&mut self, quantity: Quantity, text: GString) {
        let index = quantity as usize;
        match GasFormula::new(quantity, &text.to_string()) {
            Ok(formula) => (self.formulas.good[index], self.formulas.errors[index]) = (Some(formula), None),
            // The inspector sets it at every key, and must not take back what is half typed.
            Err(error) if Engine::singleton().is_editor_hint() => self.formulas.errors[index] = Some(error),
            Err(error) => {
                return refuse(self.to_gd().upcast(), PROPERTIES[index], format!("it has {}", describe_error(&error)));
            }
        }
        *[
            &mut self.emission_formula,
            &mut self.absorption_formula,
            &mut self.temperature_formula,
            &mut self.angular_momentum_formula,
            &mut self.radial_speed_formula,
        ][index] = text;
    }
}
