//! Once its buffers have grown, a frame allocates nothing for each ray or tile.

use geodesic_material::{LightParams, Sun};
use geodesic_pool::Pool;
use geodesic_render::Renderer;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{ALLOCATIONS, SceneRandom};
use glam::{UVec2, Vec3};

use crate::requests::IntoRequest;

#[test]
fn a_frame_of_a_thousand_tiles_allocates_a_handful_of_times() {
    for (fields, view) in [(0, View::Position), (3, View::Beauty), (12, View::Beauty)] {
        let mut scene = SceneRandom::new(5).landscape(fields);
        scene.0.add_sun(Sun::new(Vec3::new(0.6, 0.8, 0.0), LightParams::new(Vec3::ONE, true)));
        let mut request = scene.request(Vec3::new(0.0, 1.0, 18.0), Projection::Perspective, 0.9, UVec2::splat(512));
        request.settings.view = view;
        let (pool, mut film) = (Pool::new(1).unwrap(), Renderer::default());
        let mut pixels = vec![[0.0; 4]; request.settings.pixel_count()];
        let [first, second] = [(); 2].map(|()| {
            film.render(&pool, &request, &mut pixels).unwrap();
            pool.install(|| ALLOCATIONS.replace(0))
        });
        assert!(second < first && second <= 16 + 4 * fields, "{fields} fields: {first}, and then {second}");
    }
}
