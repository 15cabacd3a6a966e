//! Makes the program of one stage, for one set of uniforms.

use crate::compiled::CompiledShader;
use crate::ir::{Builder, Builtin, Input, Op, Program, Term, Variable, with_derivatives};

/// Where each part starts among the outputs of [`Stage::Surface`]: the fields of `Surface` in `stages/spatial.glsl`.
pub mod surface_words {
    /// Negative where it is discarded.
    pub const ALPHA: usize = 0;
    pub const ALBEDO: usize = 1;
    pub const NORMAL: usize = 4;
    pub const RIM: usize = 15;
    pub const CLEARCOAT: usize = 21;
    pub const END: usize = 45;
}

/// The same for [`Stage::Vertex`].
pub mod vertex_words {
    pub const POSITION: usize = 0;
    pub const NORMAL: usize = 3;
    pub const IS_MOVED: usize = 6;
    /// The factor on the vertex's weight, which is not 1 where a shader changes the W of its `POSITION`.
    pub(super) const PERSPECTIVE: usize = 7;
    pub(super) const WEIGHTS: usize = 8;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    /// With this many of its outputs. Unless the varyings are stored, `vertex()` is run for each corner.
    Surface {
        words: usize,
        is_stored: bool,
    },
    /// Its outputs are the alpha, and the sums of diffuse and specular light.
    Light {
        is_stored: bool,
    },
    Sky {
        is_cubemap: bool,
    },
    /// Its outputs are the density, the albedo and the emission.
    Fog,
}

impl CompiledShader {
    /// `uniform` gives a word of a uniform, or `None` for one that is to stay an input.
    pub fn link(&self, stage: Stage, uniform: &dyn Fn(usize, usize) -> Option<u32>) -> Program {
        let builder = Builder::default();
        let given = |Input { variable, word }: Input| {
            let known = match (variable, stage) {
                (Variable::Uniform(index), _) => uniform(index as usize, word as usize),
                (Variable::Builtin(Builtin::IsCubemap), Stage::Sky { is_cubemap }) => {
                    Some(u32::from(is_cubemap).wrapping_neg())
                }
                _ => None,
            };
            known.map_or_else(|| builder.input(variable, word as usize), |bits| builder.bits(bits))
        };
        let at_hit = |program: &Program, is_stored: bool| {
            let varyings = self.interpolated(&builder, &self.corners(&builder, is_stored, &given));
            builder.inline(program, |it| {
                if it.variable == Variable::Varyings { varyings[it.word as usize] } else { given(it) }
            })
        };
        let outputs = match stage {
            Stage::Vertex => builder.inline(&self.vertex, given),
            Stage::Surface { words, is_stored } => at_hit(&self.main.keeping(0..words), is_stored),
            Stage::Light { is_stored } => at_hit(&self.light, is_stored),
            Stage::Sky { .. } | Stage::Fog => builder.inline(&self.main, given),
        };
        with_derivatives(&builder.finish(&outputs))
    }

    /// The varyings at each corner of a triangle.
    fn corners<'a>(
        &self,
        builder: &'a Builder,
        is_stored: bool,
        given: &dyn Fn(Input) -> Term<'a>,
    ) -> [Vec<Term<'a>>; 3] {
        [0, 1, 2].map(|corner| {
            let mut varyings = builder.inline(&self.vertex, |input| match input.variable {
                Variable::Builtin(attribute) if attribute.is_of_vertex() => {
                    builder.input(Variable::Corner(attribute, corner), input.word as usize)
                }
                _ => given(input),
            });
            for (word, varying) in
                varyings.iter_mut().enumerate().filter(|(_, it)| is_stored && it.constant().is_none())
            {
                *varying = builder.input(Variable::StoredCorner(corner), word);
            }
            if !is_stored {
                // Its vertices have not been moved.
                (0..3)
                    .for_each(|axis| varyings[axis] = builder.input(Variable::Corner(Builtin::Position, corner), axis));
                varyings[vertex_words::PERSPECTIVE] = builder.float(1.0);
            }
            varyings
        })
    }

    fn interpolated<'a>(&self, builder: &'a Builder, [a, b, c]: &[Vec<Term<'a>>; 3]) -> Vec<Term<'a>> {
        let on_triangle @ [second, third] =
            [0, 1].map(|word| builder.input(Variable::Builtin(Builtin::Coordinates), word));
        let mix = |word: usize, [second, third]: [Term<'a>; 2]| {
            builder.apply(Op::Mix, [a[word], b[word], second]) + (c[word] - a[word]) * third
        };
        let factor = vertex_words::PERSPECTIVE;
        let whole = mix(factor, on_triangle);
        let on_screen = [second * b[factor] / whole, third * c[factor] / whole];
        let varying = |word: usize| match word {
            ..vertex_words::NORMAL => mix(word, on_triangle),
            _ if word.wrapping_sub(vertex_words::WEIGHTS) < 2 => on_triangle[word - vertex_words::WEIGHTS],
            _ if self.is_flat[word] => [a, b, c][self.provoking_corner][word],
            _ => mix(word, on_screen),
        };
        (0..a.len()).map(varying).collect()
    }
}
