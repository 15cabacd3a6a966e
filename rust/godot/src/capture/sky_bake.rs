//! Has Godot draw a sky shader into a panorama.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use geodesic_capture::material::TexelMeaning;
use geodesic_material::{ShaderText, Texture};
use godot::classes::rendering_server::{EnvironmentBg, SkyMode, ViewportUpdateMode};
use godot::classes::{Engine, RenderingServer, ShaderMaterial, Sky, World3D};
use godot::prelude::*;
use rustc_hash::FxHasher;

use crate::capture::object_cache::ObjectCache;
use crate::capture::textures::read_image;
use crate::engine::enums::read_enum;
use crate::engine::wait_mode::WaitMode;

/// The least time between two bakes for live frames, each of which stalls the GPU.
const LIVE_PERIOD: Duration = Duration::from_millis(500);

/// So many cameras can each see a sky at an exposure of their own, without its being baked for each in turn.
const MAX_EXPOSURES: usize = 4;

/// The world in which a sky is seen, and whether the camera waits for the bake.
pub struct SkyView<'a> {
    pub world: &'a Gd<World3D>,
    /// A hash of the world's suns.
    pub suns: u64,
    pub wait_mode: WaitMode,
}

#[derive(Default)]
pub struct SkyBakes {
    /// For each exposure, with the one last asked for at the end.
    skies: ObjectCache<Vec<(f32, Bake)>>,
}

#[derive(Default)]
struct Bake {
    panorama: Option<Arc<Texture>>,
    /// A hash of what it was last begun for, and when.
    begun: Option<(u64, Instant)>,
    viewport: Option<BakeViewport>,
}

/// A tiny viewport that sees only the sky. Godot keeps a sky's picture only once it has drawn it, and then at the
/// brightness of whichever camera came first, so this has a sky of its own.
struct BakeViewport {
    sky: Rid,
    others: [Rid; 4],
    side: i32,
    frame: i32,
}

impl SkyBakes {
    /// The latest picture, which for live frames may be late. It needs a display.
    pub fn panorama(
        &mut self,
        sky: &Gd<Sky>,
        (material, text): (&Gd<ShaderMaterial>, &ShaderText),
        view: &SkyView,
        exposure: f32,
    ) -> Option<Arc<Texture>> {
        // Godot sets a light's energy to zero with the exposure, and the whole sky too.
        let exposure = if exposure.is_normal() && text.may_read_light_energy { exposure } else { 1.0 };
        let (bake, mut hasher) = (bake_for(self.skies.of(sky), exposure), FxHasher::default());
        (text.hash, view.suns, exposure.to_bits(), radiance_size(sky)).hash(&mut hasher);
        text.uniforms.keys().for_each(|name| material.get_shader_parameter(name).hash_u32().hash(&mut hasher));
        let (content_hash, waits) = (hasher.finish(), view.wait_mode == WaitMode::Wait);
        let is_due = |at: Instant| waits || (bake.viewport.is_none() && at.elapsed() >= LIVE_PERIOD);
        if bake.begun.is_none_or(|(known, at)| known != content_hash && is_due(at)) {
            (bake.viewport, bake.begun) =
                (Some(BakeViewport::new(sky, material, view.world, exposure)), Some((content_hash, Instant::now())));
        }
        let is_drawn = |viewport: &mut BakeViewport| waits || Engine::singleton().get_frames_drawn() != viewport.frame;
        if let Some(viewport) = bake.viewport.take_if(is_drawn) {
            if waits {
                RenderingServer::singleton().force_draw_ex().swap_buffers(false).done();
            }
            bake.panorama = viewport.read_back().map(Arc::new);
        }
        bake.panorama.clone()
    }

    pub fn forget_freed(&mut self) {
        self.skies.forget_freed();
    }
}

fn radiance_size(sky: &Gd<Sky>) -> i32 {
    read_enum(sky, "radiance_size", || sky.get_radiance_size()).ord()
}

/// A new exposure may be one camera's as it changes, so it starts from the bake of the nearest, and keeps that bake's
/// time limit.
fn bake_for(bakes: &mut Vec<(f32, Bake)>, exposure: f32) -> &mut Bake {
    let gap = |index: &usize| (bakes[*index].0 / exposure).abs().ln().abs();
    let nearest = (0..bakes.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let bake = match nearest {
        Some(index) if bakes[index].0 == exposure => bakes.remove(index).1,
        Some(index) => {
            let Bake { panorama, begun, viewport } = &mut bakes[index].1;
            let begun = if viewport.is_some() { begun.take() } else { *begun };
            Bake { panorama: panorama.clone(), begun, viewport: viewport.take() }
        }
        None => Bake::default(),
    };
    bakes.drain(..bakes.len().saturating_sub(MAX_EXPOSURES - 1));
    bakes.push((exposure, bake));
    &mut bakes.last_mut().expect("one was just added").1
}

impl BakeViewport {
    fn new(original: &Gd<Sky>, material: &Gd<ShaderMaterial>, world: &Gd<World3D>, exposure: f32) -> Self {
        let mut server = RenderingServer::singleton();
        let (sky, side) = (server.sky_create(), 32 << radiance_size(original).clamp(3, 5));
        server.sky_set_mode(sky, SkyMode::INCREMENTAL);
        server.sky_set_radiance_size(sky, side);
        server.sky_set_material(sky, material.get_rid());
        let environment = server.environment_create();
        server.environment_set_background(environment, EnvironmentBg::SKY);
        server.environment_set_sky(environment, sky);
        let (camera, attributes) = (server.camera_create(), server.camera_attributes_create());
        // The exposure is to reach the suns alone, since the film applies it to the whole sky.
        server.camera_attributes_set_exposure(attributes, exposure, 1.0);
        server.environment_set_bg_energy(environment, exposure.recip(), 1.0);
        server.camera_set_perspective(camera, 10.0, 0.001, 0.002);
        server.camera_set_environment(camera, environment);
        server.camera_set_camera_attributes(camera, attributes);
        let viewport = server.viewport_create();
        server.viewport_set_size(viewport, 8, 8);
        server.viewport_set_scenario(viewport, world.get_scenario());
        server.viewport_attach_camera(viewport, camera);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ONCE);
        server.viewport_set_active(viewport, true);
        let frame = Engine::singleton().get_frames_drawn();
        Self { sky, others: [viewport, camera, attributes, environment], side, frame }
    }

    fn read_back(&self) -> Option<Texture> {
        let size = Vector2i::new(4 * self.side, 2 * self.side);
        let mut image = RenderingServer::singleton().sky_bake_panorama(self.sky, 1.0, false, size)?;
        // It runs the other way round from the panoramas that Godot draws.
        image.flip_x();
        read_image(&image, TexelMeaning::COLOR).ok()
    }
}

impl Drop for BakeViewport {
    fn drop(&mut self) {
        self.others.into_iter().chain([self.sky]).for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}
