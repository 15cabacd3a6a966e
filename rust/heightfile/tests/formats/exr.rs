//! EXR images, written through the `exr` crate's whole-image interface.

use ::exr::math::RoundingMode;
use ::exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, ImageAttributes, IntegerBounds, Layer,
    LayerAttributes, Levels, LineOrder, Vec2, WritableImage, f16,
};

use super::*;

const SIZE: Vec2<usize> = Vec2(19, 35);
const COUNT: usize = SIZE.0 * SIZE.1;
const TILES: Blocks = Blocks::Tiles(Vec2(16, 8));

fn part(name: &str, channels: Vec<(&str, FlatSamples)>, encoding: Encoding) -> Layer<AnyChannels<FlatSamples>> {
    let channels = channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples)).collect();
    let attributes = LayerAttributes::named(name).with_position(Vec2(-7, 13));
    Layer::new(SIZE, attributes, encoding, AnyChannels::sort(channels))
}

fn write(parts: Vec<Layer<AnyChannels<FlatSamples>>>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_layers(ImageAttributes::new(IntegerBounds::from_dimensions((64, 64))), parts);
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

fn halves(heights: &[f32]) -> FlatSamples {
    FlatSamples::F16(heights.iter().copied().map(f16::from_f32).collect())
}

fn slope() -> Vec<f32> {
    (0..COUNT).map(|index| 0.25 + (index % SIZE.0 + index / SIZE.0) as f32 / 256.0).collect()
}

pub fn compressed_slope(compression: Compression) -> Vec<u8> {
    write(vec![part("a", vec![("Y", halves(&slope()))], Encoding { compression, ..Encoding::UNCOMPRESSED })])
}

#[test]
fn every_sample_type_layout_and_lossless_compression_is_exact() {
    let heights = pattern(COUNT);
    let integers = FlatSamples::U32(heights.iter().map(|&height| height as u32).collect());
    use Compression::{PIZ, PXR24, RLE, Uncompressed, ZIP1, ZIP16};
    for samples in [halves(&heights), FlatSamples::F32(heights.clone()), integers] {
        for compression in [Uncompressed, RLE, ZIP1, ZIP16, PIZ, PXR24] {
            for blocks in [Blocks::ScanLines, TILES] {
                for line_order in [LineOrder::Increasing, LineOrder::Decreasing] {
                    let channels = vec![("A", halves(&[1.0; COUNT])), ("Y", samples.clone())];
                    let file = write(vec![part("a", channels, Encoding { compression, blocks, line_order })]);
                    assert_heights(&read("a.exr", &file), &heights);
                }
            }
        }
    }
}

#[test]
fn lossy_compressions_come_close() {
    for compression in [Compression::B44, Compression::B44A, Compression::DWAA(None), Compression::DWAB(None)] {
        let grid = read("a.exr", &compressed_slope(compression));
        assert!(grid.samples.iter().zip(slope()).all(|(found, exact)| (found - exact).abs() < 0.01), "{compression}");
    }
}

#[test]
fn the_channel_likeliest_to_be_heights_is_read() {
    // The first of each is the one to read.
    let cases: [&[&str]; 9] = [
        &["Y", "R", "A"],
        &["R", "G", "B", "A", "Z"],
        &["r", "g", "b"],
        &["R", "diffuse.Y"],
        &["Z", "A", "mask"],
        &["Height", "Flow", "Z"],
        &["V", "A"],
        &["A"],
        &["View.Combined.R", "View.AO.R", "View.Depth.Z", "View.Normal.X", "View.Normal.Y"],
    ];
    for names in cases {
        let channels = names.iter().map(|&name| (name, halves(&[f32::from(name == names[0]); COUNT]))).collect();
        let file = write(vec![part("a", channels, Encoding::FAST_LOSSLESS)]);
        assert_eq!(read("a.exr", &file).samples[0], 1.0, "{names:?}");
    }
}

#[test]
fn heights_are_found_in_a_later_part() {
    let mask = part("mask", vec![("A", halves(&[1.0; COUNT]))], Encoding::FAST_LOSSLESS);
    let ground = part("ground", vec![("R", halves(&pattern(COUNT)))], Encoding::SMALL_LOSSLESS);
    assert_heights(&read("a.exr", &write(vec![mask, ground])), &pattern(COUNT));
}

#[test]
fn the_largest_mip_level_is_read() {
    let level_data = [16, 8, 4, 2, 1].map(|side| FlatSamples::F32(pattern(side * side))).to_vec();
    let levels = Levels::Mip { rounding_mode: RoundingMode::Down, level_data };
    let channels = AnyChannels::sort([AnyChannel::new("Y", levels)].into_iter().collect());
    let encoding = Encoding { blocks: TILES, ..Encoding::FAST_LOSSLESS };
    let mut file = Cursor::new(Vec::new());
    Image::from_encoded_channels((16, 16), encoding, channels).write().to_buffered(&mut file).unwrap();
    assert_heights(&read("a.exr", file.get_ref()), &pattern(256));
}

/// Overwrites what follows `marker`.
fn patch(mut file: Vec<u8>, marker: &[u8], bytes: &[u8]) -> Vec<u8> {
    let start = file.windows(marker.len()).position(|window| window == marker).unwrap() + marker.len();
    file[start..][..bytes.len()].copy_from_slice(bytes);
    file
}

#[test]
fn a_claimed_size_is_checked_before_any_pixels() {
    let claiming = |side: i32| {
        let window = [0, 0, side - 1, side - 1].map(i32::to_le_bytes).concat();
        patch(compressed_slope(Compression::ZIP16), b"dataWindow\0box2i\0\x10\0\0\0", &window)
    };
    assert_header_is_beyond_the_limit("a.exr", &claiming(16386));
    assert_refused("a.exr", &claiming(16385), &["truncated"]);
}

#[test]
fn a_compression_from_a_newer_version_is_not_called_corrupt() {
    for code in [11, 13] {
        let file = patch(compressed_slope(Compression::ZIP16), b"compression\0\x01\0\0\0", &[code]);
        assert_refused("a.exr", &file, &["not supported", "compression"]);
    }
}

#[test]
fn a_dwa_block_cannot_ask_for_terabytes() {
    let version = 2u64.to_le_bytes();
    let file = patch(compressed_slope(Compression::DWAB(None)), &version, &(1u64 << 48).to_le_bytes());
    assert_refused("a.exr", &file, &["corrupt", "DWA"]);
}
