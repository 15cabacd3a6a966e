//! Falling bodies, against closed forms and their own constants of motion. The mass is one metre.

use std::f64::consts::{PI, TAU};

use geodesic_geometry::Placement;
use geodesic_optics::{FieldSettings, MetricModel};
use geodesic_relativity::{FallError, FallState, FreeFall, HoleFrame};
use glam::{DMat3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn hole(spin: f32) -> HoleFrame {
    let settings = FieldSettings { model: MetricModel::BlackHole, mass: 1.0, spin, ..FieldSettings::default() };
    HoleFrame::new(&settings, &Placement::IDENTITY).unwrap()
}

fn fall_from(spin: f32, rho: f64, velocity: DVec3) -> FreeFall {
    FreeFall::new(hole(spin), DVec3::Z * hole(spin).kerr.radius(rho), velocity).unwrap()
}

fn circular(spin: f32, rho: f64, is_clockwise: bool) -> DVec3 {
    hole(spin).circular_velocity(DVec3::Z * hole(spin).kerr.radius(rho), is_clockwise).unwrap()
}

fn at(fall: &mut FreeFall, time: f64) -> FallState {
    fall.state_at(time).unwrap()
}

#[test]
fn a_fall_from_rest_follows_the_cycloid_and_the_far_clock_its_closed_form() {
    let (start, mut fall) = (10.0f64, fall_from(0.0, 10.0, DVec3::ZERO));
    for eta in [0.3f64, 1.0, 2.0, 2.2, 2.6, 2.95] {
        let state = at(&mut fall, (start.powi(3) / 8.0).sqrt() * (eta + eta.sin()));
        assert!((state.radius - start * (1.0 + eta.cos()) / 2.0).abs() < 1e-5, "{eta}: {state:?}");
        let (root, tangent) = ((start / 2.0 - 1.0).sqrt(), (eta / 2.0).tan());
        let time =
            2.0 * ((root + tangent) / (root - tangent)).ln() + 2.0 * root * (eta + start / 4.0 * (eta + eta.sin()));
        let is_right = if state.radius > 2.0 {
            (state.coordinate_time - time).abs() < 1e-4
        } else {
            state.coordinate_time.is_infinite()
        };
        assert!(is_right && state.turn.abs_diff_eq(DMat3::IDENTITY, 1e-6), "{eta}: {state:?}, not {time}");
    }
}

#[test]
fn the_periapsis_advances_by_the_exact_angle() {
    // The semi-latus rectum is 20, and the eccentricity 0.5.
    let (rho, momentum) = (20.0 / 1.5, 20.0 / 16.75f64.sqrt());
    let mut fall = fall_from(0.0, rho, DVec3::X * momentum / momentum.hypot(rho));
    let (mut early, mut late) = (700.0, 1200.0);
    for _ in 0..50 {
        let state = at(&mut fall, f64::midpoint(early, late));
        *if state.velocity.unwrap().dot(state.position) < 0.0 { &mut early } else { &mut late } = state.proper_time;
    }
    let state = at(&mut fall, late);
    let advance = state.position.x.atan2(state.position.z).to_degrees();
    assert!((advance - 70.695).abs() < 0.001 && (state.radius - rho).abs() < 1e-6, "{advance}: {state:?}");
}

#[test]
fn a_gyroscope_on_a_circular_orbit_has_the_geodetic_precession() {
    for rho in [6.5f64, 20.0] {
        let rate = (1.0 - 3.0 / rho).sqrt();
        let state = at(&mut fall_from(0.0, rho, circular(0.0, rho, false)), TAU * rho.powf(1.5) * rate);
        assert!(state.turn.abs_diff_eq(DMat3::from_rotation_y(TAU * (1.0 - rate)), 1e-5), "{state:?}");
    }
}

#[test]
fn circular_orbits_last_outside_the_innermost_stable_one_and_plunge_inside_it() {
    for (spin, is_clockwise) in [(0.0, false), (0.9, false), (0.9, true), (-0.5, false), (0.998, false)] {
        let kerr = if is_clockwise { hole(spin).kerr.reversed() } else { hole(spin).kerr };
        let orbit = |rho: f64, slower: f64| {
            at(&mut fall_from(spin, rho, circular(spin, rho, is_clockwise) * (1.0 - slower)), 40.0 * PI * rho.powf(1.5))
        };
        let rho = 1.2 * kerr.innermost_stable_orbit();
        let (state, expected) = (orbit(rho, 0.0), kerr.orbit(rho));
        assert!((state.radius / rho - 1.0).abs() < 1e-5, "spin {spin}: {state:?}");
        assert!((state.coordinate_time / state.proper_time / expected.time_rate - 1.0).abs() < 1e-5, "spin {spin}");
        assert!(
            !orbit(rho, 1e-5).has_ended && orbit(0.94 * kerr.innermost_stable_orbit(), 1e-5).has_ended,
            "spin {spin}"
        );
    }
}

#[test]
fn what_cannot_start_or_would_take_too_long_is_refused() {
    let error = |start: DVec3, velocity: DVec3| FreeFall::new(hole(0.0), start, velocity).err().unwrap().to_string();
    assert!(
        error(DVec3::Z * 0.4, DVec3::ZERO).contains("horizon") && error(DVec3::ZERO, DVec3::ZERO).contains("horizon")
    );
    assert!(error(DVec3::Z, DVec3::X).contains("speed of light") && error(DVec3::Z, DVec3::NAN).contains("NaN"));
    let mut orbit = fall_from(0.0, 10.0, circular(0.0, 10.0, false));
    assert_eq!(orbit.state_at(1e15), Err(FallError::TooFar));
    assert!((at(&mut orbit, 5.0).radius - 10.0).abs() < 1e-6);
    assert!(at(&mut fall_from(0.0, 10.0, DVec3::Z * 0.9), 1e12).radius > 1e12);
}

/// The energy, the angular momentum and Carter's constant, from what a ZAMO measures.
fn constants(spin: f64, state: &FallState) -> DVec3 {
    let (rho, place, velocity) = (state.radius, state.position.normalize(), state.velocity.unwrap());
    let (gamma, around) = ((1.0 - velocity.length_squared()).sqrt().recip(), DVec3::Y.cross(place).normalize());
    let (a2, cos2) = (spin * spin, place.y * place.y);
    let (sigma, delta) = (rho * rho + a2 * cos2, rho * (rho - 2.0) + a2);
    let big = (rho * rho + a2).powi(2) - delta * a2 * (1.0 - cos2);
    let momentum = gamma * velocity.dot(around) * (big * (1.0 - cos2) / sigma).sqrt();
    let energy = gamma * (delta * sigma / big).sqrt() + 2.0 * spin * rho / big * momentum;
    let polar = sigma * (gamma * velocity.dot(around.cross(place))).powi(2);
    DVec3::new(energy, momentum, polar + cos2 * (a2 * (1.0 - energy * energy) + momentum * momentum / (1.0 - cos2)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_path_keeps_its_constants_and_ends_before_the_inner_horizon(
        spin in -0.998f32..0.998, radius in prop_oneof![0.55..1.0, 2.0..20.0], place in [-1.0..1.0, -1.0..1.0, 0.1..1.0], velocity in [-0.5..0.5, -0.5..0.5, -0.5..0.5],
    ) {
        let (hole, start) = (hole(spin), DVec3::from(place).normalize() * radius);
        let mut fall = FreeFall::new(hole, start, velocity.into()).unwrap();
        let (first, (inner, outer)) = (at(&mut fall, 0.0), hole.kerr.horizons());
        prop_assert!(first.position.distance(start) < 1e-9 && first.velocity.unwrap().distance(velocity.into()) < 1e-9);
        let states = [1.0, 7.0, 30.0, 120.0, 900.0].map(|time| at(&mut fall, time));
        for state in &states {
            prop_assert!(state.radius > inner && state.position.is_finite() && state.turn.is_finite(), "{state:?}");
            prop_assert!(!state.has_ended || state.radius < inner + 0.021 * (outer - inner), "{state:?}");
            if state.radius > outer + 0.5 {
                let [now, then] = [state, &first].map(|it| constants(hole.kerr.spin, it));
                prop_assert!(now.abs_diff_eq(then, 1e-5 * then.length()), "{now} and {then}");
            }
        }
        // Scrubbing back gives the same bits.
        prop_assert_eq!([120.0, 7.0].map(|time| at(&mut fall, time)), [states[3], states[1]]);
    }
}
