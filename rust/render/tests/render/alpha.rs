//! Surfaces with holes, and surfaces that are blended.

use geodesic_material::{Blend, Coverage, Lighting, Material, StandardSurface};
use geodesic_optics::RayStatus;
use geodesic_pool::Pool;
use geodesic_reference::{Query, trace};
use geodesic_render::{Background, LiveRenderer, LiveRequest, RenderRequest};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, ball, checker, square, unshaded};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::{agreement, ray_of};
use crate::requests::{IntoRequest, render_view};

fn glass(color: Vec3, alpha: f32, blend: Blend) -> Material {
    Material {
        surface: StandardSurface { alpha, ..unshaded(color).surface },
        coverage: Coverage::Blended { blend, shadow_from: None },
        ..unshaded(color)
    }
}

fn under_white_sky(scene: TestScene, projection: Projection, window: f32, size: UVec2) -> RenderRequest {
    RenderRequest { lighting: Lighting::plain(Vec3::ONE), ..scene.request(Vec3::Z * 18.0, projection, window, size) }
}

#[test]
fn bent_rays_pass_through_cut_out_texels_as_the_reference_does() {
    for seed in 0..6 {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(usize::from(seed % 3));
        let leaf = Material {
            surface: StandardSurface { albedo_texture: checker(4), ..unshaded(Vec3::ONE).surface },
            coverage: Coverage::Cutout(0.5),
            ..unshaded(Vec3::ONE)
        };
        for _ in 0..30 {
            scene.add_mesh(&square(), random.transform(Vec3::splat(3.0), 8.0), leaf.clone());
        }
        let share = agreement(&under_white_sky(scene, Projection::Perspective, 0.9, UVec2::new(200, 150)), 13);
        assert!(share >= 0.985, "seed {seed}: {share}");
    }
}

/// Bundles start again, let go of rays and overlap their chords, and none of that may lose a pane or count it twice.
#[test]
fn each_pane_on_a_bent_path_dims_it_once() {
    for seed in 0..9 {
        let (mut random, mut scene) = (SceneRandom::new(seed), TestScene::default());
        for _ in 0..12 {
            scene.add_mesh(&ball(8), random.transform(Vec3::splat(2.5), 6.0), glass(Vec3::ZERO, 0.2, Blend::Mix));
        }
        for _ in 0..[1, 3, 20][usize::from(seed % 3)] {
            scene.add_field(random.field([7.0, 3.0, 0.8][usize::from(seed % 3)]), random.similarity(5.0));
        }
        let request = under_white_sky(scene, Projection::Perspective, 0.8, UVec2::new(240, 180));
        let (pixels, mut judged, mut right, mut most) = (render_view(&request, View::Beauty), 0, 0, 0);
        for (index, pixel) in pixels.iter().enumerate().step_by(23) {
            let (mut ray, mut panes) = (ray_of(&request, index), 0);
            while ray.status == RayStatus::Hit {
                let query = Query {
                    visible: 1e-4..=f64::INFINITY,
                    is_backward: true,
                    ..Query::new(ray.position, ray.direction)
                };
                (ray, panes) = (trace(&request.scene, &query), panes + 1);
            }
            if ray.status == RayStatus::Escaped {
                (judged, most) = (judged + 1, most.max(panes));
                right += usize::from((pixel[0] - 0.8f32.powi(panes)).abs() < 1e-4);
            }
        }
        assert!(most >= 4 && right as f32 >= 0.99 * judged as f32, "seed {seed}: {right} of {judged}");
    }
}

#[test]
fn panes_blend_from_back_to_front_even_along_their_shared_edges() {
    let layers = [
        (glass(Vec3::X, 0.25, Blend::Mix), 3.0),
        (glass(Vec3::Y, 0.5, Blend::Add), 2.0),
        (glass(Vec3::Z, 0.1, Blend::Subtract), 1.0),
        (glass(Vec3::splat(0.5), 0.0, Blend::Multiply), 0.0),
        (glass(Vec3::splat(0.2), 0.6, Blend::Premultiplied), -1.0),
    ];
    let mut scene = TestScene::default();
    for (material, z) in layers {
        scene.add_mesh(&square(), Affine3A::from_translation(Vec3::Z * z), material);
    }
    let want = Vec3::new(0.3, 0.3 + 0.5, 0.3 - 0.1) * 0.75 + Vec3::X * 0.25;
    for pixel in render_view(&under_white_sky(scene, Projection::Orthogonal, 1.0, UVec2::splat(17)), View::Beauty) {
        assert!(Vec3::from_slice(&pixel).abs_diff_eq(want, 1e-5), "{pixel:?}");
    }
}

#[test]
fn in_one_plane_the_higher_rank_is_in_front_of_the_lower_and_of_what_is_opaque() {
    for seed in 0..12 {
        let (mut random, mut scene) = (SceneRandom::new(seed), TestScene::default());
        let turn = Affine3A::from_axis_angle(random.direction().as_vec3(), 0.8);
        let mut layers = [
            unshaded(Vec3::Z),
            Material { rank: -1, ..glass(Vec3::Y, random.one_of(&[0.5, 1.0]), Blend::Mix) },
            glass(Vec3::X, 0.5, Blend::Mix),
        ];
        let want = Vec3::new(0.5, 0.5 * layers[1].surface.alpha, 0.5 * (1.0 - layers[1].surface.alpha));
        layers.rotate_left(usize::from(seed % 3));
        for material in layers {
            scene.add_mesh(&square(), turn * Affine3A::from_scale(Vec3::splat(random.between(5.0, 9.0))), material);
        }
        let projection = random.one_of(&[Projection::Perspective, Projection::Orthogonal]);
        let pixels = render_view(&under_white_sky(scene, projection, 0.2, UVec2::splat(40)), View::Beauty);
        assert!(pixels.iter().all(|pixel| Vec3::from_slice(pixel).abs_diff_eq(want, 1e-5)), "seed {seed}");
    }
}

#[test]
fn hundreds_of_panes_each_dim_a_ray() {
    let mut scene = TestScene::default();
    for pane in 0..300 {
        scene.add_mesh(
            &square(),
            Affine3A::from_translation(Vec3::Z * pane as f32 * -0.1),
            glass(Vec3::ZERO, 0.005, Blend::Mix),
        );
    }
    for pixel in render_view(&under_white_sky(scene, Projection::Orthogonal, 1.0, UVec2::splat(16)), View::Beauty) {
        assert!((pixel[0] - 0.995f32.powi(300)).abs() < 1e-4, "{pixel:?}");
    }
}

/// However its samples are taken, alpha is what it takes to lay the picture over any other background.
#[test]
fn a_clear_picture_over_white_is_the_picture_under_a_white_sky() {
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    for seed in 0..6 {
        let (mut random, mut scene) = (SceneRandom::new(seed), TestScene::default());
        for blend in [Blend::Mix, Blend::Add, Blend::Premultiplied].repeat(3) {
            scene.add_mesh(
                &ball(8),
                random.transform(Vec3::splat(2.0), 6.0),
                glass(Vec3::X, random.between(0.1, 0.9), blend),
            );
            scene.add_mesh(&square(), random.transform(Vec3::splat(2.0), 6.0), unshaded(Vec3::Y));
        }
        scene.add_field(random.field(5.0), random.similarity(3.0));
        let mut white = under_white_sky(scene, Projection::Perspective, 0.9, UVec2::new(70, 50));
        (white.settings.view, white.settings.samples) = (View::Beauty, 1 + u32::from(seed % 2));
        let mut clear = white.clone();
        (clear.settings.background, clear.lighting.backdrop) = (Background::Canvas, Some(Vec3::ZERO));
        let is_hybrid = seed >= 3;
        let [white, clear] = [white, clear].map(|request| {
            let mut pixels = Vec::new();
            for _ in 0..3 {
                live.start(LiveRequest { is_hybrid, progressive_samples: 8, ..request.clone().into() });
                pixels = live.collect(true).unwrap().unwrap().pixels.to_vec();
            }
            pixels
        });
        let mut partial = 0;
        for (white, clear) in white.iter().zip(&clear).filter(|(white, _)| white[3] > 0.0) {
            let left = if is_hybrid { 2.0 * (clear[3] - white[3]) } else { 1.0 - clear[3] };
            assert!(Vec3::from_slice(white).abs_diff_eq(Vec3::from_slice(clear) + left, 2e-3), "{white:?}, {clear:?}");
            partial += usize::from(left > 0.01 && left < 0.99);
        }
        assert!(partial > 10, "seed {seed}: {partial}");
    }
}
