//! Takes a kernel's steps.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_shader::{HostFunction, limits};
use geodesic_simd::{Bits, LANES, Lanes, bits, first_lane, mask, splat};

use crate::operations::{apply, is_true};
use crate::step::{Call, Code, Step};

/// Answers a kernel's calls.
pub trait Host {
    /// Only `lanes` need be answered. `results` start as zeros.
    fn call(&self, function: HostFunction, arguments: &[Lanes], lanes: Bits, results: &mut [Lanes]);
}

/// A call counts as this many steps of a loop's work.
const CALL_WORK: usize = 32;

/// Returns whether it came to the end. It is not generic, so that its code is compiled in this crate alone.
pub fn interpret(level: Level, code: &Code, registers: &mut [Lanes], lanes: Bits, host: &dyn Host) -> bool {
    dispatch!(level, simd => take_steps(simd, code, registers, lanes, host))
}

#[simd]
fn take_steps<S: Simd>(simd: S, code: &Code, registers: &mut [Lanes], lanes: Bits, host: &dyn Host) -> bool {
    // Guards and loops are nested less deep than this.
    let (mut masks, mut next, mut work) = ([lanes; 64], 0, 0);
    while let Some(step) = code.steps.get(next) {
        next += 1;
        match *step {
            Step::Apply { op, to, operands: [a, b, c] } => {
                let result = apply(simd, op, [&registers[a as usize], &registers[b as usize], &registers[c as usize]]);
                registers[to as usize].set(result);
            }
            Step::Guard { depth, sense, condition, end } => {
                let holds = bits(is_true(registers[condition as usize].get(simd)));
                let chosen = masks[usize::from(depth)] & if sense { holds } else { !holds };
                masks[usize::from(depth) + 1] = chosen;
                if chosen == 0 {
                    next = end as usize;
                }
            }
            Step::Narrow { depth, condition, end } => {
                masks[usize::from(depth)] &= bits(is_true(registers[condition as usize].get(simd)));
                if masks[usize::from(depth)] == 0 {
                    next = end as usize;
                }
            }
            Step::Repeat { start } => {
                (work, next) = (work + next - start as usize, start as usize);
                if work > limits::LOOP_WORK {
                    return false;
                }
            }
            Step::Copy { to, from } => registers[to as usize] = registers[from as usize],
            Step::CopyMasked { depth, to, from } => {
                let value = registers[from as usize].get(simd);
                registers[to as usize].set_where(mask(simd, masks[usize::from(depth)]), value);
            }
            Step::Pick { depth, is_constant, to, index, table } => {
                let (table, indices) = (&code.tables[table as usize], registers[index as usize].0.map(f32::to_bits));
                let entry = |lane: usize| table[(indices[lane] as usize).min(table.len() - 1)];
                let (needed, first) = (masks[usize::from(depth)], first_lane(masks[usize::from(depth)]));
                let is_shared = geodesic_simd::equal_to(simd, &indices, indices[first]) & needed == needed;
                registers[to as usize] = match (is_shared, is_constant) {
                    (true, true) => Lanes::of(splat(simd, f32::from_bits(entry(first)))),
                    (true, false) => registers[entry(first) as usize],
                    (false, true) => Lanes(std::array::from_fn(|lane| f32::from_bits(entry(lane)))),
                    (false, false) => {
                        Lanes(std::array::from_fn::<_, LANES, _>(|lane| registers[entry(lane) as usize].0[lane]))
                    }
                };
            }
            Step::Call { depth, call } => {
                let Call { function, arguments, results } = &code.calls[call as usize];
                let mut given = [Lanes::default(); HostFunction::MOST_ARGUMENTS];
                let mut answers = [Lanes::default(); HostFunction::MOST_RESULTS];
                for (given, &argument) in given.iter_mut().zip(arguments) {
                    *given = registers[argument as usize];
                }
                host.call(*function, &given, masks[usize::from(depth)], &mut answers);
                for &(part, to) in results {
                    registers[to as usize] = answers[part];
                }
                work += CALL_WORK;
            }
        }
    }
    true
}
