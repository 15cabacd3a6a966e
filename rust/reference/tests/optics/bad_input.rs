//! Rays with nowhere to go end soon, and at finite places.

use geodesic_optics::{Chart, FieldSettings, MetricModel, RayStatus, ShapeType};
use geodesic_reference::{Query, Trace, trace};
use geodesic_testkit::{SceneRandom, TestScene, alone, at, hole, mouth};
use glam::{Affine3A, DVec3, Vec3};

use crate::local_rays::assert_near;

fn through(field: FieldSettings, origin: DVec3, direction: DVec3) -> Trace {
    trace(&alone(field, Affine3A::IDENTITY), &Query::new(origin, direction))
}

fn is_finite(ray: &Trace) -> bool {
    ray.position.is_finite() && ray.direction.is_normalized() && (ray.length + ray.redshift).is_finite()
}

#[track_caller]
fn assert_ends(ray: &Trace, status: RayStatus, most_steps: usize) {
    assert_eq!(ray.status, status);
    assert!(is_finite(ray) && ray.path.len() <= most_steps + 1, "{} steps to {}", ray.path.len() - 1, ray.position);
}

#[test]
fn a_ray_does_not_start_in_an_ergosphere_or_behind_a_horizon() {
    for direction in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::Z] {
        assert_ends(&through(hole(1.0, 0.9, 20.0), DVec3::X * 0.6, direction), RayStatus::Exhausted, 0);
        for (spin, r) in [(0.9, 0.2), (0.9, 0.0), (0.0, 0.49), (0.0, 0.0)] {
            assert_ends(&through(hole(1.0, spin, 20.0), DVec3::X * r, direction), RayStatus::Absorbed, 0);
        }
    }
    assert_eq!(through(hole(1.0, 0.9, 20.0), DVec3::Y * 0.6, DVec3::Y).status, RayStatus::Escaped);
}

#[test]
fn a_spin_beyond_the_limit_acts_as_the_limit() {
    let past = |spin| through(hole(1.0, spin, 20.0), DVec3::new(-30.0, 0.5, 3.0), DVec3::X);
    assert_eq!(past(1.0).status, RayStatus::Escaped);
    assert_near(past(1.0).direction, past(0.998).direction, 0.0);
}

#[test]
fn a_ray_is_given_up_at_an_eaton_lenss_centre_and_where_the_index_fails() {
    let lens = |model| FieldSettings { model, shape: ShapeType::Box, amp: 2.0, ..FieldSettings::default() };
    assert_ends(&through(lens(MetricModel::Eaton), DVec3::X * -9.0, DVec3::X), RayStatus::Exhausted, 100);
    assert_ends(&through(lens(MetricModel::Eaton), DVec3::ZERO, DVec3::X), RayStatus::Exhausted, 0);
    assert_ends(&through(lens(MetricModel::Luneburg), DVec3::splat(9.0), -DVec3::ONE), RayStatus::Exhausted, 2);
    assert_ends(&through(lens(MetricModel::Luneburg), DVec3::ZERO, DVec3::ONE), RayStatus::Exhausted, 500);
    assert_ends(&through(lens(MetricModel::Mirage), DVec3::Y * 4.0, -DVec3::Y), RayStatus::Exhausted, 500);
    assert_ends(&through(lens(MetricModel::Mirage), DVec3::Y * -4.0, DVec3::Y), RayStatus::Exhausted, 2);
}

#[test]
fn a_ray_on_a_closed_orbit_is_exhausted() {
    // Every great circle of a fish-eye's rim is a ray, and this one stays inside the box.
    let wide = FieldSettings { model: MetricModel::FishEye, shape: ShapeType::Box, ..FieldSettings::default() };
    let ray = through(wide, DVec3::new(1.0, -1.0, 0.0).normalize() * 5.0, DVec3::new(1.0, 1.0, -2.0));
    assert_ends(&ray, RayStatus::Exhausted, 50_000);
    assert!((ray.position.length() - 5.0).abs() < 1e-4 && ray.length > 100.0);
}

#[test]
fn extreme_settings_give_finite_endings() {
    let (mut random, extremes) = (SceneRandom::new(1), [0.0, 1e-6, 1.0, 1e9]);
    for case in 0..250 {
        let outer = random.one_of(&extremes[1..]);
        let field = FieldSettings {
            amp: random.one_of(&extremes) * random.one_of(&[1.0, -1.0]),
            mass: random.one_of(&extremes),
            coefficients: [random.one_of(&extremes) * random.one_of(&[1.0, -1.0]); 3],
            ..random.any_field(outer)
        };
        let scale = Affine3A::from_scale(Vec3::splat(random.one_of(&[1e-8, 1.0, 1.0, 1e8])));
        let mut world = TestScene::default();
        world.add_field(field.clone(), scale);
        if case % 4 == 0 {
            let chart = random.one_of(&[Chart::Ellis, Chart::Portal]);
            let mouths = [scale, at(5.0, 0.0, 0.0)].map(|node| mouth(chart, random.one_of(&extremes[1..]) / 2.0, node));
            world.pair(mouths, random.one_of(&extremes[1..]));
        }
        let origin = random.direction() * random.one_of(&[0.0, 0.4, 18.0]);
        let ray = trace(&world.finish(), &Query::new(origin, random.point(0.2) - origin));
        assert!(is_finite(&ray), "case {case}, from {origin} to {} in {field:?}", ray.position);
    }
}
