//! Surfaces with holes, and surfaces that are blended.

use geodesic_film::{Background, LiveFilm, Order, Shot, View};
use geodesic_pool::Pool;
use geodesic_reference::{Query, trace};
use geodesic_scene::{Blend, Coverage, Lighting, Material, Projection, Status};
use glam::{Affine3A, UVec2, Vec3};

use crate::dice::Dice;
use crate::judge::{agreement, ray_of};
use crate::set::{Set, ball, checker, render_view, square, unshaded};

fn glass(color: Vec3, alpha: f32, blend: Blend) -> Material {
    Material { alpha, coverage: Coverage::Blended { blend, shadow_from: None }, ..unshaded(color) }
}

fn under_white_sky(set: Set, projection: Projection, window: f32, size: UVec2) -> Shot {
    Shot { lighting: Lighting::plain(Vec3::ONE), ..set.shot(Vec3::Z * 18.0, projection, window, size) }
}

#[test]
fn bent_rays_pass_through_cut_out_texels_as_the_reference_does() {
    for seed in 0..6 {
        let mut dice = Dice::new(seed);
        let mut set = dice.landscape(usize::from(seed % 3));
        let leaf = Material { albedo_texture: checker(4), coverage: Coverage::Cutout(0.5), ..unshaded(Vec3::ONE) };
        (0..30).for_each(|_| set.paint(&square(), dice.transform(Vec3::splat(3.0), 8.0), leaf.clone()));
        let share = agreement(&under_white_sky(set, Projection::Perspective, 0.9, UVec2::new(200, 150)), 13);
        assert!(share >= 0.985, "seed {seed}: {share}");
    }
}

/// Bundles start again, let go of rays and overlap their chords, and none of that may lose a pane or count it twice.
#[test]
fn each_pane_on_a_bent_path_dims_it_once() {
    for seed in 0..9 {
        let (mut dice, mut set) = (Dice::new(seed), Set::default());
        for _ in 0..12 {
            set.paint(&ball(8), dice.transform(Vec3::splat(2.5), 6.0), glass(Vec3::ZERO, 0.2, Blend::Mix));
        }
        for _ in 0..[1, 3, 20][usize::from(seed % 3)] {
            set.bend(dice.field([7.0, 3.0, 0.8][usize::from(seed % 3)]), dice.similarity(5.0));
        }
        let shot = under_white_sky(set, Projection::Perspective, 0.8, UVec2::new(240, 180));
        let (pixels, mut judged, mut right, mut most) = (render_view(&shot, View::Beauty), 0, 0, 0);
        for (index, pixel) in pixels.iter().enumerate().step_by(23) {
            let (mut ray, mut panes) = (ray_of(&shot, index), 0);
            while ray.status == Status::Hit {
                let query = Query {
                    visible: 1e-4..=f64::INFINITY,
                    is_backward: true,
                    ..Query::new(ray.position, ray.direction)
                };
                (ray, panes) = (trace(&shot.scene, &query), panes + 1);
            }
            if ray.status == Status::Escaped {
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
    let mut set = Set::default();
    for (material, z) in layers {
        set.paint(&square(), Affine3A::from_translation(Vec3::Z * z), material);
    }
    let want = Vec3::new(0.3, 0.3 + 0.5, 0.3 - 0.1) * 0.75 + Vec3::X * 0.25;
    for pixel in render_view(&under_white_sky(set, Projection::Orthogonal, 1.0, UVec2::splat(17)), View::Beauty) {
        assert!(Vec3::from_slice(&pixel).abs_diff_eq(want, 1e-5), "{pixel:?}");
    }
}

#[test]
fn in_one_plane_the_higher_rank_is_in_front_of_the_lower_and_of_what_is_opaque() {
    for seed in 0..12 {
        let (mut dice, mut set) = (Dice::new(seed), Set::default());
        let turn = Affine3A::from_axis_angle(dice.direction().as_vec3(), 0.8);
        let mut layers = [
            unshaded(Vec3::Z),
            Material { rank: -1, ..glass(Vec3::Y, dice.one_of(&[0.5, 1.0]), Blend::Mix) },
            glass(Vec3::X, 0.5, Blend::Mix),
        ];
        let want = Vec3::new(0.5, 0.5 * layers[1].alpha, 0.5 * (1.0 - layers[1].alpha));
        layers.rotate_left(usize::from(seed % 3));
        for material in layers {
            set.paint(&square(), turn * Affine3A::from_scale(Vec3::splat(dice.between(5.0, 9.0))), material);
        }
        let projection = dice.one_of(&[Projection::Perspective, Projection::Orthogonal]);
        let pixels = render_view(&under_white_sky(set, projection, 0.2, UVec2::splat(40)), View::Beauty);
        assert!(pixels.iter().all(|pixel| Vec3::from_slice(pixel).abs_diff_eq(want, 1e-5)), "seed {seed}");
    }
}

#[test]
fn hundreds_of_panes_each_dim_a_ray() {
    let mut set = Set::default();
    for pane in 0..300 {
        set.paint(
            &square(),
            Affine3A::from_translation(Vec3::Z * pane as f32 * -0.1),
            glass(Vec3::ZERO, 0.005, Blend::Mix),
        );
    }
    for pixel in render_view(&under_white_sky(set, Projection::Orthogonal, 1.0, UVec2::splat(16)), View::Beauty) {
        assert!((pixel[0] - 0.995f32.powi(300)).abs() < 1e-4, "{pixel:?}");
    }
}

/// However its samples are taken, alpha is what it takes to lay the picture over any other background.
#[test]
fn a_clear_picture_over_white_is_the_picture_under_a_white_sky() {
    let mut live = LiveFilm::new(Pool::new(2).unwrap());
    for seed in 0..6 {
        let (mut dice, mut set) = (Dice::new(seed), Set::default());
        for blend in [Blend::Mix, Blend::Add, Blend::Premultiplied].repeat(3) {
            set.paint(&ball(8), dice.transform(Vec3::splat(2.0), 6.0), glass(Vec3::X, dice.between(0.1, 0.9), blend));
            set.paint(&square(), dice.transform(Vec3::splat(2.0), 6.0), unshaded(Vec3::Y));
        }
        set.bend(dice.field(5.0), dice.similarity(3.0));
        let mut white = under_white_sky(set, Projection::Perspective, 0.9, UVec2::new(70, 50));
        (white.settings.view, white.settings.samples) = (View::Beauty, 1 + u32::from(seed % 2));
        let mut clear = white.clone();
        (clear.settings.background, clear.lighting.backdrop) = (Background::Canvas, Some(Vec3::ZERO));
        let is_hybrid = seed >= 3;
        let [white, clear] = [white, clear].map(|shot| {
            let mut pixels = Vec::new();
            for _ in 0..3 {
                live.start(Order { is_hybrid, progressive_samples: 8, ..shot.clone().into() });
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
