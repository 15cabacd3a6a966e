//! A compiled formula, and its value and gradient.

use std::sync::Arc;

use fearless_simd::Simd;
use geodesic_blob::Digest;
use geodesic_kernel::{Kernel, NoHost, Registers};
use geodesic_shader::{Builtin, Input, Program, Scalar, ShaderError, Variable, compile_formula};
use geodesic_simd::{ALL, F, V3, splat};
use glam::DVec3;

const TIME: Variable = Variable::Builtin(Builtin::Time);

/// At one time.
pub struct IndexFormula {
    /// At any time. Its outputs are the index and its gradient.
    compiled: Arc<Program>,
    pub(super) program: Program,
    kernel: Kernel,
    digest: Digest,
}

impl IndexFormula {
    pub fn new(text: &str) -> Result<Self, ShaderError> {
        Ok(Self::of(Arc::new(compile_formula(text)?), 0.0))
    }

    fn of(compiled: Arc<Program>, time: f32) -> Self {
        let program = compiled.specialized(|input| (input.variable == TIME).then_some(time.to_bits()));
        Self { kernel: Kernel::new(&program), digest: program.digest(), compiled, program }
    }

    /// `None` if it does not change with the time.
    pub fn at_time(&self, time: f32) -> Option<Self> {
        self.compiled.inputs().any(|input| input.variable == TIME).then(|| Self::of(self.compiled.clone(), time))
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The index and its gradient.
    pub fn at(&self, local: DVec3) -> (f64, DVec3) {
        let (mut values, mut outputs) = (Vec::new(), [0.0; 4]);
        let results = self.program.evaluate(|input: Input| Scalar::Float(local[input.word as usize]), &mut values);
        outputs.iter_mut().zip(results).for_each(|(output, result)| *output = result.float());
        (outputs[0], DVec3::from_slice(&outputs[1..]))
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, local: V3<S>) -> (F<S>, V3<S>) {
        let (simd, mut registers) = (local.x.simd, Registers::default());
        for (_, registers) in self.kernel.inputs(simd, &mut registers) {
            for (register, coordinate) in registers.iter_mut().zip([local.x, local.y, local.z]) {
                register.set(coordinate);
            }
        }
        match self.kernel.run(simd.level(), &mut registers, ALL, &NoHost) {
            Some(outputs) => (outputs.get(simd, 0), outputs.vector(simd, 1)),
            None => (splat(simd, f32::NAN), local),
        }
    }
}

impl PartialEq for IndexFormula {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for IndexFormula {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "IndexFormula({})", self.digest)
    }
}
