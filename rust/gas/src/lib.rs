//! Gas that emits and absorbs light: its formulas, its motion, and how finely a ray must sample it.

mod crossing;
mod formulas;
mod model;
mod presets;
mod step_sizes;
mod survey;
mod volume;

pub use crossing::Crossing;
pub use formulas::{GasFormula, Quantity};
pub use model::{Coefficients, GasModel, GasSettings};
pub use presets::Preset;
pub use volume::{GasVolume, PlacedGas};
