//! Raw files and SRTM tiles.

use geodesic_heightfile::Size;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn sized(columns: i64, rows: i64) -> Options {
    Options { size: Some(Size::new(columns, rows).unwrap()), ..Options::default() }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn sixteen_bits_are_a_fraction_in_either_byte_order(values in vec(any::<u16>(), 15), big_endian: bool) {
        let stored = values.iter().flat_map(|v| if big_endian { v.to_be_bytes() } else { v.to_le_bytes() });
        let bytes: Vec<u8> = stored.collect();
        let expected: Vec<f32> = values.iter().map(|&value| (f64::from(value) / 65535.0) as f32).collect();
        for name in ["a.r16", "a.raw"] {
            assert_heights(&try_read(name, Options { big_endian, ..sized(5, 3) }, &bytes).unwrap(), &expected);
        }
    }

    #[test]
    fn floats_keep_their_values_in_either_byte_order(values in vec(-1e9..1e9f32, 9), big_endian: bool) {
        let stored = values.iter().flat_map(|v| if big_endian { v.to_be_bytes() } else { v.to_le_bytes() });
        let bytes: Vec<u8> = stored.collect();
        assert_heights(&try_read("a.r32", Options { big_endian, ..Options::default() }, &bytes).unwrap(), &values);
    }
}

#[test]
fn floats_that_are_no_heights_are_holes_with_the_same_bits() {
    let bytes = [f32::MIN, f32::INFINITY, -f32::NAN, 1.1e9].map(f32::to_le_bytes).concat();
    let grid = read("a.r32", &bytes);
    assert!(grid.samples.iter().all(|sample| sample.to_bits() == 0x7fc0_0000));
    assert_eq!(grid.cell_size, None);
}

#[test]
fn a_raw_file_has_eight_bits_only_where_its_size_and_length_say_so() {
    assert_heights(&try_read("a.raw", sized(2, 2), &[0, 51, 102, 255]).unwrap(), &[0.0, 0.2, 0.4, 1.0]);
    assert_refused("a.raw", &[51; 9], &["ambiguous", "3×3", "truncated"]);
    assert_refused("a.r16", &[51; 9], &["ambiguous"]);
    assert_refused_with("a.r16", sized(2, 2), &[0; 4], &["truncated"]);
}

#[test]
fn a_length_that_does_not_tell_the_size_is_ambiguous() {
    assert_refused("a.raw", &[0; 64], &["ambiguous", "8×8", "`size`"]);
    assert_refused("a.r16", &[0; 30], &["ambiguous", "`size`"]);
    assert_refused("a.r32", &[0; 32], &["ambiguous", "`size`"]);
    assert_refused("a.r16", &[0; 2], &["at least 2"]);
}

#[test]
fn a_size_must_account_for_every_byte() {
    assert_refused_with("a.r16", sized(3, 2), &[0; 10], &["truncated", "10 bytes", "12"]);
    assert_refused_with("a.r16", sized(3, 2), &[0; 14], &["`size`", "14 bytes"]);
    assert_refused_with("a.raw", sized(3, 2), &[0; 24], &[".r32"]);
}

#[test]
fn a_length_beyond_the_limit_is_refused() {
    // These zeros are never touched, so they take no memory.
    let bytes = vec![0; 16386 * 16386 * 2];
    for name in ["a.r16", "a.raw", "a.hgt"] {
        assert_header_is_beyond_the_limit(name, &bytes);
        assert_header_is_beyond_the_limit(name, &bytes[2..]);
    }
}

#[test]
fn a_tile_holds_big_endian_metres_and_voids() {
    assert_heights(&read("a.hgt", &[0x01, 0x02, 0xff, 0xfe, 0x80, 0x00, 0x80, 0x01]), &[258.0, -2.0, HOLE, -32767.0]);
    assert_refused("a.hgt", &[0; 1201 * 1200 * 2], &["truncated"]);
}

#[test]
fn a_tile_takes_its_cells_from_its_spacing_and_its_name() {
    // A degree at 0.5°, 45.5° and 60.5°, by GeographicLib.
    let bytes = vec![0; 1201 * 1201 * 2];
    assert_cell_size(&read("hill.hgt", &bytes), [111_315.0 / 1200.0, 110_574.0 / 1200.0]);
    assert_cell_size(&read("n45e006.SRTMGL3.hgt", &bytes), [78_158.0 / 1200.0, 111_142.0 / 1200.0]);

    let narrow = read("S61W045.HGT", &vec![0; 1801 * 3601 * 2]);
    assert_eq!(narrow.size, Size::new(1801, 3601).unwrap());
    assert_cell_size(&narrow, [54_956.0 / 1800.0, 111_421.0 / 3600.0]);
}
