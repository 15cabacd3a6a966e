//! ESRI ASCII grids, as programs and people save them.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const HEADER: &str = "ncols 3\nnrows 2\nxllcorner 500000.5\nyllcorner 4100000\ncellsize 2.5\nNODATA_value -9999\n";
const BODY: &str = "1.5 -9999 300\n-4.25 0 1705.125\n";

pub fn sample() -> String {
    format!("{HEADER}{BODY}")
}

#[track_caller]
fn assert_reads_as_the_sample(bytes: impl AsRef<[u8]>) {
    let grid = read("a.asc", bytes.as_ref());
    assert_heights(&grid, &[1.5, HOLE, 300.0, -4.25, 0.0, 1705.125]);
    assert_eq!((grid.size.columns(), grid.cell_size), (3, Some([2.5, 2.5])));
}

#[track_caller]
fn assert_edit_is_refused(from: &str, to: &str, words: &[&str]) {
    assert_refused("a.asc", sample().replace(from, to).as_bytes(), words);
}

#[test]
fn spacing_and_spelling_make_no_difference() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n \t\n "),
        (" ", "\t"),
        (" ", "\u{a0} "),
        (".", ","),
        ("2.5", "2,5"),
        ("corner", "center"),
        ("cellsize 2.5", "dy 2.5\ndx 2.5"),
        ("ncols 3", "\n\nNCols 3.0"),
        ("300\n-4.25 0", "\n+3.0E+02 -425e-2\n.0"),
        ("125\n", "125"),
        ("125\n", "125\r\n\x1a"),
        ("5 -9999", "5 -9999.000"),
        ("5 -9999", "5 NaN"),
        ("5 -9999", "5 -nan(ind)"),
        ("5 -9999", "5 -1.#IND"),
        ("5 -9999", "5 -3.4028235e38"),
        ("-9999", "*"),
        ("-9999\n1.5 -9999", "-9999.9\n1.5 -9999.900390625"),
    ] {
        assert_reads_as_the_sample(sample().replace(from, to));
    }
    assert_reads_as_the_sample(sample().to_uppercase());
    assert_reads_as_the_sample(HEADER.split_inclusive('\n').rev().chain([BODY]).collect::<String>());
}

#[test]
fn a_byte_order_mark_tells_the_encoding() {
    let marked = format!("\u{feff}{}", sample());
    assert_reads_as_the_sample(&marked);
    assert_reads_as_the_sample(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_reads_as_the_sample(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let unmarked: Vec<u8> = sample().encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused("a.asc", &unmarked, &["UTF-16"]);
}

#[test]
fn only_the_size_is_required_and_the_first_value_may_be_a_word() {
    let grid = read("a.asc", b"ncols 2\nnrows 2\nnan -9999\n3 inf\n");
    assert_heights(&grid, &[HOLE, -9999.0, 3.0, HOLE]);
    assert_eq!(grid.cell_size, None);
}

#[test]
fn a_comma_before_three_digits_is_decimal_only_if_the_file_shows_it() {
    let grid = |cell: &str, body: &str| format!("ncols 2\nnrows 2\ncellsize {cell}\n{body}\n").into_bytes();
    assert_refused("a.asc", &grid("1", "998 999\n1,001 1,002"), &["line 5", "\"1,001\"", "ambiguous"]);
    assert_refused("a.asc", &grid("1", "998.5 999\n41,001 1,002"), &["ambiguous"]);
    assert_heights(&read("a.asc", &grid("0,5", "1 2 1,001 1,002")), &[1.0, 2.0, 1.001, 1.002]);
    assert_heights(&read("a.asc", &grid("1", "1 0,125 1,001 1,002")), &[1.0, 0.125, 1.001, 1.002]);
    assert_heights(&read("a.asc", &grid("1", "1 2 412,001 1,002")), &[1.0, 2.0, 412.001, 1.002]);
}

#[test]
fn a_fault_is_named_with_its_line_and_value() {
    assert_edit_is_refused(" 0 ", " O ", &["line 8", "\"O\"", "not a number"]);
    assert_edit_is_refused("1705", "1,705", &["line 8", "\"1,705.125\"", "thousands"]);
    assert_edit_is_refused("2.5", "-2.5", &["line 5", "\"-2.5\"", "cell size"]);
    assert_edit_is_refused("ncols 3", "ncols 3.5", &["line 1", "whole number"]);
    assert_edit_is_refused("ncols 3", "ncols", &["line 1", "no value"]);
    assert_edit_is_refused("ncols 3", "My hill\nncols 3", &["line 1", "\"My\"", "header key"]);
    assert_edit_is_refused("nrows 2\n", "nrows 2\nNROWS 3\n", &["line 3", "twice"]);
    assert_edit_is_refused("nrows 2\n", "", &["no nrows"]);
    for ending in ["\r\n", "\r"] {
        assert_refused("a.asc", sample().replace(" 0 ", " x ").replace('\n', ending).as_bytes(), &["line 8"]);
    }
    assert_refused("a.asc", "\u{feff} \r\n".as_bytes(), &["empty"]);
}

#[test]
fn too_few_or_too_many_values_are_counted() {
    assert_edit_is_refused(" 300", "", &["truncated", "5 values", "line 7 has 2"]);
    assert_edit_is_refused(" 300", " 300 301", &["too many", "7 values", "line 7 has 4"]);
}

#[test]
fn a_claimed_size_is_checked_before_any_values() {
    assert_header_is_beyond_the_limit("a.asc", b"ncols 16386\nnrows 16386\n1 2 3\n");
    assert_header_is_beyond_the_limit("a.asc", b"ncols 99999999999999999999999\nnrows 2\n1 2 3\n");
    assert_refused("a.asc", b"ncols 16385\nnrows 16385\n1 2 3\n", &["truncated"]);
}

#[test]
fn small_cells_that_lie_on_the_globe_are_degrees() {
    let grid = |x: f64, y: f64, cell: f64| {
        read("a.asc", format!("ncols 2\nnrows 2\nxllcorner {x}\nyllcorner {y}\ncellsize {cell}\n0 0 0 0").as_bytes())
    };
    assert_cell_size(&grid(-120.0, 44.99, 0.01), DEGREE_AT_45.map(|metres| metres * 0.01));
    assert_cell_size(&grid(0.0, 0.0, 0.01), [0.01; 2]);
    assert_cell_size(&grid(5e5, 45.0, 0.01), [0.01; 2]);
    assert_cell_size(&grid(6.0, 89.99, 0.05), [0.05; 2]);
    assert_cell_size(&grid(6.0, 45.0, 0.1), [0.1; 2]);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn printed_floats_come_back_exactly(
        values in vec(-1e9..1e9f32, 12),
        gaps in vec("[ \t\r\n]{1,3}", 12),
        has_commas: bool,
        has_exponents: bool,
    ) {
        let print = |value: f64| if has_exponents { format!("{value:e}") } else { value.to_string() };
        let body: String = values.iter().zip(&gaps).map(|(&value, gap)| print(value.into()) + gap).collect();
        let text = format!("ncols 4\nnrows 3\ncellsize 0.5\n{body}").replace('.', if has_commas { "," } else { "." });
        assert_heights(&read("a.asc", text.as_bytes()), &values);
    }
}
