//! Each index model's bend is the world gradient of the logarithm of its documented index.

use geodesic_geometry::Placement;
use geodesic_material::Lighting;
use geodesic_optics::MetricModel::*;
use geodesic_optics::{Chart, Edge, Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{SnapshotBuilder, Wormhole};
use geodesic_testkit::{SceneRandom, alone, hole, index_grid, mouth};
use glam::{Affine3A, DVec3, Vec3};

use crate::calculus::gradient;

/// The square of the index, which is negative where there is none.
fn index_squared(field: &FieldSettings, local: DVec3) -> f64 {
    let (r, outer, amp) = (local.length(), f64::from(field.r_outer), f64::from(field.amp));
    let m = f64::from(field.mass) / (2.0 * r);
    match field.model {
        BlackHole => (1.0 + m).powi(6) / (1.0 - m).powi(2),
        Luneburg => 2.0 - (r / outer).powi(2),
        FishEye => 4.0 / (1.0 + (r / outer).powi(2)).powi(2),
        Eaton => 2.0 * outer / r - 1.0,
        Rod => (amp * local.x.hypot(local.y)).cosh().powi(-2),
        Mirage => (1.0 - amp * (-local.y.max(0.0) / f64::from(field.coefficients[0])).exp()).powi(2),
        Sampled => (0.2 * local.dot(DVec3::new(1.0, -2.0, 0.5)) / outer).exp(),
        model => unreachable!("{model:?} has no index in closed form"),
    }
}

#[test]
fn the_bend_is_the_gradient_of_ln_n_under_any_transform_and_zero_outside_the_shape() {
    let mut random = SceneRandom::new(1);
    for model in [BlackHole, Luneburg, FishEye, Eaton, Rod, Mirage, Sampled].repeat(20) {
        let (outer, transform) = (random.between(1.0, 9.0), random.distortion(8.0));
        let mut field = random.field_of(model, outer);
        if model == Sampled {
            let log = |unit: DVec3| index_squared(&field, unit * f64::from(outer)).ln() / 2.0;
            field.indices = Some(index_grid([3, 6, 2].into(), log).into());
        }
        let scene = alone(field.clone(), transform);
        let to_local = transform.as_daffine3().inverse();
        for _ in 0..100 {
            let point = transform.transform_point3(random.vector(-1.1, 1.1) * outer);
            let local = to_local.transform_point3(point.as_dvec3());
            let extent = if field.shape == ShapeType::Box { local.abs().max_element() } else { local.length() };
            if extent > outer.into() {
                assert_eq!(scene.accel_at(point), Vec3::ZERO, "{model:?} at {local}");
            } else if index_squared(&field, local) > 0.02 && local.length() > field.mass.into() {
                let log = |point| index_squared(&field, to_local.transform_point3(point)).ln() / 2.0;
                let (got, want) = (scene.accel_at(point).as_dvec3(), gradient(log, point.as_dvec3()));
                assert!(got.distance(want) < 1e-4 * want.length() + 1e-8, "{model:?} at {local}: {got}, not {want}");
            }
        }
    }
}

#[test]
fn an_ellis_mouth_bends_between_its_throat_and_its_outer_radius_and_a_portal_never_does() {
    let mut random = SceneRandom::new(2);
    for chart in [Chart::Ellis, Chart::Portal].repeat(10) {
        let (b, transform) = (random.between(1.0, 4.0), random.distortion(8.0));
        let mut builder = SnapshotBuilder::default();
        builder.add_wormhole(
            &"Mouth".into(),
            Wormhole { mouth: mouth(chart, b / 2.0, transform), exit: None },
            Edge::sharp(4.0),
        );
        let scene = builder.finish(Lighting::default(), Vec3::ZERO);
        let (radius, b) = (|point| transform.as_daffine3().inverse().transform_point3(point).length(), f64::from(b));
        for _ in 0..200 {
            let point = transform.transform_point3(random.vector(-3.0, 3.0)).as_dvec3();
            let acts = chart == Chart::Ellis && (b / 2.0..4.0).contains(&radius(point));
            let want = gradient(|point| (b * b / (4.0 * radius(point).powi(2))).ln_1p(), point) * f64::from(acts);
            assert!(scene.accel_at(point.as_vec3()).as_dvec3().distance(want) < 1e-5, "{chart:?} at {point}");
        }
    }
}

#[test]
fn a_slight_spin_bends_almost_as_none_does() {
    let mut random = SceneRandom::new(3);
    for _ in 0..200 {
        let placement = Placement::new(random.similarity(0.0)).unwrap();
        let (point, direction) = (random.direction() * f64::from(random.between(1.0, 9.0)), random.direction());
        let [still, slow] = [0.0, 1e-6].map(|spin| {
            Field::new(hole(0.8, spin, 20.0), placement).bend_along(point, direction, false).reject_from(direction)
        });
        assert!(still.distance(slow) < 1e-5, "{slow} is not {still}");
    }
}

#[test]
fn the_bend_is_finite_at_centres_horizons_and_where_the_index_fails() {
    let mut random = SceneRandom::new(4);
    let points = [Vec3::ZERO, Vec3::X * 1e-20, Vec3::X * 0.125, Vec3::Z, Vec3::new(2.0, 2.0, 0.0), Vec3::splat(2.0)];
    for &model in MetricModel::OF_SOURCES {
        let field = FieldSettings { shape: ShapeType::Box, amp: 1.0, mass: 0.25, ..random.field_of(model, 2.0) };
        let scene = alone(field, Affine3A::IDENTITY);
        points.iter().for_each(|&point| assert!(scene.accel_at(point).is_finite(), "{model:?} at {point}"));
    }
}

#[test]
fn a_model_that_lacks_what_it_needs_bends_nothing() {
    let bare = |model: MetricModel| FieldSettings { model, mass: 0.0, coefficients: [0.0; 3], ..Default::default() };
    for model in [BlackHole, Mirage, Sampled, Turbulence] {
        let scene = alone(bare(model), Affine3A::IDENTITY);
        assert_eq!((scene.accel_at(Vec3::ONE), scene.curvature_grid().kmax_at(Vec3::ZERO)), (Vec3::ZERO, 0.0));
    }
}
