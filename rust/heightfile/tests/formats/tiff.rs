//! TIFF's layouts and codecs, and GeoTIFF's tags.

use ::tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};
use proptest::prelude::*;

use super::png::{deflate, pack};
use super::tiff_writer::*;
use super::*;

fn floats(values: [f32; 4]) -> Tiff {
    Tiff::new([2, 2], FLOAT, 32, vec![values.map(f32::to_le_bytes).concat()])
}

fn read_tiff(tiff: &Tiff) -> Grid {
    read("a.tif", &tiff.write())
}

pub fn by_another_encoder(compression: Compression, predictor: Predictor, side: u32) -> Vec<u8> {
    let values: Vec<i16> = pattern((side * side) as usize).iter().map(|&height| height as i16 - 100).collect();
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(compression).with_predictor(predictor);
    encoder.write_image::<colortype::GrayI16>(side, side, &values).unwrap();
    file.into_inner()
}

#[test]
fn another_encoders_files_are_read() {
    let expected: Vec<f32> = pattern(300 * 300).iter().map(|height| height - 100.0).collect();
    for (compression, predictor) in [
        (Compression::Uncompressed, Predictor::None),
        (Compression::Packbits, Predictor::None),
        (Compression::Lzw, Predictor::None),
        (Compression::Lzw, Predictor::Horizontal),
        (Compression::Deflate(DeflateLevel::Fast), Predictor::Horizontal),
    ] {
        let grid = read("a.tif", &by_another_encoder(compression, predictor, 300));
        assert_heights(&grid, &expected);
        assert_eq!(grid.cell_size, None);
    }
}

/// Every choice of how to store an image of 19×21.
#[derive(Clone, Debug)]
pub struct Layout {
    number: (u32, u32),
    bands: usize,
    predictor: u32,
    flags: [bool; 5],
}

pub fn layouts() -> impl Strategy<Value = Layout> {
    let integers = [UNSIGNED, SIGNED].into_iter().flat_map(|format| [8, 16, 32, 64].map(|bits| (format, bits)));
    let numbers: Vec<_> = integers.chain([16, 32, 64].map(|bits| (FLOAT, bits))).collect();
    (prop::sample::select(numbers), 1..4usize, 1..4u32, any::<[bool; 5]>())
        .prop_map(|(number, bands, predictor, flags)| Layout { number, bands, predictor, flags })
}

impl Layout {
    fn height(&self, column: usize, row: usize, band: usize) -> f64 {
        let whole = ((column * 7 + row * 31 + band * 50) % 251) as f64;
        match self.number.0 {
            UNSIGNED => whole,
            SIGNED => whole - 125.0,
            _ => whole / 4.0 - 30.0,
        }
    }

    fn bits(&self, height: f64) -> u64 {
        match self.number {
            (FLOAT, 16) => ::exr::prelude::f16::from_f64(height).to_bits().into(),
            (FLOAT, 32) => (height as f32).to_bits().into(),
            (FLOAT, _) => height.to_bits(),
            _ => height as i64 as u64,
        }
    }

    fn encode_row(&self, tiff: &Tiff, mut samples: Vec<u64>, stride: usize) -> Vec<u8> {
        let width = self.number.1 as usize / 8;
        if self.predictor == 3 {
            let byte = |place: usize| samples.iter().map(move |sample| (sample >> (8 * place)) as u8);
            let sorted: Vec<u8> = (0..width).rev().flat_map(byte).collect();
            let before = std::iter::repeat_n(&0, stride).chain(&sorted);
            return sorted.iter().zip(before).map(|(byte, &before)| byte.wrapping_sub(before)).collect();
        }
        for index in (stride..samples.len()).rev().filter(|_| self.predictor == 2) {
            samples[index] = samples[index].wrapping_sub(samples[index - stride]);
        }
        samples.iter().flat_map(|&sample| tiff.number(sample, width)).collect()
    }

    pub fn write(&self) -> Vec<u8> {
        let [big_endian, big_tiff, tiled, planar, zstandard] = self.flags;
        let mut tiff = Tiff::new([19, 21], self.number.0, self.number.1, Vec::new())
            .with(BANDS, self.bands as u32)
            .with(PLANAR, 1 + u32::from(planar))
            .with(PREDICTOR, self.predictor)
            .with(COMPRESSION, if zstandard { 50000 } else { 8 });
        tiff = if tiled { tiff.with(TILE_WIDTH, 16).with(TILE_LENGTH, 16) } else { tiff.with(ROWS_PER_STRIP, 16) };
        (tiff.big_endian, tiff.big_tiff) = (big_endian, big_tiff);
        let (columns, stride) = (if tiled { 16 } else { 19 }, if planar { 1 } else { self.bands });
        for first_band in (0..self.bands).step_by(stride) {
            for (top, left) in [0, 16].into_iter().flat_map(|top| (0..19).step_by(columns).map(move |x| (top, x))) {
                let mut block = Vec::new();
                for row in (top..top + 16).filter(|&row| tiled || row < 21) {
                    let sample =
                        |index| self.bits(self.height(left + index / stride, row, first_band + index % stride));
                    block.extend(self.encode_row(&tiff, (0..columns * stride).map(sample).collect(), stride));
                }
                let fastest = ruzstd::encoding::CompressionLevel::Fastest;
                tiff.blocks.push(if zstandard {
                    ruzstd::encoding::compress_to_vec(&block[..], fastest)
                } else {
                    deflate(&block)
                });
            }
        }
        tiff.write()
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_first_band_keeps_its_numbers_in_every_layout(layout in layouts()) {
        let expected: Vec<f32> = (0..19 * 21).map(|index| layout.height(index % 19, index / 19, 0) as f32).collect();
        assert_heights(&read("a.tif", &layout.write()), &expected);
    }
}

#[test]
fn odd_depths_are_unpacked() {
    let rows = [[1, 4095, 2], [2048, 0, 77]].map(|row| pack(row.into_iter(), 12)).concat();
    assert_heights(&read_tiff(&Tiff::new([3, 2], UNSIGNED, 12, vec![rows])), &[1.0, 4095.0, 2.0, 2048.0, 0.0, 77.0]);
    let floats = vec![0, 0, 0x3f, 0, 0x80, 0xc0, 0, 0, 0, 0, 0, 0x7f];
    assert_heights(&read_tiff(&Tiff::new([2, 2], FLOAT, 24, vec![floats])), &[1.0, -3.0, 0.0, HOLE]);
}

/// Two rows of three floats, one of them masked, from Esri's encoder.
const LERC: [u8; 104] = [
    76, 101, 114, 99, 50, 32, 4, 0, 0, 0, 205, 138, 229, 213, 2, 0, 0, 0, 3, 0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0, 8, 0, 0,
    0, 104, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 192, 0, 0, 0, 0, 0, 0, 25, 64, 5, 0, 0,
    0, 1, 0, 247, 0, 128, 0, 0, 64, 192, 0, 0, 200, 64, 1, 0, 0, 192, 63, 0, 0, 32, 64, 0, 0, 64, 192, 0, 0, 128, 64,
    0, 0, 200, 64,
];

pub fn lerc(is_deflated: bool) -> Tiff {
    let block = if is_deflated { deflate(&LERC) } else { LERC.to_vec() };
    Tiff::new([3, 2], FLOAT, 32, vec![block]).with(COMPRESSION, 34887).longs(50674, &[4, is_deflated.into()])
}

#[test]
fn lerc_gives_heights_and_holes() {
    for is_deflated in [false, true] {
        assert_heights(&read_tiff(&lerc(is_deflated)), &[1.5, 2.5, -3.0, 4.0, HOLE, 6.25]);
    }
}

#[test]
fn white_is_zero_and_palettes_leave_the_numbers_alone() {
    for photometric in [0, 3] {
        let tiff = Tiff::new([2, 2], UNSIGNED, 8, vec![vec![0, 1, 2, 255]]).with(PHOTOMETRIC, photometric);
        assert_heights(&read_tiff(&tiff), &[0.0, 1.0, 2.0, 255.0]);
    }
}

#[test]
fn overviews_and_masks_are_passed_over() {
    let [overview, mask] = [1, 4].map(|kind| floats([9.0; 4]).with(SUBFILE_TYPE, kind));
    assert_heights(&read("a.tif", &overview.write_before(&[mask.clone(), floats([1.0; 4])])), &[1.0; 4]);
    assert_heights(&read("a.tif", &floats([1.0; 4]).write_before(&[overview, mask])), &[1.0; 4]);
}

#[test]
fn a_chain_of_directories_that_loops_ends() {
    let mut file = floats([1.0; 4]).with(SUBFILE_TYPE, 1).write();
    let link = file.len() - 4;
    file.copy_within(4..8, link);
    assert_heights(&read("a.tif", &file), &[1.0; 4]);
}

#[test]
fn a_block_left_out_is_no_data_or_else_zero() {
    let sparse = Tiff::new([2, 2], UNSIGNED, 8, vec![vec![], vec![5, 6]]).with(ROWS_PER_STRIP, 1);
    assert_heights(&read_tiff(&sparse), &[0.0, 0.0, 5.0, 6.0]);
    assert_heights(&read_tiff(&sparse.text(NO_DATA, "255")), &[HOLE, HOLE, 5.0, 6.0]);
}

#[test]
fn a_no_data_marker_matches_however_it_was_printed() {
    for (text, marker, neighbour) in [
        ("-9999", -9999.0, -9999.001),
        (" -9999.9 ", -9999.9, -9999.898),
        ("-9999,9", -9999.9, -9999.898),
        ("-32767.9", -32767.937, -32767.0),
        ("-1.23457e+06", -1234567.0, -1234560.0),
        ("-3.40282e+38", f32::MIN, -1e9),
        ("0", 0.0, 1e-30),
        ("nan", f32::NAN, 0.0),
        ("1.#QNAN", f32::NAN, 1.0),
    ] {
        let grid = read_tiff(&floats([marker, neighbour, 2.0, 3.0]).text(NO_DATA, text));
        assert_heights(&grid, &[HOLE, neighbour, 2.0, 3.0]);
    }
}

#[test]
fn the_first_bands_scale_and_offset_apply_after_no_data() {
    let metadata = r#"<GDALMetadata>
        <Item name="SCALE" sample="1" role="scale">7</Item>
        <Item name="OFFSET" sample="0" role="offset">-100</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item>
    </GDALMetadata>"#;
    let tiff = floats([0.0, 1.0, 200.0, 3.0]).text(METADATA, metadata).text(NO_DATA, "0");
    assert_heights(&read_tiff(&tiff), &[HOLE, -99.5, 0.0, -98.5]);
}

#[test]
fn colour_tiles_are_decoded_from_pixels_or_planes() {
    let pixels = [[128, 0, 0, 255], [128, 100, 64, 255], [127, 255, 128, 9], [1, 2, 3, 0]];
    let planes = (0..4).map(|band| pixels.map(|pixel| pixel[band]).to_vec()).collect();
    for (planar, blocks) in [(1, vec![pixels.concat()]), (2, planes)] {
        let tiff = Tiff::new([2, 2], UNSIGNED, 8, blocks).with(BANDS, 4).with(PLANAR, planar).with(EXTRA_SAMPLES, 2);
        let grid = try_read("a.tif", encoded(Encoding::Terrarium), &tiff.write()).unwrap();
        assert_heights(&grid, &[0.0, 100.25, -0.5, HOLE]);
    }
    assert_refused_with("a.tif", encoded(Encoding::Terrarium), &floats([0.0; 4]).write(), &["1-band, 32-bit"]);
}

/// Centred on `y`, with cells of 0.01 by 0.02 units. A key is its id, the tag with its value, and the value.
pub fn placed(y: f64, keys: &[[u32; 3]]) -> Tiff {
    let entries = keys.iter().flat_map(|&[key, tag, value]| [key, tag, 1, value]);
    floats([0.0; 4])
        .doubles(PIXEL_SCALE, &[0.01, 0.02, 0.0])
        .doubles(TIEPOINT, &[0.0, 0.0, 0.0, 6.0, y + 0.02, 0.0])
        .longs(GEO_KEYS, &[1, 1, 0, keys.len() as u32].into_iter().chain(entries).collect::<Vec<_>>())
}

const PROJECTED: [u32; 3] = [1024, 0, 1];
const GEOGRAPHIC: [u32; 3] = [1024, 0, 2];

#[test]
fn degrees_become_metres_at_the_centre() {
    for (latitude, [east, north]) in [(0.0, DEGREE_AT_EQUATOR), (45.0, DEGREE_AT_45), (-60.0, DEGREE_AT_60)] {
        assert_cell_size(&read_tiff(&placed(latitude, &[GEOGRAPHIC])), [east * 0.01, north * 0.02]);
        assert_cell_size(&read_tiff(&placed(latitude, &[])), [east * 0.01, north * 0.02]);
    }
    let moon = placed(60.0, &[GEOGRAPHIC, [2057, GEO_DOUBLES.into(), 0]]).doubles(GEO_DOUBLES, &[1_737_400.0]);
    assert_cell_size(&read_tiff(&moon), [151.617, 606.467]);
    assert_eq!(read_tiff(&placed(400.0, &[GEOGRAPHIC])).cell_size, None);
}

#[test]
fn projected_cells_are_metres_or_feet() {
    let feet = [0.003048, 0.006096];
    assert_cell_size(&read_tiff(&placed(45.0, &[PROJECTED])), [0.01, 0.02]);
    assert_cell_size(&read_tiff(&placed(45.0, &[PROJECTED, [3076, 0, 9003]])), feet);
    let named = |name| read_tiff(&placed(45.0, &[PROJECTED]).text(GEO_TEXT, name));
    assert_cell_size(&named("NAD83 / Oregon GIC Lambert (ft) + NAVD88 height|"), feet);
    assert_cell_size(&named("NAD83 / UTM zone 18N + NAVD88 height (ftUS)|"), [0.01, 0.02]);
}

#[test]
fn a_grid_that_is_turned_by_53_degrees_keeps_the_sides_of_its_cells_through_a_quarter_turn() {
    let matrix = [[3.0, 8.0, 0.0, 5e5], [4.0, -6.0, 0.0, 4e6], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    assert_cell_size(&read_tiff(&floats([0.0; 4]).doubles(TRANSFORMATION, matrix.as_flattened())), [10.0, 5.0]);
    assert_eq!(read_tiff(&floats([0.0; 4]).doubles(PIXEL_SCALE, &[0.0, f64::NAN, 0.0])).cell_size, None);
}

#[test]
fn claimed_sizes_are_checked_before_any_pixels() {
    let claiming = |side| Tiff::new([side; 2], FLOAT, 32, vec![deflate(&[0; 64])]).with(COMPRESSION, 8);
    assert_header_is_beyond_the_limit("a.tif", &claiming(16386).write());
    assert_refused("a.tif", &claiming(16385).write(), &["truncated"]);
    assert_refused("a.tif", &claiming(2).with(TILE_WIDTH, 1 << 31).with(TILE_LENGTH, 1 << 31).write(), &["limit"]);
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_refused("a.tif", &floats([0.0; 4]).with(COMPRESSION, 7).write(), &["JPEG", "not supported"]);
    assert_refused("a.tif", &Tiff::new([2, 2], 6, 64, vec![]).write(), &["complex"]);
    let mut tiff = floats([1.0; 4]).with(COMPRESSION, 8);
    tiff.blocks = vec![deflate(&tiff.blocks[0])];
    *tiff.blocks[0].last_mut().unwrap() ^= 1;
    assert_refused("a.tif", &tiff.write(), &["corrupt"]);
}
