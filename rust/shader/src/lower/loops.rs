//! Loops. A short one whose turns are known is written out.

use std::collections::BTreeSet;

use naga::{Block, Expression, Function, Handle, Statement};
use rustc_hash::FxHashSet;

use super::call::Frame;
use super::data::Data;
use super::state::{Jumps, State};
use super::{DISCARDED, Lowering, Result, failure};
use crate::ir::Term;
use crate::limits;

/// The most turns, and the most instructions, of a loop that is written out.
const UNROLLED_TURNS: usize = 32;
const UNROLLED_INSTRUCTIONS: usize = 1500;

/// A loop's body, and what `continue` jumps to.
type Blocks<'a> = [&'a Block; 2];

impl<'a> Lowering<'a> {
    pub(super) fn repeat(&mut self, frame: &mut Frame<'a>, blocks: Blocks<'a>) -> Result<()> {
        let (before, outer_jumps) = (self.state.clone(), std::mem::take(&mut frame.jumps));
        frame.loops += 1;
        if self.rolled.contains(&std::ptr::from_ref(blocks[0])) || !self.unroll(frame, blocks)? {
            self.rolled.insert(blocks[0]);
            (self.state, frame.jumps) = (before, Jumps::default());
            self.roll(frame, blocks)?;
        }
        frame.loops -= 1;
        let returns = std::mem::replace(&mut frame.jumps, outer_jumps).returns;
        frame.jumps.returns.extend(returns);
        Ok(())
    }

    fn turn(&mut self, frame: &mut Frame<'a>, [body, continuing]: Blocks<'a>) -> Result<()> {
        let path = self.state.path;
        self.spend(self.state.variables.len())?;
        self.block(frame, body)?;
        self.state.join_all(std::mem::take(&mut frame.jumps.continues));
        if frame.jumps.count() == 0 {
            self.state.path = path;
        }
        self.block(frame, continuing)
    }

    /// Returns whether it could.
    fn unroll(&mut self, frame: &mut Frame<'a>, blocks: Blocks<'a>) -> Result<bool> {
        let (path, most) = (self.state.path, self.builder.instruction_count() + UNROLLED_INSTRUCTIONS);
        for _ in 0..=UNROLLED_TURNS {
            self.turn(frame, blocks)?;
            if !self.state.is_reached() {
                self.state.join_all(std::mem::take(&mut frame.jumps.breaks));
                self.state.path = if frame.jumps.count() == 0 { path } else { self.state.path };
                return Ok(true);
            }
            if frame.jumps.count() > 0 || self.builder.instruction_count() > most {
                break;
            }
        }
        Ok(false)
    }

    fn roll(&mut self, frame: &mut Frame<'a>, blocks: Blocks<'a>) -> Result<()> {
        let (builder, before, outer_path) = (self.builder, self.state.clone(), self.outer_path);
        if builder.loop_depth() >= limits::LOOP_NESTING {
            return Err(failure(format!("loops are nested more than {} deep", limits::LOOP_NESTING)));
        }
        let changed = self.changed_by(frame, blocks);
        self.spend(changed.iter().map(|&it| 3 * before.variables[it].len()).sum())?;
        let map_changed = |state: &mut State<'a>, change: &dyn Fn(Term<'a>) -> Term<'a>| {
            for &index in &changed {
                state.variables[index] = state.variables[index].iter().copied().map(change).collect::<Vec<_>>().into();
            }
        };
        let is_kept = self.global(DISCARDED).first().map_or(builder.truth(true), |&it| !it);
        let repeated = builder.begin_loop(outer_path.and(before.path).and(is_kept));
        map_changed(&mut self.state, &|first| builder.phi(repeated, first));
        let phis = self.state.variables.clone();
        (self.state.path, self.outer_path) = (builder.truth(true), builder.truth(true));
        self.turn(frame, blocks)?;
        builder.set_next(repeated, self.state.path);
        for &index in &changed {
            phis[index].iter().zip(&*self.state.variables[index]).for_each(|(&phi, &next)| builder.set_next(phi, next));
        }

        let Jumps { breaks, returns, .. } = std::mem::take(&mut frame.jumps);
        let returns_now = returns.iter().fold(builder.truth(false), |any, it| any.or(it.path));
        let (has_returned, mut left) =
            (builder.exit(repeated, returns_now), State { path: builder.truth(false), variables: phis });
        left.join_all(breaks.into_iter().chain(returns).collect());
        map_changed(&mut left, &|last| builder.exit(repeated, last));
        builder.end_loop(repeated);
        (self.state, self.outer_path) = (before, outer_path);
        changed.iter().for_each(|&index| self.state.variables[index] = left.variables[index].clone());
        let returning = State { path: self.state.path.and(has_returned), ..self.state.clone() };
        frame.jumps.returns.extend(Some(returning).filter(State::is_reached));
        self.state.path = self.state.path.and(!has_returned);
        Ok(())
    }

    /// The variables that a loop may store to.
    fn changed_by(&self, frame: &Frame<'a>, blocks: Blocks<'a>) -> BTreeSet<usize> {
        let (mut changed, mut called) = (BTreeSet::from([frame.returned]), FxHashSet::default());
        // Each block, with its function if that is not the frame's.
        let mut pending: Vec<(&Block, Option<&Function>)> = blocks.map(|block| (block, None)).into();
        while let Some((block, callee)) = pending.pop() {
            for statement in block {
                match statement {
                    Statement::Block(inner) => pending.push((inner, callee)),
                    Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                        pending.extend([(a, callee), (b, callee)]);
                    }
                    Statement::Switch { cases, .. } => pending.extend(cases.iter().map(|case| (&case.body, callee))),
                    Statement::Store { pointer, .. } => changed.extend(variable_of(frame, callee, *pointer)),
                    Statement::Kill => changed.extend(self.globals.get(DISCARDED).map(|(index, _)| index)),
                    Statement::Call { function: handle, arguments, .. } => {
                        let function = &self.module.functions[*handle];
                        changed.extend(arguments.iter().filter_map(|&it| variable_of(frame, callee, it)));
                        pending.extend(called.insert(handle).then_some((&function.body, Some(function))));
                    }
                    _ => {}
                }
            }
        }
        changed
    }
}

/// The variable into which an expression points, if that outlives the call of `callee`.
fn variable_of(frame: &Frame, callee: Option<&Function>, mut handle: Handle<Expression>) -> Option<usize> {
    loop {
        match callee.map_or(frame.expressions, |it| &it.expressions)[handle] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => handle = base,
            Expression::GlobalVariable(global) => return Some(global.index()),
            Expression::LocalVariable(local) if callee.is_none() => return Some(frame.returned + 1 + local.index()),
            Expression::FunctionArgument(index) if callee.is_none() => {
                return if let Data::Pointer(it) = frame.arguments.get(index as usize)? {
                    Some(it.variable)
                } else {
                    None
                };
            }
            _ => return None,
        }
    }
}
