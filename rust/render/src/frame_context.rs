//! What every tile of a frame reads.

use std::sync::atomic::AtomicBool;

use geodesic_material::{Coverage, Lighting, Material, PixelCone};
use geodesic_raycast::CastMode;
use geodesic_scene::{Camera, Projection, SceneSnapshot};
use geodesic_shade::{Lights, ShadingContext, View};
use geodesic_trace::{Medium, TraceOptions, World};

use crate::camera_rays::CameraRays;
use crate::request::RenderRequest;
use crate::settings::Settings;

/// What is kept of one world from frame to frame.
#[derive(Default)]
pub struct WorldCache {
    medium: Medium,
    lights: Lights,
}

pub struct FrameContext<'a> {
    /// Each that the rays can reach, by scene id.
    pub worlds: Vec<World<'a>>,
    /// One for each of those.
    lights: Vec<(&'a Lighting, &'a Lights)>,
    /// The camera's own.
    pub scene: &'a SceneSnapshot,
    pub camera: &'a Camera,
    pub camera_rays: CameraRays,
    pub settings: &'a Settings,
    pub has_stand_ins: bool,
    /// Shading needs the depth of each ray.
    pub has_fading_shadows: bool,
}

impl<'a> FrameContext<'a> {
    /// It must be called in the renderer's pool.
    pub fn new(request: &'a RenderRequest, caches: &'a mut Vec<WorldCache>, cancelled: &'a AtomicBool) -> Self {
        let RenderRequest { scene: root, camera, settings, .. } = request;
        let has_discs = root.scenes().any(|scene| !scene.instances.discs.is_empty());
        let tracks_shift = has_discs || settings.shows_shift();
        let camera_rays = CameraRays::new(root, camera, settings, tracks_shift);
        let ((width, growth), axes) = (camera_rays.pixel(), [camera.axes.x_axis.into(), camera.axes.y_axis.into()]);
        let options = |scene| TraceOptions {
            tolerance: settings.tolerance,
            allows_grid: settings.allows_grid,
            aperture: aperture(camera),
            cone: PixelCone { width, growth, axes, share: 1.0 },
            cull_mask: camera.cull_mask,
            near: camera.near,
            far: camera.far,
            mode: cast_mode(scene, settings.view),
            tracks_shift,
            simd: settings.simd,
            cancelled,
        };
        caches.resize_with(root.scenes().count(), WorldCache::default);
        let prepare = |(scene, WorldCache { medium, lights }): (&'a SceneSnapshot, &'a mut WorldCache)| {
            let is_root = std::ptr::eq(scene, &**root);
            let eye = root.entrance_to(scene.scene_id).filter(|_| !is_root).unwrap_or(camera.eye);
            let lighting = if is_root { &request.lighting } else { scene.lighting_under(&request.lighting) };
            lights.prepare(scene, lighting, eye);
            (World::new(scene, eye, options(scene), medium), (lighting, &*lights))
        };
        let (worlds, lights): (Vec<_>, Vec<_>) = root.scenes().zip(caches).map(prepare).unzip();
        Self {
            has_stand_ins: root.materials.iter().any(|material| material.is_stand_in),
            has_fading_shadows: settings.view == View::Beauty
                && lights.iter().any(|(_, lights)| lights.has_fading_shadows),
            worlds,
            lights,
            scene: root,
            camera,
            camera_rays,
            settings,
        }
    }

    #[inline(always)]
    pub fn shading(&self, scene_id: u8) -> ShadingContext<'_> {
        let (world, (lighting, lights)) = (&self.worlds[usize::from(scene_id)], self.lights[usize::from(scene_id)]);
        let Settings { view, shifts_colors, .. } = *self.settings;
        ShadingContext { world, lighting, lights, view, shifts_colors, backward: self.camera.axes.z_axis }
    }

    #[inline(always)]
    pub fn is_cancelled(&self) -> bool {
        self.worlds[0].is_cancelled()
    }
}

fn cast_mode(scene: &SceneSnapshot, view: View) -> CastMode {
    let is_blended = |material: &Material| matches!(material.coverage, Coverage::Blended { .. });
    if view == View::Beauty && scene.materials.iter().any(is_blended) {
        CastMode::Layers
    } else if view.is_averaged() {
        CastMode::Filtered
    } else {
        CastMode::Nearest
    }
}

/// The furthest from the eye that a ray starts.
fn aperture(camera: &Camera) -> f32 {
    let corner = camera.window_center.abs() + camera.window_size.abs() / 2.0;
    if camera.projection == Projection::Orthogonal { corner.length() } else { 0.0 }
}
