//! Each operation on sixteen words.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, i32x16, u32x16};
use geodesic_shader::{Op, Scalar};
use geodesic_simd::{F, Lanes, Mask, atan2, cos, exp2, log2, rsqrt, sin, splat};

#[inline(always)]
pub fn is_true<S: Simd>(word: F<S>) -> Mask<S> {
    word.bitcast::<i32x16<S>>().simd_lt(0)
}

#[inline(always)]
fn truth<S: Simd>(simd: S, is_so: Mask<S>) -> F<S> {
    is_so.select(i32x16::splat(simd, -1), i32x16::splat(simd, 0)).bitcast()
}

#[inline(always)]
pub fn apply<S: Simd>(simd: S, op: Op, operands: [&Lanes; 3]) -> F<S> {
    // As macros, so that each arm loads only what it reads.
    macro_rules! float {
        ($index:literal) => {
            operands[$index].get(simd)
        };
    }
    macro_rules! int {
        ($index:literal) => {
            float!($index).bitcast::<i32x16<S>>()
        };
    }
    macro_rules! uint {
        ($index:literal) => {
            float!($index).bitcast::<u32x16<S>>()
        };
    }
    match op {
        Op::Add => float!(0) + float!(1),
        Op::Subtract => float!(0) - float!(1),
        Op::Multiply => float!(0) * float!(1),
        Op::Divide => float!(0) / float!(1),
        Op::MulAdd => float!(0).mul_add(float!(1), float!(2)),
        Op::Mix => (float!(1) - float!(0)).mul_add(float!(2), float!(0)),
        Op::Min => float!(0).min_precise(float!(1)),
        Op::Max => float!(0).max_precise(float!(1)),
        Op::Clamp => float!(0).max_precise(float!(1)).min_precise(float!(2)),
        Op::Negate => -float!(0),
        Op::Abs => float!(0).abs(),
        Op::Floor => float!(0).floor(),
        Op::Trunc => float!(0).trunc(),
        Op::Round => float!(0).round_ties_even(),
        Op::Sqrt => float!(0).sqrt(),
        Op::InverseSqrt => float!(0).simd_eq(0.0).select(splat(simd, f32::INFINITY), rsqrt(float!(0))),
        Op::Sin => sin(float!(0)),
        Op::Cos => cos(float!(0)),
        Op::Atan2 => atan2(float!(0), float!(1)),
        // Products of smaller numbers would be denormal, and so many times as slow.
        Op::Exp2 => float!(0).simd_lt(-110.0).select(splat(simd, 0.0), exp2(float!(0))),
        Op::Log2 => {
            let otherwise = float!(0).simd_eq(0.0).select(splat(simd, f32::NEG_INFINITY), splat(simd, f32::NAN));
            float!(0).simd_gt(0.0).select(log2(float!(0)), otherwise)
        }
        Op::Pow => {
            let is_zero = !float!(0).simd_gt(0.0) & float!(1).simd_gt(0.0);
            is_zero.select(splat(simd, 0.0), exp2(log2(float!(0)) * float!(1)))
        }
        Op::Less => truth(simd, float!(0).simd_lt(float!(1))),
        Op::LessEqual => truth(simd, float!(0).simd_le(float!(1))),
        Op::Equal => truth(simd, float!(0).simd_eq(float!(1))),
        Op::IntLess => truth(simd, int!(0).simd_lt(int!(1))),
        Op::UintLess => truth(simd, uint!(0).simd_lt(uint!(1))),
        Op::IntEqual => truth(simd, int!(0).simd_eq(int!(1))),
        Op::And | Op::BitAnd => (int!(0) & int!(1)).bitcast(),
        Op::Or | Op::BitOr => (int!(0) | int!(1)).bitcast(),
        Op::BitXor => (int!(0) ^ int!(1)).bitcast(),
        Op::Not => (int!(0) ^ -1).bitcast(),
        Op::Select => is_true(float!(0)).select(float!(1), float!(2)),
        Op::IntAdd => (int!(0) + int!(1)).bitcast(),
        Op::IntSubtract => (int!(0) - int!(1)).bitcast(),
        Op::IntMultiply => (int!(0) * int!(1)).bitcast(),
        Op::ShiftLeft => (uint!(0) << (uint!(1) & 31)).bitcast(),
        Op::IntShiftRight => (int!(0) >> (int!(1) & 31)).bitcast(),
        Op::UintShiftRight => (uint!(0) >> (uint!(1) & 31)).bitcast(),
        Op::IntToFloat => int!(0).to_float(),
        Op::UintToFloat => uint!(0).to_float(),
        Op::FloatToInt => float!(0).to_int_precise::<i32x16<S>>().bitcast(),
        Op::FloatToUint => float!(0).to_int_precise::<u32x16<S>>().bitcast(),
        _ => lane_by_lane(op, operands).get(simd),
    }
}

#[inline(never)]
fn lane_by_lane(op: Op, operands: [&Lanes; 3]) -> Lanes {
    let result = |lane: usize| op.evaluate(operands.map(|it| Scalar::Bits(it.0[lane].to_bits())));
    Lanes(std::array::from_fn(|lane| f32::from_bits(result(lane).bits())))
}
