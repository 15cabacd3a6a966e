//! Works out the conditions of `#if`, and the lengths of arrays.

use super::token::{Kind, Number, Token};
use crate::limits;

/// From those that bind least to those that bind most.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` if the tokens are not such an expression, or `value_of` does not know one of its words.
pub fn evaluate(tokens: &[Token], value_of: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut parser = Parser { rest: tokens, value_of };
    parser.binary(0, 0).filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a [Token],
    value_of: &'a dyn Fn(&str) -> Option<i64>,
}

impl Parser<'_> {
    fn binary(&mut self, least_rank: usize, depth: usize) -> Option<i64> {
        let mut left = self.unary(depth)?;
        while let Some(operator) = self.rest.first()
            && let Some(rank) = OPERATORS.iter().position(|it| operator.is_any(it)).filter(|rank| *rank >= least_rank)
        {
            self.rest = &self.rest[1..];
            let right = self.binary(rank + 1, depth + 1)?;
            left = match &*operator.text {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<<" => left.wrapping_shl(right as u32),
                ">>" => left.wrapping_shr(right as u32),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right)?,
                _ => left.checked_rem(right)?,
            };
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        let token = self.rest.split_off_first().filter(|_| depth < limits::NESTING)?;
        Some(match &*token.text {
            "!" => (self.unary(depth + 1)? == 0).into(),
            "~" => !self.unary(depth + 1)?,
            "-" => self.unary(depth + 1)?.wrapping_neg(),
            "+" => self.unary(depth + 1)?,
            "(" => self.binary(0, depth + 1).filter(|_| self.rest.split_off_first().is_some_and(|it| it.is(")")))?,
            "true" => 1,
            "false" => 0,
            word if token.kind == Kind::Word => (self.value_of)(word)?,
            _ => match token.number()? {
                Number::Int(value) | Number::Uint(value) => value.into(),
                Number::Float(_) => return None,
            },
        })
    }
}
