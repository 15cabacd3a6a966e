//! From the tokens of Godot's language to GLSL that `naga` reads as Godot would.
//!
//! Naga works out constant expressions by stricter rules than a GPU's: it refuses `1.0 / 0.0` and `1 << 31`. So each
//! literal becomes a call and each constant a variable, except where GLSL needs a constant. Lowering folds them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::PREFIX;
use super::declaration::{Declaration, Declarator, PRECISIONS, element_count, split_list};
use crate::error::Result;
use crate::limits;
use crate::source::DataType;
use crate::source::integer_expression::evaluate;
use crate::source::token::{Kind, Number, Token, closing};

const KEYWORDS: [&str; 18] = [
    "true", "false", "void", "struct", "if", "else", "for", "while", "switch", "case", "default", "break", "continue",
    "return", "discard", "in", "out", "inout",
];
/// The start of the name of each function that gives a global variable its first value.
pub const INITIALIZER: &str = "initialize_";

/// Where some tokens are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Global,
    Struct,
    Function,
    /// No statement starts there.
    Parentheses,
    /// GLSL needs a constant there.
    Constant,
}

type Write<'a> = &'a mut dyn FnMut(&Token, &str);

pub struct Dialect<'a> {
    /// Those that the shader declares, and those that the stages give in the place of naga's.
    functions: &'a FxHashSet<Arc<str>>,
    library: &'a FxHashSet<&'a str>,
    /// The variables in scope, each with its value if it is an integer constant, which may be the length of an array.
    variables: Vec<(Arc<str>, Option<i64>)>,
    /// The arrays so far, with their elements' type and number, and the structs, with their members' types.
    arrays: Vec<(Arc<str>, Token, usize)>,
    structs: Vec<(Arc<str>, Vec<Token>)>,
}

impl<'a> Dialect<'a> {
    pub fn new(functions: &'a FxHashSet<Arc<str>>, library: &'a FxHashSet<&'a str>) -> Self {
        Self { functions, library, variables: Vec::new(), arrays: Vec::new(), structs: Vec::new() }
    }

    pub fn translate(&mut self, mut rest: &[Token], place: Place, write: Write) -> Result<()> {
        let mut before: [Option<&Token>; 2] = [None; 2];
        while let Some(token) = rest.first() {
            let starts_statement = !matches!(place, Place::Parentheses | Place::Constant)
                && before[1].is_none_or(|it| it.is_any(&[";", "}"]));
            let length = match &*token.text {
                "do" => self.do_while(token, &rest[1..], write)? + 1,
                _ if starts_statement && token.kind == Kind::Word && !token.is_any(&KEYWORDS) => {
                    match Declaration::at(rest) {
                        Some(declaration) => self.declare(&declaration, place, write).map(|()| declaration.length)?,
                        None => self.token(rest, None, place, write).map(|()| 1)?,
                    }
                }
                "[" | "{" | "(" => self.bracketed(rest, before, place, write)?,
                "case" => {
                    let length = rest.iter().take_while(|it| !it.is(":")).count();
                    write(token, "case");
                    self.translate(&rest[1..length], Place::Constant, write).map(|()| length)?
                }
                _ => self.token(rest, before[1], place, write).map(|()| 1)?,
            };
            (before, rest) = ([before[1], Some(&rest[length - 1])], &rest[length..]);
        }
        Ok(())
    }

    /// Writes the first token.
    fn token(&self, tokens: &[Token], before: Option<&Token>, place: Place, write: Write) -> Result<()> {
        let (token, next) = (&tokens[0], tokens.get(1));
        let is_member = before.is_some_and(|it| it.is("."));
        match token.kind {
            _ if token.is("const") || token.is_any(&PRECISIONS) || (token.is(",") && next.is_none()) => {}
            Kind::Word => write(token, &self.name(&token.text, is_member, next.is_some_and(|it| it.is("(")))),
            Kind::Number => write(token, &literal(token, place == Place::Constant)?),
            Kind::Symbol if token.text.chars().all(|it| "+-*/%<>=!&|^~?:;,.".contains(it)) => write(token, &token.text),
            _ => return Err(token.location.error(format!("`{}` is not expected here", token.text))),
        }
        Ok(())
    }

    /// Writes a bracket, the one that closes it and all between them. Returns the tokens that it took.
    fn bracketed(
        &mut self,
        tokens: &[Token],
        before: [Option<&Token>; 2],
        place: Place,
        write: Write,
    ) -> Result<usize> {
        let (first, end) =
            (&tokens[0], closing(tokens).ok_or_else(|| tokens[0].location.error("this bracket is not closed"))?);
        let inside = &tokens[1..end];
        let length = first.is("[").then(|| evaluate(inside, &|name| self.constant(name))).flatten();
        // A parameter or a function's result may be an array too.
        let declared = match (before, tokens.get(end + 1).filter(|it| it.kind == Kind::Word)) {
            ([_, Some(element)], Some(name)) => Some((element, name)),
            ([Some(element), Some(name)], None) if element.kind == Kind::Word && !element.is_any(&KEYWORDS) => {
                Some((element, name))
            }
            _ => None,
        };
        self.arrays.extend(
            declared.zip(length).map(|((element, name), length)| (name.text.clone(), element.clone(), length as usize)),
        );
        if length > Some(limits::ARRAY_LENGTH as i64) {
            return Err(first.location.error(format!("an array has at most {} elements", limits::ARRAY_LENGTH)));
        }
        let [second_last, last] = before.map(|token| token.map_or("", |it| &*it.text));
        let assigned = (first.is("{") && last == "=").then(|| self.array_named(second_last));
        if let Some((element, _)) = assigned.flatten() {
            return self.array(&element, &tokens[..=end], write).map(|()| end + 1);
        }
        write(first, &first.text);
        let outer_variables = self.variables.len();
        match (&*first.text, self.structs.iter().find(|(name, _)| **name == *last).cloned()) {
            ("[", _) => self.translate(inside, Place::Constant, write)?,
            ("{", _) if second_last == "struct" => {
                self.structs.push((last.into(), Vec::new()));
                self.translate(inside, Place::Struct, write)?;
            }
            ("{", _) => self.translate(inside, Place::Function, write)?,
            (_, Some((_, members))) => {
                for (index, argument) in split_list(inside).enumerate() {
                    write(first, if index > 0 { "," } else { "" });
                    match members.get(index).filter(|_| argument.first().is_some_and(|it| it.is("{"))) {
                        Some(element) => self.array(element, argument, write)?,
                        None => self.translate(argument, Place::Parentheses, write)?,
                    }
                }
            }
            _ => self.translate(inside, if place == Place::Constant { place } else { Place::Parentheses }, write)?,
        }
        self.variables.truncate(outer_variables);
        write(&tokens[end], &tokens[end].text);
        Ok(end + 1)
    }

    /// Writes `{ a, b }` as a constructor, since GLSL has it only in declarations.
    fn array(&mut self, element: &Token, list: &[Token], write: Write) -> Result<()> {
        write(&list[0], &format!("{}[{}](", self.name(&element.text, false, false), element_count(list)));
        self.translate(list.get(1..list.len() - 1).unwrap_or_default(), Place::Parentheses, write)?;
        write(&list[0], ")");
        Ok(())
    }

    /// The type of its elements, and their number.
    fn array_named(&self, name: &str) -> Option<(Token, usize)> {
        self.arrays.iter().rfind(|(known, ..)| **known == *name).map(|(_, element, length)| (element.clone(), *length))
    }

    /// That of a list, a constructor, a variable, a member or a function's result.
    fn length_of(&self, value: &[Token]) -> usize {
        let name = if value.last().is_some_and(|it| it.kind == Kind::Word) { value.last() } else { value.first() };
        name.and_then(|it| self.array_named(&it.text)).map_or_else(|| element_count(value), |(_, length)| length)
    }

    fn constant(&self, name: &str) -> Option<i64> {
        self.variables.iter().rfind(|(known, _)| **known == *name)?.1
    }

    /// Writes each variable by itself, since naga would give an array's brackets to those after it.
    fn declare(&mut self, declaration: &Declaration, place: Place, write: Write) -> Result<()> {
        let Declaration { is_const, data_type, .. } = *declaration;
        for &Declarator { name, brackets, value } in &declaration.declarators {
            let own = self.name(&name.text, place == Place::Struct, false);
            let is_integer = is_const && data_type.len() + brackets.len() == 1 && data_type[0].is_any(&["int", "uint"]);
            let known = value.filter(|_| is_integer).and_then(|it| evaluate(it, &|name| self.constant(name)));
            self.variables.push((name.text.clone(), known));
            let length = match &[&data_type[1..], brackets].concat()[..] {
                [_, _] => Some(value.map_or(0, |value| self.length_of(value))),
                [_, length @ .., _] => evaluate(length, &|name| self.constant(name)).map(|it| it as usize),
                _ => None,
            };
            self.arrays.extend(length.map(|length| (name.text.clone(), data_type[0].clone(), length)));
            if let Some((_, members)) = self.structs.last_mut().filter(|_| place == Place::Struct) {
                members.push(data_type[0].clone());
            }
            if let Some(known) = known {
                write(name, &format!("const {0} {own} = {0}({1}u);", data_type[0].text, known as u32));
                continue;
            }
            let write_variable = |this: &mut Self, own: &str, write: Write| {
                this.translate(&data_type[..1], Place::Parentheses, write)?;
                write(name, own);
                match (&data_type[1..], brackets) {
                    ([_, _], _) | (_, [_, _]) => write(name, &format!("[{}]", length.unwrap_or(0))),
                    (first, second) => this.translate(&[first, second].concat(), Place::Parentheses, write)?,
                }
                Result::Ok(())
            };
            write_variable(self, &own, write)?;
            // Naga would drop a global variable's value, unless it can work that out.
            let is_deferred = value.is_some() && place == Place::Global;
            if is_deferred {
                write(name, &format!("; void {INITIALIZER}{own}() {{"));
                write_variable(self, "value", write)?;
            }
            if let Some(value) = value {
                write(name, "=");
                self.translate(value, Place::Parentheses, write)?;
            }
            let last = value.and_then(<[Token]>::last).unwrap_or(name);
            write(last, &if is_deferred { format!("; {own} = value; }}") } else { ";".into() });
        }
        Ok(())
    }

    fn name(&self, word: &str, is_member: bool, is_called: bool) -> String {
        let is_swizzle = word.len() <= 4 && word.chars().all(|it| "xyzwrgbastpq".contains(it));
        let is_type = matches!(DataType::named(word), Some(DataType::Numbers { .. }));
        let prefix = match () {
            () if KEYWORDS.contains(&word) || is_type => "",
            () if is_member && (is_swizzle || is_called) => "",
            () if is_member || !is_called || self.functions.contains(word) => PREFIX,
            () if self.library.contains(word) => "lib_",
            () => "",
        };
        format!("{prefix}{word}")
    }

    /// Writes it as a `for` loop, since naga's `continue` would skip its condition. Returns the tokens that it took.
    fn do_while(&mut self, keyword: &Token, rest: &[Token], write: Write) -> Result<usize> {
        let bracketed =
            |tokens: &[Token], first: &str| closing(tokens).filter(|_| tokens[0].is(first)).map(|end| end + 1);
        let parts = bracketed(rest, "{").and_then(|length| {
            let (body, tail) = rest.split_at(length);
            let (_, tail) = tail.split_first().filter(|(word, _)| word.is("while"))?;
            let (condition, tail) = tail.split_at(bracketed(tail, "(")?);
            tail.first().filter(|it| it.is(";")).map(|_| (body, condition))
        });
        let (body, condition) = parts.ok_or_else(|| keyword.location.error("`do` needs `{ ... } while (...);`"))?;
        write(keyword, "for (bool goes_on = true; goes_on; goes_on =");
        self.translate(condition, Place::Parentheses, write)?;
        write(keyword, ")");
        self.translate(body, Place::Function, write)?;
        Ok(body.len() + condition.len() + 2)
    }
}

fn literal(token: &Token, is_constant: bool) -> Result<String> {
    let number = token.number().ok_or_else(|| token.location.error(format!("{} is not a number", token.text)))?;
    Ok(match (number, is_constant) {
        (Number::Int(value), true) => format!("{value}"),
        (Number::Uint(value), true) => format!("{value}u"),
        (Number::Int(value), false) => format!("literal_int({value}u)"),
        (Number::Uint(value), false) => format!("literal_uint({value}u)"),
        (Number::Float(value), _) => format!("literal_float({}u)", value.to_bits()),
    })
}
