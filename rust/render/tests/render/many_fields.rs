//! Swarms of small fields, which rays leave their bundles for, and clouds of large ones, which a grid stands in for.

use geodesic_film::{Film, Pixel, Shot, View};
use geodesic_pool::Pool;
use geodesic_scene::field::{CurveType, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{Chart, DiscSettings, Projection, Status};
use glam::{Affine3A, UVec2, Vec3};

use crate::dice::{Dice, hole};
use crate::judge::Verdict;
use crate::set::{Set, render, render_view};

/// Fields a few pixels wide, among the things of a landscape.
fn swarm(seed: u8, add_more: impl FnOnce(&mut Dice, &mut Set)) -> Shot {
    let mut dice = Dice::new(seed);
    let mut set = dice.landscape(0);
    for _ in 0..300 {
        let radius = dice.between(0.1, 0.4);
        set.bend(dice.any_field(radius), dice.distortion(8.0));
    }
    add_more(&mut dice, &mut set);
    let (projection, window) = dice.one_of(&[(Projection::Perspective, 0.6), (Projection::Orthogonal, 18.0)]);
    set.shot(Vec3::Z * 30.0, projection, window, UVec2::new(200, 150))
}

/// Weak fields, dozens deep. `strength` is that of a rod among them.
fn cloud(seed: u8, strength: f32) -> Shot {
    let mut dice = Dice::new(seed);
    let mut set = dice.landscape(0);
    for _ in 0..100 {
        let radius = dice.between(9.0, 14.0);
        let plain = FieldSettings { r_outer: radius, amp: dice.between(-0.002, 0.004), ..FieldSettings::default() };
        let field = match seed % 3 {
            0 => FieldSettings { curve: CurveType::Power, coefficients: [2.0; 3], ..plain },
            1 => hole(dice.between(0.0, 0.002), 0.0, 4.0 * radius),
            _ => FieldSettings { amp: plain.amp / 4.0, mass: 0.001, ..dice.field(radius) },
        };
        set.bend(field, dice.distortion(9.0));
    }
    let lens = FieldSettings { model: MetricModel::Rod, amp: strength, r_outer: 9.0, ..FieldSettings::default() };
    set.bend(FieldSettings { shape: ShapeType::Box, ..lens }, Affine3A::IDENTITY);
    set.shot(Vec3::new(0.0, 1.0, 14.0), Projection::Perspective, 0.1, UVec2::new(48, 32))
}

fn render_with(film: &mut Film, shot: &Shot, threads: usize) -> Vec<Pixel> {
    let mut pixels = vec![[f32::NAN; 4]; shot.settings.pixel_count()];
    film.render(&Pool::new(threads).unwrap(), shot, &mut pixels).unwrap();
    pixels
}

#[test]
fn small_fields_bend_their_few_pixels() {
    let mut verdict = Verdict::default();
    for seed in 0..4 {
        verdict.judge(&format!("seed {seed}"), &swarm(seed, |_, _| {}), 31);
    }
    verdict.require(0.97, 0.001);
}

#[test]
fn small_fields_do_so_inside_a_large_one_and_beyond_a_wormhole() {
    let mut verdict = Verdict::default();
    for seed in 0..3 {
        let shot = swarm(seed, |dice, set| match seed % 3 {
            0 => set.bend(hole(0.1, 0.0, 40.0), dice.similarity(3.0)),
            1 => set.hole_with_disc(hole(0.3, 0.8, 12.0), DiscSettings::default(), dice.similarity(3.0)),
            _ => set.pair([Vec3::Z * 20.0, Vec3::X * 4.0].map(|center| dice.mouth(Chart::Ellis, center)), 5.0),
        });
        verdict.judge(&format!("seed {seed}"), &shot, 67);
    }
    verdict.require(0.94, 0.001);
}

#[test]
fn a_swarms_picture_depends_on_neither_the_threads_nor_the_frame_before() {
    let mut film = Film::default();
    for seed in 0..2 {
        let shot = swarm(seed, |dice, set| set.bend(dice.any_field(9.0), Affine3A::IDENTITY));
        assert!(render_with(&mut film, &shot, 5) == render(&shot, 1), "seed {seed}");
    }
}

#[test]
fn a_cloud_is_within_tolerance_with_the_grid_and_without() {
    let mut verdict = Verdict::default();
    for seed in 0..3 {
        let mut shot = cloud(seed, 0.02);
        let (with, lengths) = (verdict.judge(&format!("seed {seed}"), &shot, 127), render_view(&shot, View::Length));
        shot.settings.allows_grid = false;
        let without = render(&shot, 2);
        let is_moved = |&((a, b), length): &((&Pixel, &Pixel), Pixel)| {
            let unit = if a[3] == Status::Hit as u8 as f32 { length[0] } else { 1.0 };
            a[3] != b[3] || Vec3::from_slice(a).distance(Vec3::from_slice(b)) > shot.settings.tolerance * unit
        };
        let moved = with.iter().zip(&without).zip(lengths).filter(is_moved).count();
        assert!(with != without, "seed {seed} made no grid");
        assert!(moved < with.len() / 50, "seed {seed}: {moved}");
    }
    verdict.require(0.9, 0.0);
}

#[test]
fn the_grids_picture_depends_on_neither_the_threads_nor_the_frames_before() {
    // These get a uniform grid, a direct sum, and a mixture.
    for seed in 0..3 {
        let (mut film, first) = (Film::default(), cloud(seed, 0.02));
        let mut moved = first.clone();
        moved.camera.eye = Vec3::new(3.0, 2.0, 5.0);
        let mut loose = first.clone();
        loose.settings.tolerance = 0.01;
        let shots = [&moved, &first, &cloud(seed, 0.04), &cloud(seed + 3, 0.02), &loose, &first];
        let pictures = shots.map(|shot| render_with(&mut film, shot, 5));
        for (index, (shot, picture)) in shots.iter().zip(&pictures).enumerate() {
            assert!(*picture == render(shot, 1), "seed {seed}, frame {index}");
        }
        assert!(pictures[1] != pictures[2]);
    }
}

#[test]
fn the_surfaces_of_a_thousand_fields_do_not_exhaust_a_ray() {
    let mut set = Set::default();
    for index in 0..1000 {
        let field = FieldSettings { r_outer: 30.0, amp: 1e-7, curve: CurveType::Polynomial, ..Default::default() };
        set.bend(field, Affine3A::from_translation(Vec3::new(0.2, 0.0, -0.1 * index as f32)));
    }
    let mut shot = set.shot(Vec3::Z * 40.0, Projection::Orthogonal, 0.01, UVec2::ONE);
    for allows_grid in [true, false] {
        shot.settings.allows_grid = allows_grid;
        assert_eq!(render(&shot, 1)[0][3], Status::Escaped as u8 as f32, "with allows_grid {allows_grid}");
    }
}

#[test]
fn ten_times_the_weak_fields_take_few_more_steps_and_stay_within_tolerance() {
    let shot_of = |count| {
        let (mut dice, mut set) = (Dice::new(1), Set::default());
        for _ in 0..count {
            let field = FieldSettings { amp: dice.between(-0.001, 0.002), ..FieldSettings::default() };
            set.bend(field, dice.distortion(6.0));
        }
        // These keep their own laws, in the middle of the grid.
        set.bend(hole(0.02, 0.0, 4.0), Affine3A::from_translation(Vec3::X * 2.0));
        set.pair([Vec3::NEG_X * 2.0, Vec3::Y * 40.0].map(|center| dice.mouth(Chart::Portal, center)), 0.0);
        set.shot(Vec3::Z * 18.0, Projection::Perspective, 0.6, UVec2::new(48, 32))
    };
    let (few, many, mut verdict) = (shot_of(40), shot_of(400), Verdict::default());
    let steps = |shot| render_view(shot, View::Steps).iter().map(|pixel| pixel[0]).sum::<f32>();
    assert!(steps(&many) < 2.0 * steps(&few), "{} against {}", steps(&many), steps(&few));
    verdict.judge("40 fields", &few, 13);
    verdict.judge("400 fields", &many, 101);
    verdict.require(0.97, 0.0);
    assert!(verdict.crossed > 0);
}

/// Fields that are too strong for a uniform grid.
fn strong_cloud(count: usize, window: f32, mut field: impl FnMut(&mut Dice) -> FieldSettings) -> Shot {
    let (mut dice, mut set) = (Dice::new(2), Set::default());
    for _ in 0..count {
        set.bend(field(&mut dice), dice.distortion(10.0));
    }
    set.shot(Vec3::Z * 25.0, Projection::Perspective, window, UVec2::new(48, 32))
}

fn mean_steps(shot: &Shot) -> f32 {
    render_view(shot, View::Steps).iter().map(|pixel| pixel[0]).sum::<f32>() / shot.settings.pixel_count() as f32
}

#[test]
fn steps_do_not_end_at_the_surfaces_of_strong_fields_and_stay_within_tolerance() {
    let mut verdict = Verdict::default();
    let mixed = |dice: &mut Dice| {
        let model = dice.one_of(&[MetricModel::Repel, MetricModel::Attract, MetricModel::Rod]);
        let (edge_fade, coefficients) = (dice.one_of(&[0.0, 0.3, 0.6]), [dice.between(0.5, 2.0), 0.0, 0.0]);
        FieldSettings { model, edge_fade, coefficients, amp: 0.04, flags: 0, ..dice.field(5.0) }
    };
    // In the narrow window, rays go in bundles.
    for window in [0.6, 0.02] {
        verdict.judge("default fields", &strong_cloud(150, window, |_| FieldSettings::default()), 29);
        verdict.judge("mixed fields", &strong_cloud(100, window, mixed), 29);
    }
    verdict.require(0.95, 0.005);

    let [few, many] = [100, 1000].map(|count| mean_steps(&strong_cloud(count, 0.3, |_| FieldSettings::default())));
    assert!(many < 2.0 * few, "{many} against {few}");
}

#[test]
fn each_of_many_black_holes_with_no_boundary_bends_and_absorbs() {
    let mut verdict = Verdict::default();
    // The light holes fall between the samples of bundles, and their shadows between pixels.
    for (mass, window, least_absorbed) in [(0.02, 0.5, 5), (1e-5, 0.02, 0)] {
        let (mut dice, mut set) = (Dice::new(3), Set::default());
        for _ in 0..40 {
            set.bend(hole(mass, 0.0, f32::INFINITY), dice.distortion(10.0 * window));
        }
        let mut shot = set.shot(Vec3::Z * 25.0, Projection::Perspective, window, UVec2::new(96, 64));
        let summed = verdict.judge(&format!("mass {mass}"), &shot, 23);
        shot.settings.allows_grid = false;
        let exact = render(&shot, 2);
        let absorbed = |pixels: &[Pixel]| pixels.iter().filter(|it| it[3] == Status::Absorbed as u8 as f32).count();
        let counts = [absorbed(&summed), absorbed(&exact)];
        assert!(
            summed != exact && counts[1] >= least_absorbed && counts[0].abs_diff(counts[1]) <= 2,
            "mass {mass}: {counts:?}"
        );
    }
    verdict.require(0.95, 0.002);
}

#[test]
fn the_gap_between_two_clusters_and_a_flat_field_do_not_exhaust_a_ray() {
    for (amp, gap, flatness) in [(0.1, 3e4, 1.0), (1e-4, 3e4, 1.0), (0.01, 20.0, 1e-4)] {
        let (mut dice, mut set) = (Dice::new(4), Set::default());
        let field = FieldSettings { amp, ..FieldSettings::default() };
        for index in 0..80 {
            let side = if index % 2 == 0 { Vec3::X * 8.0 } else { Vec3::new(-8.0, 0.0, -gap) };
            set.bend(field.clone(), Affine3A::from_translation(side + dice.vector(-1.0, 1.0)));
        }
        set.bend(
            field,
            Affine3A::from_translation(Vec3::X * 8.0) * Affine3A::from_scale(Vec3::new(1.0, flatness, 1.0)),
        );
        let mut shot = set.shot(Vec3::Z * 20.0, Projection::Orthogonal, 0.01, UVec2::ONE);
        shot.camera.far = 1e5;
        assert_eq!(render(&shot, 1)[0][3], Status::Escaped as u8 as f32, "amp {amp}, gap {gap}");
    }
}
