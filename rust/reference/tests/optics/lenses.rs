//! What each lens is known for, wherever it is and however it is turned.

use std::f64::consts::PI;

use geodesic_optics::{FieldSettings, MetricModel, RayStatus, ShapeType};
use geodesic_testkit::{SceneRandom, alone, index_grid};
use glam::{DVec3, UVec3};

use crate::local_rays::{assert_near, trace_in};

const RADIUS: f64 = 3.0;

fn lens(model: MetricModel) -> FieldSettings {
    FieldSettings { model, r_outer: RADIUS as f32, ..FieldSettings::default() }
}

/// A direction, and an offset across it that is between these shares of the radius.
fn checked_query(random: &mut SceneRandom, least: f32, most: f32) -> (DVec3, DVec3) {
    let direction = random.direction();
    (direction, random.direction().reject_from(direction).normalize() * RADIUS * f64::from(random.between(least, most)))
}

#[test]
fn a_luneburg_lens_brings_parallel_rays_to_its_far_rim() {
    let mut random = SceneRandom::new(1);
    for _ in 0..40 {
        let (node, (along, offset)) = (random.similarity(9.0), checked_query(&mut random, 0.0, 0.99));
        let ray = trace_in(&alone(lens(MetricModel::Luneburg), node), node, offset - along * 9.0, along, false);
        assert_near(ray.position, along * RADIUS, 1e-5);
        assert_near(ray.direction, along * (1.0 - offset.length_squared() / 9.0).sqrt() - offset / RADIUS, 1e-5);
    }
}

#[test]
fn a_fish_eye_brings_rays_from_its_rim_to_the_opposite_point() {
    let mut random = SceneRandom::new(2);
    for _ in 0..40 {
        let (node, (along, aside)) = (random.similarity(9.0), checked_query(&mut random, 0.0, 2.0));
        let ray = trace_in(&alone(lens(MetricModel::FishEye), node), node, -along * RADIUS, along + aside, false);
        assert_near(ray.position, along * RADIUS, 2e-5);
        assert_near(ray.direction, (along - aside).normalize(), 1e-5);
    }
}

#[test]
fn an_eaton_lens_sends_a_ray_back_on_its_other_side() {
    let mut random = SceneRandom::new(3);
    for most in [0.01, 0.1, 0.99].repeat(12) {
        let (node, (along, offset)) = (random.similarity(9.0), checked_query(&mut random, most / 10.0, most));
        let ray = trace_in(&alone(lens(MetricModel::Eaton), node), node, offset - along * 9.0, along, false);
        assert_eq!(ray.status, RayStatus::Escaped, "at {}", offset.length());
        assert_near(ray.direction, -along, 1e-4);
        assert_near(ray.position.reject_from(along), -offset, 1e-4);
    }
}

#[test]
fn a_rod_brings_parallel_rays_to_its_axis_after_a_quarter_period_and_so_do_its_samples() {
    let (mut random, amp) = (SceneRandom::new(4), PI / (4.0 * RADIUS));
    let rod = FieldSettings { shape: ShapeType::Box, amp: amp as f32, ..lens(MetricModel::Rod) };
    let grid = index_grid(UVec3::new(40, 33, 1), |unit| -(amp * RADIUS * unit.truncate().length()).cosh().ln());
    let sampled = FieldSettings { model: MetricModel::Sampled, indices: Some(grid.into()), ..rod.clone() };
    for (field, allowed) in [(rod, 1e-5), (sampled, 5e-5)] {
        for _ in 0..20 {
            let (node, origin) = (random.similarity(9.0), random.point(2.0).with_z(-9.0));
            let ray = trace_in(&alone(field.clone(), node), node, origin, DVec3::Z, false);
            assert_near(ray.position, DVec3::Z * RADIUS, allowed);
        }
    }
}

#[test]
fn a_mirage_turns_a_flat_ray_back_where_snells_law_says_and_lets_a_steep_one_through() {
    let (mut random, amp, depth) = (SceneRandom::new(5), 0.002, 0.125);
    let air = FieldSettings { amp: amp as f32, coefficients: [depth as f32; 3], ..lens(MetricModel::Mirage) };
    let air = FieldSettings { shape: ShapeType::Box, r_outer: 4000.0, ..air };
    let critical = f64::acos(1.0 - amp);
    for share in [0.1, 0.5, 0.99, 1.01, 2.0, 20.0] {
        let (node, (sin, cos)) = (random.similarity(9.0), f64::sin_cos(critical * share));
        let ray = trace_in(&alone(air.clone(), node), node, DVec3::Y * 3.0, DVec3::new(cos, -sin, 0.0), false);
        if share < 1.0 {
            let lowest = ray.path.iter().map(|point| point.y).fold(f64::INFINITY, f64::min);
            assert!((lowest - depth * (amp / (1.0 - cos)).ln()).abs() < 1e-3, "{share}: it turns at {lowest}");
            assert_near(ray.direction, DVec3::new(cos, sin, 0.0), 2e-6);
        } else {
            let cos = cos / (1.0 - amp);
            assert_near(ray.direction, DVec3::new(cos, -(1.0 - cos * cos).sqrt(), 0.0), 2e-6);
        }
    }
}
