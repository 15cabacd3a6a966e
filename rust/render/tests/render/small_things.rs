//! What interpolation between rays tends to lose, in pixels as fine as a real film's, where the widest bundles form.

use geodesic_material::Cull;
use geodesic_optics::{FieldSettings, MetricModel, RayStatus, ShapeType};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_simd::SimdLevel;
use geodesic_testkit::{SceneRandom, TestScene, ball, quad_grid};
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};

use crate::comparison::{Comparison, ray_of};
use crate::requests::IntoRequest;

const SIZE: UVec2 = UVec2::new(160, 96);
/// In radians. A film of 720 rows and 60° has 0.0016.
const PIXEL: f32 = 0.001;

/// A point in view, were rays straight.
fn in_view(random: &mut SceneRandom, distance: f32) -> Vec3 {
    (random.vector(-0.5, 0.5) * SIZE.as_vec2().extend(0.0) * PIXEL - Vec3::Z) * distance
}

/// A scene that `fill` makes, with a hole to one side of the view in three of four.
fn request(seed: u8, fill: fn(&mut SceneRandom, &mut TestScene)) -> RenderRequest {
    let (mut random, mut scene, levels) = (SceneRandom::new(seed), TestScene::default(), SimdLevel::available());
    fill(&mut random, &mut scene);
    if !seed.is_multiple_of(4) {
        let mass = random.between(0.02, 0.2);
        let hole = FieldSettings { model: MetricModel::BlackHole, mass, r_outer: 300.0, ..Default::default() };
        scene.add_field(hole, Affine3A::from_translation(Vec3::new(random.between(6.0, 20.0), 2.0, -30.0)));
    }
    let mut request = scene.request(Vec3::ZERO, Projection::Perspective, SIZE.y as f32 * PIXEL, SIZE);
    request.settings.simd = levels[usize::from(seed) % levels.len()];
    request
}

fn compare(within_tolerance: f64, fill: fn(&mut SceneRandom, &mut TestScene)) {
    let mut comparison = Comparison::default();
    (0..6).for_each(|seed| drop(comparison.compare(&format!("seed {seed}"), &request(seed, fill), 3)));
    comparison.require(within_tolerance, 1e-4);
}

/// For things of a pixel or so, whose every pixel is next to an outline. Of those that hit one, most must on the film.
fn count_hits(fill: fn(&mut SceneRandom, &mut TestScene)) {
    let (mut expected, mut found) = (0, 0);
    for request in (0..6).map(|seed| request(seed, fill)) {
        let pixels = crate::requests::render(&request, 2);
        for index in (0..pixels.len()).step_by(3) {
            let ray = ray_of(&request, index);
            expected += usize::from(ray.status == RayStatus::Hit);
            found +=
                usize::from(ray.status == RayStatus::Hit && crate::comparison::distance(&ray, pixels[index]) <= 0.002);
        }
    }
    assert!(expected > 100 && found as f64 >= 0.95 * expected as f64, "{found} of {expected}");
}

#[test]
fn poles_thinner_than_a_pixel_are_found() {
    count_hits(|random, scene| {
        let pole = ball(6);
        for _ in 0..20 {
            let distance = random.between(5.0, 250.0);
            let scale = Vec3::new(0.4, 40.0, 0.4) * PIXEL * distance;
            let turn = Quat::from_rotation_z(random.between(0.0, 3.2));
            scene.add_grey_mesh(
                &pole,
                Affine3A::from_scale_rotation_translation(scale, turn, in_view(random, distance)),
                Cull::Back,
            );
        }
    });
}

#[test]
fn far_objects_of_a_pixel_or_two_are_found() {
    count_hits(|random, scene| {
        let balls = [ball(4), ball(40)];
        for index in 0..200 {
            let distance = random.between(50.0, 3000.0);
            let scale = Affine3A::from_scale(Vec3::splat(random.between(0.5, 1.5) * PIXEL * distance));
            scene.add_grey_mesh(
                &balls[index % 2],
                Affine3A::from_translation(in_view(random, distance)) * scale,
                Cull::Back,
            );
        }
    });
}

#[test]
fn fields_of_any_size_between_the_samples_bend_their_pixels() {
    compare(0.997, |random, scene| {
        for _ in 0..3 {
            let distance = random.between(20.0, 200.0);
            let radius = random.one_of(&[1.5, 5.0, 20.0, 55.0]) * PIXEL * distance;
            scene.add_field(random.field(radius), Affine3A::from_translation(in_view(random, distance)));
        }
    });
}

#[test]
fn rays_that_graze_the_rims_of_overlapping_fields_bend_as_they_should() {
    compare(0.995, |random, scene| {
        for _ in 0..3 {
            let (distance, turn) = (random.between(28.0, 34.0), Quat::from_scaled_axis(random.vector(-2.0, 2.0)));
            let radius = random.between(60.0, 300.0) * PIXEL * distance;
            let scale = if random.one_of(&[false, true]) { Vec3::ONE } else { random.vector(0.8, 1.2) };
            let center =
                in_view(random, distance) + Vec2::from_angle(random.between(0.0, 6.3)).extend(0.0) * 0.9 * radius;
            let settings = FieldSettings { shape: ShapeType::Sphere, ..random.field(radius) };
            scene.add_field(settings, Affine3A::from_scale_rotation_translation(scale, turn, center));
        }
    });
}

#[test]
fn rays_that_graze_rolling_ground_land_where_they_should() {
    compare(0.99, |random, scene| {
        let (phase, height) = (random.between(0.0, 6.0), random.between(0.0, 0.4));
        let ground = quad_grid(100, |x, z| {
            let (x, z) = (x as f32 - 50.0, z as f32 * -3.0);
            Vec3::new(x, height * (0.3 * x + phase).sin() * (0.1 * z).cos() - 2.0, z)
        });
        scene.add_grey_mesh(&ground, Affine3A::IDENTITY, Cull::Disabled);
    });
}
