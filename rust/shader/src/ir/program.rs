//! A list of instructions, each of which gives one value.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use geodesic_blob::{Digest, Digester};

use super::input::Input;
use super::op::{Op, Scalar};

/// The result of the instruction with this index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a program asks of whoever runs it. The first three take a sampler's slot, a layer and a UV, and give a colour
/// with its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostFunction {
    /// Also takes the UV's slopes along the two axes of the footprint.
    Sample,
    /// Also takes a mip level.
    SampleLevel,
    /// The same, with no filter.
    Fetch,
    /// Takes the offset from the hit at which a ray passes, that ray's direction, a mip level and the sampler's
    /// source. Gives the colour of the opaque surface or sky that it ends on, the distance to that, and its normal and roughness.
    FollowRay,
    /// Takes a direction, and gives the colour of the sky's cubemap pass.
    SkyRadiance,
}

impl HostFunction {
    pub const MOST_ARGUMENTS: usize = 8;
    pub const MOST_RESULTS: usize = 8;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Constant(u32),
    Input(Input),
    /// An operation with fewer operands has its first in the other places.
    Apply(Op, [Value; 3]),
    /// The one of the list at an index, or the last if that is past its end.
    Pick(Value, Arc<[Value]>),
    Call(HostFunction, Arc<[Value]>),
    /// One of a call's results. These come straight after the call.
    Part(Value, u8),
    /// Where `enters` is true, what comes before its `EndLoop` runs once, and again for as long as it `goes_on`.
    Loop {
        enters: Value,
        goes_on: Value,
    },
    /// A value at the start of a turn of a loop. These come straight after the loop.
    Phi {
        of: Value,
        first: Value,
        next: Value,
    },
    /// A value as it was in the last turn. Nothing else of a loop is read after it.
    Exit {
        of: Value,
        value: Value,
    },
    EndLoop(Value),
}

impl Instruction {
    /// The values that it needs, some of which may come after it.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let (own, list): ([Option<Value>; 3], &[Value]) = match *self {
            Self::Constant(_) | Self::Input(_) => ([None; 3], &[]),
            Self::Apply(_, operands) => (operands.map(Some), &[]),
            Self::Pick(index, ref list) => ([Some(index), None, None], list),
            Self::Call(_, ref arguments) => ([None; 3], arguments),
            Self::Part(whole, _) | Self::EndLoop(whole) => ([Some(whole), None, None], &[]),
            Self::Loop { enters: a, goes_on: b } | Self::Exit { of: a, value: b } => ([Some(a), Some(b), None], &[]),
            Self::Phi { of, first, next } => ([of, first, next].map(Some), &[]),
        };
        own.into_iter().flatten().chain(list.iter().copied())
    }

    fn renamed(&self, new: impl Fn(Value) -> Value) -> Self {
        let all = |list: &[Value]| list.iter().map(|&value| new(value)).collect();
        match *self {
            Self::Constant(_) | Self::Input(_) => self.clone(),
            Self::Apply(op, operands) => Self::Apply(op, operands.map(&new)),
            Self::Pick(index, ref list) => Self::Pick(new(index), all(list)),
            Self::Call(function, ref arguments) => Self::Call(function, all(arguments)),
            Self::Part(call, part) => Self::Part(new(call), part),
            Self::Loop { enters, goes_on } => Self::Loop { enters: new(enters), goes_on: new(goes_on) },
            Self::Phi { of, first, next } => Self::Phi { of: new(of), first: new(first), next: new(next) },
            Self::Exit { of, value } => Self::Exit { of: new(of), value: new(value) },
            Self::EndLoop(of) => Self::EndLoop(new(of)),
        }
    }
}

/// Its outputs need every one of its instructions.
#[derive(Clone, Debug, Default, Hash)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub outputs: Vec<Value>,
}

/// Which instructions some values need.
pub(super) fn needed_by(instructions: &[Instruction], mut pending: Vec<Value>) -> Vec<bool> {
    let mut is_needed = vec![false; instructions.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.index()], true) {
            pending.extend(instructions[value.index()].operands().filter(|it| !is_needed[it.index()]));
        }
    }
    is_needed
}

impl Program {
    /// Those of the instructions that the outputs need, in the given order.
    pub(super) fn pruned(all: &[Instruction], order: impl Iterator<Item = Value>, outputs: Vec<Value>) -> Self {
        let is_needed = needed_by(all, outputs.clone());
        let is_kept = |value: &Value| match all[value.index()] {
            Instruction::EndLoop(of) => is_needed[of.index()],
            _ => is_needed[value.index()],
        };
        let (kept, mut names): (Vec<Value>, _) = (order.filter(is_kept).collect(), vec![Value(0); all.len()]);
        (0..).zip(&kept).for_each(|(new, old)| names[old.index()] = Value(new));
        Self {
            instructions: kept.iter().map(|old| all[old.index()].renamed(|it| names[it.index()])).collect(),
            outputs: outputs.iter().map(|old| names[old.index()]).collect(),
        }
    }

    /// The same with some of its outputs only.
    #[must_use]
    pub fn keeping(&self, outputs: impl IntoIterator<Item = usize>) -> Self {
        let outputs = outputs.into_iter().map(|index| self.outputs[index]).collect();
        Self::pruned(&self.instructions, (0..self.instructions.len() as u32).map(Value), outputs)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.instructions.iter().filter_map(|it| if let Instruction::Input(input) = it { Some(*input) } else { None })
    }

    pub fn has_calls(&self) -> bool {
        self.instructions.iter().any(|it| matches!(it, Instruction::Call(..)))
    }

    pub fn digest(&self) -> Digest {
        struct Bytes(Vec<u8>);
        impl Hasher for Bytes {
            fn write(&mut self, bytes: &[u8]) {
                self.0.extend_from_slice(bytes);
            }

            fn finish(&self) -> u64 {
                self.0.len() as u64
            }
        }
        let mut bytes = Bytes(Vec::new());
        self.hash(&mut bytes);
        Digester::new("program").slice(&bytes.0).finish()
    }

    pub fn constant_output(&self, index: usize) -> Option<u32> {
        if let Instruction::Constant(bits) = self.instructions[self.outputs[index].index()] { Some(bits) } else { None }
    }

    /// Runs it once, in double precision. `values` is working memory. Host functions give zeros, and loops must end.
    pub fn evaluate<'a>(
        &'a self,
        input: impl Fn(Input) -> Scalar,
        values: &'a mut Vec<Scalar>,
    ) -> impl Iterator<Item = Scalar> + 'a {
        values.resize(self.instructions.len(), Scalar::Bits(0));
        let mut index = 0;
        while let Some(instruction) = self.instructions.get(index) {
            let get = |value: Value| values[value.index()];
            values[index] = match *instruction {
                Instruction::Constant(bits) => Scalar::Bits(bits),
                Instruction::Input(which) => input(which),
                Instruction::Apply(op, operands) => op.evaluate(operands.map(get)),
                Instruction::Pick(at, ref list) => get(list[(get(at).bits() as usize).min(list.len() - 1)]),
                Instruction::Phi { first: value, .. } | Instruction::Exit { value, .. } => get(value),
                Instruction::Call(..) | Instruction::Part(..) | Instruction::Loop { .. } => Scalar::Bits(0),
                Instruction::EndLoop(of) => {
                    index = self.repeat(of, values).unwrap_or(index + 1);
                    continue;
                }
            };
            index += 1;
        }
        self.outputs.iter().map(|value| values[value.index()])
    }

    /// Starts the next turn of a loop, if it has one, and returns where that begins.
    fn repeat(&self, of: Value, values: &mut [Scalar]) -> Option<usize> {
        self.instructions[of.index()].operands().all(|it| values[it.index()].bits() != 0).then_some(())?;
        let next =
            |it: &Instruction| if let Instruction::Phi { next, .. } = it { Some(values[next.index()]) } else { None };
        let nexts: Vec<Scalar> = self.instructions[of.index() + 1..].iter().map_while(next).collect();
        values[of.index() + 1..][..nexts.len()].copy_from_slice(&nexts);
        Some(of.index() + 1 + nexts.len())
    }
}
