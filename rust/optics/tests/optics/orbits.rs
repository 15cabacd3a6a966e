//! Circular orbits and discs, from the Kerr metric in Boyer–Lindquist coordinates, in units of the mass.

use geodesic_geometry::Placement;
use geodesic_optics::{Disc, DiscSettings, Field, Kerr};
use geodesic_testkit::{SceneRandom, hole};
use glam::DVec3;

use crate::calculus::{derivative, integral};

const SPINS: [f64; 8] = [-0.998, -0.5, -1e-7, 0.0, 1e-4, 0.3, 0.9, 0.998];

/// `g_tt`, `g_tφ` and `g_φφ` in the equator.
fn metric(a: f64, rho: f64) -> [f64; 3] {
    [2.0 / rho - 1.0, -2.0 * a / rho, rho * rho + a * a + 2.0 * a * a / rho]
}

struct Gas {
    omega: f64,
    time_rate: f64,
    energy: f64,
    momentum: f64,
}

/// It is in free fall where `g_tt + 2Ω g_tφ + Ω² g_φφ` does not change with `ρ`.
fn gas(a: f64, rho: f64) -> Gas {
    let [tt, tp, pp] = [-2.0 / (rho * rho), 2.0 * a / (rho * rho), 2.0 * rho - 2.0 * (a / rho).powi(2)];
    let omega = ((tp * tp - tt * pp).sqrt() - tp) / pp;
    let [tt, tp, pp] = metric(a, rho);
    let time_rate = (-tt - 2.0 * omega * tp - omega * omega * pp).powf(-0.5);
    Gas { omega, time_rate, energy: -(tt + omega * tp) * time_rate, momentum: (tp + omega * pp) * time_rate }
}

/// Page and Thorne's integral: `−Ω′ / (ρ (E − ΩL)²) · ∫ (E − ΩL) L′ dρ`, from the innermost stable orbit.
fn flux(a: f64, rho: f64) -> f64 {
    let binding = |rho| gas(a, rho).energy - gas(a, rho).omega * gas(a, rho).momentum;
    let torque = |rho| binding(rho) * derivative(|rho| gas(a, rho).momentum, rho);
    let total = integral(torque, Kerr { spin: a }.innermost_stable_orbit(), rho);
    -derivative(|rho| gas(a, rho).omega, rho) / (rho * binding(rho).powi(2)) * total
}

#[test]
fn the_innermost_stable_orbit_has_the_least_angular_momentum() {
    for spin in SPINS {
        let edge = Kerr { spin }.innermost_stable_orbit();
        let slope = |rho| derivative(|rho| gas(spin, rho).momentum, rho);
        assert!(slope(edge * 0.99999) < 0.0 && slope(edge * 1.00001) > 0.0, "spin {spin}: {edge}");
    }
    assert_eq!(Kerr { spin: 0.0 }.innermost_stable_orbit(), 6.0);
}

#[test]
fn orbits_are_in_free_fall() {
    for (spin, share) in SPINS.into_iter().flat_map(|spin| [1.0, 1.7, 40.0].map(|share| (spin, share))) {
        let rho = Kerr { spin }.innermost_stable_orbit() * share;
        let (got, want) = (Kerr { spin }.orbit(rho), gas(spin, rho));
        assert!((got.angular_velocity / want.omega - 1.0).abs() < 1e-10, "spin {spin} at {rho}");
        assert!((got.time_rate / want.time_rate - 1.0).abs() < 1e-10, "spin {spin} at {rho}");
    }
}

#[test]
fn the_flux_is_page_and_thornes_integral() {
    for spin in SPINS {
        let (closed, edge) = (Kerr { spin }.disc_flux(), Kerr { spin }.innermost_stable_orbit());
        let ratios = [1.02, 1.3, 2.0, 5.0, 20.0].map(|share| closed(edge * share) / flux(spin, edge * share));
        assert!(ratios.iter().all(|ratio| (ratio / ratios[2] - 1.0).abs() < 1e-4), "spin {spin}: {ratios:?}");
        assert!(closed(edge) < 1e-12 && closed(edge * 0.5) < 1e-12);
    }
}

#[test]
fn a_discs_temperature_is_the_fourth_root_of_its_flux_whichever_way_it_turns() {
    for (spin, is_retrograde, felt) in [(0.0, false, 0.0), (0.9, false, 0.9), (-0.9, false, 0.9), (0.6, true, -0.6)] {
        let settings = DiscSettings { outer: 30.0, is_retrograde, temperature: 9000.0, ..DiscSettings::default() };
        let disc = Disc::new(settings, &hole(2.0, spin, 100.0)).unwrap();
        let edge = Kerr { spin: felt }.innermost_stable_orbit();
        let rings = (1..=100).map(|ring| edge * (30.0 / edge).powf(f64::from(ring) / 100.0));
        let fluxes: Vec<(f64, f64)> = rings.map(|rho| (rho, flux(felt, rho))).collect();
        let peak = fluxes.iter().map(|ring| ring.1).fold(0.0, f64::max);
        for (rho, flux) in fluxes {
            let (got, want) = (f64::from(disc.temperature_at(rho as f32)), 9000.0 * (flux / peak).powf(0.25));
            assert!((got - want).abs() < 3.0, "spin {spin} at {rho}: {got} is not {want}");
        }
        let rho = |r: f32| f64::from(r + 2.0 + (1.0 - spin * spin) / r) / 2.0;
        assert!((rho(disc.radii.0) - edge).abs() < 1e-5 && (rho(disc.radii.1) - 30.0).abs() < 1e-5);
    }
}

#[test]
fn a_disc_needs_a_hole_and_room_outside_its_inner_edge() {
    let disc =
        |inner, outer, mass| Disc::new(DiscSettings { inner, outer, ..Default::default() }, &hole(mass, 0.0, 9.0));
    assert!(disc(0.0, 6.0, 1.0).is_none() && disc(9.0, 8.0, 1.0).is_none() && disc(0.0, 15.0, 0.0).is_none());
    for (inner, outer) in [(0.0, 6.001), (0.0, 1e9), (9e8, 1e9)] {
        let disc = disc(inner, outer, 1.0).unwrap();
        assert!([0.0, 6.0, outer, f32::INFINITY, f32::NAN].iter().all(|&rho| disc.temperature_at(rho).is_finite()));
    }
}

#[test]
fn a_clock_at_rest_runs_at_the_root_of_g_tt_and_not_at_all_in_the_ergosphere() {
    let mut random = SceneRandom::new(1);
    for spin in SPINS.repeat(50) {
        let (transform, x) = (random.distortion(5.0), random.direction() * f64::from(random.between(0.51, 2.0)));
        let field = Field::new(hole(3.0, spin as f32, 4.0), Placement::new(transform).unwrap());
        let rho = x.length() + 1.0 + (1.0 - spin * spin) / (4.0 * x.length());
        let square = 1.0 - 2.0 * rho / (rho * rho + (spin * x.normalize().dot(DVec3::Y)).powi(2));
        let got = field.lapse(transform.as_daffine3().transform_point3(x * 3.0));
        assert!((got * got - square.max(0.0)).abs() < 1e-6, "spin {spin} at {x}");
    }
}
