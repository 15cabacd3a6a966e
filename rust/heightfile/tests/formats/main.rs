//! Each format against files written here, by other libraries or byte by byte.

mod asc;
mod damage;
mod exr;
mod georeference;
mod headerless;
mod names;
mod png;
mod reference;
mod tiff;
mod tiff_writer;

use std::io::Cursor;

use geodesic_heightfile::{Decoder, Encoding, Error, Grid, Options};
use proptest::test_runner::{Config, RngSeed};

const HOLE: f32 = f32::NAN;

/// Also checks that `inspect` agrees.
fn try_read(name: &str, options: Options, bytes: &[u8]) -> Result<Grid, Error> {
    let decoder = Decoder::new(name, options)?;
    let header = decoder.inspect(&mut Cursor::new(bytes));
    let grid = decoder.decode(bytes)?;
    assert_eq!(header, Ok(grid.header()));
    assert_eq!(grid.samples.len(), grid.size.count());
    Ok(grid)
}

#[track_caller]
fn read(name: &str, bytes: &[u8]) -> Grid {
    try_read(name, Options::default(), bytes).unwrap()
}

fn encoded(encoding: Encoding) -> Options {
    Options { encoding, ..Options::default() }
}

#[track_caller]
fn assert_refused_with(name: &str, options: Options, bytes: &[u8], words: &[&str]) {
    let error = try_read(name, options, bytes).map(|grid| grid.size).unwrap_err().to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{name}: {error:?} lacks one of {words:?}");
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], words: &[&str]) {
    assert_refused_with(name, Options::default(), bytes, words);
}

#[track_caller]
fn assert_header_is_beyond_the_limit(name: &str, bytes: &[u8]) {
    assert_refused(name, bytes, &["limit"]);
    let error = Decoder::new(name, Options::default()).unwrap().inspect(&mut Cursor::new(bytes)).unwrap_err();
    assert!(error.to_string().contains("limit"), "{name}: {error}");
}

/// Heights that compare equal where both are holes.
fn comparable(heights: &[f32]) -> Vec<Option<f32>> {
    heights.iter().map(|&height| (!height.is_nan()).then_some(height)).collect()
}

#[track_caller]
fn assert_heights(grid: &Grid, expected: &[f32]) {
    assert_eq!(comparable(&grid.samples), comparable(expected));
}

#[track_caller]
fn assert_cell_size(grid: &Grid, expected: [f32; 2]) {
    let found = grid.cell_size.unwrap();
    assert!((0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 1e-4), "{found:?} is not {expected:?}");
}

/// Metres to a degree of longitude and of latitude, from the published tables for WGS84.
const DEGREE_AT_EQUATOR: [f32; 2] = [111_320.0, 110_574.0];
const DEGREE_AT_45: [f32; 2] = [78_847.0, 111_132.0];
const DEGREE_AT_60: [f32; 2] = [55_800.0, 111_412.0];

/// Whole numbers below 251 that differ between neighbours, so that a misplaced one shows.
fn pattern(count: usize) -> Vec<f32> {
    (0..count).map(|index| (index * 7 % 251) as f32).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
