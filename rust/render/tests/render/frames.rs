use geodesic_film::{Film, LiveFilm, RenderError, Shot, View};
use geodesic_pool::Pool;
use geodesic_scene::field::FieldSettings;
use geodesic_scene::{Projection, Shine, Sun};
use glam::{Affine3A, UVec2, Vec3};

use crate::dice::Dice;
use crate::set::render;

fn sunlit(seed: u8, view: View) -> Shot {
    let mut set = Dice::new(seed).landscape(3);
    set.0.add_sun(Sun::new(Vec3::new(0.0, 0.8, 0.6), Shine::new(Vec3::ONE, true)));
    let mut shot = set.shot(Vec3::Z * 18.0, Projection::Perspective, 1.0, UVec2::new(150, 99));
    (shot.settings.view, shot.settings.samples) = (view, 2);
    shot
}

#[test]
fn a_picture_depends_on_neither_the_threads_nor_the_frame_before() {
    let (mut film, pool) = (Film::default(), Pool::new(5).unwrap());
    let views = [View::Beauty, View::Position, View::Normal, View::Albedo, View::Instance, View::Length, View::Steps];
    for (seed, view) in (0..).zip(views) {
        let shot = sunlit(seed, view);
        let mut pixels = vec![[0.0; 4]; shot.settings.pixel_count()];
        film.render(&pool, &shot, &mut pixels).unwrap();
        assert!(pixels == render(&shot, 1), "{view:?}");
    }
}

#[test]
fn a_picture_does_not_depend_on_the_fields_of_the_frame_before() {
    let (pool, mut film) = (Pool::new(1).unwrap(), Film::default());
    for (seed, fields) in (0..).zip([3, 0, 12, 1, 0, 2, 1]) {
        let mut set = Dice::new(seed).landscape(fields.max(1) - 1);
        if fields > 0 {
            set.bend(FieldSettings { r_outer: 1e3, amp: 1e-3, ..FieldSettings::default() }, Affine3A::IDENTITY);
        }
        let shot = set.shot(Vec3::Z * 18.0, Projection::Perspective, 0.1, UVec2::splat(96));
        let mut pixels = vec![[0.0; 4]; shot.settings.pixel_count()];
        film.render(&pool, &shot, &mut pixels).unwrap();
        assert!(pixels == render(&shot, 2), "{fields} fields");
    }
}

#[test]
fn a_live_frame_is_the_same_picture() {
    let shot = sunlit(1, View::Beauty);
    let mut live = LiveFilm::new(Pool::new(2).unwrap());
    live.start(shot.clone().into());
    assert!(live.collect(true).unwrap().unwrap().pixels == render(&shot, 1));
}

#[test]
fn dropping_a_live_film_abandons_its_frame_and_lets_go_of_the_scene() {
    let mut shot = sunlit(1, View::Beauty);
    (shot.settings.size, shot.settings.samples) = (UVec2::splat(4000), 256);
    let scene = std::sync::Arc::downgrade(&shot.scene);
    let mut live = LiveFilm::new(Pool::new(2).unwrap());
    live.start(shot.into());
    assert!(live.collect(false).unwrap().is_none());
    drop(live);
    assert_eq!(scene.strong_count(), 0);
}

#[test]
fn an_oversized_film_is_refused() {
    let mut shot = sunlit(0, View::Beauty);
    shot.settings.size = UVec2::new(16385, 1);
    let result = Film::default().render(&Pool::new(1).unwrap(), &shot, &mut []);
    assert_eq!(result.unwrap_err(), RenderError::Size(shot.settings.size));
}

#[test]
fn extreme_fields_give_finite_pixels() {
    let extremes = [0.0, 1e-6, 1.0, 1e9];
    for seed in 0..96 {
        let mut dice = Dice::new(seed);
        let mut set = dice.landscape(0);
        let settings = FieldSettings {
            r_inner: dice.one_of(&extremes),
            r_outer: dice.one_of(&extremes[1..]),
            amp: dice.one_of(&extremes),
            mass: dice.one_of(&extremes),
            coefficients: [0; 3].map(|_| dice.one_of(&extremes) * dice.one_of(&[1.0, -1.0])),
            ..dice.field(1.0)
        };
        set.bend(settings.clone(), Affine3A::from_scale(Vec3::splat(dice.one_of(&[1e-8, 1.0, 1.0, 1e8]))));
        let mut shot =
            set.shot(Vec3::Z * dice.one_of(&[0.0, 0.4, 18.0]), Projection::Perspective, 1.0, UVec2::splat(9));
        for view in [View::Position, View::Length, View::Normal] {
            shot.settings.view = view;
            assert!(render(&shot, 1).as_flattened().iter().all(|value| value.is_finite()), "{view:?} of {settings:?}");
        }
    }
}
