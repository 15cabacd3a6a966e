//! Takes the pictures of reflection probes and lights the voxels of `VoxelGI`s, and keeps them while they hold.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use geodesic_blob::Digest;
use geodesic_geometry::Placement;
use geodesic_material::{
    Ambient, Lamp, Lighting, ProbeView, ReflectionProbe, Sun, SurfaceShader, Texels, Texture, VoxelGi,
};
use geodesic_scene::{Camera, Projection, SceneSnapshot};
use geodesic_shade::{ProbeLight, ProbePicture, VoxelLight};
use geodesic_simd::SimdLevel;
use glam::{Affine3A, Quat, UVec2, Vec2};

use crate::picture::Pixel;
use crate::request::RenderRequest;
use crate::settings::Settings;

/// Godot's own limits. Those after them in the tree give no light.
const MOST_PROBES: usize = 64;
const MOST_VOXEL_GIS: usize = 8;
/// The rows of a probe's picture. It has twice as many if some material is smoother than this.
const PROBE_ROWS: u32 = 128;
const GLOSSY: f32 = 0.15;
/// In live frames, a probe that updates once still follows a scene that is being set up, at ever longer intervals.
const SETTLING_FRAMES: u32 = 32;
/// Live frames wait this many times as long as voxels took to light, before they light them again.
const VOXEL_PAUSE: u32 = 4;

#[derive(Clone, Copy)]
pub struct FrameOptions<'a> {
    /// What was worked out for an earlier scene may serve.
    pub is_live: bool,
    pub cull_mask: u32,
    pub simd: SimdLevel,
    pub cancelled: &'a AtomicBool,
}

/// Renders a probe's picture, and returns whether that was finished.
pub type RenderProbe<'a> = dyn FnMut(&RenderRequest, &mut [Pixel]) -> bool + 'a;

/// For one world.
#[derive(Default)]
pub struct IndirectCache {
    pictures: Vec<KeptPicture>,
    voxels: Vec<KeptVoxels>,
    /// The last frame had the voxels' light from an earlier scene.
    pub is_behind: bool,
}

struct KeptPicture {
    view: ProbeView,
    picture: Arc<ProbePicture>,
    /// The scene and the lighting that it shows.
    scene: Arc<SceneSnapshot>,
    lighting: Digest,
    /// The frames since the probe came to this place.
    age: u32,
}

struct KeptVoxels {
    gi: VoxelGi,
    lights: (Vec<Sun>, Vec<Lamp>),
    light: Arc<VoxelLight>,
    pause_until: Instant,
}

impl IndirectCache {
    pub fn probes(
        &mut self,
        scene: &SceneSnapshot,
        lighting: &Lighting,
        options: FrameOptions<'_>,
        render: &mut RenderProbe<'_>,
    ) -> Vec<ProbeLight> {
        let (mut before, mut seen) = (std::mem::take(&mut self.pictures), None);
        let probes = scene.effects.reflection_probes.iter().filter(|probe| probe.seen_by & options.cull_mask != 0);
        let light = |probe: &ReflectionProbe| {
            let kept = before.iter().position(|kept| kept.view == probe.view).map(|index| before.swap_remove(index));
            let mut kept = kept.map(|kept| KeptPicture { age: kept.age.saturating_add(1), ..kept });
            let (age, view) = (kept.as_ref().map_or(0, |kept| kept.age), probe.view);
            let is_settling = age <= SETTLING_FRAMES && age.is_power_of_two();
            if probe.needs_picture() && (kept.is_none() || !options.is_live || view.updates_always || is_settling) {
                let (scene, digest) = seen.get_or_insert_with(|| (seen_by_probes(scene), lighting.digest()));
                kept = kept.filter(|kept| kept.lighting == *digest && kept.scene.looks_like(scene)).or_else(|| {
                    let picture = Arc::new(Self::take_picture(scene, lighting, &view, options, render)?);
                    Some(KeptPicture { view, picture, scene: scene.clone(), lighting: *digest, age })
                });
            }
            let picture = kept.as_ref().map(|kept| kept.picture.clone());
            self.pictures.extend(kept);
            ProbeLight { probe: *probe, picture }
        };
        probes.take(MOST_PROBES).map(light).collect()
    }

    fn take_picture(
        scene: &SceneSnapshot,
        lighting: &Lighting,
        view: &ProbeView,
        options: FrameOptions<'_>,
        render: &mut RenderProbe<'_>,
    ) -> Option<ProbePicture> {
        let mut scene = scene.clone();
        if !view.has_shadows {
            scene.suns.iter_mut().for_each(|sun| sun.params.shadow_opacity = 0.0);
            scene.lamps.iter_mut().for_each(|lamp| lamp.params.shadow_opacity = 0.0);
        }
        let lighting = match view.background {
            Some(color) => {
                Lighting { ambient: Ambient::default(), exposure: lighting.exposure, ..Lighting::plain(color) }
            }
            None => Lighting { volumetric_fog: None, ambient_occlusion: None, has_mirrors: false, ..lighting.clone() },
        };
        // A sky's panorama has +Z in its middle.
        let placement =
            Placement::new(Affine3A::from_rotation_translation(Quat::from_rotation_y(PI), view.eye)).ok()?;
        let camera = Camera::new(&placement, Projection::Equirectangular, Vec2::new(TAU, PI));
        let camera = Camera { near: 0.01, far: view.far, cull_mask: view.cull_mask, ..camera };
        let is_glossy =
            scene.materials.iter().any(|it| !it.unshaded && it.shader().features().least_roughness < GLOSSY);
        let size = UVec2::new(2, 1) * (PROBE_ROWS << u32::from(is_glossy));
        let settings = Settings { simd: options.simd, ..Settings::new(size) };
        let (request, mut pixels) = (
            RenderRequest { scene: Arc::new(scene), camera, lighting, settings },
            vec![[0.0; 4]; settings.pixel_count()],
        );
        render(&request, &mut pixels).then_some(())?;
        Texture::new(size.x, size.y, Texels::Linear(pixels)).ok().map(ProbePicture::new)
    }

    pub fn voxels(
        &mut self,
        scene: &SceneSnapshot,
        lighting: &Lighting,
        options: FrameOptions<'_>,
    ) -> Vec<Arc<VoxelLight>> {
        let mut before = std::mem::take(&mut self.voxels);
        self.is_behind = false;
        let gis = scene.effects.voxel_gis.iter().filter(|gi| gi.seen_by & options.cull_mask != 0).take(MOST_VOXEL_GIS);
        for gi in gis.take_while(|_| !options.cancelled.load(Ordering::Relaxed)) {
            let mut lights = (scene.suns.clone(), scene.lamps.clone());
            lights.0.iter_mut().for_each(|sun| sun.params.color *= lighting.exposure);
            lights.1.iter_mut().for_each(|lamp| lamp.params.color *= lighting.exposure);
            let (kept, started) =
                (before.iter().position(|kept| kept.gi == *gi).map(|index| before.swap_remove(index)), Instant::now());
            let kept = kept.filter(|kept| kept.lights == lights || (options.is_live && started < kept.pause_until));
            self.is_behind |= kept.as_ref().is_some_and(|kept| kept.lights != lights);
            self.voxels.push(kept.unwrap_or_else(|| {
                let light = Arc::new(VoxelLight::new(gi, &lights.0, &lights.1));
                KeptVoxels {
                    gi: gi.clone(),
                    lights,
                    light,
                    pause_until: Instant::now() + started.elapsed() * VOXEL_PAUSE,
                }
            }));
        }
        self.voxels.iter().map(|kept| kept.light.clone()).collect()
    }
}

/// Light comes to a surface in straight lines, and has not met a probe before.
fn seen_by_probes(scene: &SceneSnapshot) -> Arc<SceneSnapshot> {
    let mut scene = scene.without_fields();
    scene.intangibles = None;
    scene.effects.reflection_probes.clear();
    scene.effects.voxel_gis.clear();
    scene.effects.fog_volumes.clear();
    scene.effects.gases.clear();
    Arc::new(scene)
}
