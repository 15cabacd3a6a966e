//! Which built blobs get a file, in a game whose frames pass.

use std::collections::VecDeque;
use std::time::Duration;

use geodesic_blob::*;
use tempfile::TempDir;

struct Game {
    cache: BlobCache,
    folder: TempDir,
}

impl Game {
    fn new() -> Self {
        let (cache, folder) = (BlobCache::default(), tempfile::tempdir().unwrap());
        cache.set_disk(Some(Disk::new(folder.path().into(), Disk::DEFAULT_LIMIT)));
        Self { cache, folder }
    }

    /// The bytes are made beforehand, so that no build is slow, however busy the machine is.
    fn build(&self, name: impl ToString) -> Blob<Vec<u8>> {
        let bytes = vec![0; 1 << 18];
        self.cache.get_or_build(BlobId::named(&name.to_string()), || Ok::<_, BlobError>(bytes)).unwrap()
    }

    fn advance_frames(&self, frames: usize) {
        for _ in 0..frames {
            self.cache.advance_frame(Duration::from_secs(1) / 60).into_iter().for_each(PendingWrites::write);
        }
    }

    fn churn(&self) {
        for frame in 0..20 {
            self.build(format!("passing {frame}"));
            self.advance_frames(1);
        }
    }

    fn has_file(&self, name: &str) -> bool {
        self.folder.path().join(format!("{}.blob", BlobId::named(name))).exists()
    }

    fn files(&self) -> usize {
        std::fs::read_dir(self.folder.path()).unwrap().count()
    }
}

#[test]
fn short_lived_blobs_leave_no_files_at_any_rate() {
    // How many are made at a time, the frames between those times, and how many are held.
    for (together, interval, held) in
        [(1, 1, 0), (1, 1, 1), (3, 1, 3), (1, 10, 1), (1, 600, 1), (1, 1, 25), (1, 20, 25)]
    {
        let (game, mut live) = (Game::new(), VecDeque::new());
        let _lasting = game.build("level");
        for round in 0..70 {
            live.extend((0..together).map(|index| game.build(format!("{round} {index}"))));
            live.drain(..live.len().saturating_sub(held));
            game.advance_frames(interval);
        }
        assert!(game.has_file("level"));
        assert_eq!(game.files(), 1, "{together} every {interval} frames, holding {held}");
    }
}

#[test]
fn a_blob_that_outlives_the_short_lived_ones_gets_its_file() {
    let game = Game::new();
    game.churn();
    let _lasting = game.build("level");
    game.advance_frames(30);
    assert!(!game.has_file("level"));
    game.advance_frames(40);
    assert!(game.has_file("level"));
}

#[test]
fn a_loader_may_build_and_free_many_blobs_in_a_few_frames() {
    let game = Game::new();
    for frame in 0..5 {
        (0..10).for_each(|index| _ = game.build(format!("{frame} {index}")));
        game.advance_frames(1);
    }
    assert_eq!(game.files(), 50);
}

#[test]
fn what_was_slow_to_build_or_put_or_read_again_keeps_its_file() {
    let game = Game::new();
    (0..2).for_each(|_| _ = game.build("read again"));
    game.churn();
    let slow = || {
        std::thread::sleep(Duration::from_millis(11));
        Ok::<_, BlobError>(vec![1])
    };
    game.cache.get_or_build(BlobId::named("slow"), slow).unwrap();
    game.cache.put(BlobId::named("put"), vec![2]).unwrap();
    game.churn();
    assert_eq!(["read again", "slow", "put"].map(|name| game.has_file(name)), [true; 3]);
    assert_eq!(game.files(), 3);
}

#[test]
fn blobs_are_written_at_once_again_after_the_churn_is_over() {
    let game = Game::new();
    game.churn();
    game.advance_frames(301 * 60);
    game.build("later");
    assert!(game.has_file("later"));
}
