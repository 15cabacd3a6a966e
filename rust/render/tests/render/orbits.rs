//! The long steps that rays take round a lone hole.

use geodesic_material::Cull;
use geodesic_optics::{FieldSettings, MetricModel, RayStatus};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_simd::SimdLevel;
use geodesic_testkit::{SceneRandom, TestScene, ball};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::{Comparison, distance, ray_of};
use crate::requests::{IntoRequest, look, render, render_view};

/// Odd, so that the middle ray goes straight at the hole or straight away.
const SIZE: UVec2 = UVec2::new(97, 65);

/// From `masses` away, of a hole of any size and reach, which `fill` may put things round. They are placed in masses.
fn request(
    random: &mut SceneRandom,
    masses: f32,
    fill: impl Fn(&mut SceneRandom, &mut TestScene, Affine3A),
) -> RenderRequest {
    let (mass, scale, mut scene) =
        (random.one_of(&[0.01, 1.0, 30.0]), random.one_of(&[1.0, 0.3]), TestScene::default());
    let r_outer = mass * masses * random.one_of(&[0.5, 1.5, 8.0]);
    let hole = FieldSettings { model: MetricModel::BlackHole, mass, r_outer, ..Default::default() };
    scene.add_field(hole, Affine3A::from_scale(Vec3::splat(scale)));
    fill(random, &mut scene, Affine3A::from_scale(Vec3::splat(mass * scale)));
    let eye = Vec3::Z * masses * mass * scale;
    let mut request = scene.request(eye, Projection::Perspective, (24.0 / masses).clamp(0.1, 1.5), SIZE);
    (request.camera.near, request.camera.far) = (0.0, 100.0 * eye.z);
    request.settings.simd = random.one_of(&SimdLevel::available());
    request
}

fn add_a_ball(random: &mut SceneRandom, scene: &mut TestScene, in_masses: Affine3A) {
    let place = Affine3A::from_translation(random.vector(-9.0, 9.0) - Vec3::Z * random.between(0.0, 20.0));
    scene.add_grey_mesh(&ball(12), in_masses * place * Affine3A::from_scale(Vec3::splat(2.0)), Cull::Disabled);
}

#[test]
fn rays_keep_to_a_tight_tolerance_from_any_distance_to_the_hole_and_away_from_it() {
    let (mut random, mut comparison) = (SceneRandom::new(1), Comparison::default());
    for (trial, masses) in [2.5, 6.0, 20.0, 100.0, 3000.0].into_iter().cycle().take(15).enumerate() {
        let mut request = request(&mut random, masses, |_, _, _| {});
        request.settings.tolerance = 2e-4;
        if trial % 3 == 2 {
            look(&mut request, Vec3::Z);
        }
        comparison.compare(&format!("trial {trial}"), &request, 16);
    }
    comparison.require(0.998, 0.0);
}

#[test]
fn rays_pass_over_neither_a_ball_nor_other_fields() {
    let (mut random, mut comparison) = (SceneRandom::new(2), Comparison::default());
    for trial in 0..12 {
        let request = request(&mut random, 60.0, |random, scene, in_masses| {
            add_a_ball(random, scene, in_masses);
            let ((count, radius), depth) =
                (random.one_of(&[(1, 1.0), (1, 8.0), (20, 0.6)]), random.one_of(&[-25.0, 25.0]));
            for _ in 0..count {
                let place = Affine3A::from_translation(random.vector(-6.0, 6.0) + Vec3::Z * depth);
                let model = random.one_of(&[MetricModel::Luneburg, MetricModel::FishEye]);
                scene.add_field(FieldSettings { model, r_outer: radius, ..Default::default() }, in_masses * place);
            }
        });
        comparison.compare(&format!("trial {trial}"), &request, 11);
    }
    comparison.require(0.99, 0.0);
}

#[test]
fn rays_that_leave_a_compact_hole_by_orbit_steps_still_meet_the_fields_beyond_it() {
    let (mut scene, mut comparison) = (TestScene::default(), Comparison::default());
    let hole = |mass, r_outer| FieldSettings { model: MetricModel::BlackHole, mass, r_outer, ..Default::default() };
    scene.add_field(hole(0.08, 3.0), Affine3A::IDENTITY);
    scene.add_field(
        FieldSettings { r_outer: 2.5, ..Default::default() },
        Affine3A::from_translation(Vec3::new(0.0, 2.0, 3.0)),
    );
    scene.add_field(hole(0.7, 40.0), Affine3A::from_translation(Vec3::new(-8.0, 8.0, -150.0)));
    comparison.compare("three fields", &scene.request(Vec3::Z * 30.0, Projection::Perspective, 0.12, SIZE * 2), 13);
    comparison.require(0.99, 0.0);
}

#[test]
fn the_length_of_a_path_round_the_hole_is_the_references() {
    let (mut random, mut hits) = (SceneRandom::new(3), 0);
    for trial in 0..6 {
        let mut request = request(&mut random, 30.0, add_a_ball);
        request.settings.tolerance = 1e-4;
        let (pixels, lengths) = (render(&request, 2), render_view(&request, View::Length));
        for index in (0..pixels.len()).filter(|&index| pixels[index][3] == RayStatus::Hit as u8 as f32) {
            let (ray, length) = (ray_of(&request, index), f64::from(lengths[index][0]));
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
    let steps = render_view(&request(&mut SceneRandom::new(4), 60.0, |_, _, _| {}), View::Steps);
    let mean = steps.iter().map(|pixel| pixel[0]).sum::<f32>() / steps.len() as f32;
    assert!(mean < 12.0, "{mean}");
}
