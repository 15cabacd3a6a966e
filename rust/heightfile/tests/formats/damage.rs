//! Files that are empty, cut short, mislabelled or scrambled.

use std::sync::LazyLock;

use ::exr::compression::Compression as Exr;
use ::tiff::encoder::{Compression, Predictor};
use geodesic_heightfile::{EXTENSIONS, MAX_HEIGHT};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::png::{Png, SMALL};
use super::*;

/// Files whose formats say where they end.
static INTACT: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let values: Vec<u16> = (0..81).map(|index| index * 701).collect();
    let pngs = [false, true].map(|interlaced| Png { size: [9, 9], bits: 16, interlaced, ..SMALL }.write(&values));
    let exrs = [Exr::Uncompressed, Exr::RLE, Exr::ZIP16, Exr::PIZ, Exr::PXR24, Exr::B44, Exr::DWAA(None)];
    let tiffs = [
        tiff::by_another_encoder(Compression::Lzw, Predictor::Horizontal, 9),
        tiff::by_another_encoder(Compression::Packbits, Predictor::None, 9),
        tiff::placed(45.0, &[[1024, 0, 2]]).text(tiff_writer::NO_DATA, "-9999").write(),
        tiff::lerc(false).write(),
    ];
    let pngs = pngs.into_iter().map(|file| ("a.png", file));
    let exrs = exrs.into_iter().map(|compression| ("a.exr", exr::compressed_slope(compression)));
    pngs.chain(exrs).chain(tiffs.map(|file| ("a.tif", file))).collect()
});

#[test]
fn an_empty_file_is_called_empty() {
    for extension in EXTENSIONS {
        assert_refused(&format!("a.{extension}"), b"", &["empty"]);
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated_or_has_lost_nothing() {
    for (name, file) in &*INTACT {
        let whole = read(name, file);
        for length in 1..file.len() {
            match try_read(name, Options::default(), &file[..length]) {
                Ok(grid) => assert_eq!(format!("{grid:?}"), format!("{whole:?}")),
                Err(error) => assert!(error.to_string().contains("truncated"), "{name} at {length}: {error}"),
            }
        }
    }
}

#[test]
fn text_cut_before_its_last_value_is_refused() {
    let text = asc::sample();
    for length in 1..=text.rfind(' ').unwrap() + 1 {
        assert!(try_read("a.asc", Options::default(), &text.as_bytes()[..length]).is_err(), "{length}");
    }
}

#[test]
fn a_mislabelled_file_is_named_for_what_it_is() {
    let intact = |name| INTACT.iter().find(|file| file.0 == name).unwrap().1.clone();
    for (file, own, looks) in [
        (intact("a.png"), "png", "PNG"),
        (intact("a.exr"), "exr", "EXR"),
        (intact("a.tif"), "tif", "TIFF"),
        (asc::sample().into_bytes(), "asc", "ESRI"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "-", "Git LFS"),
        (b"PK\x03\x04\x14\0\0\0".to_vec(), "-", "zip"),
        (b"\x1f\x8b\x08\x08\0\0\0\0\0\x03N45E006\0".to_vec(), "-", "gzip"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0".to_vec(), "-", "JPEG"),
        (b"\n<!DOCTYPE html>".to_vec(), "-", "web page"),
    ] {
        for extension in EXTENSIONS.iter().filter(|extension| !extension.starts_with(own)) {
            assert_refused(&format!("a.{extension}"), &file, &["mislabelled", looks]);
        }
    }
    for name in ["a.png", "a.exr", "a.tif", "a.asc"] {
        assert_refused(name, &[0, 200, 1, 201, 2, 202], &["mislabelled"]);
    }
}

#[test]
fn samples_that_only_begin_like_an_archive_are_read() {
    read("a.r16", &[0x1f, 0x8b, 0x08, 0x8b].repeat(8));
    read("a.hgt", &b"PK".repeat(16));
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8)>> {
    vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0), Just(255), 0..17u8, b'0'..=b'9']), 1..5)
}

fn assert_edits_give_an_error_or_a_valid_grid(name: &str, mut file: Vec<u8>, edits: &[(Index, u8)]) {
    for (index, byte) in edits {
        *index.get_mut(&mut file) = *byte;
    }
    match try_read(name, Options::default(), &file) {
        Ok(grid) => {
            assert!(grid.samples.iter().all(|height| height.is_nan() || height.abs() <= MAX_HEIGHT));
            assert!(grid.cell_size.iter().flatten().all(|side| side.is_finite() && *side > 0.0));
        }
        // These are the words for a panic that was caught.
        Err(error) => assert!(!error.to_string().contains("made the decoder fail")),
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn scrambled_images_never_panic(file in any::<Index>(), edits in edits()) {
        let (name, file) = file.get(&INTACT).clone();
        assert_edits_give_an_error_or_a_valid_grid(name, file, &edits);
    }

    #[test]
    fn scrambled_tiff_layouts_never_panic(layout in tiff::layouts(), edits in edits()) {
        assert_edits_give_an_error_or_a_valid_grid("a.tif", layout.write(), &edits);
    }

    #[test]
    fn scrambled_text_never_panics(edits in edits()) {
        assert_edits_give_an_error_or_a_valid_grid("a.asc", asc::sample().into_bytes(), &edits);
    }
}
