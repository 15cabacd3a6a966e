//! The operators that have two operands.

use naga::BinaryOperator as Operator;

use super::data::{Numbers, Shape};
use super::{Result, mismatch};
use crate::ir::{Op, Term};
use crate::source::NumberKind::{Bool, Float, Int, Uint};

pub fn binary<'a>(operator: Operator, left: &Numbers<'a>, right: &Numbers<'a>) -> Result<Numbers<'a>> {
    if let (Operator::Equal | Operator::NotEqual, Shape::Composite(_)) = (operator, left.shape) {
        let is_same = left.words.iter().zip(&right.words).map(|(a, &b)| a.with(Op::IntEqual, b)).reduce(Term::and);
        let is_same = is_same.filter(|_| left.shape == right.shape).ok_or_else(mismatch)?;
        return Ok(Numbers::vector(Bool, [if operator == Operator::Equal { is_same } else { !is_same }]));
    }
    let kind = left.kind()?;
    if (kind == Float) != (right.kind()? == Float) || (kind == Bool) != (right.kind()? == Bool) {
        return Err(mismatch());
    }
    let is_matrix = |it: &Numbers| matches!(it.shape, Shape::Numbers { columns: 2.., .. });
    if operator == Operator::Multiply
        && left.words.len().min(right.words.len()) > 1
        && (is_matrix(left) || is_matrix(right))
    {
        return product(left, right);
    }
    let by_kind = |float: Op, int: Op, uint: Op| {
        if kind == Float {
            float
        } else if kind == Int {
            int
        } else {
            uint
        }
    };
    let less = |a: Term<'a>, b: Term<'a>| a.with(by_kind(Op::Less, Op::IntLess, Op::UintLess), b);
    let at_most = |a: Term<'a>, b: Term<'a>| if kind == Float { a.with(Op::LessEqual, b) } else { !less(b, a) };
    let equal = |a: Term<'a>, b: Term<'a>| a.with(by_kind(Op::Equal, Op::IntEqual, Op::IntEqual), b);
    let compared = |compare: &dyn Fn(Term<'a>, Term<'a>) -> Term<'a>| {
        Ok(Numbers::zip([left, right], |[a, b]| compare(a, b))?.of_kind(Bool))
    };
    let op = match (operator, kind) {
        (Operator::Equal, _) => return compared(&equal),
        (Operator::NotEqual, _) => return compared(&|a, b| !equal(a, b)),
        (Operator::LogicalAnd | Operator::And, Bool) => Op::And,
        (Operator::LogicalOr | Operator::InclusiveOr, Bool) => Op::Or,
        (Operator::ExclusiveOr, Bool | Int | Uint) => Op::BitXor,
        (_, Bool) => return Err(mismatch()),
        (Operator::Less, _) => return compared(&less),
        (Operator::LessEqual, _) => return compared(&at_most),
        (Operator::Greater, _) => return compared(&|a, b| less(b, a)),
        (Operator::GreaterEqual, _) => return compared(&|a, b| at_most(b, a)),
        (Operator::Add, _) => by_kind(Op::Add, Op::IntAdd, Op::IntAdd),
        (Operator::Subtract, _) => by_kind(Op::Subtract, Op::IntSubtract, Op::IntSubtract),
        (Operator::Multiply, _) => by_kind(Op::Multiply, Op::IntMultiply, Op::IntMultiply),
        (Operator::Divide, _) => by_kind(Op::Divide, Op::IntDivide, Op::UintDivide),
        (Operator::Modulo, Int) => Op::IntRemainder,
        (Operator::Modulo, Uint) => Op::UintRemainder,
        (Operator::And, Int | Uint) => Op::BitAnd,
        (Operator::InclusiveOr, Int | Uint) => Op::BitOr,
        (Operator::ShiftLeft, Int | Uint) => Op::ShiftLeft,
        (Operator::ShiftRight, Int) => Op::IntShiftRight,
        (Operator::ShiftRight, Uint) => Op::UintShiftRight,
        _ => return Err(mismatch()),
    };
    Ok(Numbers::zip([left, right], |[a, b]| a.with(op, b))?.of_kind(kind))
}

pub fn dot<'a>(left: &[Term<'a>], right: &[Term<'a>]) -> Result<Term<'a>> {
    let sum = left.iter().zip(right).map(|(&a, &b)| a * b).reduce(|sum, product| sum + product);
    sum.filter(|_| left.len() == right.len()).ok_or_else(mismatch)
}

/// A vector on the left is a row, and on the right a column.
fn product<'a>(left: &Numbers<'a>, right: &Numbers<'a>) -> Result<Numbers<'a>> {
    let (Shape::Numbers { rows, columns, .. }, Shape::Numbers { rows: inner, columns: outer, .. }) =
        (left.shape, right.shape)
    else {
        return Err(mismatch());
    };
    let rows = if columns == 1 { 1 } else { rows };
    let row = |row: usize| left.words.iter().skip(row).step_by(rows).copied().collect::<Vec<_>>();
    let words = right.words.chunks(inner).flat_map(|column| (0..rows).map(move |at| dot(&row(at), column)));
    let shape =
        if rows == 1 { Shape::vector(Float, outer) } else { Shape::Numbers { kind: Float, rows, columns: outer } };
    Ok(Numbers { shape, words: words.collect::<Result<_>>()? })
}
