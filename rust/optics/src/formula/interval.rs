//! Bounds on a program's outputs over a box, by interval arithmetic.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use geodesic_shader::{Instruction, Op, Program};
use glam::DVec3;

/// The least and the greatest value. False is 0, and true is 1.
pub type Interval = (f64, f64);

const ANY: Interval = (f64::NEG_INFINITY, f64::INFINITY);

/// The inputs are the coordinates of a point between two corners.
pub fn bounds(program: &Program, [low, high]: [DVec3; 2]) -> impl Iterator<Item = Interval> {
    let mut values: Vec<Interval> = Vec::with_capacity(program.instructions.len());
    for instruction in &program.instructions {
        let (least, most) = match *instruction {
            Instruction::Constant(bits) => (f32::from_bits(bits).into(), f32::from_bits(bits).into()),
            Instruction::Input(input) => (low[input.word as usize], high[input.word as usize]),
            Instruction::Apply(op, operands) => {
                apply(op, operands.map(|it| values[it.index()]), operands[0] == operands[1])
            }
            _ => ANY,
        };
        values.push(if least <= most { (least, most) } else { ANY });
    }
    program.outputs.iter().map(move |output| values[output.index()])
}

fn hull(values: [f64; 4]) -> Interval {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), it| (least.min(it), most.max(it)))
}

fn product(a: Interval, b: Interval) -> Interval {
    // Zero times infinity counts as 0.
    hull([a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1].map(|it| if it.is_nan() { 0.0 } else { it }))
}

fn magnitude((least, most): Interval) -> Interval {
    (least.max(-most).max(0.0), most.max(-least))
}

fn sine((least, most): Interval) -> Interval {
    let reaches = |angle: f64| ((least - angle) / TAU).ceil() * TAU + angle <= most;
    let (a, b) = (least.sin(), most.sin());
    (if reaches(-FRAC_PI_2) { -1.0 } else { a.min(b) }, if reaches(FRAC_PI_2) { 1.0 } else { a.max(b) })
}

/// `is_square` says that the first two operands are one value.
fn apply(op: Op, [a, b, c]: [Interval; 3], is_square: bool) -> Interval {
    let rising = |(least, most): Interval, function: fn(f64) -> f64| (function(least), function(most));
    let sum = |a: Interval, b: Interval| (a.0 + b.0, a.1 + b.1);
    let truth = |is_sure: bool, is_possible: bool| (f64::from(is_sure), f64::from(is_possible));
    let (times, positive) =
        (if is_square { rising(magnitude(a), |it| it * it) } else { product(a, b) }, (a.0.max(0.0), a.1.max(0.0)));
    match op {
        Op::Add => sum(a, b),
        Op::Subtract => sum(a, (-b.1, -b.0)),
        Op::Multiply => times,
        Op::MulAdd => sum(times, c),
        Op::Divide if b.0 >= 0.0 || b.1 < 0.0 => product(a, (b.1.recip(), b.0.abs().copysign(b.1).recip())),
        Op::Mix => sum(a, product(sum(b, (-a.1, -a.0)), c)),
        Op::Min => (a.0.min(b.0), a.1.min(b.1)),
        Op::Max => (a.0.max(b.0), a.1.max(b.1)),
        Op::Clamp => (a.0.max(b.0).min(c.0), a.1.max(b.1).min(c.1)),
        Op::Negate => (-a.1, -a.0),
        Op::Abs => magnitude(a),
        Op::Floor => rising(a, f64::floor),
        Op::Trunc => rising(a, f64::trunc),
        Op::Round => rising(a, f64::round_ties_even),
        Op::Sqrt => rising(positive, f64::sqrt),
        Op::InverseSqrt => (positive.1.sqrt().recip(), positive.0.sqrt().recip()),
        Op::Sin => sine(a),
        Op::Cos => sine(sum(a, (FRAC_PI_2, FRAC_PI_2))),
        Op::Atan2 if b.0 > 0.0 || a.0 > 0.0 || a.1 < 0.0 => {
            hull([a.0.atan2(b.0), a.0.atan2(b.1), a.1.atan2(b.0), a.1.atan2(b.1)])
        }
        Op::Atan2 => (-PI, PI),
        Op::Exp2 => rising(a, f64::exp2),
        Op::Log2 => rising(positive, f64::log2),
        Op::Pow => rising(product(rising(positive, f64::log2), b), f64::exp2),
        Op::Less => truth(a.1 < b.0, a.0 < b.1),
        Op::LessEqual => truth(a.1 <= b.0, a.0 <= b.1),
        Op::Equal => truth(a.0 >= b.1 && a.1 <= b.0, a.0 <= b.1 && b.0 <= a.1),
        Op::IntLess | Op::UintLess | Op::IntEqual => (0.0, 1.0),
        Op::And => truth(a.0 > 0.0 && b.0 > 0.0, a.1 > 0.0 && b.1 > 0.0),
        Op::Or => truth(a.0 > 0.0 || b.0 > 0.0, a.1 > 0.0 || b.1 > 0.0),
        Op::Not => truth(a.1 <= 0.0, a.0 <= 0.0),
        Op::Select if a.0 > 0.0 => b,
        Op::Select if a.1 <= 0.0 => c,
        Op::Select => hull([b.0, b.1, c.0, c.1]),
        _ => ANY,
    }
}
