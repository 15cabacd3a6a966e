use std::sync::Arc;

use fearless_simd::Level;
use geodesic_pool::Pool;
use geodesic_postprocess::{
    Adjustments, Alpha, Blend, Correction, FloatImage, Glow, Grade, Layout, PostProcessor, Texel, ToneMapper,
};
use glam::{UVec2, UVec3};
use proptest::array::uniform;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{post_process, post_process_pixel};

fn number() -> impl Strategy<Value = f32> + Clone {
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-40, 0.0, -1.0, 1e4];
    prop_oneof![6 => 0.0..2.0_f32, 1 => select(wild.to_vec())]
}

/// A few random texels, repeated.
fn picture(sides: u32) -> impl Strategy<Value = (UVec2, Vec<Texel>)> {
    let side = || prop_oneof![1..4_u32, 1..sides];
    (side(), side(), vec(uniform(number()), 1..24))
        .prop_map(|(x, y, some)| (UVec2::new(x, y), some.into_iter().cycle().take((x * y) as usize).collect()))
}

fn glow() -> impl Strategy<Value = Glow> {
    let blend = select(vec![Blend::Add, Blend::Screen, Blend::SoftLight, Blend::Replace, Blend::Mix]);
    (uniform(number()), uniform(number()), blend, option::of(picture(40)), any::<[bool; 2]>()).prop_map(
        |(levels, [intensity, strength, mix, bloom, threshold, ramp, cap, map_strength], blend, map, flags)| Glow {
            levels,
            is_normalized: flags[0],
            intensity,
            strength,
            mix,
            bloom,
            blend,
            threshold,
            ramp,
            cap,
            map: map.and_then(|(size, texels)| FloatImage::new(size, &texels)).map(Arc::new),
            map_strength,
            is_bicubic: flags[1],
        },
    )
}

fn adjustments() -> impl Strategy<Value = Adjustments> {
    (uniform(number()), picture(6), 0..3).prop_map(|([brightness, contrast, saturation], (size, texels), kind)| {
        let correction = match kind {
            0 => None,
            1 => Correction::lut_1d(&texels),
            _ => Correction::lut_3d(UVec3::new(size.x, 2, size.y), &texels.repeat(2)),
        };
        Adjustments { brightness, contrast, saturation, correction: correction.map(Arc::new) }
    })
}

fn grade() -> impl Strategy<Value = Grade> {
    let shown = option::of(uniform(prop_oneof![0..300_u32, Just(u32::MAX)]));
    let choices = (0..5_usize, 0..3_usize, 0..3_usize);
    (uniform(number()), choices, option::weighted(0.8, glow()), option::of(adjustments()), shown).prop_map(
        |([exposure, white, contrast], (mapper, layout, alpha), glow, adjustments, shown)| Grade {
            auto_exposure: None,
            exposure,
            tone_mapper: [
                ToneMapper::Linear,
                ToneMapper::Reinhard { white },
                ToneMapper::Filmic { white },
                ToneMapper::Aces { white },
                ToneMapper::Agx { white, contrast },
            ][mapper],
            glow,
            adjustments,
            shown_size: shown.map(UVec2::from),
            layout: [Layout::Camera, Layout::Equirectangular, Layout::Dome][layout],
            alpha: [Alpha::Opaque, Alpha::Premultiplied, Alpha::Straight][alpha],
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_picture_has_the_same_codes_whatever_the_threads_the_cpu_and_the_frames_before(
        frames in vec((grade(), picture(120)), 2),
    ) {
        let (pool, mut post_processor) = (Pool::new(3).unwrap(), PostProcessor::default());
        for (grade, (size, pixels)) in frames {
            let mut codes = vec![[0; 4]; pixels.len()];
            pool.install(|| post_processor.apply_with_simd_level(Level::baseline(), &grade, size, &pixels, &mut codes));
            prop_assert!(codes == post_process(&grade, size, &pixels));
            prop_assert_eq!(grade.sanitized(), grade.sanitized());
        }
    }
}

#[test]
fn a_pixel_that_is_not_a_number_is_black_and_does_not_spread() {
    let (size, grade) =
        (UVec2::splat(33), Grade { glow: Some(Glow { bloom: 1.0, ..Glow::default() }), ..Grade::default() });
    let with = |value: f32| {
        let mut pixels = vec![[0.5; 4]; 33 * 33];
        (pixels[500], pixels[32]) = ([value; 4], [value; 4]);
        post_process(&grade, size, &pixels)
    };
    assert!(with(f32::NAN) == with(0.0) && with(f32::NEG_INFINITY) == with(0.0));
    assert!(with(f32::INFINITY).iter().all(|code| code[0] >= 188));
}

#[test]
fn infinite_light_is_white_under_every_tone_mapper() {
    let white = 4.0;
    for tone_mapper in [
        ToneMapper::Linear,
        ToneMapper::Reinhard { white },
        ToneMapper::Filmic { white },
        ToneMapper::Aces { white },
        ToneMapper::Agx { white, contrast: 1.25 },
    ] {
        let grade = Grade { tone_mapper, exposure: f32::INFINITY, ..Grade::default() };
        assert_eq!(post_process_pixel(&grade, [f32::INFINITY; 3]), [255; 3], "{tone_mapper:?}");
    }
}
