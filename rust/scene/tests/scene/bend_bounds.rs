//! What is promised as a bound on the bend is one.

use geodesic_geometry::{Aabb3, Placement};
use geodesic_material::Lighting;
use geodesic_optics::{Chart, Edge, Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{SceneSnapshot, SnapshotBuilder, Wormhole};
use geodesic_testkit::{SceneRandom, mouth};
use glam::Vec3;

fn snapshot(fill: impl FnOnce(&mut SnapshotBuilder)) -> SceneSnapshot {
    let mut builder = SnapshotBuilder::default();
    fill(&mut builder);
    builder.finish(Lighting::default(), Vec3::ZERO)
}

fn add_field(builder: &mut SnapshotBuilder, random: &mut SceneRandom, model: MetricModel) {
    let (outer, transform) = (random.between(1.0, 6.0), random.distortion(4.0));
    if model == MetricModel::Mouth {
        let mouth = mouth(random.one_of(&[Chart::Ellis, Chart::Portal]), random.between(0.1, 2.0), transform);
        return builder.add_wormhole(&"Mouth".into(), Wormhole { mouth, exit: None }, Edge::sharp(outer));
    }
    let mut settings = random.field_of(model, outer);
    settings.amp *= random.one_of(&[1.0, -1.0, 12.0]);
    builder.add_field(&"Field".into(), Field::new(settings, Placement::new(transform).unwrap()));
}

#[test]
fn no_point_of_a_region_bends_more_than_its_bound() {
    let mut random = SceneRandom::new(1);
    for model in MetricModel::OF_SOURCES.iter().copied().chain([MetricModel::Mouth]).cycle().take(330) {
        let scene = snapshot(|builder| add_field(builder, &mut random, model));
        let field = &scene.fields.rows[0];
        for _ in 0..60 {
            let center = field.center() + random.vector(-1.2, 1.2) * field.settings().r_outer;
            let extents = random.vector(0.0, 1.0) * random.one_of(&[0.0, 0.05, 1.0, 4.0]);
            let bound = field.bound_over(&Aabb3::around(center, extents));
            for _ in 0..12 {
                // A third of the coordinates are on a face, where the extremes lie.
                let point = center + extents * random.vector(-1.5, 1.5).clamp(Vec3::NEG_ONE, Vec3::ONE);
                let bend = scene.accel_at(point).length();
                assert!(bend <= bound, "{bend} is over {bound} at {point} of {field:?}");
            }
        }
    }
}

#[test]
fn kmax_bounds_any_mixture_of_models_and_mouths() {
    let mut random = SceneRandom::new(2);
    for _ in 0..40 {
        let models =
            [random.one_of(MetricModel::OF_SOURCES), random.one_of(MetricModel::OF_SOURCES), MetricModel::Mouth];
        let scene = snapshot(|builder| models.into_iter().for_each(|model| add_field(builder, &mut random, model)));
        for point in (0..500).map(|_| random.vector(-8.0, 8.0)) {
            assert!(scene.accel_at(point).length() <= scene.curvature_grid().kmax_at(point), "{models:?} at {point}");
        }
    }
}

#[test]
fn kmax_is_infinite_only_where_there_is_a_singularity() {
    let mut random = SceneRandom::new(3);
    for &model in MetricModel::OF_SOURCES {
        let settings = FieldSettings { shape: ShapeType::Sphere, ..random.field_of(model, 9.0) };
        let scene = snapshot(|builder| builder.add_field(&"Field".into(), Field::new(settings, Placement::IDENTITY)));
        let [middle, aside, beyond] = [0.0, 6.0, 14.0].map(|x| scene.curvature_grid().kmax_at(Vec3::X * x));
        assert_eq!(middle.is_infinite(), matches!(model, MetricModel::BlackHole | MetricModel::Eaton), "{model:?}");
        assert!(aside.is_finite() && beyond == 0.0, "{model:?}: {aside} and {beyond}");
    }
}
