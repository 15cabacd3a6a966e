//! A snapshot whose shaders know the camera and the time, and have moved their vertices.

use std::sync::Arc;

use geodesic_material::{Lighting, ShaderView, Sky};
use glam::{UVec2, Vec2};

use super::SceneSnapshot;
use crate::camera::{Camera, Projection};

impl SceneSnapshot {
    /// These worlds for a camera with a picture of this size, and that camera's lighting. Every row keeps its number.
    pub fn with_shaders(self: &Arc<Self>, camera: &Camera, size: UVec2, lighting: &Lighting) -> (Arc<Self>, Lighting) {
        let view_of = |scene: &Self, lighting: &Lighting| {
            let camera = if scene.scene_id == self.scene_id { *camera } else { self.camera_in(scene.scene_id, camera) };
            let is_flat = matches!(camera.projection, Projection::Perspective | Projection::Orthogonal);
            Arc::new(ShaderView {
                eye: camera.eye,
                axes: camera.axes,
                window: if is_flat {
                    [camera.window_center, camera.window_size]
                } else {
                    [Vec2::ZERO, ShaderView::RIGHT_ANGLE]
                },
                is_orthogonal: camera.projection == Projection::Orthogonal,
                near: camera.near,
                far: camera.far,
                cull_mask: camera.cull_mask,
                size: size.as_vec2(),
                exposure: lighting.exposure,
                suns: scene.suns.clone(),
            })
        };
        let views: Vec<_> = self
            .scenes()
            .map(|scene| {
                view_of(scene, if scene.scene_id == self.scene_id { lighting } else { scene.lighting_under(lighting) })
            })
            .collect();
        let mut lighting = lighting.clone();
        show_sky(&mut lighting, &views[0]);
        lighting.children.iter_mut().zip(&views[1..]).for_each(|(child, view)| show_sky(child, view));
        (self.seen_from(&views), lighting)
    }

    /// The same for single rays. Shaders get a camera at the middle of the curvature grid.
    pub fn for_rays(self: &Arc<Self>) -> Arc<Self> {
        let view = Arc::new(ShaderView { eye: self.grid_center, ..ShaderView::default() });
        match self
            .scenes()
            .flat_map(|scene| &scene.materials)
            .any(|it| it.may_change_rays() && it.shader_surface.is_some())
        {
            true => self.seen_from(&vec![view; 1 + self.children.len()]),
            false => self.clone(),
        }
    }

    /// There is a view for each world.
    fn seen_from(self: &Arc<Self>, views: &[Arc<ShaderView>]) -> Arc<Self> {
        let has_shader = |scene: &Self| {
            matches!(scene.lighting.sky, Sky::Shader(_))
                || scene.materials.iter().any(|it| it.shader_surface.is_some())
                || scene.effects.fog_volumes.iter().any(|it| it.shader.is_some())
        };
        if !self.scenes().any(has_shader) {
            return self.clone();
        }
        let (mut scene, view) = (Self::clone(self), &views[0]);
        for (index, child) in scene.children.iter_mut().enumerate() {
            *child = child.seen_from(&views[index + 1..]);
        }
        show_sky(&mut scene.lighting, view);
        for shader in scene.effects.fog_volumes.iter_mut().filter_map(|it| it.shader.as_mut()) {
            *shader = shader.seen_from(view, shader.time);
        }
        for surface in scene.materials.iter_mut().filter_map(|it| it.shader_surface.as_mut()).map(Arc::make_mut) {
            surface.shader = surface.shader.seen_from(view, self.time);
        }
        scene.move_vertices();
        Arc::new(scene)
    }
}

fn show_sky(lighting: &mut Lighting, view: &Arc<ShaderView>) {
    if let Sky::Shader(shader) = &mut lighting.sky {
        *shader = shader.seen_from(view, shader.time);
    }
}
