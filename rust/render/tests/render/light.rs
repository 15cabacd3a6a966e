//! Shadows against single rays, and the sky's light against closed forms.

use std::f32::consts::PI;

use geodesic_material::{
    Ambient, Coverage, Cull, Lamp, LightParams, Lighting, Material, Sky, StandardSurface, Sun, Texels, Texture,
};
use geodesic_reference::{Query, trace};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, ball, checker, square};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::ray_of;
use crate::requests::{IntoRequest, render_view};

/// A ray from the light, as a shadow map takes it, must reach the point that is lit.
#[test]
fn suns_and_lamps_light_just_the_points_that_they_see() {
    for seed in 0..8 {
        let mut random = SceneRandom::new(seed);
        let mut scene = random.landscape(0);
        let leaf = Material {
            coverage: Coverage::Cutout(0.5),
            ..StandardSurface { albedo_texture: checker(2), ..StandardSurface::matte(Vec3::ONE) }.into()
        };
        for _ in 0..8 {
            scene.add_mesh(&square(), random.transform(Vec3::splat(3.0), 8.0), leaf.clone());
        }
        let (params, place) = (LightParams::new(Vec3::ONE, true), random.vector(-4.0, 4.0) + Vec3::Y * 12.0);
        if seed % 2 == 0 {
            scene.0.add_sun(Sun::new(place.normalize(), params));
        } else {
            scene.0.add_lamp(Lamp {
                projector: None,
                position: place,
                params,
                range: 60.0,
                decay: 0.5,
                size: 0.0,
                cone: None,
                fade: None,
            });
        }
        let mut request = scene.request(Vec3::Z * 18.0, Projection::Perspective, 1.0, UVec2::new(300, 220));
        request.lighting = Lighting::default();
        let (pixels, albedos) = (render_view(&request, View::Beauty), render_view(&request, View::Albedo));

        let (mut judged, mut wrong, mut dark) = (0, 0, 0);
        for index in (0..pixels.len()).step_by(7).filter(|&index| albedos[index][0] > 0.0) {
            let ray = ray_of(&request, index);
            let source = if seed % 2 == 0 { ray.position + place.as_dvec3() * 9.0 } else { place.as_dvec3() };
            let (toward, distance) = (source - ray.position).normalize_and_length();
            let Some(cosine) = ray.hit.map(|hit| hit.normal.dot(toward)) else { continue };
            let from_light = trace(&request.scene, &Query::new(source, -toward));
            let is_dark = from_light.hit.is_some() && from_light.length < distance - 1e-3;
            let falloff = if seed % 2 == 0 { 1.0 } else { (1.0 - (distance / 60.0).powi(4)).powi(2) / distance.sqrt() };
            let want = if is_dark { 0.0 } else { f64::from(albedos[index][0]) * cosine.max(0.0) * falloff };
            (judged, dark) = (judged + 1, dark + usize::from(is_dark && cosine > 0.0));
            wrong += usize::from((f64::from(pixels[index][0]) - want).abs() > 2e-3);
        }
        assert!(dark > 30 && wrong * 200 < judged, "seed {seed}: {wrong} of {judged} are wrong, and {dark} dark");
    }
}

/// The colours and normals on a ball, under a panorama whose brightness is a function of height.
fn ball_under(brightness: fn(f32) -> f32, material: Material) -> Vec<(f32, Vec3)> {
    let texels = (0..64 * 32).map(|index| [brightness((((index / 64) as f32 + 0.5) / 32.0 * PI).cos()); 4]).collect();
    let texture = Texture::new(64, 32, Texels::Linear(texels)).unwrap().into();
    let mut scene = TestScene::default();
    scene.add_mesh(&ball(40), Affine3A::IDENTITY, Material { cull: Cull::Disabled, ..material });
    let mut request = scene.request(Vec3::Z * 5.0, Projection::Orthogonal, 1.4, UVec2::splat(24));
    let ambient = Ambient { color: Vec3::ZERO, sky_share: 1.0 };
    request.lighting =
        Lighting { sky: Sky::Panorama { texture, smooth: true }, ambient, reflection: 1.0, ..Lighting::default() };
    let pixels = render_view(&request, View::Beauty).into_iter().zip(render_view(&request, View::Normal));
    pixels.map(|(color, normal)| (color[0], Vec3::from_slice(&normal))).collect()
}

#[test]
fn a_matte_surface_keeps_two_thirds_of_the_skys_slope() {
    for (color, normal) in ball_under(|height| 1.0 + height, Material::matte(Vec3::ONE)) {
        assert!((color - 1.0 - normal.y * 2.0 / 3.0).abs() < 0.01, "{color} at {normal}");
    }
}

#[test]
fn white_metal_of_any_roughness_vanishes_under_an_even_sky() {
    for roughness in [0.0, 0.05, 0.2, 0.4, 0.7, 0.9, 1.0] {
        let pixels = ball_under(
            |_| 0.5,
            Material::from(StandardSurface { roughness, metallic: 1.0, ..StandardSurface::matte(Vec3::ONE) }),
        );
        assert!(pixels.iter().all(|(color, _)| (color - 0.5).abs() < 1e-3), "roughness {roughness}");
    }
}

#[test]
fn a_mirror_shows_the_sky_in_the_mirrored_direction() {
    let mirror = Material::from(StandardSurface { roughness: 0.0, metallic: 1.0, ..StandardSurface::matte(Vec3::ONE) });
    for (color, normal) in ball_under(|height| 1.0 + height, mirror) {
        assert!((color - 1.0 - Vec3::NEG_Z.reflect(normal).y).abs() < 0.025, "{color} at {normal}");
    }
}
