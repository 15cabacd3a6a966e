//! What every tile of a frame reads.

use std::array::from_fn;
use std::sync::atomic::AtomicBool;

use geodesic_material::{Coverage, Lighting, Material, PixelCone};
use geodesic_raycast::{CastMode, RaySet, packets_of};
use geodesic_scene::{Camera, Projection, SceneSnapshot};
use geodesic_shade::{FogGrid, Lights, ShadingContext, View};
use geodesic_simd::LANES;
use geodesic_trace::{
    GasOutput, Integrands, Medium, PathIntegrals, PathIntegrator, RayBatch, RayResults, TimeOutput, TraceOptions,
    World, lanes_in,
};

use crate::camera_rays::CameraRays;
use crate::indirect_cache::{FrameOptions, IndirectCache, RenderProbe};
use crate::request::RenderRequest;
use crate::settings::Settings;

/// However many samples a pixel has, each filters textures over this share of its width.
const LEAST_SHARE: f32 = 0.25;

/// What is kept of one world from frame to frame.
#[derive(Default)]
pub struct WorldCache {
    medium: Medium,
    lights: Lights,
    indirect: IndirectCache,
}

impl WorldCache {
    /// Whether the last frame had some light from an earlier scene, which a later frame will put right.
    pub fn is_behind(&self) -> bool {
        self.indirect.is_behind
    }
}

/// Brings the light of each world's probes and voxels up to date. It must be called in the renderer's pool.
pub fn update_indirect_light(
    request: &RenderRequest,
    caches: &mut Vec<WorldCache>,
    options: FrameOptions<'_>,
    render: &mut RenderProbe<'_>,
) {
    caches.resize_with(request.scene.scenes().count(), WorldCache::default);
    for (scene, WorldCache { lights, indirect, .. }) in
        request.scene.scenes().zip(caches).filter(|_| request.settings.view == View::Beauty)
    {
        let lighting = request.lighting_of(scene);
        (lights.probes, lights.voxels) =
            (indirect.probes(scene, lighting, options, render), indirect.voxels(scene, lighting, options));
    }
}

#[derive(Clone)]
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
    /// A sun's shadows fade with the depth. Godot gives parallel rays shadows at any.
    pub has_fading_shadows: bool,
    pub has_secondary_rays: bool,
    /// The worlds for the surfaces that are on top of all others, if there are any.
    pub worlds_on_top: Vec<World<'a>>,
    /// A shader reads the screen or its depths.
    pub reads_screen: bool,
    /// What is summed along the rays, once they have been traced.
    pub integrands: Integrands,
    /// The camera's volumetric fog.
    pub fog: Option<&'a FogGrid>,
}

impl<'a> FrameContext<'a> {
    /// It must be called in the renderer's pool, with a cache for each world.
    pub fn new(request: &'a RenderRequest, caches: &'a mut [WorldCache], cancelled: &'a AtomicBool) -> Self {
        let RenderRequest { scene: root, camera, settings, .. } = request;
        let is_beauty = settings.view == View::Beauty;
        let has_discs = root.scenes().any(|scene| !scene.instances.discs.is_empty());
        let tracks_shift = has_discs || request.has_gas_or_stars() || settings.shows_shift();
        let camera_rays = CameraRays::new(root, camera, settings, tracks_shift);
        let ((width, growth), axes) = (camera_rays.pixel(), [camera.axes.x_axis.into(), camera.axes.y_axis.into()]);
        let options = |scene| TraceOptions {
            tolerance: settings.tolerance,
            allows_grid: settings.allows_grid,
            aperture: camera_rays.aperture(),
            cone: PixelCone { width, growth, axes, share: 1.0, texture_scale: settings.mip_bias.exp2() },
            cull_mask: camera.cull_mask,
            near: camera.near,
            far: camera.far,
            mode: cast_mode(scene, settings.view),
            tracks_shift,
            simd: settings.simd,
            cancelled,
        };
        let mut surfaces = root.scenes().flat_map(|scene| &scene.materials).filter_map(|it| it.shader_surface.as_ref());
        let reads_screen = is_beauty && surfaces.any(|it| it.reads_screen);
        let prepare = |(scene, WorldCache { medium, lights, .. }): (&'a SceneSnapshot, &'a mut WorldCache)| {
            let is_root = std::ptr::eq(scene, &**root);
            let eye = root.entrance_to(scene.scene_id).filter(|_| !is_root).unwrap_or(camera.eye);
            let (lighting, mut options) = (request.lighting_of(scene), options(scene));
            lights.prepare(scene, lighting, eye, camera.cull_mask);
            if (reads_screen || (is_beauty && lights.has_secondary_rays)) && !scene.instance_tlas().bounds.is_empty() {
                let bounds = scene.instance_tlas().bounds;
                options.aperture = options.aperture.max((bounds.center() - eye).length() + bounds.extents().length());
            }
            (World::new(scene, eye, options, medium), (lighting, &*lights))
        };
        let (worlds, lights): (Vec<_>, Vec<_>) = root.scenes().zip(caches).map(prepare).unzip();
        let has_surfaces_on_top = is_beauty && root.scenes().flat_map(|scene| &scene.materials).any(|it| it.is_on_top);
        Self {
            has_stand_ins: root.materials.iter().any(|material| material.is_stand_in),
            has_fading_shadows: is_beauty
                && camera.projection != Projection::Orthogonal
                && lights.iter().any(|(_, lights)| lights.has_fading_shadows),
            has_secondary_rays: is_beauty && lights.iter().any(|(_, lights)| lights.has_secondary_rays),
            worlds_on_top: worlds.iter().filter(|_| has_surfaces_on_top).map(World::for_surfaces_on_top).collect(),
            reads_screen,
            integrands: integrands(&worlds, settings.view),
            fog: None,
            worlds,
            lights,
            scene: root,
            camera,
            camera_rays,
            settings,
        }
    }

    /// The same, for pixels that will have so many samples.
    pub fn for_samples(&self, count: u32) -> Self {
        let (mut frame, share) = (self.clone(), (count as f32).sqrt().recip().max(LEAST_SHARE));
        frame.worlds.iter_mut().chain(&mut frame.worlds_on_top).for_each(|world| world.options.cone.share = share);
        frame
    }

    #[inline(always)]
    pub fn shading(&self, scene_id: u8) -> ShadingContext<'_> {
        let (world, (lighting, lights)) = (&self.worlds[usize::from(scene_id)], self.lights[usize::from(scene_id)]);
        let Settings { view, shifts_colors, .. } = *self.settings;
        let (backward, lead) = (self.camera.axes.z_axis, self.camera.observer.lead());
        ShadingContext { world, lighting, lights, view, shifts_colors, backward, lead }
    }

    /// Sums what matters along some rays of a batch, as far as their `results`. `None` if nothing does.
    #[inline(always)]
    pub fn integrate<'b>(
        &self,
        integrator: &'b mut PathIntegrator,
        batch: RayBatch<'_>,
        results: &[RayResults; LANES],
        rays: &RaySet,
    ) -> Option<&'b [PathIntegrals; LANES]> {
        (self.integrands != Integrands::default()).then_some(())?;
        let _span = tracing::trace_span!("integrals").entered();
        let integrands = (self.integrands, self.camera.observer.lead() as f32);
        integrator.integrate(&self.worlds, integrands, batch, results, rays);
        Some(&integrator.sums)
    }

    /// Each world that some of `rays` ended in, with those rays.
    #[inline(always)]
    pub fn by_world<'b>(
        &'b self,
        results: &'b [RayResults; LANES],
        rays: &'b RaySet,
    ) -> impl Iterator<Item = (ShadingContext<'b>, RaySet)> {
        let count = self.worlds.len() as u8;
        let here = move |world| from_fn(|packet| rays[packet] & lanes_in(&results[packet].scene_id, world));
        let parts = (0..count).map(move |world| (self.shading(world), if count == 1 { *rays } else { here(world) }));
        parts.filter(|(_, here)| packets_of(here) != 0)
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

fn integrands(worlds: &[World<'_>], view: View) -> Integrands {
    let gas = if view == View::Beauty { GasOutput::Color } else { GasOutput::Intensity };
    let mut discs = worlds.iter().flat_map(|world| world.scene.seen_discs(world.options.cull_mask));
    let time = match view {
        View::Time => Some(TimeOutput::All),
        View::Beauty | View::Albedo => discs.any(|(_, disc)| disc.has_pattern()).then_some(TimeOutput::OnDiscs),
        _ => None,
    };
    Integrands { gas: (view.shows_gas() && worlds.iter().any(World::has_gas)).then_some(gas), time }
}
