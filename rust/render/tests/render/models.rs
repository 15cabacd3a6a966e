//! Every model of field, alone and mixed.

use geodesic_material::Cull;
use geodesic_optics::{Chart, DiscSettings, FieldSettings, MetricModel, PlaneWaves, RayStatus, ShapeType};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_simd::SimdLevel;
use geodesic_testkit::{SceneRandom, TestScene, formula_field, hole, quad_grid};
use glam::{Affine3A, DVec3, UVec2, Vec3};

use crate::comparison::{Comparison, distance, ray_of};
use crate::requests::{IntoRequest, look, render};

const SIZE: UVec2 = UVec2::new(139, 101);

/// From outside the fields, from among them, or with parallel rays.
fn request_for(scene: TestScene, viewpoint: usize) -> RenderRequest {
    match viewpoint % 3 {
        0 => scene.request(Vec3::new(0.0, 1.0, 18.0), Projection::Perspective, 0.7, SIZE),
        1 => scene.request(Vec3::new(0.5, 1.0, 3.0), Projection::Perspective, 1.6, SIZE),
        _ => scene.request(Vec3::new(0.0, 1.0, 18.0), Projection::Orthogonal, 13.0, SIZE),
    }
}

fn mixture(seed: u8) -> RenderRequest {
    let mut random = SceneRandom::new(seed);
    let mut scene = random.landscape(0);
    for _ in 0..random.one_of(&[2, 4, 9]) {
        let radius = random.one_of(&[0.5, 2.0, 2.0, 5.0]);
        scene.add_field(random.any_field(radius), random.distortion(6.0));
    }
    if seed.is_multiple_of(2) {
        let chart = random.one_of(&[Chart::Ellis, Chart::Portal]);
        scene.pair(
            [Vec3::new(-4.0, 2.0, 6.0), Vec3::new(5.0, 0.0, -3.0)].map(|center| random.mouth(chart, center)),
            4.0,
        );
    }
    if seed % 4 == 1 {
        scene.hole_with_disc(
            hole(0.25, random.between(-1.0, 1.0), 6.0),
            DiscSettings::default(),
            random.distortion(4.0),
        );
    }
    request_for(scene, seed.into())
}

#[test]
fn each_model_matches_the_reference() {
    let (mut random, mut comparison) = (SceneRandom::new(1), Comparison::default());
    for model in MetricModel::OF_SOURCES.iter().copied().skip(2) {
        for trial in 0..4 {
            let mut scene = if trial % 3 == 0 { random.landscape(0) } else { TestScene::default() };
            scene.add_field(random.field_of(model, 5.0), random.distortion(1.5));
            comparison.compare(&format!("{model:?} {trial}"), &request_for(scene, trial), 211);
        }
    }
    comparison.require(0.995, 0.001);
}

#[test]
fn mixtures_with_wormholes_and_discs_match_the_reference() {
    let mut comparison = Comparison::default();
    for seed in 0..24 {
        comparison.compare(&format!("seed {seed}"), &mixture(seed), 149);
    }
    comparison.require(0.98, 0.001);
}

#[test]
fn every_vector_level_has_every_model() {
    for simd in SimdLevel::available() {
        let (mut random, mut comparison) = (SceneRandom::new(2), Comparison::default());
        let mut requests = vec![mixture(4), mixture(9)];
        for model in MetricModel::OF_SOURCES.iter().copied().skip(2) {
            let mut scene = TestScene::default();
            scene.add_field(FieldSettings { spin: 0.9, ..random.field_of(model, 6.0) }, random.distortion(1.0));
            requests.push(request_for(scene, 0));
        }
        for (index, mut request) in requests.into_iter().enumerate() {
            request.settings.simd = simd;
            comparison.compare(&format!("{} {index}", simd.name()), &request, 353);
        }
        comparison.require(0.99, 0.0);
    }
}

#[test]
fn halving_the_tolerance_reduces_the_error() {
    let (mut random, tolerances) = (SceneRandom::new(3), [0.008, 0.004, 0.002, 0.001, 0.0005]);
    for model in MetricModel::OF_SOURCES.iter().copied().skip(2) {
        let mut scene = TestScene::default();
        let field = FieldSettings { shape: ShapeType::Sphere, spin: 0.9, ..random.field_of(model, 8.0) };
        scene.add_field(field, random.similarity(0.5));
        let mut request = request_for(scene, 0);
        let rays: Vec<_> =
            (0..request.settings.pixel_count()).step_by(131).map(|at| (at, ray_of(&request, at))).collect();
        let errors = tolerances.map(|tolerance| {
            request.settings.tolerance = tolerance;
            let pixels = render(&request, 2);
            let mut errors: Vec<f64> = rays.iter().map(|(at, ray)| distance(ray, pixels[*at])).collect();
            errors.sort_by(f64::total_cmp);
            errors[..errors.len() * 97 / 100].iter().sum::<f64>() / errors.len() as f64
        });
        for (pair, tolerance) in errors.windows(2).zip(&tolerances[1..]) {
            // That far under the tolerance, it is the size of the field that limits the steps.
            assert!(pair[1] < pair[0] || pair[1] < f64::from(tolerance / 50.0), "{model:?}: {errors:?}");
        }
    }
}

#[test]
fn long_steps_through_weak_turbulence_match_the_reference() {
    let mut comparison = Comparison::default();
    for seed in 0..36 {
        let mut random = SceneRandom::new(seed);
        let mut scene = if seed % 4 == 0 { TestScene::default() } else { random.landscape(0) };
        let (r_outer, shape) = (random.one_of(&[1.0, 6.0, 6.0]), random.one_of(&[ShapeType::Sphere, ShapeType::Box]));
        let waves_across: f32 = random.one_of(&[1.5, 4.0, 10.0, 40.0]);
        let waves = PlaneWaves::new((r_outer / waves_across).into(), DVec3::Y, seed.into(), 0.0);
        let amp = random.one_of(&[0.0003, 0.003, 0.01, -0.025]) / waves_across.max(3.0);
        let (model, turbulence) = (MetricModel::Turbulence, Some(waves.into()));
        let haze = FieldSettings { model, shape, r_outer, amp, turbulence, ..FieldSettings::default() };
        scene.add_field(haze, random.distortion(1.5));
        if seed % 5 == 0 {
            scene.add_field(random.field_of(MetricModel::Luneburg, 1.5), random.similarity(4.0));
        }
        let mut request = request_for(scene, seed.into());
        request.settings.tolerance = random.one_of(&[0.0005, 0.002, 0.002, 0.01]);
        comparison.compare(&format!("seed {seed}"), &request, 211);
    }
    comparison.require(0.995, 0.001);
}

#[test]
fn no_ray_passes_a_wall_that_is_just_behind_a_small_haze() {
    for (seed, shape) in (0..).zip([ShapeType::Sphere, ShapeType::Box].repeat(3)) {
        let (mut scene, turbulence) = (TestScene::default(), Some(PlaneWaves::new(0.2, DVec3::Y, seed, 0.0).into()));
        let haze = FieldSettings { model: MetricModel::Turbulence, shape, turbulence, ..FieldSettings::default() };
        scene.add_field(FieldSettings { r_outer: 1.0, amp: 1e-4, ..haze }, Affine3A::IDENTITY);
        let wall = quad_grid(2, |x, y| Vec3::new(x as f32 * 900.0 - 900.0, y as f32 * 900.0 - 900.0, -1.05));
        scene.add_grey_mesh(&wall, Affine3A::IDENTITY, Cull::Disabled);
        let eye = Vec3::new(4.0 * seed as f32, 1.0, 18.0);
        let mut request = scene.request(eye, Projection::Perspective, 0.3, SIZE);
        look(&mut request, -eye);
        let pixels = render(&request, 2);
        assert_eq!(pixels.iter().filter(|pixel| pixel[3] != RayStatus::Hit as u8 as f32).count(), 0, "seed {seed}");
    }
}

#[test]
fn a_desert_road_turns_grazing_rays_to_the_sky() {
    let mut comparison = Comparison::default();
    for (amp, depth, floor) in [(3e-4, 0.05, 0.0), (0.002, 0.3, 0.0), (-0.001, 2.0, 0.0), (3e-4, 0.05, 0.1)] {
        let mut scene = TestScene::default();
        let road = quad_grid(2, |x, z| Vec3::new(x as f32 - 1.0, 0.0, z as f32 - 1.0) * 2000.0);
        scene.add_grey_mesh(&road, Affine3A::IDENTITY, Cull::Disabled);
        let air = FieldSettings { amp, coefficients: [depth; 3], r_outer: 1000.0, ..FieldSettings::default() };
        let air = FieldSettings { model: MetricModel::Mirage, shape: ShapeType::Box, ..air };
        scene.add_field(air, Affine3A::from_translation(Vec3::Y * floor));
        let mut request = scene.request(Vec3::Y * 1.6, Projection::Perspective, 0.16, SIZE);
        look(&mut request, Vec3::new(0.2, -0.03, -1.0));
        comparison.compare(&format!("{amp} over {depth}"), &request, 37);
    }
    comparison.require(0.97, 0.0);
}

#[test]
fn light_refracts_at_the_surfaces_of_fields_that_overlap() {
    let mut comparison = Comparison::default();
    for seed in 0..12 {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(0);
        for _ in 0..=seed % 4 {
            let text = random.one_of(&["1.5", "0.8", "1.33 + 0.03 * POSITION.y"]);
            let (shape, radius) = (random.one_of(&[ShapeType::Sphere, ShapeType::Box]), random.between(0.3, 4.0));
            scene.add_field(formula_field(text, shape, radius), random.distortion(3.0));
        }
        // From inside, total reflection can trap a ray for hundreds of bounces, each of which magnifies its error.
        comparison.compare(&format!("seed {seed}"), &request_for(scene, usize::from(seed % 2 * 2)), 97);
    }
    comparison.require(0.995, 0.001);
}
