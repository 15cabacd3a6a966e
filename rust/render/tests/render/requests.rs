//! Makes requests of test scenes, and renders them.

use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_material::Lighting;
use geodesic_pool::Pool;
use geodesic_render::{Pixel, RenderRequest, Renderer, Settings};
use geodesic_scene::{Camera, Projection, SceneId};
use geodesic_shade::View;
use geodesic_testkit::TestScene;
use glam::{Affine3A, Mat3, UVec2, Vec3};

pub trait IntoRequest {
    /// Hit positions, seen from `eye` down −Z.
    fn request(self, eye: Vec3, projection: Projection, window: f32, size: UVec2) -> RenderRequest;
}

impl IntoRequest for TestScene {
    fn request(self, eye: Vec3, projection: Projection, window: f32, size: UVec2) -> RenderRequest {
        let placement = Placement::new(Affine3A::from_translation(eye)).unwrap();
        let lighting = Lighting::plain(Vec3::splat(0.2));
        RenderRequest {
            scene: Arc::new(self.0.finish(lighting.clone(), eye)),
            camera: Camera::new(&placement, projection, size.as_vec2() / size.y as f32 * window),
            lighting,
            settings: Settings { view: View::Position, ..Settings::new(size) },
        }
    }
}

/// Adds a child scene whose sky is a grey as bright as its id.
pub fn add_child(request: &mut RenderRequest, child: TestScene) {
    let root = Arc::get_mut(&mut request.scene).unwrap();
    let id = root.children.len() as u32 + 1;
    let mut scene = child.0.finish(Lighting::plain(Vec3::splat(id as f32)), Vec3::ZERO);
    scene.scene_id = SceneId(id);
    root.children.push(scene.into());
}

pub fn look(request: &mut RenderRequest, toward: Vec3) {
    let back = -toward.normalize();
    let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
    request.camera.axes = Mat3::from_cols(right, back.cross(right), back);
}

pub fn render_view(request: &RenderRequest, view: View) -> Vec<Pixel> {
    render(&RenderRequest { settings: Settings { view, ..request.settings }, ..request.clone() }, 2)
}

pub fn render(request: &RenderRequest, threads: usize) -> Vec<Pixel> {
    let mut pixels = vec![[f32::NAN; 4]; request.settings.pixel_count()];
    Renderer::default().render(&Pool::new(threads).unwrap(), request, &mut pixels).unwrap();
    pixels
}
