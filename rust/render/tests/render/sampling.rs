//! Footprints, extra samples and round films.

use std::f32::consts::{PI, TAU};

use geodesic_material::{Lighting, Material, Sky, StandardSurface};
use geodesic_optics::{FieldSettings, MetricModel, RayStatus};
use geodesic_pool::Pool;
use geodesic_render::{Budget, LiveRenderer, LiveRequest, Pixel, RenderRequest};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, ball, checker, unshaded};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::comparison::{agreement, ray_of};
use crate::requests::{IntoRequest, render, render_view};

fn distance(a: &[Pixel], b: &[Pixel]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a[0] - b[0]).abs()).sum::<f32>() / a.len() as f32
}

fn balls() -> RenderRequest {
    let (mut random, mut scene) = (SceneRandom::new(3), TestScene::default());
    for _ in 0..6 {
        scene.add_mesh(&ball(12), random.similarity(3.0), unshaded(Vec3::ONE));
    }
    let mut request = scene.request(Vec3::Z * 12.0, Projection::Perspective, 0.8, UVec2::new(150, 100));
    request.settings.view = View::Beauty;
    request
}

fn with_samples(request: &RenderRequest, samples: u32, adaptive_samples: u32) -> RenderRequest {
    let mut request = request.clone();
    (request.settings.samples, request.settings.adaptive_samples) = (samples, adaptive_samples);
    request
}

/// Between a hole's shadow and its Einstein ring, a pixel covers many squares of a checker that is fine elsewhere.
#[test]
fn a_checker_that_a_hole_squeezes_turns_grey_on_the_sky_and_on_a_surface() {
    for is_sky in [true, false] {
        let mut scene = TestScene::default();
        scene.add_field(
            FieldSettings { model: MetricModel::BlackHole, mass: 0.3, r_outer: 30.0, ..Default::default() },
            Affine3A::IDENTITY,
        );
        if !is_sky {
            scene.add_mesh(
                &ball(48),
                Affine3A::from_scale(Vec3::splat(200.0)),
                Material {
                    surface: StandardSurface { albedo_texture: checker(512), ..unshaded(Vec3::ONE).surface },
                    ..unshaded(Vec3::ONE)
                },
            );
        }
        let mut request = scene.request(Vec3::Z * 20.0, Projection::Perspective, 0.6, UVec2::splat(256));
        request.lighting =
            Lighting { sky: Sky::Panorama { texture: checker(512).unwrap(), smooth: true }, ..Lighting::default() };
        let pixels = render_view(&request, View::Beauty);
        let contrast = |radii: std::ops::Range<f32>| {
            let radius = |index: usize| (UVec2::new(index as u32 % 256, index as u32 / 256).as_vec2() - 127.5).length();
            let ring: Vec<_> = (0..pixels.len()).filter(|&index| radii.contains(&radius(index))).collect();
            assert!(ray_of(&request, ring[0]).status != RayStatus::Absorbed);
            ring.iter().map(|&index| (pixels[index][0] - 0.5).abs()).sum::<f32>() / ring.len() as f32
        };
        let (squeezed, free) = (contrast(34.0..45.0), contrast(140.0..170.0));
        assert!(squeezed < 0.01 && free > 0.08, "sky {is_sky}: {squeezed} inside the ring, and {free} outside");
    }
}

#[test]
fn adaptive_samples_smooth_edges_alike_on_any_number_of_threads() {
    let (request, truth) = (with_samples(&balls(), 1, 15), render(&with_samples(&balls(), 128, 0), 2));
    let pixels = render(&request, 3);
    assert!(pixels == render(&request, 1));
    assert!(distance(&pixels, &truth) < 0.3 * distance(&render(&balls(), 2), &truth));
}

#[test]
fn a_still_scene_is_refined_until_it_rests_and_a_moved_one_starts_again() {
    let (mut live, truth) = (LiveRenderer::new(Pool::new(2).unwrap()), render(&with_samples(&balls(), 128, 0), 2));
    let mut next = |request: RenderRequest| {
        live.start(LiveRequest { progressive_samples: 16, ..request.into() });
        live.collect(true).unwrap().map(|frame| (frame.stats.samples, distance(frame.pixels, &truth)))
    };
    let frames: Vec<_> = (0..30).map_while(|_| next(balls())).collect();
    assert!(frames.iter().map(|(samples, _)| *samples).eq(1..=16));
    assert!(frames[15].1 < 0.25 * frames[0].1, "{frames:?}");
    let mut moved = balls();
    moved.camera.eye.x += 0.01;
    assert_eq!(next(moved).unwrap().0, 1);
}

#[test]
fn an_impossible_budget_shrinks_frames_until_the_scene_is_still() {
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    let sizes = [0, 0, 0, 4].map(|progressive_samples| {
        let budget = Some(Budget { milliseconds: 1e-9, least_scale: 0.2 });
        live.start(LiveRequest { budget, progressive_samples, ..balls().into() });
        live.collect(true).unwrap().unwrap().size.x
    });
    assert_eq!(sizes, [150, 30, 30, 150]);
}

#[test]
fn round_films_match_the_reference() {
    let size = UVec2::new(256, 128);
    for (seed, projection, window) in
        [(1, Projection::Equirectangular, Vec2::new(TAU, PI)), (2, Projection::Dome { rim: 9.0 }, Vec2::new(5.0, 2.5))]
    {
        let mut request = SceneRandom::new(seed).landscape(3).request(Vec3::new(0.0, 1.0, 8.0), projection, 1.0, size);
        request.camera.window_size = window;
        let share = agreement(&request, 11);
        assert!(share >= 0.99, "{projection:?}: {share}");
    }
}
