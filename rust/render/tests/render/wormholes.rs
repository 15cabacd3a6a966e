//! Pictures of wormholes, and from inside them.

use geodesic_film::{Shot, View};
use geodesic_scene::{Chart, Mouth, Projection, Status};
use glam::{Affine3A, DVec3, UVec2, Vec3};

use crate::dice::{Dice, mouth};
use crate::judge::Verdict;
use crate::set::{Set, add_child, look, render, render_view};

const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];
const SIZE: UVec2 = UVec2::new(112, 80);

fn at(chart: Chart, throat: f32, center: Vec3) -> Mouth {
    mouth(chart, throat, Affine3A::from_translation(center))
}

/// Two landscapes, joined by a mouth at the origin of the first.
fn two_worlds(dice: &mut Dice, chart: Chart, eye: Vec3, projection: Projection, window: f32) -> Shot {
    let (mut set, mut beyond) = (dice.landscape(0), dice.landscape(1));
    let other = dice.one_of(&[chart, Chart::Ellis, Chart::Portal]);
    let (here, there) =
        (mouth(chart, 1.5, dice.distortion(0.0)), mouth(other, dice.between(0.3, 3.0), dice.distortion(3.0)));
    set.mouth(here, 8.0, Some((1, there)));
    beyond.mouth(there, 6.0, Some((0, here)));
    let mut shot = set.shot(eye, projection, window, SIZE);
    add_child(&mut shot, beyond);
    shot
}

#[test]
fn a_child_scene_is_seen_through_either_chart() {
    let (mut dice, mut verdict) = (Dice::new(1), Verdict::default());
    let views = [
        (14.0, Projection::Perspective, 0.5),
        (3.0, Projection::Perspective, 1.5),
        (14.0, Projection::Orthogonal, 6.0),
    ];
    for chart in CHARTS.repeat(2) {
        for (distance, projection, window) in views {
            let shot = two_worlds(&mut dice, chart, Vec3::Z * distance, projection, window);
            verdict.judge(&format!("{chart:?} {projection:?} at {distance}"), &shot, 89);
        }
    }
    assert!(verdict.crossed > 250);
    verdict.require(0.99, 0.001);
}

#[test]
fn an_eye_in_a_throat_sees_what_the_reference_does() {
    let (mut dice, mut verdict) = (Dice::new(2), Verdict::default());
    for (chart, depth) in CHARTS.into_iter().flat_map(|chart| [0.0, 0.3, 0.9].map(|depth| (chart, depth))) {
        for (projection, window) in [(Projection::Perspective, 2.5), (Projection::Orthogonal, 4.0)] {
            let eye = dice.direction().as_vec3() * depth;
            let mut shot = two_worlds(&mut dice, chart, eye, projection, window);
            shot.camera.divide = dice.one_of(&[None, Some(DVec3::X)]);
            look(&mut shot, dice.direction().as_vec3());
            verdict.judge(&format!("{chart:?} {projection:?} at {depth}"), &shot, 89);
        }
    }
    assert!(verdict.crossed > 250);
    verdict.require(0.99, 0.001);
}

#[test]
fn the_picture_does_not_jump_as_the_eye_passes_a_throat() {
    for (chart, toward) in CHARTS.into_iter().flat_map(|chart| [-Vec3::Z, Vec3::X, Vec3::Z].map(|to| (chart, to))) {
        let pictures = [1.0001, 1.0, 0.9999].map(|distance| {
            let (here, there, mut set, mut beyond) =
                (at(chart, 1.0, Vec3::ZERO), at(chart, 2.0, Vec3::X * 7.0), Set::default(), Set::default());
            set.mouth(here, 9.0, Some((1, there)));
            beyond.mouth(there, 18.0, Some((0, here)));
            let mut shot = set.shot(Vec3::Z * distance, Projection::Perspective, 1.5, SIZE);
            add_child(&mut shot, beyond);
            look(&mut shot, toward);
            [render(&shot, 2), render_view(&shot, View::Instance)].concat()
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
    let mut verdict = Verdict::default();
    for (chart, window) in CHARTS.into_iter().flat_map(|chart| [0.12, 0.5].map(|window| (chart, window))) {
        let (mut set, there) = (Set::default(), at(chart, 1.0, Vec3::ZERO));
        for index in 0..9 {
            let center = Vec3::new((index % 3) as f32 - 1.0, (index / 3) as f32 - 1.0, 0.0) * 2.05;
            set.mouth(at(chart, 1.0, center), 1.02, Some((1 + index % 2, there)));
        }
        let mut shot = set.shot(Vec3::Z * 60.0, Projection::Perspective, window, UVec2::splat(42));
        for _ in 0..2 {
            let mut beyond = Set::default();
            beyond.mouth(there, 1.02, None);
            add_child(&mut shot, beyond);
        }
        verdict.judge(&format!("{chart:?} in a window of {window}"), &shot, 1);
    }
    verdict.require(0.98, 0.0);
}

#[test]
fn mouths_of_very_different_sizes_and_places_keep_the_picture_sharp() {
    let (mut dice, mut verdict) = (Dice::new(3), Verdict::default());
    for chart in CHARTS {
        for (throat, distance) in [(0.02, 3.0), (60.0, 0.0), (1.0, 3000.0)] {
            let (mut set, mut beyond) = (Set::default(), Set::default());
            let (here, there) = (dice.mouth(chart, Vec3::ZERO), at(chart, throat, Vec3::X * distance));
            set.mouth(here, 10.0, Some((1, there)));
            beyond.mouth(there, 10.0 * throat, Some((0, here)));
            let mut shot = set.shot(Vec3::Z * 6.0, Projection::Perspective, 0.7, SIZE);
            add_child(&mut shot, beyond);
            verdict.judge(&format!("{chart:?} of {throat} at {distance}"), &shot, 89);
        }
        let mut set = Set::default();
        set.pair([dice.mouth(chart, Vec3::ZERO), dice.mouth(chart, Vec3::X * 500.0)], 10.0);
        verdict.judge(
            &format!("{chart:?} in one world"),
            &set.shot(Vec3::Z * 6.0, Projection::Perspective, 0.7, SIZE),
            89,
        );
    }
    verdict.require(0.98, 0.0);
}

#[test]
fn a_cycle_ends_at_the_crossing_limit_and_a_closed_mouth_at_once() {
    let mut verdict = Verdict::default();
    for chart in CHARTS {
        let (mut cycle, mut closed) = (Set::default(), Set::default());
        cycle.pair([-4.0, 4.0].map(|z| at(chart, 1.0, Vec3::Z * z)), 3.0);
        closed.mouth(at(chart, 1.0, Vec3::Z * -4.0), 3.0, None);
        for (name, set) in [("cycle", cycle), ("closed mouth", closed)] {
            let shot = set.shot(Vec3::ZERO, Projection::Perspective, 0.9, UVec2::splat(65));
            assert_eq!(render(&shot, 2)[65 * 65 / 2][3], Status::Exhausted as u8 as f32, "{chart:?} {name}");
            verdict.judge(&format!("{chart:?} {name}"), &shot, 11);
        }
    }
    verdict.require(0.95, 0.0);
}

#[test]
fn each_world_has_its_own_sky() {
    let (mut set, mut middle) = (Set::default(), Set::default());
    let (large, small) = (at(Chart::Portal, 2.0, Vec3::ZERO), at(Chart::Portal, 1.0, Vec3::Z * -5.0));
    set.mouth(large, 0.0, Some((1, large)));
    middle.mouth(small, 0.0, Some((2, small)));
    let mut shot = set.shot(Vec3::Z * 9.0, Projection::Orthogonal, 6.0, UVec2::splat(60));
    add_child(&mut shot, middle);
    add_child(&mut shot, Set::default());
    shot.settings.samples = 3;
    for (index, pixel) in render_view(&shot, View::Beauty).into_iter().enumerate() {
        let radius = ((index % 60) as f32 - 29.5).hypot((index / 60) as f32 - 29.5) / 10.0;
        let sky = |radius: f32| [2.0, 1.0, 0.2][(radius as usize).min(2)];
        assert!((sky(radius + 0.08) - 1e-6..=sky(radius - 0.08) + 1e-6).contains(&pixel[0]), "{pixel:?} at {radius}");
    }
}
