//! The long steps that rays take round a lone hole.

use geodesic_film::{Shot, SimdLevel, View};
use geodesic_scene::field::{FieldSettings, MetricModel};
use geodesic_scene::{Cull, Projection, Status};
use glam::{Affine3A, UVec2, Vec3};

use crate::dice::Dice;
use crate::judge::{Verdict, distance, ray_of};
use crate::set::{Set, ball, look, render, render_view};

/// Odd, so that the middle ray goes straight at the hole or straight away.
const SIZE: UVec2 = UVec2::new(97, 65);

/// From `masses` away, of a hole of any size and reach, which `fill` may put things round. They are placed in masses.
fn shot(dice: &mut Dice, masses: f32, fill: impl Fn(&mut Dice, &mut Set, Affine3A)) -> Shot {
    let (mass, scale, mut set) = (dice.one_of(&[0.01, 1.0, 30.0]), dice.one_of(&[1.0, 0.3]), Set::default());
    let r_outer = mass * masses * dice.one_of(&[0.5, 1.5, 8.0]);
    let hole = FieldSettings { model: MetricModel::BlackHole, mass, r_outer, ..Default::default() };
    set.bend(hole, Affine3A::from_scale(Vec3::splat(scale)));
    fill(dice, &mut set, Affine3A::from_scale(Vec3::splat(mass * scale)));
    let eye = Vec3::Z * masses * mass * scale;
    let mut shot = set.shot(eye, Projection::Perspective, (24.0 / masses).clamp(0.1, 1.5), SIZE);
    (shot.camera.near, shot.camera.far) = (0.0, 100.0 * eye.z);
    shot.settings.simd = dice.one_of(&SimdLevel::available());
    shot
}

fn add_a_ball(dice: &mut Dice, set: &mut Set, in_masses: Affine3A) {
    let place = Affine3A::from_translation(dice.vector(-9.0, 9.0) - Vec3::Z * dice.between(0.0, 20.0));
    set.place(&ball(12), in_masses * place * Affine3A::from_scale(Vec3::splat(2.0)), Cull::Disabled);
}

#[test]
fn rays_keep_to_a_tight_tolerance_from_any_distance_to_the_hole_and_away_from_it() {
    let (mut dice, mut verdict) = (Dice::new(1), Verdict::default());
    for (trial, masses) in [2.5, 6.0, 20.0, 100.0, 3000.0].into_iter().cycle().take(15).enumerate() {
        let mut shot = shot(&mut dice, masses, |_, _, _| {});
        shot.settings.tolerance = 2e-4;
        if trial % 3 == 2 {
            look(&mut shot, Vec3::Z);
        }
        verdict.judge(&format!("trial {trial}"), &shot, 16);
    }
    verdict.require(0.998, 0.0);
}

#[test]
fn rays_pass_over_neither_a_ball_nor_other_fields() {
    let (mut dice, mut verdict) = (Dice::new(2), Verdict::default());
    for trial in 0..12 {
        let shot = shot(&mut dice, 60.0, |dice, set, in_masses| {
            add_a_ball(dice, set, in_masses);
            let ((count, radius), depth) = (dice.one_of(&[(1, 1.0), (1, 8.0), (20, 0.6)]), dice.one_of(&[-25.0, 25.0]));
            for _ in 0..count {
                let place = Affine3A::from_translation(dice.vector(-6.0, 6.0) + Vec3::Z * depth);
                let model = dice.one_of(&[MetricModel::Luneburg, MetricModel::FishEye]);
                set.bend(FieldSettings { model, r_outer: radius, ..Default::default() }, in_masses * place);
            }
        });
        verdict.judge(&format!("trial {trial}"), &shot, 11);
    }
    verdict.require(0.99, 0.0);
}

#[test]
fn rays_that_coast_out_of_a_compact_hole_still_meet_the_fields_beyond_it() {
    let (mut set, mut verdict) = (Set::default(), Verdict::default());
    let hole = |mass, r_outer| FieldSettings { model: MetricModel::BlackHole, mass, r_outer, ..Default::default() };
    set.bend(hole(0.08, 3.0), Affine3A::IDENTITY);
    set.bend(
        FieldSettings { r_outer: 2.5, ..Default::default() },
        Affine3A::from_translation(Vec3::new(0.0, 2.0, 3.0)),
    );
    set.bend(hole(0.7, 40.0), Affine3A::from_translation(Vec3::new(-8.0, 8.0, -150.0)));
    verdict.judge("three fields", &set.shot(Vec3::Z * 30.0, Projection::Perspective, 0.12, SIZE * 2), 13);
    verdict.require(0.99, 0.0);
}

#[test]
fn the_length_of_a_path_round_the_hole_is_the_references() {
    let (mut dice, mut hits) = (Dice::new(3), 0);
    for trial in 0..6 {
        let mut shot = shot(&mut dice, 30.0, add_a_ball);
        shot.settings.tolerance = 1e-4;
        let (pixels, lengths) = (render(&shot, 2), render_view(&shot, View::Length));
        for index in (0..pixels.len()).filter(|&index| pixels[index][3] == Status::Hit as u8 as f32) {
            let (ray, length) = (ray_of(&shot, index), f64::from(lengths[index][0]));
            // A ray that grazes the ball may be further out along its path.
            let allowed = (5e-5 + distance(&ray, pixels[index])) * ray.length;
            assert!(
                (length - ray.length).abs() <= allowed,
                "trial {trial}, pixel {index}: {length}, not {}",
                ray.length
            );
            hits += 1;
        }
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn rays_cross_empty_space_in_a_few_steps() {
    let steps = render_view(&shot(&mut Dice::new(4), 60.0, |_, _, _| {}), View::Steps);
    let mean = steps.iter().map(|pixel| pixel[0]).sum::<f32>() / steps.len() as f32;
    assert!(mean < 12.0, "{mean}");
}
