//! What every tile of a frame reads, for each world that its rays can reach.

use std::sync::atomic::AtomicBool;

use geodesic_scene::{Aabb3, Camera, Coverage, Lamp, Lighting, Material, Projection, SceneSnapshot, Shape};
use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::intersect::{Casters, Purpose, Target};
use crate::lens::Lens;
use crate::shade::faded;
use crate::sky::SkyLight;
use crate::surface::PixelCone;
use crate::transport::{Medium, Viewpoint};
use crate::{Settings, Shot, View};

/// What a stage keeps from frame to frame.
#[derive(Default)]
pub struct Backstage {
    medium: Medium,
    sky: SkyLight,
    lamps: Vec<Lamp>,
}

pub struct Stage<'a> {
    pub scene: &'a SceneSnapshot,
    /// Beyond a wormhole, its eye is only the point that others are held relative to.
    pub camera: Camera,
    pub lens: Lens,
    pub cone: PixelCone,
    pub lighting: &'a Lighting,
    pub settings: &'a Settings,
    pub medium: &'a Medium,
    pub sky: &'a SkyLight,
    /// Those that shine, with positions from the eye.
    pub lamps: &'a [Lamp],
    /// A box round all geometry, from the eye.
    pub geometry: Aabb3,
    /// See [`Target::magnitude`].
    magnitude: f32,
    pub has_shadows: bool,
    pub has_stand_ins: bool,
    purpose: Purpose,
    pub cancelled: &'a AtomicBool,
    /// Rays keep track of their redshift.
    pub tracks_shift: bool,
    /// The lapse at the eye, if every ray starts there, and in no throat or ergosphere.
    pub common_lapse: Option<f32>,
}

impl<'a> Stage<'a> {
    /// One for each of the shot's worlds, by scene id. It must be called in the film's pool.
    pub fn set(shot: &'a Shot, backstages: &'a mut Vec<Backstage>, cancelled: &'a AtomicBool) -> Vec<Self> {
        let Shot { scene: root, camera, settings, .. } = shot;
        let has_discs = root.scenes().any(|scene| !scene.instances.discs.is_empty());
        let tracks_shift = has_discs || settings.shows_shift();
        let lens = Lens::new(camera, settings.size);
        let pixel = lens.pixel();
        let (aperture, &Settings { tolerance, allows_grid, simd, .. }) = (aperture(camera), settings);
        let axes = [camera.axes.x_axis.into(), camera.axes.y_axis.into()];
        backstages.resize_with(root.scenes().count(), Backstage::default);
        let set = |(scene, Backstage { medium, sky, lamps }): (&'a SceneSnapshot, &'a mut Backstage)| {
            let is_root = std::ptr::eq(scene, &**root);
            let eye: Vec3 = root.entrance_to(scene.scene_id).filter(|_| !is_root).unwrap_or(camera.eye);
            rayon::join(|| scene.instance_tlas(), || scene.meshes.par_iter().for_each(Shape::prepare));
            medium.prepare(scene, Viewpoint { eye, aperture, tolerance, pixel, allows_grid, simd });

            let lighting = if is_root { &shot.lighting } else { shot.lighting.of_child(scene) };
            sky.follow(lighting, &scene.suns);
            lamps.clear();
            lamps.extend(scene.lamps.iter().filter_map(|lamp| faded(lamp, eye)));
            let mut shines = scene.suns.iter().map(|sun| sun.shine).chain(lamps.iter().map(|lamp| lamp.shine));
            let is_blended = |material: &Material| matches!(material.coverage, Coverage::Blended { .. });
            let has_layers = settings.view == View::Beauty && scene.materials.iter().any(is_blended);
            let bounds = scene.instance_tlas().bounds;
            let margin = if bounds.is_empty() { 0.0 } else { 1e-5 * (bounds.magnitude() + eye.abs()).max_element() };
            Self {
                scene,
                camera: Camera { eye, ..*camera },
                lens,
                cone: PixelCone { width: pixel.0, growth: pixel.1, axes, share: 1.0 },
                lighting,
                settings,
                medium,
                sky,
                geometry: Aabb3 { min: bounds.min - eye - margin, max: bounds.max - eye + margin },
                magnitude: 3.0 * (bounds.magnitude() + eye.abs()).max_element(),
                has_shadows: shines.any(|shine| shine.shadow_opacity > 0.0),
                has_stand_ins: scene.materials.iter().any(|material| material.is_stand_in),
                lamps,
                purpose: if has_layers {
                    Purpose::Layers
                } else if settings.view.is_averaged() {
                    Purpose::Filtered
                } else {
                    Purpose::Nearest
                },
                cancelled,
                tracks_shift,
                common_lapse: common_lapse(scene, camera, tracks_shift),
            }
        };
        root.scenes().zip(backstages).map(set).collect()
    }

    /// What the camera's rays can hit.
    #[inline(always)]
    pub fn target(&self) -> Target<'_> {
        let Camera { eye, cull_mask, near, far, .. } = self.camera;
        Target {
            scene: self.scene,
            eye: eye.into(),
            cull_mask,
            near,
            far,
            purpose: self.purpose,
            cone: &self.cone,
            casters: Casters::All,
            magnitude: self.magnitude,
            most_magnitude: None,
        }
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

/// The furthest from the eye that a ray starts.
fn aperture(camera: &Camera) -> f32 {
    let corner = camera.window_center.abs() + camera.window_size.abs() / 2.0;
    if camera.projection == Projection::Orthogonal { corner.length() } else { 0.0 }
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
