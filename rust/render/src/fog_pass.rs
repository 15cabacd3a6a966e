//! Fills the grids of volumetric fog: one for the camera's rays, and a small one for each tile's secondary rays.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use geodesic_material::VolumetricFog;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_shade::{FogGrid, FogSampler, ScatteredRays, ShadingContext};
use geodesic_simd::{ALL, LANES, Lanes, each_bit, first_lane};
use geodesic_trace::{GridRays, PACKET, RayGrid, RayStarts, TILE, packet_places};
use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::frame_context::FrameContext;
use crate::picture::Region;

/// A pixel's fog depends on the columns up to this far from it.
const REACH: f32 = 5.0;

impl FrameContext<'_> {
    /// The grid is laid out by the first world that has such fog.
    fn volumetric_fog(&self) -> Option<VolumetricFog> {
        (0..self.worlds.len() as u8).find_map(|world| self.shading(world).lighting.volumetric_fog)
    }

    fn contexts(&self) -> Vec<ShadingContext<'_>> {
        (0..self.worlds.len() as u8).map(|world| self.shading(world)).collect()
    }
}

/// It is right within `region`. It must be called in the renderer's pool.
pub fn camera_fog(frame: &FrameContext<'_>, region: Region) -> Option<FogGrid> {
    let (fog, size, contexts) = (frame.volumetric_fog()?, frame.settings.size, frame.contexts());
    let columns = size.as_vec2() * (2.0 * fog.columns as f32 / size.as_vec2().element_sum());
    let columns = columns.as_uvec2().clamp(UVec2::ONE, size);
    let mut grid = FogGrid::new(&fog, columns, size);
    let pitch = grid.pitch();
    let first = (region.corner.as_vec2() / pitch - REACH).as_uvec2() / PACKET;
    let last = ((region.corner + region.size).as_vec2() / pitch + REACH).as_uvec2().min(columns - 1) / PACKET;
    let corners: Vec<UVec2> =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y) * PACKET)).collect();
    let sample = |sampler: &mut Box<FogSampler>, corner: &UVec2| {
        let (starts, stretch) = dispatch!(frame.settings.simd.level, simd => column_rays(simd, frame, *corner, pitch));
        sampler.sample(
            (&frame.worlds, &contexts),
            &grid,
            (&starts, if frame.is_cancelled() { 0 } else { ALL }),
            &stretch,
        )
    };
    let samples: Vec<_> = corners.par_iter().map_init(Box::default, sample).collect();
    corners.iter().zip(samples).for_each(|(corner, samples)| grid.set_columns(*corner, &samples));
    if fog.is_filtered {
        grid.blur();
    }
    grid.integrate();
    Some(grid)
}

/// The rays of 4×4 columns, and their lengths for a metre of depth.
#[inline(always)]
fn column_rays<S: Simd>(simd: S, frame: &FrameContext<'_>, corner: UVec2, pitch: Vec2) -> (RayStarts, Lanes) {
    let ([x, y], first) = (packet_places(simd, 0), (corner.as_vec2() + 0.5) * pitch);
    let places = [x * pitch.x, y * pitch.y];
    let GridRays { origins, directions, .. } =
        frame.camera_rays.rays(first, &[Lanes::of(places[0]), Lanes::of(places[1])]);
    let starts = RayStarts { origins, directions, worlds: [0; LANES] };
    (starts, Lanes::of(frame.camera_rays.depth_rate(first, places).recip()))
}

/// A grid over one tile, whose columns each follow one of a packet's rays, and the rays' depth rates in it.
pub fn secondary_fog(
    frame: &FrameContext<'_>,
    sampler: &mut FogSampler,
    scattered: &[ScatteredRays; LANES],
    rays: &RaySet,
) -> Option<(FogGrid, [Lanes; LANES])> {
    let (fog, packets) = (frame.volumetric_fog()?, packets_of(rays));
    let (mut starts, mut stretch) = (RayStarts::default(), Lanes::default());
    for column in 0..LANES {
        let packet = each_bit(packets)
            .min_by_key(|packet| (packet / 4).abs_diff(column / 4) + (packet % 4).abs_diff(column % 4))?;
        let (lane, ScatteredRays { starts: own, path, .. }) = (first_lane(rays[packet]), &scattered[packet]);
        starts.origins.set_lane(column, own.origins.lane(lane));
        starts.directions.set_lane(column, own.directions.lane(lane));
        starts.worlds[column] = own.worlds[lane];
        stretch.0[column] = (1.0 - path.length.0[lane] / fog.length).max(1e-3);
    }
    let mut grid = FogGrid::new(
        &VolumetricFog { slices: fog.slices.min(32), ..fog },
        UVec2::splat(TILE / PACKET),
        UVec2::splat(TILE),
    );
    let mut samples = sampler.sample((&frame.worlds, &frame.contexts()), &grid, (&starts, ALL), &stretch);
    // A column that is squeezed into the fog that is left holds that much less of it.
    samples.iter_mut().flat_map(|slice| slice.iter_mut().zip(stretch.0)).for_each(|(cell, share)| *cell *= share);
    grid.set_columns(UVec2::ZERO, &samples);
    grid.integrate();
    Some((grid, stretch.0.map(|share| Lanes([share.recip(); LANES]))))
}
