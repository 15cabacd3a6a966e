use geodesic_material::{Cull, LightParams, Sun};
use geodesic_optics::{FieldSettings, MetricModel, RayStatus, ShapeType};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_simd::SimdLevel;
use geodesic_testkit::{SceneRandom, TestScene, ball, quad_grid};
use glam::{Affine3A, Quat, UVec2, Vec3};

use crate::requests::{IntoRequest, look, render};

fn escapes(request: &RenderRequest) -> usize {
    render(request, 2).iter().filter(|pixel| pixel[3] == RayStatus::Escaped as u8 as f32).count()
}

#[test]
fn no_ray_leaves_a_closed_room() {
    let rooms = [ball(3), ball(24), ball(150)];
    for seed in 0..36 {
        let mut random = SceneRandom::new(seed);
        let mut scene = TestScene::default();
        let center = Affine3A::from_translation(Vec3::splat(random.one_of(&[0.0, 1000.0])));
        let scale = random.vector(9.0, 14.0);
        scene.add_grey_mesh(&rooms[usize::from(seed % 3)], center * random.transform(scale, 0.5), Cull::Disabled);
        for _ in 0..seed % 4 {
            let radius = random.one_of(&[3.0, 12.0, 40.0]);
            scene.add_field(random.field(radius), center * random.transform(Vec3::ONE, 5.0));
        }
        let request = scene.request(center.translation.into(), Projection::Perspective, 1.5, UVec2::new(400, 300));
        assert_eq!(escapes(&request), 0, "seed {seed}");
    }
}

#[test]
fn no_ray_slips_through_a_vast_floor_of_two_triangles() {
    let floor = quad_grid(1, |x, z| Vec3::new(x as f32 - 0.5, 0.0, z as f32 - 0.5) * 2e4);
    for seed in 0..12 {
        let mut random = SceneRandom::new(seed);
        let mut scene = TestScene::default();
        // A floor and a ceiling, and walls that are just as large.
        for axis in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            let side = Affine3A::from_rotation_translation(
                Quat::from_rotation_arc(Vec3::Y, axis),
                axis * random.between(1.0, 9.0),
            );
            scene.add_grey_mesh(&floor, side, Cull::Disabled);
        }
        scene.add_field(random.field(12.0), random.transform(Vec3::ONE, 3.0));
        assert_eq!(
            escapes(&scene.request(Vec3::ZERO, Projection::Perspective, 2.0, UVec2::new(400, 300))),
            0,
            "seed {seed}"
        );
    }
}

#[test]
fn no_grazing_ray_slips_through_a_floor_where_a_step_ends() {
    for seed in 0..24 {
        let mut random = SceneRandom::new(seed);
        let (cells, side) = (random.one_of(&[1, 1, 7, 60]), random.between(500.0, 3000.0));
        let floor =
            quad_grid(cells, |x, z| (Vec3::new(x as f32, 0.0, z as f32) / cells as f32 - 0.5).with_y(0.0) * side);
        // Steps end on a mirage's floor, and on a box's face.
        let air = FieldSettings { shape: ShapeType::Box, r_outer: 240.0, ..FieldSettings::default() };
        let (air, lift) = match seed % 2 {
            0 => (FieldSettings { model: MetricModel::Mirage, amp: 3e-5, coefficients: [0.1; 3], ..air }, 0.0),
            _ => (FieldSettings { model: MetricModel::Attract, amp: 1e-6, ..air }, 240.0),
        };
        let turn = if seed < 8 { Quat::IDENTITY } else { Quat::from_scaled_axis(random.vector(-1.0, 1.0)) };
        let node = Affine3A::from_rotation_translation(turn, random.vector(-50.0, 50.0));
        let mut scene = TestScene::default();
        scene.add_grey_mesh(&floor, node, Cull::Disabled);
        scene.add_field(air, node * Affine3A::from_translation(Vec3::Y * lift));
        let mut request =
            scene.request(node.transform_point3(Vec3::Y), Projection::Perspective, 0.008, UVec2::new(160, 120));
        look(&mut request, turn * Vec3::new(0.0, -0.016, -1.0));
        request.settings.tolerance = random.one_of(&[0.002, 1e-4, 1e-5]);
        assert_eq!(escapes(&request), 0, "seed {seed}");
    }
}

#[test]
fn rays_aimed_exactly_at_shared_edges_and_corners_hit() {
    let wall = quad_grid(128, |x, y| Vec3::new(x as f32 - 64.0, y as f32 - 64.0, 0.0) / 2.0);
    for simd in SimdLevel::available() {
        for (projection, window) in [(Projection::Orthogonal, 48.0), (Projection::Perspective, 3.0)] {
            let mut scene = TestScene::default();
            scene.add_grey_mesh(&wall, Affine3A::IDENTITY, Cull::Back);
            let mut request = scene.request(Vec3::Z * 16.0, projection, window, UVec2::splat(48));
            request.settings.simd = simd;
            assert_eq!(escapes(&request), 0, "{projection:?} on {}", simd.name());
        }
    }
}

#[test]
fn sunlight_neither_leaks_into_a_closed_room_nor_misses_open_ground() {
    let beauty = |mesh, transform| {
        let mut scene = TestScene::default();
        scene.add_grey_mesh(&mesh, transform, Cull::Disabled);
        let toward = Vec3::new(0.6, 0.0, 0.8);
        scene.0.add_sun(Sun::new(toward, LightParams::new(Vec3::ONE, true)));
        let mut request = scene.request(Vec3::Z * 5.0, Projection::Perspective, 2.0, UVec2::splat(200));
        request.settings.view = View::Beauty;
        render(&request, 2)
    };
    // The albedo is 0.6 and the ambient light 0.2.
    let room = beauty(ball(40), Affine3A::from_scale(Vec3::splat(8.0)));
    assert!(room.iter().all(|pixel| (pixel[0] - 0.6 * 0.2).abs() < 1e-5));
    let ground = beauty(quad_grid(9, |x, y| Vec3::new(x as f32 - 4.5, y as f32 - 4.5, 0.0) * 30.0), Affine3A::IDENTITY);
    assert!(ground.iter().all(|pixel| (pixel[0] - 0.6 * (0.2 + 0.8)).abs() < 1e-5));
}
