//! Rays whose ends are known without integrating the ray law.

use std::f64::consts::PI;

use geodesic_geometry::Placement;
use geodesic_material::Lighting;
use geodesic_optics::{CurveType, Field, FieldSettings, MetricModel, RayStatus};
use geodesic_reference::{Query, Trace, trace};
use geodesic_scene::{SceneSnapshot, SnapshotBuilder};
use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FAR: f64 = 1e5;

fn alone(settings: FieldSettings) -> SceneSnapshot {
    let mut builder = SnapshotBuilder::default();
    builder.add_field(&"Field".into(), Field::new(settings, Placement::IDENTITY));
    builder.finish(Lighting::default(), Vec3::ZERO)
}

/// A ray from far away, with an impact parameter, past a hole of unit mass.
fn past_a_hole(impact: f64) -> Trace {
    let hole = FieldSettings { model: MetricModel::BlackHole, mass: 1.0, r_outer: FAR as f32, ..Default::default() };
    let index = (1.0 + 0.5 / FAR).powi(3) / (1.0 - 0.5 / FAR);
    trace(&alone(hole), &Query::new(DVec3::new(-2.0 * FAR, impact / index, 0.0), DVec3::X))
}

#[test]
fn the_shadow_ends_at_three_root_three_masses() {
    assert_eq!(past_a_hole(27f64.sqrt() * 0.9999).status, RayStatus::Absorbed);
    assert_eq!(past_a_hole(27f64.sqrt() * 1.0001).status, RayStatus::Escaped);
}

#[test]
fn a_distant_ray_bends_by_the_post_newtonian_series() {
    let b: f64 = 100.0;
    let series = 4.0 / b + 15.0 * PI / 4.0 / b.powi(2) + 128.0 / 3.0 / b.powi(3) + 3465.0 * PI / 64.0 / b.powi(4);
    assert!((past_a_hole(b).direction.angle_between(DVec3::X) - series).abs() < 2e-7);
}

#[test]
fn a_ray_on_a_circular_orbit_stays_there_until_its_length_runs_out() {
    let constant =
        FieldSettings { model: MetricModel::Attract, curve: CurveType::Polynomial, amp: 0.5, ..Default::default() };
    let ray = trace(&alone(constant), &Query { max_length: 2.0 * PI, ..Query::new(DVec3::X * 2.0, DVec3::Y) });
    assert_eq!(ray.status, RayStatus::Exhausted);
    assert!(ray.position.distance(DVec3::X * -2.0) < 1e-6);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_reversed_ray_retraces_its_path(amp in -0.3..0.3f32, r_inner in 0.0..3f32, flags in 0..4u32, miss in 0.2..4.9f64) {
        let scene = alone(FieldSettings { amp, r_inner, flags, curve: CurveType::Exponential, ..Default::default() });
        let origin = DVec3::new(-9.0, miss, 0.0);
        let out = trace(&scene, &Query { max_length: 30.0, ..Query::new(origin, DVec3::X) });
        let back = trace(&scene, &Query { max_length: 30.0, ..Query::new(out.position, -out.direction) });
        prop_assert!(back.position.distance(origin) < 1e-4, "{} is not {origin}", back.position);
    }
}
