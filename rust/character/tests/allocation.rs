//! Once its buffers have grown, a step allocates nothing.

mod test_level;

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use geodesic_character::StepContext;
use geodesic_collision::BodyKey;
use geodesic_pool::WorkerThreads;
use geodesic_testkit::ALLOCATIONS;
use test_level::*;

/// On this thread.
fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn allocations_are_counted() {
    assert_eq!(allocations_in(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

#[test]
fn a_character_and_the_bodies_that_move_allocate_nothing() {
    for terrain_kind in [TerrainKind::Triangles, TerrainKind::Bilinear, TerrainKind::Scripted] {
        let (mut scene, mut player) =
            (test_level(terrain_kind), Player { settings: full_settings(), ..Player::default() });
        let mut run = |member: usize| {
            player.character.teleport(start(member)).unwrap();
            for tick in 0..1500 {
                scene.set_time(tick as f64 * TICK);
                give_input(&mut player.character, member, tick);
                player.step(&scene, if tick % 100 == 0 { 1.0 } else { TICK });
            }
        };
        // The lists of triggers get their room when the first is touched.
        (0..2).for_each(&mut run);
        assert_eq!(allocations_in(|| (2..5).for_each(run)), 0);
    }
}

#[test]
fn a_crowd_allocates_nothing_after_its_first_step() {
    let (mut scene, mut crowd, settings) = (test_level(TerrainKind::Triangles), crowd(100), full_settings());
    let mut step = |tick| {
        prepare(&mut scene, crowd.members_mut(), tick);
        crowd.step(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, None);
    };
    step(0);
    assert_eq!(allocations_in(|| (1..300).for_each(step)), 0);
}

#[test]
fn a_crowd_in_parallel_allocates_nothing_on_any_thread() {
    const THREADS: usize = 3;
    let of_all_threads = |workers: &mut WorkerThreads| {
        let (all, total) = (Barrier::new(THREADS), AtomicUsize::new(0));
        workers.run(&|_| {
            all.wait();
            total.fetch_add(ALLOCATIONS.get(), Ordering::Relaxed);
        });
        total.into_inner()
    };
    let (mut scene, mut crowd, settings) = (test_level(TerrainKind::Triangles), crowd(200), full_settings());
    let mut workers = WorkerThreads::new(THREADS).unwrap();
    let mut step = |tick, workers: &mut WorkerThreads| {
        prepare(&mut scene, crowd.members_mut(), tick);
        crowd.step_in_parallel(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, workers);
    };
    step(0, &mut workers);
    let before = of_all_threads(&mut workers);
    (1..200).for_each(|tick| step(tick, &mut workers));
    assert_eq!(of_all_threads(&mut workers), before);
}
