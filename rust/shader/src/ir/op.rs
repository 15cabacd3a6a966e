//! The operations on words of 32 bits, and what each gives. A boolean has all its bits set, or none.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `a · b + c`
    MulAdd,
    /// `a + (b − a) · c`
    Mix,
    /// These three pass over a NaN.
    Min,
    Max,
    Clamp,
    Negate,
    Abs,
    Floor,
    Trunc,
    Round,
    Sqrt,
    InverseSqrt,
    Sin,
    Cos,
    Atan2,
    Exp2,
    Log2,
    /// A negative base counts as 0.
    Pow,
    Less,
    LessEqual,
    Equal,
    IntLess,
    UintLess,
    IntEqual,
    /// These two do not need their second operand where the first decides.
    And,
    Or,
    Not,
    /// `if a { b } else { c }`
    Select,
    IntAdd,
    IntSubtract,
    IntMultiply,
    /// Dividing by 0 gives 0.
    IntDivide,
    IntRemainder,
    UintDivide,
    UintRemainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    IntShiftRight,
    UintShiftRight,
    CountOnes,
    LeadingZeros,
    ReverseBits,
    IntToFloat,
    UintToFloat,
    FloatToInt,
    FloatToUint,
    FloatToHalf,
    HalfToFloat,
    /// The last three last only until derivatives are worked out. This one is its operand, with no derivative.
    Detach,
    /// The exact derivative of `a` along the axis `b` of the footprint. With 4 added to `b`, it may be a difference.
    Slope,
    /// How much `a` differs at the next pixel along the axis `b`, as on a GPU.
    Difference,
}

/// One word. A float that has been computed keeps more digits than a word has.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Float(f64),
    Bits(u32),
}

impl Scalar {
    pub fn float(self) -> f64 {
        match self {
            Self::Float(value) => value,
            Self::Bits(bits) => f32::from_bits(bits).into(),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Float(value) => (value as f32).to_bits(),
            Self::Bits(bits) => bits,
        }
    }
}

impl Op {
    pub fn evaluate(self, [a, b, c]: [Scalar; 3]) -> Scalar {
        use Scalar::{Bits, Float};
        let (x, y, z, u, v) = (a.float(), b.float(), c.float(), a.bits(), b.bits());
        let (i, j, truth) = (u as i32, v as i32, |is_so: bool| Bits(u32::from(is_so).wrapping_neg()));
        match self {
            Self::Add => Float(x + y),
            Self::Subtract => Float(x - y),
            Self::Multiply => Float(x * y),
            Self::Divide => Float(x / y),
            Self::MulAdd => Float(x * y + z),
            Self::Mix => Float(x + (y - x) * z),
            Self::Min => Float(x.min(y)),
            Self::Max => Float(x.max(y)),
            Self::Clamp => Float(x.max(y).min(z)),
            Self::Negate => Float(-x),
            Self::Abs => Float(x.abs()),
            Self::Floor => Float(x.floor()),
            Self::Trunc => Float(x.trunc()),
            Self::Round => Float(x.round_ties_even()),
            Self::Sqrt => Float(x.sqrt()),
            Self::InverseSqrt => Float(x.sqrt().recip()),
            Self::Sin => Float(x.sin()),
            Self::Cos => Float(x.cos()),
            Self::Atan2 => Float(x.atan2(y)),
            Self::Exp2 => Float(x.exp2()),
            Self::Log2 => Float(x.log2()),
            Self::Pow => Float(x.max(0.0).powf(y)),
            Self::Less => truth(x < y),
            Self::LessEqual => truth(x <= y),
            Self::Equal => truth(x == y),
            Self::IntLess => truth(i < j),
            Self::UintLess => truth(u < v),
            Self::IntEqual => truth(u == v),
            Self::And | Self::BitAnd => Bits(u & v),
            Self::Or | Self::BitOr => Bits(u | v),
            Self::Not => Bits(!u),
            Self::Select if u != 0 => b,
            Self::Select => c,
            Self::IntAdd => Bits(u.wrapping_add(v)),
            Self::IntSubtract => Bits(u.wrapping_sub(v)),
            Self::IntMultiply => Bits(u.wrapping_mul(v)),
            Self::IntDivide => Bits(i.checked_div(j).unwrap_or(0) as u32),
            Self::IntRemainder => Bits(i.checked_rem(j).unwrap_or(0) as u32),
            Self::UintDivide => Bits(u.checked_div(v).unwrap_or(0)),
            Self::UintRemainder => Bits(u.checked_rem(v).unwrap_or(0)),
            Self::BitXor => Bits(u ^ v),
            Self::ShiftLeft => Bits(u.wrapping_shl(v)),
            Self::IntShiftRight => Bits(i.wrapping_shr(v) as u32),
            Self::UintShiftRight => Bits(u.wrapping_shr(v)),
            Self::CountOnes => Bits(u.count_ones()),
            Self::LeadingZeros => Bits(u.leading_zeros()),
            Self::ReverseBits => Bits(u.reverse_bits()),
            Self::IntToFloat => Float(i.into()),
            Self::UintToFloat => Float(u.into()),
            Self::FloatToInt => Bits(x as i32 as u32),
            Self::FloatToUint => Bits(x as u32),
            Self::FloatToHalf => Bits(f16::from_f64(x).to_bits().into()),
            Self::HalfToFloat => Float(f16::from_bits(u as u16).into()),
            Self::Detach => a,
            Self::Slope | Self::Difference => Bits(0),
        }
    }
}
