//! Reads the particles of GPUParticles3D nodes back from the GPU.
//!
//! Godot gives no access to them. So each emitter's particles are drawn a second time, into a viewport of their own, by a
//! shader that writes their numbers as colours. That also keeps them moving while Godot draws none of them, as when
//! only a lens shows them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use geodesic_capture::particles::Particle;
use geodesic_capture::particles::readback::{CELL, COLUMNS, decode};
use godot::classes::image::Format;
use godot::classes::rendering_server::{ShadowCastingSetting, ViewportUpdateMode};
use godot::classes::{Camera3D, GpuParticles3D, Mesh, RenderingServer, Shader};
use godot::prelude::*;
use indexmap::IndexMap;

use super::emitter;
use crate::capture::geometry::{FirstPrimitive, first_primitive};
use crate::capture::interpolation;
use crate::engine::before_draw::BEFORE_DRAW;
use crate::engine::convert::vec3;
use crate::engine::error::ErrorMessage;
use crate::engine::spatial_shader::spatial_shader;
use crate::engine::wait_mode::WaitMode;
use crate::engine::watch::ResourceCache;

/// The most particles of all emitters together, with each section of a trail.
const MOST_CELLS: usize = 1 << 18;
/// An emitter that no film has asked for in this time, and in this many frames, is no longer drawn.
const IDLE_TIME: Duration = Duration::from_secs(2);
const IDLE_FRAMES: u32 = 8;

pub struct Readback {
    /// For meshes of triangles, and for the rest.
    shaders: [Gd<Shader>; 2],
    primitives: ResourceCache<Option<FirstPrimitive>>,
    stage: Arc<Mutex<Stage>>,
    listener: Callable,
    /// The last picture, and the number of draws before it.
    pixels: (PackedByteArray, u64),
}

/// What is on the rendering server. It is brought up to date just before each draw.
struct Stage {
    viewport: Rid,
    camera: Rid,
    scenario: Rid,
    /// Particles that face the camera face this one.
    film: Option<InstanceId>,
    copies: IndexMap<InstanceId, EmitterCopy>,
    rows: usize,
    draws: u64,
}

struct EmitterCopy {
    instance: Rid,
    material: Rid,
    /// Its cells and its origin in the last draw.
    drawn: Option<(std::ops::Range<usize>, Vector3)>,
    cell_count: usize,
    asked_at: Instant,
    idle_frames: u32,
}

impl Readback {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let (viewport, camera, scenario) = (server.viewport_create(), server.camera_create(), server.scenario_create());
        server.camera_set_orthogonal(camera, 1.0, 0.5, 2.0);
        server.viewport_set_scenario(viewport, scenario);
        server.viewport_attach_camera(viewport, camera);
        server.viewport_set_transparent_background(viewport, true);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ALWAYS);
        let stage = Arc::new(Mutex::new(Stage {
            viewport,
            camera,
            scenario,
            film: None,
            copies: IndexMap::new(),
            rows: 0,
            draws: 0,
        }));
        let shared = stage.clone();
        let listener = Callable::from_sync_fn("geodesic_particles", move |_| lock(&shared).prepare_draw());
        server.connect(BEFORE_DRAW, &listener);
        let shaders = ["", "#define POINTS\n"]
            .map(|define| spatial_shader(&format!("{define}{}", include_str!("readback.gdshader"))));
        Self { shaders, primitives: ResourceCache::default(), stage, listener, pixels: Default::default() }
    }

    /// Has `emitters` drawn from now on, and reads the latest picture. For a film that waits, Godot draws it now.
    pub fn update(&mut self, film: &Gd<Camera3D>, emitters: &[Gd<GpuParticles3D>], wait_mode: WaitMode) {
        self.primitives.forget_freed();
        lock(&self.stage).film = Some(film.instance_id());
        let new_count = emitters.iter().filter(|node| self.keep_drawn(node)).count();
        let mut server = RenderingServer::singleton();
        // Godot moves an emitter's particles in the draw after the first that sees it.
        for _ in 0..if wait_mode == WaitMode::Wait { 1 + new_count.min(1) } else { 0 } {
            server.force_draw_ex().swap_buffers(false).done();
        }
        let stage = lock(&self.stage);
        if stage.rows > 0 && stage.draws != self.pixels.1 {
            let image = server.texture_2d_get(server.viewport_get_texture(stage.viewport));
            let bytes = image.filter(|it| it.get_width() as usize == COLUMNS * CELL).map(|mut image| {
                image.convert(Format::RGBA8);
                image.get_data()
            });
            self.pixels = (bytes.unwrap_or_default(), stage.draws);
        }
    }

    /// Returns whether it is new.
    fn keep_drawn(&mut self, node: &Gd<GpuParticles3D>) -> bool {
        let primitive_of = |mesh: &Gd<Mesh>| self.primitives.get(mesh, || first_primitive(mesh));
        let Some(primitive) = emitter::meshes(node).iter().find_map(primitive_of) else { return false };
        let (mut server, stage) = (RenderingServer::singleton(), &mut *lock(&self.stage));
        let copy = stage.copies.entry(node.instance_id()).or_insert_with(|| EmitterCopy::new(node, stage.scenario));
        let settings = emitter::settings(node);
        (copy.cell_count, copy.asked_at, copy.idle_frames) =
            (settings.amount * settings.trail_poses.len().max(1), Instant::now(), 0);
        server.material_set_shader(copy.material, self.shaders[usize::from(primitive.corners.is_none())].get_rid());
        server.material_set_param(
            copy.material,
            "corners",
            &Vector3i::from_array(primitive.corners.unwrap_or_default()).to_variant(),
        );
        server.material_set_param(
            copy.material,
            "own_color",
            &Vector4::from_array(primitive.color.into()).to_variant(),
        );
        copy.drawn.is_none()
    }

    /// Empty until it has been drawn.
    pub fn particles(&self, node: &Gd<GpuParticles3D>) -> Result<Vec<Particle>, ErrorMessage> {
        let (stage, pixels) = (lock(&self.stage), self.pixels.0.as_slice().as_chunks().0);
        let Some(EmitterCopy { drawn: Some((cells, origin)), cell_count, .. }) = stage.copies.get(&node.instance_id())
        else {
            return Ok(Vec::new());
        };
        if cells.is_empty() && *cell_count > 0 {
            return Err("a film reads at most 262144 particles from the GPU, with each section of a trail");
        }
        Ok(cells.clone().map(|cell| decode(pixels, cell, vec3(*origin).into()).unwrap_or(Particle::DEAD)).collect())
    }
}

fn lock(stage: &Mutex<Stage>) -> MutexGuard<'_, Stage> {
    stage.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stage {
    fn prepare_draw(&mut self) {
        let (mut server, mut cell_count) = (RenderingServer::singleton(), 0);
        let pose_of = if interpolation::is_on() {
            interpolation::transform
        } else {
            |node: &Gd<Node3D>| node.get_global_transform()
        };
        let shown = |id| Gd::<Node3D>::try_from_instance_id(id).ok().filter(|it| it.is_inside_tree());
        self.copies.retain(|&id, copy| {
            copy.idle_frames += 1;
            let is_wanted = copy.idle_frames <= IDLE_FRAMES || copy.asked_at.elapsed() < IDLE_TIME;
            let Some(node) = shown(id).filter(|it| is_wanted && it.is_visible_in_tree()) else { return false };
            let (pose, first) = (pose_of(&node), cell_count);
            cell_count += if first + copy.cell_count <= MOST_CELLS { copy.cell_count } else { 0 };
            // Each instance of an emitter tells it where it is, so both must agree.
            server.instance_set_transform(copy.instance, pose);
            server.material_set_param(copy.material, "origin", &pose.origin.to_variant());
            server.material_set_param(copy.material, "first_cell", &(first as i32).to_variant());
            server.material_set_param(copy.material, "cell_count", &((cell_count - first) as i32).to_variant());
            copy.drawn = Some((first..cell_count, pose.origin));
            true
        });
        let rows = if cell_count == 0 { 0 } else { cell_count.div_ceil(COLUMNS).next_power_of_two().max(4) };
        if std::mem::replace(&mut self.rows, rows) != rows {
            server.viewport_set_size(self.viewport, (COLUMNS * CELL) as i32, (rows.max(4) * CELL) as i32);
            server.viewport_set_active(self.viewport, false);
            server.viewport_set_active(self.viewport, rows > 0);
        }
        if let Some(film) = self.film.and_then(shown) {
            server.camera_set_transform(self.camera, pose_of(&film));
        }
        self.draws += 1;
    }
}

impl EmitterCopy {
    fn new(node: &Gd<GpuParticles3D>, scenario: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let (instance, material) = (server.instance_create2(node.get_base(), scenario), server.material_create());
        server.instance_set_transform(instance, node.get_global_transform());
        server.instance_set_ignore_culling(instance, true);
        server.instance_geometry_set_material_override(instance, material);
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        // A coarser level of detail may lack the triangle that is used.
        server.instance_geometry_set_lod_bias(instance, 1e9);
        Self { instance, material, drawn: None, cell_count: 0, asked_at: Instant::now(), idle_frames: 0 }
    }
}

impl Drop for EmitterCopy {
    fn drop(&mut self) {
        [self.instance, self.material].into_iter().for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        let (mut server, stage) = (RenderingServer::singleton(), &mut *lock(&self.stage));
        server.disconnect(BEFORE_DRAW, &self.listener);
        stage.copies.clear();
        [stage.viewport, stage.camera, stage.scenario].into_iter().for_each(|rid| server.free_rid(rid));
    }
}
