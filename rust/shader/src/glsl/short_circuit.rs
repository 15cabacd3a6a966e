//! Naga runs both sides of `&&` and `||`. Where that could matter, they are written with `?:` instead.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::source::token::{Kind, Token};

const CHANGES: [&str; 13] = ["++", "--", "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
/// These end the operands of both operators.
const SEPARATORS: [&str; 7] = ["?", ":", ",", ";", "return", "else", "||"];

/// `functions` are those that `code` declares.
pub fn with_short_circuits(code: &[Token], functions: &FxHashSet<Arc<str>>) -> Vec<Token> {
    // What is written in the place of each token, if not itself, and what comes before it, in reverse.
    let mut edits: Vec<(Option<&str>, Vec<&str>)> = vec![(None, Vec::new()); code.len() + 1];
    // For each open bracket, where the left sides of a `||` and of an `&&` would start.
    let mut starts = vec![[0; 2]];
    for (at, token) in code.iter().enumerate() {
        let is_and = token.is("&&");
        if is_and || token.is("||") {
            let mut depth = 0;
            let is_inside = |it: &&Token| {
                depth += it.nesting();
                depth > 0 || (depth == 0 && !it.is_any(&SEPARATORS) && !(is_and && it.is_any(&["&&", "^^"])))
            };
            let right = &code[at + 1..][..code[at + 1..].iter().take_while(is_inside).count()];
            if right.iter().any(|it| it.is_any(&CHANGES) || functions.contains(&it.text)) {
                edits[starts.last().map_or(0, |it| it[usize::from(is_and)])].1.push("(");
                edits[at].0 = Some(if is_and { "?" } else { "? true :" });
                edits[at + 1 + right.len()].1.push(if is_and { ": false )" } else { ")" });
            }
        }
        match token.nesting() {
            1 => starts.push([at + 1; 2]),
            -1 => drop(starts.pop()),
            _ => {}
        }
        if let Some([or, and]) = starts.last_mut() {
            let is_separator = token.is_any(&SEPARATORS) || token.is_any(&CHANGES[2..]);
            *or = if is_separator && !token.is("||") { at + 1 } else { *or };
            *and = if is_separator || token.is("^^") { at + 1 } else { *and };
        }
    }
    let mut written = Vec::with_capacity(code.len());
    for (token, (own, before)) in code.iter().map(Some).chain([None]).zip(edits) {
        let Some(place) = token.or(code.last()) else { break };
        written.extend(before.into_iter().rev().chain(own).flat_map(|text| text.split(' ')).map(|text| {
            let kind = if text.len() > 1 { Kind::Word } else { Kind::Symbol };
            Token { kind, text: text.into(), ..place.clone() }
        }));
        written.extend(token.filter(|_| own.is_none()).cloned());
    }
    written
}
