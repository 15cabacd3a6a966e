//! Statements, other than loops.

use std::rc::Rc;

use naga::{Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::call::Frame;
use super::data::Data;
use super::{DISCARDED, Lowering, Result, failure, mismatch};
use crate::ir::{Op, Term};
use crate::limits;
use crate::source::NumberKind::{Bool, Int, Uint};

impl<'a> Lowering<'a> {
    pub(super) fn block(&mut self, frame: &mut Frame<'a>, block: &'a Block) -> Result<()> {
        self.block_depth += 1;
        if self.block_depth > 2 * limits::CHAIN {
            return Err(failure("its branches are nested too deep"));
        }
        for (statement, &span) in block.span_iter() {
            if self.state.is_reached() {
                self.statement(frame, statement).map_err(|mut error| {
                    error.spans.push(span);
                    error
                })?;
            }
        }
        self.block_depth -= 1;
        Ok(())
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Result<()> {
        self.spend(1)?;
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    let data = self.evaluate(frame, handle).map_err(|mut error| {
                        error.spans.push(frame.expressions.get_span(handle));
                        error
                    })?;
                    frame.results[handle.index()] = Some(data);
                }
            }
            Statement::Block(ref block) => self.block(frame, block)?,
            Statement::Store { pointer, value } => self.store(frame, pointer, value)?,
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&it| self.data(frame, it)).collect::<Result<_>>()?;
                let returned = self.call(&self.module.functions[function], arguments)?;
                result.inspect(|result| frame.results[result.index()] = returned.map(Data::Numbers));
            }
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.numbers(frame, condition)?.scalar(&[Bool])?;
                self.branch(frame, condition, accept, reject)?;
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.numbers(frame, selector)?.scalar(&[Int, Uint])?;
                self.switch(frame, selector, cases)?;
            }
            Statement::Loop { ref body, ref continuing, break_if: None } => self.repeat(frame, [body, continuing])?,
            Statement::Break => frame.jumps.breaks.push(self.state.leave()),
            Statement::Continue => frame.jumps.continues.push(self.state.leave()),
            Statement::Return { value } => {
                if let Some(value) = value {
                    let words = self.numbers(frame, value)?.words;
                    let returned = &mut self.state.variables[frame.returned];
                    *returned = (words.len() == returned.len()).then_some(words).ok_or_else(mismatch)?.into();
                }
                frame.jumps.returns.push(self.state.leave());
            }
            // What follows it is run all the same, unless that could keep a loop from ending.
            Statement::Kill => {
                let yes = self.builder.truth(true);
                self.set_global(DISCARDED, |_| yes);
                frame.jumps.returns.extend((frame.loops > 0).then(|| self.state.leave()));
            }
            _ => return Err(mismatch()),
        }
        Ok(())
    }

    fn store(&mut self, frame: &Frame<'a>, pointer: Handle<Expression>, value: Handle<Expression>) -> Result<()> {
        let (Data::Pointer(pointer), value) = (self.data(frame, pointer)?, self.numbers(frame, value)?) else {
            return Err(failure("this cannot be assigned to"));
        };
        if value.words.len() != pointer.shape.words(self.module) {
            return Err(mismatch());
        }
        self.spend(self.state.variables[pointer.variable].len())?;
        pointer.store(&mut Rc::make_mut(&mut self.state.variables[pointer.variable])[..], &value.words);
        Ok(())
    }

    fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        condition: Term<'a>,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Result<()> {
        if let Some(known) = condition.constant() {
            return self.block(frame, if known != 0 { accept } else { reject });
        }
        self.spend(self.state.variables.len())?;
        let (mut other, path, jumps) = (self.state.clone(), self.state.path, frame.jumps.count());
        (self.state.path, other.path) = (path.and(condition), path.and(!condition));
        self.block(frame, accept)?;
        std::mem::swap(&mut self.state, &mut other);
        self.block(frame, reject)?;
        self.state.join(condition, other);
        if frame.jumps.count() == jumps {
            self.state.path = path;
        }
        Ok(())
    }

    fn switch(&mut self, frame: &mut Frame<'a>, selector: Term<'a>, cases: &'a [SwitchCase]) -> Result<()> {
        let is_chosen = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(selector.with_bits(Op::IntEqual, value as u32)),
            SwitchValue::U32(value) => Some(selector.with_bits(Op::IntEqual, value)),
            SwitchValue::Default => None,
        };
        let is_other = !cases.iter().filter_map(is_chosen).fold(self.builder.truth(false), Term::or);
        let outer_breaks = std::mem::take(&mut frame.jumps.breaks);
        let (before, jumps) = (self.state.leave(), frame.jumps.count());
        let entering = |condition: Term<'a>| super::State { path: before.path.and(condition), ..before.clone() };
        for case in cases {
            self.spend(before.variables.len())?;
            let condition = is_chosen(case).unwrap_or(is_other);
            self.state.join(condition, entering(condition));
            self.block(frame, &case.body)?;
            frame.jumps.breaks.extend((!case.fall_through).then(|| self.state.leave()));
        }
        if cases.iter().all(|case| case.value != SwitchValue::Default) {
            self.state.join(is_other, entering(is_other));
        }
        self.state.join_all(std::mem::take(&mut frame.jumps.breaks));
        if frame.jumps.count() == jumps {
            self.state.path = before.path;
        }
        frame.jumps.breaks = outer_breaks;
        Ok(())
    }
}
