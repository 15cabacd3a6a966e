//! Defines and expands macros.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::token::{Kind, Token, tokenize};
use crate::error::{Location, Result};
use crate::limits;

struct Macro {
    parameters: Option<Vec<Arc<str>>>,
    body: Vec<Token>,
}

/// A token, and the macros that it came from, which it does not call again.
type Pending = (Token, Arc<[Arc<str>]>);

#[derive(Default)]
pub struct Macros {
    known: FxHashMap<Arc<str>, Macro>,
    /// The tokens that have been looked at so far.
    work: usize,
}

impl Macros {
    pub fn has(&self, name: &str) -> bool {
        self.known.contains_key(name)
    }

    pub fn remove(&mut self, name: &str) {
        self.known.remove(name);
    }

    pub fn define_number(&mut self, name: &str, value: u32) {
        let text = value.to_string().into();
        let body = vec![Token { kind: Kind::Number, text, location: Location::START, starts_line: false }];
        self.known.insert(name.into(), Macro { parameters: None, body });
    }

    /// `rest` is what follows the name in a `#define`.
    pub fn define(&mut self, name: &Token, mut rest: &[Token]) -> Result<()> {
        let name_end = Location { column: name.location.column + name.text.len() as u32, ..name.location };
        let mut parameters = None;
        if rest.first().is_some_and(|it| it.is("(") && it.location == name_end) {
            let end =
                rest.iter().position(|it| it.is(")")).ok_or_else(|| name_end.error("this bracket is not closed"))?;
            parameters = Some(rest[1..end].iter().filter(|it| !it.is(",")).map(|it| it.text.clone()).collect());
            rest = &rest[end + 1..];
        }
        self.known.insert(name.text.clone(), Macro { parameters, body: rest.to_vec() });
        Ok(())
    }

    /// Adds the expanded tokens to `output`. Those of a macro's body take the place where it was called.
    pub fn expand(&mut self, tokens: Vec<Token>, output: &mut Vec<Token>) -> Result<()> {
        let none = Arc::<[Arc<str>]>::default();
        let mut input: Vec<Pending> = tokens.into_iter().rev().map(|token| (token, none.clone())).collect();
        while let Some((token, origins)) = input.pop() {
            spend(&mut self.work, 1, &token)?;
            let is_called = |it: &&Macro| it.parameters.is_none() || input.last().is_some_and(|(next, _)| next.is("("));
            let Some(called) = self.known.get(&token.text).filter(is_called).filter(|_| !origins.contains(&token.text))
            else {
                output.push(token);
                continue;
            };
            if origins.len() >= limits::NESTING {
                return Err(token.location.error(format!("macros are nested more than {} deep", limits::NESTING)));
            }
            let parameters = called.parameters.as_deref();
            let arguments = parameters.map_or(Ok(Vec::new()), |it| take_arguments(&token, it.len(), &mut input))?;
            spend(&mut self.work, arguments.iter().map(Vec::len).sum(), &token)?;
            let origins: Arc<[Arc<str>]> = origins.iter().cloned().chain([token.text.clone()]).collect();
            let mut body: Vec<Pending> = Vec::new();
            for part in &called.body {
                let before = body.len();
                match parameters.into_iter().flatten().position(|name| *name == part.text) {
                    Some(index) => body.extend_from_slice(&arguments[index]),
                    None => body.push((Token { location: token.location, ..part.clone() }, origins.clone())),
                }
                spend(&mut self.work, body.len() - before, &token)?;
            }
            input.extend(pasted(body)?.into_iter().rev());
        }
        Ok(())
    }
}

fn spend(work: &mut usize, tokens: usize, at: &Token) -> Result<()> {
    *work += tokens;
    match *work > limits::TOKENS {
        true => Err(at.location.error(format!("with its macros it has more than {} tokens", limits::TOKENS))),
        false => Ok(()),
    }
}

/// `input` ends with the bracket that opens them.
fn take_arguments(name: &Token, count: usize, input: &mut Vec<Pending>) -> Result<Vec<Vec<Pending>>> {
    let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    input.pop();
    while depth >= 0 {
        let next = input.pop().ok_or_else(|| name.location.error(format!("the call of {} never ends", name.text)))?;
        depth += next.0.nesting();
        if depth < 0 || (depth == 0 && next.0.is(",")) {
            arguments.push(std::mem::take(&mut current));
        } else {
            current.push(next);
        }
    }
    if arguments.len() != count.max(1) {
        return Err(name.location.error(format!("{} takes {count} arguments, not {}", name.text, arguments.len())));
    }
    Ok(arguments)
}

/// Joins the tokens on the two sides of each `##`.
fn pasted(body: Vec<Pending>) -> Result<Vec<Pending>> {
    const LONGEST_WORD: usize = 1024;
    let (mut result, mut rest): (Vec<Pending>, _) = (Vec::with_capacity(body.len()), body.into_iter());
    while let Some((token, origins)) = rest.next() {
        if !token.is("##") {
            result.push((token, origins));
            continue;
        }
        let sides = [result.pop(), rest.next()].map(|side| side.map(|(token, _)| token.text).unwrap_or_default());
        let text = Some(sides.concat()).filter(|text| text.len() <= LONGEST_WORD);
        let joined = text.and_then(|text| tokenize(&text, 0).ok());
        let joined = joined.ok_or_else(|| token.location.error("## gives no token here"))?;
        result.extend(joined.into_iter().map(|it| (Token { location: token.location, ..it }, origins.clone())));
    }
    Ok(result)
}
