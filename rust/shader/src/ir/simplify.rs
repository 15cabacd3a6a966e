//! Applies operations, or finds that they need not be. As on a GPU, `x · 0` is 0 and `x == x` is true for any `x`.

use super::builder::{Builder, Term};
use super::op::{Op, Scalar};
use super::program::Instruction;

const TRUE: u32 = u32::MAX;

impl Builder {
    pub fn apply<'a>(&'a self, op: Op, operands: [Term<'a>; 3]) -> Term<'a> {
        if let [Some(a), Some(b), Some(c)] = operands.map(Term::constant) {
            return self.bits(op.evaluate([a, b, c].map(Scalar::Bits)).bits());
        }
        self.simplified(op, operands).unwrap_or_else(|| self.pure(Instruction::Apply(op, operands.map(|it| it.value))))
    }

    fn simplified<'a>(&'a self, op: Op, [a, b, c]: [Term<'a>; 3]) -> Option<Term<'a>> {
        let is = |term: Term, value: f32| term.constant().map(f32::from_bits) == Some(value);
        let has_bits = |term: Term, bits: u32| term.constant() == Some(bits);
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::And | Op::Or | Op::IntAdd | Op::IntMultiply);
        Some(match op {
            _ if commutes && a.constant().is_some() => b.with(op, a),
            Op::Add | Op::Subtract if is(b, 0.0) => a,
            Op::Add => match (a.operands_of(Op::Multiply), b.operands_of(Op::Multiply)) {
                (_, Some([x, y, _])) => self.apply(Op::MulAdd, [x, y, a]),
                (Some([x, y, _]), None) => self.apply(Op::MulAdd, [x, y, b]),
                (None, None) => return None,
            },
            Op::Subtract if a == b => self.float(0.0),
            Op::Subtract if is(a, 0.0) => -b,
            Op::Multiply if is(b, 0.0) => self.float(0.0),
            Op::Multiply | Op::Divide | Op::Pow if is(b, 1.0) => a,
            Op::Multiply if is(b, -1.0) => -a,
            Op::Divide if is(a, 0.0) => a,
            // Only the reciprocal of a power of two is exact.
            Op::Divide => a * f32::from_bits(b.constant().filter(|bits| bits << 9 == 0 && bits << 1 != 0)?).recip(),
            Op::MulAdd if is(c, 0.0) => a * b,
            Op::MulAdd if [a, b].iter().any(|&it| is(it, 0.0) || is(it, 1.0)) => a * b + c,
            Op::MulAdd if a.constant().is_some() && b.constant().is_some() => a * b + c,
            Op::Mix if is(c, 0.0) || a == b => a,
            Op::Mix if is(c, 1.0) => b,
            Op::Mix if is(a, 0.0) => b * c,
            Op::Mix if a.constant().is_some() && b.constant().is_some() => (b - a) * c + a,
            Op::Negate | Op::Not => a.operands_of(op)?[0],
            Op::Min | Op::Max | Op::And | Op::Or if a == b => a,
            Op::Equal | Op::IntEqual | Op::LessEqual if a == b => self.truth(true),
            Op::Less | Op::IntLess | Op::UintLess if a == b => self.truth(false),
            Op::And | Op::Or if has_bits(b, if op == Op::And { TRUE } else { 0 }) => a,
            Op::And | Op::Or if b.constant().is_some() => b,
            Op::Select if b == c => b,
            Op::Select if has_bits(a, 0) => c,
            Op::Select if a.constant().is_some() => b,
            Op::Select if has_bits(b, TRUE) && has_bits(c, 0) => a,
            Op::Select => a.operands_of(Op::Not)?[0].select(c, b),
            Op::IntAdd | Op::IntSubtract | Op::BitOr | Op::BitXor | Op::ShiftLeft if has_bits(b, 0) => a,
            Op::IntMultiply if has_bits(b, 1) => a,
            _ => return None,
        })
    }
}

impl<'a> Term<'a> {
    /// An operation of one operand.
    pub fn then(self, op: Op) -> Self {
        self.builder.apply(op, [self; 3])
    }

    /// An operation of two.
    pub fn with(self, op: Op, other: Self) -> Self {
        self.builder.apply(op, [self, other, self])
    }

    pub fn with_bits(self, op: Op, bits: u32) -> Self {
        self.with(op, self.builder.bits(bits))
    }

    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.builder.apply(Op::Select, [self, if_true, if_false])
    }

    pub fn less(self, other: Self) -> Self {
        self.with(Op::Less, other)
    }

    pub fn and(self, other: Self) -> Self {
        self.with(Op::And, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.with(Op::Or, other)
    }

    pub fn clamp(self, least: f32, most: f32) -> Self {
        self.builder.apply(Op::Clamp, [self, self.builder.float(least), self.builder.float(most)])
    }
}
