//! Brings the guide of a hybrid picture up to date, in the cells that have been moved.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{F, LANES, Lanes, V3, splat};
use geodesic_trace::{PACKET, cell, packet_places};
use glam::{UVec2, Vec2, Vec3};

use crate::camera_rays::CameraRays;
use crate::frame_context::FrameContext;
use crate::hybrid::{FieldRegions, PixelSource, entry_depths, straight_view};
use crate::picture::Region;
use crate::tile_scheduler::Target;

pub struct HybridGuide<'a> {
    pub field_regions: &'a FieldRegions,
    /// The last frame's rays and region, and its eye from this one's.
    pub rays: &'a CameraRays,
    pub region: Region,
    pub eye: Vec3,
}

impl HybridGuide<'_> {
    /// For the tile at `corner` on the film, which starts at the pixel `first` of a band of this width. Its cells have
    /// come from `sources` in the last picture, and hold that one's guide. Those whose source is NaN have not.
    #[inline(never)]
    #[simd]
    pub fn update<S: Simd>(
        &self,
        simd: S,
        frame: &FrameContext<'_>,
        (corner, sources): (UVec2, &[Vec2; LANES]),
        (band, first, width): (&mut Target<'_>, usize, usize),
    ) {
        let (mut entries, size) = ([Lanes::default(); LANES], frame.settings.size.as_vec2());
        self.field_regions.entry_distances(simd, frame, corner, &mut entries);
        for (packet, source) in sources.iter().enumerate().filter(|(_, source)| !source.x.is_nan()) {
            let index = |lane: usize| {
                let at = cell(packet) * PACKET + cell(lane);
                first + at.y as usize * width + at.x as usize
            };
            let mut old = [[0.0; LANES]; 3];
            for (lane, guide) in (0..LANES).map(|lane| (lane, band.guide[index(lane)])) {
                (old[0][lane], old[1][lane], old[2][lane]) = (guide[0], guide[1], guide[2]);
            }
            let ([x, y], depth) = (packet_places(simd, 0), F::load_array(simd, old[2]));
            let seen_at =
                [F::load_array(simd, old[0]).mul_add(size.x, x), F::load_array(simd, old[1]).mul_add(size.y, y)];
            let from = *source + self.region.corner.as_vec2() + 0.5;
            let ([start, direction], is_hit) = (self.rays.rays_at(from, seen_at), depth.simd_gt(0.0));
            let point =
                start.add_scaled(direction, depth / self.rays.depth_rate(from, seen_at)) + V3::splat(simd, self.eye);

            let pixels = (corner.as_vec2() + 0.5, packet);
            let (shift, depth) = straight_view(frame, pixels, is_hit, V3::select(is_hit, point, direction));
            let (depth, entry) =
                (is_hit.select(depth, splat(simd, 0.0)), entry_depths(frame, pixels, entries[packet].get(simd)));
            for lane in 0..LANES {
                let alpha = &mut band.pixels[index(lane)][3];
                let is_shared =
                    *alpha >= PixelSource::Either as u8 as f32 && (shift[0][lane] + shift[1][lane]).is_finite();
                let [across, down, depth] =
                    if is_shared { [shift[0][lane], shift[1][lane], depth[lane]] } else { [0.0; 3] };
                band.guide[index(lane)] = [across, down, depth, entry[lane]];
                if entry[lane] < 0.0 {
                    *alpha = PixelSource::Unbent as u8 as f32;
                }
            }
        }
    }
}
