//! What only a film shows: particles, beams, decals, probes, fog volumes, baked light, gas and stars. They are read
//! after the capture, which probes and beams share and so need not pay for them.

mod fog_volumes;
mod lightmaps;
mod volumes;
mod voxel_gis;

use geodesic_capture::ListedNode;
use geodesic_geometry::Persistence;
use geodesic_material::Lighting;
use geodesic_scene::{Effects, SceneSnapshot};
use glam::{Vec3, Vec4};
use godot::classes::{Camera3D, GeometryInstance3D, Mesh};
use godot::prelude::*;

use super::geometry::{SceneWriter, draw_mesh};
use super::listing::{Effect, Entry, Kind};
use super::particles::Particles;
use crate::engine::error::AnyError;
use crate::engine::wait_mode::WaitMode;

/// What has been read for effects, kept from one film to the next.
#[derive(Default)]
pub struct EffectReader {
    pub particles: Particles,
    fog_volumes: fog_volumes::FogVolumes,
    lightmaps: lightmaps::Lightmaps,
    voxel_gis: voxel_gis::VoxelGis,
}

impl EffectReader {
    /// Must come before a film's worlds are read. It may have Godot draw a frame.
    pub fn begin<'a>(&mut self, camera: &Gd<Camera3D>, entries: impl Iterator<Item = &'a Entry>, wait_mode: WaitMode) {
        let emitters = entries.filter(|entry| is_shown(entry)).filter_map(|entry| match &entry.kind {
            Kind::Effect(Effect::GpuParticles(node)) => Some(node.clone()),
            _ => None,
        });
        self.particles.begin(camera, emitters.collect(), wait_mode);
    }

    /// One world with the effects among `entries`.
    pub fn read(
        &mut self,
        scene: &SceneSnapshot,
        entries: &[Entry],
        mut writer: SceneWriter,
        mut report: impl FnMut(&Entry, &AnyError),
    ) -> SceneSnapshot {
        let mut effects = Effects::default();
        for entry in entries.iter().filter(|entry| is_shown(entry)) {
            writer.begin_node();
            if let Err(error) = self.read_node(scene, entry, &mut writer, &mut effects) {
                report(entry, &error);
            }
        }
        let mut intangibles = writer.builder.finish(Lighting::default(), Vec3::ZERO);
        intangibles.time = scene.time;
        scene.with_effects(effects, intangibles)
    }

    fn read_node(
        &mut self,
        scene: &SceneSnapshot,
        entry: &Entry,
        writer: &mut SceneWriter,
        effects: &mut Effects,
    ) -> Result<(), AnyError> {
        let Kind::Effect(effect) = &entry.kind else { return Ok(()) };
        match effect {
            Effect::CpuParticles(node) => self.particles.read_cpu(writer, entry, node)?,
            Effect::GpuParticles(node) => self.particles.read_gpu(writer, entry, node)?,
            Effect::Beam(node) => read_beam(writer, entry, node)?,
            Effect::Decal(node) => effects.decals.extend(volumes::decal(writer, node)?),
            Effect::Probe(node) => effects.reflection_probes.push(volumes::reflection_probe(writer, node)?),
            Effect::Fog(node) => effects.fog_volumes.extend(self.fog_volumes.read(writer, node)?),
            Effect::Lightmap(node) => self.lightmaps.read(writer, node, scene, &mut effects.baked_light)?,
            Effect::Voxels(node) => effects.voxel_gis.extend(self.voxel_gis.read(writer, node)?),
            Effect::Gas(node) => {
                let center = node.bind().hole().map_or(entry.node.clone(), |(hole, _)| hole.upcast());
                if center.is_visible_in_tree() && center.get_world_3d() == entry.node.get_world_3d() {
                    effects.gases.push(node.bind().volume(writer.placement(&center)?)?);
                }
            }
            Effect::Stars(node) => effects.star_fields.extend(node.bind().field(&writer.placement(&entry.node)?)?),
        }
        Ok(())
    }

    pub fn forget_freed(&mut self) {
        self.particles.forget_freed();
        self.fog_volumes.forget_freed();
        self.lightmaps.forget_freed();
        self.voxel_gis.forget_freed();
    }
}

/// Scripts may have run since it was listed.
fn is_shown(entry: &Entry) -> bool {
    entry.is_visible() && entry.node.is_inside_tree()
}

fn read_beam(writer: &mut SceneWriter, entry: &Entry, node: &Gd<GeometryInstance3D>) -> Result<(), AnyError> {
    let placement = (writer.placement(&entry.node)?, Vec4::ONE);
    let Ok(mesh) = node.clone().call("get_mesh", &[]).try_to::<Gd<Mesh>>() else { return Ok(()) };
    draw_mesh(writer, entry, node, (&mesh, Persistence::InMemory), &[placement])
}
