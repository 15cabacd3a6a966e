//! Splits text into tokens at white space, and counts lines.

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// From 1.
    pub line: usize,
}

impl Token<'_> {
    /// An error that quotes this token and goes on with `problem`.
    pub fn error(self, problem: &str) -> Error {
        let mut characters = self.text.chars();
        let shown: String = characters.by_ref().take(32).collect();
        let more = if characters.next().is_some() { "…" } else { "" };
        Error::Line { line: self.line, cause: format!("{shown:?}{more} {problem}") }
    }
}

#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

/// DOS programs end a text file with Ctrl-Z.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == '\x1a'
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let (gap, rest) = self.rest.split_at(self.rest.find(|character| !is_separator(character))?);
        let mut previous = 0;
        for byte in gap.bytes() {
            self.line += usize::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
            previous = byte;
        }
        let (text, rest) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        self.rest = rest;
        Some(Token { text, line: self.line })
    }
}
