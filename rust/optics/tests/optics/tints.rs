//! The colours for sixteen rays, against those for one.

use fearless_simd::dispatch;
use geodesic_optics::BlackBody;
use geodesic_simd::{ALL, LANES, Lanes, Lanes3, SimdLevel};

/// Sixteen values, each `ratio` times the one before.
fn series(first: f32, ratio: f32) -> Lanes {
    Lanes(std::array::from_fn(|lane| first * ratio.powi(lane as i32)))
}

#[test]
fn tints_match_whether_or_not_the_shifts_are_close() {
    for (first, ratio) in (0..60).flat_map(|step| [1.001, 1.1].map(|ratio| (0.4 * 1.1f32.powi(step), ratio))) {
        let shifts = series(first, ratio);
        let tints = dispatch!(SimdLevel::chosen().level, simd => Lanes3::of(BlackBody::tints(shifts.get(simd), ALL)));
        for lane in 0..LANES {
            let want = BlackBody::tint(shifts.0[lane]);
            assert!(tints.lane(lane).abs_diff_eq(want, 2e-3 * want.max_element()), "at {}", shifts.0[lane]);
        }
    }
}

#[test]
fn hues_match() {
    let kelvin = series(1000.0, 1.4);
    let hues = dispatch!(SimdLevel::chosen().level, simd => Lanes3::of(BlackBody::hues(kelvin.get(simd))));
    for (lane, kelvin) in kelvin.0.into_iter().enumerate() {
        assert!(hues.lane(lane).abs_diff_eq(BlackBody::relative_to(kelvin).color(kelvin), 0.03), "at {kelvin}");
    }
}
