//! What a surface does to a ray that meets it: stops it, lets it through a hole, or veils what lies beyond.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{Blend, Coverage, Cull, Material, Shadows};

use super::{Caster, Hits, Target};
use crate::lanes::{Bits, bits, first};
use crate::surface::{Footprint, Patch};

/// Surfaces that are closer than this share of a chord lie in one place, as a label and its outline do.
pub const COINCIDENT: f32 = 1e-5;

/// From this alpha on, nothing shows through a blended surface.
const DENSE: f32 = 1.0 - Material::CLEAR;

/// The most meetings with blended triangles that one cast keeps. It finds the nearer ones first.
const MOST_VEILS: usize = 8192;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The first surface that is there at all.
    Nearest,
    /// The same, with alpha filtered over the ray's footprint.
    Filtered,
    /// The first that hides the rest, and the blended ones before it.
    Layers,
    /// Any that casts a shadow. The ray runs towards the light.
    Shadow,
}

#[derive(Clone, Copy)]
pub struct Obstacle {
    pub cull: Cull,
    /// Its alpha decides.
    pub is_porous: bool,
}

/// Where some rays of a packet passed one blended triangle.
pub struct Veil {
    pub packet: usize,
    pub rays: Bits,
    pub hits: Hits,
}

impl Target<'_> {
    /// `None` for a triangle that rays pass as if it were not there.
    #[inline(always)]
    pub(super) fn obstacle(&self, instance: usize, triangle: u32) -> Option<Obstacle> {
        let material = self.scene.material_of(instance, triangle);
        let cull = match (self.purpose, material.coverage) {
            (Purpose::Nearest | Purpose::Filtered | Purpose::Layers, _) => material.cull,
            (_, Coverage::Blended { shadow_from: None, .. }) => return None,
            _ if self.scene.instances.shadows[instance] == Shadows::BothSides => Cull::Disabled,
            _ => material.cull.reversed(),
        };
        Some(Obstacle { cull, is_porous: material.coverage != Coverage::Opaque })
    }
}

impl Caster {
    /// Of some rays that meet one porous triangle, returns those that it stops, and notes those that it veils.
    #[simd]
    pub(super) fn sift<S: Simd>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        packet: usize,
        rays: Bits,
        hits: &Hits,
    ) -> Bits {
        let instance = hits.instance[first(rays)] as usize;
        let material = target.scene.material_of(instance, hits.triangle[first(rays)]);
        let footprint = if matches!(target.purpose, Purpose::Filtered | Purpose::Layers) {
            self.chords[packet].footprint(hits.t.get(simd), self.peers[packet], target.cone)
        } else {
            Footprint::point(simd)
        };
        let alpha = Patch::new(simd, target.scene, material, hits, rays, &footprint).base_color().1;
        let threshold = match (material.coverage, target.purpose) {
            (Coverage::Blended { shadow_from, .. }, Purpose::Shadow) => shadow_from,
            (Coverage::Blended { blend, .. }, Purpose::Layers) => {
                let always_shows = matches!(blend, Blend::Multiply | Blend::Premultiplied);
                let rays = if always_shows { rays } else { rays & bits(alpha.simd_ge(Material::CLEAR)) };
                if rays != 0 && self.veils.len() < MOST_VEILS {
                    let mut hits = *hits;
                    target.refine(simd, &self.chords[packet], rays, &mut hits);
                    self.veils.push(Veil { packet, rays, hits });
                }
                matches!(blend, Blend::Mix | Blend::Premultiplied).then_some(DENSE)
            }
            _ => material.solid_from(),
        };
        rays & bits(alpha.simd_ge(threshold.unwrap_or(f32::INFINITY)))
    }
}
