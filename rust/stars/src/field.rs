//! The light that stars give to the pixels whose rays escape.

use std::f32::consts::PI;
use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_blob::{Digest, Digester};
use geodesic_material::Footprint;
use geodesic_optics::BlackBody;
use geodesic_simd::{Bits, F, V3, mask, splat};
use glam::{Mat3A, Vec3A};

use crate::gaussians::{self, Gaussians};
use crate::sky_grid::SkyGrid;
use crate::star::Star;

/// A star of magnitude zero gives as much light as a sky of luminance one over this solid angle.
const ZERO_FLUX: f32 = 1e-4;
/// Pixels that each see about this many stars, or this many radians, get the mean light of the sky.
const CROWD: f32 = 100.0;
const WIDEST: f32 = 0.15;

pub struct Stars {
    stars: Vec<Star>,
    digest: Digest,
    /// Made by the first frame that needs it.
    index: OnceLock<Index>,
}

struct Index {
    grid: SkyGrid,
    /// Each star's flux, and its black body of unit luminance.
    lights: Vec<(f32, BlackBody)>,
    mean_radiance: Vec3A,
}

impl Stars {
    pub fn new(stars: Vec<Star>) -> Self {
        let numbers = stars.iter().flat_map(|it| it.direction.to_array().into_iter().chain([it.magnitude, it.kelvin]));
        let digest = Digester::new("stars").floats(&Vec::from_iter(numbers)).finish();
        Self { stars, digest, index: OnceLock::new() }
    }

    pub fn all(&self) -> &[Star] {
        &self.stars
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let light = |it: &Star| (ZERO_FLUX * 10f32.powf(-0.4 * it.magnitude), BlackBody::relative_to(it.kelvin));
            let lights = Vec::from_iter(self.stars.iter().map(light));
            let colors = self.stars.iter().zip(&lights).map(|(star, (flux, body))| body.color(star.kelvin) * *flux);
            Index { grid: SkyGrid::new(&self.stars), mean_radiance: colors.sum::<Vec3A>() / (4.0 * PI), lights }
        })
    }
}

#[derive(Clone)]
pub struct StarField {
    pub stars: Arc<Stars>,
    /// A rotation.
    pub sky_from_world: Mat3A,
    pub energy: f32,
    pub seen_by: u32,
}

impl PartialEq for StarField {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl StarField {
    pub fn digest(&self) -> Digest {
        let Self { stars, sky_from_world, energy, seen_by } = self;
        let mut digester = Digester::new("star field");
        digester.digest(Some(stars.digest)).floats(&sky_from_world.to_cols_array()).floats(&[*energy]);
        digester.slice(&[*seen_by]).finish()
    }

    /// Does what would otherwise keep all of a frame's threads waiting at their first star.
    pub fn prepare(&self) {
        self.stars.index();
    }

    /// The footprints are a pixel wide, and `shifts` are received over emitted frequencies. There must be a lane.
    #[inline(never)]
    #[simd]
    pub fn radiance<S: Simd>(&self, simd: S, rays: &Footprint<S>, shifts: F<S>, lanes: Bits) -> V3<S> {
        let (index, zero, turn) = (self.stars.index(), splat(simd, 0.0), &self.sky_from_world);
        let (across, down) = (rays.spread[0].transformed(turn), rays.spread[1].transformed(turn));
        let square = across.dot(across) + down.dot(down);
        let widest = (WIDEST * WIDEST).min(CROWD / self.stars.stars.len() as f32);
        let (is_crowded, is_there) = (mask(simd, lanes) & square.simd_gt(widest), mask(simd, lanes));
        let mut radiance = V3::splat(simd, Vec3A::ZERO);
        if is_crowded.any_true() {
            let mean = BlackBody::tints(shifts, lanes) * V3::splat(simd, index.mean_radiance);
            radiance = V3::select(is_crowded, mean, radiance);
        }
        // Parallel rays that nothing bends see one point of the sky.
        let is_sharp = is_there & !is_crowded & square.simd_gt(1e-16);
        if is_sharp.any_true() {
            let (heading, mut gaussians) = (rays.heading.transformed(turn), None);
            index.grid.visit(
                gaussians::bounds(heading, [across, down], is_sharp),
                #[inline(always)]
                |direction, found| {
                    let weights = match &gaussians {
                        Some(known) => known,
                        None => gaussians.insert(Gaussians::new(heading, [across, down], is_sharp)),
                    }
                    .weights(direction);
                    if weights.simd_gt(0.0).any_true() {
                        let shift = is_sharp.select(weights * shifts, zero).reduce_sum() / weights.reduce_sum();
                        let (flux, body) = index.lights[found as usize];
                        let color = body.color(self.stars.stars[found as usize].kelvin * shift) * flux;
                        radiance = radiance.add_scaled(V3::splat(simd, color), weights);
                    }
                },
            );
        }
        radiance * splat(simd, self.energy)
    }
}
