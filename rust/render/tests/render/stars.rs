//! A star gives the same light wherever it falls among the pixels.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use geodesic_material::{Cull, Lighting, Material, Sky, StandardSurface, Texels, Texture};
use geodesic_optics::{FieldSettings, MetricModel, RayStatus};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, square};
use glam::{Affine3A, Mat3, Quat, UVec2, Vec2, Vec3};

use crate::requests::{IntoRequest, render};

const SIDE: u32 = 48;

/// One bright texel on a black panorama.
struct Star {
    texture: Arc<Texture>,
    direction: Vec3,
    /// Its brightness times its solid angle.
    flux: f32,
}

/// The height that Godot shows at a share of the way down a panorama.
fn height_at(v: f32) -> f64 {
    let (mut low, mut high, from_pole) = (0.0f64, 1.0f64, f64::from(v.min(1.0 - v)));
    for _ in 0..60 {
        let middle = low.midpoint(high);
        let is_higher = (0.5 - 0.156_583 / f64::from(PI) * middle) * (1.0 - middle).sqrt() > from_pole;
        (low, high) = if is_higher { (middle, high) } else { (low, middle) };
    }
    low.copysign(f64::from(0.5 - v))
}

impl Star {
    fn new(size: UVec2, at: UVec2) -> Self {
        let mut texels = vec![[0; 4]; size.element_product() as usize];
        texels[(at.y * size.x + at.x) as usize] = [255; 4];
        let [top, middle, bottom] = [0.0, 0.5, 1.0].map(|share| height_at((at.y as f32 + share) / size.y as f32));
        let round = Vec2::from_angle((at.x as f32 + 0.5) / size.x as f32 * TAU) * (1.0 - middle * middle).sqrt() as f32;
        Self {
            texture: Texture::new(size.x, size.y, Texels::Srgb(texels)).unwrap().into(),
            direction: Vec3::new(round.y, middle as f32, -round.x),
            flux: (top - bottom) as f32 * TAU / size.x as f32,
        }
    }

    /// Turns the sky so that the star is in the direction `toward`, and by `roll` round that.
    fn hang(&self, request: &mut RenderRequest, toward: Vec3, roll: f32) {
        let turn = Quat::from_axis_angle(self.direction, roll) * Quat::from_rotation_arc(toward, self.direction);
        request.lighting.sky = Sky::Panorama { texture: self.texture.clone(), smooth: true };
        request.lighting.sky_from_world = Mat3::from_quat(turn);
    }
}

fn request_of(scene: TestScene, distance: f32, pitch: f32, side: u32) -> RenderRequest {
    let mut request =
        scene.request(Vec3::Z * distance, Projection::Perspective, pitch * side as f32, UVec2::splat(side));
    (request.settings.view, request.lighting) = (View::Beauty, Lighting::default());
    request
}

fn flux_in(request: &RenderRequest) -> f32 {
    let (side, pixels) = (request.settings.size.x, render(request, 1));
    let pitch = request.camera.window_size.x / side as f32;
    let place = |index: u32| (UVec2::new(index % side, index / side).as_vec2() + 0.5 - side as f32 / 2.0) * pitch;
    (0..)
        .zip(pixels)
        .map(|(index, pixel)| pixel[1] * pitch * pitch / (1.0 + place(index).length_squared()).powf(1.5))
        .sum()
}

fn assert_steady(shares: &[f32], bound: f32, subject: &str) {
    let (least, most) = shares.iter().fold((f32::MAX, 0f32), |(least, most), &it| (least.min(it), most.max(it)));
    assert!(least > 1.0 - bound && most < 1.0 + bound, "{subject}: {least} to {most} of its light");
}

#[test]
fn a_star_keeps_its_light_anywhere_on_the_sky_at_any_scale() {
    let (mut random, size) = (SceneRandom::new(1), UVec2::new(1000, 500));
    for at in [(0, 250), (999, 249), (317, 130), (640, 62), (5, 20), (800, 5), (123, 1), (0, 0), (500, 499), (77, 496)]
    {
        let star = Star::new(size, at.into());
        let share = |step: i32| {
            let pitch = TAU / size.x as f32 * 0.15 * 1.035f32.powi(step);
            let mut request = request_of(TestScene::default(), 0.0, pitch, SIDE);
            star.hang(
                &mut request,
                (random.vector(-8.0, 8.0) * pitch).with_z(-1.0).normalize(),
                random.vector(0.0, TAU).x,
            );
            flux_in(&request) / star.flux
        };
        assert_steady(&(0..100).map(share).collect::<Vec<_>>(), 0.2, &format!("the star at {at:?}"));
    }
}

#[test]
fn a_star_keeps_its_light_with_any_number_of_samples() {
    let (mut random, star) = (SceneRandom::new(2), Star::new(UVec2::new(2048, 1024), UVec2::new(700, 400)));
    for (samples, adaptive_samples) in
        [(1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (9, 0), (32, 0), (1, 3), (1, 15), (4, 8)]
    {
        let share = |step: i32| {
            let pitch = 0.004 * 1.07f32.powi(step);
            let mut request = request_of(TestScene::default(), 0.0, pitch, 16);
            (request.settings.samples, request.settings.adaptive_samples) = (samples, adaptive_samples);
            star.hang(
                &mut request,
                (random.vector(-3.0, 3.0) * pitch).with_z(-1.0).normalize(),
                random.vector(0.0, TAU).x,
            );
            flux_in(&request) / star.flux
        };
        assert_steady(
            &(0..20).map(share).collect::<Vec<_>>(),
            0.15,
            &format!("{samples} and {adaptive_samples} samples"),
        );
    }
}

/// Close to the line through the hole, its images are long arcs and each pixel sees a thin strip of sky.
#[test]
fn a_star_behind_a_hole_has_the_light_of_a_point_lens() {
    let (mut random, einstein_angle) = (SceneRandom::new(3), (4.0f32 / 2500.0).sqrt());
    let mut scene = TestScene::default();
    scene.add_field(
        FieldSettings { model: MetricModel::BlackHole, mass: 1.0, r_outer: 1e6, ..Default::default() },
        Affine3A::IDENTITY,
    );
    let mut request = request_of(scene, 2500.0, einstein_angle / 16.0, 96);
    for at in [(0, 1024), (1500, 300), (9, 1)] {
        let star = Star::new(UVec2::new(4096, 2048), at.into());
        for offset in [0.1, 0.2, 0.5, 1.0, 2.0f32] {
            let magnification = (offset * offset + 2.0) / (offset * (offset * offset + 4.0).sqrt());
            let share = |_| {
                let angles = random.vector(0.0, TAU);
                let toward = (Vec2::from_angle(angles.x) * (offset * einstein_angle).tan()).extend(-1.0).normalize();
                star.hang(&mut request, toward, angles.y);
                flux_in(&request) / (star.flux * magnification)
            };
            assert_steady(
                &(0..8).map(share).collect::<Vec<_>>(),
                0.15,
                &format!("{at:?}, {offset} Einstein angles off"),
            );
        }
    }
}

#[test]
fn a_star_keeps_its_light_in_a_mirror() {
    let (mut random, mut scene, star) =
        (SceneRandom::new(4), TestScene::default(), Star::new(UVec2::new(1024, 512), UVec2::new(70, 200)));
    let mirror = Material {
        cull: Cull::Disabled,
        ..StandardSurface { roughness: 0.0, metallic: 1.0, ..StandardSurface::matte(Vec3::ONE) }.into()
    };
    scene.add_mesh(&square(), Affine3A::IDENTITY, mirror);
    let mut request = request_of(scene, 1.0, 0.02, SIDE);
    (request.lighting.reflection, request.lighting.ambient.color) = (1.0, Vec3::ONE);
    let share = |_| {
        star.hang(&mut request, random.vector(-0.2, 0.2).with_z(1.0).normalize(), random.vector(0.0, TAU).x);
        flux_in(&request) / star.flux
    };
    assert_steady(&(0..10).map(share).collect::<Vec<_>>(), 0.15, "the mirrored star");
}

#[test]
fn an_even_panorama_of_any_shape_is_even_in_every_direction() {
    let mut random = SceneRandom::new(5);
    for (width, height) in [(1, 1), (2, 1), (1, 700), (700, 1), (5, 3), (300, 300), (1023, 511)] {
        let texture =
            Texture::new(width, height, Texels::Linear(vec![[0.3, 0.7, 0.1, 0.0]; (width * height) as usize]));
        let mut scene = TestScene::default();
        scene.add_field(
            FieldSettings { model: MetricModel::BlackHole, mass: 1.0, r_outer: 99.0, ..Default::default() },
            Affine3A::IDENTITY,
        );
        let mut request = request_of(scene, 12.0, 0.03, 64);
        request.lighting.sky = Sky::Panorama { texture: texture.unwrap().into(), smooth: true };
        for turn in [0.0, PI / 2.0, -PI / 2.0, random.vector(0.0, TAU).x] {
            request.lighting.sky_from_world = Mat3::from_rotation_x(turn);
            for (color, place) in
                render(&request, 1).into_iter().zip(crate::requests::render_view(&request, View::Position))
            {
                let want =
                    if place[3] == f32::from(RayStatus::Escaped as u8) { Vec3::new(0.3, 0.7, 0.1) } else { Vec3::ZERO };
                assert!(Vec3::from_slice(&color).abs_diff_eq(want, 0.003), "{color:?} on {width}×{height}");
            }
        }
    }
}
