//! Heat haze.

use std::f64::consts::TAU;

use geodesic_geometry::Placement;
use geodesic_optics::{Field, FieldSettings, MetricModel, PlaneWaves, ShapeType};
use geodesic_testkit::SceneRandom;
use glam::DVec3;

use crate::calculus::{gradient, rise};

fn noise(haze: &PlaneWaves, point: DVec3) -> f64 {
    let waves = haze.waves.iter();
    waves.map(|wave| f64::from(wave.height) * (wave.number.as_dvec3().dot(point) + f64::from(wave.phase)).sin()).sum()
}

/// That of a field with an `amp` of 1, which is the gradient of the faded noise.
fn bend(haze: &PlaneWaves, point: DVec3, shape: ShapeType, r_outer: f32) -> DVec3 {
    let (model, turbulence) = (MetricModel::Turbulence, Some(haze.clone().into()));
    Field::new(FieldSettings { model, shape, r_outer, amp: 1.0, turbulence, ..Default::default() }, Placement::IDENTITY)
        .bend(point)
}

#[test]
fn the_noise_has_a_root_mean_square_of_one_and_favours_no_axis() {
    let mut random = SceneRandom::new(1);
    for seed in [0, 1, 2, 77, -1, i64::MAX, i64::MIN] {
        let haze = PlaneWaves::new(2.0, DVec3::Y, seed, 0.0);
        let points: Vec<DVec3> = (0..4000).map(|_| random.point(200.0)).collect();
        let rms = (points.iter().map(|&point| noise(&haze, point).powi(2)).sum::<f64>() / 4000.0).sqrt();
        assert!((rms - 1.0).abs() < 0.04, "seed {seed}: {rms}");
        let slopes: DVec3 = points.iter().map(|&point| bend(&haze, point, ShapeType::Box, 1e9).powf(2.0)).sum();
        assert!(slopes.max_element() < 4.0 * slopes.min_element(), "seed {seed}: {slopes}");
    }
}

#[test]
fn wavelengths_run_from_the_size_to_a_third_of_it() {
    let haze = PlaneWaves::new(6.0, DVec3::ZERO, 5, 0.0);
    let mut lengths = haze.waves.map(|wave| TAU / f64::from(wave.number.length()));
    lengths.sort_by(f64::total_cmp);
    assert!((lengths[0] - 2.0).abs() < 1e-5 && (lengths[11] - 6.0).abs() < 1e-5, "{lengths:?}");
    assert_eq!(haze.shortest_wavelength, 2.0);
}

#[test]
fn the_bend_is_the_gradient_of_the_faded_noise() {
    let (mut random, haze) = (SceneRandom::new(2), PlaneWaves::new(1.5, DVec3::X, 3, 0.7));
    let fade = |r: f64| (1.0 - (r / 4.0).powi(4)).max(0.0).powi(2);
    for _ in 0..300 {
        let point = random.point(4.2);
        let in_sphere = gradient(|at| fade(at.length()) * noise(&haze, at), point);
        let in_box = gradient(|at| at.map(fade).element_product() * noise(&haze, at), point);
        assert!(bend(&haze, point, ShapeType::Sphere, 4.0).distance(in_sphere) < 1e-6, "at {point}");
        assert!(bend(&haze, point, ShapeType::Box, 4.0).distance(in_box) < 1e-6, "at {point}");
    }
}

#[test]
fn it_has_no_curl_and_fades_to_nothing_at_the_surface() {
    let (mut random, haze) = (SceneRandom::new(3), PlaneWaves::new(1.5, DVec3::Y, 4, 0.0));
    for shape in [ShapeType::Sphere, ShapeType::Box].repeat(8) {
        let [from, to] = [random.direction(), random.direction()].map(|toward| toward * 3.0 / shape.radius(toward));
        let (slope, inner) = (|point| bend(&haze, point, shape, 3.0), random.point(1.5));
        assert!(slope(from).length() < 1e-9 && slope(from * 0.999).length() < 0.1);
        assert!((rise(slope, from, inner) + rise(slope, inner, to)).abs() < 1e-6);
    }
}

#[test]
fn it_drifts_with_the_air_and_moves_smoothly_after_days() {
    let (mut random, velocity) = (SceneRandom::new(4), DVec3::new(0.0, 2.0, 0.0));
    for time in [0.0, 1e6] {
        let [now, soon] = [time, time + 0.02].map(|time| PlaneWaves::new(1.0, velocity, 9, time));
        let points: Vec<DVec3> = (0..500).map(|_| random.point(20.0)).collect();
        let [following, standing] = [velocity * 0.02, DVec3::ZERO].map(|drift| {
            points.iter().map(|&point| (noise(&soon, point + drift) - noise(&now, point)).abs()).sum::<f64>() / 500.0
        });
        assert!(0.0 < following && following < 0.7 * standing && standing < 0.4, "{following} and {standing}");
    }
}
