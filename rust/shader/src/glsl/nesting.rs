//! Refuses code that would take a recursive parser too deep.

use crate::error::Result;
use crate::limits;
use crate::source::token::Token;

/// Also checks that the brackets match.
pub fn check(tokens: &[Token]) -> Result<()> {
    // Each bracket that is open, and the length of the expression before it.
    let mut open: Vec<(&Token, usize)> = Vec::new();
    let (mut length, mut branches) = (0, 0);
    for token in tokens {
        length += 1;
        branches += usize::from(token.is("else"));
        match token.nesting() {
            1 => open.push((token, length)),
            -1 => {
                let pair = |(first, _): &(&Token, usize)| {
                    ["()", "[]", "{}"].contains(&&*format!("{}{}", first.text, token.text))
                };
                let (_, before) =
                    open.pop().filter(pair).ok_or_else(|| token.location.error("this bracket closes nothing"))?;
                length = before;
            }
            _ if token.is_any(&[",", ";"]) => length = open.last().map_or(0, |(_, before)| *before),
            _ => {}
        }
        if token.is("}") {
            length = open.last().map_or(0, |(_, before)| *before);
            branches = if open.is_empty() { 0 } else { branches };
        }
        if open.len() > limits::NESTING {
            return Err(token.location.error(format!("brackets are nested more than {} deep", limits::NESTING)));
        }
        if length.max(branches) > limits::CHAIN {
            return Err(token.location.error(format!("an expression or a function has over {} parts", limits::CHAIN)));
        }
    }
    open.last().map_or(Ok(()), |(token, _)| Err(token.location.error("this bracket is not closed")))
}
