//! How the bytes of a row hold numbers.

use std::io::{Read, Seek};

use super::directory::{ByteOrder, Directory, Tag};
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Unsigned,
    Signed,
    /// IEEE 754's layout, with so many bits after the exponent.
    Float {
        mantissa: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Predictor {
    None,
    /// Each sample is stored less the one to its left, as integers.
    Horizontal,
    /// A row is sorted by bytes, most significant first, and each byte is stored less the one a pixel before.
    FloatingPoint,
}

#[derive(Clone, Copy, Debug)]
pub struct Samples {
    /// 1 to 64.
    pub bits: u32,
    /// 1 to 65535.
    pub bands: usize,
    number: Number,
    order: ByteOrder,
}

impl Samples {
    pub fn read(directory: &mut Directory<impl Read + Seek>) -> Result<Self, Error> {
        let bands = directory.integer(Tag::SamplesPerPixel)?.unwrap_or(1);
        if !(1..=65535).contains(&bands) {
            return Err(Error::Corrupt(format!("it claims to have {bands} bands")));
        }
        let depths = directory.integers(Tag::BitsPerSample)?;
        let bits = depths.first().copied().unwrap_or(1);
        if depths.iter().take(bands as usize).any(|&depth| depth != bits) {
            return Err(Error::Unsupported("bands of different depths".to_owned()));
        }
        let number = match (directory.integer(Tag::SampleFormat)?.unwrap_or(1), bits) {
            // GDAL and libtiff disagree on the order of their bytes, and a file does not say which wrote it.
            (1 | 2 | 4, 24) => return Err(Error::Unsupported("24-bit integers".to_owned())),
            (1 | 4, 1..=32 | 64) => Number::Unsigned,
            (2, 1..=32 | 64) => Number::Signed,
            (3, 16) => Number::Float { mantissa: 10 },
            (3, 24) => Number::Float { mantissa: 16 },
            (3, 32) => Number::Float { mantissa: 23 },
            (3, 64) => Number::Float { mantissa: 52 },
            (5 | 6, _) => return Err(Error::Unsupported("complex samples".to_owned())),
            (format, _) => return Err(Error::Unsupported(format!("{bits}-bit samples of format {format}"))),
        };
        Ok(Self { bits: bits as u32, bands: bands as usize, number, order: directory.order })
    }

    pub fn are_bytes(self) -> bool {
        (self.number, self.bits) == (Number::Unsigned, 8)
    }

    /// The greatest relative error of storing a number, if the samples are floats.
    pub fn rounding(self) -> Option<f64> {
        match self.number {
            Number::Float { mantissa } => Some(libm::ldexp(0.5, -(mantissa as i32))),
            _ => None,
        }
    }

    pub fn predictor(self, code: u64) -> Result<Predictor, Error> {
        match code {
            1 => Ok(Predictor::None),
            2 => Ok(Predictor::Horizontal),
            3 if self.bits.is_multiple_of(8) => Ok(Predictor::FloatingPoint),
            _ => Err(Error::Unsupported(format!("predictor {code} with {}-bit samples", self.bits))),
        }
    }

    /// Gives the bits of one band, from a whole row that interleaves `stride` of them.
    pub fn unpack(self, row: &[u8], predictor: Predictor, band: usize, stride: usize, out: &mut [u64]) {
        let bits = self.bits as usize;
        match (predictor, bits) {
            (Predictor::FloatingPoint, _) => gather_sorted_bytes(row, bits / 8, band, stride, out),
            (_, 8) => self.gather::<1>(row, band, stride, out),
            (_, 16) => self.gather::<2>(row, band, stride, out),
            (_, 24) => self.gather::<3>(row, band, stride, out),
            (_, 32) => self.gather::<4>(row, band, stride, out),
            (_, 64) => self.gather::<8>(row, band, stride, out),
            // Other depths are packed from the most significant bit, in either byte order.
            _ => {
                for (column, sample) in out.iter_mut().enumerate() {
                    let start = (column * stride + band) * bits;
                    let end = (start + bits).div_ceil(8);
                    *sample = ByteOrder::Big.unsigned(&row[start / 8..end]) >> (end * 8 - start - bits) & self.mask();
                }
            }
        }
        if predictor == Predictor::Horizontal {
            let mut sum = 0u64;
            for sample in out {
                sum = sum.wrapping_add(*sample);
                *sample = sum & self.mask();
            }
        }
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn gather<const N: usize>(self, row: &[u8], band: usize, stride: usize, out: &mut [u64]) {
        for (sample, bytes) in out.iter_mut().zip(row.as_chunks::<N>().0[band..].iter().step_by(stride)) {
            *sample = self.order.unsigned(bytes);
        }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self.number {
            Number::Unsigned => bits as f64,
            Number::Signed => ((bits << (64 - self.bits)) as i64 >> (64 - self.bits)) as f64,
            Number::Float { mantissa: 52 } => f64::from_bits(bits),
            Number::Float { mantissa: 23 } => f32::from_bits(bits as u32).into(),
            Number::Float { mantissa } => short_float(bits, self.bits, mantissa),
        }
    }
}

fn gather_sorted_bytes(row: &[u8], width: usize, band: usize, stride: usize, out: &mut [u64]) {
    out.fill(0);
    // The sum runs on from one group of bytes into the next, through any columns of padding.
    let mut sum = 0u8;
    for group in row.chunks_exact(row.len() / width) {
        for (column, &difference) in group[band..].iter().step_by(stride).enumerate() {
            sum = sum.wrapping_add(difference);
            if let Some(sample) = out.get_mut(column) {
                *sample = *sample << 8 | u64::from(sum);
            }
        }
    }
}

/// A half, or Photoshop's 24-bit float. Infinities come out as NaN, since both are holes.
fn short_float(bits: u64, width: u32, mantissa: u32) -> f64 {
    let top_exponent = (1 << (width - 1 - mantissa)) - 1;
    let exponent = (bits >> mantissa) as i32 & top_exponent;
    if exponent == top_exponent {
        return f64::NAN;
    }
    let significand = bits & ((1 << mantissa) - 1) | u64::from(exponent != 0) << mantissa;
    let magnitude = libm::ldexp(significand as f64, exponent.max(1) - top_exponent / 2 - mantissa as i32);
    if bits >> (width - 1) == 0 { magnitude } else { -magnitude }
}
