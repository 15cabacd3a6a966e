//! Runs a fog shader, as that has the least round the user's code.

use fearless_simd::dispatch;
use geodesic_kernel::{Kernel, NoHost, Registers};
use geodesic_shader::{Builtin, Program, Renderer, Shader, ShaderSource, Stage, Variable};
use geodesic_simd::{Bits, LANES, SimdLevel};

pub type Points = [[f32; 3]; LANES];

/// Its outputs are `EMISSION`.
#[track_caller]
pub fn program_of(code: &str) -> Program {
    let include = |path: &str| (path == "res://lib/half.gdshaderinc").then(|| "#define HALF(x) ((x) / 2.0)".to_owned());
    let source =
        ShaderSource::parse(&format!("shader_type fog;\n{code}"), "res://a.gdshader", Renderer::ForwardPlus, include);
    let shader = Shader::new(source.unwrap_or_else(|error| panic!("{error} in\n{code}")));
    let compiled = shader.compiled().unwrap_or_else(|| panic!("{:?} in\n{code}", shader.error()));
    compiled.link(Stage::Fog, &|uniform, word| Some(compiled.defaults[uniform][word])).keeping(4..7)
}

/// The outputs in each lane, for `WORLD_POSITION` or a formula's `POSITION`. `None` if a loop ran away.
pub fn run(program: &Program, level: SimdLevel, points: &Points, lanes: Bits) -> Option<[Vec<f32>; LANES]> {
    let (kernel, mut registers) = (Kernel::new(program), Registers::default());
    dispatch!(level.level, simd => {
        for (variable, words) in kernel.inputs(simd, &mut registers) {
            if matches!(variable, Variable::Builtin(Builtin::FogCell | Builtin::Coordinates)) {
                words.iter_mut().zip(0..3).for_each(|(word, axis)| word.0 = points.map(|point| point[axis]));
            }
        }
    });
    let outputs = kernel.run(level.level, &mut registers, lanes, &NoHost)?;
    Some(std::array::from_fn(|lane| (0..program.outputs.len()).map(|index| outputs.word(index).0[lane]).collect()))
}
