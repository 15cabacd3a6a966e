//! PNG images, put together from their scan lines.

use std::io::Write;

use flate2::write::ZlibEncoder;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

pub const GREY: u8 = 0;
const RGB: u8 = 2;
const PALETTE: u8 = 3;
const GREY_ALPHA: u8 = 4;
const RGBA: u8 = 6;

pub struct Png<'a> {
    pub size: [u32; 2],
    pub colour: u8,
    pub bits: u8,
    pub interlaced: bool,
    pub chunks: &'a [(&'a [u8; 4], &'a [u8])],
}

pub const SMALL: Png = Png { size: [2, 2], colour: GREY, bits: 8, interlaced: false, chunks: &[] };

impl Png<'_> {
    /// `values` has every channel of every pixel.
    pub fn write(&self, values: &[u16]) -> Vec<u8> {
        let [columns, rows] = self.size.map(|side| side as usize);
        let channels = values.len() / (columns * rows);
        let adam7 = [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
        let passes = if self.interlaced { &adam7[..] } else { &[[0, 0, 1, 1]] };
        let mut lines = Vec::new();
        for &[left, top, across, down] in passes.iter().filter(|pass| pass[0] < columns) {
            for row in (top..rows).step_by(down) {
                let pixels = (left..columns).step_by(across).map(|column| row * columns + column);
                let line = pixels.flat_map(|pixel| &values[pixel * channels..][..channels]);
                lines.push(0);
                lines.extend(pack(line.copied(), self.bits));
            }
        }
        self.wrap(&lines)
    }

    fn wrap(&self, lines: &[u8]) -> Vec<u8> {
        let mut header = self.size.map(u32::to_be_bytes).concat();
        header.extend([self.bits, self.colour, 0, 0, self.interlaced.into()]);
        let data = deflate(lines);
        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        for (name, body) in [&[(b"IHDR", &header[..])], self.chunks, &[(b"IDAT", &data), (b"IEND", &[])]].concat() {
            let named = [name, body].concat();
            let mut crc = flate2::Crc::new();
            crc.update(&named);
            file.extend([&(body.len() as u32).to_be_bytes(), &named[..], &crc.sum().to_be_bytes()].concat());
        }
        file
    }
}

/// From the most significant bit, padded to a whole byte.
pub fn pack(values: impl Iterator<Item = u16>, bits: u8) -> Vec<u8> {
    let stream: Vec<u8> = values.flat_map(|value| (0..bits).rev().map(move |bit| (value >> bit) as u8 & 1)).collect();
    stream.chunks(8).map(|byte| byte.iter().zip((0..8).rev()).map(|(bit, place)| bit << place).sum()).collect()
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_first_channel_is_a_fraction_of_full_scale_whatever_the_gamma(
        size in [2..12u32, 2..12u32],
        interlaced: bool,
        noise in vec(any::<u16>(), 11 * 11 * 4),
    ) {
        for (colour, channels) in [(GREY, 1), (GREY_ALPHA, 2), (RGB, 3), (RGBA, 4)] {
            for bits in [1, 2, 4, 8, 16].into_iter().filter(|&bits| bits >= 8 || colour == GREY) {
                let full = u16::MAX >> (16 - bits);
                let count = (size[0] * size[1]) as usize * channels;
                let values: Vec<u16> = noise[..count].iter().map(|value| value & full).collect();
                let png = Png { size, colour, bits, interlaced, chunks: &[(b"gAMA", &45455u32.to_be_bytes())] };
                let fractions = values.iter().step_by(channels).map(|&v| (f64::from(v) / f64::from(full)) as f32);
                assert_heights(&read("a.png", &png.write(&values)), &fractions.collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn a_palette_is_looked_up() {
    let chunks = &[(b"PLTE", &[255, 0, 0, 128, 100, 64, 51, 9, 9][..]), (b"tRNS", &[0])];
    for bits in [2, 4, 8] {
        let file = Png { colour: PALETTE, bits, chunks, ..SMALL }.write(&[2, 0, 1, 2]);
        assert_heights(&read("a.png", &file), &[0.2, 1.0, 128.0 / 255.0, 0.2]);
        let tile = try_read("a.png", encoded(Encoding::Terrarium), &file).unwrap();
        assert_eq!(comparable(&tile.samples[1..3]), [None, Some(100.25)]);
    }
}

#[test]
fn tiles_give_metres_and_holes_where_they_are_transparent() {
    let tile = |encoding, pixels: [[u16; 4]; 4]| {
        try_read("a.png", encoded(encoding), &Png { colour: RGBA, ..SMALL }.write(pixels.as_flattened())).unwrap()
    };
    let terrarium =
        tile(Encoding::Terrarium, [[128, 0, 0, 255], [137, 219, 68, 1], [127, 255, 128, 255], [9, 9, 9, 0]]);
    assert_heights(&terrarium, &[0.0, 2523.0 + 68.0 / 256.0, -0.5, HOLE]);
    let mapbox = tile(Encoding::TerrainRgb, [[1, 134, 160, 255], [1, 134, 161, 255], [0, 0, 0, 255], [9, 9, 9, 0]]);
    assert_heights(&mapbox, &[0.0, 0.1, -10000.0, HOLE]);
}

#[test]
fn an_encoding_needs_three_channels_of_eight_bits() {
    let options = encoded(Encoding::TerrainRgb);
    assert_refused_with("a.png", options, &SMALL.write(&[0; 4]), &["terrain_rgb", "grey"]);
    assert_refused_with("a.png", options, &Png { colour: RGB, bits: 16, ..SMALL }.write(&[0; 12]), &["16-bit"]);
}

#[test]
fn a_claimed_size_is_checked_before_any_pixels() {
    assert_header_is_beyond_the_limit("a.png", &Png { size: [16386, 16386], ..SMALL }.wrap(&[]));
    assert_refused("a.png", &Png { size: [16385, 16385], ..SMALL }.wrap(&[0; 99]), &["truncated"]);
    assert_refused("a.png", &Png { size: [1, 2], ..SMALL }.write(&[0; 2]), &["at least 2"]);
}

#[test]
fn too_few_rows_or_a_flipped_bit_is_corrupt() {
    assert_refused("a.png", &SMALL.wrap(&[0, 1, 2]), &["corrupt"]);
    let mut file = SMALL.write(&[1, 2, 3, 4]);
    file[45] ^= 1;
    assert_refused("a.png", &file, &["corrupt"]);
}
