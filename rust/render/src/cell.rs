//! What a live frame keeps of each square of 4×4 pixels, besides its colours.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, V3, bits, mask, paired, paired_with, splat};
use geodesic_trace::{RayResults, packet_places};
use glam::{Vec2, Vec3A};

/// Points whose lengths differ by less than this share are on one surface.
pub const SAME_SURFACE: f32 = 0.04;

/// A tile's cells, row by row.
pub type TileCells = [Cell; LANES];

/// A *nearness* is one over a path's length: zero for the sky. A *tone* is the root of a colour's brightest channel,
/// which is nearly the eye's scale.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// Its rays have all ended on a surface or the sky, so that it can be followed into another frame.
    pub can_move: bool,
    /// The frames since it was traced.
    pub age: u16,
    /// The nearness of its nearest surface, and of its furthest. They are the same where it shows only one.
    pub near: f32,
    pub far: f32,
    /// How the nearness of that one changes for each pixel across and down.
    pub slope: Vec2,
    /// From the middle of its pixels to the place of which those three hold.
    pub offset: Vec2,
    /// The mean step in tone between neighbouring pixels: of all, and of those that show only the furthest surface.
    pub detail: f32,
    pub far_detail: f32,
    /// The greatest difference between the roots of its pixels' values, in any channel.
    pub contrast: f32,
    /// How much its tone changes while the view turns by a radian.
    pub gloss: f32,
    /// The share of its colour that comes from elsewhere in the scene, as in a mirror.
    pub indirect: f32,
    /// An estimate of its error in tone, which decides how soon it is traced again.
    pub error: f32,
    /// The faults that would show as a trail. At 1 it must be traced again.
    pub staleness: f32,
}

/// What shading finds out about a packet's rays, besides their colours.
#[derive(Clone, Copy, Default)]
pub struct Dependence {
    /// The nearness of each one's first blended surface.
    pub blended: Lanes,
    /// Its tone without any of those.
    pub bare: Lanes,
    /// How much its colour changes while the view turns by a radian.
    pub gloss: Lanes,
    /// See [`Cell::indirect`].
    pub indirect: f32,
}

impl Dependence {
    /// Adds a surface, as [`TileShader::view_dependence`](geodesic_shade::TileShader::view_dependence) describes it.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, (gloss, on_screen): (Lanes, Bits)) {
        self.gloss.set(self.gloss.get(simd).max(gloss.get(simd)));
        self.indirect = self.indirect.max(f32::from(on_screen != 0));
    }
}

#[inline(always)]
pub fn tones<S: Simd>(colors: V3<S>) -> F<S> {
    colors.max_abs().min(16.0).sqrt()
}

/// [`Cell::contrast`], from each channel's least and greatest value.
#[inline(always)]
pub fn contrast(least: Vec3A, most: Vec3A) -> f32 {
    (most.max(Vec3A::ZERO).sqrt() - least.max(Vec3A::ZERO).sqrt()).max_element()
}

/// From each pixel of a packet to the next one across, and down.
#[inline(always)]
fn steps_of<S: Simd>(tones: F<S>) -> [F<S>; 2] {
    [(paired(tones, 0) - tones).abs(), (paired(tones, 1) - tones).abs()]
}

#[inline(always)]
fn mean_of<S: Simd>([across, down]: [F<S>; 2]) -> f32 {
    (across + down).reduce_sum() / 32.0
}

impl Cell {
    /// For a packet of which `lanes` were traced, whose pixels are `pixel` radians wide.
    #[inline(always)]
    pub fn measure<S: Simd>(
        results: &RayResults,
        lanes: Bits,
        colors: V3<S>,
        dependence: &Dependence,
        pixel: f32,
    ) -> Self {
        let (simd, statuses, tones) = (colors.x.simd, results.statuses.among(lanes), tones(colors));
        let ends = mask(simd, statuses.hit).select(results.length.get(simd).max(1e-6).recip(), splat(simd, 0.0));
        let ([x, y], mean) = (packet_places(simd, 0), ends.reduce_sum() / 16.0);
        let (x, y, blended) = (x - 1.5, y - 1.5, dependence.blended.get(simd));
        let mut slope = Vec2::new((x * ends).reduce_sum(), (y * ends).reduce_sum()) / 20.0;
        let misfit = (x.mul_add(slope.x, y.mul_add(slope.y, mean)) - ends).abs().reduce_max();

        let (steps, mut gloss) =
            (steps_of(tones), (dependence.gloss.get(simd) / tones.mul_add(2.0, 0.1)).reduce_sum() / 16.0);
        let (detail, mut nearest) = (mean_of(steps), blended.reduce_max());
        let mut far_steps = steps;
        if nearest > 0.0 {
            far_steps = steps_of(dependence.bare.get(simd));
            // A blended surface that has less detail than what is behind it moves with that, and so acts like a gloss.
            let (own_detail, behind) = (mean_of(steps_of(tones - dependence.bare.get(simd))), ends.reduce_min());
            if own_detail < 0.5 * detail && behind > 0.0 {
                (gloss, nearest) = (gloss + own_detail * (nearest / behind - 1.0).max(0.0) / pixel.max(1e-6), 0.0);
            }
        }
        let (mut near, mut far, mut far_detail) = (mean, mean, detail);
        if misfit > 0.5 * SAME_SURFACE * mean || nearest > 0.0 {
            (near, far, slope) = (ends.reduce_max().max(nearest), ends.reduce_min(), Vec2::ZERO);
            let behind = bits(ends.simd_le(far.midpoint(ends.reduce_max())));
            let (across, down) = (behind & paired_with(behind, 0), behind & paired_with(behind, 1));
            let sum = mask(simd, across).select(far_steps[0], splat(simd, 0.0))
                + mask(simd, down).select(far_steps[1], splat(simd, 0.0));
            far_detail = sum.reduce_sum() / (across.count_ones() + down.count_ones()).max(1) as f32;
        }
        Self {
            can_move: statuses.hit | statuses.escaped == ALL && detail.is_finite(),
            near,
            far,
            slope,
            detail,
            far_detail,
            contrast: contrast(
                Vec3A::new(colors.x.reduce_min(), colors.y.reduce_min(), colors.z.reduce_min()),
                Vec3A::new(colors.x.reduce_max(), colors.y.reduce_max(), colors.z.reduce_max()),
            ),
            gloss,
            indirect: dependence.indirect,
            ..Self::default()
        }
    }

    /// The nearness of its nearest surface, at a place from the middle of its pixels.
    #[inline(always)]
    pub fn near_at(&self, place: Vec2) -> f32 {
        (self.near + self.slope.dot(place - self.offset)).max(0.0)
    }
}
