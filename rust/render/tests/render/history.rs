//! Live frames that are made from the last one, beside stills of the same moments.

use std::f32::consts::{PI, TAU};

use geodesic_material::{Cull, Lamp, LightParams, Lighting, Material, StandardSurface, Sun};
use geodesic_optics::{Chart, DiscSettings, FieldSettings, MetricModel, PlaneWaves, ShapeType};
use geodesic_pool::Pool;
use geodesic_postprocess::{DepthOfField, Focus};
use geodesic_render::{Budget, LiveRenderer, LiveRequest, Pixel, PixelSource, RenderRequest};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, at, ball, checker, formula_field, hole, mouth, square, unshaded};
use glam::{Affine3A, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::requests::{IntoRequest, look, render};

/// Its tiles and cells are cut off at two sides.
const SIZE: UVec2 = UVec2::new(403, 230);
const PIXELS: u64 = (SIZE.x * SIZE.y) as u64;

/// A sunlit yard with a chequered floor, pillars, a red ball and a black hole.
#[derive(Clone, Copy)]
struct Yard {
    seed: u8,
    eye: Vec3,
    turn: f32,
    hole: Vec3,
    is_wormhole: bool,
    ball: Option<Vec3>,
    ball_color: Vec3,
    lamp: Option<Vec3>,
    sun: Vec3,
    ambient: f32,
}

impl Yard {
    fn new(seed: u8) -> Self {
        Self {
            seed,
            eye: Vec3::new(0.0, 3.0, 12.0),
            turn: 0.0,
            hole: Vec3::new(1.0, 2.5, 2.0),
            is_wormhole: false,
            ball: Some(Vec3::new(-3.0, 1.5, 0.0)),
            ball_color: Vec3::X,
            lamp: None,
            sun: Vec3::new(0.48, 0.8, 0.36),
            ambient: 0.2,
        }
    }

    /// The eye walks and turns while the hole drifts.
    fn walked(self, frames: usize) -> Self {
        let (step, time) = (SceneRandom::new(self.seed).vector(-0.05, 0.05), frames as f32);
        Self { eye: self.eye + step * time, turn: 0.006 * time, hole: self.hole - step.zxy() * 0.5 * time, ..self }
    }

    fn request(self) -> RenderRequest {
        let (mut random, mut scene, ball) = (SceneRandom::new(self.seed), TestScene::default(), ball(12));
        let matte = |color| Material { cull: Cull::Disabled, ..Material::matte(color) };
        let grey = matte(Vec3::splat(0.6));
        let floor =
            Material { surface: StandardSurface { albedo_texture: checker(32), ..grey.surface.clone() }, ..grey };
        scene.add_mesh(&square(), Affine3A::from_rotation_x(-PI / 2.0) * scale(Vec3::splat(30.0)), floor);
        for _ in 0..12 {
            let place = at(random.between(-9.0, 9.0), 0.0, random.between(-12.0, -2.0));
            scene.add_mesh(&ball, place * scale(Vec3::new(0.5, 4.0, 0.5)), matte(random.vector(0.1, 0.9)));
        }
        if let Some(place) = self.ball {
            scene.add_mesh(&ball, Affine3A::from_translation(place), unshaded(self.ball_color));
        }
        if self.is_wormhole {
            let places = [self.hole, Vec3::new(0.0, 3.0, -20.0)];
            scene.pair(places.map(|place| mouth(Chart::Ellis, 0.8, Affine3A::from_translation(place))), 2.0);
        } else {
            let hole = FieldSettings { model: MetricModel::BlackHole, mass: 0.1, r_outer: 2.0, ..Default::default() };
            scene.add_field(hole, Affine3A::from_translation(self.hole));
        }
        scene.0.add_sun(Sun::new(self.sun, LightParams::new(Vec3::splat(0.8), true)));
        if let Some(position) = self.lamp {
            let params = LightParams::new(Vec3::Y * 3.0, true);
            let (projector, cone, fade) = (None, None, None);
            scene.0.add_lamp(Lamp { projector, position, params, range: 6.0, decay: 0.0, size: 0.0, cone, fade });
        }
        let mut request = scene.request(self.eye, Projection::Perspective, 0.9, SIZE);
        look(&mut request, Vec3::new(self.turn.sin(), -0.15, -self.turn.cos()));
        (request.settings.view, request.lighting) = (View::Beauty, Lighting::plain(Vec3::splat(self.ambient)));
        request
    }
}

fn scale(scale: Vec3) -> Affine3A {
    Affine3A::from_scale(scale)
}

struct Film(LiveRenderer);

impl Film {
    fn new() -> Self {
        Self(LiveRenderer::new(Pool::new(2).unwrap()))
    }

    /// The picture, and the rays that were traced for it.
    fn show(&mut self, request: impl Into<LiveRequest>) -> (Vec<Pixel>, u64) {
        self.0.start(request.into());
        let frame = self.0.collect(true).unwrap().unwrap();
        (frame.pixels.to_vec(), frame.stats.rays - frame.stats.reused_rays)
    }
}

fn tones(pixel: &Pixel) -> Vec3 {
    Vec3::from_slice(pixel).clamp(Vec3::ZERO, Vec3::ONE).map(f32::sqrt) * 255.0
}

fn error(a: &[Pixel], b: &[Pixel]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (tones(a) - tones(b)).abs().element_sum() / 3.0).sum::<f32>() / a.len() as f32
}

/// The pixels whose tones are far from those of all the still's pixels around them, as a trail's are.
fn strays(live: &[Pixel], still: &[Pixel]) -> usize {
    let width = SIZE.x as usize;
    let is_stray = |&index: &usize| {
        let around =
            [index - width, index, index + width].into_iter().flat_map(|it| &still[it - 1..=it + 1]).map(tones);
        let (low, high) = around.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
        (tones(&live[index]).clamp(low, high) - tones(&live[index])).abs().max_element() > 48.0
    };
    (width + 1..live.len() - width - 1).filter(is_stray).count()
}

/// The pixels that are faintly wrong where the still shows only a wall for three pixels all round.
fn specks(live: &[Pixel], still: &[Pixel], wall: Vec3) -> usize {
    let width = SIZE.x as usize;
    let is_speck = |&index: &usize| {
        let mut around = (index - 3 * width..=index + 3 * width).step_by(width).flat_map(|it| &still[it - 3..=it + 3]);
        (tones(&live[index]) - tones(&still[index])).abs().max_element() > 6.0
            && around.all(|it| wall.abs_diff_eq(Vec3::from_slice(it), 0.01))
    };
    (3 * (width + 1)..live.len() - 3 * (width + 1)).filter(is_speck).count()
}

/// Shows 24 frames, and holds some to the bound on their error. Returns the rays for each pixel.
fn check_walk(name: &str, request_at: impl Fn(usize) -> RenderRequest) -> f32 {
    let (mut film, mut rays) = (Film::new(), 0);
    film.show(request_at(0));
    for frame in 1..=24 {
        let mut request = request_at(frame);
        let (live, traced) = film.show(request.clone());
        rays += traced;
        if frame % 12 == 0 {
            let still = render(&request, 2);
            request.settings.samples = 16;
            let truth = render(&request, 2);
            let (own, least) = (error(&live, &truth), error(&still, &truth));
            assert!(own <= 1.25 * least + 0.5, "{name}, frame {frame}: {own}, and a still has {least}");
        }
    }
    rays as f32 / (24 * PIXELS) as f32
}

#[test]
fn a_walk_past_a_moving_hole_or_wormhole_takes_few_rays_and_is_as_good_as_a_still() {
    for seed in 0..6 {
        let yard = Yard { is_wormhole: seed % 3 == 2, ..Yard::new(seed) };
        let rays = check_walk(&format!("seed {seed}"), |frame| yard.walked(frame).request());
        assert!(rays < 0.4, "seed {seed}: {rays} rays a pixel");
    }
}

#[test]
fn a_disc_round_a_spinning_hole_is_reused_with_no_trail() {
    let (mut film, mut rays) = (Film::new(), 0);
    for frame in 0..=24 {
        let (mut scene, disc) = (TestScene::default(), DiscSettings { outer: 16.0, ..Default::default() });
        scene.hole_with_disc(hole(1.0, 0.66, 400.0), disc, Affine3A::from_rotation_z(0.17));
        let eye = Vec3::new(0.0, 5.0, 36.0) + Vec3::new(0.09, 0.03, 0.0) * frame as f32;
        let mut request = scene.request(eye, Projection::Perspective, 0.7, SIZE);
        look(&mut request, Vec3::new(0.0, -0.14, -1.0));
        (request.settings.view, request.settings.tolerance) = (View::Beauty, 0.0005);
        let (live, traced) = film.show(request.clone());
        rays += traced;
        if frame % 4 == 0 {
            let strays = strays(&live, &render(&request, 2));
            assert!(strays < 10, "frame {frame}: {strays} pixels");
        }
    }
    assert!(rays < 12 * PIXELS, "{rays} rays");
}

#[test]
fn outlines_leave_no_specks_on_a_plain_wall_behind_them() {
    let (mut found, wall, leaf) = (0, Vec3::new(0.8, 0.5, 0.3), Vec3::new(0.02, 0.1, 0.02));
    for seed in 0..3 {
        let mut film = Film::new();
        for frame in 0..=40 {
            let (mut random, mut scene, ball) = (SceneRandom::new(seed), TestScene::default(), ball(12));
            scene.add_mesh(&square(), at(0.0, 0.0, -200.0) * scale(Vec3::splat(400.0)), unshaded(wall));
            for _ in 0..60 {
                let place = at(random.between(-14.0, 8.0), random.between(-7.0, 7.0), random.between(-30.0, -15.0));
                scene.add_mesh(&ball, place * scale(Vec3::new(0.3, 1.5, 0.3)), unshaded(leaf));
            }
            let time = frame as f32;
            let mut request = scene.request(Vec3::new(0.03, 0.01, 0.0) * time, Projection::Perspective, 0.9, SIZE);
            look(&mut request, Vec3::new(-0.0057 * time, 0.0, -1.0));
            request.settings.view = View::Beauty;
            let live = film.show(request.clone()).0;
            found += if frame % 10 == 0 { specks(&live, &render(&request, 2), wall) } else { 0 };
        }
    }
    assert!(found < 15, "{found} pixels");
}

#[test]
fn few_pixels_lag_where_a_lens_magnifies_without_limit() {
    let (mut film, mut found) = (Film::new(), 0);
    for frame in 0..=40 {
        let mut scene = TestScene::default();
        for (x, y) in (-8..8).flat_map(|x| (-8..8).map(move |y| (x, y))) {
            let shade = if (x + y) % 2 == 0 { 0.8 } else { 0.1 };
            scene.add_mesh(&square(), at(2.0 * x as f32, 2.0 * y as f32, -4.0), unshaded(Vec3::splat(shade)));
        }
        let lens = formula_field("1.25 + 0.02 * sin(3.0 * length(POSITION.xy))", ShapeType::Sphere, 1.0);
        scene.add_field(lens, Affine3A::IDENTITY);
        let eye = Vec3::new(0.6, 0.5, 3.0) + Vec3::new(0.03, 0.01, 0.0) * frame as f32;
        let mut request = scene.request(eye, Projection::Perspective, 0.4, SIZE);
        look(&mut request, -eye);
        request.settings.view = View::Beauty;
        let live = film.show(request.clone()).0;
        found += if frame % 4 == 0 { strays(&live, &render(&request, 2)) } else { 0 };
    }
    assert!(found < 400, "{found} pixels");
}

#[test]
fn every_projection_and_lens_is_followed() {
    let far = Some(Focus { distance: 14.0, transition: Some(5.0) });
    let blur = DepthOfField { near: None, far, radius: 0.01, most_radius: 0.01 };
    type Change<'a> = &'a dyn Fn(&mut RenderRequest, usize);
    let changes: [(&str, Change<'_>); 5] = [
        ("zoom", &|it, frame| it.camera.window_size *= 1.0 - 0.01 * frame as f32),
        ("blur", &|it, _| it.settings.depth_of_field = Some(blur)),
        ("adaptive", &|it, _| it.settings.adaptive_samples = 3),
        ("panorama", &|it, _| {
            (it.camera.projection, it.camera.window_size) = (Projection::Equirectangular, Vec2::new(TAU, PI));
        }),
        ("orthogonal", &|it, _| {
            (it.camera.projection, it.camera.window_size) = (Projection::Orthogonal, it.camera.window_size * 10.0);
            look(it, Vec3::new(0.0, -0.3, -1.0));
        }),
    ];
    for (seed, (name, change)) in (10..).zip(changes) {
        check_walk(name, |frame| {
            let mut request = Yard::new(seed).walked(frame).request();
            change(&mut request, frame);
            request
        });
    }
}

#[test]
fn no_change_leaves_a_trail() {
    type Change = fn(Yard, f32) -> Yard;
    let changes: [(&str, Change); 9] = [
        ("a ball rolls behind the hole", |it, time| Yard { ball: Some(Vec3::new(time - 4.0, 2.0, -1.0)), ..it }),
        ("a ball comes into view", |it, time| Yard { ball: Some(Vec3::new(1.5 * time - 14.0, 1.5, 5.0)), ..it }),
        ("only a ball's shadow is in view", |it, time| Yard { ball: Some(Vec3::new(time + 4.0, 14.0, 9.0)), ..it }),
        ("a ball blinks", |it, time| Yard { ball: it.ball.filter(|_| time % 2.0 == 0.0), ..it }),
        ("a ball changes colour", |it, time| Yard { ball_color: Vec3::AXES[time as usize % 3], ..it }),
        ("a lamp is switched", |it, time| Yard {
            lamp: (time % 2.0 == 0.0).then_some(Vec3::new(-2.0, 3.0, 3.0)),
            ..it
        }),
        ("the sun jumps", |it, time| Yard { sun: Vec3::new(time.cos(), 1.0, time.sin()).normalize(), ..it }),
        ("the sky is switched", |it, time| Yard { ambient: 0.6 * (time % 2.0), ..it }),
        ("the camera cuts", |it, time| Yard { eye: Vec3::new(6.0 * (2.0 * time).sin(), 3.0, 12.0 - time), ..it }),
    ];
    for (seed, (name, change)) in (20..).zip(changes) {
        for is_walking in [false, true] {
            let mut film = Film::new();
            let mut last: Option<Vec<Pixel>> = None;
            let (mut changed, mut most) = (0, 0);
            for frame in 0..8 {
                let request = change(Yard::new(seed).walked(frame * usize::from(is_walking)), frame as f32).request();
                let (live, still) = (film.show(request.clone()).0, render(&request, 2));
                most = most.max(strays(&live, &still));
                changed = changed.max(last.map_or(0, |last| strays(&last, &still)));
                last = Some(still);
            }
            assert!(changed > 200, "{name}: only {changed} pixels change");
            assert!(most * 50 < changed, "{name}, walking {is_walking}: {most} pixels");
        }
    }
}

#[test]
fn a_picture_at_rest_becomes_the_still_and_then_takes_no_rays() {
    for (seed, adaptive_samples) in [(30, 0), (31, 0), (32, 3)] {
        let request_at = |frame| {
            let mut request = Yard::new(seed).walked(frame).request();
            request.settings.adaptive_samples = adaptive_samples;
            request
        };
        let mut film = Film::new();
        let moving = (0..6).map(|frame| film.show(request_at(frame)).0).last().unwrap();
        let (resting, rays) = (0..12).map(|_| film.show(request_at(5))).last().unwrap();
        let still = render(&request_at(5), 1);
        assert!(moving != still && resting == still && rays == 0, "seed {seed}: {rays} rays");
    }
}

#[test]
fn progressive_samples_do_not_depend_on_the_way_that_the_camera_came() {
    let [walked, fresh] = [0, 5].map(|first| {
        let (mut film, mut latest) = (Film::new(), Vec::new());
        for frame in first..40 {
            film.0.start(LiveRequest { progressive_samples: 4, ..Yard::new(40).walked(frame.min(5)).request().into() });
            match film.0.collect(true).unwrap() {
                Some(frame) => latest = frame.pixels.to_vec(),
                None => return latest,
            }
        }
        panic!("it never rests");
    });
    assert!(walked == fresh);
}

#[test]
fn data_views_small_films_and_movies_reuse_nothing() {
    let cases = [
        (View::Position, SIZE, false),
        (View::Albedo, SIZE, false),
        (View::Beauty, UVec2::new(320, 180), false),
        (View::Beauty, SIZE, true),
    ];
    for (view, size, is_recorded) in cases {
        let mut film = Film::new();
        for frame in 0..3 {
            let mut request = Yard::new(50).walked(frame).request();
            (request.settings.view, request.settings.size) = (view, size);
            let live = film.show(LiveRequest { is_recorded, ..request.clone().into() }).0;
            assert!(live == render(&request, 1), "{view:?} at {size}");
        }
    }
}

#[test]
fn paths_that_are_too_long_to_keep_are_traced_whole() {
    let mut film = Film::new();
    for frame in 0..3 {
        let (mut scene, turbulence) = (TestScene::default(), Some(PlaneWaves::new(1.0, DVec3::ZERO, 0, 0.0).into()));
        let haze = FieldSettings {
            model: MetricModel::Turbulence,
            amp: 0.01,
            r_outer: 10.0,
            turbulence,
            ..Default::default()
        };
        scene.add_field(haze, Affine3A::IDENTITY).add_mesh(&ball(12), at(0.0, 0.0, -5.0), unshaded(Vec3::X));
        let mut request = scene.request(Vec3::new(0.01 * frame as f32, 0.0, 9.0), Projection::Perspective, 0.9, SIZE);
        request.settings.view = View::Beauty;
        assert!(film.show(request.clone()) == (render(&request, 2), PIXELS));
    }
}

#[test]
fn a_picture_that_a_budget_shrinks_is_still_reused() {
    let mut film = Film::new();
    for (frame, least_scale) in [1.0, 0.95, 0.8, 0.8].into_iter().enumerate() {
        let mut request = Yard::new(60).walked(frame).request();
        let budget = Some(Budget { milliseconds: 1e-9, least_scale });
        film.0.start(LiveRequest { budget, ..request.clone().into() });
        let live = film.0.collect(true).unwrap().unwrap();
        request.settings.size = live.size;
        let difference = error(live.pixels, &render(&request, 2));
        assert_eq!(live.stats.rays, live.pixels.len() as u64);
        assert!(frame == 0 || live.stats.reused_rays > live.stats.rays / 2, "frame {frame}: {:?}", live.stats);
        assert!(difference < 3.0, "frame {frame}: {difference}");
    }
}

#[test]
fn a_reused_hybrid_frame_has_the_colours_and_guide_of_a_fresh_one() {
    for seed in 70..73 {
        let hybrid = |frame| {
            let mut request = Yard::new(seed).walked(frame).request();
            request.camera.window_size *= 0.5;
            LiveRequest { is_hybrid: true, ..request.into() }
        };
        let (mut film, mut other) = (Film::new(), Film::new());
        (0..12).for_each(|frame| _ = film.show(hybrid(frame)));
        let [live, fresh] = [&mut film.0, &mut other.0].map(|it| {
            it.start(hybrid(12));
            it.collect(true).unwrap().unwrap()
        });
        assert!(live.stats.region == fresh.stats.region && live.stats.reused_rays > live.stats.rays / 4);
        let [guide, truth] = [&live, &fresh].map(|it| it.overlay.as_ref().unwrap().guide);
        let shift = |guide: &Pixel| Vec2::from_slice(guide) * SIZE.as_vec2();
        // Next to the shadow, neighbouring pixels lead to places that are far apart.
        let is_guided =
            |&at: &usize| fresh.pixels[at][3] == PixelSource::Either as u8 as f32 && shift(&truth[at]).length() < 64.0;
        let guided: Vec<_> = (0..guide.len()).filter(is_guided).collect();
        let is_wrong = |&&at: &&usize| {
            let [own, wanted] = [guide, truth].map(|it| shift(&it[at]));
            (live.pixels[at][3] == fresh.pixels[at][3] && own.distance(wanted) > 1.0 + 0.1 * wanted.length())
                || (tones(&live.pixels[at]) - tones(&fresh.pixels[at])).abs().max_element() > 96.0
        };
        let wrong = guided.iter().filter(is_wrong).count();
        assert!(guided.len() > 1000 && wrong * 25 < guided.len(), "seed {seed}: {wrong} of {}", guided.len());
    }
}
