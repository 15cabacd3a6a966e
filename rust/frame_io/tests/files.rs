use std::fs::{self, File};
use std::io::Cursor;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use exr::prelude::{AttributeValue, ReadChannels, ReadLayers, Text, read};
use geodesic_frame_io::{Channel, FolderError, OutputFolder, encode_exr, encode_png};
use geodesic_pool::Pool;
use glam::UVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

fn exr(threads: usize, size: UVec2, pixels: &[[f32; 4]]) -> Vec<u8> {
    let channels = [("depth.Z", 3), ("R", 0), ("B", 2)].map(|(name, component)| Channel { name, pixels, component });
    Pool::new(threads).unwrap().install(|| encode_exr(size, &channels, &["Main/Tür".into()])).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn an_exr_keeps_every_bit_on_any_number_of_threads(width in 1..9_u32, height in 1..70_u32, bits: [[u32; 4]; 7]) {
        let size = UVec2::new(width, height);
        let pixels: Vec<_> = bits.iter().cycle().take((width * height) as usize).map(|it| it.map(f32::from_bits)).collect();
        let bytes = exr(1, size, &pixels);
        prop_assert_eq!(&bytes, &exr(3, size, &pixels));
        let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().pedantic().from_buffered(Cursor::new(bytes)).unwrap().layer_data;
        prop_assert_eq!(layer.channel_data.list.len(), 3);
        for (channel, (name, component)) in layer.channel_data.list.iter().zip([("B", 2), ("R", 0), ("depth.Z", 3)]) {
            prop_assert_eq!(channel.name.to_string(), name);
            let want = pixels.iter().map(|pixel| pixel[component].to_bits());
            prop_assert!(channel.sample_data.values_as_f32().map(f32::to_bits).eq(want));
        }
        let paths = AttributeValue::TextVector(vec![Text::from_slice_unchecked("Main/Tür".as_bytes())]);
        prop_assert_eq!(layer.attributes.other.get(&Text::from("instancePaths")), Some(&paths));
    }
}

#[test]
fn a_picture_that_does_not_fill_its_size_is_refused() {
    assert!(encode_png(UVec2::ZERO, &[]).is_err() && encode_png(UVec2::new(2, 1), &[[0; 3]]).is_err());
    assert!(encode_exr(UVec2::MAX, &[Channel { name: "R", pixels: &[[0.0; 4]], component: 0 }], &[]).is_err());
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_not_finished() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, size) = (OutputFolder::open(scratch.path(), false).unwrap(), UVec2::new(2, 40));
    for (name, bytes) in [("a.png", encode_png(size, &[[7; 3]; 80]).unwrap()), ("a.exr", exr(1, size, &[[0.5; 4]; 80]))]
    {
        assert!(!folder.has_complete(name));
        for length in 0..bytes.len() {
            fs::write(scratch.path().join(name), &bytes[..length]).unwrap();
            assert!(!folder.has_complete(name), "{name} at {length} bytes");
        }
        folder.write(name, &bytes).unwrap();
        assert!(folder.has_complete(name));
    }
    assert_eq!(names(scratch.path()), ["a.exr", "a.png"]);
}

#[test]
fn only_temporary_files_that_nobody_holds_are_removed() {
    let scratch = tempfile::tempdir().unwrap();
    let kept = [".geodesic-live.partial", "frame_0000.png", "notes.partial"];
    for name in kept.into_iter().chain([".geodesic-dead.partial"]) {
        fs::write(scratch.path().join(name), "half").unwrap();
    }
    let live = File::open(scratch.path().join(kept[0])).unwrap();
    live.lock().unwrap();
    OutputFolder::open(scratch.path(), false).unwrap();
    assert_eq!(names(scratch.path()), kept);
}

#[test]
fn a_reader_sees_only_complete_files_while_others_write_and_clean_up() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, is_over) = (&OutputFolder::open(scratch.path(), false).unwrap(), AtomicBool::new(false));
    folder.write("frame", &[0; 200_000]).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                folder.remove_stale_files();
                let bytes = fs::read(scratch.path().join("frame")).unwrap();
                assert!(bytes == vec![bytes[0]; 200_000]);
            }
        });
        let writers =
            [1, 2].map(|byte| scope.spawn(move || (0..20).try_for_each(|_| folder.write("frame", &[byte; 200_000]))));
        let results = writers.map(|writer| writer.join());
        is_over.store(true, Ordering::Relaxed);
        results.into_iter().for_each(|result| result.unwrap().unwrap());
    });
    assert_eq!(names(scratch.path()), ["frame"]);
}

#[test]
fn a_bad_folder_or_a_failed_write_is_an_error_that_leaves_nothing_behind() {
    let scratch = tempfile::tempdir().unwrap();
    let (deep, file) = (scratch.path().join("a/b"), scratch.path().join("file"));
    fs::write(&file, "").unwrap();
    assert!(matches!(OutputFolder::open(&deep, false), Err(FolderError::Missing(_))));
    assert!(matches!(OutputFolder::open(&file, true), Err(FolderError::NotAFolder(_))));
    assert!(matches!(OutputFolder::open(&file.join("under"), true), Err(FolderError::CannotCreate(..))));

    let folder = OutputFolder::open(&deep, true).unwrap();
    fs::create_dir(deep.join("taken.png")).unwrap();
    assert!(!folder.has_complete("taken.png") && folder.write("taken.png", b"x").is_err());
    assert_eq!(names(&deep), ["taken.png"]);
    fs::remove_dir_all(&deep).unwrap();
    assert!(folder.write("gone.png", b"x").is_err());
}
