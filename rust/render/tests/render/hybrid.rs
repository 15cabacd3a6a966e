//! Frames of only the rays that meet a field.

use geodesic_material::{LightParams, Sun};
use geodesic_optics::{FieldSettings, RayStatus};
use geodesic_pool::Pool;
use geodesic_render::{LiveRenderer, LiveRequest, PixelSource};
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::comparison::{distance, ray_of};
use crate::requests::{IntoRequest, render};

const SIZE: UVec2 = UVec2::new(250, 170);

#[test]
fn every_ray_that_a_field_changes_is_traced_as_in_the_whole_picture() {
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    for seed in 0..9 {
        let (projection, window) =
            if seed % 3 == 2 { (Projection::Orthogonal, 16.0) } else { (Projection::Perspective, 0.9) };
        let shoot = |fields| {
            let mut scene = SceneRandom::new(seed).landscape(fields);
            scene.0.add_sun(Sun::new(Vec3::new(0.0, 0.8, 0.6), LightParams::new(Vec3::ONE, true)));
            let mut request = scene.request(Vec3::new(0.0, 1.0, 18.0), projection, window, SIZE);
            request.settings.view = View::Beauty;
            request
        };
        let (request, straight) = (shoot(3), shoot(0));
        live.start(LiveRequest { is_hybrid: true, ..request.clone().into() });
        let (frame, whole) = (live.collect(true).unwrap().unwrap(), render(&request, 2));
        let (region, guide) = (frame.stats.region, frame.overlay.unwrap().guide);

        let (mut changed, mut wrong) = (0, 0);
        for index in (0..whole.len()).step_by(11) {
            let (ray, unbent) = (ray_of(&request, index), ray_of(&straight, index));
            let vector = if unbent.status == RayStatus::Hit { unbent.position } else { unbent.direction };
            // Godot's pixel stays where a ray ends within a quarter of a pixel of the straight one.
            if distance(&ray, vector.as_vec3().extend(unbent.status as u8 as f32).into()) < 0.25 / f64::from(SIZE.y) {
                continue;
            }
            let pixel = UVec2::new(index as u32 % SIZE.x, index as u32 / SIZE.x);
            let inside = pixel.wrapping_sub(region.corner);
            assert!(inside.cmplt(region.size).all(), "seed {seed}: {pixel} is outside {region:?}");
            let at = (inside.y * region.size.x + inside.x) as usize;
            let mut is_right = frame.pixels[at][3] != PixelSource::Unbent as u8 as f32;
            is_right &= (frame.pixels[at][0] - whole[index][0]).abs() < 0.02;
            // The guide leads to the straight ray that passes through the hit.
            if frame.pixels[at][3] == PixelSource::Either as u8 as f32 && ray.status == RayStatus::Hit {
                let place = (pixel.as_vec2() + 0.5) / SIZE.as_vec2() + Vec2::from_slice(&guide[at]);
                let (origin, direction) = request.camera.ray(place).unwrap();
                let point = origin + direction * (guide[at][2] / -direction.z);
                is_right &= point.as_dvec3().distance(ray.position) < 0.01 * ray.length;
            }
            (changed, wrong) = (changed + 1, wrong + usize::from(!is_right));
        }
        assert!(changed > 0 && wrong * 50 <= changed, "seed {seed}: {wrong} of {changed}");
    }
}

#[test]
fn a_lens_costs_little_more_than_its_own_rays_and_none_when_it_is_behind() {
    let mut live = LiveRenderer::new(Pool::new(2).unwrap());
    let rays = [0.0, 30.0].map(|z| {
        let mut scene = TestScene::default();
        scene.add_field(FieldSettings { r_outer: 2.0, ..Default::default() }, Affine3A::from_translation(Vec3::Z * z));
        let mut request = scene.request(Vec3::Z * 10.0, Projection::Perspective, 1.0, SIZE);
        request.settings.view = View::Beauty;
        live.start(LiveRequest { is_hybrid: true, ..request.into() });
        live.collect(true).unwrap().unwrap().stats.rays as f32
    });
    let own = std::f32::consts::PI * (0.2f32.asin().tan() * SIZE.y as f32).powi(2);
    assert!((own..1.2 * own).contains(&rays[0]) && rays[1] == 0.0, "{rays:?} for {own}");
}
