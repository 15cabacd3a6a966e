//! What every tile of a frame reads, for each world that its rays can reach.

use std::sync::atomic::AtomicBool;

use fearless_simd::dispatch;
use geodesic_scene::{Camera, Lighting, Projection, SceneSnapshot, Shape};
use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::intersect::Target;
use crate::shade::SkyLight;
use crate::transport::{Medium, Viewpoint};
use crate::{Settings, Shot};

pub struct Stage<'a> {
    pub scene: &'a SceneSnapshot,
    /// Beyond a wormhole, its eye is only the point that others are held relative to.
    pub camera: Camera,
    pub lighting: &'a Lighting,
    pub settings: &'a Settings,
    pub medium: &'a Medium,
    pub sky: SkyLight,
    pub cancelled: &'a AtomicBool,
    /// Rays keep track of their redshift.
    pub tracks_shift: bool,
    /// The lapse at the eye, if every ray starts there, and in no throat or ergosphere.
    pub common_lapse: Option<f32>,
}

impl<'a> Stage<'a> {
    /// One for each of the shot's worlds, by scene id. It must be called in the film's pool.
    pub fn set(shot: &'a Shot, media: &'a mut Vec<Medium>, cancelled: &'a AtomicBool) -> Vec<Self> {
        let Shot { scene: root, camera, settings, .. } = shot;
        let has_discs = root.scenes().any(|scene| !scene.instances.discs.is_empty());
        let tracks_shift = has_discs || settings.shows_shift();
        let pitch = (camera.window_size / settings.size.as_vec2()).max_element();
        media.resize_with(root.scenes().count(), Medium::default);
        let set = |(scene, medium): (&'a SceneSnapshot, &'a mut Medium)| {
            let is_root = std::ptr::eq(scene, &**root);
            let mut exits = root.scenes().flat_map(|from| &from.wormholes).filter_map(|wormhole| wormhole.exit);
            let mouth =
                exits.find(|(id, _)| !is_root && *id == scene.scene_id).map(|(_, mouth)| mouth.center().as_vec3());
            let eye: Vec3 = mouth.unwrap_or(camera.eye);
            let pixel = if camera.projection == Projection::Perspective { (0.0, pitch) } else { (pitch, 0.0) };
            rayon::join(|| scene.instance_tlas(), || scene.meshes.par_iter().for_each(Shape::prepare));
            medium.prepare(
                scene,
                Viewpoint { eye, tolerance: settings.tolerance, pixel, allows_grid: settings.allows_grid },
            );

            let lighting = if is_root { &shot.lighting } else { &scene.lighting };
            Self {
                scene,
                camera: Camera { eye, ..*camera },
                lighting,
                settings,
                medium,
                sky: dispatch!(settings.simd.level, simd => SkyLight::gather(simd, lighting)),
                cancelled,
                tracks_shift,
                common_lapse: common_lapse(scene, camera, tracks_shift),
            }
        };
        root.scenes().zip(media).map(set).collect()
    }

    /// What the camera's rays can hit.
    #[inline(always)]
    pub fn target(&self) -> Target<'_> {
        let Camera { eye, cull_mask, near, far, .. } = self.camera;
        Target { scene: self.scene, eye: eye.into(), cull_mask, near, far, for_shadows: false }
    }

    #[inline(always)]
    pub fn to_world(&self, point: Vec3A) -> DVec3 {
        point.as_dvec3() + self.camera.eye.as_dvec3()
    }

    #[inline(always)]
    pub fn to_stage(&self, point: DVec3) -> Vec3A {
        (point - self.camera.eye.as_dvec3()).as_vec3a()
    }
}

fn common_lapse(scene: &SceneSnapshot, camera: &Camera, tracks_shift: bool) -> Option<f32> {
    let (eye, holes) = (camera.eye.as_dvec3(), &scene.fields.holes);
    if camera.projection == Projection::Orthogonal {
        let matters = |&hole: &usize| tracks_shift || scene.fields.rows[hole].settings.spin != 0.0;
        return (scene.wormholes.is_empty() && !holes.iter().any(matters)).then_some(1.0);
    }
    let is_in_throat = scene.wormholes.iter().any(|wormhole| wormhole.mouth.unit_point(eye).length_squared() < 1.0);
    Some(scene.lapse_at(eye) as f32).filter(|&lapse| lapse > 0.0 && !is_in_throat)
}
