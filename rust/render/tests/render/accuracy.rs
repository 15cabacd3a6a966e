use geodesic_optics::{CurveType, FieldSettings, MetricModel};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_simd::SimdLevel;
use geodesic_testkit::{SceneRandom, TestScene};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::{agreement, error};
use crate::requests::{IntoRequest, render};

fn landscape(seed: u8, fields: usize) -> RenderRequest {
    let (projection, window) =
        if seed % 3 == 2 { (Projection::Orthogonal, 16.0) } else { (Projection::Perspective, 0.9) };
    SceneRandom::new(seed).landscape(fields).request(
        Vec3::new(0.0, 1.0, 18.0),
        projection,
        window,
        UVec2::new(411, 307),
    )
}

#[test]
fn straight_rays_match_the_reference() {
    for seed in 0..6 {
        let share = agreement(&landscape(seed, 0), 7);
        assert!(share >= 0.999, "seed {seed}: {share}");
    }
}

#[test]
fn curved_rays_match_the_reference_in_any_mixture_of_fields() {
    let shares: Vec<f64> =
        (0..24).map(|seed| agreement(&landscape(seed, [1, 2, 4, 12][usize::from(seed % 4)]), 149)).collect();
    assert!(shares.iter().all(|&share| share >= 0.99), "{shares:.3?}");
    assert!(shares.iter().sum::<f64>() / 24.0 >= 0.998, "{shares:.3?}");
}

#[test]
fn every_vector_level_matches_the_reference() {
    for simd in SimdLevel::available() {
        let mut request = landscape(30, 3);
        request.settings.simd = simd;
        let share = agreement(&request, 149);
        assert!(share >= 0.99, "{}: {share}", simd.name());
    }
}

#[test]
fn near_and_far_count_along_the_path() {
    let mut request = landscape(31, 2);
    (request.camera.near, request.camera.far) = (14.0, 24.0);
    assert!(agreement(&request, 149) >= 0.99);
}

#[test]
fn a_tighter_tolerance_gives_a_smaller_error() {
    let mut request = landscape(32, 3);
    let typical_errors = [0.02, 0.002, 0.0002].map(|tolerance| {
        request.settings.tolerance = tolerance;
        let pixels = render(&request, 2);
        let mut errors: Vec<f64> =
            (0..pixels.len()).step_by(307).map(|index| error(&request, &pixels, index)).collect();
        errors.sort_by(f64::total_cmp);
        errors[errors.len() * 95 / 100]
    });
    assert!(typical_errors.is_sorted_by(|coarse, fine| *fine < coarse / 2.0), "{typical_errors:?}");
}

#[test]
fn a_field_smaller_than_the_gaps_between_samples_still_bends_its_pixels() {
    let mut random = SceneRandom::new(33);
    for trial in 0..24 {
        // Three pixels across, 200 m away. A wide black hole has only its core that small.
        let small = FieldSettings { r_outer: 0.6, amp: 0.3, curve: CurveType::Polynomial, ..FieldSettings::default() };
        let wide = FieldSettings { model: MetricModel::BlackHole, mass: 5e-4, r_outer: 400.0, ..small.clone() };
        let mut scene = TestScene::default();
        scene
            .add_field(if trial % 2 == 0 { small } else { wide }, Affine3A::from_translation(random.vector(-4.0, 4.0)));
        let request = scene.request(Vec3::Z * 200.0, Projection::Perspective, 0.064, UVec2::splat(32));
        let pixels = render(&request, 1);
        let wrong = (0..pixels.len()).filter(|&index| error(&request, &pixels, index) > 0.002).count();
        assert_eq!(wrong, 0, "trial {trial}");
    }
}
