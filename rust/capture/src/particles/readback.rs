//! Decodes the picture into which a shader has written the particles of `GPUParticles3D`s.
//!
//! Each particle has a square cell, with two pixels for each of its numbers. Each channel holds four of a float's top
//! 24 bits, so that no renderer's rounding or colour conversion loses any.

use glam::{Affine3A, Vec3A, Vec4};

use super::{Particle, from_rows};

/// The pixels along a cell's side, and the cells in a row.
pub const CELL: usize = 7;
pub const COLUMNS: usize = 128;
/// The 8-bit code for four bits of zero, and the step to the next.
const FIRST_CODE: u8 = 80;
const STEP: u8 = 11;

/// `pixels` are RGBA. A position in them is taken from `origin`. `None` if nothing was drawn in the cell.
pub fn decode(pixels: &[[u8; 4]], cell: usize, origin: Vec3A) -> Option<Particle> {
    let corner = (cell / COLUMNS * COLUMNS * CELL + cell % COLUMNS) * CELL;
    let mut numbers = [0.0; 20];
    for (index, number) in numbers.iter_mut().enumerate() {
        let [high, low] =
            [2 * index, 2 * index + 1].map(|place| pixels.get(corner + place / CELL * COLUMNS * CELL + place % CELL));
        let mut codes = high?[..3].iter().chain(&low?[..3]);
        let add =
            |bits: u32, code: &u8| Some(bits << 4 | u32::from(code.checked_sub(FIRST_CODE - STEP / 2)? / STEP).min(15));
        *number = f32::from_bits(codes.try_fold(0, add)? << 8);
    }
    let transform = Affine3A::from_translation(origin.into()) * from_rows(&numbers);
    Some(Particle { transform, color: Vec4::from_slice(&numbers[12..]), custom: Vec4::from_slice(&numbers[16..]) })
}

#[cfg(test)]
mod tests {
    use geodesic_testkit::{ensure, for_seeds};

    use super::*;

    #[test]
    fn numbers_survive_codes_that_are_a_few_steps_out() {
        for_seeds(50, |random| {
            let (cell, mut pixels) = (random.below(2 * COLUMNS), vec![[0; 4]; 2 * COLUMNS * CELL * CELL]);
            let numbers: Vec<f32> = (0..20).map(|_| random.below(4096) as f32 / 64.0 - 32.0).collect();
            for (place, channel) in (0..2 * numbers.len()).flat_map(|place| (0..3).map(move |channel| (place, channel)))
            {
                let bits = numbers[place / 2].to_bits() >> (28 - 12 * (place % 2) - 4 * channel) & 15;
                let (x, y) = (cell % COLUMNS * CELL + place % CELL, cell / COLUMNS * CELL + place / CELL);
                pixels[y * COLUMNS * CELL + x][channel] = FIRST_CODE - 5 + STEP * bits as u8 + random.below(11) as u8;
            }
            let particle = decode(&pixels, cell, Vec3A::X).unwrap();
            ensure!(
                particle.transform.translation == Vec3A::new(numbers[3] + 1.0, numbers[7], numbers[11]),
                "{particle:?}"
            );
            ensure!((particle.color.y, particle.custom.w) == (numbers[13], numbers[19]), "{particle:?}");
            ensure!(
                decode(&pixels, cell ^ 1, Vec3A::X).is_none() && decode(&pixels, 2 * COLUMNS, Vec3A::X).is_none(),
                "empty"
            );
            Ok(())
        });
    }
}
