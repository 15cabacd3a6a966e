//! What interpolation between rays tends to lose, in pixels as fine as a real film's, where the widest bundles form.

use geodesic_film::{Shot, SimdLevel};
use geodesic_scene::field::{FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{Cull, Projection, Status};
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};

use crate::dice::Dice;
use crate::judge::{Verdict, ray_of};
use crate::set::{Set, ball, sheet};

const SIZE: UVec2 = UVec2::new(160, 96);
/// In radians. A film of 720 rows and 60° has 0.0016.
const PIXEL: f32 = 0.001;

/// A point in view, were rays straight.
fn in_view(dice: &mut Dice, distance: f32) -> Vec3 {
    (dice.vector(-0.5, 0.5) * SIZE.as_vec2().extend(0.0) * PIXEL - Vec3::Z) * distance
}

/// A scene that `fill` makes, with a hole to one side of the view in three of four.
fn shot(seed: u8, fill: fn(&mut Dice, &mut Set)) -> Shot {
    let (mut dice, mut set, levels) = (Dice::new(seed), Set::default(), SimdLevel::available());
    fill(&mut dice, &mut set);
    if !seed.is_multiple_of(4) {
        let mass = dice.between(0.02, 0.2);
        let hole = FieldSettings { model: MetricModel::BlackHole, mass, r_outer: 300.0, ..Default::default() };
        set.bend(hole, Affine3A::from_translation(Vec3::new(dice.between(6.0, 20.0), 2.0, -30.0)));
    }
    let mut shot = set.shot(Vec3::ZERO, Projection::Perspective, SIZE.y as f32 * PIXEL, SIZE);
    shot.settings.simd = levels[usize::from(seed) % levels.len()];
    shot
}

fn judge(within_tolerance: f64, fill: fn(&mut Dice, &mut Set)) {
    let mut verdict = Verdict::default();
    (0..6).for_each(|seed| drop(verdict.judge(&format!("seed {seed}"), &shot(seed, fill), 3)));
    verdict.require(within_tolerance, 1e-4);
}

/// For things of a pixel or so, whose every pixel is next to an outline. Of those that hit one, most must on the film.
fn count_hits(fill: fn(&mut Dice, &mut Set)) {
    let (mut expected, mut found) = (0, 0);
    for shot in (0..6).map(|seed| shot(seed, fill)) {
        let pixels = crate::set::render(&shot, 2);
        for index in (0..pixels.len()).step_by(3) {
            let ray = ray_of(&shot, index);
            expected += usize::from(ray.status == Status::Hit);
            found += usize::from(ray.status == Status::Hit && crate::judge::distance(&ray, pixels[index]) <= 0.002);
        }
    }
    assert!(expected > 100 && found as f64 >= 0.95 * expected as f64, "{found} of {expected}");
}

#[test]
fn poles_thinner_than_a_pixel_are_found() {
    count_hits(|dice, set| {
        let pole = ball(6);
        for _ in 0..20 {
            let distance = dice.between(5.0, 250.0);
            let scale = Vec3::new(0.4, 40.0, 0.4) * PIXEL * distance;
            let turn = Quat::from_rotation_z(dice.between(0.0, 3.2));
            set.place(
                &pole,
                Affine3A::from_scale_rotation_translation(scale, turn, in_view(dice, distance)),
                Cull::Back,
            );
        }
    });
}

#[test]
fn far_objects_of_a_pixel_or_two_are_found() {
    count_hits(|dice, set| {
        let balls = [ball(4), ball(40)];
        for index in 0..200 {
            let distance = dice.between(50.0, 3000.0);
            let scale = Affine3A::from_scale(Vec3::splat(dice.between(0.5, 1.5) * PIXEL * distance));
            set.place(&balls[index % 2], Affine3A::from_translation(in_view(dice, distance)) * scale, Cull::Back);
        }
    });
}

#[test]
fn fields_of_any_size_between_the_samples_bend_their_pixels() {
    judge(0.997, |dice, set| {
        for _ in 0..3 {
            let distance = dice.between(20.0, 200.0);
            let radius = dice.one_of(&[1.5, 5.0, 20.0, 55.0]) * PIXEL * distance;
            set.bend(dice.field(radius), Affine3A::from_translation(in_view(dice, distance)));
        }
    });
}

#[test]
fn rays_that_graze_the_rims_of_overlapping_fields_bend_as_they_should() {
    judge(0.995, |dice, set| {
        for _ in 0..3 {
            let (distance, turn) = (dice.between(28.0, 34.0), Quat::from_scaled_axis(dice.vector(-2.0, 2.0)));
            let radius = dice.between(60.0, 300.0) * PIXEL * distance;
            let scale = if dice.one_of(&[false, true]) { Vec3::ONE } else { dice.vector(0.8, 1.2) };
            let center = in_view(dice, distance) + Vec2::from_angle(dice.between(0.0, 6.3)).extend(0.0) * 0.9 * radius;
            let settings = FieldSettings { shape: ShapeType::Sphere, ..dice.field(radius) };
            set.bend(settings, Affine3A::from_scale_rotation_translation(scale, turn, center));
        }
    });
}

#[test]
fn rays_that_graze_rolling_ground_land_where_they_should() {
    judge(0.99, |dice, set| {
        let (phase, height) = (dice.between(0.0, 6.0), dice.between(0.0, 0.4));
        let ground = sheet(100, |x, z| {
            let (x, z) = (x as f32 - 50.0, z as f32 * -3.0);
            Vec3::new(x, height * (0.3 * x + phase).sin() * (0.1 * z).cos() - 2.0, z)
        });
        set.place(&ground, Affine3A::IDENTITY, Cull::Disabled);
    });
}
