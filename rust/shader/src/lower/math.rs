//! The built-in functions that naga knows. The rest are in `stages/functions.glsl`.

use std::f32::consts::{LN_2, LOG2_E};

use naga::MathFunction as Function;

use super::binary::dot;
use super::data::{Numbers, Shape};
use super::{Result, mismatch};
use crate::ir::{Op, Term};
use crate::source::NumberKind::{self, Float, Int, Uint};

pub fn math<'a>(function: Function, arguments: &[Numbers<'a>], longest_product: u32) -> Result<Numbers<'a>> {
    let (first, kind) = (&arguments[0], arguments[0].kind()?);
    if let Some(result) = of_vectors(function, arguments)?.or_else(|| of_matrix(function, first)) {
        return Ok(result);
    }
    let all: [&Numbers; 4] = std::array::from_fn(|index| arguments.get(index).unwrap_or(first));
    let of_words = |words| match kind {
        Float => of_floats(function, words, longest_product),
        _ => of_integers(function, kind, words),
    };
    of_words([first.words[0].builder.bits(0); 4]).ok_or_else(mismatch)?;
    Numbers::zip(all, |words| of_words(words).unwrap_or(words[0]))
}

fn of_floats<'a>(function: Function, [a, b, c, _]: [Term<'a>; 4], longest_product: u32) -> Option<Term<'a>> {
    let builder = a.builder;
    let (zero, one) = (builder.float(0.0), builder.float(1.0));
    let exp = |x: Term<'a>| (x * LOG2_E).then(Op::Exp2);
    let log = |x: Term<'a>| x.then(Op::Log2) * LN_2;
    let other_side = || ((1.0 - a) * (a + 1.0)).with(Op::Max, zero).then(Op::Sqrt);
    Some(match function {
        Function::Abs => a.then(Op::Abs),
        Function::Min => a.with(Op::Min, b),
        Function::Max => a.with(Op::Max, b),
        Function::Clamp => builder.apply(Op::Clamp, [a, b, c]),
        Function::Sin => a.then(Op::Sin),
        Function::Cos => a.then(Op::Cos),
        Function::Tan => a.then(Op::Sin) / a.then(Op::Cos),
        Function::Asin => a.with(Op::Atan2, other_side()),
        Function::Acos => other_side().with(Op::Atan2, a),
        Function::Atan => a.with(Op::Atan2, one),
        Function::Atan2 => a.with(Op::Atan2, b),
        Function::Sinh => (exp(a) - exp(-a)) * 0.5,
        Function::Cosh => (exp(a) + exp(-a)) * 0.5,
        Function::Tanh => 1.0 - 2.0 / (exp(a.clamp(-20.0, 20.0) * 2.0) + 1.0),
        Function::Asinh => log(a.then(Op::Abs) + (a * a + 1.0).then(Op::Sqrt)) * a.less(zero).select(-one, one),
        Function::Acosh => log(a + (a * a - 1.0).then(Op::Sqrt)),
        Function::Atanh => log((a + 1.0) / (1.0 - a)) * 0.5,
        Function::Radians => a * 1f32.to_radians(),
        Function::Degrees => a * 1f32.to_degrees(),
        Function::Ceil => -(-a).then(Op::Floor),
        Function::Floor => a.then(Op::Floor),
        Function::Round => a.then(Op::Round),
        Function::Trunc => a.then(Op::Trunc),
        Function::Fract => a - a.then(Op::Floor),
        Function::Exp => exp(a),
        Function::Exp2 => a.then(Op::Exp2),
        Function::Log => log(a),
        Function::Log2 => a.then(Op::Log2),
        Function::Pow => match b.constant().map(f32::from_bits) {
            Some(power) if power.fract() == 0.0 && (1.0..=longest_product as f32).contains(&power.abs()) => {
                let product = (1..power.abs() as u32).fold(a, |product, _| product * a);
                if power < 0.0 { 1.0 / product } else { product }
            }
            _ => a.with(Op::Pow, b),
        },
        Function::Sqrt => a.then(Op::Sqrt),
        Function::InverseSqrt => a.then(Op::InverseSqrt),
        Function::Sign => a.less(zero).select(-one, zero.less(a).select(one, zero)),
        Function::Fma => a * b + c,
        Function::Mix => builder.apply(Op::Mix, [a, b, c]),
        Function::Step => b.less(a).select(zero, one),
        Function::SmoothStep => {
            let share = ((c - a) / (b - a)).clamp(0.0, 1.0);
            share * share * (share * -2.0 + 3.0)
        }
        _ => return None,
    })
}

fn of_integers<'a>(function: Function, kind: NumberKind, [a, b, c, d]: [Term<'a>; 4]) -> Option<Term<'a>> {
    let (builder, is_signed) = (a.builder, kind == Int);
    let (zero, ones) = (builder.bits(0), builder.bits(u32::MAX));
    let less = |x: Term<'a>, y: Term<'a>| x.with(if is_signed { Op::IntLess } else { Op::UintLess }, y);
    let minus = |x: u32, y: Term<'a>| builder.bits(x).with(Op::IntSubtract, y);
    let highest = |x: Term<'a>| minus(31, x.then(Op::LeadingZeros));
    let max = || less(a, b).select(b, a);
    Some(match function {
        Function::Abs => less(a, zero).select(minus(0, a), a),
        Function::Sign => less(a, zero).select(ones, less(zero, a).select(builder.bits(1), zero)),
        Function::Min => less(b, a).select(b, a),
        Function::Max => max(),
        Function::Clamp => less(c, max()).select(c, max()),
        Function::CountOneBits => a.then(Op::CountOnes),
        Function::ReverseBits => a.then(Op::ReverseBits),
        Function::FirstLeadingBit => highest(less(a, zero).select(a.with(Op::BitXor, ones), a)),
        Function::FirstTrailingBit => highest(a.with(Op::BitAnd, minus(0, a))),
        Function::ExtractBits => {
            let shift = if is_signed { Op::IntShiftRight } else { Op::UintShiftRight };
            let at_top = a.with(Op::ShiftLeft, minus(32, b.with(Op::IntAdd, c)));
            c.with(Op::IntEqual, zero).select(zero, at_top.with(shift, minus(32, c)))
        }
        Function::InsertBits => {
            let field = d.with(Op::IntEqual, zero).select(zero, ones.with(Op::UintShiftRight, minus(32, d)));
            let changed = a.with(Op::BitXor, b.with(Op::ShiftLeft, c));
            a.with(Op::BitXor, changed.with(Op::BitAnd, field.with(Op::ShiftLeft, c)))
        }
        _ => return None,
    })
}

/// `None` for a function that works word by word.
fn of_vectors<'a>(function: Function, arguments: &[Numbers<'a>]) -> Result<Option<Numbers<'a>>> {
    let floats = |words: &[Term<'a>]| Numbers::vector(Float, words.iter().copied());
    let length = |it: &Numbers<'a>| match it.words[..] {
        [only] => Ok(only.then(Op::Abs)),
        _ => dot(&it.words, &it.words).map(|square| square.then(Op::Sqrt)),
    };
    Ok(Some(match (function, arguments) {
        (Function::Dot, [a, b]) => floats(&[dot(&a.words, &b.words)?]),
        (Function::Length, [a]) => floats(&[length(a)?]),
        (Function::Distance, [a, b]) => floats(&[length(&Numbers::zip([a, b], |[a, b]| a - b)?)?]),
        (Function::Normalize, [a]) => {
            let scale = dot(&a.words, &a.words)?.then(Op::InverseSqrt);
            a.map(|it| it * scale)
        }
        (Function::Cross, [a, b]) => match (&a.words[..], &b.words[..]) {
            (&[x, y, z], &[u, v, w]) => floats(&[y * w - z * v, z * u - x * w, x * v - y * u]),
            _ => return Err(mismatch()),
        },
        (Function::FaceForward, [normal, incident, reference]) => {
            let is_facing = dot(&incident.words, &reference.words)?.with_bits(Op::Less, 0);
            normal.map(|it| is_facing.select(it, -it))
        }
        (Function::Reflect, [incident, normal]) => {
            let along = dot(&incident.words, &normal.words)? * -2.0;
            Numbers::zip([incident, normal], |[incident, normal]| normal * along + incident)?
        }
        (Function::Refract, [incident, normal, ratio]) => {
            let (cosine, ratio) = (dot(&incident.words, &normal.words)?, ratio.scalar(&[Float])?);
            let (square, zero) = (1.0 - ratio * ratio * (1.0 - cosine * cosine), ratio.builder.float(0.0));
            let along = ratio * cosine + square.then(Op::Sqrt);
            Numbers::zip([incident, normal], |[it, normal]| {
                square.less(zero).select(zero, it * ratio - normal * along)
            })?
        }
        (Function::Outer, [column, row]) => Numbers {
            shape: Shape::Numbers { kind: Float, rows: column.words.len(), columns: row.words.len() },
            words: row.words.iter().flat_map(|&b| column.words.iter().map(move |&a| a * b)).collect(),
        },
        (Function::Pack2x16float, [pair]) if pair.words.len() == 2 => {
            let [low, high] = [0, 1].map(|index| pair.words[index].then(Op::FloatToHalf));
            Numbers::vector(Uint, [low.with(Op::BitOr, high.with_bits(Op::ShiftLeft, 16))])
        }
        (Function::Unpack2x16float, [word]) => {
            floats(&[0, 16].map(|shift| word.words[0].with_bits(Op::UintShiftRight, shift).then(Op::HalfToFloat)))
        }
        _ => return Ok(None),
    }))
}

fn of_matrix<'a>(function: Function, matrix: &Numbers<'a>) -> Option<Numbers<'a>> {
    let Shape::Numbers { rows: side, columns, .. } = matrix.shape else { return None };
    let all: Vec<usize> = (side == columns && side > 1).then(|| (0..side).collect())?;
    let without = |skipped: usize| all.iter().copied().filter(|&it| it != skipped).collect::<Vec<_>>();
    let places = all.iter().flat_map(|&column| all.iter().map(move |&row| (column, row)));
    let words = match function {
        Function::Transpose => places.map(|(column, row)| matrix.words[row * side + column]).collect(),
        Function::Determinant => return Some(Numbers::vector(Float, [minor(&matrix.words, side, &all, &all)])),
        Function::Inverse => {
            let scale = 1.0 / minor(&matrix.words, side, &all, &all);
            let sign = |sum: usize| if sum.is_multiple_of(2) { scale } else { -scale };
            places
                .map(|(column, row)| minor(&matrix.words, side, &without(row), &without(column)) * sign(column + row))
                .collect()
        }
        _ => return None,
    };
    Some(Numbers { shape: matrix.shape, words })
}

/// The determinant of some columns and rows of a square matrix.
fn minor<'a>(words: &[Term<'a>], side: usize, columns: &[usize], rows: &[usize]) -> Term<'a> {
    let mut sum = words[0].builder.float(0.0);
    for (index, &row) in rows.iter().enumerate() {
        let (word, others) = (words[columns[0] * side + row], [&rows[..index], &rows[index + 1..]].concat());
        let term = if others.is_empty() { word } else { word * minor(words, side, &columns[1..], &others) };
        sum = if index.is_multiple_of(2) { sum + term } else { sum - term };
    }
    sum
}
