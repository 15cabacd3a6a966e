//! Spinning holes from close by, where coordinates and `f32` are under most strain.

use geodesic_optics::RayStatus;
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_testkit::{SceneRandom, TestScene, hole};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::comparison::Comparison;
use crate::requests::{IntoRequest, look, render};

const SPINS: [f32; 4] = [0.0, 0.6, 0.998, -0.998];

/// The eye and the view are in the hole's own space, where its mass is one. The sides are odd, so that a pixel looks
/// straight ahead.
fn close_up(spin: f32, node: Affine3A, eye: Vec3, toward: Vec3, window: f32) -> RenderRequest {
    let mut scene = TestScene::default();
    scene.add_field(hole(1.0, spin, 60.0), node);
    let mut request = scene.request(node.transform_point3(eye), Projection::Perspective, window, UVec2::new(97, 65));
    look(&mut request, node.transform_vector3(toward));
    request
}

/// No pixel is wrong, and none is given up.
#[track_caller]
fn check(views: &[(Vec3, Vec3, f32)]) {
    let (mut random, mut comparison) = (SceneRandom::new(1), Comparison::default());
    for (spin, &(eye, toward, window)) in SPINS.iter().flat_map(|&spin| views.iter().map(move |view| (spin, view))) {
        let node = if spin < 0.0 { random.distortion(30.0) } else { Affine3A::IDENTITY };
        let (request, name) =
            (close_up(spin, node, eye, toward, window), format!("spin {spin} from {eye} to {toward}"));
        // The middle pixel is number 16 × 197.
        let pixels = comparison.compare(&name, &request, 197);
        assert_eq!(pixels.iter().filter(|pixel| pixel[3] == RayStatus::Exhausted as u8 as f32).count(), 0, "{name}");
    }
    comparison.require(0.98, 0.0);
}

#[test]
fn along_the_axis() {
    check(&[(Vec3::Y * 20.0, -Vec3::Y, 0.9), (Vec3::Y * -4.0, Vec3::Y, 5.0), (Vec3::Y * 3.0, Vec3::X, 2.0)]);
}

#[test]
fn from_the_equator_and_from_above_it() {
    let oblique = Vec3::new(4.0, 3.0, 5.0);
    check(&[(Vec3::Z * 20.0, -Vec3::Z, 0.8), (oblique, -oblique, 2.0), (Vec3::X * 90.0, -Vec3::X, 0.2)]);
}

#[test]
fn from_inside_the_photon_sphere() {
    let eye = Vec3::new(1.2, 0.3, 0.0);
    check(&[(eye, Vec3::Z, 3.0), (eye, -Vec3::Z, 3.0), (eye, -eye, 3.0), (Vec3::Y * 0.8, Vec3::X, 3.0)]);
}

#[test]
fn looking_away() {
    check(&[(Vec3::X * 1.01, Vec3::X, 4.0), (Vec3::Y * 0.6, Vec3::Y, 4.0), (Vec3::Z * 9.0, Vec3::Z, 2.0)]);
}

#[test]
fn the_last_spot_of_sky_is_seen_from_just_over_the_horizon() {
    for (height, toward) in [(0.51, Vec3::Y), (0.51, Vec3::new(0.11, 1.0, 0.07)), (0.53, Vec3::new(0.2, 1.0, 0.0))] {
        let mut request = close_up(0.0, Affine3A::IDENTITY, Vec3::Y * height, toward, 1.0);
        request.settings.size = UVec2::new(96, 64);
        // Its edge is where the impact parameter, n r sin ψ, is 3√3.
        let edge = (27f32.sqrt() * (1.0 - 0.5 / height) / (height * (1.0 + 0.5 / height).powi(3))).asin();
        for (index, pixel) in render(&request, 2).into_iter().enumerate() {
            let place = (Vec2::new((index % 96) as f32, (index / 96) as f32) + 0.5) / Vec2::new(96.0, 64.0);
            let beyond = request.camera.ray(place).unwrap().1.angle_between(Vec3::Y) - edge;
            let status = if beyond < 0.0 { RayStatus::Escaped } else { RayStatus::Absorbed };
            assert!(beyond.abs() < 2e-4 || pixel[3] == status as u8 as f32, "at {height}, pixel {index}: {pixel:?}");
        }
    }
}

#[test]
fn the_shadow_has_bardeens_edges_and_is_flat_where_the_hole_turns_to_the_eye() {
    for spin in SPINS {
        let mut scene = TestScene::default();
        scene.add_field(hole(1.0, spin, 5000.0), Affine3A::IDENTITY);
        let mut request = scene.request(Vec3::Z * 5001.0, Projection::Orthogonal, 0.01, UVec2::new(1600, 1));
        request.settings.tolerance = 0.0005;
        // With a positive spin, the left side comes toward an eye on +Z.
        let [left, right] = [spin, -spin].map(|a| 6.0 * ((-a).acos() / 3.0).cos() - a);
        for (column, pixel) in render(&request, 2).into_iter().enumerate() {
            let x = (column as f32 - 799.5) / 100.0;
            let (inside, status) = ((x + left).min(right - x), pixel[3] as u8);
            let (is_dark, is_sky) = (status == RayStatus::Absorbed as u8, status == RayStatus::Escaped as u8);
            assert!((is_dark && inside > -0.01) || (is_sky && inside < 0.01), "spin {spin} at {x}: {pixel:?}");
        }
    }
}

#[test]
fn an_eye_in_the_ergosphere_or_behind_the_horizon_sees_nothing() {
    for (eye, status) in [(0.6, RayStatus::Exhausted), (0.1, RayStatus::Absorbed), (0.0, RayStatus::Absorbed)] {
        let pixels = render(&close_up(0.9, Affine3A::IDENTITY, Vec3::X * eye, Vec3::X, 3.0), 2);
        assert!(pixels.iter().all(|pixel| *pixel == [0.0, 0.0, 0.0, status as u8 as f32]), "at {eye}");
    }
}
