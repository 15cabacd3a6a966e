//! Swarms of small fields, which rays leave their bundles for, and clouds of large ones, which a grid stands in for.

use geodesic_optics::{Chart, CurveType, DiscSettings, FieldSettings, MetricModel, RayStatus, ShapeType};
use geodesic_pool::Pool;
use geodesic_render::{Pixel, RenderRequest, Renderer};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, hole};
use glam::{Affine3A, UVec2, Vec3};

use crate::comparison::Comparison;
use crate::requests::{IntoRequest, render, render_view};

/// Fields a few pixels wide, among the things of a landscape.
fn swarm(seed: u8, add_more: impl FnOnce(&mut SceneRandom, &mut TestScene)) -> RenderRequest {
    let mut random = SceneRandom::new(seed);
    let mut scene = random.landscape(0);
    for _ in 0..300 {
        let radius = random.between(0.1, 0.4);
        scene.add_field(random.any_field(radius), random.distortion(8.0));
    }
    add_more(&mut random, &mut scene);
    let (projection, window) = random.one_of(&[(Projection::Perspective, 0.6), (Projection::Orthogonal, 18.0)]);
    scene.request(Vec3::Z * 30.0, projection, window, UVec2::new(200, 150))
}

/// Weak fields, dozens deep. `strength` is that of a rod among them.
fn cloud(seed: u8, strength: f32) -> RenderRequest {
    let mut random = SceneRandom::new(seed);
    let mut scene = random.landscape(0);
    for _ in 0..100 {
        let radius = random.between(9.0, 14.0);
        let plain = FieldSettings { r_outer: radius, amp: random.between(-0.002, 0.004), ..FieldSettings::default() };
        let field = match seed % 3 {
            0 => FieldSettings { curve: CurveType::Power, coefficients: [2.0; 3], ..plain },
            1 => hole(random.between(0.0, 0.002), 0.0, 4.0 * radius),
            _ => FieldSettings { amp: plain.amp / 4.0, mass: 0.001, ..random.field(radius) },
        };
        scene.add_field(field, random.distortion(9.0));
    }
    let lens = FieldSettings { model: MetricModel::Rod, amp: strength, r_outer: 9.0, ..FieldSettings::default() };
    scene.add_field(FieldSettings { shape: ShapeType::Box, ..lens }, Affine3A::IDENTITY);
    scene.request(Vec3::new(0.0, 1.0, 14.0), Projection::Perspective, 0.1, UVec2::new(48, 32))
}

fn render_with(film: &mut Renderer, request: &RenderRequest, threads: usize) -> Vec<Pixel> {
    let mut pixels = vec![[f32::NAN; 4]; request.settings.pixel_count()];
    film.render(&Pool::new(threads).unwrap(), request, &mut pixels).unwrap();
    pixels
}

#[test]
fn small_fields_bend_their_few_pixels() {
    let mut comparison = Comparison::default();
    for seed in 0..4 {
        comparison.compare(&format!("seed {seed}"), &swarm(seed, |_, _| {}), 31);
    }
    comparison.require(0.97, 0.001);
}

#[test]
fn small_fields_do_so_inside_a_large_one_and_beyond_a_wormhole() {
    let mut comparison = Comparison::default();
    for seed in 0..3 {
        let request = swarm(seed, |random, scene| {
            match seed % 3 {
                0 => scene.add_field(hole(0.1, 0.0, 40.0), random.similarity(3.0)),
                1 => scene.hole_with_disc(hole(0.3, 0.8, 12.0), DiscSettings::default(), random.similarity(3.0)),
                _ => scene.pair([Vec3::Z * 20.0, Vec3::X * 4.0].map(|center| random.mouth(Chart::Ellis, center)), 5.0),
            };
        });
        comparison.compare(&format!("seed {seed}"), &request, 67);
    }
    comparison.require(0.94, 0.001);
}

#[test]
fn a_swarms_picture_depends_on_neither_the_threads_nor_the_frame_before() {
    let mut film = Renderer::default();
    for seed in 0..2 {
        let request = swarm(seed, |random, scene| {
            scene.add_field(random.any_field(9.0), Affine3A::IDENTITY);
        });
        assert!(render_with(&mut film, &request, 5) == render(&request, 1), "seed {seed}");
    }
}

#[test]
fn a_cloud_is_within_tolerance_with_the_grid_and_without() {
    let mut comparison = Comparison::default();
    for seed in 0..3 {
        let mut request = cloud(seed, 0.02);
        let (with, lengths) =
            (comparison.compare(&format!("seed {seed}"), &request, 127), render_view(&request, View::Length));
        request.settings.allows_grid = false;
        let without = render(&request, 2);
        let is_moved = |&((a, b), length): &((&Pixel, &Pixel), Pixel)| {
            let unit = if a[3] == RayStatus::Hit as u8 as f32 { length[0] } else { 1.0 };
            a[3] != b[3] || Vec3::from_slice(a).distance(Vec3::from_slice(b)) > request.settings.tolerance * unit
        };
        let moved = with.iter().zip(&without).zip(lengths).filter(is_moved).count();
        assert!(with != without, "seed {seed} made no grid");
        assert!(moved < with.len() / 50, "seed {seed}: {moved}");
    }
    comparison.require(0.9, 0.0);
}

#[test]
fn the_grids_picture_depends_on_neither_the_threads_nor_the_frames_before() {
    // These get a uniform grid, a direct sum, and a mixture.
    for seed in 0..3 {
        let (mut film, first) = (Renderer::default(), cloud(seed, 0.02));
        let mut moved = first.clone();
        moved.camera.eye = Vec3::new(3.0, 2.0, 5.0);
        let mut loose = first.clone();
        loose.settings.tolerance = 0.01;
        let requests = [&moved, &first, &cloud(seed, 0.04), &cloud(seed + 3, 0.02), &loose, &first];
        let pictures = requests.map(|request| render_with(&mut film, request, 5));
        for (index, (request, picture)) in requests.iter().zip(&pictures).enumerate() {
            assert!(*picture == render(request, 1), "seed {seed}, frame {index}");
        }
        assert!(pictures[1] != pictures[2]);
    }
}

#[test]
fn the_surfaces_of_a_thousand_fields_do_not_exhaust_a_ray() {
    let mut scene = TestScene::default();
    for index in 0..1000 {
        let field = FieldSettings { r_outer: 30.0, amp: 1e-7, curve: CurveType::Polynomial, ..Default::default() };
        scene.add_field(field, Affine3A::from_translation(Vec3::new(0.2, 0.0, -0.1 * index as f32)));
    }
    let mut request = scene.request(Vec3::Z * 40.0, Projection::Orthogonal, 0.01, UVec2::ONE);
    for allows_grid in [true, false] {
        request.settings.allows_grid = allows_grid;
        assert_eq!(render(&request, 1)[0][3], RayStatus::Escaped as u8 as f32, "with allows_grid {allows_grid}");
    }
}

#[test]
fn ten_times_the_weak_fields_take_few_more_steps_and_stay_within_tolerance() {
    let request_of = |count| {
        let (mut random, mut scene) = (SceneRandom::new(1), TestScene::default());
        for _ in 0..count {
            let field = FieldSettings { amp: random.between(-0.001, 0.002), ..FieldSettings::default() };
            scene.add_field(field, random.distortion(6.0));
        }
        // These keep their own laws, in the middle of the grid.
        scene.add_field(hole(0.02, 0.0, 4.0), Affine3A::from_translation(Vec3::X * 2.0));
        scene.pair([Vec3::NEG_X * 2.0, Vec3::Y * 40.0].map(|center| random.mouth(Chart::Portal, center)), 0.0);
        scene.request(Vec3::Z * 18.0, Projection::Perspective, 0.6, UVec2::new(48, 32))
    };
    let (few, many, mut comparison) = (request_of(40), request_of(400), Comparison::default());
    let steps = |request| render_view(request, View::Steps).iter().map(|pixel| pixel[0]).sum::<f32>();
    assert!(steps(&many) < 2.0 * steps(&few), "{} against {}", steps(&many), steps(&few));
    comparison.compare("40 fields", &few, 13);
    comparison.compare("400 fields", &many, 101);
    comparison.require(0.97, 0.0);
    assert!(comparison.crossed > 0);
}

/// Fields that are too strong for a uniform grid.
fn strong_cloud(count: usize, window: f32, mut field: impl FnMut(&mut SceneRandom) -> FieldSettings) -> RenderRequest {
    let (mut random, mut scene) = (SceneRandom::new(2), TestScene::default());
    for _ in 0..count {
        scene.add_field(field(&mut random), random.distortion(10.0));
    }
    scene.request(Vec3::Z * 25.0, Projection::Perspective, window, UVec2::new(48, 32))
}

fn mean_steps(request: &RenderRequest) -> f32 {
    render_view(request, View::Steps).iter().map(|pixel| pixel[0]).sum::<f32>() / request.settings.pixel_count() as f32
}

#[test]
fn steps_do_not_end_at_the_surfaces_of_strong_fields_and_stay_within_tolerance() {
    let mut comparison = Comparison::default();
    let mixed = |random: &mut SceneRandom| {
        let model = random.one_of(&[MetricModel::Repel, MetricModel::Attract, MetricModel::Rod]);
        let (edge_fade, coefficients) = (random.one_of(&[0.0, 0.3, 0.6]), [random.between(0.5, 2.0), 0.0, 0.0]);
        FieldSettings { model, edge_fade, coefficients, amp: 0.04, flags: 0, ..random.field(5.0) }
    };
    // In the narrow window, rays go in bundles.
    for window in [0.6, 0.02] {
        comparison.compare("default fields", &strong_cloud(150, window, |_| FieldSettings::default()), 29);
        comparison.compare("mixed fields", &strong_cloud(100, window, mixed), 29);
    }
    comparison.require(0.95, 0.005);

    let [few, many] = [100, 1000].map(|count| mean_steps(&strong_cloud(count, 0.3, |_| FieldSettings::default())));
    assert!(many < 2.0 * few, "{many} against {few}");
}

#[test]
fn each_of_many_black_holes_with_no_boundary_bends_and_absorbs() {
    let mut comparison = Comparison::default();
    // The light holes fall between the samples of bundles, and their shadows between pixels.
    for (mass, window, least_absorbed) in [(0.02, 0.5, 5), (1e-5, 0.02, 0)] {
        let (mut random, mut scene) = (SceneRandom::new(3), TestScene::default());
        for _ in 0..40 {
            scene.add_field(hole(mass, 0.0, f32::INFINITY), random.distortion(10.0 * window));
        }
        let mut request = scene.request(Vec3::Z * 25.0, Projection::Perspective, window, UVec2::new(96, 64));
        let summed = comparison.compare(&format!("mass {mass}"), &request, 23);
        request.settings.allows_grid = false;
        let exact = render(&request, 2);
        let absorbed = |pixels: &[Pixel]| pixels.iter().filter(|it| it[3] == RayStatus::Absorbed as u8 as f32).count();
        let counts = [absorbed(&summed), absorbed(&exact)];
        assert!(
            summed != exact && counts[1] >= least_absorbed && counts[0].abs_diff(counts[1]) <= 2,
            "mass {mass}: {counts:?}"
        );
    }
    comparison.require(0.95, 0.002);
}

#[test]
fn the_gap_between_two_clusters_and_a_flat_field_do_not_exhaust_a_ray() {
    for (amp, gap, flatness) in [(0.1, 3e4, 1.0), (1e-4, 3e4, 1.0), (0.01, 20.0, 1e-4)] {
        let (mut random, mut scene) = (SceneRandom::new(4), TestScene::default());
        let field = FieldSettings { amp, ..FieldSettings::default() };
        for index in 0..80 {
            let side = if index % 2 == 0 { Vec3::X * 8.0 } else { Vec3::new(-8.0, 0.0, -gap) };
            scene.add_field(field.clone(), Affine3A::from_translation(side + random.vector(-1.0, 1.0)));
        }
        scene.add_field(
            field,
            Affine3A::from_translation(Vec3::X * 8.0) * Affine3A::from_scale(Vec3::new(1.0, flatness, 1.0)),
        );
        let mut request = scene.request(Vec3::Z * 20.0, Projection::Orthogonal, 0.01, UVec2::ONE);
        request.camera.far = 1e5;
        assert_eq!(render(&request, 1)[0][3], RayStatus::Escaped as u8 as f32, "amp {amp}, gap {gap}");
    }
}
