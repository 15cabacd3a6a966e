//! A refractive index that a user has written as an expression.

mod index;
mod interval;
mod survey;
mod surveyed;

pub use index::IndexFormula;
pub use survey::{INDICES, has_value};
pub use surveyed::SurveyedFormula;
