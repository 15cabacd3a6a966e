//! Catalogues, as people save them.

use geodesic_stars::{CatalogError, Star, random_stars, read_catalog};
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str =
    "name,ra,dec,mag,B-V\nSirius,101.25,-16.75,-1.46,0.0\nVega,279.25,38.75,0.03,\nMintaka,82.5,-0.25,2.23,1.5\n";

fn stars(text: impl AsRef<[u8]>) -> Vec<Star> {
    read_catalog(text.as_ref()).unwrap().stars
}

#[track_caller]
fn assert_like_clean(text: impl AsRef<[u8]>) {
    let (got, want) = (stars(text), stars(CLEAN));
    let is_alike = |(a, b): (&Star, &Star)| {
        a.direction.distance(b.direction) < 1e-5 && (a.magnitude, a.kelvin) == (b.magnitude, b.kelvin)
    };
    assert!(got.len() == want.len() && got.iter().zip(&want).all(is_alike), "{got:?}");
}

#[test]
fn north_is_up_and_east_is_to_the_left() {
    let found = stars("ra_deg,dec,vmag,Teff\n0,0,1,3000\n90,0,2,\n10,90,3,20000");
    let expected = [(Vec3::NEG_Z, 1.0, 3000.0), (Vec3::NEG_X, 2.0, 6500.0), (Vec3::Y, 3.0, 20000.0)];
    for (star, (direction, magnitude, kelvin)) in found.iter().zip(expected) {
        assert!(
            star.direction.distance(direction) < 1e-6 && (star.magnitude, star.kelvin) == (magnitude, kelvin),
            "{star:?}"
        );
    }
    assert!((stars("ra,dec,mag,ci\n30,0,1,0.65")[0].kelvin - 5778.0).abs() < 5.0);
}

#[test]
fn the_way_that_a_file_is_saved_changes_nothing() {
    for text in [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,,\n"),
        CLEAN.to_uppercase(),
        CLEAN.replace("Vega", "\"Vega, α\nLyrae\"").replace("-1.46", "\"−1,46\""),
        format!("\u{FEFF}{CLEAN}"),
        format!("sep=,\nBright stars, 2024\n# ra, dec\n\n{CLEAN}Source: 3 old books\n"),
        CLEAN.replace("B-V\n", "B-V\n,deg,deg,mag,mag\n---,---,---,---,---\n"),
        CLEAN.replace("ra,dec,mag", "Right Ascension (°),_DEJ2000,Vmag"),
        CLEAN.replace("Vega", "name,ra,dec,mag,B-V\nSol,0,0,-26.7,0.65\nVega"),
    ] {
        assert_like_clean(text);
    }
    assert_like_clean(Vec::from_iter(format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes)));
}

#[test]
fn angles_may_be_in_hours_radians_or_several_parts() {
    let with = |header: &str, angles: [&str; 3]| {
        let pairs = ["101.25,-16.75", "279.25,38.75", "82.5,-0.25"].into_iter().zip(angles);
        pairs.fold(CLEAN.replace("ra,dec", header), |text, (old, new)| text.replace(old, new))
    };
    assert_like_clean(with("ra,dec", ["06 45 00.0,-16 45 00", "18h37m,+38° 45′", "05:30:00,-00:15:00"]));
    assert_like_clean(with("RA (h),dec", ["6.75,-16.75", "18.616667,38.75", "5.5,-0.25"]));
    let radians = ["6.75,1.767146,-0.292343", "18.6,4.873832,0.676315", "5.5,1.439897,-0.004363"];
    assert_like_clean(with("ra,rarad,decrad", radians));
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    for (text, fragments) in [
        ("ra,dec,mag\n6.75,-16.7,1\n", ["ra_hours", "\"ra\""]),
        ("ra,dec\n100,5\n", ["mag not found", "header"]),
        ("Title\nra,dec,mag\n\n100,5,1\n\n\n100,95,1\n", ["line 7", "\"95\""]),
        ("ra,dec,mag\n100,5,bright\n", ["line 2", "\"mag\""]),
        ("ra,dec,mag\n100,5,5,3,1,2\n", ["line 2", "6 cells"]),
        ("ra;dec;mag;teff\n100;5;1;5.778\n", ["line 2", "thousands"]),
        ("ra,dec,mag\n", ["no stars", ""]),
    ] {
        let error = read_catalog(text.as_bytes()).unwrap_err().to_string();
        assert!(fragments.iter().all(|it| error.contains(it)), "{error}");
    }
    assert!(matches!(read_catalog(b""), Err(CatalogError::NoHeader(_))));
    let file = read_catalog(b"ra,dec,mag\n100,5,\n100,5,2\n100,NaN,2").unwrap();
    assert_eq!((file.stars.len(), file.incomplete_lines), (1, vec![2, 4]));
}

#[test]
fn more_random_stars_only_add_fainter_ones() {
    let (few, many) = (random_stars(5, 100), random_stars(5, 9000));
    assert!(few == many[..100] && few != random_stars(6, 100));
    assert!(many.is_sorted_by_key(|it| it.magnitude) && (6.3..6.8).contains(&many[8999].magnitude));
    assert!(many.iter().all(|it| it.direction.is_normalized() && (2500.0..20000.0).contains(&it.kelvin)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_gives_sound_stars_or_an_error(edits in prop::collection::vec((0..CLEAN.len(), any::<u8>()), 1..6)) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = if byte < 128 { b",;\n\"-.e9 "[usize::from(byte) % 9] } else { byte });
        for star in read_catalog(&bytes).map_or(Vec::new(), |it| it.stars) {
            prop_assert!(star.direction.is_normalized() && star.magnitude.is_finite() && star.kelvin > 0.0, "{star:?}");
        }
    }
}
