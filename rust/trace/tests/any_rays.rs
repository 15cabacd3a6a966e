//! Rays that no camera made end as the reference tracer's do.

use std::sync::atomic::AtomicBool;

use geodesic_material::{Cull, PixelCone};
use geodesic_optics::{Chart, RayStatus};
use geodesic_pool::Pool;
use geodesic_raycast::{CastMode, RaySet};
use geodesic_reference::{Query, trace};
use geodesic_scene::{SceneId, SceneSnapshot};
use geodesic_simd::{ALL, LANES, SimdLevel};
use geodesic_testkit::{SceneRandom, TestScene, ball};
use geodesic_trace::{Medium, RayBatch, RayResults, RayStarts, StatusMasks, TraceOptions, Tracer, World};
use glam::{Vec3, Vec3A};

const TOLERANCE: f32 = 0.002;
/// No ray starts further than this from the origin of its world.
const REACH: f32 = 9.0;

/// Two worlds of balls and fields, joined by a wormhole.
fn two_worlds(random: &mut SceneRandom) -> SceneSnapshot {
    let mouths = [Vec3::X * 6.0, Vec3::Y * 6.0].map(|center| random.mouth(Chart::Ellis, center));
    let [mut root, mut child] = [0, 1].map(|id| {
        let mut scene = TestScene::default();
        for _ in 0..12 {
            scene.add_grey_mesh(&ball(12), random.similarity(7.0), Cull::Disabled);
        }
        scene.add_field(random.any_field(3.0), random.distortion(1.0));
        scene.mouth(mouths[id], 2.5, Some((1 - id as u32, mouths[1 - id])));
        scene
    });
    root.with_children([&mut child])
}

fn trace_packets(root: &SceneSnapshot, starts: &[RayStarts; LANES], rays: &RaySet) -> [RayResults; LANES] {
    let cancelled = AtomicBool::new(false);
    let options = TraceOptions {
        tolerance: TOLERANCE,
        allows_grid: true,
        aperture: 2.0 * REACH,
        cone: PixelCone { width: 0.0, growth: 1e-3, axes: [Vec3A::X, Vec3A::Y], share: 1.0, texture_scale: 1.0 },
        cull_mask: u32::MAX,
        near: 0.0,
        far: f32::INFINITY,
        mode: CastMode::Nearest,
        tracks_shift: false,
        simd: SimdLevel::chosen(),
        cancelled: &cancelled,
    };
    Pool::new(1).unwrap().install(|| {
        let (mut media, mut tracer) = (<[Medium; 2]>::default(), Box::<Tracer>::default());
        let world = |(scene, medium)| World::new(scene, Vec3::ZERO, options, medium);
        let worlds: Vec<_> = root.scenes().zip(&mut media).map(world).collect();
        tracer.trace(&worlds, RayBatch::Packets(starts), rays, 0.0);
        tracer.tile.results
    })
}

fn random_starts(random: &mut SceneRandom) -> [RayStarts; LANES] {
    let mut starts = [RayStarts::default(); LANES];
    for packet in &mut starts {
        for lane in 0..LANES {
            packet.origins.set_lane(lane, random.point(REACH).as_vec3a());
            packet.directions.set_lane(lane, (random.point(5.0).as_vec3a() - packet.origins.lane(lane)).normalize());
            packet.worlds[lane] = random.one_of(&[0, 1]);
        }
    }
    starts
}

fn status(results: &RayResults, lane: usize) -> RayStatus {
    let StatusMasks { hit, escaped, absorbed, .. } = results.statuses;
    let masks = [(hit, RayStatus::Hit), (escaped, RayStatus::Escaped), (absorbed, RayStatus::Absorbed)];
    masks.into_iter().find(|(lanes, _)| lanes & 1 << lane != 0).map_or(RayStatus::Exhausted, |(_, status)| status)
}

#[test]
fn unrelated_rays_in_two_worlds_end_within_tolerance() {
    let (mut agreeing, mut hits, mut crossed, mut count) = (0, 0, 0, 0);
    for seed in 0..12 {
        let mut random = SceneRandom::new(seed);
        let (root, starts) = (two_worlds(&mut random), random_starts(&mut random));
        for (starts, results) in starts.iter().zip(trace_packets(&root, &starts, &[ALL; LANES])) {
            for lane in 0..LANES {
                let query = Query::new(starts.origins.lane(lane).as_dvec3(), starts.directions.lane(lane).as_dvec3());
                let want =
                    trace(&root, &Query { scene: SceneId(starts.worlds[lane].into()), is_backward: true, ..query });
                let got = results.vector.lane(lane).as_dvec3();
                let error = match want.status {
                    RayStatus::Hit => got.distance(want.position) / want.length,
                    RayStatus::Escaped => got.distance(want.direction),
                    RayStatus::Absorbed | RayStatus::Exhausted => 0.0,
                };
                let is_alike =
                    (status(&results, lane), u32::from(results.scene_id[lane])) == (want.status, want.scene.0);
                agreeing += usize::from(is_alike && error <= TOLERANCE.into());
                hits += usize::from(want.status == RayStatus::Hit);
                crossed += usize::from(!want.crossings.is_empty());
                count += 1;
            }
        }
    }
    assert!(hits > 300 && crossed > 20, "{hits} hits, and {crossed} through the wormhole");
    assert!(agreeing * 100 >= count * 99, "{agreeing} of {count}");
}

#[test]
fn rays_that_cannot_start_are_exhausted_and_the_others_end_as_before() {
    let mut random = SceneRandom::new(20);
    let (root, mut starts) = (two_worlds(&mut random), random_starts(&mut random));
    let before = trace_packets(&root, &starts, &[ALL << 3; LANES]);
    for packet in &mut starts {
        packet.origins.set_lane(0, Vec3A::NAN);
        packet.directions.set_lane(1, Vec3A::ZERO);
        packet.worlds[2] = 2;
    }
    for (after, before) in trace_packets(&root, &starts, &[ALL; LANES]).iter().zip(&before) {
        assert!((0..3).all(|lane| status(after, lane) == RayStatus::Exhausted));
        for lane in 3..LANES {
            assert_eq!(status(after, lane), status(before, lane));
            assert!(after.vector.lane(lane).abs_diff_eq(before.vector.lane(lane), 0.05));
        }
    }
}
