//! Terrain that is traced from its samples looks as the same triangles do in a mesh.

use geodesic_blob::BlobCache;
use geodesic_geometry::{HeightfieldBvh, MeshBuilder, Persistence, Shape, SurfaceArrays};
use geodesic_material::Cull;
use geodesic_optics::RayStatus;
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_simd::SimdLevel;
use geodesic_terrain::{Ground, Heightfield, Heightmap, Interpolation, Pose, Size};
use geodesic_testkit::{SceneRandom, TestScene};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::comparison::agreement;
use crate::requests::{IntoRequest, render};

/// Hills 30 m across, with a share of holes.
fn hills(random: &mut SceneRandom, size: UVec2, holes: f32) -> Heightfield {
    let samples: Vec<f32> = (0..size.element_product())
        .map(|i| UVec2::new(i % size.x, i / size.x).as_vec2() / size.as_vec2() * 9.0)
        .map(|at| {
            if random.between(0.0, 1.0) < holes {
                f32::NAN
            } else {
                at.x.sin() * at.y.cos() + random.between(0.0, 0.05)
            }
        })
        .collect();
    let count = Size::new(size.x.into(), size.y.into()).unwrap();
    let map = Heightmap::from_samples(&BlobCache::default(), count, Vec2::ONE, &samples).unwrap();
    Heightfield { map, cell_size: 30.0 / (size - 1).as_vec2(), height_scale: random.one_of(&[1.5, -1.0]), border: None }
}

fn as_mesh(heightfield: Heightfield) -> Shape {
    let faces = Ground::new(Pose::IDENTITY, Some(heightfield), Interpolation::Triangles, None, Vec2::ONE).faces(None);
    let mut builder = MeshBuilder::default();
    builder.add_surface(SurfaceArrays { positions: &faces.unwrap(), ..SurfaceArrays::default() }).unwrap();
    builder.finish(&BlobCache::default(), Persistence::InMemory).unwrap().into()
}

/// The terrain faces the camera.
fn request(shape: &Shape, seed: u8, tilt: f32, window: f32) -> RenderRequest {
    let (mut random, mut scene) = (SceneRandom::new(seed), TestScene::default());
    let turn = Affine3A::from_rotation_x(tilt) * Affine3A::from_rotation_y(random.between(0.0, 6.0));
    scene.add_grey_mesh(
        shape,
        turn * Affine3A::from_scale(Vec3::new(random.one_of(&[1.0, -1.0]), 1.0, 1.0)),
        Cull::Back,
    );
    for _ in 0..seed % 3 {
        scene.add_field(random.field(8.0), random.transform(Vec3::ONE, 4.0));
    }
    scene.request(Vec3::Z * 20.0, Projection::Perspective, window, UVec2::new(200, 150))
}

#[test]
fn a_heightfield_of_any_size_is_hit_where_its_mesh_is() {
    let sizes = [[2, 2], [5, 4], [65, 65], [66, 129], [257, 257], [300, 71], [3, 1100], [1030, 9]];
    for (seed, size) in (0..).zip(sizes) {
        let heightfield = hills(&mut SceneRandom::new(seed), size.into(), if seed > 1 { 0.02 } else { 0.0 });
        let shapes = [HeightfieldBvh::new(heightfield.clone()).unwrap().into(), as_mesh(heightfield)];
        for simd in SimdLevel::available() {
            let [traced, meshed] = shapes.each_ref().map(|shape| {
                let mut request = request(shape, seed, 0.6, 1.4);
                request.settings.simd = simd;
                render(&request, 2)
            });
            let differing = traced.iter().zip(&meshed).filter(|(a, b)| (0..4).any(|i| (a[i] - b[i]).abs() > 1e-3));
            let hits = traced.iter().filter(|pixel| pixel[3] == RayStatus::Hit as u8 as f32);
            assert!(differing.count() <= 15 && hits.count() > 3000, "{size:?} on {}", simd.name());
        }
        assert!(agreement(&request(&shapes[0], seed, 0.6, 1.4), 37) >= 0.98, "{size:?}");
    }
}

#[test]
fn no_ray_slips_through_a_heightfield() {
    for seed in [0, 3, 6] {
        let shape = HeightfieldBvh::new(hills(&mut SceneRandom::new(seed), UVec2::new(513, 330), 0.0)).unwrap().into();
        let pixels = render(&request(&shape, seed, 1.5, 0.7), 2);
        assert!(pixels.iter().all(|pixel| pixel[3] == RayStatus::Hit as u8 as f32), "seed {seed}");
    }
}
