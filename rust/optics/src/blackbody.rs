//! The colour of a hot body, in linear sRGB.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use geodesic_simd::{Bits, F, Lanes3, V3, approximate_recip, each_bit, first_lane, map3, mask, max_where, polynomial};
use glam::{DMat3, DVec3, Vec3A, Vec4};

/// Kelvin. Colder is black, and hotter has the same hue.
const RANGE: (f32, f32) = (200.0, 1e7);
const INTERVALS: usize = 1024;

/// The temperature that stands for the light of surfaces and skies.
const DAYLIGHT: f32 = 6500.0;

/// By the logarithm of temperature: the colour at unit luminance, then the logarithm of luminance.
static TABLE: LazyLock<Vec<Vec4>> = LazyLock::new(|| {
    let temperature =
        |index: usize| f64::from(RANGE.0) * f64::from(RANGE.1 / RANGE.0).powf(index as f64 / INTERVALS as f64);
    let matching: Vec<(f64, DVec3)> = (380..=780).step_by(5).map(f64::from).map(|nm| (nm, matching(nm))).collect();
    let srgb_from_xyz =
        DMat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let entry = |kelvin: f64| {
        let planck = |nm: f64| (550.0 / nm).powi(5) / (1.438_777e7 / (nm * kelvin)).exp_m1();
        let xyz: DVec3 = matching.iter().map(|&(nm, weights)| weights * planck(nm)).sum();
        (srgb_from_xyz * xyz / xyz.y).max(DVec3::ZERO).extend(xyz.y.ln()).as_vec4()
    };
    (0..=INTERVALS).map(|index| entry(temperature(index))).collect()
});

/// The shifts that [`TINTS`] spans, and how many low bits of a shift lie within one of its entries.
const SHIFTS: (f32, f32) = (1.0 / 32.0, 2048.0);
const FINE_BITS: u32 = 17;

/// By the high bits of a shift: the middle of its entry, and the tint there as a parabola.
static TINTS: LazyLock<Vec<(f32, [Vec3A; 3])>> = LazyLock::new(|| {
    let entry = |high: u32| {
        let [first, last] = [high, high + 1].map(|it| f32::from_bits(it << FINE_BITS));
        let (middle, reach) = (first.midpoint(last), last - first);
        let [before, at, after] = [-reach, 0.0, reach].map(|offset| BlackBody::tint(middle + offset));
        (middle, [at, (after - before) / (2.0 * reach), (after + before - 2.0 * at) / (2.0 * reach * reach)])
    };
    (SHIFTS.0.to_bits() >> FINE_BITS..=SHIFTS.1.to_bits() >> FINE_BITS).map(entry).collect()
});

/// The CIE 1931 observer, by the fit of Wyman, Sloan and Shirley.
fn matching(nm: f64) -> DVec3 {
    let lobe = |peak: f64, below: f64, above: f64| {
        (-0.5 * ((nm - peak) / if nm < peak { below } else { above }).powi(2)).exp()
    };
    DVec3::new(
        1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
        0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
        1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
    )
}

/// Colours in units of the luminance at one temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlackBody {
    log_unit: f32,
}

impl BlackBody {
    pub fn relative_to(kelvin: f32) -> Self {
        Self { log_unit: look_up(kelvin).w }
    }

    #[inline]
    pub fn color(self, kelvin: f32) -> Vec3A {
        let entry = look_up(kelvin);
        if kelvin > RANGE.0 { Vec3A::from_vec4(entry) * (entry.w - self.log_unit).exp() } else { Vec3A::ZERO }
    }

    /// The factor on each channel of daylight that is received at `shift` times its frequency.
    #[inline]
    pub fn tint(shift: f32) -> Vec3A {
        static WHITE: LazyLock<Vec4> = LazyLock::new(|| look_up(DAYLIGHT));
        Self { log_unit: WHITE.w }.color(DAYLIGHT * shift) / Vec3A::from_vec4(*WHITE)
    }

    /// The same for some lanes, of which there must be one.
    #[inline(always)]
    pub fn tints<S: Simd>(shifts: F<S>, lanes: Bits) -> V3<S> {
        let (simd, shifts, table) = (shifts.simd, shifts.max_precise(SHIFTS.0).min(SHIFTS.1), &*TINTS);
        let index = |lane: usize| ((shifts[lane].to_bits() - SHIFTS.0.to_bits()) >> FINE_BITS) as usize;
        let (middle, [value, slope, curve]) = table[index(first_lane(lanes))];
        let offset = shifts - middle;
        // Neighbours mostly have nearly the same shift.
        let tints = if max_where(mask(simd, lanes), offset.abs()) < 0.025 * middle {
            V3::splat(simd, value).add_scaled(V3::splat(simd, slope).add_scaled(V3::splat(simd, curve), offset), offset)
        } else {
            let mut tints = Lanes3::default();
            for lane in each_bit(lanes) {
                let (middle, [value, slope, curve]) = table[index(lane)];
                tints.set_lane(lane, value + (slope + curve * (shifts[lane] - middle)) * (shifts[lane] - middle));
            }
            tints.get(simd)
        };
        map3!(tints, |it| it.max(0.0))
    }

    /// The colours at unit luminance, by a fit in 1000 K over the temperature. Under 1000 K the hue stays the same.
    #[inline(always)]
    pub fn hues<S: Simd>(kelvin: F<S>) -> V3<S> {
        let coolness = approximate_recip(kelvin.max_precise(1000.0)) * 1000.0;
        let blue = [-33.1277, 106.1259, -125.4715, 60.3424, -1.5219, -8.7197, 2.2626];
        V3 {
            x: polynomial(coolness, [3.32, -13.1386, 21.9188, -21.1658, 11.6632, 1.0511, 0.671]),
            y: polynomial(coolness, [2.3575, -6.8085, 6.1516, 0.1997, -3.3133, 0.5679, 0.9704]).max(0.0),
            z: polynomial(coolness, blue).max(0.0),
        }
    }
}

#[inline]
fn look_up(kelvin: f32) -> Vec4 {
    let place = (kelvin.max(RANGE.0).min(RANGE.1) / RANGE.0).ln() * (INTERVALS as f32 / (RANGE.1 / RANGE.0).ln());
    let index = (place as usize).min(INTERVALS - 1);
    TABLE[index].lerp(TABLE[index + 1], place - index as f32)
}
