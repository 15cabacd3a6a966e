//! Compiles the formula of a field or a gas: one expression of `POSITION` and `TIME`.

use crate::compiler::Compiler;
use crate::error::{Location, Result, ShaderError};
use crate::glsl::Glsl;
use crate::ir::{Program, with_gradient};
use crate::limits;
use crate::source::token::tokenize;
use crate::source::words_in;

/// People write `pow(x, 5.0)` for any `x`, though a GPU would not take a negative one.
const LONGEST_PRODUCT: u32 = 16;

/// The outputs are the value, and its gradient by [`Builtin::Coordinates`](crate::Builtin::Coordinates).
pub fn compile_formula(text: &str) -> std::result::Result<Program, ShaderError> {
    compile(text, &[]).map(|it| with_gradient(&it)).map_err(|error| error.in_files(&[]))
}

/// The one output is the value. It may also read `RHO`, `THETA`, `PHI` and `MASS`, and perhaps `FREQUENCY`.
pub fn compile_gas_formula(text: &str, has_frequency: bool) -> std::result::Result<Program, ShaderError> {
    let variables: &[&str] = if has_frequency { &["IS_GAS", "IS_LIGHT"] } else { &["IS_GAS"] };
    compile(text, variables).map_err(|error| error.in_files(&[]))
}

fn compile(text: &str, variables: &[&str]) -> Result<Program> {
    if text.len() > limits::FORMULA_BYTES {
        return Err(Location::START.error(format!("a formula has at most {} characters", limits::FORMULA_BYTES)));
    }
    let mut tokens = tokenize(text, 0)?;
    tokens.pop_if(|last| last.is(";"));
    let (first, mut depth) = (tokens.first().ok_or_else(|| Location::START.error("it is empty"))?, 0);
    for token in &tokens {
        depth += token.nesting();
        let is_derivative = ["dFd", "fwidth"].iter().any(|name| token.text.starts_with(name));
        if token.is("^") {
            return Err(token.location.error("`^` is not a power: write pow(x, y)"));
        } else if is_derivative
            || token.is_any(&[";", "{", "=", "+=", "-=", "*=", "/=", "++", "--"])
            || (token.is(",") && depth == 0)
        {
            return Err(token.location.error(format!("`{}` cannot be in a formula", token.text)));
        }
    }
    let defines = words_in(&tokens).into_iter().map(|word| format!("USES_{word}"));
    let defines = defines.chain(variables.iter().map(ToString::to_string));
    let glsl = || Glsl::new(include_str!("stages/formula.glsl"), defines, &tokens, &Default::default());
    let program = Compiler::run(glsl, |compiler| {
        compiler.lower(|lowering, _| {
            lowering.longest_product = LONGEST_PRODUCT;
            lowering.run("run_formula")?;
            Ok(lowering.global("out_formula").to_vec())
        })
    });
    program.map_err(|error| match error.location == Location::START {
        true => first.location.error(error.cause),
        false => error,
    })
}
