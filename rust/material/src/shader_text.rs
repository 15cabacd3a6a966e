//! What can be told from a shader's code without running it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::blend::Blend;

#[derive(Default)]
pub struct ShaderText {
    pub hash: u64,
    modes: Vec<String>,
    /// Each uniform's default numbers, if it has any.
    pub uniforms: FxHashMap<String, Vec<f32>>,
    /// Those of the built-in variables that it assigns to which matter here.
    written: Vec<String>,
    /// It multiplies in the vertex colour as a converted material does.
    pub reads_color: bool,
    /// It names a sky's `LIGHT0_ENERGY` or the like, or includes a file that may.
    pub may_read_light_energy: bool,
}

impl ShaderText {
    pub fn parse(code: &str) -> Self {
        let mut text = Self { hash: FxBuildHasher.hash_one(code), ..Self::default() };
        text.may_read_light_energy = code.contains("_ENERGY") || code.contains("#include");
        for statement in without_comments(code).split([';', '{', '}']) {
            let (head, value) = statement.split_once('=').unwrap_or((statement, ""));
            let mut first = words(head);
            match first.next() {
                Some("render_mode") => text.modes.extend(first.map(String::from)),
                Some("uniform") => {
                    if let Some(name) = head.split(':').next().and_then(|typed| words(typed).last()) {
                        let numbers =
                            value.split(['(', ',', ')']).filter_map(|it| it.trim().trim_end_matches('f').parse().ok());
                        text.uniforms.insert(name.into(), numbers.collect());
                    }
                }
                Some(name @ ("ALPHA" | "ALPHA_SCISSOR_THRESHOLD" | "POSITION")) if !text.writes(name) => {
                    text.written.push(name.into());
                }
                Some("albedo_tex") => text.reads_color |= value.trim() == "COLOR",
                _ => {}
            }
        }
        text
    }

    pub fn has_mode(&self, mode: &str) -> bool {
        self.modes.iter().any(|known| known == mode)
    }

    pub fn writes(&self, variable: &str) -> bool {
        self.written.iter().any(|known| known == variable)
    }

    pub fn blend(&self) -> Blend {
        let modes = [
            ("blend_add", Blend::Add),
            ("blend_sub", Blend::Subtract),
            ("blend_mul", Blend::Multiply),
            ("blend_premul_alpha", Blend::Premultiplied),
        ];
        modes.into_iter().find(|(mode, _)| self.has_mode(mode)).map_or(Blend::Mix, |(_, blend)| blend)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !(letter.is_alphanumeric() || letter == '_')).filter(|word| !word.is_empty())
}

/// Preprocessor lines go too.
fn without_comments(code: &str) -> String {
    let (mut plain, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(['/', '#']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        rest = if let Some(inside) = rest.strip_prefix("/*") {
            inside.split_once("*/").map_or("", |(_, after)| after)
        } else if rest.starts_with("//") || rest.starts_with('#') {
            rest.split_once('\n').map_or("", |(_, after)| after)
        } else {
            &rest[1..]
        };
        plain.push(' ');
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_defaults_and_assignments_are_read_and_comments_are_not() {
        let text = ShaderText::parse(
            "render_mode unshaded, blend_add; // render_mode cull_front;
            uniform vec3 tint : source_color = vec3(0.5, 1.0f, 2);
            /* uniform float gone = 1.0; */
            void fragment() { ALPHA = 0.5; float x = POSITION.x; }",
        );
        assert!(text.has_mode("unshaded") && !text.has_mode("cull_front"));
        assert_eq!(text.blend(), Blend::Add);
        assert_eq!(Vec::from_iter(text.uniforms.clone()), [("tint".to_owned(), vec![0.5, 1.0, 2.0])]);
        assert!(text.writes("ALPHA") && !text.writes("POSITION"));
    }
}
