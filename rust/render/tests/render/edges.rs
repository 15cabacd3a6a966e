//! Fields that have no boundary, and fields that fade towards theirs.

use geodesic_optics::{Chart, FieldSettings, MetricModel, RayStatus};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, hole};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::{Comparison, distance, ray_of};
use crate::requests::{IntoRequest, look, render, render_view};

const UNBOUNDED: f32 = f32::INFINITY;

#[test]
fn unbounded_holes_and_wormholes_are_within_tolerance_among_things() {
    let mut comparison = Comparison::default();
    for seed in 0..8 {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(usize::from(seed % 3));
        match seed % 4 {
            0 => _ = scene.add_field(hole(0.25, 0.0, UNBOUNDED), random.similarity(3.0)),
            1 => _ = scene.add_field(hole(0.25, 0.9, UNBOUNDED), random.distortion(3.0)),
            2 => {
                for _ in 0..3 {
                    scene.add_field(hole(0.05, 0.0, UNBOUNDED), random.similarity(8.0));
                }
            }
            _ => {
                scene
                    .pair([Vec3::Z * 12.0, Vec3::X * 90.0].map(|center| random.mouth(Chart::Ellis, center)), UNBOUNDED);
            }
        }
        let (projection, window) =
            if seed < 4 { (Projection::Perspective, 1.2) } else { (Projection::Orthogonal, 18.0) };
        comparison.compare(
            &format!("seed {seed}"),
            &scene.request(Vec3::Z * 25.0, projection, window, UVec2::new(160, 120)),
            41,
        );
    }
    comparison.require(0.97, 0.001);
}

/// A hole of unit mass, from a slanted direction.
fn from_afar(spin: f32, r_outer: f32, distance: f32, projection: Projection, window: f32) -> RenderRequest {
    let (mut scene, back) = (TestScene::default(), Vec3::new(0.36, 0.48, 0.8));
    scene.add_field(hole(1.0, spin, r_outer), Affine3A::IDENTITY);
    let mut request = scene.request(back * distance, projection, window, UVec2::splat(256));
    look(&mut request, -back);
    request
}

#[test]
fn an_einstein_ring_is_right_to_a_pixel_from_any_distance() {
    for (spin, masses) in [(0.0, 1e2), (0.0, 1e4), (0.0, 1e6), (0.9, 1e4), (0.9, 1e6), (0.0, 1e8)] {
        let ring = (4.0f32 / masses).sqrt();
        let request = from_afar(spin, UNBOUNDED, masses, Projection::Perspective, (4.0 * ring).max(0.0175));
        let (pixels, pitch) = (render(&request, 2), f64::from(request.camera.window_size.y) / 256.0);
        let errors =
            (0..pixels.len()).step_by(97).map(|index| distance(&ray_of(&request, index), pixels[index]) / pitch);
        let mut errors: Vec<f64> = errors.collect();
        errors.sort_by(f64::total_cmp);
        let error = errors[errors.len() * 99 / 100];
        assert!(error < 1.0, "spin {spin} from {masses} masses: {error} pixels");
    }
}

#[test]
fn a_shadow_has_its_area_from_any_distance() {
    for (spin, masses) in [(0.0, 1e3), (0.0, 1e6), (1e-3, 1e3), (1e-3, 1e6)] {
        let request = from_afar(spin, UNBOUNDED, masses, Projection::Orthogonal, 16.0);
        let dark = render(&request, 2).iter().filter(|pixel| pixel[3] != RayStatus::Escaped as u8 as f32).count();
        let area = dark as f32 * (16.0f32 / 256.0).powi(2) / (27.0 * std::f32::consts::PI);
        assert!((area - 1.0).abs() < 0.01, "spin {spin} from {masses} masses: {area} of its area");
    }
}

#[test]
fn an_unbounded_hole_takes_no_more_steps_than_a_wide_one() {
    for spin in [0.0, 0.9] {
        let steps = |r_outer| {
            let request = from_afar(spin, r_outer, 40.0, Projection::Perspective, 1.5);
            render_view(&request, View::Steps).iter().map(|pixel| pixel[0]).sum::<f32>()
        };
        assert!(steps(UNBOUNDED) <= 1.05 * steps(500.0), "spin {spin}");
    }
}

#[test]
fn every_model_is_within_tolerance_with_a_fade() {
    let mut comparison = Comparison::default();
    for (seed, model) in (0..).zip(MetricModel::OF_SOURCES.repeat(2)) {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(0);
        let edge_fade = random.one_of(&[0.01, 0.3, 1.0]);
        scene.add_field(FieldSettings { edge_fade, ..random.field_of(model, 6.0) }, random.distortion(2.0));
        let request = scene.request(Vec3::Z * 20.0, Projection::Perspective, 0.8, UVec2::new(120, 90));
        comparison.compare(&format!("{model:?} fading over {edge_fade}"), &request, 53);
    }
    comparison.require(0.97, 0.001);
}
