//! A gas's formulas, and the kernels that run them.

use std::sync::Arc;

use fearless_simd::prelude::*;
use geodesic_blob::Digest;
use geodesic_kernel::{Kernel, NoHost, Registers};
use geodesic_shader::{Builtin, Program, ShaderError, Variable, compile_gas_formula};
use geodesic_simd::{Bits, F, atan2, splat};

use crate::crossing::Crossing;

/// What a formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Both are for a metre of the gas's own frame.
    Emission,
    Absorption,
    /// In kelvin. It gives the light its hue.
    Temperature,
    /// `−u_φ/u_t`, in metres.
    AngularMomentum,
    /// As a share of light's, measured by one who only orbits.
    RadialSpeed,
}

impl Quantity {
    /// Those of the light, and then those of the motion.
    pub const ALL: [Self; 5] =
        [Self::Emission, Self::Absorption, Self::Temperature, Self::AngularMomentum, Self::RadialSpeed];

    pub fn default_formula(self) -> &'static str {
        match self {
            Self::Emission => "0.1",
            Self::Temperature => "6500.0",
            Self::Absorption | Self::AngularMomentum | Self::RadialSpeed => "0.0",
        }
    }
}

#[derive(Clone)]
pub struct GasFormula {
    program: Arc<Program>,
    pub(crate) digest: Digest,
}

impl GasFormula {
    pub fn new(quantity: Quantity, text: &str) -> Result<Self, ShaderError> {
        // The frequency follows from the motion, so that cannot depend on it.
        let is_motion = matches!(quantity, Quantity::AngularMomentum | Quantity::RadialSpeed);
        let program = compile_gas_formula(text, !is_motion)?;
        Ok(Self { digest: program.digest(), program: Arc::new(program) })
    }
}

impl PartialEq for GasFormula {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

/// Some formulas that run together, and share their common parts.
pub struct Formulas<const N: usize> {
    kernel: Kernel,
    /// Their values, if they are the same everywhere.
    pub constants: Option<[f32; N]>,
    pub reads_time: bool,
}

impl<const N: usize> Formulas<N> {
    pub fn new(formulas: [&GasFormula; N], mass: f32) -> Self {
        let joined = Program::joined(formulas.map(|it| &*it.program));
        let program =
            joined.specialized(|it| (it.variable == Variable::Builtin(Builtin::Mass)).then_some(mass.to_bits()));
        let constants: Option<Vec<f32>> = (0..N).map(|it| program.constant_output(it).map(f32::from_bits)).collect();
        Self {
            kernel: Kernel::new(&program),
            constants: constants.and_then(|it| it.try_into().ok()),
            reads_time: program.inputs().any(|it| it.variable == Variable::Builtin(Builtin::Time)),
        }
    }

    /// A value that is not a finite number counts as zero.
    #[inline(always)]
    pub fn run<S: Simd>(&self, at: &Crossing<S>, time: F<S>, frequency: F<S>, lanes: Bits) -> [F<S>; N] {
        let (simd, zero) = (time.simd, splat(time.simd, 0.0));
        let mut values = [zero; N];
        if let Some(constants) = &self.constants {
            for (value, &constant) in values.iter_mut().zip(constants) {
                *value = splat(simd, if constant.is_finite() { constant } else { 0.0 });
            }
            return values;
        }
        let (place, mut registers) = (at.place, Registers::default());
        for (variable, words) in self.kernel.inputs(simd, &mut registers) {
            let value = match variable {
                Variable::Builtin(Builtin::Coordinates) => {
                    for (word, coordinate) in words.iter_mut().zip([place.x, place.y, place.z]) {
                        word.set(coordinate * at.r);
                    }
                    continue;
                }
                Variable::Builtin(Builtin::Rho) => at.rho,
                Variable::Builtin(Builtin::Theta) => atan2(at.sine, place.y),
                Variable::Builtin(Builtin::Phi) => atan2(place.x, place.z),
                Variable::Builtin(Builtin::Frequency) => frequency,
                _ => time,
            };
            words[0].set(value);
        }
        if let Some(outputs) = self.kernel.run(simd.level(), &mut registers, lanes, &NoHost) {
            for (index, value) in values.iter_mut().enumerate() {
                let output = outputs.get(simd, index);
                *value = output.is_finite().select(output, zero);
            }
        }
        values
    }
}
