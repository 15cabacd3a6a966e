//! Blobs in memory: built once, shared, and freed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use geodesic_blob::*;

fn build(cache: &BlobCache, name: &str, factory: impl FnOnce() -> Vec<u8>) -> Blob<Vec<u8>> {
    cache.get_or_build(BlobId::named(name), || Ok::<_, BlobError>(factory())).unwrap()
}

#[test]
fn many_threads_asking_together_run_the_factory_once() {
    let (cache, runs, start) = (BlobCache::default(), AtomicUsize::new(0), Barrier::new(16));
    let ask = || {
        start.wait();
        build(&cache, "slow", || {
            (0..1000).for_each(|_| thread::yield_now());
            vec![runs.fetch_add(1, Ordering::Relaxed) as u8]
        })
    };
    let blobs = thread::scope(|scope| [(); 16].map(|()| scope.spawn(ask)).map(|thread| thread.join().unwrap()));
    assert!(blobs.iter().all(|blob| **blob == [0] && *blob == blobs[0]));
    assert_eq!((cache.stats().builds, cache.stats().memory_hits, cache.stats().live_blobs), (1, 15, 1));
}

#[test]
fn threads_that_take_and_drop_the_same_blobs_leave_nothing() {
    let cache = BlobCache::default();
    let churn = || {
        for which in (0..3u8).cycle().take(3000) {
            assert_eq!(*build(&cache, &which.to_string(), || vec![which]), [which]);
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(churn)));
    let stats = cache.stats();
    assert_eq!((stats.builds + stats.memory_hits, stats.live_blobs, stats.live_bytes), (12_000, 0, 0));
}

#[test]
fn a_blob_lives_as_long_as_a_handle_or_an_anchor() {
    let cache = BlobCache::default();
    let is_live = |name| cache.anchor(BlobId::named(name)).is_some();
    let mut window = AnchorWindow::default();
    for name in ["a", "b", "c"] {
        window.push([build(&cache, name, || vec![0; 1000]).anchor()], 2);
    }
    assert_eq!(["a", "b", "c"].map(is_live), [false, true, true]);
    assert!((2000..2400).contains(&cache.stats().live_bytes));
    (0..3).for_each(|_| window.push_distinct(build(&cache, "c", Vec::new).anchor(), 2));
    assert!(is_live("b"));
    drop(window);
    assert_eq!((cache.stats().live_blobs, cache.stats().live_bytes), (0, 0));
}

#[test]
fn a_factory_that_fails_or_panics_leaves_the_next_caller_free_to_build() {
    let (cache, id) = (BlobCache::default(), BlobId::named("a"));
    assert!(cache.get_or_build::<Vec<u8>, _>(id, || Err(BlobError::Taken(id))).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| build(&cache, "a", || panic!("on purpose")))).is_err());
    assert_eq!(*build(&cache, "a", || vec![1]), [1]);
}

#[test]
fn factories_that_need_each_other_fail_and_do_not_hang() {
    let (cache, both_started) = (BlobCache::default(), Barrier::new(2));
    let ask = |mine, other| {
        cache.get_or_build(BlobId::named(mine), || {
            both_started.wait();
            cache.get_or_build(BlobId::named(other), || Ok(vec![1])).map(|blob| blob.to_vec())
        })
    };
    let errors = thread::scope(|scope| {
        [scope.spawn(|| ask("a", "b").err()), scope.spawn(|| ask("b", "a").err())].map(|thread| thread.join().unwrap())
    });
    assert!(matches!(errors, [Some(BlobError::Cycle(_)), None] | [None, Some(BlobError::Cycle(_))]), "{errors:?}");
}

#[test]
fn a_live_id_cannot_be_given_other_content() {
    let (cache, id) = (BlobCache::default(), BlobId::named("a"));
    let first = cache.put(id, vec![1]).unwrap();
    assert!(cache.put(id, vec![1]).unwrap() == first);
    assert_eq!(cache.put(id, vec![2]).err(), Some(BlobError::Taken(id)));
    assert_eq!(**cache.share(id, || Inline(5u32)), 5);
    assert_eq!(*cache.try_get::<Vec<u8>>(id).unwrap(), [1]);
}

#[test]
fn each_way_of_holding_has_a_handle_of_one_pointer() {
    trait Sum: Payload {
        fn sum(&self) -> u32;
    }
    impl Sum for Vec<u32> {
        fn sum(&self) -> u32 {
            self.iter().sum()
        }
    }
    let cache = BlobCache::default();
    let shared = cache.share(BlobId::named("shared"), || vec![1u32, 2]);
    let inline = cache.share(BlobId::named("inline"), || Inline([3u32, 4]));
    let read_only = cache.share(BlobId::named("read only"), || ReadOnly::<dyn Sum>::new(Box::new(vec![5, 6])));
    let packed = cache.share(BlobId::named("packed"), || {
        let mut layout = Layout::default();
        let spans = [layout.array::<u32>(1), layout.array::<u32>(100)];
        let mut builder = layout.allocate(spans);
        builder.array_mut(spans[0]).fill(7);
        builder.array_mut(spans[1]).fill(8);
        builder.finish()
    });
    let [short, long] = packed.header().map(|span| packed.array(span));
    assert_eq!((shared[1], inline[1], read_only.sum(), short, long), (2, 4, 11, &[7][..], &[8; 100][..]));
    let sizes = [size_of_val(&shared), size_of_val(&inline), size_of_val(&read_only), size_of_val(&packed)];
    assert_eq!(sizes, [size_of::<usize>(); 4]);
}
