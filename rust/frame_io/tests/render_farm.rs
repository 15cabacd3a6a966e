//! What the workers of a render farm rely on: the comments in their files, and the folder that they were started in.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use exr::prelude::{ReadChannels, ReadLayers, read};
use geodesic_frame_io::{Channel, LaunchInfo, OutputFolder, encode_exr, encode_png, with_comment};
use glam::UVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn other_readers_find_the_comment_and_the_same_picture(height in 1..70_u32, text in "[a-z0-9 ]{1,120}") {
        let size = UVec2::new(1, height);
        let codes: Vec<_> = (0..height as u8).map(|row| [row; 3]).collect();
        let png = with_comment(encode_png(size, &codes).unwrap(), &text).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(&png)).read_info().unwrap();
        prop_assert_eq!(&reader.info().uncompressed_latin1_text[0].text, &text);
        let mut decoded = vec![0; 3 * codes.len()];
        reader.next_frame(&mut decoded).unwrap();
        prop_assert_eq!(decoded, codes.as_flattened());

        let pixels: Vec<_> = (0..height).map(|row| [row as f32; 4]).collect();
        let exr = encode_exr(size, &[Channel { name: "R", pixels: &pixels, component: 0 }], &["A".into()]).unwrap();
        let exr = with_comment(exr, &text).unwrap();
        let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().pedantic().from_buffered(Cursor::new(&exr)).unwrap().layer_data;
        prop_assert_eq!(layer.attributes.comments.unwrap().to_string(), text.clone());
        prop_assert!(layer.channel_data.list[0].sample_data.values_as_f32().eq(pixels.iter().map(|it| it[0])));

        let scratch = tempfile::tempdir().unwrap();
        let folder = OutputFolder::open(scratch.path(), false).unwrap();
        for (name, bytes) in [("a.png", png), ("a.exr", exr)] {
            folder.write(name, &bytes).unwrap();
            prop_assert!(folder.has_complete(name));
            prop_assert_eq!(folder.comment(name), Some(text.clone()));
        }
    }

    #[test]
    fn any_other_file_has_no_comment(is_png: bool, bytes in prop::collection::vec(any::<u8>(), 0..80)) {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("a"), [if is_png { &b"\x89PNG"[..] } else { &[] }, &bytes].concat()).unwrap();
        prop_assert_eq!(OutputFolder::open(scratch.path(), false).unwrap().comment("a"), None);
    }
}

#[test]
fn a_stale_pwd_is_never_taken_for_the_start_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path().canonicalize().unwrap();
    let (game, stale, jobs) = (top.join("games/game"), top.join("stale"), top.join("jobs"));
    [&game, &stale, &jobs].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    let start = |path_argument: &Path, pwd: &Path, is_from_shell| {
        LaunchInfo { path_argument, current_folder: &game, pwd: Some(pwd), is_from_shell }.start_folder()
    };
    assert_eq!(start(Path::new("."), &stale, false), Some(game.clone()));
    assert_eq!(start(Path::new("games/game"), &stale, false), Some(top.clone()));
    assert_eq!(start(Path::new("../games/game"), &stale, false), None);
    assert_eq!(start(&game, &stale, false), None);
    assert_eq!(start(Path::new("../games/game"), &jobs, true), Some(jobs.clone()));
    assert_eq!(start(&game, &jobs, true), Some(jobs));
}
