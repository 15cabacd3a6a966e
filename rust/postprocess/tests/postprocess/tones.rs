use std::sync::Arc;

use geodesic_postprocess::{Adjustments, Correction, Glow, Grade, Texel, ToneMapper};
use glam::{UVec2, UVec3};

use crate::{decode, post_process, post_process_pixel};

fn adjusted(adjustments: Adjustments) -> Grade {
    Grade { adjustments: Some(adjustments), ..Grade::default() }
}

fn corrected(correction: Option<Correction>) -> Grade {
    adjusted(Adjustments { correction: Some(Arc::new(correction.unwrap())), ..Adjustments::default() })
}

#[test]
fn a_neutral_grade_gives_the_nearest_srgb_code() {
    let pixels: Vec<Texel> =
        (0..256).map(f64::from).map(|code| [decode(code - 0.49), decode(code), decode(code + 0.49), 0.3]).collect();
    let codes = post_process(&Grade::default(), UVec2::new(256, 1), &pixels);
    assert_eq!(codes, (0..=255).map(|code| [code, code, code, 255]).collect::<Vec<_>>());
}

#[test]
fn glow_and_adjustments_are_more_than_tone_mapping() {
    assert!(Grade { exposure: 2.0, ..adjusted(Adjustments::default()) }.is_only_toned());
    assert!(!Grade { glow: Some(Glow::default()), ..Grade::default() }.is_only_toned());
    assert!(!adjusted(Adjustments { contrast: 1.1, ..Adjustments::default() }).is_only_toned());
}

#[test]
fn every_tone_mapper_rises_from_black_to_its_white() {
    let white = 6.0;
    let ramp: Vec<Texel> = (0..=600).map(|step| [step as f32 / 200.0; 4]).collect();
    for tone_mapper in [
        ToneMapper::Reinhard { white },
        ToneMapper::Filmic { white },
        ToneMapper::Aces { white },
        ToneMapper::Agx { white, contrast: 1.25 },
    ] {
        let codes = post_process(&Grade { tone_mapper, exposure: 2.0, ..Grade::default() }, UVec2::new(601, 1), &ramp);
        assert_eq!((codes[0], codes[600]), ([0, 0, 0, 255], [255; 4]), "{tone_mapper:?}");
        assert!(codes[300][0] < 254 && codes.is_sorted_by_key(|code| code[1]), "{tone_mapper:?}");
    }
}

#[test]
fn agx_keeps_middle_grey_at_any_contrast() {
    for contrast in [0.5, 1.25, 2.0] {
        let grade = Grade { tone_mapper: ToneMapper::Agx { white: 16.0, contrast }, ..Grade::default() };
        for light in [0.1799, 0.1801] {
            assert_eq!(post_process_pixel(&grade, [light; 3]), [118; 3]);
        }
    }
}

#[test]
fn brightness_scales_light_and_the_other_adjustments_scale_codes() {
    let (light, usual) = ([100.0, 130.0, 190.0].map(decode), Adjustments::default);
    let dim = light.map(|light| light / decode(2.0 * 255.0));
    assert_eq!(post_process_pixel(&adjusted(Adjustments { brightness: 2.0, ..usual() }), dim), [100, 130, 190]);
    assert_eq!(post_process_pixel(&adjusted(Adjustments { contrast: 0.5, ..usual() }), light), [114, 129, 159]);
    assert_eq!(post_process_pixel(&adjusted(Adjustments { saturation: 2.0, ..usual() }), light), [60, 120, 240]);
}

#[test]
fn tables_are_read_between_their_texels_centres() {
    // Two texels a side have their centres at a quarter and three quarters.
    let light = [0.1, 0.35, 0.7].map(|value| decode(value * 255.0));
    let strip = Correction::lut_1d(&[[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.2, 1.0]]);
    assert_eq!(post_process_pixel(&corrected(strip), light), [255, 51, 46]);
    let turned: Vec<Texel> =
        (0..8).map(|corner| [corner >> 2, corner & 1, corner >> 1 & 1, 1].map(|bit| bit as f32 * 0.8)).collect();
    assert_eq!(post_process_pixel(&corrected(Correction::lut_3d(UVec3::splat(2), &turned)), light), [184, 0, 41]);
    assert_eq!(post_process_pixel(&corrected(Correction::lut_3d(UVec3::ONE, &[[0.2; 4]])), light), [51; 3]);
}

#[test]
fn tables_of_the_wrong_size_are_refused() {
    assert!(Correction::lut_1d(&[]).is_none());
    assert!(Correction::lut_3d(UVec3::ZERO, &[]).is_none());
    assert!(Correction::lut_3d(UVec3::MAX, &[[0.0; 4]]).is_none());
}
