//! Pictures of wormholes, and from inside them.

use geodesic_geometry::Placement;
use geodesic_optics::{Chart, MetricModel, Mouth, RayStatus};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, mouth};
use glam::{Affine3A, DVec3, UVec2, Vec2, Vec3};

use crate::comparison::Comparison;
use crate::requests::{IntoRequest, add_child, look, render, render_view};

const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];
const SIZE: UVec2 = UVec2::new(112, 80);

fn at(chart: Chart, throat: f32, center: Vec3) -> Mouth {
    mouth(chart, throat, Affine3A::from_translation(center))
}

/// Two landscapes, joined by a mouth at the origin of the first.
fn two_worlds(random: &mut SceneRandom, chart: Chart, eye: Vec3, projection: Projection, window: f32) -> RenderRequest {
    let (mut scene, mut beyond) = (random.landscape(0), random.landscape(1));
    let other = random.one_of(&[chart, Chart::Ellis, Chart::Portal]);
    let (here, there) =
        (mouth(chart, 1.5, random.distortion(0.0)), mouth(other, random.between(0.3, 3.0), random.distortion(3.0)));
    scene.mouth(here, 8.0, Some((1, there)));
    beyond.mouth(there, 6.0, Some((0, here)));
    let mut request = scene.request(eye, projection, window, SIZE);
    add_child(&mut request, beyond);
    request
}

#[test]
fn a_child_scene_is_seen_through_either_chart() {
    let (mut random, mut comparison) = (SceneRandom::new(1), Comparison::default());
    let views = [
        (14.0, Projection::Perspective, 0.5),
        (3.0, Projection::Perspective, 1.5),
        (14.0, Projection::Orthogonal, 6.0),
    ];
    for chart in CHARTS.repeat(2) {
        for (distance, projection, window) in views {
            let request = two_worlds(&mut random, chart, Vec3::Z * distance, projection, window);
            comparison.compare(&format!("{chart:?} {projection:?} at {distance}"), &request, 89);
        }
    }
    assert!(comparison.crossed > 250);
    comparison.require(0.99, 0.001);
}

#[test]
fn an_eye_in_a_throat_sees_what_the_reference_does() {
    let (mut random, mut comparison) = (SceneRandom::new(2), Comparison::default());
    for (chart, depth) in CHARTS.into_iter().flat_map(|chart| [0.0, 0.3, 0.9].map(|depth| (chart, depth))) {
        for (projection, window) in [(Projection::Perspective, 2.5), (Projection::Orthogonal, 4.0)] {
            let eye = random.direction().as_vec3() * depth;
            let mut request = two_worlds(&mut random, chart, eye, projection, window);
            request.camera.approach.portal_plane = random.one_of(&[None, Some(DVec3::X)]);
            look(&mut request, random.direction().as_vec3());
            comparison.compare(&format!("{chart:?} {projection:?} at {depth}"), &request, 89);
        }
    }
    assert!(comparison.crossed > 250);
    comparison.require(0.99, 0.001);
}

#[test]
fn the_picture_does_not_jump_as_the_eye_passes_a_throat() {
    for (chart, toward) in CHARTS.into_iter().flat_map(|chart| [-Vec3::Z, Vec3::X, Vec3::Z].map(|to| (chart, to))) {
        let pictures = [1.0001, 1.0, 0.9999].map(|distance| {
            let (here, there, mut scene, mut beyond) =
                (at(chart, 1.0, Vec3::ZERO), at(chart, 2.0, Vec3::X * 7.0), TestScene::default(), TestScene::default());
            scene.mouth(here, 9.0, Some((1, there)));
            beyond.mouth(there, 18.0, Some((0, here)));
            let mut request = scene.request(Vec3::Z * distance, Projection::Perspective, 1.5, SIZE);
            add_child(&mut request, beyond);
            look(&mut request, toward);
            [render(&request, 2), render_view(&request, View::Instance)].concat()
        });
        for picture in &pictures[1..] {
            let differs =
                |(a, b): &(&[f32; 4], &[f32; 4])| (0..4).any(|channel| (a[channel] - b[channel]).abs() > 0.05);
            let changed = picture.iter().zip(&pictures[0]).filter(differs).count();
            assert!(changed < picture.len() / 50, "{chart:?} toward {toward}: {changed}");
        }
    }
}

#[test]
fn mouths_that_share_a_few_pixels_each_lead_to_their_own_world() {
    let mut comparison = Comparison::default();
    for (chart, window) in CHARTS.into_iter().flat_map(|chart| [0.12, 0.5].map(|window| (chart, window))) {
        let (mut scene, there) = (TestScene::default(), at(chart, 1.0, Vec3::ZERO));
        for index in 0..9 {
            let center = Vec3::new((index % 3) as f32 - 1.0, (index / 3) as f32 - 1.0, 0.0) * 2.05;
            scene.mouth(at(chart, 1.0, center), 1.02, Some((1 + index % 2, there)));
        }
        let mut request = scene.request(Vec3::Z * 60.0, Projection::Perspective, window, UVec2::splat(42));
        for _ in 0..2 {
            let mut beyond = TestScene::default();
            beyond.mouth(there, 1.02, None);
            add_child(&mut request, beyond);
        }
        comparison.compare(&format!("{chart:?} in a window of {window}"), &request, 1);
    }
    comparison.require(0.98, 0.0);
}

#[test]
fn mouths_of_very_different_sizes_and_places_keep_the_picture_sharp() {
    let (mut random, mut comparison) = (SceneRandom::new(3), Comparison::default());
    for chart in CHARTS {
        for (throat, distance) in [(0.02, 3.0), (60.0, 0.0), (1.0, 3000.0)] {
            let (mut scene, mut beyond) = (TestScene::default(), TestScene::default());
            let (here, there) = (random.mouth(chart, Vec3::ZERO), at(chart, throat, Vec3::X * distance));
            scene.mouth(here, 10.0, Some((1, there)));
            beyond.mouth(there, 10.0 * throat, Some((0, here)));
            let mut request = scene.request(Vec3::Z * 6.0, Projection::Perspective, 0.7, SIZE);
            add_child(&mut request, beyond);
            comparison.compare(&format!("{chart:?} of {throat} at {distance}"), &request, 89);
        }
        let mut scene = TestScene::default();
        scene.pair([random.mouth(chart, Vec3::ZERO), random.mouth(chart, Vec3::X * 500.0)], 10.0);
        comparison.compare(
            &format!("{chart:?} in one world"),
            &scene.request(Vec3::Z * 6.0, Projection::Perspective, 0.7, SIZE),
            89,
        );
    }
    comparison.require(0.98, 0.0);
}

#[test]
fn a_cycle_ends_at_the_crossing_limit_and_a_closed_mouth_at_once() {
    let mut comparison = Comparison::default();
    for chart in CHARTS {
        let (mut cycle, mut closed) = (TestScene::default(), TestScene::default());
        cycle.pair([-4.0, 4.0].map(|z| at(chart, 1.0, Vec3::Z * z)), 3.0);
        closed.mouth(at(chart, 1.0, Vec3::Z * -4.0), 3.0, None);
        for (name, scene) in [("cycle", cycle), ("closed mouth", closed)] {
            let request = scene.request(Vec3::ZERO, Projection::Perspective, 0.9, UVec2::splat(65));
            assert_eq!(render(&request, 2)[65 * 65 / 2][3], RayStatus::Exhausted as u8 as f32, "{chart:?} {name}");
            comparison.compare(&format!("{chart:?} {name}"), &request, 11);
        }
    }
    comparison.require(0.95, 0.0);
}

#[test]
fn each_world_has_its_own_sky() {
    let (mut scene, mut middle) = (TestScene::default(), TestScene::default());
    let (large, small) = (at(Chart::Portal, 2.0, Vec3::ZERO), at(Chart::Portal, 1.0, Vec3::Z * -5.0));
    scene.mouth(large, 0.0, Some((1, large)));
    middle.mouth(small, 0.0, Some((2, small)));
    let mut request = scene.request(Vec3::Z * 9.0, Projection::Orthogonal, 6.0, UVec2::splat(60));
    add_child(&mut request, middle);
    add_child(&mut request, TestScene::default());
    request.settings.samples = 3;
    for (index, pixel) in render_view(&request, View::Beauty).into_iter().enumerate() {
        let radius = ((index % 60) as f32 - 29.5).hypot((index / 60) as f32 - 29.5) / 10.0;
        let sky = |radius: f32| [2.0, 1.0, 0.2][(radius as usize).min(2)];
        assert!((sky(radius + 0.08) - 1e-6..=sky(radius - 0.08) + 1e-6).contains(&pixel[0]), "{pixel:?} at {radius}");
    }
}

fn flat(chart: Chart, size: Vec2, transform: Affine3A) -> Mouth {
    Mouth::flat(&Placement::new(transform).unwrap(), size, chart).unwrap()
}

#[test]
fn a_flat_mouth_shows_what_the_reference_does() {
    let (mut random, mut comparison) = (SceneRandom::new(5), Comparison::default());
    for chart in [Chart::Rectangle, Chart::Ellipse].repeat(3) {
        // From the front, from afar, at a slant, very near, and from behind.
        for eye in [
            Vec3::Z * 5.0,
            Vec3::new(3.0, 4.0, 60.0),
            Vec3::new(5.0, 1.0, 1.5),
            Vec3::Z * 0.01,
            Vec3::new(1.0, 1.0, -5.0),
        ] {
            let (mut scene, mut beyond) = (random.landscape(0), random.landscape(1));
            let here = flat(chart, Vec2::new(2.0, 3.0), Affine3A::from_rotation_z(random.between(0.0, 3.0)));
            let there = flat(chart, Vec2::new(2.0, random.between(2.0, 4.0)), random.similarity(3.0));
            scene.mouth(here, 0.0, Some((1, there)));
            beyond.mouth(there, 0.0, Some((0, here)));
            if random.between(0.0, 1.0) < 0.5 {
                scene.add_field(random.field_of(MetricModel::Attract, 4.0), Affine3A::from_translation(Vec3::ONE));
            }
            let mut request = scene.request(eye, Projection::Perspective, 1.0, SIZE);
            add_child(&mut request, beyond);
            look(&mut request, -eye.normalize());
            comparison.compare(&format!("{chart:?} from {eye}"), &request, 37);
        }
    }
    assert!(comparison.crossed > 1000, "{}", comparison.crossed);
    comparison.require(0.99, 0.001);
}
