//! The light that stars give to the pixels whose rays escape.

use std::f32::consts::PI;
use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_blob::{Digest, Digester};
use geodesic_material::Footprint;
use geodesic_optics::BlackBody;
use geodesic_simd::{Bits, F, V3, bits, mask, splat};
use glam::{DVec3, Mat3A, Vec3A};

use crate::gaussians::{self, Gaussians};
use crate::sky_grid::SkyGrid;
use crate::star::Star;

/// A star of magnitude zero gives as much light as a sky of luminance one over this solid angle.
const ZERO_FLUX: f32 = 1e-4;
/// The ranks by brightness at which one tier of stars ends, and the next starts.
const TIER_ENDS: [usize; 3] = [1000, 25_000, 250_000];
/// A pixel gets the mean light of a tier if it sees more of its stars than this, or more of the sky.
const MOST_STARS: f32 = 4.0;
const MOST_STERADIANS: f32 = 0.01;

pub struct Stars {
    stars: Vec<Star>,
    digest: Digest,
    /// Made by the first frame that needs it.
    tiers: OnceLock<Vec<Tier>>,
}

/// Stars of about one brightness. Bright ones stay points in pixels where faint ones are too many to count.
struct Tier {
    grid: SkyGrid,
    /// Each star's flux, its temperature, and its black body of unit luminance.
    lights: Vec<(f32, f32, BlackBody)>,
    mean_radiance: Vec3A,
    /// The solid angle of the largest pixel that shows them as points.
    widest: f32,
}

impl Tier {
    fn new(stars: &[Star]) -> Self {
        let light =
            |it: &Star| (ZERO_FLUX * 10f32.powf(-0.4 * it.magnitude), it.kelvin, BlackBody::relative_to(it.kelvin));
        let lights = Vec::from_iter(stars.iter().map(light));
        let flux: DVec3 = lights.iter().map(|(flux, kelvin, body)| (body.color(*kelvin) * *flux).as_dvec3()).sum();
        Self {
            grid: SkyGrid::new(stars),
            lights,
            mean_radiance: flux.as_vec3a() / (4.0 * PI),
            widest: MOST_STERADIANS.min(MOST_STARS * 4.0 * PI / stars.len() as f32),
        }
    }
}

impl Stars {
    pub fn new(stars: Vec<Star>) -> Self {
        let numbers = stars.iter().flat_map(|it| it.direction.to_array().into_iter().chain([it.magnitude, it.kelvin]));
        let digest = Digester::new("stars").floats(&Vec::from_iter(numbers)).finish();
        Self { stars, digest, tiers: OnceLock::new() }
    }

    pub fn all(&self) -> &[Star] {
        &self.stars
    }

    fn tiers(&self) -> &[Tier] {
        self.tiers.get_or_init(|| {
            let (mut stars, mut start) = (self.stars.clone(), 0);
            stars.sort_by(|a, b| a.magnitude.total_cmp(&b.magnitude));
            let ends = TIER_ENDS.into_iter().filter(|&end| end < stars.len()).chain([stars.len()]);
            ends.map(|end| Tier::new(&stars[std::mem::replace(&mut start, end)..end])).collect()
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
        self.stars.tiers();
    }

    /// The footprints are a pixel wide, and `shifts` are received over emitted frequencies. There must be a lane.
    #[inline(never)]
    #[simd]
    pub fn radiance<S: Simd>(&self, simd: S, rays: &Footprint<S>, shifts: F<S>, lanes: Bits) -> V3<S> {
        let (zero, turn) = (splat(simd, 0.0), &self.sky_from_world);
        let (heading, sides) =
            (rays.heading.transformed(turn), [rays.spread[0].transformed(turn), rays.spread[1].transformed(turn)]);
        let size = (sides[0].dot(sides[0]) + sides[1].dot(sides[1])) * 0.5;
        let mut radiance = V3::broadcast(zero);
        // The pixels that showed the last tier as points, with the box round those, and then their Gaussians.
        let (mut known, mut gaussians) = (None, None);
        for tier in self.stars.tiers() {
            let is_crowded = mask(simd, lanes) & size.simd_gt(tier.widest);
            if is_crowded.any_true() {
                let mean = BlackBody::tints(shifts, lanes) * V3::splat(simd, tier.mean_radiance);
                radiance = V3::select(is_crowded, radiance + mean, radiance);
            }
            // Parallel rays that nothing bends see one point of the sky.
            let is_sharp = mask(simd, lanes) & !is_crowded & size.simd_gt(1e-16);
            let region = match known {
                _ if is_sharp.all_false() => continue,
                Some((sharp, region)) if sharp == bits(is_sharp) => region,
                _ => {
                    gaussians = None;
                    known.insert((bits(is_sharp), gaussians::bounds(heading, sides, is_sharp))).1
                }
            };
            tier.grid.visit(
                region,
                #[inline(always)]
                |direction, found| {
                    let weights = match &gaussians {
                        Some(made) => made,
                        None => gaussians.insert(Gaussians::new(heading, sides, is_sharp)),
                    }
                    .weights(direction);
                    if weights.simd_gt(0.0).any_true() {
                        let shift = is_sharp.select(weights * shifts, zero).reduce_sum() / weights.reduce_sum();
                        let (flux, kelvin, body) = tier.lights[found as usize];
                        radiance = radiance.add_scaled(V3::splat(simd, body.color(kelvin * shift) * flux), weights);
                    }
                },
            );
        }
        radiance * splat(simd, self.energy)
    }
}
