//! The colours of hot bodies.

use geodesic_optics::BlackBody;
use glam::{Vec2, Vec3A};

/// CIE XYZ, by the primaries of sRGB.
fn xyz(color: Vec3A) -> Vec3A {
    let rows = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];
    rows.map(|row| color.dot(row.into())).into()
}

#[test]
fn chromaticities_lie_on_the_planckian_locus() {
    // For the CIE 1931 observer. 2856 K is illuminant A, and the last is the limit of infinite heat.
    let locus = [
        (2000.0, 0.5267, 0.4133),
        (2856.0, 0.4476, 0.4074),
        (4000.0, 0.3805, 0.3768),
        (5000.0, 0.3451, 0.3516),
        (6500.0, 0.3135, 0.3237),
        (10_000.0, 0.2807, 0.2884),
        (1e7, 0.2399, 0.2342),
    ];
    for (kelvin, x, y) in locus {
        let color = xyz(BlackBody::relative_to(kelvin).color(kelvin));
        let got = color.truncate() / color.element_sum();
        assert!(got.distance(Vec2::new(x, y)) < 0.004, "{kelvin} K: {got}");
        assert!((color.y - 1.0).abs() < 1e-3, "{kelvin} K has a luminance of {}", color.y);
    }
}

#[test]
fn luminance_follows_plancks_law_near_the_eyes_peak() {
    let planck = |kelvin: f32| (0.014_388 / (557e-9 * kelvin)).exp_m1().recip();
    for kelvin in [4000.0, 10_000.0, 1e5, 1e6] {
        let got = xyz(BlackBody::relative_to(6500.0).color(kelvin)).y;
        assert!((got / (planck(kelvin) / planck(6500.0)) - 1.0).abs() < 0.05, "{kelvin} K: {got}");
    }
}

#[test]
fn a_shift_to_the_red_dims_blue_most_and_no_shift_changes_nothing() {
    assert!(BlackBody::tint(1.0).abs_diff_eq(Vec3A::ONE, 1e-5));
    let (red, blue) = (BlackBody::tint(0.7), BlackBody::tint(1.4));
    assert!([0.0, red.z, red.y, red.x, 1.0, blue.x, blue.y, blue.z].is_sorted_by(|a, b| a < b), "{red} and {blue}");
}

#[test]
fn any_temperature_gives_a_finite_colour() {
    for unit in [1000.0, 1e5] {
        for kelvin in [f32::NAN, -1.0, 0.0, 200.0, 201.0, 1e7, f32::INFINITY] {
            let color = BlackBody::relative_to(unit).color(kelvin);
            assert!(color.is_finite() && color.min_element() >= 0.0, "{kelvin} K: {color}");
        }
    }
    assert_eq!(BlackBody::tint(0.0), Vec3A::ZERO);
}
