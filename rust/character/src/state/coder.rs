//! Codes a number in few bits if it is at or near a prediction. Nothing is rounded.
//!
//! One function both writes and reads each kind of number, so the two cannot disagree. It gets the value to write,
//! which a reader ignores, and returns the value that was written or read.

use bitstream_io::{BitRead, BitReader, BitWrite, BitWriter, LittleEndian};

pub trait Coder {
    /// Codes the lowest `count` bits of a value, and returns those.
    fn bits(&mut self, count: u32, value: u64) -> u64;

    #[inline]
    fn flag(&mut self, is_set: bool) -> bool {
        self.bits(1, is_set.into()) == 1
    }

    /// All of its `width` bits, unless it is as predicted.
    #[inline]
    fn integer(&mut self, width: u32, value: u64, predicted: u64) -> u64 {
        if self.flag(value == predicted) { predicted } else { self.bits(width, value) }
    }

    /// The count of its bits, in `count_width` bits, and then those below the highest. The sign is the lowest.
    #[inline]
    fn signed(&mut self, count_width: u32, value: i64) -> i64 {
        let folded = (value << 1 ^ value >> 63) as u64;
        let count = self.bits(count_width, (u64::BITS - folded.leading_zeros()).into()) as u32;
        let folded = count.checked_sub(1).map_or(0, |lower| 1 << lower | self.bits(lower, folded));
        (folded >> 1) as i64 ^ -((folded & 1) as i64)
    }

    /// As predicted, or all 32 bits, or zero, or the difference of the two as integers.
    #[inline]
    fn float(&mut self, value: f32, predicted: f32) -> f32 {
        let (bits, expected) = (i64::from(value.to_bits()), i64::from(predicted.to_bits()));
        if self.flag(bits == expected) {
            predicted
        } else if self.flag(bits != 0 && (bits - expected).abs() >= 1 << 25) {
            f32::from_bits(self.bits(32, bits as u64) as u32)
        } else if self.flag(bits == 0) {
            0.0
        } else {
            f32::from_bits((expected + self.signed(5, bits - expected)) as u32)
        }
    }

    #[inline]
    fn floats<const N: usize>(&mut self, values: [f32; N], predicted: [f32; N]) -> [f32; N] {
        if self.flag(values.map(f32::to_bits) == predicted.map(f32::to_bits)) {
            return predicted;
        }
        std::array::from_fn(|index| self.float(values[index], predicted[index]))
    }

    /// A vector that most likely has a length of 1, so that its largest part follows from the others.
    #[inline]
    fn direction<const N: usize>(&mut self, mut values: [f32; N], predicted: [f32; N]) -> [f32; N] {
        if self.flag(values.map(f32::to_bits) == predicted.map(f32::to_bits)) {
            return predicted;
        }
        let largest = (0..N).max_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs())).unwrap_or(0);
        let (largest, mut rest) = (self.bits(2, largest as u64) as usize % N, 1.0);
        for index in (0..N).filter(|&index| index != largest) {
            values[index] = self.float(values[index], 0.0);
            rest -= f64::from(values[index]) * f64::from(values[index]);
        }
        let size = if rest > 0.0 { rest.sqrt() as f32 } else { 0.0 };
        let expected = if self.flag(values[largest] < 0.0) { -size } else { size };
        values[largest] = self.float(values[largest], expected);
        values
    }

    /// A number that someone has most likely typed, with at most two decimals.
    #[inline]
    fn typed(&mut self, value: f32, default: f32) -> f32 {
        const WIDTH: u32 = 14;
        let (hundredths, from) = ((f64::from(value) * 100.0 + 0.5) as u64, |count: u64| (count as f64 / 100.0) as f32);
        if self.flag(value.to_bits() == default.to_bits()) {
            default
        } else if self.flag(hundredths < 1 << WIDTH && from(hundredths).to_bits() == value.to_bits()) {
            from(self.bits(WIDTH, hundredths))
        } else {
            f32::from_bits(self.bits(32, value.to_bits().into()) as u32)
        }
    }

    /// A length that a step leaves on a grid with this many points in a metre, and that a script leaves at an `f32`.
    #[inline]
    fn on_grid(&mut self, value: f64, predicted: f64, grid: f64) -> f64 {
        let [cells, expected] = [value, predicted].map(|metres| (metres * grid) as i64);
        let from = |cells: i64| cells as f64 / grid;
        if self.flag(from(cells).to_bits() == value.to_bits()) {
            from(expected.wrapping_add(self.signed(6, cells.wrapping_sub(expected))))
        } else if self.flag(f64::from(value as f32) == value) {
            f32::from_bits(self.bits(32, (value as f32).to_bits().into()) as u32).into()
        } else {
            f64::from_bits(self.bits(64, value.to_bits()))
        }
    }
}

pub struct Writer(BitWriter<Vec<u8>, LittleEndian>);

impl Writer {
    /// It writes after these bytes.
    pub fn new(start: Vec<u8>) -> Self {
        Self(BitWriter::new(start))
    }

    /// Zeros fill the last byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.0.byte_align().expect("a vector takes any byte");
        self.0.into_writer()
    }
}

impl Coder for Writer {
    #[inline]
    fn bits(&mut self, count: u32, value: u64) -> u64 {
        let value = lowest(count, value);
        self.0.write_var(count, value).expect("the value fits, and a vector takes any byte");
        value
    }
}

/// Counts the bits that a [`Writer`] would write.
#[derive(Default)]
pub struct Counter(pub usize);

impl Coder for Counter {
    #[inline]
    fn bits(&mut self, count: u32, value: u64) -> u64 {
        self.0 += count as usize;
        lowest(count, value)
    }
}

pub struct Reader<'a> {
    reader: BitReader<&'a [u8], LittleEndian>,
    /// It then reads zeros.
    pub is_past_end: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { reader: BitReader::new(bytes), is_past_end: false }
    }

    /// Whether it has read all the bytes, and no more.
    pub fn ends_here(self) -> bool {
        !self.is_past_end && self.reader.into_reader().is_empty()
    }
}

impl Coder for Reader<'_> {
    #[inline]
    fn bits(&mut self, count: u32, _: u64) -> u64 {
        let value = self.reader.read_var(count);
        self.is_past_end |= value.is_err();
        value.unwrap_or(0)
    }
}

#[inline]
fn lowest(count: u32, value: u64) -> u64 {
    value & u64::MAX.checked_shr(u64::BITS - count).unwrap_or(0)
}
