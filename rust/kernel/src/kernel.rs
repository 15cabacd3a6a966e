//! A program that is ready to run.

use arrayvec::ArrayVec;
use fearless_simd::{Level, Simd};
use geodesic_shader::{HostFunction, Program, Variable};
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, splat};

use crate::assembler::{Assembly, assemble};
use crate::interpreter::{Host, interpret};
use crate::step::Register;

/// A kernel with more registers than this has them on the heap.
const REGISTERS_ON_STACK: usize = 384;

/// For a kernel that calls nothing.
pub struct NoHost;

impl Host for NoHost {
    fn call(&self, _: HostFunction, _: &[Lanes], _: Bits, _: &mut [Lanes]) {}
}

pub struct Kernel(Assembly);

/// The working memory of one run.
#[derive(Default)]
pub struct Registers {
    few: ArrayVec<Lanes, REGISTERS_ON_STACK>,
    many: Vec<Lanes>,
}

impl Registers {
    #[inline(always)]
    fn all(&mut self) -> &mut [Lanes] {
        if self.many.is_empty() { &mut self.few } else { &mut self.many }
    }
}

/// The words that a run gave. They are right only in the lanes that it was run for.
pub struct Outputs<'a> {
    registers: &'a [Lanes],
    places: &'a [Register],
}

impl Outputs<'_> {
    #[inline(always)]
    pub fn word(&self, index: usize) -> &Lanes {
        &self.registers[self.places[index] as usize]
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> F<S> {
        self.word(index).get(simd)
    }

    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, first: usize) -> V3<S> {
        Lanes3([*self.word(first), *self.word(first + 1), *self.word(first + 2)]).get(simd)
    }
}

impl Kernel {
    pub fn new(program: &Program) -> Self {
        Self(assemble(program))
    }

    /// Makes new `registers` ready for a run. Returns each variable that it reads, with the first of its words, for the
    /// caller to fill in. An integer or a boolean is given as the float that has its bits.
    #[inline(always)]
    pub fn inputs<'a, S: Simd>(
        &'a self,
        simd: S,
        registers: &'a mut Registers,
    ) -> impl Iterator<Item = (Variable, &'a mut [Lanes])> {
        let Assembly { constants, inputs, register_count, .. } = &self.0;
        if *register_count <= REGISTERS_ON_STACK {
            registers.few.extend(std::iter::repeat_n(Lanes::default(), *register_count));
        } else {
            registers.many.resize(*register_count, Lanes::default());
        }
        let (first, mut rest) = registers.all().split_at_mut(constants.len());
        for (register, &bits) in first.iter_mut().zip(constants) {
            register.set(splat(simd, f32::from_bits(bits)));
        }
        inputs.iter().map(move |&(variable, length)| (variable, rest.split_off_mut(..length).unwrap_or_default()))
    }

    /// `None` if its loops went on past [`LOOP_WORK`](geodesic_shader::limits::LOOP_WORK).
    #[inline(always)]
    pub fn run<'a>(
        &'a self,
        level: Level,
        registers: &'a mut Registers,
        lanes: Bits,
        host: &dyn Host,
    ) -> Option<Outputs<'a>> {
        let registers = registers.all();
        interpret(level, &self.0.code, registers, lanes, host).then_some(Outputs { registers, places: &self.0.outputs })
    }
}
