//! Black holes, with and without spin.

use std::f64::consts::PI;

use geodesic_optics::RayStatus;
use geodesic_testkit::{SceneRandom, alone, hole};
use glam::{Affine3A, DVec3};

use crate::hamiltonian::Photon;
use crate::local_rays::{assert_near, trace_in};

const SPINS: [f32; 7] = [0.0, 0.01, -0.5, 0.9, -0.97, 0.998, -0.998];

/// In masses.
const OUTER: f64 = 32.0;

/// Sends the same light round a hole of this mass and pose. Returns whether it came back out of the ergosphere.
#[track_caller]
fn compare(photon: Photon, time: f64, mass: f32, node: Affine3A, allowed: f64) -> bool {
    let scene = alone(hole(mass, photon.spin as f32, OUTER as f32 * mass), node);
    let ray = trace_in(&scene, node, photon.x * f64::from(mass), photon.velocity() * time, time < 0.0);
    let (journey, case) = (photon.fly(OUTER, time), format!("spin {} at {} with {}", photon.spin, photon.x, photon.p));
    assert_eq!(ray.status, if journey.end.is_some() { RayStatus::Escaped } else { RayStatus::Absorbed }, "{case}");
    let Some(end) = journey.end else { return false };
    let turn_error = ray.direction.distance(end.velocity().normalize() * time);
    let error = turn_error.max(end.x.distance(ray.position / f64::from(mass)) / OUTER);
    assert!(error < allowed, "{case}: {error:.2e}");
    journey.was_in_ergosphere
}

#[test]
fn rays_follow_hamiltons_equations_forward_and_backward() {
    let mut random = SceneRandom::new(1);
    for spin in SPINS.map(f64::from).repeat(24) {
        let (x, time) = (random.direction() * random.one_of(&[1.1, 2.0, 6.0, 30.0]), random.one_of(&[1.0, -1.0]));
        let photon = Photon { spin, x, p: (random.point(7.0) - x) * time };
        compare(photon, time, random.one_of(&[0.125, 1.0, 64.0]), random.hole_transform(spin as f32, 1.0), 5e-6);
    }
}

#[test]
fn the_axis_is_not_special() {
    for spin in SPINS.map(f64::from) {
        let rays = [
            (DVec3::Y * 20.0, -DVec3::Y),
            (DVec3::Y * 1.2, DVec3::Y),
            (DVec3::Y * -20.0, DVec3::new(0.3, 1.0, 0.0)),
            (DVec3::Y * 3.0, DVec3::X),
            (DVec3::new(-20.0, 7.0, 0.0), DVec3::X),
        ];
        for (x, p) in rays {
            compare(Photon { spin, x, p }, 1.0, 1.0, Affine3A::IDENTITY, 1e-6);
        }
    }
}

#[test]
fn rays_that_only_just_escape_from_the_ergosphere_follow_them_too() {
    let (mut random, mut returns) = (SceneRandom::new(3), 0);
    for spin in [0.8, -0.9, 0.97, 0.998, -0.998].map(|spin: f32| f64::from(spin)).repeat(4) {
        let (x, time) =
            ((random.direction() * DVec3::new(1.0, 0.5, 1.0)).normalize() * 12.0, random.one_of(&[1.0, -1.0]));
        let with_spin = DVec3::Y.cross(x).normalize() * spin.signum();
        let aside = (with_spin + random.point(0.4)).reject_from(x).normalize();
        let photon = |miss: f64| Photon { spin, x, p: aside * miss - x * time };
        let (mut falls, mut escapes) = (0.0, 8.0);
        for _ in 0..14 {
            let miss = f64::midpoint(falls, escapes);
            *if photon(miss).fly(OUTER, time).end.is_some() { &mut escapes } else { &mut falls } = miss;
        }
        for miss in [falls - 0.003, escapes + 0.003, escapes + 0.1] {
            // Not turned: this near the edge, the rounding of an `f32` basis moves the end point by 0.003.
            returns += u32::from(compare(photon(miss), time, 1.0, Affine3A::IDENTITY, 3e-5));
        }
    }
    assert!(returns >= 20, "only {returns} came back");
}

#[test]
fn the_shadows_edges_in_the_equator_are_bardeens() {
    for (spin, side) in SPINS.into_iter().flat_map(|spin| [(spin, 1.0), (spin, -1.0)]) {
        let (scene, a) = (alone(hole(1.0, spin, 1e6), Affine3A::IDENTITY), f64::from(spin) * side);
        let edge = 6.0 * ((-a).acos() / 3.0).cos() - a;
        // Passing +Z along +X is right-handed about +Y, and backward in time it is the opposite.
        for (is_backward, z) in [(false, side * edge), (true, -side * edge)] {
            let past =
                |share| trace_in(&scene, Affine3A::IDENTITY, DVec3::new(-2e6, 0.0, z * share), DVec3::X, is_backward);
            assert_eq!(
                [past(0.9999).status, past(1.0001).status],
                [RayStatus::Absorbed, RayStatus::Escaped],
                "spin {a}"
            );
        }
    }
}

#[test]
fn without_spin_the_bend_is_darwins_integral() {
    let scene = alone(hole(1.0, 0.0, 1e7), Affine3A::IDENTITY);
    for closest in [3.05, 3.5, 5.0, 20.0f64] {
        // With u = 1/ρ = sin ψ / closest, the integrand of dφ = du / √(1/b² − u² + 2u³) has no pole.
        let rate = |s: f64| (1.0 - 2.0 / closest * (1.0 + s + s * s) / (1.0 + s)).powf(-0.5);
        let sweep = (0..4000).map(|i| rate(((f64::from(i) + 0.5) * PI / 8000.0).sin())).sum::<f64>() * PI / 4000.0;
        let (impact, (sin, cos)) = (closest / (1.0 - 2.0 / closest).sqrt(), (sweep - PI).sin_cos());
        let ray = trace_in(&scene, Affine3A::IDENTITY, DVec3::new(-2e7, impact / (1.0 + 2e-7), 0.0), DVec3::X, false);
        // The photon sphere, at 3, magnifies errors.
        assert_near(ray.direction, DVec3::new(cos, -sin, 0.0), 1e-7 + 3e-6 / (closest - 3.0).powi(2));
    }
}
