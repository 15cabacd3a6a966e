//! Accretion discs, and redshift.

use geodesic_material::Cull;
use geodesic_optics::{BlackBody, Chart, DiscSettings, RayStatus};
use geodesic_reference::Trace;
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, ball, hole, mouth};
use glam::{Affine3A, UVec2, Vec3, Vec3A};

use crate::comparison::{Comparison, ray_of, rays_round};
use crate::requests::{IntoRequest, add_child, look, render, render_view};

/// The hole's mass is one.
fn disc_from(eye: Vec3, spin: f32, r_outer: f32, is_retrograde: bool) -> RenderRequest {
    let mut scene = TestScene::default();
    let disc = DiscSettings { is_retrograde, outer: 12.0, ..DiscSettings::default() };
    scene.hole_with_disc(hole(1.0, spin, r_outer), disc, Affine3A::IDENTITY);
    let mut request = scene.request(eye, Projection::Perspective, 20.0 / eye.length(), UVec2::new(150, 100));
    look(&mut request, -eye);
    request
}

fn gallery() -> [RenderRequest; 6] {
    [
        disc_from(Vec3::new(0.0, 4.0, 40.0), 0.0, 100.0, false),
        disc_from(Vec3::new(0.0, 4.0, 40.0), 0.998, 100.0, false),
        disc_from(Vec3::new(9.0, -20.0, 20.0), -0.9, 20.0, true),
        disc_from(Vec3::Y * 30.0, 0.9, 100.0, false),
        disc_from(Vec3::new(9.0, 0.5, 0.0), 0.7, 100.0, false),
        disc_from(Vec3::new(0.0, 9.0, 30.0), 0.5, 8.0, false),
    ]
}

#[test]
fn discs_are_where_the_reference_has_them() {
    let mut comparison = Comparison::default();
    for (index, request) in gallery().iter().enumerate() {
        comparison.compare(&format!("disc {index}"), request, 149);
    }
    comparison.compare("edge on", &disc_from(Vec3::Z * 30.0, 0.9, 100.0, false), 149);
    comparison.require(0.98, 0.0);
}

#[test]
fn edges_stay_in_place_at_the_loosest_tolerance() {
    for (index, mut request) in gallery().into_iter().enumerate() {
        let [loose, tight] = [0.1, 0.0002].map(|tolerance| {
            request.settings.tolerance = tolerance;
            render(&request, 2).iter().map(|pixel| pixel[3] == RayStatus::Hit as u8 as f32).collect::<Vec<_>>()
        });
        // Half of this is a tenth of a pixel.
        request.settings.tolerance = 0.2 * request.camera.window_size.y.min(1.0) / 100.0;
        let moved: Vec<usize> = (0..loose.len()).filter(|&at| loose[at] != tight[at]).collect();
        let is_torn =
            |&&at: &&usize| rays_round(&request, at).iter().all(|ray| (ray.status == RayStatus::Hit) != loose[at]);
        assert!(moved.iter().filter(is_torn).count() <= 2, "disc {index}: {} pixels moved", moved.len());
    }
}

#[track_caller]
fn assert_shifts_match(name: &str, request: &RenderRequest) {
    let (shifts, mut errors) = (render_view(request, View::Redshift), Vec::new());
    assert!(shifts.iter().all(|pixel| pixel[0].is_finite() && pixel[0] >= 0.0), "{name}");
    for (index, pixel) in shifts.iter().enumerate().step_by(127) {
        let error = |ray: &Trace| (f64::from(pixel[0]) - ray.redshift).abs() / ray.redshift.max(0.1);
        let own = error(&ray_of(request, index));
        errors.push(if own < 0.004 { own } else { rays_round(request, index).iter().map(error).fold(own, f64::min) });
    }
    errors.sort_by(f64::total_cmp);
    let (usual, worst) = (errors[errors.len() * 98 / 100], errors[errors.len() - 1]);
    assert!(usual < 0.002 && worst < 0.02, "{name}: {usual} and {worst}");
}

#[test]
fn the_redshift_view_matches_the_reference_on_discs() {
    gallery().iter().enumerate().for_each(|(index, request)| assert_shifts_match(&format!("disc {index}"), request));
}

#[test]
fn the_redshift_view_matches_the_reference_on_surfaces_and_through_wormholes() {
    for (seed, (projection, window)) in (0..).zip([(Projection::Perspective, 0.8), (Projection::Orthogonal, 12.0)]) {
        let mut random = SceneRandom::new(seed);
        let (mut scene, mut beyond) = (random.landscape(0), TestScene::default());
        scene.add_field(hole(0.4, 0.0, 5.0), random.similarity(4.0));
        scene.add_field(hole(0.3, 0.9, 5.0), random.distortion(4.0));
        beyond.add_grey_mesh(&ball(12), Affine3A::from_scale(Vec3::splat(30.0)), Cull::Disabled);
        beyond.hole_with_disc(hole(0.5, -0.8, 20.0), DiscSettings::default(), random.similarity(1.0));
        let [here, there] = [Vec3::new(1.0, 0.0, 11.0), Vec3::new(0.0, 3.0, 12.0)]
            .map(|center| mouth(Chart::Ellis, 1.0, Affine3A::from_translation(center)));
        scene.mouth(here, 3.0, Some((1, there)));
        beyond.mouth(there, 3.0, Some((0, here)));
        let mut request = scene.request(Vec3::Z * 18.0, projection, window, UVec2::new(150, 100));
        add_child(&mut request, beyond);
        assert_shifts_match(&format!("{projection:?}"), &request);
    }
}

#[test]
fn the_side_that_comes_toward_the_eye_is_brighter_and_bluer() {
    for (spin, is_retrograde, left_approaches) in
        [(0.0, false, true), (0.9, false, true), (-0.9, false, false), (0.5, true, false)]
    {
        let pixels = render_view(&disc_from(Vec3::new(0.0, 12.0, 40.0), spin, 100.0, is_retrograde), View::Beauty);
        let half = |is_left: bool| {
            let side = pixels.iter().enumerate().filter(|(index, _)| (index % 150 < 75) == is_left);
            side.map(|(_, pixel)| Vec3::from_slice(pixel)).filter(|color| color.x != color.z).sum::<Vec3>()
        };
        let (coming, going) = (half(left_approaches), half(!left_approaches));
        assert!(coming.y > 2.0 * going.y && coming.z / coming.x > going.z / going.x, "{spin}: {coming} and {going}");
    }
}

#[test]
fn the_sky_is_tinted_only_when_that_is_asked_for() {
    let mut scene = TestScene::default();
    scene.add_field(hole(1.0, 0.0, 50.0), Affine3A::IDENTITY);
    let mut request = scene.request(Vec3::Z * -4.5, Projection::Perspective, 0.5, UVec2::splat(20));
    // The lapse there is 0.8.
    for (shifts_colors, tint) in [(false, Vec3A::ONE), (true, BlackBody::tint(1.25))] {
        request.settings.shifts_colors = shifts_colors;
        assert!(
            render_view(&request, View::Beauty)
                .iter()
                .all(|pixel| Vec3A::from_slice(pixel).abs_diff_eq(tint * 0.2, 1e-4))
        );
    }
}

#[test]
fn layers_near_and_far_hide_a_disc() {
    let mut comparison = Comparison::default();
    for (cull_mask, near, far) in [(2, 0.0, f32::INFINITY), (1, 36.0, 44.0)] {
        let mut request = disc_from(Vec3::new(0.0, 12.0, 38.0), 0.9, 100.0, false);
        (request.camera.cull_mask, request.camera.near, request.camera.far) = (cull_mask, near, far);
        comparison.compare(&format!("mask {cull_mask}"), &request, 149);
    }
    comparison.require(0.98, 0.0);
}
