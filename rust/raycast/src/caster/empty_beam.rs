//! Whether a wide beam holds anything at all.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use geodesic_geometry::{ShapeView, Triangles};

use super::RayCaster;
use crate::beam::{Beam, SampleGrid};
use crate::local_beam::LocalBeam;
use crate::query::CastQuery;
use crate::stack::StackEntry;

/// The most nodes and leaves that are looked at. A beam that comes near more is taken to meet one.
const MOST_VISITS: u32 = 64;

impl RayCaster {
    /// Whether no chord that is interpolated between a grid's samples can hit a triangle.
    pub fn is_clear(&mut self, level: Level, query: &CastQuery<'_>, grid: &SampleGrid<'_>) -> bool {
        dispatch!(level, simd => self.is_beam_empty(simd, query, grid))
    }

    #[simd]
    fn is_beam_empty<S: Simd>(&mut self, simd: S, query: &CastQuery<'_>, grid: &SampleGrid<'_>) -> bool {
        let Some(beam) = Beam::along_grid(simd, grid, None) else { return false };
        let (tlas, local) = (query.scene.instance_tlas(), LocalBeam::in_world(&beam, query));
        let mut visits = 0;
        self.stack.start();
        while let Some(StackEntry { child, .. }) = self.stack.pop(0) {
            if !child.is_leaf() {
                local.push_children(simd, &tlas.nodes[child.index()], beam.depth.1, &mut self.stack);
            } else if query.includes(child.index()) {
                let beam_query = BeamQuery { query, beam: &beam, instance: child.index() };
                let is_clear = match query.scene.mesh_of(child.index()).view() {
                    ShapeView::Mesh(mesh) => self.is_clear_of(simd, &beam_query, &mesh.blas().view(), &mut visits),
                    ShapeView::Heightfield(heightfield) => {
                        self.is_clear_of(simd, &beam_query, heightfield, &mut visits)
                    }
                    ShapeView::Disc(_) => true,
                };
                if !is_clear {
                    return false;
                }
            }
        }
        true
    }

    #[inline(always)]
    fn is_clear_of<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        beam_query: &BeamQuery<'_>,
        shape: &T,
        visits: &mut u32,
    ) -> bool {
        let BeamQuery { query, beam, instance } = *beam_query;
        let local = LocalBeam::in_instance(beam, [beam.min, beam.max], query, instance, &shape.bounds());
        let (mut node_storage, mut leaf_storage) = (None, None);
        let floor = self.stack.enter();
        while let Some(StackEntry { child, .. }) = self.stack.pop(floor) {
            *visits += 1;
            if *visits > MOST_VISITS {
                return false;
            }
            if !child.is_leaf() {
                local.push_children(simd, shape.node(child, &mut node_storage), beam.depth.1, &mut self.stack);
                continue;
            }
            for part in 0..T::PARTS {
                let leaf = shape.leaf(child.index(), part, &mut leaf_storage);
                if local.project(simd, beam, leaf, beam.depth.1).covers.any_true() {
                    return false;
                }
            }
        }
        true
    }
}

#[derive(Clone, Copy)]
struct BeamQuery<'a> {
    query: &'a CastQuery<'a>,
    beam: &'a Beam,
    instance: usize,
}
