//! Expressions.

use naga::{DerivativeAxis, Expression, Handle, Literal, RelationalFunction, UnaryOperator};

use super::binary::binary;
use super::call::Frame;
use super::data::{Data, Numbers, Pointer, Shape, number_kind};
use super::math::math;
use super::{Lowering, Result, mismatch};
use crate::ir::{Op, Term};
use crate::source::NumberKind::{self, Bool, Float, Int, Uint};

const INFINITY_BITS: u32 = f32::INFINITY.to_bits();

impl<'a> Lowering<'a> {
    pub(super) fn data(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Data<'a>> {
        frame.results.get(handle.index()).cloned().flatten().map_or_else(|| self.evaluate(frame, handle), Ok)
    }

    pub(super) fn numbers(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Numbers<'a>> {
        match self.data(frame, handle)? {
            Data::Numbers(numbers) => self.spend(numbers.words.len()).map(|()| numbers),
            Data::Pointer(pointer) => {
                self.spend(pointer.offsets.len() * pointer.shape.words(self.module))?;
                Ok(pointer.load(self.module, &self.state.variables[pointer.variable]))
            }
        }
    }

    pub(super) fn evaluate(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Result<Data<'a>> {
        let module = self.module;
        Ok(match frame.expressions[handle] {
            Expression::FunctionArgument(index) => frame.arguments.get(index as usize).ok_or_else(mismatch)?.clone(),
            Expression::GlobalVariable(global) if global.index() < self.state.variables.len() => {
                Data::Pointer(self.pointer_to(global.index(), module.global_variables[global].ty))
            }
            Expression::LocalVariable(local) if frame.returned + 1 + local.index() < self.state.variables.len() => {
                let ty = frame.function.ok_or_else(mismatch)?.local_variables[local].ty;
                Data::Pointer(self.pointer_to(frame.returned + 1 + local.index(), ty))
            }
            Expression::AccessIndex { base, index } => self.element(frame, base, self.builder.bits(index))?,
            Expression::Access { base, index } => {
                let index = self.numbers(frame, index)?.scalar(&[Int, Uint])?;
                self.element(frame, base, index)?
            }
            ref other => Data::Numbers(self.compute(frame, other)?),
        })
    }

    fn element(&mut self, frame: &Frame<'a>, base: Handle<Expression>, index: Term<'a>) -> Result<Data<'a>> {
        Ok(match self.data(frame, base)? {
            Data::Pointer(pointer) => Data::Pointer(pointer.element(self.module, index)?),
            Data::Numbers(Numbers { shape, words }) => {
                self.spend(words.len())?;
                let whole = Pointer { variable: 0, shape, offsets: vec![0], index: self.builder.bits(0) };
                Data::Numbers(whole.element(self.module, index)?.load(self.module, &words))
            }
        })
    }

    fn compute(&mut self, frame: &Frame<'a>, expression: &Expression) -> Result<Numbers<'a>> {
        let (module, builder) = (self.module, self.builder);
        let scalar = |kind: NumberKind, number: f64| Numbers::vector(kind, [builder.bits(kind.word(number))]);
        Ok(match *expression {
            Expression::Literal(Literal::F32(value)) => scalar(Float, value.into()),
            Expression::Literal(Literal::F64(value)) => scalar(Float, value),
            Expression::Literal(Literal::I32(value)) => scalar(Int, value.into()),
            Expression::Literal(Literal::U32(value)) => scalar(Uint, value.into()),
            Expression::Literal(Literal::Bool(value)) => scalar(Bool, u8::from(value).into()),
            Expression::Constant(constant) => {
                self.numbers(&Frame::of_globals(module), module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Load { pointer } => self.numbers(frame, pointer)?,
            Expression::Compose { ty, ref components } => {
                let (shape, mut words) = (self.zero(ty)?.shape, Vec::new());
                for &component in components {
                    words.extend(self.numbers(frame, component)?.words);
                }
                (words.len() == shape.words(module)).then_some(Numbers { shape, words }).ok_or_else(mismatch)?
            }
            Expression::Splat { size, value } => {
                let value = self.numbers(frame, value)?;
                Numbers::vector(value.kind()?, vec![value.scalar(&[value.kind()?])?; size as usize])
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.numbers(frame, vector)?;
                let words = pattern[..size as usize].iter().map(|&at| vector.words.get(at as usize).copied());
                Numbers::vector(vector.kind()?, words.collect::<Option<Vec<_>>>().ok_or_else(mismatch)?)
            }
            Expression::Unary { op, expr } => unary(op, &self.numbers(frame, expr)?)?,
            Expression::Binary { op, left, right } => {
                binary(op, &self.numbers(frame, left)?, &self.numbers(frame, right)?)?
            }
            Expression::Select { condition, accept, reject } => {
                let all =
                    [&self.numbers(frame, accept)?, &self.numbers(frame, reject)?, &self.numbers(frame, condition)?];
                Numbers::zip(all, |[accept, reject, condition]| condition.select(accept, reject))?
            }
            Expression::Derivative { axis, expr, .. } => self.numbers(frame, expr)?.map(|word| {
                let along = |axis| word.with_bits(Op::Difference, axis);
                match axis {
                    DerivativeAxis::X => along(0),
                    DerivativeAxis::Y => along(1),
                    DerivativeAxis::Width => along(0).then(Op::Abs) + along(1).then(Op::Abs),
                }
            }),
            Expression::Relational { fun, argument } => relational(fun, &self.numbers(frame, argument)?)?,
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|it| self.numbers(frame, it));
                math(fun, &arguments.collect::<Result<Vec<_>>>()?, self.longest_product)?
            }
            Expression::As { expr, target } => converted(&self.numbers(frame, expr)?, number_kind(target.kind))?,
            Expression::Bitcast { expr, ty } => match Shape::of(module, ty) {
                Shape::Numbers { kind, .. } => self.numbers(frame, expr)?.of_kind(kind),
                Shape::Composite(_) => return Err(mismatch()),
            },
            _ => return Err(mismatch()),
        })
    }
}

fn unary<'a>(op: UnaryOperator, operand: &Numbers<'a>) -> Result<Numbers<'a>> {
    Ok(match (op, operand.kind()?) {
        (UnaryOperator::Negate, Float) => operand.map(|it| -it),
        (UnaryOperator::Negate, Int | Uint) => operand.map(|it| it.builder.bits(0).with(Op::IntSubtract, it)),
        (UnaryOperator::LogicalNot, Bool) => operand.map(|it| !it),
        (UnaryOperator::BitwiseNot, Int | Uint) => operand.map(|it| it.with_bits(Op::BitXor, u32::MAX)),
        _ => return Err(mismatch()),
    })
}

fn relational<'a>(function: RelationalFunction, argument: &Numbers<'a>) -> Result<Numbers<'a>> {
    let magnitudes = || argument.map(|it| it.with_bits(Op::BitAnd, u32::MAX >> 1));
    let reduced = |join| argument.words.iter().copied().reduce(join).map(|it| Numbers::vector(Bool, [it]));
    match function {
        RelationalFunction::All => reduced(Term::and as fn(_, _) -> _).ok_or_else(mismatch),
        RelationalFunction::Any => reduced(Term::or).ok_or_else(mismatch),
        RelationalFunction::IsNan => {
            Ok(magnitudes().map(|it| !it.with_bits(Op::UintLess, INFINITY_BITS + 1)).of_kind(Bool))
        }
        RelationalFunction::IsInf => Ok(magnitudes().map(|it| it.with_bits(Op::IntEqual, INFINITY_BITS)).of_kind(Bool)),
    }
}

fn converted<'a>(numbers: &Numbers<'a>, to: NumberKind) -> Result<Numbers<'a>> {
    let from = numbers.kind()?;
    let convert = |word: Term<'a>| match (from, to) {
        (Bool, _) => word.select(word.builder.bits(to.word(1.0)), word.builder.bits(0)),
        (Float, Bool) => !word.with_bits(Op::Equal, 0),
        (_, Bool) => !word.with_bits(Op::IntEqual, 0),
        (Int, Float) => word.then(Op::IntToFloat),
        (Uint, Float) => word.then(Op::UintToFloat),
        (Float, Int) => word.then(Op::FloatToInt),
        (Float, Uint) => word.then(Op::FloatToUint),
        (Float, Float) | (Int | Uint, Int | Uint) => word,
    };
    Ok(numbers.map(convert).of_kind(to))
}
