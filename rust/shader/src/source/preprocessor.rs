//! Follows the directives of Godot's shader preprocessor.

use std::sync::Arc;

use super::integer_expression::evaluate;
use super::macros::Macros;
use super::token::{Kind, Token, tokenize};
use crate::error::{Location, Result};
use crate::limits;

/// Gives the code of the file at a whole path, or `None` if there is none.
pub type ReadInclude<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

pub struct Preprocessor<'a> {
    pub macros: Macros,
    /// The paths of the files from 1 on.
    pub includes: Vec<Arc<str>>,
    pub tokens: Vec<Token>,
    read_include: ReadInclude<'a>,
    bytes: usize,
}

/// An `#if` that has not ended.
struct Conditional {
    location: Location,
    is_active: bool,
    /// None of its later branches counts.
    is_decided: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(read_include: ReadInclude<'a>) -> Self {
        Self { macros: Macros::default(), includes: Vec::new(), tokens: Vec::new(), read_include, bytes: 0 }
    }

    /// Adds the tokens of the shader's own file.
    pub fn run(&mut self, code: &str, path: &str) -> Result<()> {
        self.count_bytes(code, Location::START)?;
        self.file(&tokenize(code, 0)?, path, 0)
    }

    fn count_bytes(&mut self, code: &str, location: Location) -> Result<()> {
        self.bytes += code.len();
        match self.bytes > limits::SOURCE_BYTES {
            true => Err(location.error(format!("with its includes it has more than {} bytes", limits::SOURCE_BYTES))),
            false => Ok(()),
        }
    }

    fn file(&mut self, tokens: &[Token], path: &str, depth: usize) -> Result<()> {
        let (mut open, mut pending) = (Vec::<Conditional>::new(), Vec::new());
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let is_active = open.last().is_none_or(|it| it.is_active);
            match line {
                [mark, name, rest @ ..] if mark.is("#") => {
                    self.macros.expand(std::mem::take(&mut pending), &mut self.tokens)?;
                    if name.is_any(&["if", "ifdef", "ifndef", "elif", "else", "endif"]) {
                        self.branch(&mut open, name, rest)?;
                    } else if is_active {
                        self.directive(name, rest, path, depth)?;
                    }
                }
                _ if is_active => pending.extend_from_slice(line),
                _ => {}
            }
        }
        match open.last() {
            Some(conditional) => Err(conditional.location.error("this #if has no #endif")),
            None => self.macros.expand(pending, &mut self.tokens),
        }
    }

    fn branch(&mut self, open: &mut Vec<Conditional>, name: &Token, rest: &[Token]) -> Result<()> {
        let (location, is_decided) = match name.text.starts_with("if") {
            true => (name.location, open.last().is_some_and(|outer| !outer.is_active)),
            false => {
                let last = open.pop().ok_or_else(|| name.location.error(format!("this #{} has no #if", name.text)))?;
                (last.location, last.is_decided)
            }
        };
        let is_active = match &*name.text {
            "endif" => return Ok(()),
            _ if is_decided => false,
            "else" => true,
            "if" | "elif" => self.condition(name, rest)?,
            _ => self.macros.has(&macro_name(name, rest)?.text) == name.is("ifdef"),
        };
        open.push(Conditional { location, is_active, is_decided: is_decided || is_active });
        Ok(())
    }

    fn condition(&mut self, name: &Token, mut rest: &[Token]) -> Result<bool> {
        let (mut tokens, mut expanded) = (Vec::new(), Vec::new());
        while let Some(token) = rest.split_off_first() {
            let (asked, length) = match rest {
                [open, asked, close, ..] if token.is("defined") && open.is("(") && close.is(")") => (asked, 3),
                [asked, ..] if token.is("defined") => (asked, 1),
                _ => {
                    tokens.push(token.clone());
                    continue;
                }
            };
            tokens.push(Token { text: self.macros.has(&asked.text).to_string().into(), ..token.clone() });
            rest = &rest[length..];
        }
        self.macros.expand(tokens, &mut expanded)?;
        let value = evaluate(&expanded, &|_| Some(0));
        Ok(value.ok_or_else(|| name.location.error("this condition cannot be worked out"))? != 0)
    }

    fn directive(&mut self, name: &Token, rest: &[Token], path: &str, depth: usize) -> Result<()> {
        match &*name.text {
            "define" => self.macros.define(macro_name(name, rest)?, &rest[1..])?,
            "undef" => self.macros.remove(&macro_name(name, rest)?.text),
            "include" => self.include(name.location, rest, path, depth + 1)?,
            "error" => {
                return Err(name.location.error(rest.iter().fold("#error".to_owned(), |all, it| all + " " + &it.text)));
            }
            "pragma" => {}
            other => return Err(name.location.error(format!("#{other} is not a directive"))),
        }
        Ok(())
    }

    /// As in Godot, each file is included once only.
    fn include(&mut self, location: Location, rest: &[Token], from: &str, depth: usize) -> Result<()> {
        let quoted = rest.first().filter(|it| it.kind == Kind::Quoted);
        let quoted = quoted.ok_or_else(|| location.error("#include needs a path in quotes"))?;
        let path: Arc<str> = whole_path(quoted.text.trim_matches('"'), from).into();
        if self.includes.contains(&path) {
            return Ok(());
        }
        if depth > limits::INCLUDE_DEPTH {
            return Err(location.error(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH)));
        }
        let code = (self.read_include)(&path).ok_or_else(|| location.error(format!("{path} cannot be included")))?;
        self.count_bytes(&code, location)?;
        self.includes.push(path.clone());
        self.file(&tokenize(&code, self.includes.len() as u32)?, &path, depth)
    }
}

fn macro_name<'t>(directive: &Token, rest: &'t [Token]) -> Result<&'t Token> {
    let name = rest.first().filter(|it| it.kind == Kind::Word);
    name.ok_or_else(|| directive.location.error(format!("#{} needs a name", directive.text)))
}

/// `path` may be relative to the folder of the file `from`.
fn whole_path(path: &str, from: &str) -> String {
    // A root is such as `res://`, `C:/` or `/`.
    let root_length = |path: &str| {
        path.find("://").map(|at| at + 3).or(path.find(":/").map(|at| at + 2)).or(path.starts_with('/').then_some(1))
    };
    let (root, folder, rest) = match (root_length(path), root_length(from)) {
        (Some(length), _) => (&path[..length], "", &path[length..]),
        (None, Some(length)) => {
            (&from[..length], from[length..].rsplit_once('/').map_or("", |(folder, _)| folder), path)
        }
        (None, None) => ("res://", "", path),
    };
    let mut names = Vec::new();
    for name in folder.split('/').chain(rest.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    format!("{root}{}", names.join("/"))
}
