//! Received over emitted frequency.

use geodesic_optics::{Chart, DiscSettings, RayStatus};
use geodesic_reference::{Query, trace};
use geodesic_testkit::{SceneRandom, TestScene, alone, at, hole, mouth};
use glam::DVec3;

use crate::hamiltonian::Photon;
use crate::local_rays::trace_in;

fn lapse(mass: f64, r: f64) -> f64 {
    (2.0 * r - mass) / (2.0 * r + mass)
}

#[test]
fn a_disc_is_shifted_as_gas_on_circular_orbits_is() {
    let (mut random, mut hits) = (SceneRandom::new(1), 0);
    for spin in [0.0, 0.5, -0.9, 0.998, -0.998].repeat(40) {
        let (mass, node, is_retrograde) =
            (random.one_of(&[0.5, 4.0]), random.hole_transform(spin, 9.0), random.one_of(&[true, false]));
        let disc = DiscSettings { is_retrograde, ..DiscSettings::default() };
        let scene = TestScene::default().hole_with_disc(hole(mass, spin, 60.0 * mass), disc, node).finish();
        let (x, time) = (random.direction() * random.one_of(&[4.0, 25.0]), random.one_of(&[1.0, -1.0]));
        let target = random.point(1.0) * random.one_of(&[4.0, 12.0]);
        let eye = Photon { spin: spin.into(), x, p: (target - x) * time };
        let ray = trace_in(&scene, node, x * f64::from(mass), eye.velocity() * time, time < 0.0);
        if ray.status != RayStatus::Hit {
            continue;
        }
        let (a, rho) = (eye.spin, Photon { x: ray.position / f64::from(mass), ..eye }.rho());
        let sense = if (spin >= 0.0) != is_retrograde { 1.0 } else { -1.0 };
        let omega = sense / (rho.powf(1.5) + sense * a);
        let slowing = 1.0 - 2.0 / rho * (1.0 - a * omega).powi(2) - (rho * rho + a * a) * omega * omega;
        let g = (slowing / eye.lapse_squared()).sqrt() / (1.0 - omega * eye.angular_momentum() / eye.energy());
        assert!((ray.redshift / g.powf(-time) - 1.0).abs() < 1e-5, "spin {spin} at {rho}: {} for {g}", ray.redshift);
        assert!(ray.position.y.abs() < 1e-6 && rho < 15.0001);
        hits += 1;
    }
    assert!(hits > 60, "only {hits} hit");
}

#[test]
fn the_sky_is_shifted_by_the_eyes_lapse_even_beyond_the_field() {
    let scene = alone(hole(2.0, 0.0, 10.0), at(0.0, 0.0, 0.0));
    for r in [1.01, 3.0, 50.0] {
        let shift =
            |toward, is_backward| trace(&scene, &Query { is_backward, ..Query::new(DVec3::X * r, toward) }).redshift;
        assert!((shift(DVec3::X, true) * lapse(2.0, r) - 1.0).abs() < 1e-9);
        assert!((shift(DVec3::X, false) / lapse(2.0, r) - 1.0).abs() < 1e-9);
        assert_eq!(shift(-DVec3::X, true), 0.0);
    }
}

#[test]
fn frequency_is_continuous_through_a_throat() {
    let (here, there) = (mouth(Chart::Portal, 1.0, at(8.0, 0.0, 0.0)), mouth(Chart::Portal, 1.0, at(2.0, 0.0, 0.0)));
    let mut root = TestScene::default();
    root.add_field(hole(1.0, 0.0, 0.9), at(0.0, 0.0, 0.0)).mouth(here, 1.0, Some((1, there)));
    let scene = root.with_children([TestScene::default()
        .add_field(hole(1.5, 0.0, 0.9), at(0.0, 0.0, 0.0))
        .mouth(there, 1.0, None)]);
    let ray = trace(&scene, &Query { is_backward: true, ..Query::new(DVec3::X * 2.0, DVec3::X) });
    assert!((ray.redshift - lapse(1.0, 7.0) / lapse(1.0, 2.0) / lapse(1.5, 3.0)).abs() < 1e-9);
}
