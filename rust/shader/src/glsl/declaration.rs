//! Finds declarations of variables among tokens.

use crate::source::token::{Kind, Token, closing};

pub const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

pub struct Declaration<'a> {
    pub is_const: bool,
    /// With its brackets, if it is an array.
    pub data_type: &'a [Token],
    pub declarators: Vec<Declarator<'a>>,
    /// The number of its tokens, with the semicolon.
    pub length: usize,
}

pub struct Declarator<'a> {
    pub name: &'a Token,
    pub brackets: &'a [Token],
    pub value: Option<&'a [Token]>,
}

/// The tokens of the brackets that come first, if any do, and the rest.
fn split_brackets(tokens: &[Token]) -> (&[Token], &[Token]) {
    tokens.split_at(closing(tokens).filter(|_| tokens[0].is("[")).map_or(0, |end| end + 1))
}

/// Cuts at the commas that are outside all brackets.
pub fn split_list(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    })
}

impl<'a> Declaration<'a> {
    /// The one with which a statement starts, if it is one.
    pub fn at(tokens: &'a [Token]) -> Option<Self> {
        let start = tokens.iter().take_while(|it| it.is("const") || it.is_any(&PRECISIONS)).count();
        let is_type = |it: &&Token| it.kind == Kind::Word && !it.is_any(&["return", "else", "case", "struct", "do"]);
        tokens.get(start).filter(is_type)?;
        let (brackets, rest) = split_brackets(&tokens[start + 1..]);
        rest.first()
            .filter(|it| it.kind == Kind::Word && rest.get(1).is_some_and(|it| it.is_any(&["[", "=", ",", ";"])))?;
        let end = rest.iter().position(|it| it.is(";"))?;
        let declarator = |tokens: &'a [Token]| {
            let (name, rest) = tokens.split_first().filter(|(name, _)| name.kind == Kind::Word)?;
            match split_brackets(rest) {
                (brackets, []) => Some(Declarator { name, brackets, value: None }),
                (brackets, [sign, value @ ..]) => {
                    sign.is("=").then_some(Declarator { name, brackets, value: Some(value) })
                }
            }
        };
        Some(Self {
            is_const: tokens[0].is("const"),
            data_type: &tokens[start..=start + brackets.len()],
            declarators: split_list(&rest[..end]).map(declarator).collect::<Option<_>>()?,
            length: tokens.len() - rest.len() + end + 1,
        })
    }
}

/// The number of elements in `{ a, b }` or `float[](a, b)`.
pub fn element_count(value: &[Token]) -> usize {
    let first = value.iter().position(|it| it.is_any(&["{", "("])).map_or(value.len(), |at| at + 1);
    split_list(value.get(first..value.len().saturating_sub(1)).unwrap_or_default()).filter(|it| !it.is_empty()).count()
}
