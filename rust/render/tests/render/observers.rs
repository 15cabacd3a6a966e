//! Eyes that move and fall, in random places.

use geodesic_geometry::Placement;
use geodesic_optics::RayStatus;
use geodesic_relativity::{FallState, FreeFall, HoleFrame, Observer};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, hole};
use glam::{Affine3A, DVec3, UVec2, Vec3, Vec4};

use crate::comparison::Comparison;
use crate::requests::{IntoRequest, render, render_view};

fn panorama(spin: f32, node: Affine3A, eye: DVec3, observer: Observer) -> RenderRequest {
    let mut scene = TestScene::default();
    scene.add_field(hole(1.0, spin, f32::INFINITY), node);
    let mut request = scene.request(eye.as_vec3(), Projection::Equirectangular, 3.1, UVec2::new(48, 24));
    (request.camera.observer, request.settings.tolerance) = (observer, 2e-4);
    request
}

fn frame_of(spin: f32, node: Affine3A) -> HoleFrame {
    HoleFrame::new(&hole(1.0, spin, 10.0), &Placement::new(node).unwrap()).unwrap()
}

/// The state of a random fall when it comes to this far above the horizon.
fn falling(random: &mut SceneRandom, spin: f32, node: Affine3A) -> impl FnMut(f64) -> FallState + use<> {
    let hole = frame_of(spin, node);
    let start = hole.world_from_unit.transform_point3(random.direction() * 6.0);
    let mut fall = FreeFall::new(hole, start, random.point(0.1)).unwrap();
    move |height| {
        let (mut early, mut late) = (0.0, 1000.0);
        for _ in 0..50 {
            let time = f64::midpoint(early, late);
            let is_above = fall.state_at(time).unwrap().radius / hole.mass > hole.kerr.horizons().1 + height;
            *if is_above { &mut early } else { &mut late } = time;
        }
        fall.state_at(late).unwrap()
    }
}

/// The share of the pixels in which two pictures agree, and that of the pixels of the first that show the sky.
fn agreement(first: &RenderRequest, second: &RenderRequest, error: f32) -> (f32, f32) {
    let [a, b] = [first, second].map(|it| (render(it, 2), render_view(it, View::Redshift)));
    let is_alike = |at: &usize| {
        Vec4::from(a.0[*at]).distance(b.0[*at].into()) < error
            && (a.1[*at][0] - b.1[*at][0]).abs() <= error * a.1[*at][0]
    };
    let sky = a.0.iter().filter(|it| it[3] == RayStatus::Escaped as u8 as f32).count();
    ((0..a.0.len()).filter(is_alike).count() as f32 / a.0.len() as f32, sky as f32 / a.0.len() as f32)
}

#[test]
fn the_film_of_a_moving_eye_matches_the_reference_in_every_projection() {
    let (mut random, mut comparison) = (SceneRandom::new(3), Comparison::default());
    for (projection, window) in
        [(Projection::Perspective, 0.8), (Projection::Orthogonal, 12.0), (Projection::Equirectangular, 3.0)]
    {
        let mut scene = random.landscape(0);
        scene.add_field(hole(0.3, 0.9, 30.0), random.similarity(4.0));
        let mut request = scene.request(Vec3::Z * 12.0, projection, window, UVec2::new(150, 100));
        request.camera.observer = Observer::Standing.passed_at(random.direction() * 0.7);
        comparison.compare(&format!("{projection:?}"), &request, 149);
    }
    comparison.require(0.98, 0.0);
}

/// Its rays start in other coordinates than those of an eye that is only given the same velocity.
#[test]
fn a_falling_eye_just_outside_the_horizon_sees_as_a_moving_one_does() {
    let mut random = SceneRandom::new(1);
    for spin in [0.0, 0.5, -0.9, 0.99] {
        let node = random.similarity(3.0);
        let there = falling(&mut random, spin, node)(0.25);
        // Its axes are the world's where it starts.
        let state = FreeFall::new(frame_of(spin, node), there.position, there.velocity.unwrap())
            .unwrap()
            .state_at(0.0)
            .unwrap();
        assert!(matches!(state.observer, Observer::NearHorizon { .. }));
        let moving = Observer::Standing.passed_at(state.velocity.unwrap());
        let [first, second] = [state.observer, moving].map(|it| panorama(spin, node, state.position, it));
        let (alike, sky) = agreement(&first, &second, 0.005);
        assert!(alike > 0.97 && sky > 0.5, "spin {spin}: {alike} alike, and {sky} of sky");
    }
}

#[test]
fn the_picture_does_not_jump_at_the_horizon_and_has_sky_to_the_end() {
    let mut random = SceneRandom::new(2);
    for spin in [0.0, 0.7, -0.998] {
        let node = random.similarity(3.0);
        let mut state_at = falling(&mut random, spin, node);
        let [outside, inside, last] =
            [1e-4, -1e-4, -10.0].map(&mut state_at).map(|it| panorama(spin, node, it.position, it.observer));
        let (alike, sky) = agreement(&outside, &inside, 0.01);
        assert!(alike > 0.96 && sky > 0.5, "spin {spin}: {alike} alike, and {sky} of sky");
        let pixels = render(&last, 2);
        assert!(
            pixels.iter().all(|it| Vec4::from(*it).is_finite() && it[3] != RayStatus::Exhausted as u8 as f32),
            "spin {spin}"
        );
        assert!(agreement(&last, &last, 1.0).1 > 0.25, "spin {spin}");
    }
}
