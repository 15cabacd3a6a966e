//! Reads the declarations that GLSL does not have, and leaves plain global variables in their place.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::token::{Kind, Token, closing};
use super::uniform::{DataType, Scope, Uniform};
use crate::error::{Location, Result};

const DECLARING: [&str; 8] =
    ["shader_type", "render_mode", "stencil_mode", "group_uniforms", "uniform", "global", "instance", "varying"];
const QUALIFIERS: [&str; 9] =
    ["uniform", "global", "instance", "varying", "flat", "smooth", "lowp", "mediump", "highp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderType {
    Spatial,
    Sky,
    Fog,
}

pub struct Varying {
    pub name: Arc<str>,
    pub is_flat: bool,
    pub location: Location,
}

pub struct Declarations {
    pub shader_type: ShaderType,
    pub modes: Vec<String>,
    pub uniforms: Vec<Uniform>,
    pub varyings: Vec<Varying>,
    /// With the structs, whose names are called too.
    pub functions: FxHashSet<Arc<str>>,
    pub code: Vec<Token>,
}

impl Declarations {
    pub fn read(mut rest: &[Token]) -> Result<Self> {
        let (modes, uniforms, varyings, functions, code) = Default::default();
        let mut this = Self { shader_type: shader_type(rest)?, modes, uniforms, varyings, functions, code };
        while let Some(first) = rest.first() {
            let is_declaring = first.is_any(&DECLARING);
            let end = rest.iter().position(|it| it.is(";") || (it.is("{") && !is_declaring));
            let end = end.ok_or_else(|| first.location.error("this declaration has no semicolon"))?;
            let inside = closing(&rest[end..]).ok_or_else(|| rest[end].location.error("this bracket is not closed"))?;
            let statement;
            (statement, rest) = rest.split_at(end + inside + 1);
            let words = || statement[1..].iter().filter(|it| it.kind == Kind::Word).map(|it| &it.text);
            match &*first.text {
                "shader_type" | "group_uniforms" => {}
                "render_mode" => this.modes.extend(words().map(|mode| mode.to_string())),
                "stencil_mode" => this.modes.extend(words().map(|mode| format!("stencil_{mode}"))),
                _ if is_declaring => this.read_variable(statement)?,
                _ => {
                    let head = &statement[..end];
                    let name = head.iter().take_while(|it| !it.is("(")).last();
                    let is_called = inside > 0 && !head.iter().any(|it| it.is("="));
                    this.functions.extend(name.filter(|_| is_called).map(|it| it.text.clone()));
                    this.code.extend_from_slice(statement);
                }
            }
        }
        Ok(this)
    }

    /// A uniform or a varying, with its semicolon.
    fn read_variable(&mut self, statement: &[Token]) -> Result<()> {
        let (qualifiers, rest) = statement.split_at(statement.iter().take_while(|it| it.is_any(&QUALIFIERS)).count());
        let has = |word: &str| qualifiers.iter().any(|it| it.is(word));
        let before = |tokens: &[Token], ends: &[&str]| tokens.iter().take_while(|it| !it.is_any(ends)).count();
        let (head, rest) = rest.split_at(before(rest, &[":", "=", ";"]));
        let (hints, tail) = rest.split_at(before(rest, &["=", ";"]));
        let location = statement[0].location;
        let (type_name, after) = head.split_first().ok_or_else(|| location.error("a type is missing"))?;
        let data_type = DataType::named(&type_name.text);
        let data_type =
            data_type.ok_or_else(|| type_name.location.error(format!("{} is not a type", type_name.text)))?;
        let length =
            if after.first().is_some_and(|it| it.is("[")) { closing(after).map(|end| end + 1) } else { Some(0) };
        let name = length.and_then(|length| after.get(length)).filter(|it| it.kind == Kind::Word);
        let name = name.ok_or_else(|| type_name.location.error("a name must follow this type"))?.text.clone();
        if has("varying") {
            self.varyings.push(Varying { name, is_flat: has("flat"), location });
        } else {
            let scopes = [("global", Scope::Global), ("instance", Scope::Instance)];
            self.uniforms.push(Uniform {
                name,
                scope: scopes.iter().find(|(word, _)| has(word)).map_or(Scope::Material, |(_, scope)| *scope),
                data_type,
                is_array: after.iter().any(|it| it.is("[")),
                has_default: tail.len() > 1,
                hints: hints.iter().filter(|it| it.kind == Kind::Word).map(|it| it.text.clone()).collect(),
            });
        }
        self.code.extend(head.iter().chain(tail).cloned());
        Ok(())
    }
}

fn shader_type(tokens: &[Token]) -> Result<ShaderType> {
    match tokens {
        [keyword, name, ..] if keyword.is("shader_type") => match &*name.text {
            "spatial" => Ok(ShaderType::Spatial),
            "sky" => Ok(ShaderType::Sky),
            "fog" => Ok(ShaderType::Fog),
            other => Err(name.location.error(format!("its type is {other}, and not spatial, sky or fog"))),
        },
        _ => Err(tokens.first().map_or(Location::START, |it| it.location).error("it must start with shader_type")),
    }
}
