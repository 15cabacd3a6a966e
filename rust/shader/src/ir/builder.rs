//! Makes programs. Equal instructions are made once, constants are folded, and what a loop does not change is put
//! before it.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Not, Sub};

use rustc_hash::FxHashMap;

use super::input::{Input, Variable};
use super::op::Op;
use super::program::{HostFunction, Instruction, Program, Value};

pub struct Builder(RefCell<Draft>);

struct Draft {
    instructions: Vec<Instruction>,
    /// For each value, the number of loops in which it changes.
    depths: Vec<usize>,
    /// The instructions outside all loops, and then those of each loop that has not ended.
    blocks: Vec<Vec<Value>>,
    known: FxHashMap<Instruction, Value>,
}

/// A value of a program that is being built. Its arithmetic operators are those of floats.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub builder: &'a Builder,
    pub(super) value: Value,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Default for Builder {
    fn default() -> Self {
        let (instructions, depths, known) = Default::default();
        Self(RefCell::new(Draft { instructions, depths, blocks: vec![Vec::new()], known }))
    }
}

impl Draft {
    fn push(&mut self, instruction: Instruction, block: usize, depth: usize) -> Value {
        let value = Value(self.instructions.len() as u32);
        self.instructions.push(instruction);
        self.depths.push(depth);
        self.blocks[block].push(value);
        value
    }
}

impl Builder {
    pub fn instruction_count(&self) -> usize {
        self.0.borrow().instructions.len()
    }

    /// The number of loops that have not ended.
    pub fn loop_depth(&self) -> usize {
        self.0.borrow().blocks.len() - 1
    }

    pub(super) fn term(&self, value: Value) -> Term<'_> {
        Term { builder: self, value }
    }

    pub(super) fn pure(&self, instruction: Instruction) -> Term<'_> {
        let draft = &mut *self.0.borrow_mut();
        self.term(draft.known.get(&instruction).copied().unwrap_or_else(|| {
            let depth = instruction.operands().map(|it| draft.depths[it.index()]).max().unwrap_or(0);
            let value = draft.push(instruction.clone(), depth, depth);
            draft.known.insert(instruction, value);
            value
        }))
    }

    pub fn bits(&self, bits: u32) -> Term<'_> {
        self.pure(Instruction::Constant(bits))
    }

    pub fn float(&self, value: f32) -> Term<'_> {
        self.bits(value.to_bits())
    }

    pub fn truth(&self, is_so: bool) -> Term<'_> {
        self.bits(u32::from(is_so).wrapping_neg())
    }

    pub fn input(&self, variable: Variable, word: usize) -> Term<'_> {
        self.pure(Instruction::Input(Input { variable, word: word as u32 }))
    }

    pub fn pick<'a>(&'a self, index: Term<'a>, list: &[Term<'a>]) -> Term<'a> {
        match index.constant() {
            Some(index) => list[(index as usize).min(list.len() - 1)],
            None if list.iter().all(|it| *it == list[0]) => list[0],
            None => self.pure(Instruction::Pick(index.value, list.iter().map(|it| it.value).collect())),
        }
    }

    /// Its parts come straight after it.
    pub fn call(&self, function: HostFunction, arguments: &[Term<'_>]) -> Term<'_> {
        let call = self.pure(Instruction::Call(function, arguments.iter().map(|it| it.value).collect()));
        (0..HostFunction::MOST_RESULTS as u8).for_each(|part| _ = call.part(part));
        call
    }

    /// Its phis must be made before anything else.
    pub fn begin_loop(&self, enters: Term<'_>) -> Term<'_> {
        let (depth, draft) = (self.loop_depth() + 1, &mut *self.0.borrow_mut());
        draft.blocks.push(Vec::new());
        self.term(draft.push(Instruction::Loop { enters: enters.value, goes_on: enters.value }, depth, depth))
    }

    pub fn phi(&self, of: Term<'_>, first: Term<'_>) -> Term<'_> {
        let (depth, phi) =
            (self.loop_depth(), Instruction::Phi { of: of.value, first: first.value, next: first.value });
        self.term(self.0.borrow_mut().push(phi, depth, depth))
    }

    /// Gives a phi its next value, or a loop the condition on which it goes on.
    pub fn set_next(&self, of: Term<'_>, value: Term<'_>) {
        if let Instruction::Phi { next, .. } | Instruction::Loop { goes_on: next, .. } =
            &mut self.0.borrow_mut().instructions[of.value.index()]
        {
            *next = value.value;
        }
    }

    /// A value of the innermost loop, to be read once that has ended.
    pub fn exit<'a>(&'a self, of: Term<'a>, value: Term<'a>) -> Term<'a> {
        let (depth, draft) = (self.loop_depth(), &mut *self.0.borrow_mut());
        match draft.depths[value.value.index()] < depth {
            true => value,
            false => self.term(draft.push(Instruction::Exit { of: of.value, value: value.value }, depth, depth - 1)),
        }
    }

    pub fn end_loop(&self, of: Term<'_>) {
        let (depth, draft) = (self.loop_depth(), &mut *self.0.borrow_mut());
        draft.push(Instruction::EndLoop(of.value), depth, depth);
        let block = draft.blocks.remove(depth);
        draft.blocks[depth - 1].extend(block);
    }

    /// Adds one instruction of another program, given what each of its earlier values has become.
    pub(super) fn copy<'a>(
        &'a self,
        program: &Program,
        copies: &[Term<'a>],
        input: impl FnOnce(Input) -> Term<'a>,
    ) -> Term<'a> {
        let new = |value: Value| copies[value.index()];
        let all = |list: &[Value]| list.iter().map(|&value| new(value)).collect::<Vec<_>>();
        match program.instructions[copies.len()] {
            Instruction::Constant(bits) => self.bits(bits),
            Instruction::Input(which) => input(which),
            Instruction::Apply(op, operands) => self.apply(op, operands.map(new)),
            Instruction::Pick(index, ref list) => self.pick(new(index), &all(list)),
            Instruction::Call(function, ref arguments) => self.call(function, &all(arguments)),
            Instruction::Part(call, part) => new(call).part(part),
            Instruction::Loop { enters, .. } => self.begin_loop(new(enters)),
            Instruction::Phi { of, first, .. } => self.phi(new(of), new(first)),
            Instruction::Exit { of, value } => self.exit(new(of), new(value)),
            Instruction::EndLoop(of) => {
                for (value, next) in carried(program, of) {
                    self.set_next(new(value), new(next));
                }
                self.end_loop(new(of));
                new(of)
            }
        }
    }

    /// Adds a whole program, and returns its outputs.
    pub fn inline<'a>(&'a self, program: &Program, mut input: impl FnMut(Input) -> Term<'a>) -> Vec<Term<'a>> {
        let mut copies = Vec::with_capacity(program.instructions.len());
        for _ in &program.instructions {
            copies.push(self.copy(program, &copies, &mut input));
        }
        program.outputs.iter().map(|value| copies[value.index()]).collect()
    }

    pub fn finish(&self, outputs: &[Term<'_>]) -> Program {
        let Draft { instructions, blocks, .. } = &*self.0.borrow();
        Program::pruned(instructions, blocks[0].iter().copied(), outputs.iter().map(|it| it.value).collect())
    }
}

/// A loop with its condition, and then each of its phis with its next value.
pub(super) fn carried(program: &Program, of: Value) -> impl Iterator<Item = (Value, Value)> {
    (of.0..).map(Value).map_while(move |value| match program.instructions[value.index()] {
        Instruction::Loop { goes_on, .. } if value == of => Some((value, goes_on)),
        Instruction::Phi { next, .. } => Some((value, next)),
        _ => None,
    })
}

impl Program {
    /// The same with some inputs known, and all that depends on those alone worked out.
    #[must_use]
    pub fn specialized(&self, known: impl Fn(Input) -> Option<u32>) -> Self {
        let builder = Builder::default();
        let input = |input| builder.pure(known(input).map_or(Instruction::Input(input), Instruction::Constant));
        builder.finish(&builder.inline(self, input))
    }

    /// One with the outputs of them all, in which they share what they have in common.
    pub fn joined<'a>(programs: impl IntoIterator<Item = &'a Self>) -> Self {
        let builder = Builder::default();
        let outputs = |program| builder.inline(program, |input| builder.pure(Instruction::Input(input)));
        builder.finish(&Vec::from_iter(programs.into_iter().flat_map(outputs)))
    }
}

impl<'a> Term<'a> {
    pub fn constant(self) -> Option<u32> {
        if let Instruction::Constant(bits) = self.builder.0.borrow().instructions[self.value.index()] {
            Some(bits)
        } else {
            None
        }
    }

    /// Its operands, if it is the result of this operation.
    pub(super) fn operands_of(self, wanted: Op) -> Option<[Self; 3]> {
        match self.builder.0.borrow().instructions[self.value.index()] {
            Instruction::Apply(op, operands) if op == wanted => Some(operands.map(|it| self.builder.term(it))),
            _ => None,
        }
    }

    /// One result of a call.
    pub fn part(self, part: u8) -> Self {
        self.builder.pure(Instruction::Part(self.value, part))
    }
}

macro_rules! operator {
    ($($trait:ident, $method:ident, $op:ident;)*) => {$(
        impl<'a> $trait for Term<'a> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.builder.apply(Op::$op, [self, other, self])
            }
        }

        impl<'a> $trait<f32> for Term<'a> {
            type Output = Self;
            fn $method(self, other: f32) -> Self {
                self.$method(self.builder.float(other))
            }
        }

        impl<'a> $trait<Term<'a>> for f32 {
            type Output = Term<'a>;
            fn $method(self, other: Term<'a>) -> Term<'a> {
                other.builder.float(self).$method(other)
            }
        }
    )*};
}

operator!(Add, add, Add; Sub, sub, Subtract; Mul, mul, Multiply; Div, div, Divide;);

impl Neg for Term<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.builder.apply(Op::Negate, [self; 3])
    }
}

impl Not for Term<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.builder.apply(Op::Not, [self; 3])
    }
}
