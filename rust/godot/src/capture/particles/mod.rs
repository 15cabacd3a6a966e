//! CPUParticles3D and GPUParticles3D.

mod clocks;
mod emitter;
mod process_material;
mod readback;

use geodesic_material::{Copies, Hashed};
use std::rc::Rc;

use geodesic_capture::particles::{Particle, Simulation, TrailSurface, trail_mesh};
use geodesic_geometry::{Persistence, Placement, Pose};
use glam::{Affine3A, Mat3};
use godot::classes::{Camera3D, CpuParticles3D, Engine, GeometryInstance3D, GpuParticles3D, Mesh, RenderingServer};
use godot::prelude::*;

use super::geometry::{DrawSettings, SceneWriter, trail_surfaces};
use super::listing::Entry;
use super::object_cache::ObjectCache;
use crate::engine::batch_mode;
use crate::engine::before_draw::listener_of;
use crate::engine::convert::{affine, mat3};
use crate::engine::display::{has_display, is_server};
use crate::engine::error::AnyError;
use crate::engine::wait_mode::WaitMode;
use crate::engine::watch::ResourceCache;

#[derive(Default)]
pub struct Particles {
    readback: Option<readback::Readback>,
    clocks: clocks::Clocks,
    simulations: ObjectCache<Simulation>,
    trails: ResourceCache<Rc<[TrailSurface]>>,
    /// The axes of the film that is being read for.
    view: Mat3,
}

/// The editor allows no listener to the renderer, and frames in files must be the same on every machine.
fn are_simulated() -> bool {
    !has_display() || Engine::singleton().is_editor_hint() || batch_mode::is_rendering_files()
}

impl Particles {
    /// Must come in every frame in which there is a film.
    pub fn follow_emitters(&mut self, film: &Gd<Node>) {
        if are_simulated() && !is_server() {
            self.clocks.advance(film);
        }
    }

    /// Must come before a film's `emitters` are read. It may have Godot draw a frame.
    pub fn begin(&mut self, camera: &Gd<Camera3D>, emitters: Vec<Gd<GpuParticles3D>>, wait_mode: WaitMode) {
        self.view = mat3(camera.get_global_basis().orthonormalized());
        if are_simulated() {
            self.clocks.advance(&camera.clone().upcast());
        } else if !emitters.is_empty() {
            self.readback.get_or_insert_with(readback::Readback::new).update(camera, &emitters, wait_mode);
        }
    }

    pub fn read_cpu(
        &mut self,
        writer: &mut SceneWriter,
        entry: &Entry,
        node: &Gd<CpuParticles3D>,
    ) -> Result<(), AnyError> {
        let (Some(mesh), Some(send_buffer)) = (node.get_mesh(), listener_of(node)) else { return Ok(()) };
        writer.check_capacity(node.get_amount() as usize)?;
        send_buffer.call(&[]);
        let buffer = RenderingServer::singleton().multimesh_get_buffer(node.get_base());
        let particles = Particle::all_in(buffer.as_slice(), &affine(writer.transform(&entry.node)));
        self.draw(writer, (entry, node), &mesh, &particles, 1)
    }

    pub fn read_gpu(
        &mut self,
        writer: &mut SceneWriter,
        entry: &Entry,
        node: &Gd<GpuParticles3D>,
    ) -> Result<(), AnyError> {
        let settings = emitter::settings(node);
        let sections = settings.trail_poses.len().max(1);
        writer.check_capacity(settings.amount * sections)?;
        let particles = match self.readback.as_ref().filter(|_| !are_simulated()) {
            Some(readback) => readback.particles(node)?,
            None => {
                let Some(process) = process_material::read(node, writer.context) else { return Ok(()) };
                self.simulations.of(node).particles(self.clocks.of(node), &settings, &process, self.view)
            }
        };
        emitter::meshes(node).iter().try_for_each(|mesh| self.draw(writer, (entry, node), mesh, &particles, sections))
    }

    /// A trail is `sections` of the particles. Its mesh's first material says how they are all drawn.
    fn draw(
        &mut self,
        writer: &mut SceneWriter,
        (entry, node): (&Entry, &GeometryInstance3D),
        resource: &Gd<Mesh>,
        particles: &[Particle],
        sections: usize,
    ) -> Result<(), AnyError> {
        let mesh = writer.mesh(resource, Persistence::OnDisk, &entry.node)?;
        if mesh.surface_count() == 0 {
            return Ok(());
        }
        let (mut settings, material_override) =
            (DrawSettings::of(node, entry, &mut writer.context.omissions), node.get_material_override());
        settings.sorting.is_in_order = true;
        writer.set_materials(&entry.node, mesh.surface_count(), |surface| {
            material_override.clone().or_else(|| resource.surface_get_material(surface))
        });
        let desc = writer.material_table.desc(writer.surface_materials[0]);
        if desc.has_trails && sections > 1 && mesh.lines.is_empty() {
            let (origin, surfaces) = (
                affine(writer.transform(&entry.node)).translation.into(),
                self.trails.get(resource, || trail_surfaces(resource).into()),
            );
            writer.check_capacity(particles.len() / sections * mesh.triangles.map_or(0, |it| it.triangles.len()))?;
            let Some((shape, tint)) = trail_mesh(&surfaces, particles, sections, origin)? else { return Ok(()) };
            let placement = Placement::new(Affine3A::from_translation(origin))?;
            return Ok(writer.draw(entry, &settings, (&shape, &Pose::default()), &[(placement, tint)])?);
        }
        let (flipbook, billboard) = (desc.flipbook, desc.flipbook.map(|_| desc.view_dependence.keeps_scale));
        let frame_of = |particle: &Particle| flipbook.map(|it| it.frame_at(particle.custom.z));
        if desc.material.shader_surface.is_some() {
            let alive = (0..).zip(particles).filter(|(_, particle)| particle.place(None).is_some());
            let (ids, customs) = alive.map(|(id, particle)| (id, particle.custom)).unzip();
            writer.copies = Some(Hashed::new(Copies { ids, customs }));
        }
        for run in particles.chunk_by(|a, b| frame_of(a) == frame_of(b)) {
            let placements: Vec<_> = run.iter().filter_map(|particle| particle.place(billboard)).collect();
            settings.particle_frame = frame_of(&run[0]);
            writer.draw_mesh(entry, &settings, (&mesh, &Pose::default()), &placements)?;
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.simulations.forget_freed();
        self.trails.forget_freed();
    }
}
