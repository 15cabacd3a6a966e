//! Cuts code into tokens.

use std::sync::Arc;

use crate::error::{Location, Result};

/// Longest first. Any other character is a symbol by itself.
const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// Its text has its quotes.
    Quoted,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Arc<str>,
    pub location: Location,
    pub starts_line: bool,
}

#[derive(Clone, Copy)]
pub enum Number {
    Int(u32),
    Uint(u32),
    Float(f32),
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    /// 1 for a bracket that opens, and −1 for one that closes.
    pub fn nesting(&self) -> i32 {
        i32::from(self.is_any(&["(", "[", "{"])) - i32::from(self.is_any(&[")", "]", "}"]))
    }

    pub fn number(&self) -> Option<Number> {
        let text = (self.kind == Kind::Number).then(|| self.text.to_ascii_lowercase())?;
        let (digits, whole): (_, fn(u32) -> Number) =
            text.strip_suffix('u').map_or((&*text, Number::Int), |digits| (digits, Number::Uint));
        match digits.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(whole),
            None if digits.bytes().all(|byte| byte.is_ascii_digit()) => digits.parse().ok().map(whole),
            None => text.strip_suffix('f').unwrap_or(&text).parse().ok().map(Number::Float),
        }
    }
}

/// The index of the bracket that closes the one with which `tokens` start.
pub fn closing(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += token.nesting();
        depth <= 0
    })
}

pub fn tokenize(code: &str, file: u32) -> Result<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::new(), code);
    let (mut location, mut starts_line) = (Location { file, ..Location::START }, true);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = next(rest, first).ok_or_else(|| location.error("this comment never ends"))?;
        let text = &rest[..length];
        if let Some(kind) = kind {
            tokens.push(Token { kind, text: text.into(), location, starts_line: std::mem::take(&mut starts_line) });
        }
        starts_line |= first == '\n';
        for character in text.chars() {
            (location.line, location.column) =
                if character == '\n' { (location.line + 1, 1) } else { (location.line, location.column + 1) };
        }
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// The kind and length of what `rest` starts with. Space and comments have no kind.
fn next(rest: &str, first: char) -> Option<(Option<Kind>, usize)> {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let line = || rest.find('\n').unwrap_or(rest.len());
    let after = &rest[first.len_utf8()..];
    Some(match first {
        _ if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
        '/' if after.starts_with('/') => (None, line()),
        '/' if after.starts_with('*') => (None, rest[2..].find("*/")? + 4),
        '\\' if after.trim_start_matches([' ', '\t', '\r']).starts_with('\n') => (None, line() + 1),
        '"' => match after.find(['"', '\n']).filter(|&end| after[end..].starts_with('"')) {
            Some(end) => (Some(Kind::Quoted), end + 2),
            None => (Some(Kind::Symbol), 1),
        },
        _ if first.is_ascii_digit() || (first == '.' && after.starts_with(|it: char| it.is_ascii_digit())) => {
            let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
            let is_sign = |at: usize, it: char| matches!(it, '+' | '-') && !is_hex && rest[..at].ends_with(['e', 'E']);
            let end = rest.char_indices().find(|&(at, it)| !(is_in_word(it) || it == '.' || is_sign(at, it)));
            (Some(Kind::Number), end.map_or(rest.len(), |(at, _)| at))
        }
        _ if is_in_word(first) => (Some(Kind::Word), rest.find(|it| !is_in_word(it)).unwrap_or(rest.len())),
        _ => {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Some(Kind::Symbol), symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    })
}
