//! Every setting that changes a picture changes the hash.

use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_material::Lighting;
use geodesic_optics::{Chart, Disc, DiscSettings, Edge, Field, FieldSettings, MetricModel, Mouth, PlaneWaves};
use geodesic_scene::{Entity, NodeId, SceneId, SceneSnapshot, SnapshotBuilder, Wormhole};
use geodesic_testkit::{hole, index_grid, mouth};
use glam::{Affine3A, DVec3, UVec3, Vec3};

fn snapshot(fill: impl FnOnce(&mut SnapshotBuilder)) -> SceneSnapshot {
    let mut builder = SnapshotBuilder::default();
    fill(&mut builder);
    builder.finish(Lighting::default(), Vec3::ZERO)
}

fn with_field(settings: FieldSettings) -> SceneSnapshot {
    snapshot(|builder| builder.add_field(&"Field".into(), Field::new(settings, Placement::IDENTITY)))
}

/// Each case gives one hash whenever it is built, and no other case gives it.
#[track_caller]
fn assert_distinct<T: Clone>(cases: &[T], build: impl Fn(T) -> SceneSnapshot) {
    let hashes: Vec<_> = cases.iter().map(|case| build(case.clone()).hash()).collect();
    for (index, case) in cases.iter().enumerate() {
        let again = build(case.clone()).hash();
        let alike: Vec<usize> = (0..cases.len()).filter(|&other| hashes[other] == again).collect();
        assert_eq!(alike, [index]);
    }
}

#[test]
fn models_and_spins() {
    assert_distinct(MetricModel::OF_SOURCES, |model| with_field(FieldSettings { model, ..FieldSettings::default() }));
    assert_distinct(&[0.0, 0.5, -0.5, 0.51], |spin| with_field(hole(1.0, spin, 9.0)));
}

#[test]
fn sampled_indices_and_the_shape_of_their_grid() {
    assert_distinct(&[([2, 3, 1], 0.1), ([3, 2, 1], 0.1), ([2, 3, 1], 0.11), ([2, 3, 2], 0.1)], |(size, slope)| {
        let indices = Some(Arc::new(index_grid(UVec3::from(size), |point| slope * point.x)));
        with_field(FieldSettings { model: MetricModel::Sampled, indices, ..FieldSettings::default() })
    });
}

#[test]
fn the_size_drift_seed_and_time_of_turbulence() {
    let (x, y) = (DVec3::X, DVec3::Y);
    let cases = [(1.0, y, 0, 1.0), (2.0, y, 0, 1.0), (1.0, x, 0, 1.0), (1.0, y, 1, 1.0), (1.0, y, 0, 1.01)];
    assert_distinct(&cases, |(size, velocity, seed, time)| {
        let turbulence = Some(Arc::new(PlaneWaves::new(size, velocity, seed, time)));
        with_field(FieldSettings { model: MetricModel::Turbulence, turbulence, ..FieldSettings::default() })
    });
}

#[test]
fn a_discs_settings_and_its_hole() {
    let plain = DiscSettings::default();
    let cases = [
        (plain, 1.0, 0.5),
        (plain, 2.0, 0.5),
        (plain, 1.0, -0.5),
        (DiscSettings { inner: 8.0, ..plain }, 1.0, 0.5),
        (DiscSettings { outer: 16.0, ..plain }, 1.0, 0.5),
        (DiscSettings { is_retrograde: true, ..plain }, 1.0, 0.5),
        (DiscSettings { temperature: 3000.0, ..plain }, 1.0, 0.5),
        (DiscSettings { brightness: 2.0, ..plain }, 1.0, 0.5),
        (DiscSettings { banding: 0.5, ..plain }, 1.0, 0.5),
    ];
    assert_distinct(&cases, |(settings, mass, spin)| {
        let disc = Disc::new(settings, &hole(mass, spin, 50.0)).unwrap();
        snapshot(|builder| {
            builder.add_disc(&Entity { path: "Disc".into(), node: NodeId(1) }, disc, Placement::IDENTITY, 1)
        })
    });
}

#[test]
fn a_wormholes_size_chart_and_exit() {
    let at = |x: f32, throat| mouth(Chart::Ellis, throat, Affine3A::from_translation(Vec3::X * x));
    let open = Wormhole { mouth: at(0.0, 1.0), exit: Some((SceneId(0), at(30.0, 1.0))) };
    let cases = [
        (open, 10.0),
        (open, 11.0),
        (open, 1.0),
        (Wormhole { mouth: Mouth { chart: Chart::Portal, ..open.mouth }, ..open }, 1.0),
        (Wormhole { mouth: at(0.0, 2.0), ..open }, 10.0),
        (Wormhole { mouth: at(1.0, 1.0), ..open }, 10.0),
        (Wormhole { exit: None, ..open }, 10.0),
        (Wormhole { exit: Some((SceneId(1), at(30.0, 1.0))), ..open }, 10.0),
        (Wormhole { exit: Some((SceneId(0), at(31.0, 1.0))), ..open }, 10.0),
        (Wormhole { exit: Some((SceneId(0), at(30.0, 2.0))), ..open }, 10.0),
    ];
    assert_distinct(&cases, |(wormhole, outer)| {
        snapshot(|builder| builder.add_wormhole(&"Mouth".into(), wormhole, Edge::sharp(outer)))
    });
}

#[test]
fn what_is_in_the_child_scenes_and_which_is_which() {
    assert_distinct(&[&[][..], &[1.0], &[2.0], &[1.0, 2.0], &[2.0, 1.0]], |masses| {
        let mut root = snapshot(|_| {});
        for (id, &mass) in (1..).zip(masses) {
            let mut child = with_field(hole(mass, 0.0, 9.0));
            child.scene_id = SceneId(id);
            root.children.push(child.into());
        }
        root
    });
}
