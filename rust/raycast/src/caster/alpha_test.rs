//! Rays at a surface that has alpha: it stops them, lets them through, or is blended over what lies beyond. The
//! same for a surface that a flat mouth cuts.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{Blend, Coverage, Footprint, Material, Sight, SurfaceShader};
use geodesic_simd::{Bits, Lanes, V3, bits, first_lane, splat};

use super::RayCaster;
use crate::hits::{Hits, TransparentHit};
use crate::query::{CastMode, CastQuery};

/// From this alpha on, nothing shows through a blended surface.
const DENSE: f32 = 1.0 - Material::CLEAR;

/// The most hits on blended triangles that one cast keeps. It finds the nearer ones first.
const MAX_TRANSPARENT_HITS: usize = 8192;

impl RayCaster {
    /// Of some rays that hit one triangle with alpha, returns those that it stops, and notes its transparent hits.
    #[simd]
    pub(super) fn alpha_test<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        packet: usize,
        mut rays: Bits,
        hits: &Hits,
    ) -> Bits {
        let instance = hits.instance[first_lane(rays)] as usize;
        let material = query.scene.material_of(instance, hits.triangle[first_lane(rays)]);
        if let Some(plane) = query.scene.clip_plane(instance) {
            let (from, to) = (self.chords[packet].from.get(simd), self.chords[packet].to.get(simd));
            let height = from.add_scaled(to - from, hits.t.get(simd)).dot(V3::splat(simd, plane.truncate()));
            rays &= bits(height.simd_ge(-plane.dot(query.eye.extend(1.0))));
            if rays == 0 || matches!(material.coverage, Coverage::Opaque | Coverage::Refractive) {
                return rays;
            }
        }
        let footprint = if matches!(query.mode, CastMode::Filtered | CastMode::Layers) {
            self.chords[packet].footprint(hits.t.get(simd), self.valid_lanes[packet], query.cone)
        } else {
            Footprint::point(simd)
        };
        // What is behind some surfaces decides how much of them shows, so the ray must go on.
        let is_deferred = query.mode == CastMode::Layers
            && matches!(material.coverage, Coverage::Blended { .. })
            && material.shader_surface.as_ref().is_some_and(|it| it.defers_alpha);
        let length = &Lanes::of(self.chords[packet].length_at(hits.t.get(simd)));
        let sight = Sight {
            length,
            facing: &hits.facing,
            cone: query.cone,
            is_shadow: query.mode == CastMode::Shadow,
            screen: None,
        };
        let mut alpha = match is_deferred {
            true => splat(simd, 0.5),
            false => material.shader().alpha(&hits.interaction(query.scene, rays, &footprint), &sight),
        };
        if let Some(fade) = material.fade.as_ref().filter(|_| query.mode == CastMode::Layers) {
            alpha *= fade.by_distance(length.get(simd), query.distance_to(instance));
            if fade.proximity.is_some() {
                alpha = alpha.min(0.5);
            }
        }
        let threshold = match (material.coverage, query.mode) {
            (Coverage::Blended { shadow_from, .. }, CastMode::Shadow) => shadow_from,
            (Coverage::Blended { blend, .. }, CastMode::Layers) => {
                let always_shows = matches!(blend, Blend::Multiply | Blend::Premultiplied);
                let rays = rays & bits(alpha.simd_ge(if always_shows { 0.0 } else { Material::CLEAR }));
                if rays != 0 && self.transparent_hits.len() < MAX_TRANSPARENT_HITS {
                    let mut hits = *hits;
                    query.refine(simd, &self.chords[packet], rays, &mut hits);
                    self.transparent_hits.push(TransparentHit { packet, rays, hits });
                }
                matches!(blend, Blend::Mix | Blend::Premultiplied).then_some(DENSE)
            }
            _ => material.solid_from(),
        };
        rays & bits(alpha.simd_ge(threshold.unwrap_or(f32::INFINITY)))
    }
}
