//! What a wormhole does to points and directions.

use geodesic_optics::{Chart, Mouth, MouthPair};
use geodesic_testkit::{SceneRandom, mouth};
use glam::{Affine3A, DAffine3, DVec3, Vec3};

const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];

fn frame(mouth: &Mouth) -> DAffine3 {
    mouth.placement.world_from_local().as_daffine3()
}

fn mouth_pair(random: &mut SceneRandom, chart: Chart) -> MouthPair {
    let [from, to] = [0; 2].map(|_| mouth(chart, random.between(0.2, 3.0), random.distortion(20.0)));
    MouthPair { from, to }
}

/// A local point of the throat, and a local direction into it.
fn arrival(random: &mut SceneRandom, mouth: &Mouth) -> (DVec3, DVec3) {
    let (normal, direction) = (random.direction(), random.direction());
    (normal * f64::from(mouth.throat), direction * -normal.dot(direction).signum())
}

#[test]
fn a_ray_leaves_where_its_chart_says() {
    let (mut random, s) = (SceneRandom::new(1), DVec3::new(1.0, 1.0, -1.0));
    for chart in CHARTS.repeat(100) {
        let mouth_pair @ MouthPair { from, to } = mouth_pair(&mut random, chart);
        let ((p, d), ratio) = (arrival(&mut random, &from), f64::from(to.throat) / f64::from(from.throat));
        let (place, heading) = match chart {
            Chart::Ellis => (s * p * ratio, s * (d - 2.0 * d.dot(p.normalize()) * p.normalize())),
            Chart::Portal => ((p - 2.0 * p.dot(d) * d) * ratio, d),
            _ => unreachable!("a flat mouth has no throat"),
        };
        let got = mouth_pair.ray(frame(&from).transform_point3(p), frame(&from).transform_vector3(d).normalize());
        assert!(got.0.distance(frame(&to).transform_point3(place)) < 1e-9, "{chart:?}");
        assert!(got.1.distance(frame(&to).transform_vector3(heading).normalize()) < 1e-9, "{chart:?}");
    }
}

#[test]
fn the_way_back_undoes_the_way_there() {
    let mut random = SceneRandom::new(2);
    for chart in CHARTS.repeat(100) {
        let there = mouth_pair(&mut random, chart);
        let (back, (p, d)) = (MouthPair { from: there.to, to: there.from }, arrival(&mut random, &there.from));
        let (point, direction) = (frame(&there.from).transform_point3(p), frame(&there.from).transform_vector3(d));
        let out = there.ray(point, direction.normalize());
        let home = back.ray(out.0, -out.1);
        assert!(home.0.distance(point) < 1e-9 && home.1.distance(-direction.normalize()) < 1e-9, "{chart:?}");

        let inside = frame(&there.from).transform_point3(p * f64::from(random.between(0.1, 1.0)));
        assert!(back.point(there.point(inside)).distance(inside) < 1e-9, "{chart:?}");
    }
}

#[test]
fn directions_turn_as_neighbouring_points_do_and_keep_their_handedness() {
    let mut random = SceneRandom::new(3);
    for chart in CHARTS.repeat(100) {
        let mouth_pair @ MouthPair { from, to } = mouth_pair(&mut random, chart);
        let near = arrival(&mut random, &from).0 * f64::from(random.between(0.5, 1.2));
        let (point, step) = (frame(&from).transform_point3(near), random.direction() * 1e-6);
        let moved = mouth_pair.point(point + step) - mouth_pair.point(point - step);
        assert!(moved.normalize().distance((mouth_pair.turn(point) * step).normalize()) < 1e-6, "{chart:?}");
        let mirrors = frame(&from).matrix3.determinant() * frame(&to).matrix3.determinant();
        assert!(mouth_pair.turn(point).determinant() * mirrors > 0.0, "{chart:?}");
    }
}

#[test]
fn what_goes_in_along_minus_z_comes_out_along_minus_z_and_upright() {
    for chart in CHARTS {
        let far = Affine3A::from_translation(Vec3::X * 50.0);
        let mouth_pair = MouthPair { from: mouth(chart, 1.0, Affine3A::IDENTITY), to: mouth(chart, 2.0, far) };
        assert_eq!(mouth_pair.ray(DVec3::Z, -DVec3::Z), (DVec3::new(50.0, 0.0, -2.0), -DVec3::Z));
        assert_eq!(mouth_pair.turn(DVec3::Z), glam::DMat3::IDENTITY);
        let (point, direction) = mouth_pair.ray(DVec3::ZERO, DVec3::X);
        assert!(point.is_finite() && direction.is_normalized(), "{chart:?} from the very centre");
    }
}

#[test]
fn a_move_enters_a_throat_only_on_its_way_deeper() {
    let ball = mouth(Chart::Ellis, 1.0, Affine3A::from_scale(Vec3::splat(2.0)));
    let entry = |from: f64, to: f64, aside| ball.entry(DVec3::new(from, aside, 0.0), DVec3::new(to, aside, 0.0));
    assert_eq!([entry(-4.0, 0.0, 0.0), entry(-4.0, 12.0, 0.0), entry(-1.0, 0.0, 0.0)], [0.5, 0.125, 0.0].map(Some));
    let misses = [entry(-4.0, -3.0, 0.0), entry(1.0, 4.0, 0.0), entry(-4.0, 4.0, 2.1), entry(1.0, 1.0, 0.0)];
    assert_eq!(misses, [None; 4]);
}

#[test]
fn throats_overlap_when_they_are_nearer_than_their_world_radii() {
    let at = |x: f32| Affine3A::from_translation(Vec3::X * x) * Affine3A::from_scale(Vec3::splat(3.0));
    let overlaps =
        |x| mouth(Chart::Ellis, 1.0, Affine3A::IDENTITY).overlaps(1.0, &mouth(Chart::Ellis, 0.5, at(x)), 0.5);
    assert_eq!([0.0, 2.49, 2.51].map(overlaps), [true, true, false]);
}
