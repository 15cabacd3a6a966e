//! The curvature grid bounds the bend.

use geodesic_geometry::Placement;
use geodesic_material::Lighting;
use geodesic_optics::{CurveTable, CurveType, Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{SceneSnapshot, SnapshotBuilder};
use glam::{Affine3A, Quat, Vec3};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

prop_compose! {
    fn field()(
        model in select(&[MetricModel::Repel, MetricModel::Attract, MetricModel::BlackHole][..]),
        shape in select(&[ShapeType::Sphere, ShapeType::Box][..]),
        curve in select(&[CurveType::Linear, CurveType::Power, CurveType::Polynomial, CurveType::Exponential, CurveType::Custom][..]),
        (r_inner, r_outer, amp, mass, flags) in (0.0..4f32, 1.0..9f32, -1.0..1f32, 0.0..2f32, 0..4u32),
        (coefficients, scale, turn, center) in (vector(-2.0..2.0), vector(0.3..2.5), vector(-3.0..3.0), vector(-6.0..6.0)),
    ) -> Field {
        let custom_curve = Some(CurveTable::sampling(|u| (9.0 * u).sin() * 0.7));
        let coefficients = coefficients.into();
        let transform = Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), center);
        let settings = FieldSettings { model, shape, curve, r_inner, r_outer, amp, coefficients, custom_curve, flags, mass, ..FieldSettings::default() };
        Field::new(settings, Placement::new(transform).unwrap())
    }
}

fn snapshot(fields: Vec<Field>, center: Vec3) -> SceneSnapshot {
    let mut builder = SnapshotBuilder::default();
    fields.into_iter().for_each(|field| builder.add_field(&"Field".into(), field));
    builder.finish(Lighting::default(), center)
}

#[test]
fn kmax_sums_the_fields_that_touch_a_cell_and_is_zero_elsewhere() {
    let field =
        |amp, r_outer| Field::new(FieldSettings { amp, r_outer, ..FieldSettings::default() }, Placement::IDENTITY);
    let scene = snapshot(vec![field(0.25, 5.0), field(-0.5, 100.0)], Vec3::ZERO);
    let kmax = |x| scene.curvature_grid().kmax_at(Vec3::X * x);
    assert!((kmax(4.0) - 0.75).abs() < 1e-6 && (kmax(32.0) - 0.5).abs() < 1e-6);
    assert_eq!([kmax(40.0), kmax(f32::NAN)], [0.0, 0.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn kmax_is_never_below_the_bend(fields in vec(field(), 1..5), center in vector(-9.0..9.0), points in vec(vector(-12.0..12.0), 400)) {
        let scene = snapshot(fields, center);
        for point in points {
            prop_assert!(scene.accel_at(point).length() <= scene.curvature_grid().kmax_at(point));
        }
    }
}
