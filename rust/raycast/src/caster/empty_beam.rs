//! Whether a wide beam holds anything at all.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Form;
use geodesic_scene::bvh::Triangles;

use super::beam::Beam;
use super::cull::LocalBeam;
use super::stack::Pending;
use super::{Caster, Grid, Target};

/// The most nodes and leaves that are looked at. A beam that comes near more is taken to meet one.
const MOST_VISITS: u32 = 64;

impl Caster {
    /// Whether no chord that is interpolated between a grid's samples can hit a triangle.
    #[simd]
    pub fn is_clear<S: Simd>(&mut self, simd: S, target: &Target<'_>, grid: &Grid<'_>) -> bool {
        let Some(beam) = Beam::along_grid(simd, grid, None) else { return false };
        let (tlas, local) = (target.scene.instance_tlas(), LocalBeam::in_world(&beam, target));
        let mut visits = 0;
        self.stack.start();
        while let Some(Pending { child, .. }) = self.stack.pop(0) {
            if !child.is_leaf() {
                local.push_children(simd, &tlas.nodes[child.index()], beam.depth.1, &mut self.stack);
            } else if target.includes(child.index()) {
                let probe = Probe { target, beam: &beam, instance: child.index() };
                let is_clear = match target.scene.mesh_of(child.index()).form() {
                    Form::Mesh(mesh) => self.is_clear_of(simd, &probe, &mesh.blas().view(), &mut visits),
                    Form::Heightfield(heightfield) => self.is_clear_of(simd, &probe, heightfield, &mut visits),
                    Form::Disc(_) => true,
                };
                if !is_clear {
                    return false;
                }
            }
        }
        true
    }

    #[inline(always)]
    fn is_clear_of<S: Simd, T: Triangles>(&mut self, simd: S, probe: &Probe<'_>, shape: &T, visits: &mut u32) -> bool {
        let Probe { target, beam, instance } = *probe;
        let local = LocalBeam::in_instance(beam, [beam.min, beam.max], target, instance, &shape.bounds());
        let (mut node_room, mut leaf_room) = (None, None);
        let floor = self.stack.enter();
        while let Some(Pending { child, .. }) = self.stack.pop(floor) {
            *visits += 1;
            if *visits > MOST_VISITS {
                return false;
            }
            if !child.is_leaf() {
                local.push_children(simd, shape.node(child, &mut node_room), beam.depth.1, &mut self.stack);
                continue;
            }
            for part in 0..T::PARTS {
                let leaf = shape.leaf(child.index(), part, &mut leaf_room);
                if local.project(simd, beam, leaf, beam.depth.1).covers.any_true() {
                    return false;
                }
            }
        }
        true
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    target: &'a Target<'a>,
    beam: &'a Beam,
    instance: usize,
}
