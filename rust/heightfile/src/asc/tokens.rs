//! Splits text into words, and keeps count of lines.

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// From 1.
    pub line: usize,
}

impl Word<'_> {
    /// An error that quotes this word and goes on with `fault`.
    pub fn error(self, fault: &str) -> Error {
        let mut characters = self.text.chars();
        let shown: String = characters.by_ref().take(32).collect();
        let more = if characters.next().is_some() { "…" } else { "" };
        Error::Line { line: self.line, cause: format!("{shown:?}{more} {fault}") }
    }
}

#[derive(Clone, Debug)]
pub struct Words<'a> {
    rest: &'a str,
    line: usize,
}

/// DOS programs end a text file with Ctrl-Z.
fn is_gap(character: char) -> bool {
    character.is_whitespace() || character == '\x1a'
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        let (gap, rest) = self.rest.split_at(self.rest.find(|character| !is_gap(character))?);
        let mut previous = 0;
        for byte in gap.bytes() {
            self.line += usize::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
            previous = byte;
        }
        let (text, rest) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
        self.rest = rest;
        Some(Word { text, line: self.line })
    }
}
