//! Terrain that is traced from its samples looks as the same triangles do in a mesh.

use geodesic_blob::BlobCache;
use geodesic_film::{Shot, SimdLevel};
use geodesic_scene::bvh::Heightfield;
use geodesic_scene::{Cull, Lifespan, MeshBuilder, Projection, Shape, Status, Surface};
use geodesic_terrain::{Ground, Heightmap, Interpolation, Pose, Relief, Size};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::dice::Dice;
use crate::judge::agreement;
use crate::set::{Set, render};

/// Hills 30 m across, with a share of holes.
fn hills(dice: &mut Dice, size: UVec2, holes: f32) -> Relief {
    let samples: Vec<f32> =
        (0..size.element_product())
            .map(|i| UVec2::new(i % size.x, i / size.x).as_vec2() / size.as_vec2() * 9.0)
            .map(|at| {
                if dice.between(0.0, 1.0) < holes {
                    f32::NAN
                } else {
                    at.x.sin() * at.y.cos() + dice.between(0.0, 0.05)
                }
            })
            .collect();
    let count = Size::new(size.x.into(), size.y.into()).unwrap();
    let map = Heightmap::from_samples(&BlobCache::default(), count, Vec2::ONE, &samples).unwrap();
    Relief { map, cell_size: 30.0 / (size - 1).as_vec2(), height_scale: dice.one_of(&[1.5, -1.0]), apron: None }
}

fn as_mesh(relief: Relief) -> Shape {
    let faces = Ground::new(Pose::IDENTITY, Some(relief), Interpolation::Triangles, None, Vec2::ONE).faces(None);
    let mut builder = MeshBuilder::default();
    builder.add_surface(Surface { positions: &faces.unwrap(), ..Surface::default() }).unwrap();
    builder.finish(&BlobCache::default(), Lifespan::Fleeting).unwrap().into()
}

/// The terrain faces the camera.
fn shot(shape: &Shape, seed: u8, tilt: f32, window: f32) -> Shot {
    let (mut dice, mut set) = (Dice::new(seed), Set::default());
    let turn = Affine3A::from_rotation_x(tilt) * Affine3A::from_rotation_y(dice.between(0.0, 6.0));
    set.place(shape, turn * Affine3A::from_scale(Vec3::new(dice.one_of(&[1.0, -1.0]), 1.0, 1.0)), Cull::Back);
    for _ in 0..seed % 3 {
        set.bend(dice.field(8.0), dice.transform(Vec3::ONE, 4.0));
    }
    set.shot(Vec3::Z * 20.0, Projection::Perspective, window, UVec2::new(200, 150))
}

#[test]
fn a_heightfield_of_any_size_is_hit_where_its_mesh_is() {
    let sizes = [[2, 2], [5, 4], [65, 65], [66, 129], [257, 257], [300, 71], [3, 1100], [1030, 9]];
    for (seed, size) in (0..).zip(sizes) {
        let relief = hills(&mut Dice::new(seed), size.into(), if seed > 1 { 0.02 } else { 0.0 });
        let shapes = [Heightfield::new(relief.clone()).unwrap().into(), as_mesh(relief)];
        for simd in SimdLevel::available() {
            let [traced, meshed] = shapes.each_ref().map(|shape| {
                let mut shot = shot(shape, seed, 0.6, 1.4);
                shot.settings.simd = simd;
                render(&shot, 2)
            });
            let differing = traced.iter().zip(&meshed).filter(|(a, b)| (0..4).any(|i| (a[i] - b[i]).abs() > 1e-3));
            let hits = traced.iter().filter(|pixel| pixel[3] == Status::Hit as u8 as f32);
            assert!(differing.count() <= 15 && hits.count() > 3000, "{size:?} on {}", simd.name());
        }
        assert!(agreement(&shot(&shapes[0], seed, 0.6, 1.4), 37) >= 0.98, "{size:?}");
    }
}

#[test]
fn no_ray_slips_through_a_heightfield() {
    for seed in [0, 3, 6] {
        let shape = Heightfield::new(hills(&mut Dice::new(seed), UVec2::new(513, 330), 0.0)).unwrap().into();
        let pixels = render(&shot(&shape, seed, 1.5, 0.7), 2);
        assert!(pixels.iter().all(|pixel| pixel[3] == Status::Hit as u8 as f32), "seed {seed}");
    }
}
