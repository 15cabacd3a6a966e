//! Extensions, options and fingerprints.

use std::collections::BTreeSet;

use geodesic_heightfile::{EXTENSIONS, Size, SizeError};

use super::*;

fn fingerprint(name: &str, options: Options) -> Vec<u8> {
    Decoder::new(name, options).unwrap().fingerprint()
}

#[test]
fn only_the_extension_counts_and_in_any_case() {
    for extension in EXTENSIONS {
        let shouted = format!("res://n45e006.d/A.B.{}", extension.to_uppercase());
        assert_eq!(
            fingerprint(&shouted, Options::default()),
            fingerprint(&format!("a.{extension}"), Options::default())
        );
    }
    assert_eq!(fingerprint("a.tif", Options::default()), fingerprint("a.tiff", Options::default()));
    for name in ["a.jpg", "png", "a.png/b", "a.png.import", ""] {
        assert_refused(name, b"", &["extension", ".r16"]);
    }
}

#[test]
fn options_change_a_fingerprint_only_where_they_matter() {
    let plain = Options::default();
    let sized = |columns, rows| Options { size: Size::new(columns, rows).ok(), ..plain };
    let swapped = Options { big_endian: true, ..plain };
    for name in ["a.png", "a.exr", "a.tif", "a.asc", "a.hgt"] {
        assert_eq!(fingerprint(name, sized(2, 3)), fingerprint(name, plain));
        assert_eq!(fingerprint(name, swapped), fingerprint(name, plain));
    }

    let mut cases = vec![("a.exr", plain), ("a.asc", plain), ("a.hgt", plain), ("N45E006.hgt", plain)];
    for name in ["a.r16", "a.raw", "a.r32"] {
        cases.extend([plain, swapped, sized(2, 34), sized(23, 4), sized(34, 2)].map(|options| (name, options)));
    }
    for name in ["a.png", "a.tif"] {
        cases.extend([Encoding::Plain, Encoding::Terrarium, Encoding::TerrainRgb].map(|e| (name, encoded(e))));
    }
    let distinct: BTreeSet<_> = cases.iter().map(|&(name, options)| fingerprint(name, options)).collect();
    assert_eq!(distinct.len(), cases.len());
}

#[test]
fn tiles_with_the_same_cells_share_a_fingerprint() {
    let tile = |name| fingerprint(name, Options::default());
    for name in ["hill.hgt", "S01W070.hgt", "N95E010.hgt", "S00E010.hgt"] {
        assert_eq!(tile(name), tile("N00E010.hgt"), "{name}");
    }
    assert_eq!(tile("ASTGTM_s46w070.hgt"), tile("n45e006.SRTMGL1.hgt"));
}

#[test]
fn an_encoding_is_refused_for_formats_without_colours() {
    for name in ["a.exr", "a.asc", "a.hgt", "a.r16", "a.raw", "a.r32"] {
        assert_refused_with(name, encoded(Encoding::Terrarium), b"", &["`encoding`", "terrarium"]);
    }
}

#[test]
fn sizes_are_limited_by_side_and_by_area() {
    assert!(Size::new(16385, 16385).is_ok() && Size::new(65537, 2).is_ok());
    for (columns, rows) in [(16386, 16385), (65538, 2), (i64::MAX, i64::MAX)] {
        assert_eq!(Size::new(columns, rows), Err(SizeError::TooLarge(columns, rows)));
    }
    assert_eq!(Size::new(9, 1), Err(SizeError::TooSmall(9, 1)));
}
