//! Numbers with a decimal point or a decimal comma.
//!
//! `1,705` could also be a height with its thousands marked, so it is read only if the file shows what its commas are.

use super::tokens::Token;
use crate::Error;

/// A height that reads as more than this with a decimal comma would, in thousands, top Everest even in feet.
const MAX_THOUSANDS: f64 = 30.0;

#[derive(Default)]
pub struct Numbers<'a> {
    /// The first number whose comma could mark thousands.
    ambiguous: Option<Token<'a>>,
    /// Some comma stands where none that marks thousands could.
    has_decimal_comma: bool,
    /// Some height is too great if its comma marks thousands.
    has_too_many_thousands: bool,
    scratch: String,
}

impl<'a> Numbers<'a> {
    pub fn read(&mut self, token: Token<'a>) -> Result<f64, Error> {
        token.text.parse().or_else(|_| self.read_unusual(token))
    }

    pub fn height(&mut self, token: Token<'a>) -> Result<f64, Error> {
        token.text.parse().or_else(|_| {
            let value = self.read_unusual(token)?;
            self.has_too_many_thousands |= value.abs() > MAX_THOUSANDS;
            Ok(value)
        })
    }

    fn read_unusual(&mut self, token: Token<'a>) -> Result<f64, Error> {
        if let Some((whole, fraction)) = token.text.split_once(',') {
            self.scratch.clear();
            self.scratch.extend([whole, ".", fraction]);
            if let Ok(value) = self.scratch.parse() {
                if could_mark_thousands(whole, fraction) {
                    self.ambiguous.get_or_insert(token);
                } else {
                    self.has_decimal_comma = true;
                }
                return Ok(value);
            }
        }
        if is_not_finite(token.text) {
            Ok(f64::NAN)
        } else if token.text.contains([',', ';']) {
            Err(token.error("is not a number; put spaces between values, and no marks between thousands"))
        } else {
            Err(token.error("is not a number"))
        }
    }

    /// To be called once every number is read. `body` is the text of the heights.
    pub fn check_commas(&self, body: &str) -> Result<(), Error> {
        let are_decimal = || self.has_decimal_comma || (self.has_too_many_thousands && !body.contains('.'));
        match self.ambiguous {
            Some(token) if !are_decimal() => Err(token.error(
                "is ambiguous, since its comma could mark decimals or thousands; use decimal points and no commas",
            )),
            _ => Ok(()),
        }
    }
}

fn could_mark_thousands(whole: &str, fraction: &str) -> bool {
    let whole = whole.trim_start_matches(['-', '+']);
    (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
}

/// NaN and infinity, also as Microsoft's C library, R and GDAL print them.
pub fn is_not_finite(text: &str) -> bool {
    let text = text.trim_start_matches(['-', '+']).to_ascii_lowercase();
    matches!(text.as_str(), "nan" | "inf" | "infinity" | "na" | "null")
        || ["nan(", "1.#", "1,#"].iter().any(|start| text.starts_with(start))
}
