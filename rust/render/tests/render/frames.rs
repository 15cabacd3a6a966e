use geodesic_material::{LightParams, Sun};
use geodesic_optics::FieldSettings;
use geodesic_pool::Pool;
use geodesic_render::{LiveRenderer, RenderError, RenderRequest, Renderer};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::SceneRandom;
use glam::{Affine3A, UVec2, Vec3};

use crate::requests::{IntoRequest, render};

fn sunlit(seed: u8, view: View) -> RenderRequest {
    let mut scene = SceneRandom::new(seed).landscape(3);
    scene.0.add_sun(Sun::new(Vec3::new(0.0, 0.8, 0.6), LightParams::new(Vec3::ONE, true)));
    let mut request = scene.request(Vec3::Z * 18.0, Projection::Perspective, 1.0, UVec2::new(150, 99));
    (request.settings.view, request.settings.samples) = (view, 2);
    request
}

#[test]
fn a_picture_depends_on_neither_the_threads_nor_the_frame_before() {
    let (mut film, pool) = (Renderer::default(), Pool::new(5).unwrap());
    let views = [View::Beauty, View::Position, View::Normal, View::Albedo, View::Instance, View::Length, View::Steps];
    for (seed, view) in (0..).zip(views) {
        let request = sunlit(seed, view);
        let mut pixels = vec![[0.0; 4]; request.settings.pixel_count()];
        film.render(&pool, &request, &mut pixels).unwrap();
        assert!(pixels == render(&request, 1), "{view:?}");
    }
}

#[test]
fn a_picture_does_not_depend_on_the_fields_of_the_frame_before() {
    let (pool, mut film) = (Pool::new(1).unwrap(), Renderer::default());
    for (seed, fields) in (0..).zip([3, 0, 12, 1, 0, 2, 1]) {
        let mut scene = SceneRandom::new(seed).landscape(fields.max(1) - 1);
        if fields > 0 {
            scene.add_field(FieldSettings { r_outer: 1e3, amp: 1e-3, ..FieldSettings::default() }, Affine3A::IDENTITY);
        }
        let request = scene.request(Vec3::Z * 18.0, Projection::Perspective, 0.1, UVec2::splat(96));
        let mut pixels = vec![[0.0; 4]; request.settings.pixel_count()];
        film.render(&pool, &request, &mut pixels).unwrap();
        assert!(pixels == render(&request, 2), "{fields} fields");
    }
}

#[test]
fn a_live_frame_is_the_same_picture() {
    let request = sunlit(1, View::Beauty);
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    live.start(request.clone().into());
    assert!(live.collect(true).unwrap().unwrap().pixels == render(&request, 1));
}

#[test]
fn dropping_a_live_film_abandons_its_frame_and_lets_go_of_the_scene() {
    let mut request = sunlit(1, View::Beauty);
    (request.settings.size, request.settings.samples) = (UVec2::splat(4000), 256);
    let scene = std::sync::Arc::downgrade(&request.scene);
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    live.start(request.into());
    assert!(live.collect(false).unwrap().is_none());
    drop(live);
    assert_eq!(scene.strong_count(), 0);
}

#[test]
fn an_oversized_film_is_refused() {
    let mut request = sunlit(0, View::Beauty);
    request.settings.size = UVec2::new(16385, 1);
    let result = Renderer::default().render(&Pool::new(1).unwrap(), &request, &mut []);
    assert_eq!(result.unwrap_err(), RenderError::Size(request.settings.size));
}

#[test]
fn extreme_fields_give_finite_pixels() {
    let extremes = [0.0, 1e-6, 1.0, 1e9];
    for seed in 0..96 {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(0);
        let settings = FieldSettings {
            r_inner: random.one_of(&extremes),
            r_outer: random.one_of(&extremes[1..]),
            amp: random.one_of(&extremes),
            mass: random.one_of(&extremes),
            coefficients: [0; 3].map(|_| random.one_of(&extremes) * random.one_of(&[1.0, -1.0])),
            ..random.field(1.0)
        };
        scene.add_field(settings.clone(), Affine3A::from_scale(Vec3::splat(random.one_of(&[1e-8, 1.0, 1.0, 1e8]))));
        let mut request =
            scene.request(Vec3::Z * random.one_of(&[0.0, 0.4, 18.0]), Projection::Perspective, 1.0, UVec2::splat(9));
        for view in [View::Position, View::Length, View::Normal] {
            request.settings.view = view;
            assert!(
                render(&request, 1).as_flattened().iter().all(|value| value.is_finite()),
                "{view:?} of {settings:?}"
            );
        }
    }
}
