//! A field's `index_formula`, compiled when it is set.

use std::cell::RefCell;
use std::sync::Arc;

use geodesic_optics::{IndexFormula, ShapeType, SurveyedFormula};
use geodesic_shader::ShaderError;

/// It bends nothing, so it need not be compiled.
pub const FIRST_FORMULA: &str = "1.0";

#[derive(Default)]
pub struct CompiledFormula {
    /// The last that had no error.
    good: Option<Arc<IndexFormula>>,
    error: Option<ShaderError>,
    surveyed: RefCell<Option<Arc<SurveyedFormula>>>,
}

impl CompiledFormula {
    pub fn set(&mut self, text: &str) {
        match IndexFormula::new(text) {
            Ok(formula) => (self.good, self.error) = (Some(Arc::new(formula)), None),
            Err(error) => self.error = Some(error),
        }
    }

    /// Over a shape with its `r_outer`.
    pub fn at_time(&self, time: f32, region: (ShapeType, f32)) -> Option<Arc<SurveyedFormula>> {
        let good = self.good.as_ref()?;
        let (formula, mut known) =
            (good.at_time(time).map_or_else(|| good.clone(), Arc::new), self.surveyed.borrow_mut());
        known.take_if(|it| (&it.formula, it.region) != (&formula, region));
        Some(known.get_or_insert_with(|| Arc::new(SurveyedFormula::new(formula, region))).clone())
    }

    pub fn warnings(&self, surveyed: Option<&SurveyedFormula>) -> impl Iterator<Item = String> {
        let error = self.error.as_ref().map(|error| error_warning("index_formula", error));
        let gap = surveyed.and_then(SurveyedFormula::point_without_value).map(|point| {
            format!(
                "index_formula is not a positive number at ({:.2}, {:.2}, {:.2}), and rays there are exhausted. Lower \
                 r_outer, or change the formula.",
                point.x, point.y, point.z
            )
        });
        error.into_iter().chain(gap)
    }
}

/// Such as "an error at column 3: ...".
pub fn describe_error(ShaderError { line, column, cause, .. }: &ShaderError) -> String {
    let place = if *line > 1 { format!("line {line}, column {column}") } else { format!("column {column}") };
    format!("an error at {place}: {cause}")
}

/// For a property that keeps its text although that has an error.
pub fn error_warning(property: &str, error: &ShaderError) -> String {
    format!("{property} has {}. The last formula without an error is used.", describe_error(error))
}
