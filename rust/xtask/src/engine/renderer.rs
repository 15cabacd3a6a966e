//! Godot's renderers, and which of them a script asks for.

use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Begins the line on which a script lists its renderers: `const RENDERERS = ["forward_plus", "mobile"]`.
const DECLARATION: &str = "const RENDERERS";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renderer {
    ForwardPlus,
    Mobile,
    Compatibility,
}

impl Renderer {
    const ALL: [Self; 3] = [Self::ForwardPlus, Self::Mobile, Self::Compatibility];

    /// Its name after `--rendering-method`.
    pub fn method(self) -> &'static str {
        match self {
            Self::ForwardPlus => "forward_plus",
            Self::Mobile => "mobile",
            Self::Compatibility => "gl_compatibility",
        }
    }

    pub fn needs_vulkan(self) -> bool {
        self != Self::Compatibility
    }

    /// The renderers that a script lists, if it has a list.
    pub fn declared_in(script: &Path) -> Result<Option<Vec<Self>>> {
        let source = fs::read_to_string(script).with_context(|| format!("cannot read {}", script.display()))?;
        declared(&source).with_context(|| script.display().to_string())
    }
}

impl fmt::Display for Renderer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::ForwardPlus => "Forward+",
            Self::Mobile => "Mobile",
            Self::Compatibility => "Compatibility",
        })
    }
}

fn declared(source: &str) -> Result<Option<Vec<Renderer>>> {
    let Some(line) = source.lines().find(|line| line.starts_with(DECLARATION)) else { return Ok(None) };
    let choices = Renderer::ALL.map(Renderer::method).join(", ");
    let named = |name: &str| {
        let found = Renderer::ALL.into_iter().find(|renderer| renderer.method() == name);
        found.with_context(|| format!("RENDERERS names `{name}`, which is not one of {choices}"))
    };
    let renderers: Vec<Renderer> = line.split('"').skip(1).step_by(2).map(named).collect::<Result<_>>()?;
    ensure!(!renderers.is_empty(), "RENDERERS must list one or more of {choices}, on one line");
    Ok(Some(renderers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_s_renderers_are_read_in_its_order_with_or_without_a_type() {
        let expected = Some(vec![Renderer::Mobile, Renderer::ForwardPlus]);
        for start in ["const RENDERERS =", "const RENDERERS: Array[String] ="] {
            let source = format!("extends Node\n\n{start} [\"mobile\", \"forward_plus\"]\nconst NAME = \"x\"\n");
            assert_eq!(declared(&source).unwrap(), expected);
        }
        assert_eq!(declared("extends Node\n## const RENDERERS = [\"mobile\"]\n").unwrap(), None);
    }

    #[test]
    fn a_misspelt_or_empty_list_is_refused() {
        let reason = |source| declared(source).unwrap_err().to_string();
        assert!(reason("const RENDERERS = [\"forward+\"]").contains("`forward+`"));
        assert!(reason("const RENDERERS = [\n\t\"mobile\"\n]").contains("on one line"));
    }
}
