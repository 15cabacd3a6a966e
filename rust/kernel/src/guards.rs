//! Finds the conditions on which each instruction is needed, so that a branch which no lane takes is skipped.

use geodesic_shader::{Instruction, Op, Program, Value};
use rustc_hash::FxHashMap;

/// Conditions past this many are not tested.
const DEEPEST: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Guard {
    /// Where a value is true, or false.
    When(Value, bool),
    Inside(Value),
}

/// A set of guards that all hold. Region 0 has none, and every other has one more than its parent.
#[derive(Clone, Copy)]
struct Region {
    parent: usize,
    guard: Guard,
    depth: usize,
}

pub struct Guards<'a> {
    instructions: &'a [Instruction],
    regions: Vec<Region>,
    children: FxHashMap<(usize, Guard), usize>,
    /// For each value, the innermost region that holds all its uses.
    needed_in: Vec<Option<usize>>,
}

impl<'a> Guards<'a> {
    pub fn of(program: &'a Program) -> Self {
        let instructions = &program.instructions[..];
        let regions = vec![Region { parent: 0, guard: Guard::Inside(Value(0)), depth: 0 }];
        let mut this =
            Self { instructions, regions, children: FxHashMap::default(), needed_in: vec![None; instructions.len()] };
        program.outputs.iter().for_each(|&output| this.need(output, 0));
        for (index, instruction) in instructions.iter().enumerate().rev() {
            let region = this.needed_in[index].unwrap_or(0);
            match *instruction {
                Instruction::Apply(Op::Select, [condition, a, b]) => {
                    this.need(condition, region);
                    this.need_when(a, region, condition, true);
                    this.need_when(b, region, condition, false);
                }
                Instruction::Apply(op @ (Op::And | Op::Or), [a, b, _]) => {
                    this.need(a, region);
                    this.need_when(b, region, a, op == Op::And);
                }
                Instruction::EndLoop(of) => this.enter_loop(of, index),
                Instruction::Loop { enters: before, .. } | Instruction::Phi { first: before, .. } => {
                    this.need(before, this.regions[region].parent);
                }
                Instruction::Exit { value, .. } => this.need(value, region),
                _ => instruction.operands().for_each(|operand| this.need(operand, region)),
            }
        }
        this
    }

    /// Gives a loop, its phis and its exits one region, inside that of all the uses of its exits.
    fn enter_loop(&mut self, of: Value, end: usize) {
        let is_own = |&index: &usize| match self.instructions[index] {
            Instruction::Phi { of: own, .. } | Instruction::Exit { of: own, .. } => own == of,
            _ => index == of.index(),
        };
        let own: Vec<usize> = (of.index()..end).filter(is_own).chain([end]).collect();
        let outside = own.iter().filter_map(|&it| self.needed_in[it]).reduce(|a, b| self.common(a, b)).unwrap_or(0);
        let inside = self.child(outside, Guard::Inside(of));
        let Instruction::Loop { goes_on, .. } = self.instructions[of.index()] else { return };
        self.need(goes_on, inside);
        for &index in &own {
            self.needed_in[index] = Some(inside);
            if let Instruction::Phi { next, .. } = self.instructions[index] {
                self.need_when(next, inside, goes_on, true);
            }
        }
    }

    fn need(&mut self, value: Value, region: usize) {
        self.needed_in[value.index()] =
            Some(self.needed_in[value.index()].map_or(region, |it| self.common(it, region)));
    }

    fn need_when(&mut self, value: Value, mut region: usize, condition: Value, sense: bool) {
        let mut pending = vec![(condition, sense)];
        while let Some((condition, sense)) =
            pending.pop().filter(|_| self.regions[region].depth + pending.len() < DEEPEST)
        {
            match self.instructions[condition.index()] {
                Instruction::Apply(Op::Not, [inner, ..]) => pending.push((inner, !sense)),
                Instruction::Apply(op @ (Op::And | Op::Or), [a, b, _]) if sense == (op == Op::And) => {
                    pending.extend([(b, sense), (a, sense)]);
                }
                _ if self.chain(region).any(|guard| guard == Guard::When(condition, sense)) => {}
                _ => region = self.child(region, Guard::When(condition, sense)),
            }
        }
        self.need(value, region);
    }

    fn child(&mut self, parent: usize, guard: Guard) -> usize {
        *self.children.entry((parent, guard)).or_insert_with(|| {
            self.regions.push(Region { parent, guard, depth: self.regions[parent].depth + 1 });
            self.regions.len() - 1
        })
    }

    fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let deeper = if self.regions[a].depth > self.regions[b].depth { &mut a } else { &mut b };
            *deeper = self.regions[*deeper].parent;
        }
        a
    }

    /// From the innermost out.
    fn chain(&self, region: usize) -> impl Iterator<Item = Guard> {
        let regions = std::iter::successors(Some(region), |&it| Some(self.regions[it].parent));
        regions.take_while(|&it| it != 0).map(|it| self.regions[it].guard)
    }

    /// Those of an instruction's guards that can be tested before it, from the outermost in.
    pub fn before(&self, index: usize) -> Vec<Guard> {
        let is_known = |guard: &Guard| match *guard {
            Guard::When(condition, _) => condition.index() < index,
            Guard::Inside(of) => of.index() <= index,
        };
        let mut guards: Vec<Guard> = self.chain(self.needed_in[index].unwrap_or(0)).filter(is_known).collect();
        guards.reverse();
        guards
    }
}
