//! Derivatives by [`Builtin::Coordinates`].
//!
//! Mip levels and gradients use exact derivatives, which have no seam where a UV jumps. `dFdx` and its like use the
//! difference to the next pixel, as a GPU does, since shaders use them to find such jumps. So does the mip level for a UV
//! that comes from another texture, which has no derivative.

use std::f32::consts::LN_2;

use super::builder::{Builder, Term, carried};
use super::input::{Builtin, Input, Variable};
use super::op::Op;
use super::program::{HostFunction, Instruction, Program, Value, needed_by};

const PIXEL_SCALE: Variable = Variable::Builtin(Builtin::PixelScale);
const COORDINATES: Variable = Variable::Builtin(Builtin::Coordinates);

/// The same with no [`Op::Slope`], [`Op::Difference`] or [`Op::Detach`].
pub fn with_derivatives(program: &Program) -> Program {
    let exact = rewritten(program, Op::Slope, 2);
    rewritten(exact.as_ref().unwrap_or(program), Op::Difference, 2).or(exact).unwrap_or_else(|| program.clone())
}

/// Its outputs are its first one, and then that one's derivatives by each of three coordinates.
pub fn with_gradient(program: &Program) -> Program {
    let builder = Builder::default();
    let value = builder.inline(program, |it| builder.input(it.variable, it.word as usize))[0];
    let outputs: Vec<Term> = [value].into_iter().chain((0..3).map(|axis| value.with_bits(Op::Slope, axis))).collect();
    let program = builder.finish(&outputs);
    rewritten(&program, Op::Slope, 3).unwrap_or(program).specialized(|input| match input.variable {
        Variable::Slope(axis) => Some(f32::from(u32::from(axis) == input.word).to_bits()),
        _ => None,
    })
}

/// Replaces one kind of derivative. `None` if there is nothing to replace.
fn rewritten(program: &Program, kind: Op, axes: usize) -> Option<Program> {
    let is_replaced = |op: Op| op == kind || (op == Op::Detach && kind == Op::Difference);
    program.instructions.iter().find(|it| matches!(it, Instruction::Apply(op, _) if is_replaced(*op)))?;
    let follows_call = follows_call(program);
    let is_measured = |operand: Value, axis: Value| {
        kind == Op::Slope
            && follows_call[operand.index()]
            && matches!(program.instructions[axis.index()], Instruction::Constant(4..))
    };
    let asked = program.instructions.iter().filter_map(|it| match *it {
        Instruction::Apply(op, [operand, axis, _]) if op == kind && !is_measured(operand, axis) => Some(operand),
        _ => None,
    });
    let (is_needed, builder) = (needed_by(&program.instructions, asked.collect()), Builder::default());
    // For each axis: each value's derivative, or what it is at the next pixel.
    let (mut own, mut others): (Vec<Term>, Vec<Vec<Term>>) = (Vec::new(), vec![Vec::new(); axes]);
    for (instruction, &is_needed) in program.instructions.iter().zip(&is_needed) {
        if let Instruction::EndLoop(of) = *instruction {
            for ((phi, next), other) in
                carried(program, of).skip(1).flat_map(|it| others.iter().map(move |other| (it, other)))
            {
                if other[phi.index()] != own[phi.index()] {
                    builder.set_next(other[phi.index()], other[next.index()]);
                }
            }
        }
        let term = match *instruction {
            Instruction::Apply(op, [operand, axis, _]) if op == kind && is_measured(operand, axis) => {
                own[operand.index()].with(Op::Difference, own[axis.index()]) / builder.input(PIXEL_SCALE, 0)
            }
            Instruction::Apply(op, [operand, axis, _]) if op == kind => {
                let other = others[own[axis.index()].constant().unwrap_or(0) as usize % axes][operand.index()];
                if kind == Op::Slope { other } else { other - own[operand.index()] }
            }
            Instruction::Apply(op, [operand, ..]) if is_replaced(op) => own[operand.index()],
            _ => builder.copy(program, &own, |it| builder.input(it.variable, it.word as usize)),
        };
        for (axis, other) in (0..).zip(&mut others) {
            let new = |value: Value| other[value.index()];
            let slope = |input: Input| builder.input(Variable::Slope(axis), input.word as usize);
            other.push(match *instruction {
                _ if !is_needed => term,
                Instruction::Phi { of, first, .. } => builder.phi(own[of.index()], new(first)),
                Instruction::Exit { of, value } => builder.exit(own[of.index()], new(value)),
                Instruction::Input(input) if input.variable == COORDINATES && kind == Op::Slope => slope(input),
                Instruction::Input(input) if input.variable == COORDINATES => {
                    term + slope(input) * builder.input(PIXEL_SCALE, 0)
                }
                // Over a footprint, `fract` changes by less than 1, however steep it is. A hash depends on that.
                Instruction::Apply(Op::Subtract, [a, b, _])
                    if kind == Op::Slope
                        && axes == 2
                        && program.instructions[b.index()] == Instruction::Apply(Op::Floor, [a; 3]) =>
                {
                    builder.apply(Op::Clamp, [new(a), builder.float(-1.0), builder.float(1.0)])
                }
                Instruction::Apply(op, operands) if kind == Op::Slope => {
                    derivative(op, term, operands.map(|it| own[it.index()]), operands.map(new))
                }
                Instruction::Pick(index, ref list) if kind == Op::Slope => {
                    builder.pick(own[index.index()], &list.iter().map(|&it| new(it)).collect::<Vec<_>>())
                }
                _ if kind == Op::Slope => builder.float(0.0),
                Instruction::Apply(op, _) if is_replaced(op) => term,
                Instruction::Loop { .. } | Instruction::EndLoop(_) => term,
                _ => builder.copy(program, other, |_| term),
            });
        }
        own.push(term);
    }
    Some(builder.finish(&program.outputs.iter().map(|it| own[it.index()]).collect::<Vec<_>>()))
}

/// Which values are worked out from the texels of a texture. Those of the screen, and what loops carry, do not count.
fn follows_call(program: &Program) -> Vec<bool> {
    let mut follows: Vec<bool> = Vec::with_capacity(program.instructions.len());
    for instruction in &program.instructions {
        follows.push(match *instruction {
            Instruction::Call(function, _) => function != HostFunction::FollowRay,
            Instruction::Apply(Op::Select, [_, a, b]) => follows[a.index()] || follows[b.index()],
            Instruction::Phi { first, .. } => follows[first.index()],
            Instruction::Loop { .. } => false,
            _ => instruction.operands().any(|it| follows[it.index()]),
        });
    }
    follows
}

/// That of `result`, from its operands and theirs.
fn derivative<'a>(op: Op, result: Term<'a>, [a, b, c]: [Term<'a>; 3], [da, db, dc]: [Term<'a>; 3]) -> Term<'a> {
    let zero = result.builder.float(0.0);
    // Where an operand does not change, nor does the result, even if the factor is infinite there.
    let times = |change: Term<'a>, factor: Term<'a>| change.with(Op::Equal, zero).select(zero, change * factor);
    match op {
        Op::Add => da + db,
        Op::Subtract => da - db,
        Op::Multiply => da * b + a * db,
        Op::Divide => (da - result * db) / b,
        Op::MulAdd => da * b + (a * db + dc),
        Op::Mix => result.builder.apply(Op::Mix, [da, db, c]) + (b - a) * dc,
        Op::Min => b.less(a).select(db, da),
        Op::Max => a.less(b).select(db, da),
        Op::Clamp => a.less(b).select(db, c.less(a).select(dc, da)),
        Op::Negate => -da,
        Op::Abs => a.less(zero).select(-da, da),
        Op::Sqrt => times(da, 0.5 / result),
        Op::InverseSqrt => da * (result * result * result * -0.5),
        Op::Sin => da * a.then(Op::Cos),
        Op::Cos => da * -a.then(Op::Sin),
        Op::Atan2 => times(da * b - a * db, 1.0 / (a * a + b * b)),
        Op::Exp2 => da * (result * LN_2),
        Op::Log2 => da / (a * LN_2),
        Op::Pow => zero.less(a).select(da * (result * b / a) + db * (result * a.then(Op::Log2) * LN_2), zero),
        Op::Select => a.select(db, dc),
        _ => zero,
    }
}
