//! From a program's instructions to steps on as few registers as it needs.

use std::collections::BTreeMap;
use std::ops::Range;

use geodesic_shader::{Instruction, Op, Program, Value, Variable};

use crate::guards::{Guard, Guards};
use crate::step::{Call, Code, Register, Step};

/// A guard is tested only if it may skip at least this much work, in plain steps.
const LEAST_SKIPPED: usize = 8;

/// The registers start with the constants, and then the inputs.
#[derive(Default)]
pub struct Assembly {
    pub code: Code,
    pub constants: Vec<u32>,
    /// Each variable, and the number of its words up to the last that is read.
    pub inputs: Vec<(Variable, usize)>,
    pub outputs: Vec<Register>,
    pub register_count: usize,
}

/// Instructions that follow one another and have a guard in common.
struct Run {
    guard: Guard,
    instructions: Range<usize>,
}

struct Assembler<'a> {
    instructions: &'a [Instruction],
    assembly: Assembly,
    registers: Vec<Register>,
    free: Vec<Register>,
    /// The runs that have not ended, each with the step that tests its guard.
    open: Vec<(&'a Run, usize)>,
}

pub fn assemble(program: &Program) -> Assembly {
    let instructions = &program.instructions[..];
    let runs = runs(program);
    let (dying, mut starting) = (last_uses(program, &runs), runs.iter().peekable());
    let (assembly, free, open) = Default::default();
    let mut this = Assembler { instructions, assembly, registers: vec![0; instructions.len()], free, open };
    this.place_given();
    for (index, dying) in dying.iter().enumerate() {
        while let Some(run) = starting.next_if(|run| run.instructions.start == index) {
            this.begin(run);
        }
        this.add(index);
        while let Some((_, step)) = this.open.pop_if(|(run, _)| run.instructions.end == index + 1) {
            this.end_here(step);
        }
        this.free.extend(dying.iter().map(|value| this.registers[value.index()]));
    }
    Assembly { outputs: program.outputs.iter().map(|it| this.registers[it.index()]).collect(), ..this.assembly }
}

/// Those that are worth a test, with each before those inside it.
fn runs(program: &Program) -> Vec<Run> {
    let (guards, mut runs, mut open) = (Guards::of(program), Vec::<(Run, usize)>::new(), Vec::<usize>::new());
    for (index, instruction) in program.instructions.iter().enumerate() {
        let cost = match instruction {
            Instruction::Constant(_) | Instruction::Input(_) | Instruction::Part(..) => continue,
            Instruction::Call(..) | Instruction::Loop { .. } => LEAST_SKIPPED,
            Instruction::Apply(Op::Sin | Op::Cos | Op::Pow | Op::Atan2, _) => 4,
            _ => 1,
        };
        let wanted = guards.before(index);
        open.truncate(open.iter().zip(&wanted).take_while(|&(&run, &guard)| runs[run].0.guard == guard).count());
        for &guard in &wanted[open.len()..] {
            open.push(runs.len());
            runs.push((Run { guard, instructions: index..index }, 0));
        }
        for &run in &open {
            (runs[run].0.instructions.end, runs[run].1) = (index + 1, runs[run].1 + cost);
        }
    }
    runs.into_iter().filter(|(_, cost)| *cost >= LEAST_SKIPPED).map(|(run, _)| run).collect()
}

/// For each instruction, the values whose registers are free after it.
fn last_uses(program: &Program, runs: &[Run]) -> Vec<Vec<Value>> {
    let (instructions, count) = (&program.instructions, program.instructions.len());
    let loops: Vec<&Range<usize>> =
        runs.iter().filter(|it| matches!(it.guard, Guard::Inside(_))).map(|it| &it.instructions).collect();
    let end_of = |of: Value| loops.iter().find(|it| it.start == of.index()).map_or(count, |it| it.end - 1);
    let mut last: Vec<usize> = (0..count).collect();
    let mut note = |value: Value, at: usize| {
        // What comes from before a loop is read again in each turn.
        let outermost = loops.iter().find(|it| it.contains(&at) && it.start > value.index());
        last[value.index()] = last[value.index()].max(outermost.map_or(at, |it| it.end - 1));
    };
    for (index, instruction) in instructions.iter().enumerate() {
        instruction.operands().for_each(|operand| note(operand, index));
        match *instruction {
            Instruction::Loop { goes_on, .. } => note(goes_on, end_of(Value(index as u32))),
            Instruction::Phi { of, next, .. } => {
                [next, Value(index as u32)].into_iter().for_each(|it| note(it, end_of(of)))
            }
            _ => {}
        }
    }
    for run in runs {
        if let Guard::When(condition, _) = run.guard {
            note(condition, run.instructions.start);
        }
    }
    program.outputs.iter().for_each(|&output| note(output, count));
    let mut dying = vec![Vec::new(); count];
    for ((value, instruction), last) in (0..).map(Value).zip(instructions).zip(last) {
        let has_register =
            !matches!(instruction, Instruction::Loop { .. } | Instruction::EndLoop(_) | Instruction::Call(..));
        if has_register && last < count {
            dying[last].push(value);
        }
    }
    dying
}

impl<'a> Assembler<'a> {
    fn place_given(&mut self) {
        let (assembly, mut lengths) = (&mut self.assembly, BTreeMap::<Variable, usize>::new());
        for (instruction, register) in self.instructions.iter().zip(&mut self.registers) {
            match *instruction {
                Instruction::Constant(bits) => {
                    *register = assembly.constants.len() as Register;
                    assembly.constants.push(bits);
                }
                Instruction::Input(input) => {
                    let length = lengths.entry(input.variable).or_default();
                    *length = (input.word as usize + 1).max(*length);
                }
                _ => {}
            }
        }
        assembly.inputs = lengths.clone().into_iter().collect();
        assembly.register_count = assembly.constants.len();
        for first in lengths.values_mut() {
            assembly.register_count += std::mem::replace(first, assembly.register_count);
        }
        for (instruction, register) in self.instructions.iter().zip(&mut self.registers) {
            if let Instruction::Input(input) = instruction {
                *register = lengths[&input.variable] as Register + input.word;
            }
        }
    }

    fn allocate(&mut self) -> Register {
        self.free.pop().unwrap_or_else(|| {
            self.assembly.register_count += 1;
            self.assembly.register_count as Register - 1
        })
    }

    fn define(&mut self, index: usize) -> Register {
        self.registers[index] = self.allocate();
        self.registers[index]
    }

    fn push(&mut self, step: Step) -> usize {
        self.assembly.code.steps.push(step);
        self.assembly.code.steps.len() - 1
    }

    fn begin(&mut self, run: &'a Run) {
        let (condition, sense) = match run.guard {
            Guard::When(condition, sense) => (condition, sense),
            Guard::Inside(of) => (self.instructions[of.index()].operands().next().unwrap_or(of), true),
        };
        let (depth, condition) = (self.open.len() as u8, self.registers[condition.index()]);
        let step = self.push(Step::Guard { depth, sense, condition, end: 0 });
        self.open.push((run, step));
    }

    /// Has a step jump to the next one that is added.
    fn end_here(&mut self, step: usize) {
        let here = self.assembly.code.steps.len() as u32;
        if let Step::Guard { end, .. } | Step::Narrow { end, .. } = &mut self.assembly.code.steps[step] {
            *end = here;
        }
    }

    fn add(&mut self, index: usize) {
        let (instructions, depth) = (self.instructions, self.open.len() as u8);
        let step = match instructions[index] {
            Instruction::Constant(_) | Instruction::Input(_) => return,
            Instruction::Apply(op, operands) => {
                Step::Apply { op, operands: operands.map(|it| self.registers[it.index()]), to: self.define(index) }
            }
            Instruction::Pick(at, ref list) => {
                let word = |it: &Value| {
                    if let Instruction::Constant(bits) = instructions[it.index()] { Some(bits) } else { None }
                };
                let words: Option<Vec<u32>> = list.iter().map(word).collect();
                let (is_constant, tables) = (words.is_some(), &mut self.assembly.code.tables);
                tables.push(words.unwrap_or_else(|| list.iter().map(|it| self.registers[it.index()]).collect()));
                let (table, at) = (tables.len() as u32 - 1, self.registers[at.index()]);
                Step::Pick { depth, is_constant, table, index: at, to: self.define(index) }
            }
            Instruction::Call(function, ref arguments) => {
                let arguments = arguments.iter().map(|it| self.registers[it.index()]).collect();
                let parts = (index + 1..).map_while(|at| match instructions.get(at) {
                    Some(&Instruction::Part(_, part)) => Some((at, usize::from(part))),
                    _ => None,
                });
                let results = parts.map(|(at, part)| (part, self.define(at))).collect();
                self.assembly.code.calls.push(Call { function, arguments, results });
                Step::Call { depth, call: self.assembly.code.calls.len() as u32 - 1 }
            }
            Instruction::Part(..) => return,
            Instruction::Loop { .. } => {
                // An exit keeps its value through the later turns of other lanes.
                let is_exit =
                    |at: &usize| matches!(instructions[*at], Instruction::Exit { of, .. } if of.index() == index);
                let end = self.open.last().map_or(index, |(run, _)| run.instructions.end);
                return (index..end).filter(is_exit).for_each(|at| _ = self.define(at));
            }
            Instruction::Phi { first, .. } => {
                Step::Copy { from: self.registers[first.index()], to: self.define(index) }
            }
            Instruction::Exit { value, .. } => {
                Step::CopyMasked { depth, to: self.registers[index], from: self.registers[value.index()] }
            }
            Instruction::EndLoop(of) => return self.end_loop(of, depth),
        };
        self.push(step);
    }

    fn end_loop(&mut self, of: Value, depth: u8) {
        let Instruction::Loop { goes_on, .. } = self.instructions[of.index()] else { return };
        let narrow = self.push(Step::Narrow { depth, condition: self.registers[goes_on.index()], end: 0 });
        let phis = (of.index() + 1..).map_while(|at| match self.instructions[at] {
            Instruction::Phi { next, .. } => Some((self.registers[at], self.registers[next.index()])),
            _ => None,
        });
        let mut copies: Vec<(Register, Register)> = phis.collect();
        let start = self.open.last().map_or(0, |(_, guard)| guard + 1 + copies.len()) as u32;
        copies.retain(|(to, from)| to != from);
        // One phi's next value may be another phi, which must then be read before it is written.
        let (written, mut spare): (Vec<Register>, _) = (copies.iter().map(|(to, _)| *to).collect(), Vec::new());
        for (_, from) in copies.iter_mut().filter(|(_, from)| written.contains(from)) {
            let to = self.allocate();
            self.push(Step::Copy { to, from: std::mem::replace(from, to) });
            spare.push(to);
        }
        copies.into_iter().for_each(|(to, from)| _ = self.push(Step::Copy { to, from }));
        self.free.extend(spare);
        self.push(Step::Repeat { start });
        self.end_here(narrow);
    }
}
