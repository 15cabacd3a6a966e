//! Blobs on disk. Each cache here stands for one run of a game.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use geodesic_blob::*;

fn run(folder: &Path, limit: u64) -> BlobCache {
    let cache = BlobCache::default();
    cache.set_disk(Some(Disk::new(folder.into(), limit)));
    cache
}

/// Checks the blob's content, and returns whether it had to be built.
fn builds(folder: &Path, name: &str, length: usize) -> bool {
    let (cache, content) = (run(folder, Disk::DEFAULT_LIMIT), name.repeat(length).into_bytes());
    let blob = cache.get_or_build(BlobId::named(name), || Ok::<_, BlobError>(content.clone())).unwrap();
    assert!(*blob == content);
    assert_eq!(cache.stats().builds + cache.stats().disk_hits, 1);
    cache.stats().builds == 1
}

fn file_of(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{}.blob", BlobId::named(name)))
}

fn age(path: &Path, hours: u64) {
    let then = SystemTime::now() - Duration::from_secs(hours * 3600);
    File::options().write(true).open(path).unwrap().set_modified(then).unwrap();
}

#[test]
fn a_second_run_builds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = &folder.path().join("new/folder");
    for (name, length) in [("a", 100), ("empty", 0)] {
        assert_eq!([builds(folder, name, length), builds(folder, name, length)], [true, false]);
    }
}

#[test]
fn a_file_of_version_1_has_the_documented_layout() {
    let folder = tempfile::tempdir().unwrap();
    let hash = |bytes: &[u8]| blake3::hash(bytes).as_bytes().to_vec();
    let id = blake3::Hash::from_hex(BlobId::named("a").to_string()).unwrap();
    let prefix =
        [b"GEODBLOB\x01\0\0\0\x01\0\0\0", &id.as_bytes()[..], &hash(b"bytes"), &3u64.to_le_bytes(), &hash(b"aaa")]
            .concat();
    fs::write(file_of(folder.path(), "a"), [&prefix[..], &hash(&prefix), b"aaa"].concat()).unwrap();
    assert!(!builds(folder.path(), "a", 3));
}

#[test]
fn every_truncation_and_flipped_bit_costs_a_rebuild_that_repairs_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), file_of(folder.path(), "a"));
    builds(folder, "a", 9);
    let whole = fs::read(&path).unwrap();
    let truncated = (0..whole.len()).map(|length| whole[..length].to_vec());
    let flipped = (0..whole.len() * 8).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for damaged in truncated.chain(flipped).chain([[&whole[..], &[0]].concat()]) {
        fs::write(&path, damaged).unwrap();
        assert!(builds(folder, "a", 9));
        assert_eq!(fs::read(&path).unwrap(), whole);
    }
    fs::copy(&path, file_of(folder, "b")).unwrap();
    assert!(builds(folder, "b", 9));
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_rebuilds() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    fs::create_dir(file_of(folder.path(), "a")).unwrap();
    for unusable in [&folder.path().join("file/below"), folder.path()] {
        assert!(builds(unusable, "a", 9) && builds(unusable, "a", 9));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn putting_replaces_what_an_earlier_run_left() {
    let (folder, id) = (tempfile::tempdir().unwrap(), BlobId::named("save"));
    for (content, limit, expected) in [(1, 1000, Some(1)), (2, 1000, Some(2)), (3, 10, None)] {
        run(folder.path(), limit).put(id, vec![content]).unwrap();
        assert_eq!(run(folder.path(), limit).try_get::<Vec<u8>>(id).map(|blob| blob[0]), expected);
    }
}

#[test]
fn eviction_takes_what_was_used_longest_ago_and_only_the_caches_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, hours) in [("a", 9), ("b", 8), ("c", 7)] {
        builds(folder, name, 10_000);
        age(&file_of(folder, name), hours);
    }
    let part = |name| folder.join(format!("{}.xyz.part", BlobId::named(name)));
    let others = [(folder.join("notes.blob"), 99), (part("abandoned"), 2), (part("under way"), 0)];
    for (path, hours) in &others {
        fs::write(path, [0; 50_000]).unwrap();
        age(path, *hours);
    }
    assert!(!builds(folder, "a", 10_000));
    run(folder, 38_000).put(BlobId::named("d"), vec![0; 10_000]).unwrap();
    assert_eq!(["a", "b", "c", "d"].map(|name| file_of(folder, name).exists()), [true, false, true, true]);
    assert_eq!(others.map(|(path, _)| path.exists()), [true, false, true]);
}

/// Runs itself twice over, as writers that never stop, and reads beside them and after killing them.
#[test]
fn processes_that_write_at_once_and_are_killed_never_give_a_wrong_blob() {
    const NAME: &str = "processes_that_write_at_once_and_are_killed_never_give_a_wrong_blob";
    const LENGTH: usize = 1 << 20;
    if let Some(folder) = std::env::var_os("GEODESIC_TEST_WRITER") {
        // Bounded, in case the parent dies.
        for _ in 0..5000 {
            run(folder.as_ref(), Disk::DEFAULT_LIMIT).put(BlobId::named("a"), vec![b'a'; LENGTH]).unwrap();
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Command::new(std::env::current_exe().unwrap());
    writer.args([NAME, "--exact"]).env("GEODESIC_TEST_WRITER", folder.path()).stdout(std::process::Stdio::null());
    for _ in 0..5 {
        fs::remove_file(file_of(folder.path(), "a")).ok();
        let mut writers = [writer.spawn().unwrap(), writer.spawn().unwrap()];
        while !file_of(folder.path(), "a").exists() && writers[0].try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        let beside = (0..10).any(|_| builds(folder.path(), "a", LENGTH));
        for writer in &mut writers {
            writer.kill().and_then(|()| writer.wait()).unwrap();
        }
        assert!(!beside && !builds(folder.path(), "a", LENGTH));
    }
}
